"""The lazy sampler. docs/mathematics.md has the argument that its distribution is Thompson
sampling's.

Only the highest draw matters, and it is nearly always above a threshold chosen from the past.
An arm that seldom passes the threshold sleeps for a geometric number of steps, and on waking
proposes a draw above it. Arms that are awake are drawn directly, unless there is only one: it
wins whenever it stays above the threshold, and a coin tells when it may not. If nobody passes,
the sleepers are drawn, conditioned on lying below. A safe leader has a *streak*: its coins for many
steps are tossed at once, against a bound that holds whatever its next rewards are.

A list of several arms needs only a threshold below the draw in its last slot. It has no streaks.
"""

import math
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bandit_sim.agents.lazy.tails import ABOVE, BELOW, Tails
from bandit_sim.agents.protocol import agent_part
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.slots import Leaders, Slots
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Conjugate, Posterior

Links = NDArray[np.uint32]

_NEVER = 2**62


@compiled
class Calendar(NamedTuple):
    """A wheel of days, each a circular list of arms. Nodes from `arms` on are the days' heads.

    An arm due more than a turn of the wheel ahead comes round early, and is passed over.
    """

    after: Links
    before: Links
    due: Ints  # by arm
    mask: int

    @classmethod
    def create(cls, arms: int) -> "Calendar":
        days = max(512, 1 << (2 * arms).bit_length())
        nodes = np.arange(arms + days, dtype=np.uint32)
        return cls(nodes, nodes.copy(), np.full(arms, _NEVER), days - 1)

    def head(self, step: int) -> np.uint32:
        return np.uint32(len(self.due) + (step & self.mask))

    def add(self, arm: int, step: int) -> None:
        """Put an arm first in its day, where a walk through that day will not meet it again."""
        head = self.head(step)
        first = self.after[head]
        self.due[arm], self.before[arm], self.after[arm] = step, head, first
        self.after[head] = self.before[first] = arm

    def remove(self, arm: int) -> None:
        before, after = self.before[arm], self.after[arm]
        self.after[before], self.before[after] = after, before
        self.due[arm] = _NEVER

    def earliest(self) -> int:
        earliest = _NEVER
        for arm in range(len(self.due)):
            earliest = min(earliest, self.due[arm])
        return earliest


# These affect only the speed. Work is counted in direct draws.
_SLEEP_BELOW = 0.4  # envelope mass
_BUDGET = 16  # work between plans, by arm
_GROWTH = 4  # plan at least once while the step grows this many times
_STREAK_RISK = 3e-3  # the most that a streak's bound on the leader's tail may be
_FALLBACK = 2  # work charged for drawing the sleepers, by arm


class _LazyState(State):
    step: int
    awake: int  # how many arms are
    threshold: float
    lowest: float  # of the last slot's draws since the last plan
    next_lowest: float  # or minus infinity, if some draw was skipped
    planned: int  # the step of that plan
    budget: int  # work left until the next one
    has_roused: bool  # whether an arm was woken by its reward, and may sleep again
    coin: float  # the leader's next coin is uniform below this
    streak_ends: int  # the step, or 0 outside a streak
    streak_rewards: int  # how many more the streak's bound allows for
    next_try: int  # the first step at which to try for another streak


