"""Pulls by Gittins indices, discounted (Gittins, 1979) or finite-horizon (Niño-Mora, 2011).

The Gittins index of a Bernoulli arm: the best ratio of expected reward to expected time, over
all rules for when to stop pulling it.

Dinkelbach's iteration finds the best rule when each pull costs a guess at the index, by backward
induction, and takes that rule's ratio as the next guess. The induction visits only a band of the
states, since those on either side are known:

- An arm whose mean would stay above the cost, though every further pull failed, is never dropped.
  Its mean is a martingale, so it gains the present excess for each step that is left.
- An arm that would be dropped even after a success has a mean below the cost, and is dropped now.
"""

import math
import threading
from collections.abc import Set
from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings
from bandit_sim.agents.parts.indices import by_highest, showing
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.settings import Fraction, mistake
from bandit_sim.engine.arena import Memo
from bandit_sim.engine.compiler import compiled, native, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import STEPS, Saved, State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.protocol import BetaPosterior


def look_ahead(discount: float) -> int:
    """The depth of a discounted index. Cutting off there lowers it by less than 1e-6."""
    return math.ceil(math.log(1e-4) / math.log(discount))


def gittins_index(alpha: float, beta: float, discount: float) -> float:
    """The discounted index of an arm with a Beta(alpha, beta) posterior."""
    depth = look_ahead(discount)
    gains, times = np.zeros(depth + 1), np.zeros(depth + 1)
    return native(index_to_depth, alpha, beta, depth, discount, gains, times)


@compiled
@out_of_line
def index_to_depth(
    a: float, b: float, depth: int, discount: float, gains: Floats, times: Floats
) -> float:
    """The index of Beta(a, b) if learning ends after `depth` pulls. With a discount, a good arm is
    then kept for ever. `gains` and `times` are room for `depth + 1` numbers each."""
    index = a / (a + b)
    while True:
        rise = _best_rate(a, b, depth, discount, index, gains, times)
        index += rise
        if rise < 1e-9 * index:
            return index


@compiled
def _best_rate(
    a: float, b: float, depth: int, discount: float, cost: float, gains: Floats, times: Floats
) -> float:
    """Gain over time, for the rule that gains most when each pull has this cost."""
    safe = min(int(cost * (a + b + depth) - a) + 1, depth)  # with these wins it is never dropped
    fewest = safe  # with fewer wins, it is dropped after the next pull
    left = 1 / (1 - discount) if discount < 1 else 0.0
    for wins in range(safe):
        gains[wins], times[wins] = 0.0, 0.0
    for pulls in range(depth - 1, -1, -1):
        gains[safe], times[safe] = ((a + safe) / (a + b + pulls + 1) - cost) * left, left
        left = 1 + discount * left
        each = 1 / (a + b + pulls)
        worth = 0.0 if pulls else -math.inf  # the first pull is made in any case
        fewest = max(fewest - 1, 0)
        for wins in range(fewest, min(pulls + 1, safe)):
            p = (a + wins) * each
            gain = p - cost + discount * (gains[wins] + p * (gains[wins + 1] - gains[wins]))
            time = 1 + discount * (times[wins] + p * (times[wins + 1] - times[wins]))
            gains[wins], times[wins] = (gain, time) if gain > worth else (0.0, 0.0)
        while fewest < min(pulls, safe) and times[fewest] == 0:
            fewest += 1
    return gains[0] / times[0]


_LONGEST = 5000  # finite horizon; an index costs its square
_MEMO_ROWS = 1 << 17
_UNKNOWN = 2.0  # a ceiling above any index


class _Seen(State):
    rewards: Annotated[float, Saved("rewards_seen", high=STEPS)]


class _Remembered(State):
    alpha: float
    beta: float
    depth: int
    index: float


