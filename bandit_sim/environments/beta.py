"""Continuous rewards between 0 and 1."""

from dataclasses import replace
from typing import NamedTuple

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, RegretBounds
from bandit_sim.environments.bernoulli import Bernoulli, RateSettings, bernoulli_bandit
from bandit_sim.posteriors.priors.forms import Concentration
from bandit_sim.posteriors.rewards import BINARY


@compiled
class BetaRewards(NamedTuple):
    means: Floats
    rates: Bernoulli
    strength: float

    def watches(self) -> Watches:
        return self.rates.watches()

    def start(self, rng: Stream) -> None:
        self.rates.start(rng)

    def redraw(self, arm: int, rng: Stream) -> None:
        self.rates.redraw(arm, rng)

    def gap(self, arm: int) -> float:
        return self.rates.gap(arm)

    def pull(self, arm: int, rng: Stream) -> float:
        alpha, beta = self.means[arm] * self.strength, (1 - self.means[arm]) * self.strength
        return rng.beta(alpha, beta) if min(alpha, beta) > 1e-300 else self.means[arm]


class BetaSettings(RateSettings):
    """Each arm pays a draw from Beta(mean * strength, (1 - mean) * strength)."""

    strength: Concentration = 2.0
    """The higher, the less noisy the rewards."""

    def plain(self) -> Bandit:
        rates, rewards = self.bernoulli(), replace(BINARY, on_grid=False)
        environment = BetaRewards(rates.means, rates, self.strength)
        of_rates = bernoulli_bandit(rates)
        return Bandit(environment, rewards, RegretBounds(of_rates.bounds.gap), of_rates.drawn)
