"""Envelopes for the tails of mixtures whose arms share nothing."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.lazy.tails import TailsByArm, offered
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.mixture_arms import MixtureArms


@compiled
class MixtureTails(NamedTuple):
    """An arm's envelope is the weighted sum of its components'. A component whose envelope has a
    mass of 1 or more is its own envelope: it is drawn directly, and accepted if it is in the tail.

    Whatever the weights become, that sum is at most its largest term, which bounds a streak.
    """

    components: TailsByArm
    mixture: MixtureArms
    thresholds: Floats  # by arm

    @classmethod
    def create(cls, components: TailsByArm, mixture: MixtureArms) -> "MixtureTails":
        return cls(components, mixture, np.zeros(mixture.arms()))

    def aim(self, threshold: float) -> float:
        threshold = self.components.aim(threshold)
        for arm in range(len(self.thresholds)):
            self.thresholds[arm] = threshold
        return threshold

    def aim_at(self, arm: int, threshold: float) -> None:
        self.thresholds[arm] = threshold
        for place in self.mixture.places(arm):
            self.components.aim_at(place, threshold)

    def _part(self, place: int, side: float) -> float:
        return self.mixture.weights[place] * min(self.components.mass(place, side), 1.0)

    def mass(self, arm: int, side: float) -> float:
        mass = 0.0
        for place in self.mixture.places(arm):
            mass += self._part(place, side)
        return mass

    @out_of_line
    def propose(self, arm: int, side: float, rng: Stream) -> float:
        left = rng.random() * self.mass(arm, side)
        for place in self.mixture.places(arm):
            left -= self._part(place, side)
            if left < 0:
                if self.components.mass(place, side) < 1:
                    return self.components.propose(place, side, rng)
                score = self.mixture.components.draw(place, rng)
                return offered(score, side * (score - self.thresholds[arm]) > 0)
        return math.nan

    def follow(self, arm: int, reward: float) -> bool:
        is_fitted = True
        for place in self.mixture.places(arm):
            is_fitted &= self.components.follow(place, reward)
        return is_fitted

    def refresh(self, arm: int) -> None:
        for place in self.mixture.places(arm):
            self.components.refresh(place)

    def streak(self, arm: int, risk: float) -> tuple[int, float]:
        fewest, highest = 1 << 60, 0.0
        for place in self.mixture.places(arm):
            rewards, bound = self.components.streak(place, risk)
            fewest, highest = min(fewest, rewards), max(highest, bound)
        return fewest, highest

    def allows(self, arm: int, reward: float) -> bool:
        return True

    def low_score(self, arm: int, sds: float) -> float:
        """Go by the lowest component that is not far less likely than such a fall."""
        lowest, least = math.inf, math.exp(-sds * sds / 2) / self.mixture.components_count
        for place in self.mixture.places(arm):
            if self.mixture.weights[place] >= least:
                lowest = min(lowest, self.components.low_score(place, sds))
        return lowest
