"""Pulls that wait for some step, in a binary heap."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.state import State


class Waiting(State):
    due: int  # the step after which it must next be looked at
    step: int  # of the pull
    number: int  # of the pull
    arm: int
    reward: float
    arrives: int  # the step after which its reward does, or NEVER
    stage: int  # how many of the listed delays it has passed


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
