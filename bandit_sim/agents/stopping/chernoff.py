"""Chernoff's stopping rule (Garivier and Kaufmann, 2016). It reads counts, and no prior.

With n an arm's pulls, p its sample mean and h the pooled mean of the leader and a rival, the
evidence against that rival is n1 kl(p1, h) + n2 kl(p2, h). The rule stops once that passes the
threshold for every rival. docs/mathematics.md says what the proved threshold guarantees.
"""

import math
from typing import NamedTuple

from bandit_sim.agents.stopping.looks import Threshold
from bandit_sim.agents.stopping.settings import BEST, GO_ON
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.special import bernoulli_kl
from bandit_sim.engine.streams import Stream


class PullTotals(NamedTuple):
    pulls: Floats  # by arm
    totals: Floats  # of rewards that are rescaled to [0, 1], with more the better


@compiled
class ChernoffRule(NamedTuple):
    counts: PullTotals
    mask: Mask
    error: Threshold  # 0 where it does not look
    is_proved: bool

    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        error = self.error.at(step)
        if error == 0:
            return GO_ON
        pulls, leader, rewards_seen = self.counts.pulls, 0, 0.0
        for arm in range(len(merits)):
            if self.mask.is_open(arm) and pulls[arm] == 0:
                return GO_ON
            merits[arm] = self.counts.totals[arm] / pulls[arm] if self.mask.is_open(arm) else -1.0
            leader = arm if merits[arm] > merits[leader] else leader
            rewards_seen += pulls[arm]
        threshold = self._threshold(rewards_seen, error)
        for arm in range(len(merits)):
            if arm != leader and self.mask.is_open(arm):
                totals = self.counts.totals[leader] + self.counts.totals[arm]
                pooled = totals / (pulls[leader] + pulls[arm])
                evidence = pulls[leader] * bernoulli_kl(merits[leader], pooled)
                evidence += pulls[arm] * bernoulli_kl(merits[arm], pooled)
                if not threshold < evidence < math.inf:  # only rounding makes it infinite
                    return GO_ON
        return BEST

    def _threshold(self, t: float, error: float) -> float:
        if self.is_proved:
            return math.log(2 * t * max(len(self.counts.pulls) - 1, 1) / error)
        return math.log((math.log(t) + 1) / error)
