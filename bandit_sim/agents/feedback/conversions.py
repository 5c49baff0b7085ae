"""Rewards of which only the successes are ever reported, as with conversions.

Every pull of age t counts as G(t) trials. An arm's failures are its trials less its successes, but
never fewer than 0. With `pending: failure`, G is 1. With `weighted` it is the probability that a
success would have arrived by now (Vernade, Cappé and Perchet, 2017), so it stops rising at the
deadline.

G is a sum of jumps and of geometric terms w (1 - q^(t + 1)). Each jump follows the pulls through a
ring, at its own distance. For a term, it is enough to keep the sum of w q^(t + 1) over an arm's
pulls, which shrinks by the factor q at each step. So a step costs the same however many pulls are
pending.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.feedback.backlog import Backlog, Queue, Waiting
from bandit_sim.agents.feedback.delays import Delays, Weighting
from bandit_sim.agents.protocol import CHOOSING, Agent
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.limits import NEVER
from bandit_sim.engine.compiler import compiled, forwarding

_NEGLIGIBLE = 1e-18  # of a failure; far smaller numbers are slow to multiply


@compiled
class Recent(NamedTuple):
    """The pulls that some jump has yet to pass, in a ring whose length is a power of 2."""

    steps: Ints
    arms: Ints
    passed: Ints  # by jump: how many pulls it has
    touched: Ints  # the arms that have gained in this delivery
    is_touched: Ints  # by arm

    @classmethod
    def create(cls, pulls: int, jumps: int, arms: int) -> "Recent":
        size = 1 << pulls.bit_length()
        return cls(*(np.zeros(length, np.int64) for length in (size, size, jumps, arms, arms)))


@compiled
@forwarding(*CHOOSING)
class Conversions(NamedTuple):
    agent: Agent
    backlog: Backlog
    queue: Queue
    delays: Delays
    deadline: int
    batch: int
    weighting: Weighting
    recent: Recent
    remainders: Floats  # [arm, term]: what its pulls have yet to count for
    untold: Floats  # by arm: failures that the agent has yet to hear of, or to take back
    told: Floats

    def update(self, arm: int, reward: float) -> None:
        delay = self.delays.draw(arm)
        step, pull = self.backlog.tick(delay), self.queue.in_hand()
        pull.step, pull.arm, pull.reward, pull.arrives = step, arm, reward, NEVER
        pull.number = self.backlog.counts.pulls
        place = (pull.number - 1) & (len(self.recent.steps) - 1)
        self.recent.steps[place], self.recent.arms[place] = step, arm
        if reward != 0 and delay <= self.deadline:
            pull.arrives = step + delay
            self.backlog.send(arm)
        elif reward != 0:
            self.backlog.counts.expired += 1
        self._put_back(pull)
        for term in range(self.remainders.shape[1]):
            self.remainders[arm, term] += self.weighting.weights[
                self.delays.distribution_of(arm), term
            ]
        if self.remainders.shape[1] and self.backlog.slots.ends_step():
            self._age_by_a_step()
        if self.backlog.ends_batch(self.batch):
            self._deliver(step)

    def renew(self, arm: int) -> None:
        for term in range(self.remainders.shape[1]):
            self.remainders[arm, term] = 0.0
        self.untold[arm] = self.told[arm] = 0.0
        self.backlog.renew(arm)
        self.agent.renew(arm)

    def deliver_all(self) -> None:
        for arm in range(len(self.untold)):
            for term in range(self.remainders.shape[1]):
                self.untold[arm] += self.remainders[arm, term]
                self.remainders[arm, term] = 0.0
        self._deliver(NEVER)

    def _put_back(self, pull: Waiting) -> None:
        """Let the pull in hand wait for its success, or the end of its terms."""
        age = self.weighting.ends[self.delays.distribution_of(pull.arm)]
        pull.due = min(pull.arrives, pull.step + age)
        if pull.due < NEVER:
            self.queue.put_back()

    def _age_by_a_step(self) -> None:
        for arm in range(len(self.untold)):
            distribution, gained = self.delays.distribution_of(arm), 0.0
            for term in range(self.remainders.shape[1]):
                remainder = self.remainders[arm, term]
                part = remainder * self.weighting.shares[distribution, term]
                self.remainders[arm, term] = remainder - part if remainder > _NEGLIGIBLE else 0.0
                gained += part
            self.untold[arm] += gained

    def _deliver(self, now: int) -> None:
        self._jump(now)
        while self.queue.take(now):
            pull = self.queue.in_hand()
            if self.backlog.is_current(pull.arm, pull.step):
                self._settle(pull, now)
        if self.remainders.shape[1]:
            for arm in range(len(self.untold)):
                self._tell(arm)

    def _jump(self, now: int) -> None:
        recent, weighting, touched = self.recent, self.weighting, 0
        for jump in range(len(weighting.ages)):
            number, latest = recent.passed[jump], now - weighting.ages[jump]
            owner, height = weighting.owners[jump], weighting.heights[jump]
            while number < self.backlog.counts.pulls:
                place = number & (len(recent.steps) - 1)
                step, arm = recent.steps[place], recent.arms[place]
                if step > latest:
                    break
                if self.delays.distribution_of(arm) == owner and self.backlog.is_current(arm, step):
                    self.untold[arm] += height
                    if not recent.is_touched[arm]:
                        recent.is_touched[arm], recent.touched[touched] = 1, arm
                        touched += 1
                number += 1
            recent.passed[jump] = number
        for place in range(touched):
            recent.is_touched[recent.touched[place]] = 0
            self._tell(recent.touched[place])

    def _settle(self, pull: Waiting, now: int) -> None:
        arm = pull.arm
        if pull.due == pull.arrives:
            self.untold[arm] -= 1
            self._tell(arm)
            self.backlog.receive(arm)
            self.agent.add(arm, pull.reward, 1.0)
            pull.arrives = NEVER
            self._put_back(pull)
        else:
            ends = self.weighting.ends[self.delays.distribution_of(arm)]
            self._end_terms(arm, now - pull.step, ends)

    def _end_terms(self, arm: int, age: int, final_age: int) -> None:
        """Take a pull of this age out of the remainders, and leave it as it was at `final_age`."""
        distribution = self.delays.distribution_of(arm)
        for term in range(self.remainders.shape[1]):
            weight, rate = (
                self.weighting.weights[distribution, term],
                self.weighting.rates[distribution, term],
            )
            remainder = weight * math.exp(-rate * (age + 1))
            self.remainders[arm, term] -= remainder
            self.untold[arm] -= weight * math.exp(-rate * (final_age + 1)) - remainder

    def _tell(self, arm: int) -> None:
        failures = max(self.untold[arm], -self.told[arm])
        if failures != 0:
            self.agent.add(arm, 0.0, failures)
        self.told[arm] += failures
        self.untold[arm] -= failures