@agent_part
class LazyThompson(NamedTuple):
    posterior: Conjugate
    tails: Tails
    slots: Slots
    calendar: Calendar
    mean_sleep: Floats  # by arm: the scale of its sleep, or 0 if it is awake
    awake: Ints
    state: _LazyState

    @classmethod
    def create(cls, posterior: Posterior, tails: Tails, slots: Slots) -> "LazyThompson":
        arms = posterior.arms()
        return cls(
            posterior=cast(Conjugate, posterior),
            tails=tails,
            slots=slots,
            calendar=Calendar.create(arms),
            mean_sleep=np.zeros(arms),
            awake=np.arange(arms),
            state=_LazyState.create(awake=arms, next_lowest=-math.inf, coin=1.0),
        )

    def select(self, rng: Stream) -> int:
        if self.state.step < self.state.streak_ends:
            self.state.step += 1
            return self.awake[0]
        if self.state.streak_ends:
            self._end_streak()
        if self.state.budget <= 0 or self.state.step >= self._deadline():
            self.plan(rng)
        elif self.state.has_roused:
            self._send_to_sleep(rng)
        self.state.step += 1
        leaders = self._wake_sleepers(rng)
        if leaders[0] < 0 and self.state.awake == 1 and self.slots.size() == 1:
            mass = self.tails.mass(self.awake[0], BELOW)
            if mass < _SLEEP_BELOW:
                return self._toss_for_leader(mass, rng)
        for place in range(self.state.awake):
            arm = self.awake[place]
            leaders = self.slots.offer(leaders, arm, self.posterior.draw(arm, rng), rng)
        self.state.budget -= self.state.awake
        if leaders[1] < self.state.threshold:
            winner = self._draw_sleepers(leaders, rng)
        else:
            winner = self.slots.finish(leaders)
            self._note_last(leaders[1])
        self._send_to_sleep(rng)
        return winner

    def update(self, arm: int, reward: float) -> None:
        is_leader = self.state.streak_rewards > 0 and arm == self.awake[0]
        if is_leader and self.tails.allows(arm, reward):
            self.state.streak_rewards -= 1
            self.posterior.update(arm, reward)
            return
        if self.state.streak_ends:  # cut short, so the coins still to come are tossed afresh
            self.state.coin = 1.0
            self._end_streak()
        is_fitted = self.tails.follow(arm, reward)
        self.posterior.update(arm, reward)
        if not is_fitted:
            self.tails.refresh(arm)
        if self.mean_sleep[arm]:
            self._rouse(arm)

    def add(self, arm: int, reward: float, times: float) -> None:
        if self.state.streak_ends:
            self.state.coin = 1.0
            self._end_streak()
        self.posterior.add(arm, reward, times)
        self.tails.refresh(arm)
        if self.mean_sleep[arm]:
            self._rouse(arm)

    @out_of_line
    def take_over(self, step: int) -> None:
        """Begin after so many steps, whose rewards the posterior already has."""
        self.state.step = step
        for arm in range(len(self.mean_sleep)):
            self.tails.refresh(arm)

    def streak_left(self) -> int:
        """Count the further steps on which `select` gives the leader, if rewards come at once."""
        return max(self.state.streak_ends - self.state.step, 0)

    def skip(self, steps: int) -> None:
        """Select the leader on this many steps of a streak, with no rewards."""
        self.state.step += steps

    def add_to_streak(self, reward: float, times: int) -> None:
        """Select the leader and learn this reward, on so many steps of a streak."""
        self.posterior.add(self.awake[0], reward, 1.0 * times)
        self.state.step += times
        self.state.streak_rewards -= times

    def _toss_for_leader(self, mass: float, rng: Stream) -> int:
        leader, coin = self.awake[0], self.state.coin * rng.random()
        self.state.next_lowest, self.state.coin = -math.inf, 1.0
        if coin < mass:
            return self._challenge_leader(rng)
        if mass < _STREAK_RISK / 10 and self.state.step >= self.state.next_try:
            self._begin_streak(rng)
        return leader

    @out_of_line
    def _challenge_leader(self, rng: Stream) -> int:
        leader = self.awake[0]
        fall = self.tails.propose(leader, BELOW, rng)
        self.state.budget -= 1
        return leader if math.isnan(fall) else self._draw_sleepers((leader, fall), rng)

    @out_of_line
    def _begin_streak(self, rng: Stream) -> None:
        """Begin a streak, which ends at the next alarm or plan, or at the first coin below the
        bound."""
        step, shortest = self.state.step, 8 + len(self.mean_sleep) // 16
        end = min(self.calendar.earliest() - 1, self._deadline())
        if end - step < shortest or self.state.budget <= 0:
            self.state.next_try = step + shortest
            return
        rewards, bound = self.tails.streak(self.awake[0], _STREAK_RISK)
        if rewards <= shortest:
            self.state.next_try = step + 2 * shortest + step // 16
            return
        end = min(end, step + rewards - 1)
        calm = rng.exponential() * _scale_of_wait(bound)
        if calm < end - step:
            end, self.state.coin = step + int(calm), bound
        self.state.streak_ends, self.state.streak_rewards = end, rewards

    def _end_streak(self) -> None:
        self.state.streak_ends = self.state.streak_rewards = 0
        self.tails.refresh(self.awake[0])

    def _note_last(self, draw: float) -> None:
        self.state.next_lowest = min(self.state.next_lowest, max(draw, self.state.lowest))
        self.state.lowest = min(self.state.lowest, draw)

    def _deadline(self) -> int:
        return _GROWTH * self.state.planned + 64

    def _wake_sleepers(self, rng: Stream) -> Leaders:
        """Rank the sleepers that pass the threshold at this step. A rejected proposal is NaN."""
        step, leaders = self.state.step, self.slots.clear()
        node = self.calendar.after[self.calendar.head(step)]
        while node < len(self.mean_sleep):
            arm: int = np.int64(node)  # type: ignore[assignment]  # Numba's int() stays unsigned
            node = self.calendar.after[node]
            if self.calendar.due[arm] == step:
                self.calendar.remove(arm)
                self._set_alarm(arm, rng)
                leaders = self.slots.offer(leaders, arm, self.tails.propose(arm, ABOVE, rng), rng)
                self.state.budget -= 1
        return leaders

    @out_of_line
    def _draw_sleepers(self, leaders: Leaders, rng: Stream) -> int:
        for arm in range(len(self.mean_sleep)):
            while self.mean_sleep[arm] and not self.slots.holds(arm):
                draw = self.posterior.draw(arm, rng)
                if draw <= self.state.threshold:
                    leaders = self.slots.offer(leaders, arm, draw, rng)
                    break
        self.state.budget -= _FALLBACK * len(self.mean_sleep)
        self._note_last(leaders[1])
        return self.slots.finish(leaders)

    def _send_to_sleep(self, rng: Stream) -> None:
        place, self.state.has_roused = 0, False
        while place < self.state.awake:
            arm = self.awake[place]
            mass = self.tails.mass(arm, ABOVE)
            if mass < _SLEEP_BELOW:
                self.mean_sleep[arm] = _scale_of_wait(mass)
                self._set_alarm(arm, rng)
                self.state.awake -= 1
                self.awake[place] = self.awake[self.state.awake]
            else:
                place += 1

    def _set_alarm(self, arm: int, rng: Stream) -> None:
        wait = int(min(rng.exponential() * self.mean_sleep[arm], 1e18))
        self.calendar.add(arm, self.state.step + 1 + wait)

    def _rouse(self, arm: int) -> None:
        self.calendar.remove(arm)
        self.mean_sleep[arm], self.awake[self.state.awake] = 0.0, arm
        self.state.awake += 1
        self.state.has_roused = True

    @out_of_line
    def plan(self, rng: Stream) -> None:
        """Move the threshold to where a winner or two in each period between plans fall below."""
        sds = math.sqrt(2 * math.log(self.state.step - self.state.planned + 2))
        lows = self.slots.clear()
        for arm in range(len(self.mean_sleep)):
            if self.mean_sleep[arm]:
                self._rouse(arm)
            else:
                lows = self.slots.offer(lows, arm, self.tails.low_score(arm, sds), rng)
        seen = self.state.next_lowest
        threshold = max(seen, lows[1]) if seen < math.inf else lows[1]
        if threshold > -math.inf:
            self.state.threshold = self.tails.aim(threshold)
        self.state.lowest = self.state.next_lowest = math.inf
        self.state.planned = self.state.step
        self.state.budget = _BUDGET * len(self.mean_sleep) + 32
        self._send_to_sleep(rng)


