"""Envelopes for the tails of what arms are worth, where each has a price."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.lazy.tails import ABOVE, BELOW, TailsByArm
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.worth import Priced


@compiled
class PricedTails(NamedTuple):
    """An arm's worth passes the threshold when its rate passes the threshold over its price. So
    each arm has a threshold of its own, on the odds of its rate."""

    rates: TailsByArm
    priced: Priced
    sure_side: Floats  # by arm: where all its worths lie, or 0 if the threshold is among them

    @classmethod
    def create(cls, rates: TailsByArm, priced: Priced) -> "PricedTails":
        return cls(rates, priced, np.zeros(len(priced.prices)))

    def aim(self, threshold: float) -> float:
        for arm in range(len(self.sure_side)):
            above_least = threshold - self.priced.worth(arm, 0.0)
            below_most = self.priced.worth(arm, 1.0) - threshold
            if above_least > 0 and below_most > 0:
                self.sure_side[arm] = 0.0
                self.rates.aim_at(arm, above_least / below_most)
            else:
                self.sure_side[arm] = ABOVE if below_most > 0 else BELOW
        return threshold

    def mass(self, arm: int, side: float) -> float:
        if self.sure_side[arm]:
            return math.inf if self.sure_side[arm] == side else 0.0
        return self.rates.mass(arm, side)

    def propose(self, arm: int, side: float, rng: Stream) -> float:
        return self._worth(arm, self.rates.propose(arm, side, rng))

    def _worth(self, arm: int, score: float) -> float:
        """A score below 0 stands for odds that round to 0. NaN stays NaN."""
        odds = 0.0 if score < 0 else score
        return self.priced.worth(arm, odds / (1 + odds))

    def follow(self, arm: int, reward: float) -> bool:
        return self.rates.follow(arm, self.priced.success(arm, reward))

    def refresh(self, arm: int) -> None:
        self.rates.refresh(arm)

    def streak(self, arm: int, risk: float) -> tuple[int, float]:
        if self.sure_side[arm]:
            return 10**6 if self.sure_side[arm] == ABOVE else 0, 1e-300
        return self.rates.streak(arm, risk)

    def allows(self, arm: int, reward: float) -> bool:
        return True

    def low_score(self, arm: int, sds: float) -> float:
        return self._worth(arm, self.rates.low_score(arm, sds))
