"""Finding the best arm within a budget of pulls, which is the horizon.

Both agents pull the *live* arms in turn, and after each round drop those of lowest sample mean.
They differ only in their schedule. Any pulls that are left over go to the survivor.
"""

import math
from collections.abc import Set
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from bandit_sim.agents.base import AgentSettings
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.settings import mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.ranking import Ranking
from bandit_sim.engine.state import LAST_ARM, Saved, State
from bandit_sim.engine.streams import Stream

_NEVER = 1 << 62


class _Progress(State):
    pulls: Annotated[int, Saved("pulls_made")]
    rounds: Annotated[int, Saved("rounds_done")]
    live: Annotated[int, Saved("live_arms")]  # how many; 0 before the first choice
    turn: Annotated[int, Saved("next_turn", high=LAST_ARM)]  # a place in the order
    changes: int  # of the open arms, when the live ones were last checked


@agent_part
@forwarding("add")
class Elimination(NamedTuple):
    tally: Tally
    open_arms: OpenArms
    ends: Ints  # by round: the pulls in all, by its end
    survivors: Ints
    forgets: bool  # a round's rewards, once it is over
    order: Annotated[Ints, Saved("turn_order", high=LAST_ARM)]  # the live arms come first
    scores: Floats
    best: Ranking
    progress: _Progress

    def select(self, rng: Stream) -> int:
        if self._is_out_of_date():
            self._leave_out_closed_arms(rng)
        while self.progress.pulls >= self.ends[self.progress.rounds]:
            self._end_round(rng)
        return self.order[self.progress.turn]

    def pulled(self, arm: int) -> None:
        progress = self.progress
        progress.pulls += 1
        if arm == self.order[progress.turn]:
            progress.turn = progress.turn + 1 if progress.turn + 1 < progress.live else 0

    def recommend(self, rng: Stream) -> int:
        if self._is_out_of_date():
            self._leave_out_closed_arms(rng)
        for place in range(self.progress.live):
            self.scores[place] = self.tally.estimate(self.order[place], -math.inf)
        return self.order[rng.argmax(self.scores[: self.progress.live])]

    @out_of_line
    def _end_round(self, rng: Stream) -> None:
        """An arm with no reward yet is the last to be dropped."""
        progress = self.progress
        while self.ends[progress.rounds + 1] == self.ends[progress.rounds]:  # a round of no pulls
            progress.rounds += 1
        self.best.clear(self.survivors[progress.rounds])
        for arm in self.order[: progress.live]:
            self.best.insert(arm, self.tally.estimate(arm, math.inf), rng.random())
        for place in range(progress.live - 1, -1, -1):
            if not self.best.holds(self.order[place]):
                self._drop(place)
        progress.rounds += 1
        if self.forgets:
            for arm in range(len(self.order)):
                self.tally.renew(arm)

    def _is_out_of_date(self) -> bool:
        return self.progress.live == 0 or self.progress.changes != self.open_arms.changes()

    @out_of_line
    def _leave_out_closed_arms(self, rng: Stream) -> None:
        """At first, or if a rule has closed them all, every open arm is live, in random order."""
        self._drop_closed()
        if self.progress.live == 0:
            for place in range(1, len(self.order)):
                self._swap(place, rng.integers(place + 1))
            self.progress.live, self.progress.turn = len(self.order), 0
            self._drop_closed()
        self.progress.changes = self.open_arms.changes()

    def _drop_closed(self) -> None:
        for place in range(self.progress.live - 1, -1, -1):
            if not self.open_arms.is_open(self.order[place]):
                self._drop(place)

    def _drop(self, place: int) -> None:
        self.progress.live, self.progress.turn = self.progress.live - 1, 0
        self._swap(place, self.progress.live)

    def _swap(self, one: int, other: int) -> None:
        self.order[one], self.order[other] = self.order[other], self.order[one]

    def after_loading(self, steps: int) -> None:
        progress, arms = self.progress, len(self.order)
        if len(set(self.order)) < arms or progress.live > arms or progress.rounds >= len(self.ends):
            raise ValueError("its rounds are not ones that it could have played")


class _EliminationSettings(AgentSettings):
    abilities: ClassVar[Set[Ability]] = {Ability.OPEN_ARMS, Ability.TOTALS}

    def schedule(self, arms: int, budget: int) -> tuple[Ints, Ints]:
        """Give the number of live arms in each round, and the pulls that each then gets."""
        raise NotImplementedError

    def least_budget(self, arms: int) -> int:
        """Count the pulls that give every arm one in the first round."""
        raise NotImplementedError

    def forgets(self) -> bool:
        return False

    def plans_for_horizon(self, problem: Problem) -> bool:
        return True

    def check_problem(self, problem: Problem) -> None:
        if problem.horizon < (least := self.least_budget(problem.lineup.in_play)):
            raise mistake(
                f"a horizon of {problem.horizon:,} is too small a budget for its first round on "
                f"{problem.lineup.in_play:,} arms; give it at least {least:,}"
            )

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        live, pulls = self.schedule(problem.lineup.in_play, problem.horizon)
        return Elimination(
            tally=Tally.create(problem),
            open_arms=kit.open_arms,
            ends=constant(np.append(np.cumsum(live * pulls), _NEVER)),
            survivors=constant(np.append(live[1:], 1)),
            forgets=self.forgets(),
            order=np.arange(problem.arms),
            scores=np.zeros(problem.arms),
            best=Ranking.create(problem.arms, problem.arms),
            progress=_Progress.create(),
        )


class SequentialHalvingSettings(_EliminationSettings):
    """Splits the horizon evenly among ceil(log2 K) rounds, and after each keeps the better half
    of the arms, rounded up (Karnin, Koren and Somekh, 2013)."""

    keep_rewards: bool = False
    """Pool an arm's rewards over the rounds. The printed algorithm reads only the latest round's,
    and errs more often."""

    def schedule(self, arms: int, budget: int) -> tuple[Ints, Ints]:
        live = -(-arms // 2 ** np.arange((arms - 1).bit_length()))
        return live, budget // (live * len(live))

    def least_budget(self, arms: int) -> int:
        return arms * (arms - 1).bit_length()

    def forgets(self) -> bool:
        return not self.keep_rewards


class SuccessiveRejectsSettings(_EliminationSettings):
    """Drops one arm a round. With m arms live, each has had ceil((horizon - K) / (c m)) pulls by
    then, where c is 1/2 + 1/2 + 1/3 + ... + 1/K (Audibert, Bubeck and Munos, 2010)."""

    def schedule(self, arms: int, budget: int) -> tuple[Ints, Ints]:
        live = np.arange(arms, 1, -1)
        pulls = np.ceil(np.round((budget - arms) / ((0.5 + np.sum(1 / live)) * live), 9))
        return live, np.diff(pulls, prepend=0).astype(np.int64)

    def least_budget(self, arms: int) -> int:
        return arms + 1 if arms > 1 else 0
