"""Envelopes for the tails of posteriors beyond one threshold.

An arm's *far tail* is the side of the threshold away from its mean. An envelope lies above the
density there, and has a known mass. Proposing from the envelope with a chance equal to that
mass, and accepting with chance density / envelope, yields a draw in the tail with exactly the
tail's probability, and with exactly the right law.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, rare
from bandit_sim.engine.special import logit_density
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.beta import BetaArms, score_of_logit
from bandit_sim.posteriors.dirichlet import DirichletArms

ABOVE, BELOW = 1.0, -1.0
_UNDERFLOW = 1e-200  # below this a mass is computed afresh, so that it can recover from 0


class Tails(Protocol):
    def aim(self, threshold: float) -> float:
        """Fit every envelope to a threshold on the scores, or to one near it, and return that."""

    def mass(self, arm: int, side: float) -> float:
        """The envelope's mass on this side: a bound on the tail, and infinite on the near side."""

    def propose(self, arm: int, rng: Stream) -> float:
        """A score in the far tail, or NaN if the proposal is rejected."""

    def update(self, arm: int, reward: float) -> None:
        """Update the posterior, and the envelope with it."""

    def refresh(self, arm: int) -> None:
        """Bring the envelope up to date, after updates that went straight to the posterior."""

    def growth(self, arm: int) -> tuple[float, float]:
        """(n, g) such that any k <= n rewards multiply the mass below by exp(k g) at most."""

    def low_score(self, arm: int, sds: float) -> float:
        """Roughly the score this many standard deviations below the mean."""


@compiled
class BetaTails(NamedTuple):
    """The logit of a Beta is log-concave for all parameters, so its density lies under the
    tangent exponential at the threshold x, of height x^a (1 - x)^b / B(a, b) and log-slope
    a - (a + b) x."""

    posterior: BetaArms
    height: Floats
    rates: Floats  # 1 - x and x, which sum to exactly 1

    @classmethod
    def create(cls, posterior: BetaArms) -> "BetaTails":
        return cls(posterior, np.zeros(len(posterior.state)), np.full(2, 0.5))

    def aim(self, threshold: float) -> float:
        y = 1 / (1 + min(max(threshold, 1e-14), 1e14))
        x = 1 - y
        y = 1 - x
        log_x, log_y = math.log(x / self.rates[1]), math.log(y / self.rates[0])
        self.rates[0], self.rates[1] = y, x
        for arm in range(len(self.height)):
            a, b = self.posterior.parameters(arm)
            if self.height[arm] > _UNDERFLOW and a + b < 1e4:
                self.height[arm] *= math.exp(a * log_x + b * log_y)
            else:
                self.refresh(arm)
        return x / y

    def refresh(self, arm: int) -> None:
        a, b = self.posterior.parameters(arm)
        self.height[arm] = logit_density(a, b, math.log(self.rates[1] / self.rates[0]))

    def _decay(self, arm: int) -> float:
        a, b = self.posterior.parameters(arm)
        return b * self.rates[1] - a * self.rates[0]

    def mass(self, arm: int, side: float) -> float:
        decay = side * self._decay(arm)
        return self.height[arm] / decay if decay > 0 else math.inf

    def propose(self, arm: int, rng: Stream) -> float:
        a, b = self.posterior.parameters(arm)
        y, x = self.rates[0], self.rates[1]
        step = rng.exponential() / self._decay(arm)
        slack = rng.exponential() / (a + b)
        if abs(step) > 30:
            return _propose_exactly(x, y, step, slack)
        stretch = math.exp(step)
        # Accept if slack >= log(y + x e^step) - x step. That function's second derivative is
        # xy e^step / (y + x e^step)^2, and bounds on this settle most cases without a logarithm.
        scale = y + x * stretch
        ends = x * y, x * y * stretch / (scale * scale)
        if slack < min(ends) * step * step / 2:
            return math.nan
        straddles = (x - y) * (x * stretch - y) < 0
        if slack < (0.25 if straddles else max(ends)) * step * step / 2:
            return _propose_exactly(x, y, step, slack)
        return x / y * stretch

    def update(self, arm: int, reward: float) -> None:
        a, b = self.posterior.parameters(arm)
        y, x, miss = self.rates[0], self.rates[1], 1 - reward
        factor = (reward * x + miss * y) * (a + b) / (reward * a + miss * b)
        self.posterior.update(arm, reward)
        if self.height[arm] > _UNDERFLOW and self.posterior.weight == 1:
            self.height[arm] *= factor
        else:
            self.refresh(arm)

    def growth(self, arm: int) -> tuple[float, float]:
        """As log(z - 1) < digamma(z) < log(z), the height grows by `factor` at most for each unit
        of weight. The slope falls by x at most, and so stays above half of what it is."""
        a, b = self.posterior.parameters(arm)
        if min(a, b) < 2:
            return 0.0, 0.0
        y, x, weight = self.rates[0], self.rates[1], self.posterior.weight
        span = min(-self._decay(arm) / (2 * x), 2 * math.sqrt(a + b))
        factor = max(x / (a - 1), y / (b - 1)) * (a + b + span)
        return span / weight, weight * (math.log(factor) - 2 * x / self._decay(arm))

    def low_score(self, arm: int, sds: float) -> float:
        a, b = self.posterior.parameters(arm)
        return _low_odds(a, b, sds)


