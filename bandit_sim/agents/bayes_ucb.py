"""Bayes-UCB (Kaufmann, Cappé and Garivier, 2012)."""

import math
from typing import ClassVar, NamedTuple

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.ranking import Scan, Tournament
from bandit_sim.engine.compiler import compiled, rare
from bandit_sim.engine.loop import Agent
from bandit_sim.inputs.settings import Fraction
from bandit_sim.posteriors.models import FamilyName
from bandit_sim.posteriors.protocol import Posterior


@compiled
class BayesUcb(NamedTuple):
    posterior: Posterior
    tail: float  # the mass above the index, or 0 for 1 / step

    def score(self, arm: int, step: int, floor: float) -> float:
        tail = self.tail if self.tail else 1 / step
        if tail >= 1:
            return 0.0
        if floor > -math.inf and self.posterior.distribution(arm, floor)[1] < tail * (1 - 1e-6):
            return -math.inf
        return upper_point(self.posterior, arm, tail)

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)


@compiled
@rare
def upper_point(posterior: Posterior, arm: int, tail: float) -> float:
    """The point on the line with this mass above it: Newton's method on the log of the upper
    tail, which is concave, kept within a bracket."""
    point, reach = posterior.centre(arm)
    point += reach * math.sqrt(-math.log(tail))
    low, high = -math.inf, math.inf
    for _ in range(2000):
        _, upper, density = posterior.distribution(arm, point)
        low, high = (point, high) if upper > tail else (low, point)
        if upper > 0 and density > 0:
            excess = math.log(upper / tail)
            point += excess * upper / density
            if abs(excess) < 1e-5:  # the error after this step is about its square
                break
        if not low < point < high:
            reach *= 2
            point = low + reach if high == math.inf else max(high - reach, (low + high) / 2)
    return point


class BayesUcbSettings(BayesianSettings):
    """Pulls the arm whose posterior has the highest quantile of order 1 - 1/t at step t."""

    quantile: Fraction | None = None
    """A fixed order, in place of 1 - 1/t."""

    families: ClassVar[tuple[FamilyName, ...]] = ("beta", "normal")

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        if self.quantile is None:
            return Scan.create(BayesUcb(posterior, 0.0), problem.arms)
        return Tournament.create(BayesUcb(posterior, 1 - self.quantile), problem.arms)

    def cost(self, problem: Problem) -> float:
        return 700 + (0 if self.quantile else 150 * problem.arms)
