"""What happens to a reward on its way to the agent: it may be rounded, and it may be late."""

from typing import Literal, NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, Settings, Whole

PAID, DELIVERED, UNTIL_BATCH = range(3)
ARM, LEFT = range(2)


@compiled
class Rounded(NamedTuple):
    """Rounds a reward at random to a neighbour on the grid, keeping its mean, and passes on
    that point's place in [0, 1]. A reward on the grid stays as it is."""

    agent: Agent
    grid: Floats
    unit_grid: Floats
    rng: Stream

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        below = 0
        for inner in range(1, len(self.grid) - 1):
            below += reward >= self.grid[inner]
        share = (reward - self.grid[below]) / (self.grid[below + 1] - self.grid[below])
        self.agent.update(arm, self.unit_grid[below + (self.rng.random() < share)])


@compiled
class Delayed(NamedTuple):
    """Holds rewards in a ring. At the end of each batch, delivers those `delay` or more old."""

    agent: Agent
    arms: Ints
    rewards: Floats
    counts: Ints
    delay: int
    batch: int

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        ring, paid = len(self.arms) - 1, self.counts[PAID]
        self.arms[paid & ring], self.rewards[paid & ring] = arm, reward
        self.counts[PAID] += 1
        self.counts[UNTIL_BATCH] -= 1
        if self.counts[UNTIL_BATCH] == 0:
            self.counts[UNTIL_BATCH] = self.batch
            for step in range(self.counts[DELIVERED], paid + 1 - self.delay):
                self.agent.update(self.arms[step & ring], self.rewards[step & ring])
                self.counts[DELIVERED] = step + 1


@compiled
class Held(NamedTuple):
    """Asks the agent once a batch, and keeps to its arm."""

    agent: Agent
    held: Ints
    batch: int

    def select(self, rng: Stream) -> int:
        if self.held[ARM] < 0:
            self.held[ARM] = self.agent.select(rng)
        return self.held[ARM]

    def update(self, arm: int, reward: float) -> None:
        self.held[LEFT] -= 1
        if self.held[LEFT] == 0:
            self.held[ARM], self.held[LEFT] = -1, self.batch
        self.agent.update(arm, reward)


class Feedback(Settings):
    """When agents learn of their rewards."""

    delay: Whole = 0
    """How many further pulls are made before a reward is known."""
    batch: Count = 1
    """Rewards arrive only after every this many steps."""
    draw: Choice[Literal["step", "batch"]] = "step"
    """Whether the agent chooses afresh at each step, or once for the whole batch."""

    def capacity(self, horizon: int) -> int:
        return 1 << min(self.delay + self.batch, horizon).bit_length()

    def wrap(self, agent: Agent, horizon: int) -> Agent:
        if self.delay or self.batch > 1:
            size, counts = self.capacity(horizon), np.array([0, 0, self.batch])
            arms = np.zeros(size, np.int64)
            agent = Delayed(agent, arms, np.zeros(size), counts, self.delay, self.batch)
        if self.draw == "batch" and self.batch > 1:
            agent = Held(agent, np.array([-1, self.batch]), self.batch)
        return agent
