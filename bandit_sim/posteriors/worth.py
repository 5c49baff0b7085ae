"""What an arm is worth: by default its mean reward, and the higher the better.

Direction, prices and CVaR are applied here. An environment's gaps and a posterior's draws both go
by the worth, so agents need not know of it. They always seek the highest: where the lowest is
best, they meet the mirror image of the problem.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from bandit_sim.base import features as known
from bandit_sim.base.abilities import Feature, in_use
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.special import expit, logit_of
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import OutcomeBeliefs, Posterior


@compiled
@forwarding("watches", "arms", "parameters", "concentration", "renew", "begin_joint_draw")
class Priced(NamedTuple):
    """Beliefs about rates, read as beliefs about floor + price * rate. The floors are 0 but in a
    mirror image. A `Point` is the logit of the worth's share of `top`, the highest price."""

    posterior: Posterior
    floors: Floats
    prices: Floats
    top: float

    def worth(self, arm: int, rate: float) -> float:
        return self.floors[arm] + self.prices[arm] * rate

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, self.success(arm, reward))

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, self.success(arm, reward), times)

    def success(self, arm: int, reward: float) -> float:
        """Give 1 if this reward is the arm's price, and otherwise 0."""
        return 1.0 if reward > self.worth(arm, 0.5) else 0.0

    def variance(self, arm: int) -> float:
        return self.prices[arm] ** 2 * self.posterior.variance(arm)

    def mean(self, arm: int) -> float:
        return self.worth(arm, self.posterior.mean(arm))

    def mode(self, arm: int) -> float:
        return self.worth(arm, self.posterior.mode(arm))

    def sample(self, arm: int, rng: Stream) -> float:
        return self.worth(arm, self.posterior.sample(arm, rng))

    def draw(self, arm: int, rng: Stream) -> float:
        return self.sample(arm, rng)

    def score(self, mean: float) -> float:
        return mean

    def expected_rise(self, arm: int, level: float) -> float:
        rate = (level - self.floors[arm]) / self.prices[arm]
        return self.prices[arm] * self.posterior.expected_rise(arm, rate)

    def centre(self, arm: int) -> tuple[float, float]:
        share = min(max(self.mean(arm) / self.top, 1e-15), 1 - 1e-15)
        return math.log(share / (1 - share)), self.posterior.centre(arm)[1]

    @out_of_line
    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        up, down = self.top * expit(point), self.top * expit(-point)
        least, most = self.floors[arm], self.worth(arm, 1.0)
        if up < down:  # the smaller of the two is rounded less
            above, below = up - least, most - up
        else:
            above, below = (self.top - least) - down, down - (self.top - most)
        if above <= 0 or below <= 0:
            return (0.0, 1.0, 0.0) if above <= 0 else (1.0, 0.0, 0.0)
        logit = math.log(above) - math.log(below)  # their ratio may overflow
        lower, upper, density = self.posterior.distribution(arm, logit)
        return lower, upper, density * (up / above) * (down / below) * self.prices[arm] / self.top

    def mean_at(self, point: float) -> float:
        return self.top * expit(point)

    def point_at(self, mean: float) -> float:
        return logit_of(mean / self.top)


@compiled
def lower_tail_mean(values: Floats, weights: Floats, share: float) -> float:
    """CVaR: the mean of the lowest `share` of the weight. The values must be increasing."""
    left = 0.0
    for weight in weights:
        left += share * weight
    whole, total = left, 0.0
    for outcome in range(len(values)):
        taken = min(weights[outcome], left)
        total, left = total + taken * values[outcome], left - taken
    return total / whole


@compiled
@forwarding("watches", "arms", "update", "add", "renew", "begin_joint_draw")
class Cvar(NamedTuple):
    """Beliefs about outcomes, read as beliefs about their CVaR. With this, Thompson sampling is the
    M-CVTS of Baudry, Gautron, Kaufmann and Maillard (2021). The "mean" is the CVaR of the mean
    probabilities, and the "mode" that of their mode. There is no distribution function."""

    posterior: OutcomeBeliefs
    values: Floats
    share: float
    weights: Floats

    def mean(self, arm: int) -> float:
        self.posterior.weigh_by_mean(arm, self.weights)
        return lower_tail_mean(self.values, self.weights, self.share)

    def mode(self, arm: int) -> float:
        self.posterior.weigh_by_mode(arm, self.weights)
        return lower_tail_mean(self.values, self.weights, self.share)

    def sample(self, arm: int, rng: Stream) -> float:
        self.posterior.weigh_by_draw(arm, self.weights, rng)
        return lower_tail_mean(self.values, self.weights, self.share)

    def score(self, mean: float) -> float:
        return self.posterior.score(mean)

    def draw(self, arm: int, rng: Stream) -> float:
        """Draws tie whenever the worst outcome fills the whole tail. A speck breaks the ties."""
        return self.sample(arm, rng) + 1e-12 * rng.random()


T = TypeVar("T")


@dataclass(frozen=True)
class Worth:
    lowest: bool = False
    prices: tuple[float, ...] = ()  # what a success pays, by arm
    cvar: float = 0.0  # the share of worst rewards whose mean is the worth; 0 for all of them

    @property
    def sign(self) -> float:
        """Times a worth, this gives a *merit*, of which more is better."""
        return -1.0 if self.lowest else 1.0

    @property
    def is_mean(self) -> bool:
        """Whether arms are ranked by the mean that a plain posterior is about."""
        return not (self.prices or self.cvar)

    @property
    def features(self) -> list[Feature]:
        flags = {known.PRICES: self.prices, known.CVAR: self.cvar, known.LOWEST: self.lowest}
        return in_use(flags)

    @property
    def words(self) -> str:
        """A sentence for a reader, which is empty for the default."""
        if self.is_mean:
            return "The arm of lowest mean is best." if self.lowest else ""
        tail = f"the mean of its {'highest' if self.lowest else 'lowest'} {100 * self.cvar:g}%"
        worth = "its rate times its price" if self.prices else f"{tail} of rewards (CVaR)"
        return f"An arm is worth {worth}{', and the lowest is best' if self.lowest else ''}."

    def oriented(self, thing: T, mirror: Callable[[T], T]) -> T:
        """Take something from the user's terms to an agent's, or back."""
        return mirror(thing) if self.lowest else thing

    def price_by_arm(self, arms: int) -> Floats:
        return constant(np.array(self.prices) if self.prices else np.ones(arms))

    def beliefs(self, posterior: Any, values: Floats) -> Posterior:
        """Turn a posterior about rewards, with these values, into one about the arms' worth."""
        if self.prices:
            prices = self.price_by_arm(posterior.arms())
            floors = self.oriented(0 * prices, lambda _: prices.max() - prices)
            return cast(Posterior, Priced(posterior, constant(floors), prices, prices.max()))
        if self.cvar:
            return cast(Posterior, Cvar(posterior, values, self.cvar, np.zeros(len(values))))
        return posterior

    def cvar_of(self, probabilities: Floats, grid: Floats) -> Floats:
        """`probabilities` are those of the grid's values, along a last axis."""
        worst_first = self.oriented(np.arange(len(grid)), np.flip)
        tails = np.minimum(probabilities[..., worst_first].cumsum(axis=-1), self.cvar)
        return np.diff(tails, prepend=0) @ grid[worst_first] / self.cvar
