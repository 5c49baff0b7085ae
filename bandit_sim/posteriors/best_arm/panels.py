"""Adaptive Gauss-Legendre quadrature over the whole line, from right to left.

Panels lie on t, where point = centre + spread * sinh(t). So they are fine near the centre, and
their ends are far enough out for a concentration of 1e-100.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.state import State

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
