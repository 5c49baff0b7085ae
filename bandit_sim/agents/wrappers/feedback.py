"""Rewards that reach the agent late, and choices that are held for a batch."""

from typing import Any, Literal, NamedTuple

import numpy as np

from bandit_sim.agents.base import Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats, Ints
from bandit_sim.combinations import features as known
from bandit_sim.combinations.abilities import Feature
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, Settings, Whole

_LARGE_BATCH = 20  # pulls; a smaller one is no quicker for being played at once


class _Queue(State):
    paid: int  # rewards so far
    delivered: int
    until_batch: int  # steps


@compiled
@forwarding
class Delayed(NamedTuple):
    """Holds rewards in a ring. At the end of each batch, delivers those `delay` or more old."""

    agent: Agent
    arms: Ints
    rewards: Floats
    queue: _Queue
    delay: int
    batch: int

    def update(self, arm: int, reward: float) -> None:
        ring, queue = len(self.arms) - 1, self.queue
        self.arms[queue.paid & ring], self.rewards[queue.paid & ring] = arm, reward
        queue.paid += 1
        queue.until_batch -= 1
        if queue.until_batch == 0:
            queue.until_batch = self.batch
            self._deliver(queue.paid - self.delay)

    def deliver_all(self) -> None:
        self._deliver(self.queue.paid)

    def _deliver(self, until: int) -> None:
        ring = len(self.arms) - 1
        for step in range(self.queue.delivered, until):
            self.agent.update(self.arms[step & ring], self.rewards[step & ring])
            self.queue.delivered = step + 1


class _Hold(State):
    chosen: bool
    arm: int
    steps_left: int  # in this batch


@compiled
@forwarding
class Held(NamedTuple):
    """Asks the agent once a batch, and keeps to its arm. If that is closed, it asks again."""

    agent: Any
    open_arms: OpenArms
    hold: _Hold
    batch: int

    def select(self, rng: Stream) -> int:
        if not self._is_holding():
            self.hold.arm, self.hold.chosen = self.agent.select(rng), True
        return self.hold.arm

    def probabilities(self, chances: Chances) -> int:
        if self._is_holding():
            return chances.only(self.hold.arm)
        return self.agent.probabilities(chances)

    def pulled(self, arm: int) -> None:
        self.hold.steps_left -= 1
        if self.hold.steps_left == 0:
            self.hold.chosen, self.hold.steps_left = False, self.batch
        self.agent.pulled(arm)

    def _is_holding(self) -> bool:
        return self.hold.chosen and self.open_arms.is_open(self.hold.arm)


class Feedback(Settings):
    """When agents learn of their rewards."""

    delay: Whole = 0
    """How many further pulls are made before a reward is known."""
    batch: Count = 1
    """Rewards arrive only after every this many steps."""
    draw: Choice[Literal["step", "batch"]] = "step"
    """Whether the agent chooses afresh at each step, or once for the whole batch."""

    @property
    def first_delivery(self) -> int:
        """The step after which the first reward is known."""
        return (self.delay // self.batch + 1) * self.batch

    @property
    def features(self) -> list[Feature]:
        in_use = {
            known.DELAY: self.delay,
            known.BATCH: self.batch > 1,
            known.LARGE_BATCH: self.batch >= _LARGE_BATCH,
            known.HELD_BATCH: self.batch > 1 and self.draw == "batch",
        }
        return [feature for feature in in_use if in_use[feature]]

    def capacity(self, horizon: int) -> int:
        return 1 << min(self.delay + self.batch, horizon).bit_length()

    def wrap(self, agent: Any, problem: Problem, always: bool = False) -> Any:
        """With `always`, even prompt rewards go through the queue."""
        if self.delay or self.batch > 1 or always:
            size, queue = self.capacity(problem.horizon), _Queue.create(until_batch=self.batch)
            arms = np.zeros(size, np.int64)
            agent = Delayed(agent, arms, np.zeros(size), queue, self.delay, self.batch)
        if self.draw == "batch" and self.batch > 1:
            agent = Held(agent, problem.open_arms, _Hold.create(steps_left=self.batch), self.batch)
        return agent
