"""An idea of one's own, and a measure to judge it by."""

from typing import NamedTuple

import numpy as np

from bandit_sim import compiled, register_agent, register_measure


@register_agent("tempered")
@compiled
class Tempered(NamedTuple):
    """Thompson sampling in which each reward counts for less."""

    posterior: object
    weight: float = 0.1

    def score(self, arm, rng):
        return self.posterior.sample(arm, rng)

    def update(self, arm, reward):
        self.posterior.update(arm, reward, self.weight)


@register_measure("rejection_rate", best="lowest", bounds=(0, 1))
def rejection_rate(runs):
    """Whether a Wald test at 5% finds that the two arms differ."""
    rates = runs.rewards / runs.pulls
    error = np.sqrt((rates * (1 - rates) / runs.pulls).sum(axis=1))
    return abs(rates[:, 1] - rates[:, 0]) > 1.96 * error
