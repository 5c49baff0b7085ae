"""Rewards that all come equally late."""

from typing import NamedTuple

from bandit_sim.agents.feedback.backlog import Backlog
from bandit_sim.agents.protocol import CHOOSING, Agent
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding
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
