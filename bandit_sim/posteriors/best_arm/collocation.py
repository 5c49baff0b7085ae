"""The probabilities of being best for Betas, from their densities alone.

A Beta's distribution function grows costly with its counts. Here each is instead the integral of
the density, carried leftwards from panel to panel by Gauss-Legendre collocation. The absolute error
is about 1e-8, as for `Quadrature`, which serves parameters below 0.5 (with prices, 1) or above 1e6.

No peak can be missed: the logit of a Beta is log-concave, with a known mode and width, and no panel
is wider than a few sds of any arm that has mass in it.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, in_vector_lanes, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import expit, logit_density
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.quadrature import NODES, WEIGHTS, Quadrature
from bandit_sim.posteriors.protocol import BetaPosterior
from bandit_sim.posteriors.worth import Priced

_LEAST, _MOST = 0.5, 1e6  # alpha and beta
_WIDTH = 3.6  # of a panel, in sds
_NEGLIGIBLE = 22.0  # fall in a log density


@compiled
class OnLogits(NamedTuple):
    """Beta densities, as functions of the rate's logit."""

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
    """Densities of priced arms, as functions of their worth. Each arm's panels are those of its own
    logit, so they narrow towards the ends of its range, where its density is not smooth."""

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


_DEGREE = len(NODES)
_MOST_PANELS = 60  # by arm, after which `Quadrature` takes over
# [node, other]: the weight of a node's value in the integral from another to the right end
_RIGHTWARDS = np.ascontiguousarray(
    -legendre.legval(
        NODES, legendre.legint(np.linalg.inv(legendre.legvander(NODES, _DEGREE - 1)), lbnd=1)
    )
)


class _Nodes(NamedTuple):
    points: Floats
    worths: Floats
    below: Floats  # the probability that all arms are
    above: Floats  # one arm's mass


@compiled
class Collocation(NamedTuple):
    general: Quadrature
    densities: OnLogits | OnWorths
    open_arms: OpenArms
    probabilities: Floats
    losses: Floats
    ends: Floats  # by arm: the point above which its mass is negligible
    swept: Floats  # its mass so far
    hazards: Floats  # [arm, node]: the density, and then its ratio to the distribution function
    nodes: _Nodes

    @classmethod
    def create(cls, posterior: Any, general: Quadrature, open_arms: OpenArms) -> "Collocation":
        """`general` must be for the same posterior and arms."""
        arms = posterior.arms()
        densities: Any = OnLogits.create(posterior)
        if isinstance(posterior, Priced):
            densities = OnWorths(densities, posterior, posterior.floors, posterior.prices)
        return cls(
            general,
            densities,
            open_arms,
            general.probabilities,
            general.losses,
            ends=np.zeros(arms),
            swept=np.zeros(arms),
            hazards=np.zeros((arms, _DEGREE)),
            nodes=_Nodes(*np.zeros((4, _DEGREE))),
        )

    @out_of_line
    def compute(self, rng: Stream) -> None:
        best = self._sweep()
        if math.isnan(best):
            self.general.compute(rng)
            return
        for arm in range(len(self.ends)):
            self.probabilities[arm] = max(self.probabilities[arm], 0.0)
            self.losses[arm] = max(best - self.general.posterior.mean(arm), 0.0)

    def _sweep(self) -> float:
        """Fill in the probabilities, and give the expected best worth, or NaN if this method
        fails."""
        right, best = -math.inf, 0.0
        for arm in range(len(self.ends)):
            self.ends[arm], self.swept[arm], self.probabilities[arm] = -math.inf, 0.0, 0.0
            if self.open_arms.is_open(arm):
                if not self.densities.serves(arm):
                    return math.nan
                self.ends[arm] = self.densities.enter(arm)
                right = max(right, self.ends[arm])
        for _ in range(_MOST_PANELS * len(self.ends)):
            left = -math.inf
            for arm in range(len(self.ends)):
                if self.open_arms.is_open(arm):
                    reach = self.densities.reach(arm, self.ends[arm], right)
                    if not reach < right:  # floats cannot tell the panel's ends apart
                        return math.nan
                    left = max(left, reach)
            part, unswept = self._panel(left, right)
            best, right = best + part, left
            if unswept < 1e-8:
                return best
        return math.nan

    @in_vector_lanes
    def _panel(self, left: float, right: float) -> tuple[float, float]:
        """Give a panel's part of the expected best worth, and the probability that all lie below
        it."""
        points, worths, below, above = self.nodes
        half, unswept, best = (right - left) / 2, 1.0, 0.0
        for node in range(_DEGREE):
            points[node], below[node] = left + half * (1 + NODES[node]), 1.0
        self.densities.move_to(points, worths)
        for arm in range(len(self.ends)):
            if self.ends[arm] > left:
                hazards, mass = self.hazards[arm], 0.0
                for node in range(_DEGREE):
                    hazards[node] = half * self.densities.density(arm, points[node], node)
                    above[node] = self.swept[arm]
                for node in range(_DEGREE):
                    mass += WEIGHTS[node] * hazards[node]
                    for other in range(_DEGREE):
                        above[other] += _RIGHTWARDS[node, other] * hazards[node]
                for node in range(_DEGREE):
                    lower = math.copysign(max(abs(1 - above[node]), 1e-100), 1 - above[node])
                    hazards[node] /= lower
                    below[node] *= lower
                self.swept[arm] += mass
                unswept *= 1 - self.swept[arm]
        for node in range(_DEGREE):
            below[node] *= WEIGHTS[node]
            worths[node] *= below[node]
        for arm in range(len(self.ends)):
            if self.ends[arm] > left:
                for node in range(_DEGREE):
                    self.probabilities[arm] += self.hazards[arm, node] * below[node]
                    best += self.hazards[arm, node] * worths[node]
        return best, unswept
