"""The chances that one arm leads another by a margin, and that all lie within one.

    P(arm - control > m) = ∫ f[control](x) (1 - F[arm](x + m))
    P(span < m) = the sum over i of ∫ f[i](x) times the product over j ≠ i of F[j](x + m) - F[j](x)

A panel is halved until it has its arm's exact mass, and the integrand is smooth on it. The absolute
error is about 1e-6. Beliefs with no quadrature are sampled.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Flags, Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import has_quadrature
from bandit_sim.posteriors.best_arm.quadrature import EDGES, NODES, WEIGHTS, is_divisible
from bandit_sim.posteriors.best_arm.sampling import DRAWS
from bandit_sim.posteriors.protocol import Beliefs
from bandit_sim.posteriors.wrappers.masked import open_arms

_ROUGHNESS = np.polynomial.legendre.legvander(NODES, len(NODES) - 1)[:, -2:].copy()
_TOLERANCE, _SMOOTH = 1e-7, 3e-6


@compiled
class Differences(NamedTuple):
    beliefs: Beliefs
    is_open: Flags
    edges: Floats  # a stack

    def lead(self, arm: int, control: int, margin: float, rng: Stream) -> float:
        return self._expect(control, arm, margin)

    def within(self, margin: float, rng: Stream) -> float:
        chance = 0.0
        for lowest in range(len(self.is_open)):
            if self.is_open[lowest]:
                chance += self._expect(lowest, -1, margin)
        return chance

    def is_within(self, margin: float, prob: float, rng: Stream) -> bool:
        """The two arms that lie furthest apart often settle it, for a fraction of the work."""
        highest = lowest = -1
        for arm in range(len(self.is_open)):
            if self.is_open[arm]:
                mean = self.beliefs.mean(arm)
                highest = arm if highest < 0 or mean > self.beliefs.mean(highest) else highest
                lowest = arm if lowest < 0 or mean < self.beliefs.mean(lowest) else lowest
        if highest != lowest and self.lead(highest, lowest, margin, rng) > 1 - prob:
            return False
        return self.within(margin, rng) >= prob

    def _given(self, own: int, point: float, rival: int, margin: float) -> float:
        """Given one arm's point: that the rival leads it, or with none that all lie just above."""
        raised = self.beliefs.point_at(self.beliefs.mean_at(point) + margin) if margin else point
        if rival >= 0:
            return self.beliefs.distribution(rival, raised)[1]
        chance = 1.0
        for arm in range(len(self.is_open)):
            if self.is_open[arm] and arm != own and chance > 1e-12:
                below = self.beliefs.distribution(arm, point)[0]
                chance *= self.beliefs.distribution(arm, raised)[0] - below
        return chance

    @out_of_line
    def _expect(self, own: int, rival: int, margin: float) -> float:
        centre, spread = self.beliefs.centre(own)
        stacked = len(EDGES) - 1
        for edge in range(stacked):
            self.edges[edge] = EDGES[edge]
        right, unswept, total = EDGES[-1], 1.0, 0.0
        while stacked > 0:
            left = self.edges[stacked - 1]
            below = self.beliefs.distribution(own, centre + spread * math.sinh(left))[0]
            half, missed, part, odd, even = (right - left) / 2, unswept - below, 0.0, 0.0, 0.0
            for node in range(len(NODES) if missed > _TOLERANCE else 0):
                t = left + half * (1 + NODES[node])
                point = centre + spread * math.sinh(t)
                mass = WEIGHTS[node] * half * spread * math.cosh(t)
                mass *= self.beliefs.distribution(own, point)[2]
                here = mass * self._given(own, point, rival, margin)
                missed, part = missed - mass, part + here
                even, odd = even + here * _ROUGHNESS[node, 0], odd + here * _ROUGHNESS[node, 1]
            is_rough = abs(missed) > _TOLERANCE or abs(even) + abs(odd) > _SMOOTH
            if is_rough:
                if stacked < len(self.edges) and is_divisible(left, right, centre, spread):
                    self.edges[stacked] = left + half
                    stacked += 1
                    continue
                middle = centre + spread * math.sinh(left + half)
                part += missed * self._given(own, middle, rival, margin)
            right, unswept, stacked, total = left, below, stacked - 1, total + part
        return total


@compiled
class SampledDifferences(NamedTuple):
    beliefs: Beliefs
    is_open: Flags

    @out_of_line
    def lead(self, arm: int, control: int, margin: float, rng: Stream) -> float:
        leads = 0
        for _ in range(DRAWS):
            difference = 0.0
            for one in range(len(self.is_open)):  # a joint draw is of all the arms
                difference += self.beliefs.sample(one, rng) * (
                    (one == arm) - 1.0 * (one == control)
                )
            leads += difference > margin
        return leads / DRAWS

    @out_of_line
    def within(self, margin: float, rng: Stream) -> float:
        close = 0
        for _ in range(DRAWS):
            low, high = math.inf, -math.inf
            for arm in range(len(self.is_open)):
                if self.is_open[arm]:
                    worth = self.beliefs.sample(arm, rng)
                    low, high = min(low, worth), max(high, worth)
            close += high - low < margin
        return close / DRAWS

    def is_within(self, margin: float, prob: float, rng: Stream) -> bool:
        return self.within(margin, rng) >= prob


def differences_of(beliefs: Beliefs) -> Differences | SampledDifferences:
    if has_quadrature(beliefs):
        return Differences(beliefs, open_arms(beliefs), np.zeros(500))
    return SampledDifferences(beliefs, open_arms(beliefs))
