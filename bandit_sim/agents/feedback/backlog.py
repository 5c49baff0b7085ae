"""The account of the rewards that have not reached the agent."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Ints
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


class Waiting(State):
    due: int  # the step after which it must next be looked at
    step: int  # of the pull
    number: int  # of the pull
    arm: int
    reward: float
    arrives: int  # the step after which its reward does, or NEVER


class _Size(State):
    entries: int


@compiled
class Queue(NamedTuple):
    """Gives pulls in order of their due steps, and then as they were made. Entry 0 is in hand,
    and entry n, from 1 on, comes before entries 2n and 2n + 1."""

    entries: NDArray[Any]
    size: _Size

    @classmethod
    def create(cls, capacity: int) -> "Queue":
        return cls(Waiting.array_of(capacity + 1), _Size.create())

    def in_hand(self) -> Waiting:
        return self.entries[0]

    def put_back(self) -> None:
        """Add the entry in hand."""
        place = self.size.entries = self.size.entries + 1
        if place == len(self.entries):
            raise MemoryError("more rewards are pending than there is room for")
        while place > 1 and self._is_before(0, place >> 1):
            self.entries[place] = self.entries[place >> 1]
            place >>= 1
        self.entries[place] = self.entries[0]

    def take(self, step: int) -> bool:
        """Take the first entry in hand, if one is due by this step."""
        last = self.size.entries
        if last == 0 or self.entries[1].due > step:
            return False
        self.entries[0], self.size.entries, place = self.entries[1], last - 1, 1
        while 2 * place < last:
            child = 2 * place + self._is_before(2 * place + 1, 2 * place)
            if not self._is_before(child, last):
                break
            self.entries[place], place = self.entries[child], child
        self.entries[place] = self.entries[last]
        return True

    def _is_before(self, one: int, other: int) -> bool:
        first, second = self.entries[one], self.entries[other]
        return (first.due < second.due) | (first.due == second.due) & (first.number < second.number)
