"""Envelopes for the tails of Normal posteriors."""

import math
from typing import NamedTuple

from bandit_sim.agents.lazy.tails import BELOW, offered
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.special import normal_density
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.normal import COUNT, TOTAL, NormalArms

_NEAR = 0.5  # sds, within which an envelope is too large to be of use
_SLACK = 0.4  # sds by which the leader's mean may fall in a streak
_LONGEST = 10**9  # streak


class _Levels(State):
    threshold: float
    least_mean: float  # of the leader, in its streak


@compiled
class NormalTails(NamedTuple):
    """Beyond z standard deviations, the density lies under its tangent exponential there, whose
    mass is density(z) / z.

    Rewards have no limit, so a streak's bound holds only while the leader's mean stays above some
    level between where it was and the threshold. Its sd only shrinks meanwhile.
    """

    posterior: NormalArms
    state: Floats  # the posterior's
    precisions: Floats
    levels: _Levels

    @classmethod
    def create(cls, posterior: NormalArms) -> "NormalTails":
        return cls(posterior, posterior.state, posterior.precisions, _Levels.create())

    def aim(self, threshold: float) -> float:
        self.levels.threshold = threshold
        return threshold

    def _sds(self, arm: int, side: float) -> float:
        return side * (self.levels.threshold - self.posterior.mean(arm)) / self.posterior.sd(arm)

    def mass(self, arm: int, side: float) -> float:
        z = self._sds(arm, side)
        return normal_density(z) / z if z > _NEAR else math.inf

    def propose(self, arm: int, side: float, rng: Stream) -> float:
        excess = rng.exponential() / self._sds(arm, side)
        score = self.levels.threshold + side * excess * self.posterior.sd(arm)
        return offered(score, excess * excess / 2 < rng.exponential())

    def follow(self, arm: int, reward: float) -> bool:
        return True

    def refresh(self, arm: int) -> None:
        pass

    def streak(self, arm: int, risk: float) -> tuple[int, float]:
        z = max(self._sds(arm, BELOW) - _SLACK, _NEAR)
        self.levels.least_mean = self.levels.threshold + z * self.posterior.sd(arm)
        bound = max(normal_density(z) / z, 1e-300)
        return _LONGEST if bound < risk else 0, bound

    def allows(self, arm: int, reward: float) -> bool:
        weight = self.posterior.weight() * self.precisions[arm]
        count, total = self.state[arm, COUNT] + weight, self.state[arm, TOTAL] + weight * reward
        return total >= self.levels.least_mean * count

    def low_score(self, arm: int, sds: float) -> float:
        return self.posterior.mean(arm) - sds * self.posterior.sd(arm)