@agent_part
class Gittins(NamedTuple):
    """An index is costly, so it is computed only when bounds cannot settle the choice: it is at
    least the arm's mean, and it never rises while the arm rests."""

    posterior: BetaPosterior
    open_arms: OpenArms
    slots: Slots
    discount: float
    seen: _Seen
    # By arm: the index when last computed, and the depth that it had. Ties among these ceilings
    # use up random numbers, so a loaded agent needs them in order to make the same choices.
    ceilings: Annotated[Floats, Saved("index_ceilings", high=_UNKNOWN)]
    computed_at: Annotated[Ints, Saved("index_depths")]
    gains: Floats
    times: Floats
    memo: NDArray[Any]  # a hash table of `_Remembered`

    def select(self, rng: Stream) -> int:
        while True:
            top, runner_up = self.open_arms.highest(self.ceilings, rng), -math.inf
            for arm in range(len(self.ceilings)):
                if arm != top and self.open_arms.is_open(arm):
                    runner_up = max(runner_up, self.ceilings[arm])
            if self._is_current(top) or self.posterior.mean(top) > runner_up:
                return top
            self._compute(top)

    def score(self, arm: int, step: float, floor: float) -> float:
        if self.ceilings[arm] >= floor and not self._is_current(arm):
            self._compute(arm)
        return self.ceilings[arm]

    def probabilities(self, out: ChoiceProbabilities) -> int:
        for arm in range(len(self.ceilings)):
            self._compute(arm)
        return out.among_highest(self.ceilings)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.ceilings[arm] = _UNKNOWN
        self.seen.rewards += times

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)
        self.ceilings[arm] = _UNKNOWN

    def _is_current(self, arm: int) -> bool:
        return self.ceilings[arm] < _UNKNOWN and self.computed_at[arm] == self._depth()

    def _depth(self) -> int:
        """Count the steps that an index looks ahead: without a discount, those that are left."""
        done = int(self.slots.steps_done(self.seen.rewards)) if self.discount == 1 else 0
        return len(self.gains) - 1 - done

    def _compute(self, arm: int) -> None:
        self.ceilings[arm], self.computed_at[arm] = self.index_of(arm), self._depth()

    def index_of(self, arm: int) -> float:
        (a, b), depth = self.posterior.parameters(arm), self._depth()
        slot = (int(a) % 65536 * 7919 + int(b) % 65536 * 433 + depth * 30011) % len(self.memo)
        known = self.memo[slot]
        if (known.alpha, known.beta, known.depth) != (a, b, depth):
            known.index = index_to_depth(a, b, depth, self.discount, self.gains, self.times)
            known.alpha, known.beta, known.depth = a, b, depth
        return known.index


@compiled
class _Indices(NamedTuple):
    """Every arm's index, with the ceilings left as they are."""

    gittins: Gittins

    def score(self, arm: int, step: float, floor: float) -> float:
        return self.gittins.index_of(arm)


@lru_cache(maxsize=64)
def _memo(discount: float, thread: int) -> NDArray[Any]:
    return _Remembered.array_of(_MEMO_ROWS).view(Memo)


class GittinsSettings(BayesianSettings):
    """Pulls the arm with the highest Gittins index."""

    discount: Annotated[Fraction, Field(le=0.999)] | None = None
    """Of later rewards, each step. Without it, the index looks as far as the horizon."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS
    needs: ClassVar[tuple[Ability, ...]] = PLAIN_BETAS

    def check_problem(self, problem: Problem) -> None:
        if self.discount is None and problem.horizon > _LONGEST:
            raise mistake(
                f"the finite-horizon index serves up to {_LONGEST:,} steps; add `discount`"
            )

    def plans_for_horizon(self, problem: Problem) -> bool:
        return self.discount is None

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        discount, depth = self.discount or 1.0, self.depth(problem)
        gittins = Gittins(
            posterior=cast(BetaPosterior, kit.posterior),
            open_arms=kit.open_arms,
            slots=kit.slots,
            discount=discount,
            seen=_Seen.create(),
            ceilings=np.full(problem.arms, _UNKNOWN),
            computed_at=np.zeros(problem.arms, np.int64),
            gains=np.zeros(depth + 1),
            times=np.zeros(depth + 1),
            memo=_memo(discount, threading.get_ident()),
        )
        if kit.lists:
            return by_highest(gittins, problem, kit, shown=_Indices(gittins))
        return showing(gittins, _Indices(gittins), kit)

    def depth(self, problem: Problem) -> int:
        return look_ahead(self.discount) if self.discount else problem.horizon
