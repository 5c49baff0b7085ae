"""Envelopes for the tails of Beta posteriors."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.lazy.tails import UNDERFLOW, low_odds, offered
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import logit_density
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.beta import score_of_logit
from bandit_sim.posteriors.protocol import BetaPosterior


class _Threshold(State):
    x: float
    y: float  # 1 - x, exactly


@compiled
class BetaTails(NamedTuple):
    """The logit of a Beta is log-concave for all parameters, so its density lies under the
    tangent exponential at the threshold x, of height x^a (1 - x)^b / B(a, b) and log-slope
    a - (a + b) x."""

    posterior: BetaPosterior
    height: Floats
    threshold: _Threshold

    @classmethod
    def create(cls, posterior: BetaPosterior) -> "BetaTails":
        return cls(posterior, np.zeros(posterior.arms()), _Threshold.create(x=0.5, y=0.5))

    def aim(self, threshold: float) -> float:
        y = 1 / (1 + min(max(threshold, 1e-14), 1e14))
        x = 1 - y
        y = 1 - x
        log_x, log_y = math.log(x / self.threshold.x), math.log(y / self.threshold.y)
        self.threshold.y, self.threshold.x = y, x
        for arm in range(len(self.height)):
            a, b = self.posterior.parameters(arm)
            if self.height[arm] > UNDERFLOW and a + b < 1e4:
                self.height[arm] *= math.exp(a * log_x + b * log_y)
            else:
                self.refresh(arm)
        return x / y

    def refresh(self, arm: int) -> None:
        a, b = self.posterior.parameters(arm)
        self.height[arm] = logit_density(a, b, math.log(self.threshold.x / self.threshold.y))

    def _decay(self, arm: int) -> float:
        a, b = self.posterior.parameters(arm)
        return b * self.threshold.x - a * self.threshold.y

    def mass(self, arm: int, side: float) -> float:
        decay = side * self._decay(arm)
        return self.height[arm] / decay if decay > 0 else math.inf

    def propose(self, arm: int, rng: Stream) -> float:
        a, b = self.posterior.parameters(arm)
        y, x = self.threshold.y, self.threshold.x
        step = rng.exponential() / self._decay(arm)
        slack = rng.exponential() / (a + b)
        if abs(step) > 30:
            return _propose_exactly(x, y, step, slack)
        stretch = math.exp(step)
        # Accept if slack >= log(y + x e^step) - x step. That function's second derivative is
        # xy e^step / (y + x e^step)^2, and bounds on this settle most cases without a logarithm.
        scale = y + x * stretch
        at_start, at_end = x * y, x * y * stretch / (scale * scale)
        straddles = (x - y) * (x * stretch - y) < 0
        possibly = slack >= min(at_start, at_end) * step * step / 2
        surely = slack >= (0.25 if straddles else max(at_start, at_end)) * step * step / 2
        if possibly != surely:
            return _propose_exactly(x, y, step, slack)
        return offered(x / y * stretch, surely)

    def update(self, arm: int, reward: float) -> None:
        a, b = self.posterior.parameters(arm)
        y, x, miss = self.threshold.y, self.threshold.x, 1 - reward
        factor = (reward * x + miss * y) * (a + b) / (reward * a + miss * b)
        self.posterior.update(arm, reward)
        if self.height[arm] > UNDERFLOW and self.posterior.weight() == 1:
            self.height[arm] *= factor
        else:
            self.refresh(arm)

    def growth(self, arm: int) -> tuple[float, float]:
        """As log(z - 1) < digamma(z) < log(z), the height grows by `factor` at most for each unit
        of weight. The slope falls by x at most, and so stays above half of what it is."""
        a, b = self.posterior.parameters(arm)
        if min(a, b) < 2:
            return 0.0, 0.0
        y, x, weight = self.threshold.y, self.threshold.x, self.posterior.weight()
        span = min(-self._decay(arm) / (2 * x), 2 * math.sqrt(a + b))
        factor = max(x / (a - 1), y / (b - 1)) * (a + b + span)
        return span / weight, weight * (math.log(factor) - 2 * x / self._decay(arm))

    def low_score(self, arm: int, sds: float) -> float:
        a, b = self.posterior.parameters(arm)
        return low_odds(a, b, sds)


@compiled
@out_of_line
def _propose_exactly(x: float, y: float, step: float, slack: float) -> float:
    keep_order = x < y if abs(step) < 30 else step < 0
    near, far, out = (x, y, step) if keep_order else (y, x, -step)
    if out > -30:
        change = math.log1p(near * math.expm1(out))
    else:
        change = math.log(far + near * math.exp(out))
    return score_of_logit(math.log(x / y) + step) if slack >= change - near * out else math.nan
