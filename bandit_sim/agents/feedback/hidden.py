"""Rewards with random delays, of which the agent knows nothing until they arrive."""

from typing import NamedTuple

from bandit_sim.agents.feedback.backlog import Backlog, Queue
from bandit_sim.agents.feedback.delays import Delays
from bandit_sim.agents.protocol import CHOOSING, Agent
from bandit_sim.base.limits import NEVER
from bandit_sim.engine.compiler import compiled, forwarding


@compiled
@forwarding(*CHOOSING)
class Hidden(NamedTuple):
    agent: Agent
    backlog: Backlog
    queue: Queue
    delays: Delays
    deadline: int
    batch: int

    def update(self, arm: int, reward: float) -> None:
        delay = self.delays.draw(arm)
        step = self.backlog.tick(delay)
        if delay <= self.deadline:
            pull = self.queue.in_hand()
            pull.due, pull.step, pull.arm, pull.reward = step + delay, step, arm, reward
            pull.number = self.backlog.counts.pulls
            self.queue.put_back()
            self.backlog.send(arm)
        else:
            self.backlog.counts.expired += 1
        if self.backlog.ends_batch(self.batch):
            self._deliver(step)

    def renew(self, arm: int) -> None:
        self.backlog.renew(arm)
        self.agent.renew(arm)

    def deliver_all(self) -> None:
        self._deliver(NEVER)

    def _deliver(self, step: int) -> None:
        while self.queue.take(step):
            pull = self.queue.in_hand()
            if self.backlog.is_current(pull.arm, pull.step):
                self.backlog.receive(pull.arm)
                self.agent.update(pull.arm, pull.reward)
