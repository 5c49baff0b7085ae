"""Pulling every open arm some number of times before the agent is asked."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from bandit_sim.agents.parts.chances import Chances
from bandit_sim.agents.parts.rounds import Rounds
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.saved import Saved
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class _Progress(State):
    is_over: bool


@compiled
@forwarding
class InitialPulls(NamedTuple):
    agent: Any
    rounds: Annotated[Rounds, Saved("initial_round")]
    owed: Annotated[Floats, Saved("initial_pulls_owed")]  # by arm
    progress: _Progress

    @classmethod
    def create(cls, agent: Any, pulls: int, arms: int, open_arms: OpenArms) -> "InitialPulls":
        owed = np.full(arms, float(pulls))
        return cls(agent, Rounds.create(arms, open_arms), owed, _Progress.create())

    def select(self, rng: Stream) -> int:
        return self.rounds.select(rng) if self._owes_pulls() else self.agent.select(rng)

    def probabilities(self, chances: Chances) -> int:
        if self._owes_pulls():
            return chances.among_highest(self.owed)
        return self.agent.probabilities(chances)

    def pulled(self, arm: int) -> None:
        if not self.progress.is_over:
            self.owed[arm] = max(self.owed[arm] - 1, 0.0)
            self.rounds.pulled(arm)
        self.agent.pulled(arm)

    def _owes_pulls(self) -> bool:
        if not self.progress.is_over:
            for arm in range(len(self.owed)):
                if self.owed[arm] > 0 and self.rounds.open_arms.is_open(arm):
                    return True
            self.progress.is_over = True
        return False
