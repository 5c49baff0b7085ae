"""The probabilities that one arm leads another by a margin, and that all lie within one.

    P(arm - control > m) = ∫ f[control](x) (1 - F[arm](x + m))
    P(span < m) = the sum over i of ∫ f[i](x) times the product over j ≠ i of F[j](x + m) - F[j](x)

A panel is halved until it has its arm's exact mass, and the integrand is smooth on it. The absolute
error is about 1e-6. Beliefs with no quadrature are sampled.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.collocation import Collocation
from bandit_sim.posteriors.best_arm.quadrature import NODES, Panels
from bandit_sim.posteriors.best_arm.sampling import DRAWS
from bandit_sim.posteriors.protocol import Beliefs

_ROUGHNESS = np.polynomial.legendre.legvander(NODES, len(NODES) - 1)[:, -2:].copy()
_TOLERANCE, _SMOOTH = 1e-7, 3e-6


@compiled
class Differences(NamedTuple):
    beliefs: Beliefs
    open_arms: Mask
    panels: Panels

    def lead(self, arm: int, control: int, margin: float, rng: Stream) -> float:
        return self._expect(control, arm, margin)

    def within(self, margin: float, rng: Stream) -> float:
        probability = 0.0
        for lowest in range(self.beliefs.arms()):
            if self.open_arms.is_open(lowest):
                probability += self._expect(lowest, -1, margin)
        return probability

    def at_most_within(self, margin: float, prob: float, rng: Stream) -> float:
        """Give `within`, or a bound on it that is below `prob`. The two arms that lie furthest
        apart often yield one, for a fraction of the work."""
        highest = lowest = -1
        for arm in range(self.beliefs.arms()):
            if self.open_arms.is_open(arm):
                mean = self.beliefs.mean(arm)
                highest = arm if highest < 0 or mean > self.beliefs.mean(highest) else highest
                lowest = arm if lowest < 0 or mean < self.beliefs.mean(lowest) else lowest
        bound = 1 - self.lead(highest, lowest, margin, rng) if highest != lowest else 1.0
        return bound if bound < prob else self.within(margin, rng)

    def _given(self, own: int, point: float, rival: int, margin: float) -> float:
        """Give the probability that the rival leads one arm's point by the margin. With no rival,
        give the probability that all other arms lie within the margin above it."""
        raised = self.beliefs.point_at(self.beliefs.mean_at(point) + margin) if margin else point
        if rival >= 0:
            return self.beliefs.distribution(rival, raised)[1]
        probability = 1.0
        for arm in range(self.beliefs.arms()):
            if self.open_arms.is_open(arm) and arm != own and probability > 1e-12:
                below = self.beliefs.distribution(arm, point)[0]
                probability *= self.beliefs.distribution(arm, raised)[0] - below
        return probability

    @out_of_line
    def _expect(self, own: int, rival: int, margin: float) -> float:
        """Integrate `_given` over one arm's posterior."""
        panels, (centre, spread) = self.panels, self.beliefs.centre(own)
        panels.begin(centre, spread)
        unswept, total = 1.0, 0.0
        while panels.remain():
            below = self.beliefs.distribution(own, panels.point(0.0))[0]
            missed, part, odd, even = unswept - below, 0.0, 0.0, 0.0
            if missed > _TOLERANCE:
                for node in range(len(NODES)):
                    point, weight = panels.node(node)
                    mass = weight * self.beliefs.distribution(own, point)[2]
                    here = mass * self._given(own, point, rival, margin)
                    missed, part = missed - mass, part + here
                    even, odd = even + here * _ROUGHNESS[node, 0], odd + here * _ROUGHNESS[node, 1]
            if abs(missed) > _TOLERANCE or abs(even) + abs(odd) > _SMOOTH:
                if panels.halve():
                    continue
                part += missed * self._given(own, panels.point(0.5), rival, margin)
            unswept, total = below, total + part
            panels.move_on()
        return total


@compiled
@forwarding("within", "at_most_within")
class ByBestOfTwo(NamedTuple):
    """With no margin, a lead is the probability of being the best of two, which Betas give
    quickly."""

    differences: Differences
    pair: Mask
    best_of_pair: Collocation

    def lead(self, arm: int, control: int, margin: float, rng: Stream) -> float:
        if margin:
            return self.differences.lead(arm, control, margin, rng)
        for one in range(len(self.pair.flags)):
            self.pair.close(one)
        self.pair.open(arm)
        self.pair.open(control)
        self.best_of_pair.compute(rng)
        return self.best_of_pair.probabilities[arm]


@compiled
class SampledDifferences(NamedTuple):
    beliefs: Beliefs
    open_arms: Mask

    @out_of_line
    def lead(self, arm: int, control: int, margin: float, rng: Stream) -> float:
        leads = 0
        for _ in range(DRAWS):
            difference = 0.0
            for one in range(self.beliefs.arms()):  # a joint draw is of all the arms
                if self.open_arms.is_open(one):
                    sign = (one == arm) - 1.0 * (one == control)
                    difference += sign * self.beliefs.sample(one, rng)
            leads += difference > margin
        return leads / DRAWS

    @out_of_line
    def within(self, margin: float, rng: Stream) -> float:
        close = 0
        for _ in range(DRAWS):
            low, high = math.inf, -math.inf
            for arm in range(self.beliefs.arms()):
                if self.open_arms.is_open(arm):
                    worth = self.beliefs.sample(arm, rng)
                    low, high = min(low, worth), max(high, worth)
            close += high - low < margin
        return close / DRAWS

    def at_most_within(self, margin: float, prob: float, rng: Stream) -> float:
        return self.within(margin, rng)
