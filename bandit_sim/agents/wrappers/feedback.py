"""What happens to a reward on its way to the agent: it may be late, rounded or mirrored."""

from typing import Any, Literal, NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, Settings, Whole


@compiled
@forwarding
class Rounded(NamedTuple):
    """Rounds a reward at random to a neighbour on the grid, keeping its mean, and passes on
    that point's place in [0, 1]. A reward on the grid stays as it is."""

    agent: Any
    grid: Floats
    unit_grid: Floats
    rng: Stream

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        below, share = self._place(reward)
        self.agent.update(arm, self.unit_grid[below + (self.rng.random() < share)])

    def add(self, arm: int, reward: float, times: float) -> None:
        below, share = self._place(reward)
        raised = times if share >= 1 else self.rng.successes(share, int(times) if share else 0)
        self.agent.add(arm, self.unit_grid[below], times - raised)
        self.agent.add(arm, self.unit_grid[below + 1], 1.0 * raised)

    def _place(self, reward: float) -> tuple[int, float]:
        """The point below, and the share of the way to the next."""
        below = 0
        for inner in range(1, len(self.grid) - 1):
            below += reward >= self.grid[inner]
        return below, (reward - self.grid[below]) / (self.grid[below + 1] - self.grid[below])


@compiled
@forwarding
class Mirrored(NamedTuple):
    """Where the lowest is best: passes on pivot - reward, which lies from low to high."""

    agent: Any
    pivot: float
    low: float
    high: float

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, self._mirror(reward))

    def add(self, arm: int, reward: float, times: float) -> None:
        self.agent.add(arm, self._mirror(reward), times)

    def _mirror(self, reward: float) -> float:
        return min(max(self.pivot - reward, self.low), self.high)


class _Queue(State):
    paid: int  # rewards so far
    delivered: int
    until_batch: int  # steps


@compiled
class Delayed(NamedTuple):
    """Holds rewards in a ring. At the end of each batch, delivers those `delay` or more old."""

    agent: Agent
    arms: Ints
    rewards: Floats
    post: _Queue
    delay: int
    batch: int

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        ring, post = len(self.arms) - 1, self.post
        self.arms[post.paid & ring], self.rewards[post.paid & ring] = arm, reward
        post.paid += 1
        post.until_batch -= 1
        if post.until_batch == 0:
            post.until_batch = self.batch
            self._deliver(post.paid - self.delay)

    def deliver_all(self) -> None:
        self._deliver(self.post.paid)

    def _deliver(self, until: int) -> None:
        ring = len(self.arms) - 1
        for step in range(self.post.delivered, until):
            self.agent.update(self.arms[step & ring], self.rewards[step & ring])
            self.post.delivered = step + 1


class _Hold(State):
    chosen: bool
    arm: int
    steps_left: int  # in this batch


@compiled
@forwarding
class Held(NamedTuple):
    """Asks the agent once a batch, and keeps to its arm."""

    agent: Agent
    hold: _Hold
    batch: int

    def select(self, rng: Stream) -> int:
        if not self.hold.chosen:
            self.hold.arm = self.agent.select(rng)
            self.hold.chosen = True
        return self.hold.arm

    def update(self, arm: int, reward: float) -> None:
        self.hold.steps_left -= 1
        if self.hold.steps_left == 0:
            self.hold.chosen, self.hold.steps_left = False, self.batch
        self.agent.update(arm, reward)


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

    def capacity(self, horizon: int) -> int:
        return 1 << min(self.delay + self.batch, horizon).bit_length()

    def wrap(self, agent: Agent, horizon: int, always: bool = False) -> Agent:
        if self.delay or self.batch > 1 or always:
            size, post = self.capacity(horizon), _Queue.create(until_batch=self.batch)
            arms = np.zeros(size, np.int64)
            agent = Delayed(agent, arms, np.zeros(size), post, self.delay, self.batch)
        if self.draw == "batch" and self.batch > 1:
            agent = Held(agent, _Hold.create(steps_left=self.batch), self.batch)
        return agent
