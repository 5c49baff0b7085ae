"""Envelopes for the tails of a Dirichlet's mean reward."""

import math
from typing import NamedTuple, cast

import numpy as np

from bandit_sim.agents.lazy.tails import BELOW, UNDERFLOW, longest_streak, low_odds, offered
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import gamma_peak
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.dirichlet import DirichletArms
from bandit_sim.posteriors.protocol import Posterior


class _Threshold(State):
    x: float


@compiled
class DirichletTails(NamedTuple):
    """With Gamma draws G, the mean exceeds x when S = sum of (value - x) G is positive.

    For any tilt t > 0, the density of G times e^(tS) is an envelope there (and for t < 0, on the
    other side). It is a product of rescaled Gammas, with Chernoff's bound as its mass.

    Above the threshold there is often a smaller one. Replace the density of the top value's
    rescaled Gamma by its peak, and keep the factor e^(-tS): S is then exponential, independent of
    the other Gammas, and fixes the top one. That narrows the mass by peak / (t (1 - x)).
    """

    posterior: DirichletArms
    values: Floats
    bound: Floats
    narrowing: Floats  # 1 where the first envelope is used
    tilt: Floats
    scales: Floats  # [arm, outcome]: 1 / (1 - t (value - x))
    threshold: _Threshold

    @classmethod
    def create(cls, posterior: Posterior) -> "DirichletTails":
        dirichlets, arms = cast(DirichletArms, posterior), posterior.arms()
        return cls(
            posterior=dirichlets,
            values=dirichlets.values,
            bound=np.ones(arms),
            narrowing=np.ones(arms),
            tilt=np.zeros(arms),
            scales=np.ones_like(dirichlets.state),
            threshold=_Threshold.create(x=0.5),
        )

    def aim(self, threshold: float) -> float:
        self.threshold.x = min(max(threshold, 1e-9), 1 - 1e-9)
        for arm in range(len(self.bound)):
            self._choose_tilt(arm)
        return self.threshold.x

    @out_of_line
    def _choose_tilt(self, arm: int) -> None:
        """Take the tilt that would be best for a Beta of the same mean and variance."""
        x = self.threshold.x
        a, b = self.posterior.matched(arm)
        tilt = (b * x - a * (1 - x)) / (x * (1 - x) * self.posterior.sums(arm, 0.0)[1])
        self.tilt[arm] = min(max(tilt, -0.9 / x), 0.9 / (1 - x))
        self.refresh(arm)

    def refresh(self, arm: int) -> None:
        log_bound = 0.0
        for outcome in range(self.scales.shape[1]):
            shift = self.tilt[arm] * (self.threshold.x - self.values[outcome])
            self.scales[arm, outcome] = 1 / (1 + shift)
            log_bound -= self.posterior.concentration(arm, outcome) * math.log1p(shift)
        self.bound[arm] = math.exp(log_bound) if log_bound < 100 else math.inf
        self._narrow(arm, 0.0)

    def _narrow(self, arm: int, coming: float) -> None:
        """`coming` is what the top value's concentration is about to gain."""
        top, self.narrowing[arm] = self.scales.shape[1] - 1, 1.0
        mode = self.posterior.concentration(arm, top) + coming - 1
        if self.tilt[arm] > 0 and mode >= 0:
            rate = self.tilt[arm] * (1 - self.threshold.x) * self.scales[arm, top]
            self.narrowing[arm] = min(gamma_peak(mode) / rate, 1.0)

    def mass(self, arm: int, side: float) -> float:
        return self.bound[arm] * self.narrowing[arm] if side * self.tilt[arm] > 0 else math.inf

    def propose(self, arm: int, side: float, rng: Stream) -> float:
        x, top, narrowed = self.threshold.x, self.scales.shape[1] - 1, self.narrowing[arm] < 1
        weighted = total = 0.0
        for outcome in range(top + 1 - narrowed):
            gamma = self.scales[arm, outcome] * rng.gamma(
                self.posterior.concentration(arm, outcome)
            )
            weighted += gamma * self.values[outcome]
            total += gamma
        if narrowed:
            scale, mode = self.scales[arm, top], self.posterior.concentration(arm, top) - 1
            excess = rng.exponential() / self.tilt[arm] - (weighted - x * total)
            point = excess / ((1 - x) * scale)
            weighted, total = weighted + scale * point, total + scale * point
            accepts = _is_near_peak(point, mode, rng.exponential())
        else:
            exponent = self.tilt[arm] * (weighted - x * total)
            accepts = rng.exponential() > exponent > 0
        return offered(weighted / total, accepts)

    def follow(self, arm: int, reward: float) -> bool:
        if not (self.bound[arm] > UNDERFLOW and self.posterior.weight() == 1):
            return False
        self.bound[arm] *= self.scales[arm, self.posterior.outcome(reward)]
        if reward == 1:
            self._narrow(arm, 1.0)
        return True

    def streak(self, arm: int, risk: float) -> tuple[int, float]:
        span, growth = self.growth(arm)
        return longest_streak(self.mass(arm, BELOW), span, growth, risk)

    def allows(self, arm: int, reward: float) -> bool:
        return True

    def growth(self, arm: int) -> tuple[float, float]:
        """With a negative tilt, the lowest value has the largest scale."""
        return 1e9, self.posterior.weight() * math.log(self.scales[arm, 0])

    def low_score(self, arm: int, sds: float) -> float:
        a, b = self.posterior.matched(arm)
        odds = low_odds(a, b, sds)
        return odds / (1 + odds)


@compiled
def _is_near_peak(point: float, mode: float, slack: float) -> bool:
    """Whether log(peak / density) is below the slack, for a Gamma of shape mode + 1.

    That log lies between half_square / point and half_square / mode, which settles most cases.
    """
    half_square = (point - mode) * (point - mode) / 2
    surely = half_square < slack * min(point, mode)
    possibly = half_square < slack * max(point, mode)
    if surely == possibly:
        return surely
    return point > 0 and (point - mode - mode * math.log(point / mode) if mode else point) < slack
