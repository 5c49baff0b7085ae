"""Gittins indices for Bernoulli arms: discounted (Gittins, 1979) and finite-horizon (Niño-Mora,
2011). An arm's index is the best ratio of expected reward to expected time, over all rules for
when to stop pulling it."""

import math
import threading
from functools import lru_cache
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import Memo
from bandit_sim.engine.compiler import compiled, native, rare
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Fraction, mistake
from bandit_sim.posteriors.beta import ALPHA, BETA
from bandit_sim.posteriors.models import FamilyName
from bandit_sim.posteriors.protocol import Posterior

_LONGEST = 5000  # finite horizon; an index costs its square
_MEMO_ROWS = 1 << 17


@compiled
@rare
def _index(a: float, b: float, depth: int, discount: float, gains: Floats, times: Floats) -> float:
    """Dinkelbach's iteration: find the best stopping rule when each pull costs `index`, by
    backward induction, and take that rule's ratio as the next `index`."""
    index, beyond = a / (a + b), 1 / (1 - discount) if discount < 1 else 0.0
    while True:
        for wins in range(depth + 1):  # learning ends here, and a good arm is kept for ever
            excess = (a + wins) / (a + b + depth) - index
            gains[wins], times[wins] = (excess * beyond, beyond) if excess > 0 else (0.0, 0.0)
        for pulls in range(depth - 1, -1, -1):
            each, worth = 1 / (a + b + pulls), 0.0 if pulls else -math.inf
            for wins in range(pulls + 1):
                p = (a + wins) * each
                gain = p - index + discount * (gains[wins] + p * (gains[wins + 1] - gains[wins]))
                time = 1 + discount * (times[wins] + p * (times[wins + 1] - times[wins]))
                gains[wins], times[wins] = (gain, time) if gain > worth else (0.0, 0.0)
        index += gains[0] / times[0]
        if gains[0] / times[0] < 1e-9 * index:
            return index


def _depth(discount: float) -> int:
    """How far a discounted index looks ahead. Cutting off there lowers it by less than 1e-6."""
    return math.ceil(math.log(1e-4) / math.log(discount))


def gittins_index(alpha: float, beta: float, discount: float) -> float:
    """The discounted index of an arm with a Beta(alpha, beta) posterior."""
    depth = _depth(discount)
    return native(_index, alpha, beta, depth, discount, np.zeros(depth + 1), np.zeros(depth + 1))


@compiled
class Gittins(NamedTuple):
    """An index is costly, so it is computed only when bounds cannot settle the choice: it is at
    least the arm's mean, and it never rises while the arm rests."""

    posterior: Posterior
    discount: float
    depth: Ints  # the steps to look ahead; without a discount, those that are left
    ceilings: Floats  # by arm: the index when last computed
    computed_at: Ints  # the depth at which that was
    gains: Floats
    times: Floats
    memo: Floats  # rows of alpha, beta, depth, index

    def select(self, rng: Stream) -> int:
        while True:
            top, runner_up = rng.argmax(self.ceilings), -math.inf
            for arm in range(len(self.ceilings)):
                runner_up = runner_up if arm == top else max(runner_up, self.ceilings[arm])
            if self.computed_at[top] == self.depth[0] or self.posterior.mean(top) > runner_up:
                return top
            self._compute(top)

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)
        self.ceilings[arm], self.computed_at[arm] = 2.0, -1
        self.depth[0] -= self.discount == 1

    def _compute(self, arm: int) -> None:
        a, b, depth = (
            self.posterior.state[arm, ALPHA],
            self.posterior.state[arm, BETA],
            self.depth[0],
        )
        row = self.memo[
            (int(a) % 65536 * 7919 + int(b) % 65536 * 433 + depth * 30011) % len(self.memo)
        ]
        if (row[0], row[1], row[2]) != (a, b, depth):
            row[3] = _index(a, b, depth, self.discount, self.gains, self.times)
            row[0], row[1], row[2] = a, b, depth
        self.ceilings[arm], self.computed_at[arm] = row[3], depth


@lru_cache(maxsize=64)
def _memo(discount: float, thread: int) -> Floats:
    return np.zeros((_MEMO_ROWS, 4)).view(Memo)


class GittinsSettings(BayesianSettings):
    """Pulls the arm with the highest Gittins index."""

    discount: Annotated[Fraction, Field(le=0.999)] | None = None
    """Of later rewards, each step. Without it, the index looks as far as the horizon."""

    families: ClassVar[tuple[FamilyName, ...]] = ("beta",)

    def check_problem(self, problem: Problem) -> None:
        if self.discount is None and problem.horizon > _LONGEST:
            raise mistake(
                f"the finite-horizon index serves up to {_LONGEST:,} steps; add `discount`"
            )

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        discount, depth = self.discount or 1.0, self._depth(problem)
        by_arm = np.full(problem.arms, 2.0), np.full(problem.arms, -1)
        scratch = np.zeros(depth + 1), np.zeros(depth + 1), _memo(discount, threading.get_ident())
        return Gittins(posterior, discount, np.array([depth]), *by_arm, *scratch)

    def _depth(self, problem: Problem) -> int:
        return _depth(self.discount) if self.discount else problem.horizon

    def cost(self, problem: Problem) -> float:
        return 50 + 4 * problem.arms + self._depth(problem) ** 2 / (50 if self.discount else 5)
