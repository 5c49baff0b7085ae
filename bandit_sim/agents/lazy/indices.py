"""Index agents that skip the arms which cannot win. The choices are those of `Scan`, pull for pull.

While an arm is not pulled, its index only rises with the step. So its index at some later step is a
*ceiling* until then, and an arm whose ceiling is below another's index need not be scored. Likewise
the leader's index, as it would be after some pulls that all paid the least, is a floor for that
many pulls. While that floor is above every other ceiling, nobody is scored at all.

How far each bound looks ahead grows when it runs out, and shrinks when it fails. That affects
only the time. Bounds are widened by far more than the rounding of any index.
"""

import math
from typing import NamedTuple, Protocol, cast

import numpy as np

from bandit_sim.agents.base import Shortcut
from bandit_sim.agents.parts.indices import Index, Scorer, by_highest, showing
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import out_of_line
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream

LAZY_INDICES = Shortcut("lazy indices", (Ability.CONJUGATE, Ability.ONE_ARM_A_STEP))

_ROUNDING = 1e-9


class RisingIndex(Index, Protocol):
    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        """Say whether the index is sure to stay above the floor over so many more pulls."""


def by_highest_rising(
    index: Scorer, problem: Problem, kit: Kit, shown: Scorer | None = None
) -> Chooser:
    arms = problem.arms
    if not kit.takes_shortcut:
        return by_highest(index, problem, kit, shown=shown)
    skipping = Skipping(
        scorer=cast(RisingIndex, index),
        ceilings=np.full(arms, math.inf),
        valid_to=np.zeros(arms, np.int64),
        reaches=np.ones(arms, np.int64),
        winners=np.zeros(arms, np.int64),
        state=_SkippingState.create(reach=2),
    )
    return showing(skipping, shown or index, kit)


class _SkippingState(State):
    seen: int  # rewards
    tied: int  # how many winners there are; 0 if they are out of date
    safe_to: int  # the leader wins up to this step, if it alone is pulled
    reach: int  # in pulls, of its next floor


@agent_part
class Skipping(NamedTuple):
    scorer: RisingIndex
    ceilings: Floats
    valid_to: Ints  # by arm: the last step of its ceiling
    reaches: Ints  # and how many steps ahead its next one is to look
    winners: Ints
    state: _SkippingState

    def select(self, rng: Stream) -> int:
        if self.state.tied == 0:
            self._find_winners()
        return self.winners[rng.integers(self.state.tied) if self.state.tied > 1 else 0]

    def add(self, arm: int, reward: float, times: float) -> None:
        self.scorer.add(arm, reward, times)
        self.state.seen += int(times)
        self.valid_to[arm] = 0
        if arm != self.winners[0] or self.state.seen >= self.state.safe_to:
            self.state.tied = self.state.safe_to = 0

    def streak_left(self) -> int:
        """Count the further steps on which `select` gives the leader, if rewards come at once."""
        return max(self.state.safe_to - self.state.seen, 0)

    def add_to_streak(self, reward: float, times: int) -> None:
        """Learn that the leader paid this reward, on so many steps of a streak."""
        self.add(self.winners[0], reward, 1.0 * times)

    @out_of_line
    def _score(self, arm: int, step: int, floor: float) -> float:
        return self.scorer.score(arm, step, floor)

    @out_of_line
    def _find_winners(self) -> None:
        step, leader, state = self.state.seen + 1, self.winners[0], self.state
        highest, until = -math.inf, step + state.reach
        for arm in range(len(self.winners)):
            if arm != leader:
                if self.valid_to[arm] < step:
                    self._bound(
                        arm,
                        step,
                        2 * self.reaches[arm] if self.valid_to[arm] else self.reaches[arm],
                    )
                highest, until = max(highest, self.ceilings[arm]), min(until, self.valid_to[arm])
        pulls = until - step if highest < math.inf else -1
        while pulls >= 0 and not self.scorer.stays_above(leader, step, pulls, highest):
            pulls = pulls // 2 if pulls else -1
        state.reach = pulls + pulls // 4 + 1 if pulls >= 0 else 0
        if pulls >= 0:
            state.tied, state.safe_to = 1, step + pulls
        else:
            self._scan(step)

    def _bound(self, arm: int, step: int, reach: int) -> None:
        """Give an arm a new ceiling. It has none at step 1, where an index may be a convention."""
        self.reaches[arm] = reach = min(max(reach, 1), 4 * step)
        ceiling = self._score(arm, step + reach, -math.inf) if step > 1 else math.inf
        self.ceilings[arm] = ceiling + _ROUNDING * (1 + abs(ceiling))
        self.valid_to[arm] = step + reach if step > 1 else 0

    def _scan(self, step: int) -> None:
        """Score the arms that may win, in the order of `Scan`, which decides among ties."""
        arm, best, tied = self.winners[0], -math.inf, 0
        for turn in range(len(self.winners)):
            if turn == 0 or self.ceilings[arm] >= best:
                score = self._score(arm, step, best)
                if score >= best:
                    tied = tied + 1 if score == best else 1
                    self.winners[tied - 1], best = arm, score
                elif self.reaches[arm] > 1:
                    self._bound(arm, step, self.reaches[arm] // 4)
            arm = arm + 1 if arm + 1 < len(self.winners) else 0
        self.state.tied = tied
