"""Rewards that all come equally late."""

from typing import Any, NamedTuple

import numpy as np

from bandit_sim.agents.feedback.backlog import Backlog
from bandit_sim.agents.protocol import CHOOSING, SKIPPING, Agent
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.state import State


class Batch(State):
    delivered: int  # steps whose rewards have been
    steps_left: int


@compiled
@forwarding(*CHOOSING)
class Delayed(NamedTuple):
    """Holds rewards in a ring. At the end of each batch, delivers those `delay` or more old."""

    agent: Agent
    backlog: Backlog
    arms: Ints
    rewards: Floats
    progress: Batch
    delay: int
    batch: int

    def update(self, arm: int, reward: float) -> None:
        step = self.backlog.tick(self.delay)
        place = step & (len(self.arms) - 1)
        self.arms[place], self.rewards[place] = arm, reward
        self.backlog.send(arm)
        self.progress.steps_left -= 1
        if self.progress.steps_left == 0:
            self.progress.steps_left = self.batch
            self._deliver(step - self.delay)

    def renew(self, arm: int) -> None:
        self.backlog.renew(arm)
        self.agent.renew(arm)

    def deliver_all(self) -> None:
        self._deliver(self.backlog.counts.steps)

    def _deliver(self, until: int) -> None:
        for step in range(self.progress.delivered + 1, until + 1):
            place, self.progress.delivered = step & (len(self.arms) - 1), step
            if self.backlog.is_current(self.arms[place], step):
                self.backlog.receive(self.arms[place])
                self.agent.update(self.arms[place], self.rewards[place])


class _Steps(State):
    cut_off: int  # the next step that is the last of some delivery's rewards
    delivery: int  # the next step after which any arrive
    filling: int  # the parcel that new rewards go into
    due: int  # the parcel that is to arrive next


@compiled
@forwarding("select", "probabilities", "recommend", *SKIPPING)
class DelayedCounts(NamedTuple):
    """Keeps only the counts of each *parcel*: the rewards that will arrive together. A parcel is
    cut off `delay` steps before the end of a batch. No `add` may reach past a cut-off, or the end
    of a batch."""

    agent: Agent
    backlog: Backlog
    payouts: Floats  # by arm and outcome
    parcels: Ints  # [parcel, arm, outcome], as a ring
    steps: _Steps
    delay: int
    batch: int

    @classmethod
    def create(
        cls, agent: Any, backlog: Backlog, payouts: Floats, delay: int, batch: int, horizon: int
    ) -> "DelayedCounts":
        parcels = np.zeros((min(delay, horizon) // batch + 2, *payouts.shape), np.int64)
        first = (delay // batch + 1) * batch
        steps = _Steps.create(cut_off=first - delay, delivery=first)
        return cls(agent, backlog, payouts, parcels, steps, delay, batch)

    def steps_at_once(self, learnt_at: int) -> int:
        """Count the most steps that may now be added in any order. The agent has learnt nothing
        since the step `learnt_at`."""
        return self.steps.cut_off - self.backlog.counts.steps

    def add(self, arm: int, reward: float, times: float) -> None:
        steps, outcome = self.steps, 0
        while self.payouts[arm, outcome] != reward:
            outcome += 1
        self.parcels[steps.filling, arm, outcome] += int(times)
        self.backlog.send_many(arm, int(times), self.delay)
        if self.backlog.counts.steps == steps.cut_off:
            steps.cut_off += self.batch
            steps.filling = (steps.filling + 1) % len(self.parcels)
        if self.backlog.counts.steps == steps.delivery:
            steps.delivery += self.batch
            self._deliver(steps.due)
            steps.due = (steps.due + 1) % len(self.parcels)

    def deliver_all(self) -> None:
        for later in range(len(self.parcels)):
            self._deliver((self.steps.due + later) % len(self.parcels))

    @out_of_line
    def _deliver(self, parcel: int) -> None:
        for arm in range(len(self.payouts)):
            for outcome in range(self.payouts.shape[1]):
                times = self.parcels[parcel, arm, outcome]
                if times > 0:
                    self.parcels[parcel, arm, outcome] = 0
                    self.backlog.change(arm, -times)
                    self.agent.add(arm, self.payouts[arm, outcome], 1.0 * times)
