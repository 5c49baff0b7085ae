"""Envelopes for the tails of Beta posteriors."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.lazy.tails import BELOW, UNDERFLOW, longest_streak, low_odds, offered
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import logit_density
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.beta import score_of_logit
from bandit_sim.posteriors.protocol import BetaPosterior


@compiled
class BetaTails(NamedTuple):
    """The logit of a Beta is log-concave for all parameters, so its density lies under the
    tangent exponential at the threshold x, of height x^a (1 - x)^b / B(a, b) and log-slope
    a - (a + b) x."""

    posterior: BetaPosterior
    height: Floats
    x: Floats  # by arm: the threshold, as a rate
    y: Floats  # 1 - x

    @classmethod
    def create(cls, posterior: BetaPosterior) -> "BetaTails":
        arms = posterior.arms()
        return cls(posterior, np.zeros(arms), np.full(arms, 0.5), np.full(arms, 0.5))

    def aim(self, threshold: float) -> float:
        y = 1 / (1 + min(max(threshold, 1e-14), 1e14))
        x = 1 - y
        y = 1 - x
        log_x, log_y = math.log(x / self.x[0]), math.log(y / self.y[0])
        for arm in range(len(self.height)):
            a, b = self.posterior.parameters(arm)
            self.x[arm], self.y[arm] = x, y
            if self.height[arm] > UNDERFLOW and a + b < 1e4:
                self.height[arm] *= math.exp(a * log_x + b * log_y)
            else:
                self.refresh(arm)
        return x / y

    def aim_at(self, arm: int, threshold: float) -> None:
        self.x[arm], self.y[arm] = threshold / (1 + threshold), 1 / (1 + threshold)
        self.refresh(arm)

    def refresh(self, arm: int) -> None:
        a, b = self.posterior.parameters(arm)
        self.height[arm] = logit_density(a, b, math.log(self.x[arm] / self.y[arm]))

    def _decay(self, arm: int) -> float:
        a, b = self.posterior.parameters(arm)
        return b * self.x[arm] - a * self.y[arm]

    def mass(self, arm: int, side: float) -> float:
        decay = side * self._decay(arm)
        return self.height[arm] / decay if decay > 0 else math.inf

    def propose(self, arm: int, side: float, rng: Stream) -> float:
        a, b = self.posterior.parameters(arm)
        x, y = self.x[arm], self.y[arm]
        step = rng.exponential() / self._decay(arm)
        slack = rng.exponential() / (a + b)
        if abs(step) > 30:
            return _propose_carefully(x, y, step, slack)
        stretch = math.exp(step)
        # Accept if slack >= log(y + x e^step) - x step. That function's second derivative is
        # xy e^step / (y + x e^step)^2, and bounds on this settle most cases without a logarithm.
        scale = y + x * stretch
        at_start, at_end = x * y, x * y * stretch / (scale * scale)
        straddles = (x - y) * (x * stretch - y) < 0
        possibly = slack >= min(at_start, at_end) * step * step / 2
        surely = slack >= (0.25 if straddles else max(at_start, at_end)) * step * step / 2
        if possibly != surely:
            return _propose_carefully(x, y, step, slack)
        return offered(x / y * stretch, surely)

    def follow(self, arm: int, reward: float) -> bool:
        a, b = self.posterior.parameters(arm)
        height = self.height[arm]
        # Both are worked out, so that the divisions need not wait for the reward.
        if_won, if_lost = self.x[arm] * ((a + b) / a), self.y[arm] * ((a + b) / b)
        self.height[arm] = height * (reward * if_won + (1 - reward) * if_lost)
        return height > UNDERFLOW and self.posterior.weight() == 1

    def streak(self, arm: int, risk: float) -> tuple[int, float]:
        span, growth = self.growth(arm)
        return longest_streak(self.mass(arm, BELOW), span, growth, risk)

    def allows(self, arm: int, reward: float) -> bool:
        return True

    def growth(self, arm: int) -> tuple[float, float]:
        """As log(z - 1) < digamma(z) < log(z), the height grows by `factor` at most for each unit
        of weight. The slope falls by x at most, and so stays above half of what it is."""
        a, b = self.posterior.parameters(arm)
        if min(a, b) < 2:
            return 0.0, 0.0
        x, y, weight = self.x[arm], self.y[arm], self.posterior.weight()
        span = min(-self._decay(arm) / (2 * x), 2 * math.sqrt(a + b))
        factor = max(x / (a - 1), y / (b - 1)) * (a + b + span)
        return span / weight, weight * (math.log(factor) - 2 * x / self._decay(arm))

    def low_score(self, arm: int, sds: float) -> float:
        a, b = self.posterior.parameters(arm)
        return low_odds(a, b, sds)


@compiled
@out_of_line
def _propose_carefully(x: float, y: float, step: float, slack: float) -> float:
    """Make the test itself, in a way that neither overflows nor cancels."""
    keep_order = x < y if abs(step) < 30 else step < 0
    near, far, out = (x, y, step) if keep_order else (y, x, -step)
    if out > -30:
        change = math.log1p(near * math.expm1(out))
    else:
        change = math.log(far + near * math.exp(out))
    return score_of_logit(math.log(x / y) + step) if slack >= change - near * out else math.nan
