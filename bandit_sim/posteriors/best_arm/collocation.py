"""The chances of being best for Betas, from their densities alone.

A Beta's distribution function grows costly with its counts. Here each is instead the integral of
the density, carried leftwards from panel to panel by Gauss-Legendre collocation. The absolute error
is about 1e-8, as for `Quadrature`, which serves parameters below 0.5 (with prices, 1) or above 1e6.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, in_vector_lanes, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.beta_densities import OnLogits, OnWorths
from bandit_sim.posteriors.best_arm.panels import NODES, WEIGHTS
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.wrappers.priced import Priced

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
    below: Floats  # the chance that all arms are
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
        """Fill in the chances, and give the expected best worth, or NaN if this method fails."""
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
        """Give a panel's part of the expected best worth, and the chance that all lie below it."""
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
