"""The account of the rewards that have not reached the agent."""

from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.state import State


class _Counts(State):
    steps: int
    pending: int  # rewards that are on their way
    expired: int  # rewards that will miss the deadline
    delay: int  # that was drawn for the latest pull


@compiled
class Backlog(NamedTuple):
    counts: _Counts
    pending: Ints  # by arm
    came_after: Ints  # by arm: the step after which it took the place of an earlier one

    @classmethod
    def create(cls, arms: int) -> "Backlog":
        return cls(_Counts.create(), np.zeros(arms, np.int64), np.zeros(arms, np.int64))

    def watches(self) -> Watches:
        return {"backlog": self.counts.as_array()}

    def tick(self, delay: int) -> int:
        """Count a pull that has this delay, and give its step."""
        self.counts.steps += 1
        self.counts.delay = delay
        return self.counts.steps

    def send(self, arm: int) -> None:
        self.pending[arm] += 1
        self.counts.pending += 1

    def receive(self, arm: int) -> None:
        self.pending[arm] -= 1
        self.counts.pending -= 1

    def renew(self, arm: int) -> None:
        """Write off the rewards of the arm that had this number. They say nothing of the new."""
        self.counts.pending -= self.pending[arm]
        self.pending[arm], self.came_after[arm] = 0, self.counts.steps

    def is_current(self, arm: int, step: int) -> bool:
        """Say whether the arm that was pulled at this step still has its number."""
        return step > self.came_after[arm]
