"""The lazy sampler. docs/mathematics.md has the argument that its law is Thompson sampling's.

Only the highest draw matters, and it is nearly always above a threshold chosen from the past.
An arm that seldom passes the threshold sleeps for a geometric number of steps, and on waking
proposes a draw above it. Arms that are awake are drawn directly, unless there is only one: it
wins whenever it stays above the threshold, and a coin tells when it may not. If nobody passes,
the sleepers are drawn, conditioned on lying below. A safe leader *reigns*: its coins for many
steps are tossed at once, against a bound that holds whatever its next rewards are.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.lazy.calendar import Calendar
from bandit_sim.agents.lazy.tails import ABOVE, BELOW, Tails
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, rare
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior

STEP, AWAKE, BUDGET, PLANNED, REIGN_ENDS, REIGN_REWARDS, NEXT_TRY = range(7)  # in `counts`
# In `scores`. LOWEST is the lowest winner since planning, if every one was drawn. The next coin
# is uniform below COIN.
THRESHOLD, LOWEST, COIN = range(3)

# These affect only the speed. Work is counted in direct draws.
_SLEEP_BELOW = 0.4  # envelope mass
_BUDGET = 16  # work between plans, by arm
_GROWTH = 4  # plan at least once while the step grows this many times
_REIGN_RISK = 3e-3  # the most that a reign's bound on the leader's tail may be
_FALLBACK = 4  # work charged for drawing the sleepers, by arm


@compiled
class LazyThompson(NamedTuple):
    posterior: Posterior
    tails: Tails
    calendar: Calendar
    nap: Floats  # by arm: the scale of its sleep, or 0 if it is awake
    awake: Ints
    counts: Ints
    scores: Floats

    @classmethod
    def create(cls, posterior: Posterior, tails: Tails) -> "LazyThompson":
        arms = len(posterior.state)
        counts, scores = np.array([0, arms, 0, 0, 0, 0, 0]), np.array([0.0, -math.inf, 1.0])
        calendar = Calendar.create(arms)
        return cls(posterior, tails, calendar, np.zeros(arms), np.arange(arms), counts, scores)

    def select(self, rng: Stream) -> int:
        if self.counts[STEP] < self.counts[REIGN_ENDS]:
            self.counts[STEP] += 1
            return self.awake[0]
        if self.counts[REIGN_ENDS]:
            self._end_reign()
        if self.counts[BUDGET] <= 0 or self.counts[STEP] >= self._deadline():
            self.plan(rng)
        self.counts[STEP] += 1
        winner, best = self._wake_sleepers(rng)
        if winner < 0 and self.counts[AWAKE] == 1:
            mass = self.tails.mass(self.awake[0], BELOW)
            if mass < _SLEEP_BELOW:
                return self._toss_for_leader(mass, rng)
        for place in range(self.counts[AWAKE]):
            arm = self.awake[place]
            draw = self.posterior.draw(arm, rng)
            winner, best = arm if draw > best else winner, max(draw, best)
        self.counts[BUDGET] -= self.counts[AWAKE]
        if best < self.scores[THRESHOLD]:
            winner = self._draw_sleepers(winner, best, rng)
        else:
            self.scores[LOWEST] = min(self.scores[LOWEST], best)
        self._send_to_sleep(rng)
        return winner

    def update(self, arm: int, reward: float) -> None:
        if self.counts[REIGN_REWARDS] > 0 and arm == self.awake[0]:
            self.counts[REIGN_REWARDS] -= 1
            self.posterior.update(arm, reward)
            return
        if self.counts[REIGN_ENDS]:  # cut short, so the coins still to come are tossed afresh
            self.scores[COIN] = 1.0
            self._end_reign()
        self.tails.update(arm, reward)
        if self.nap[arm]:
            self._rouse(arm)

    def reign_left(self) -> int:
        """On how many more steps `select` will give the leader, if each reward comes at once."""
        return max(self.counts[REIGN_ENDS] - self.counts[STEP], 0)

    def skip(self, steps: int) -> None:
        """Count steps of a reign whose rewards went straight to the posterior."""
        self.counts[STEP] += steps
        self.counts[REIGN_REWARDS] -= steps

    def _toss_for_leader(self, mass: float, rng: Stream) -> int:
        leader, coin = self.awake[0], self.scores[COIN] * rng.random()
        self.scores[LOWEST], self.scores[COIN] = -math.inf, 1.0
        if coin < mass:
            return self._challenge_leader(rng)
        if mass < _REIGN_RISK / 10 and self.counts[STEP] >= self.counts[NEXT_TRY]:
            self._begin_reign(mass, rng)
        return leader

    @rare
    def _challenge_leader(self, rng: Stream) -> int:
        leader = self.awake[0]
        fall = self.tails.propose(leader, rng)
        self.counts[BUDGET] -= 1
        return leader if math.isnan(fall) else self._draw_sleepers(leader, fall, rng)

    @rare
    def _begin_reign(self, mass: float, rng: Stream) -> None:
        """It lasts until an alarm or a plan is due, or up to the first coin below the bound."""
        step, mass = self.counts[STEP], max(mass, 1e-300)
        span, growth = self.tails.growth(self.awake[0])
        rewards = int(min(span, math.log(_REIGN_RISK / mass) / max(growth, 1e-9)))
        end = min(step + rewards - 1, self.calendar.earliest() - 1, self._deadline())
        if end - step < 8 + len(self.nap) // 16 or self.counts[BUDGET] <= 0:
            self.counts[NEXT_TRY] = step + 16 + len(self.nap) // 16
            return
        bound = mass * math.exp(rewards * growth)
        calm = rng.exponential() / -math.log1p(-bound)
        if calm < end - step:
            end, self.scores[COIN] = step + int(calm), bound
        self.counts[REIGN_ENDS], self.counts[REIGN_REWARDS] = end, rewards

    def _end_reign(self) -> None:
        self.counts[REIGN_ENDS] = self.counts[REIGN_REWARDS] = 0
        self.tails.refresh(self.awake[0])

    def _deadline(self) -> int:
        return _GROWTH * self.counts[PLANNED] + 64

    def _wake_sleepers(self, rng: Stream) -> tuple[int, float]:
        """The best of the sleepers that pass the threshold at this step, if any does."""
        step, winner, best = self.counts[STEP], -1, -math.inf
        node = self.calendar.after[self.calendar.head(step)]
        while node < len(self.nap):
            arm: int = np.int64(node)  # type: ignore[assignment]  # Numba's int() stays unsigned
            node = self.calendar.after[node]
            if self.calendar.due[arm] == step:
                draw = self.tails.propose(arm, rng)
                winner, best = arm if draw > best else winner, max(best, draw)
                self.calendar.remove(arm)
                self._set_alarm(arm, rng)
                self.counts[BUDGET] -= 1
        return winner, best

    @rare
    def _draw_sleepers(self, winner: int, best: float, rng: Stream) -> int:
        for arm in range(len(self.nap)):
            while self.nap[arm]:
                draw = self.posterior.draw(arm, rng)
                if draw <= self.scores[THRESHOLD]:
                    winner, best = arm if draw > best else winner, max(draw, best)
                    break
        self.counts[BUDGET] -= _FALLBACK * len(self.nap)
        self.scores[LOWEST] = min(self.scores[LOWEST], best)
        return winner

    def _send_to_sleep(self, rng: Stream) -> None:
        place = 0
        while place < self.counts[AWAKE]:
            arm = self.awake[place]
            mass = self.tails.mass(arm, ABOVE)
            if mass < _SLEEP_BELOW:
                self.nap[arm] = -1 / math.log1p(-mass) if mass > 1e-300 else 1e300
                self._set_alarm(arm, rng)
                self.counts[AWAKE] -= 1
                self.awake[place] = self.awake[self.counts[AWAKE]]
            else:
                place += 1

    def _set_alarm(self, arm: int, rng: Stream) -> None:
        wait = int(min(rng.exponential() * self.nap[arm], 1e18))
        self.calendar.add(arm, self.counts[STEP] + 1 + wait)

    def _rouse(self, arm: int) -> None:
        self.calendar.remove(arm)
        self.nap[arm], self.awake[self.counts[AWAKE]] = 0.0, arm
        self.counts[AWAKE] += 1

    @rare
    def plan(self, rng: Stream) -> None:
        """Move the threshold to where about one winner in each period between plans falls below."""
        sds = math.sqrt(2 * math.log(self.counts[STEP] - self.counts[PLANNED] + 2))
        threshold = self.scores[LOWEST]
        for arm in range(len(self.nap)):
            if self.nap[arm]:
                self._rouse(arm)
            else:
                threshold = max(threshold, self.tails.low_score(arm, sds))
        if threshold > -math.inf:
            self.scores[THRESHOLD] = self.tails.aim(threshold)
        self.scores[LOWEST], self.counts[PLANNED] = math.inf, self.counts[STEP]
        self.counts[BUDGET] = _BUDGET * len(self.nap) + 32
        self._send_to_sleep(rng)
