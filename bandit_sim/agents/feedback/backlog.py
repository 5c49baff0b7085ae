"""The account of the rewards that have not reached the agent."""

from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import State


class _Counts(State):
    steps: int
    pulls: int
    pending: int  # rewards that are on their way
    expired: int  # rewards that will miss the deadline


@compiled
class Backlog(NamedTuple):
    counts: _Counts
    slots: Slots
    delays: Ints  # by slot: that was drawn for its latest pull
    pending: Ints  # by arm
    came_after: Ints  # by arm: the step after which it took the place of an earlier one

    @classmethod
    def create(cls, arms: int, slots: Slots) -> "Backlog":
        sizes = slots.size(), arms, arms
        return cls(_Counts.create(), slots, *(np.zeros(size, np.int64) for size in sizes))

    def watches(self) -> Watches:
        return {"backlog": self.counts.as_array(), "delays": self.delays}

    def tick(self, delay: int) -> int:
        """Count a pull that has this delay, and give its step."""
        step = self.counts.steps + 1
        self.counts.steps += self.slots.ends_step()
        self.counts.pulls += 1
        self.delays[self.slots.slot()] = delay
        return step

    def ends_batch(self, batch: int) -> bool:
        """Say whether the pull that was just counted does."""
        return self.slots.ends_step() and (batch == 1 or self.counts.steps % batch == 0)

    def send(self, arm: int) -> None:
        self.change(arm, 1)

    def receive(self, arm: int) -> None:
        self.change(arm, -1)

    def change(self, arm: int, rewards: int) -> None:
        self.pending[arm] += rewards
        self.counts.pending += rewards

    def send_many(self, arm: int, steps: int, delay: int) -> None:
        """Count some steps of one pull each, and send their rewards."""
        self.counts.steps += steps
        self.counts.pulls += steps
        self.delays[0] = delay
        self.change(arm, steps)

    def renew(self, arm: int) -> None:
        """Write off the rewards of the arm that had this number. They say nothing of the new."""
        self.counts.pending -= self.pending[arm]
        self.pending[arm], self.came_after[arm] = 0, self.counts.steps

    def is_current(self, arm: int, step: int) -> bool:
        """Say whether the arm that was pulled at this step still has its number."""
        return step > self.came_after[arm]
