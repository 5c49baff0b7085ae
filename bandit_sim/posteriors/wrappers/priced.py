"""Beliefs about what arms are worth, where each success pays its arm's price."""

import math
from typing import NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.special import expit, logit_of
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior


@compiled
@forwarding("watches", "arms", "parameters", "matched", "renew", "begin_joint_draw")
class Priced(NamedTuple):
    """Beliefs about rates, read as beliefs about floor + price * rate. The floors are 0 but in a
    mirror image. The line is the logit of the worth's share of `top`, the highest price."""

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
