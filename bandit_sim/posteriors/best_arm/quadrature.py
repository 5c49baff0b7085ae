"""Each arm's probability of being best, and the expected best mean, by adaptive quadrature.

With F and f the arms' distribution functions and densities, and H the product of all F,

    P(arm is best) = ∫ (f / F) H.

Over any panel these integrals sum to the rise in H, which is known exactly. A panel is halved
until they do, so no peak is missed however narrow it is. The absolute error is about 1e-8.

A peak may be too narrow for floats to resolve, as that of a Student posterior is after identical
rewards, or a Dirichlet's under a tiny prior. The arms that fall within such a panel are taken to be
equally likely to lead.
Rounding may also make F itself rough, as for a priced arm whose rate is all but certainly 0 or 1.
No halving mends that, so the tolerance slowly grows to meet it, and the error may reach 1e-5.

Adaptive Gauss-Legendre quadrature over the whole line, from right to left.

Panels lie on t, where point = centre + spread * sinh(t). So they are fine near the centre, and
their ends are far enough out for a concentration of 1e-100.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Beliefs

NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)
_EDGES = np.array([-300.0, -6.0, -2.8, -1.2, 0.0, 1.2, 2.8, 6.0, 300.0])
_FINEST = 1e-13  # a panel's width, as a share of the size of its points


class _Sweep(State):
    centre: float
    spread: float
    right: float  # the current panel's right end
    stacked: int


@compiled
class Panels(NamedTuple):
    left_ends: Floats  # a stack, with the current panel's on top
    sweep: _Sweep

    @classmethod
    def create(cls) -> "Panels":
        return cls(np.zeros(500), _Sweep.create())

    def begin(self, centre: float, spread: float) -> None:
        sweep = self.sweep
        sweep.centre, sweep.spread = centre, spread
        sweep.right, sweep.stacked = _EDGES[-1], len(_EDGES) - 1
        for edge in range(sweep.stacked):
            self.left_ends[edge] = _EDGES[edge]

    def remain(self) -> bool:
        return self.sweep.stacked > 0

    def point(self, share: float) -> float:
        """Give the point this share of the way across the current panel."""
        left = self.left_ends[self.sweep.stacked - 1]
        t = left * (1 - share) + self.sweep.right * share
        return self.sweep.centre + self.sweep.spread * math.sinh(t)

    def node(self, node: int) -> tuple[float, float]:
        """Give the point and the weight of one of the current panel's nodes."""
        left, spread = self.left_ends[self.sweep.stacked - 1], self.sweep.spread
        half = (self.sweep.right - left) / 2
        t = left + half * (1 + NODES[node])
        weight = WEIGHTS[node] * half * spread * math.cosh(t)
        return self.sweep.centre + spread * math.sinh(t), weight

    def halve(self) -> bool:
        """Go on with the panel's right half, unless floats could not tell its nodes apart."""
        sweep, low = self.sweep, self.point(0.0)
        is_resolved = self.point(1.0) - low > _FINEST * (
            abs(sweep.centre) + abs(low - sweep.centre)
        )
        if not is_resolved or sweep.stacked == len(self.left_ends):
            return False
        self.left_ends[sweep.stacked] = (self.left_ends[sweep.stacked - 1] + sweep.right) / 2
        sweep.stacked += 1
        return True

    def move_on(self) -> None:
        self.sweep.stacked -= 1
        self.sweep.right = self.left_ends[self.sweep.stacked]


_TOLERANCE = 1e-9
_PATIENCE = 200  # halvings by arm, after each such number of which the tolerance doubles


class _Best(State):
    expected: float
    square: float  # its second moment


