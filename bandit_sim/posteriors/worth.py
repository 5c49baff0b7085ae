"""What an arm is worth: by default its mean reward, and the higher the better.

An environment's gaps and a posterior's draws both go by the worth, so agents need not know of it.
They always seek the highest: where the lowest is best, they meet the mirror image of the problem.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.special import expit, logit_of, softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.dirichlet import DirichletArms
from bandit_sim.posteriors.protocol import Posterior


@dataclass(frozen=True)
class Worth:
    lowest: bool = False
    prices: tuple[float, ...] = ()  # what a success pays, by arm
    cvar: float = 0.0  # the share of worst rewards whose mean is the worth; 0 for all of them

    @property
    def sign(self) -> float:
        return -1.0 if self.lowest else 1.0

    @property
    def is_mean(self) -> bool:
        """Whether arms are ranked by the mean that a plain posterior is about."""
        return not (self.prices or self.cvar)

    @property
    def words(self) -> str:
        """For a reader; empty for the default."""
        if self.is_mean:
            return "The arm of lowest mean is best." if self.lowest else ""
        tail = f"the mean of its {'highest' if self.lowest else 'lowest'} {100 * self.cvar:g}%"
        worth = "its rate times its price" if self.prices else f"{tail} of rewards (CVaR)"
        return f"An arm is worth {worth}{', and the lowest is best' if self.lowest else ''}."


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
@forwarding
class Priced(NamedTuple):
    """Beliefs about rates, read as beliefs about floor + price * rate. The floors are 0 but in a
    mirror image. The line is the logit of the worth's share of `top`, the highest price."""

    posterior: Posterior
    floors: Floats
    prices: Floats
    top: float

    @property
    def law(self) -> str:
        return "shared" if self.posterior.law == "shared" else "priced"

    def worth(self, arm: int, rate: float) -> float:
        return self.floors[arm] + self.prices[arm] * rate

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, self._outcome(arm, reward))

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, self._outcome(arm, reward), times)

    def _outcome(self, arm: int, reward: float) -> float:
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
        above = up - self.floors[arm]  # how far the worth is from the arm's least, and its most
        below = down - (self.top - self.worth(arm, 1.0))
        if above <= 0 or below <= 0:
            return (0.0, 1.0, 0.0) if above <= 0 else (1.0, 0.0, 0.0)
        lower, upper, density = self.posterior.distribution(arm, math.log(above / below))
        return lower, upper, density * (up / above) * (down / below) * self.prices[arm] / self.top

    def mean_at(self, point: float) -> float:
        return self.top * expit(point)

    def point_at(self, mean: float) -> float:
        return logit_of(mean / self.top)


@compiled
@forwarding
class Cvar(NamedTuple):
    """Beliefs about outcomes, read as beliefs about their CVaR. With this, Thompson sampling is the
    M-CVTS of Baudry, Gautron, Kaufmann and Maillard (2021). The "mean" is the CVaR of the mean
    probabilities, and the "mode" that of their mode. There is no distribution function."""

    posterior: DirichletArms
    values: Floats
    share: float
    weights: Floats

    @property
    def law(self) -> str:
        return "cvar"

    def mean(self, arm: int) -> float:
        return self._estimate(arm, 0.0)

    def mode(self, arm: int) -> float:
        return self._estimate(arm, 1.0 if self.posterior.sums(arm, 1.0)[1] > 0 else 0.0)

    def _estimate(self, arm: int, discount: float) -> float:
        for outcome in range(len(self.values)):
            self.weights[outcome] = max(self.posterior.concentration(arm, outcome) - discount, 0.0)
        return lower_tail_mean(self.values, self.weights, self.share)

    def sample(self, arm: int, rng: Stream) -> float:
        for outcome in range(len(self.values)):
            self.weights[outcome] = rng.log_gamma(self.posterior.concentration(arm, outcome))
        softmax(self.weights)
        return lower_tail_mean(self.values, self.weights, self.share)

    def draw(self, arm: int, rng: Stream) -> float:
        """Draws tie whenever the worst outcome fills the whole tail. A speck breaks the ties."""
        return self.sample(arm, rng) + 1e-12 * rng.random()