@compiled
def _scale_of_wait(probability: float) -> float:
    """Give -1 / log(1 - probability), to 12 digits. The whole part of an exponential of that mean
    is a geometric wait for this probability. `log1p` would take three times as long."""
    if probability > 1e-4:
        return -1 / math.log(1 - probability)
    return 1 / max(probability * (1 + probability * (1 / 2 + probability / 3)), 1e-300)


class _Tie(State):
    score: float
    arms: int  # that have had it in this ranking, if more than one has


@compiled
@forwarding("size", "finish", "holds")
class FairTies(NamedTuple):
    """Breaks ties in a single slot, as a list does for itself. A Beta's or a Dirichlet's own scores
    never tie, but a sharp belief about a price or a Normal mean can round them to the same
    number."""

    slots: Slots
    tie: _Tie

    @classmethod
    def create(cls, slots: Slots) -> "FairTies":
        return cls(slots, _Tie.create())

    def clear(self) -> Leaders:
        self.tie.arms = 0
        return self.slots.clear()

    def offer(self, leaders: Leaders, arm: int, score: float, rng: Stream) -> Leaders:
        if score != leaders[1]:
            return self.slots.offer(leaders, arm, score, rng)
        tie = self.tie
        tie.arms = tie.arms + 1 if tie.arms > 0 and tie.score == score else 2
        tie.score = score
        return arm if rng.integers(tie.arms) == 0 else leaders[0], score
