"""Each arm's probability of being best by Monte Carlo, for beliefs that quadrature cannot serve."""

import math
from typing import NamedTuple

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Beliefs

DRAWS = 4000  # a probability then has a standard error of 0.008 at most, and of 0.0034 at 0.95


@compiled
class MonteCarlo(NamedTuple):
    posterior: Beliefs
    probabilities: Floats
    losses: Floats

    @out_of_line
    def compute(self, rng: Stream) -> None:
        """Fill in `probabilities` and `losses`."""
        arms, total = len(self.losses), 0.0
        for arm in range(arms):
            self.probabilities[arm] = self.losses[arm] = 0
        for _ in range(DRAWS):
            winner, best = 0, -math.inf
            for arm in range(arms):
                worth = self.posterior.sample(arm, rng) + 1e-12 * rng.random()
                self.losses[arm] -= worth
                winner, best = arm if worth > best else winner, max(best, worth)
            self.probabilities[winner] += 1 / DRAWS
            total += best
        for arm in range(arms):
            self.losses[arm] = (self.losses[arm] + total) / DRAWS
