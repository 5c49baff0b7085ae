"""Pulling every open arm some number of times before the agent is asked."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.parts.rounds import Rounds
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Agent
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import Saved, State
from bandit_sim.engine.streams import Stream


class _Progress(State):
    is_over: bool
    changes: int  # of the open arms, when it was found to be over
    may_be_uneven: bool  # whether some arm may be owed more than a round can give it


@compiled
@forwarding("update", "add", "recommend", "deliver_all", "streak_left", "add_to_streak")
class InitialPulls(NamedTuple):
    """Pulls, at random, an open arm that is owed most. Rounds do that in constant time, until a
    newcomer is owed more than the others. A list takes those that are owed most."""

    agent: Agent
    rounds: Annotated[Rounds, Saved("initial_round")]
    slots: Slots
    pulls: float
    owed: Annotated[Floats, Saved("initial_pulls_owed")]  # by arm
    progress: _Progress

    @classmethod
    def create(cls, agent: Any, pulls: int, problem: Problem, kit: Kit) -> "InitialPulls":
        rounds, owed = (
            Rounds.create(problem.arms, kit.open_arms),
            np.full(problem.arms, 1.0 * pulls),
        )
        return cls(agent, rounds, kit.slots, 1.0 * pulls, owed, _Progress.create())

    def select(self, rng: Stream) -> int:
        if not self._owes_pulls():
            return self.agent.select(rng)
        if self.slots.size() > 1 or self._is_uneven():
            return self.slots.fill_with_highest(self.owed, rng)
        return self.rounds.select(rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if self._owes_pulls():
            return out.among_highest(self.owed)
        return self.agent.probabilities(out)

    def pulled(self, arm: int) -> None:
        if self.owed[arm] > 0:
            self.owed[arm] -= 1
            self.rounds.pulled(arm)
        self.agent.pulled(arm)

    def renew(self, arm: int) -> None:
        self.owed[arm] = self.pulls
        self.progress.is_over, self.progress.may_be_uneven = False, True
        self.agent.renew(arm)

    def count_results(self, by_arm: Floats) -> None:
        owed = np.minimum(self.owed, np.ceil(self.pulls - by_arm).clip(0))
        self.progress.may_be_uneven |= (owed != self.owed).any()
        self.owed[:] = owed

    def after_loading(self, steps: int) -> None:
        self.progress.may_be_uneven = True

    def _owes_pulls(self) -> bool:
        progress, open_arms = self.progress, self.rounds.open_arms
        if not progress.is_over or progress.changes != open_arms.changes():
            for arm in range(len(self.owed)):
                if self.owed[arm] > 0 and open_arms.is_open(arm):
                    return True
            progress.is_over, progress.changes = True, open_arms.changes()
        return False

    def _is_uneven(self) -> bool:
        """Say whether the arms that are due in this round are other than those owed most."""
        open_arms = self.rounds.open_arms
        if not (self.progress.may_be_uneven or open_arms.changes()):
            return False
        most, first = 0.0, self.rounds.first_due()
        for arm in range(len(self.owed)):
            most = max(most, self.owed[arm]) if open_arms.is_open(arm) else most
        for arm in range(len(self.owed)):
            is_due = self.rounds.places[arm] >= first
            if open_arms.is_open(arm) and is_due != (self.owed[arm] == most):
                return True
        return False
