"""The chances of being best for Betas with both parameters from 3 to 1e6, from their densities.

A Beta's distribution function grows costly with its counts. Here each is instead the integral of
the density, carried leftwards from panel to panel by Gauss-Legendre collocation. No peak can be
missed: the logit of a Beta is log-concave, with a known mode and width, and no panel is wider than
a few sds of any arm that has mass in it. The absolute error is about 1e-8, as for `Quadrature`,
which serves other counts.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, in_vector_lanes, out_of_line
from bandit_sim.engine.special import expit, logit_density
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.panels import NODES, WEIGHTS
from bandit_sim.posteriors.best_arm.quadrature import Quadrature

_LEAST, _MOST = 3.0, 1e6  # alpha and beta
_WIDTH = 3.6  # of a panel, in sds
_NEGLIGIBLE = 22.0  # fall in a log density
_DEGREE = len(NODES)
# [node, other]: the weight of a node's value in the integral from another to the right end
_RIGHTWARDS = np.ascontiguousarray(
    -legendre.legval(
        NODES, legendre.legint(np.linalg.inv(legendre.legvander(NODES, _DEGREE - 1)), lbnd=1)
    )
)


class _Arm(State):
    log_constant: float  # of its density
    end: float  # above which its mass is negligible
    swept: float  # its mass so far


class _Nodes(NamedTuple):
    logits: Floats
    softplus: Floats  # log(1 + e^logit)
    below: Floats  # the chance that all arms are
    above: Floats  # one arm's mass


@compiled
class BetaCollocation(NamedTuple):
    general: Quadrature
    posterior: Any
    probabilities: Floats
    losses: Floats
    arms: NDArray[Any]
    hazards: Floats  # [arm, node]: the density, and then its ratio to the distribution function
    nodes: _Nodes

    @classmethod
    def create(cls, posterior: Any) -> "BetaCollocation":
        general, arms = Quadrature.create(posterior), posterior.arms()
        tables = _Arm.array_of(arms), np.zeros((arms, _DEGREE)), _Nodes(*np.zeros((4, _DEGREE)))
        return cls(general, posterior, general.probabilities, general.losses, *tables)

    @out_of_line
    def compute(self, rng: Stream) -> None:
        right = -math.inf
        for arm in range(len(self.arms)):
            a, b = self.posterior.parameters(arm)
            if min(a, b) < _LEAST or max(a, b) > _MOST:
                self.general.compute(rng)
                return
            right = max(right, self._enter(arm, a, b))
        best, unswept = 0.0, 1.0
        while unswept > 1e-8:
            left = self._left_of(right)
            part, unswept = self._panel(left, right)
            best, right = best + part, left
        for arm in range(len(self.arms)):
            self.probabilities[arm] = max(self.probabilities[arm], 0.0)
            self.losses[arm] = max(best - self.posterior.mean(arm), 0.0)

    def _enter(self, arm: int, a: float, b: float) -> float:
        """Start an arm's sweep, and give its end, which a tangent to its log density finds."""
        own, mode = self.arms[arm], math.log(a / b)
        own.swept = self.probabilities[arm] = 0.0
        own.log_constant = (
            math.log(logit_density(a, b, mode)) - a * mode + (a + b) * math.log1p(a / b)
        )
        point = mode + 6.6 * math.sqrt(1 / a + 1 / b)
        fall = (a + b) * (math.log1p(math.exp(point)) - math.log1p(a / b)) - a * (point - mode)
        own.end = point + (_NEGLIGIBLE - fall) / ((a + b) * expit(point) - a)
        return own.end

    def _left_of(self, right: float) -> float:
        """An arm's log density curves by (a + b) x (1 - x), which is greatest at x = 1/2."""
        left = right - 3.0
        for arm in range(len(self.arms)):
            a, b = self.posterior.parameters(arm)
            start = min(self.arms[arm].end, right)
            width = _WIDTH * math.sqrt(1 / a + 1 / b)
            if start < right - width / 4:
                left = max(left, start)
            else:
                x = expit(min(max(0.0, start - width), start))
                left = max(left, start - min(width, _WIDTH / math.sqrt((a + b) * x * (1 - x))))
        return left

    @in_vector_lanes
    def _panel(self, left: float, right: float) -> tuple[float, float]:
        """Give a panel's part of the expected best mean, and the chance that all lie below it."""
        logits, softplus, below, above = self.nodes
        half, unswept, best = (right - left) / 2, 1.0, 0.0
        for node in range(_DEGREE):
            logits[node], below[node] = left + half * (1 + NODES[node]), 1.0
            softplus[node] = math.log1p(math.exp(logits[node]))
        for arm in range(len(self.arms)):
            own, hazards, (a, b) = self.arms[arm], self.hazards[arm], self.posterior.parameters(arm)
            if own.end > left:
                mass = 0.0
                for node in range(_DEGREE):
                    above[node] = own.swept
                for node in range(_DEGREE):
                    hazards[node] = half * math.exp(
                        own.log_constant + a * logits[node] - (a + b) * softplus[node]
                    )
                    mass += WEIGHTS[node] * hazards[node]
                    for other in range(_DEGREE):
                        above[other] += _RIGHTWARDS[node, other] * hazards[node]
                for node in range(_DEGREE):
                    lower = math.copysign(max(abs(1 - above[node]), 1e-100), 1 - above[node])
                    hazards[node] /= lower
                    below[node] *= lower
                own.swept += mass
                unswept *= 1 - own.swept
        for node in range(_DEGREE):
            below[node] *= WEIGHTS[node]
            above[node] = below[node] * math.exp(logits[node] - softplus[node])
        for arm in range(len(self.arms)):
            if self.arms[arm].end > left:
                for node in range(_DEGREE):
                    self.probabilities[arm] += self.hazards[arm, node] * below[node]
                    best += self.hazards[arm, node] * above[node]
        return best, unswept
