"""The densities of Betas, on a line that the arms share, for `Collocation` to sweep.

No peak can be missed: the logit of a Beta is log-concave, with a known mode and width, and no panel
is wider than a few sds of any arm that has mass in it.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.special import expit, logit_density
from bandit_sim.posteriors.best_arm.panels import NODES
from bandit_sim.posteriors.protocol import BetaPosterior
from bandit_sim.posteriors.wrappers.priced import Priced

_LEAST, _MOST = 0.5, 1e6  # alpha and beta
_WIDTH = 3.6  # of a panel, in sds
_NEGLIGIBLE = 22.0  # fall in a log density


@compiled
class OnLogits(NamedTuple):
    """The line is the logit of the rate."""

    posterior: BetaPosterior
    log_constants: Floats  # by arm, of its density
    softplus: Floats  # by node: log(1 + e^logit)

    @classmethod
    def create(cls, posterior: BetaPosterior) -> "OnLogits":
        return cls(posterior, np.zeros(posterior.arms()), np.zeros(len(NODES)))

    def serves(self, arm: int) -> bool:
        a, b = self.posterior.parameters(arm)
        return min(a, b) >= _LEAST and max(a, b) <= _MOST

    def enter(self, arm: int) -> float:
        """Get ready for an arm, and give the point above which its mass is negligible. A tangent
        to its log density finds that."""
        a, b = self.posterior.parameters(arm)
        mode = math.log(a / b)
        peak = math.log(logit_density(a, b, mode))
        self.log_constants[arm] = peak - a * mode + (a + b) * math.log1p(a / b)
        point = mode + min(6.6 * math.sqrt(1 / a + 1 / b), 3.0)
        fall = (a + b) * (math.log1p(math.exp(point)) - math.log1p(a / b)) - a * (point - mode)
        return point + (_NEGLIGIBLE - fall) / ((a + b) * expit(point) - a)

    def reach(self, arm: int, end: float, right: float) -> float:
        """Say how far to the left a panel may go from `right`, for an arm that has this end."""
        a, b = self.posterior.parameters(arm)
        start, width = min(end, right), _WIDTH * math.sqrt(1 / a + 1 / b)
        if start < right - width / 4:
            return start
        return max(start - self.width(arm, start), right - max(3.0, abs(right) / 3))

    def width(self, arm: int, start: float) -> float:
        """An arm's log density curves by (a + b) x (1 - x), which is greatest at x = 1/2."""
        a, b = self.posterior.parameters(arm)
        width = _WIDTH * math.sqrt(1 / a + 1 / b)
        logit = min(max(0.0, start - width), start)  # where it curves most within the panel
        spread = 2 * math.cosh(logit / 2)  # 1 / sqrt(x (1 - x)), even where x would round to 1
        return min(width, _WIDTH * spread / math.sqrt(a + b))

    def move_to(self, points: Floats, worths: Floats) -> None:
        """Get ready for a panel's points, and fill in what each is worth."""
        for node in range(len(NODES)):
            odds = math.exp(points[node])
            self.softplus[node], worths[node] = math.log(1 + odds), odds / (1 + odds)

    def density(self, arm: int, point: float, node: int) -> float:
        a, b = self.posterior.parameters(arm)
        return math.exp(self.log_constants[arm] + a * point - (a + b) * self.softplus[node])


@compiled
class OnWorths(NamedTuple):
    """The line is a priced arm's worth. Each arm's panels are those of its own logit, so they
    narrow towards the ends of its range, where its density is not smooth."""

    logits: OnLogits
    priced: Priced
    floors: Floats
    prices: Floats

    def serves(self, arm: int) -> bool:
        """Below 1, a density is unbounded at an end of its range."""
        a, b = self.logits.posterior.parameters(arm)
        return min(a, b) >= 1 and self.logits.serves(arm)

    def enter(self, arm: int) -> float:
        return self.priced.worth(arm, expit(self.logits.enter(arm)))

    def reach(self, arm: int, end: float, right: float) -> float:
        if end < right:
            return end
        rate = (right - self.floors[arm]) / self.prices[arm]
        start = math.log(rate) - math.log1p(-rate) if 0 < rate < 1 else math.nan
        return self.priced.worth(arm, expit(start - min(self.logits.width(arm, start), 1.0)))

    def move_to(self, points: Floats, worths: Floats) -> None:
        for node in range(len(NODES)):
            worths[node] = points[node]

    def density(self, arm: int, point: float, node: int) -> float:
        a, b = self.logits.posterior.parameters(arm)
        rate = min(max((point - self.floors[arm]) / self.prices[arm], 1e-300), 1 - 1e-16)
        shape = (a - 1) * math.log(rate) + (b - 1) * math.log(1 - rate)
        return math.exp(self.logits.log_constants[arm] + shape) / self.prices[arm]
