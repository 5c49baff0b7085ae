"""Where an agent writes each arm's probability at its next `select`.

Every agent that the builder gives has `probabilities(probabilities)`. That leaves its choices as
they would have been, and says how far to trust what it wrote.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import BestArmProbabilities

EXACT = 0  # to within a quadrature's error
SAMPLED = 1  # right on average, but with Monte Carlo error, which a second call would show
UNKNOWN = 2  # no formula serves, and nothing was written


@compiled
class ChoiceProbabilities(NamedTuple):
    """Each method fills `by_arm`, and returns EXACT, SAMPLED or UNKNOWN."""

    by_arm: Floats
    best_arm: BestArmProbabilities  # of the agent's posterior
    knows_best_arm: bool  # whether that has no error
    open_arms: OpenArms
    rng: Stream

    @classmethod
    def create(
        cls,
        arms: int,
        best_arm: BestArmProbabilities,
        knows_best_arm: bool,
        open_arms: OpenArms,
        rng: Stream,
    ) -> "ChoiceProbabilities":
        return cls(np.zeros(arms), best_arm, knows_best_arm, open_arms, rng)

    def of_being_best(self) -> int:
        if not self.knows_best_arm:
            return UNKNOWN
        self.best_arm.compute(self.rng)
        return self.copy(self.best_arm.probabilities)

    def copy(self, probabilities: Floats) -> int:
        for arm in range(len(self.by_arm)):
            self.by_arm[arm] = probabilities[arm]
        return EXACT

    def only(self, chosen: int) -> int:
        for arm in range(len(self.by_arm)):
            self.by_arm[arm] = arm == chosen
        return EXACT

    def among_highest(self, scores: Floats) -> int:
        """Share the probabilities among the open arms of highest score. `scores` may be
        `by_arm`."""
        best, tied = -math.inf, 0
        for arm in range(len(scores)):
            if self.open_arms.is_open(arm):
                tied = 1 if scores[arm] > best else tied + (scores[arm] == best)
                best = max(best, scores[arm])
        for arm in range(len(scores)):
            is_highest = self.open_arms.is_open(arm) and scores[arm] == best
            self.by_arm[arm] = 1 / tied if is_highest else 0.0
        return EXACT

    def explore(self, share: float) -> int:
        """Spread this share of the probabilities evenly over the open arms."""
        each = share / self.open_arms.how_many()
        for arm in range(len(self.by_arm)):
            self.by_arm[arm] = (1 - share) * self.by_arm[arm] + each * self.open_arms.is_open(arm)
        return EXACT
