"""Each arm's chance of being best, and the expected best mean, by adaptive quadrature.

With F and f the arms' distribution functions and densities, and H the product of all F,

    P(arm is best) = ∫ (f / F) H.

Over any panel these integrals sum to the rise in H, which is known exactly. A panel is halved
until they do, so no peak is missed however narrow it is. The absolute error is about 1e-8.

A peak may be too narrow for floats to resolve, as that of a Student posterior is after identical
rewards. The rise in H over such a panel is shared out by how far each arm's F rises in it.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Beliefs

NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)
# Panels lie on t, where point = centre + spread * sinh(t): fine near the leader, and with ends
# far enough out for a concentration of 1e-100.
EDGES = np.array([-300.0, -6.0, -2.8, -1.2, 0.0, 1.2, 2.8, 6.0, 300.0])
_TOLERANCE = 1e-9
_FINEST = 1e-13  # a panel's width, as a share of the size of its points


@compiled
def is_divisible(left: float, right: float, centre: float, spread: float) -> bool:
    """Whether floats can tell apart the nodes of this panel's halves."""
    low, high = spread * math.sinh(left), spread * math.sinh(right)
    return high - low > _FINEST * (abs(centre) + abs(low))


@compiled
class Quadrature(NamedTuple):
    posterior: Beliefs
    probabilities: Floats  # of being best, by arm
    losses: Floats  # expected, against the best arm
    share: Floats  # the current panel's part of the probabilities
    hazard: Floats  # f / F at the current point
    edges: Floats  # a stack of the left ends of panels to come

    @classmethod
    def create(cls, posterior: Beliefs) -> "Quadrature":
        probabilities, losses, share, hazard = (np.zeros(posterior.arms()) for _ in range(4))
        return cls(posterior, probabilities, losses, share, hazard, np.zeros(500))

    @out_of_line
    def compute(self, rng: Stream) -> None:
        """Fill in `probabilities` and `losses`."""
        leader = 0
        for arm in range(len(self.probabilities)):
            self.probabilities[arm] = 0
            leader = arm if self.posterior.mean(arm) > self.posterior.mean(leader) else leader
        centre, spread = self.posterior.centre(leader)
        stacked = len(EDGES) - 1
        for edge in range(stacked):
            self.edges[edge] = EDGES[edge]
        right, unswept, best = EDGES[-1], 1.0, 0.0
        while stacked > 0 and unswept > _TOLERANCE / 10:
            left = self.edges[stacked - 1]
            below = self._all_below(centre + spread * math.sinh(left))
            if unswept - below > _TOLERANCE / 10:
                mass, moment = self._panel(left, right, centre, spread)
                if abs(mass - (unswept - below)) > _TOLERANCE:
                    if stacked < len(self.edges) and is_divisible(left, right, centre, spread):
                        self.edges[stacked] = (left + right) / 2
                        stacked += 1
                        continue
                    low, high = (
                        centre + spread * math.sinh(left),
                        centre + spread * math.sinh(right),
                    )
                    mass = unswept - below
                    moment = mass * self.posterior.mean_at(high)
                    self._share_out(mass, low, high)
                best += moment - mass * self.posterior.mean(leader)
                for arm in range(len(self.probabilities)):
                    self.probabilities[arm] += self.share[arm]
            right, unswept, stacked = left, below, stacked - 1
        best = self.posterior.mean(leader) + max(best, 0.0)
        for arm in range(len(self.losses)):
            self.losses[arm] = best - self.posterior.mean(arm)

    @out_of_line
    def _all_below(self, point: float) -> float:
        """H at a point. Unless that is negligible, `hazard` is filled in too."""
        product = 1.0
        for arm in range(len(self.probabilities)):
            lower, _, density = self.posterior.distribution(arm, point)
            product *= lower
            if product < 1e-30:
                return 0.0
            self.hazard[arm] = density / lower
        return product

    @out_of_line
    def _share_out(self, mass: float, low: float, high: float) -> None:
        total = 1e-300
        for arm in range(len(self.share)):
            before = self.posterior.distribution(arm, low)[0]
            self.share[arm] = max(1 - before / self.posterior.distribution(arm, high)[0], 0.0)
            total += self.share[arm]
        for arm in range(len(self.share)):
            self.share[arm] *= mass / total

    def _panel(
        self, left: float, right: float, centre: float, spread: float
    ) -> tuple[float, float]:
        """Fill in `share`; return its sum, and the panel's part of the expected best mean."""
        for arm in range(len(self.share)):
            self.share[arm] = 0
        half, mass, moment = (right - left) / 2, 0.0, 0.0
        for node in range(len(NODES)):
            t = left + half * (1 + NODES[node])
            point = centre + spread * math.sinh(t)
            weight = WEIGHTS[node] * half * spread * math.cosh(t) * self._all_below(point)
            here = 0.0
            for arm in range(len(self.share)):
                self.share[arm] += weight * self.hazard[arm]
                here += weight * self.hazard[arm]
            mass += here
            moment += here * self.posterior.mean_at(point)
        return mass, moment