@compiled
class Quadrature(NamedTuple):
    posterior: Beliefs
    probabilities: Floats  # of being best, by arm
    losses: Floats  # expected, against the best arm
    best: _Best
    share: Floats  # the current panel's part of the probabilities
    hazard: Floats  # f / F at the current point
    panels: Panels

    @classmethod
    def create(cls, posterior: Beliefs) -> "Quadrature":
        probabilities, losses, share, hazard = (np.zeros(posterior.arms()) for _ in range(4))
        return cls(posterior, probabilities, losses, _Best.create(), share, hazard, Panels.create())

    @out_of_line
    def compute(self, rng: Stream) -> None:
        leader, panels = 0, self.panels
        for arm in range(len(self.probabilities)):
            self.probabilities[arm] = 0
            leader = arm if self.posterior.mean(arm) > self.posterior.mean(leader) else leader
        centre, spread = self.posterior.centre(leader)
        panels.begin(centre, spread)
        unswept, excess, self.best.square = 1.0, 0.0, 0.0
        halvings = 0
        while panels.remain() and unswept > _TOLERANCE / 10:
            below = self._all_below(panels.point(0.0))
            if unswept - below > _TOLERANCE / 10:
                mass, moment, square = self._integrate_panel()
                doublings = halvings // (_PATIENCE * len(self.probabilities))
                if abs(mass - (unswept - below)) > _TOLERANCE * 2.0**doublings:
                    if panels.halve():
                        halvings += 1
                        continue
                    mass, moment, square = self._share_out(unswept - below)
                excess += moment - mass * self.posterior.mean(leader)
                self.best.square += square
                for arm in range(len(self.probabilities)):
                    self.probabilities[arm] += self.share[arm]
            unswept = below
            panels.move_on()
        self.best.expected = self.posterior.mean(leader) + max(excess, 0.0)
        for arm in range(len(self.losses)):
            self.losses[arm] = self.best.expected - self.posterior.mean(arm)

    def moments_of_best(self) -> tuple[float, float]:
        """Give the first two, as `compute` last found them."""
        return self.best.expected, self.best.square

    @out_of_line
    def _all_below(self, point: float) -> float:
        """Give H at a point. Unless that is negligible, `hazard` is filled in too."""
        product = 1.0
        for arm in range(len(self.probabilities)):
            lower, _, density = self.posterior.distribution(arm, point)
            product *= lower
            if product < 1e-30:
                return 0.0
            self.hazard[arm] = density / lower
        return product

    def _integrate_panel(self) -> tuple[float, float, float]:
        """Fill in `share`. Give its sum, and the panel's part of the best mean's two moments."""
        for arm in range(len(self.share)):
            self.share[arm] = 0
        mass = moment = square = 0.0
        for node in range(len(NODES)):
            point, weight = self.panels.node(node)
            weight, here = weight * self._all_below(point), 0.0
            for arm in range(len(self.share)):
                self.share[arm] += weight * self.hazard[arm]
                here += weight * self.hazard[arm]
            mean = self.posterior.mean_at(point)
            mass, moment, square = mass + here, moment + here * mean, square + here * mean * mean
        return mass, moment, square

    @out_of_line
    def _share_out(self, mass: float) -> tuple[float, float, float]:
        """Add the part of a panel that is too narrow to integrate, and has this mass."""
        low, high, total = self.panels.point(0.0), self.panels.point(1.0), 1e-300
        below = self.hazard  # by arm: the probability of lying below the panel, if not above it
        for arm in range(len(self.share)):
            before = self.posterior.distribution(arm, low)[0]
            below[arm] = min(before / self.posterior.distribution(arm, high)[0], 1.0)
            self.share[arm] = 0.0
        for node in range(len(NODES)):  # as if each arm were uniform across the panel
            place, weight = (1 + NODES[node]) / 2, WEIGHTS[node]
            for arm in range(len(below)):
                weight *= below[arm] + place * (1 - below[arm])
            for arm in range(len(below)):
                part = weight * (1 - below[arm]) / (below[arm] + place * (1 - below[arm]))
                self.share[arm], total = self.share[arm] + part, total + part
        for arm in range(len(self.share)):
            self.share[arm] *= mass / total
        mean = self.posterior.mean_at(high)
        return mass, mass * mean, mass * mean * mean