@compiled
@rare
def _propose_exactly(x: float, y: float, step: float, slack: float) -> float:
    near, far, out = (x, y, step) if (x < y if abs(step) < 30 else step < 0) else (y, x, -step)
    change = (
        math.log1p(near * math.expm1(out)) if out > -30 else math.log(far + near * math.exp(out))
    )
    return score_of_logit(math.log(x / y) + step) if slack >= change - near * out else math.nan


@compiled
class DirichletTails(NamedTuple):
    """With Gamma draws G, the mean exceeds x when S = sum of (value - x) G is positive.

    For any tilt t > 0, the density of G times e^(tS) is an envelope there (and for t < 0, on the
    other side). It is a product of rescaled Gammas, with Chernoff's bound as its mass.
    """

    posterior: DirichletArms
    bound: Floats
    tilt: Floats
    scales: Floats  # [arm, outcome]: 1 / (1 - t (value - x))
    threshold: Floats

    @classmethod
    def create(cls, posterior: DirichletArms) -> "DirichletTails":
        arms, scales = len(posterior.state), np.ones_like(posterior.state)
        return cls(posterior, np.ones(arms), np.zeros(arms), scales, np.full(1, 0.5))

    def aim(self, threshold: float) -> float:
        self.threshold[0] = min(max(threshold, 1e-9), 1 - 1e-9)
        for arm in range(len(self.bound)):
            self._choose_tilt(arm)
        return self.threshold[0]

    @rare
    def _choose_tilt(self, arm: int) -> None:
        """Take the tilt that would be best for a Beta of the same mean and variance."""
        x = self.threshold[0]
        a, b = self.posterior.matched(arm)
        tilt = (b * x - a * (1 - x)) / (x * (1 - x) * self.posterior.sums(arm, 0.0)[1])
        self.tilt[arm] = min(max(tilt, -0.9 / x), 0.9 / (1 - x))
        self.refresh(arm)

    def refresh(self, arm: int) -> None:
        log_bound = 0.0
        for outcome in range(self.scales.shape[1]):
            shift = self.tilt[arm] * (self.threshold[0] - self.posterior.values[outcome])
            self.scales[arm, outcome] = 1 / (1 + shift)
            log_bound -= self.posterior.state[arm, outcome] * math.log1p(shift)
        self.bound[arm] = math.exp(log_bound) if log_bound < 100 else math.inf

    def mass(self, arm: int, side: float) -> float:
        return self.bound[arm] if side * self.tilt[arm] > 0 else math.inf

    def propose(self, arm: int, rng: Stream) -> float:
        weighted = total = 0.0
        for outcome in range(self.scales.shape[1]):
            gamma = self.scales[arm, outcome] * rng.gamma(self.posterior.state[arm, outcome])
            weighted += gamma * self.posterior.values[outcome]
            total += gamma
        exponent = self.tilt[arm] * (weighted - self.threshold[0] * total)
        mean, margin = weighted / total, min(exponent, rng.exponential() - exponent)
        return mean if margin > 0 else math.nan

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)
        if self.bound[arm] > _UNDERFLOW and self.posterior.weight == 1:
            self.bound[arm] *= self.scales[arm, self.posterior.outcome(reward)]
        else:
            self.refresh(arm)

    def growth(self, arm: int) -> tuple[float, float]:
        """With a negative tilt, the lowest value has the largest scale."""
        return 1e9, self.posterior.weight * math.log(self.scales[arm, 0])

    def low_score(self, arm: int, sds: float) -> float:
        a, b = self.posterior.matched(arm)
        odds = _low_odds(a, b, sds)
        return odds / (1 + odds)


@compiled
def _low_odds(a: float, b: float, sds: float) -> float:
    """Treats the cube roots of the two Gammas as normal (Wilson and Hilferty)."""
    spread = sds / 3 / math.sqrt(1 / a + 1 / b)
    root = max(1 - spread / a, 0.1) / (1 + spread / b)
    return a / b * root * root * root
