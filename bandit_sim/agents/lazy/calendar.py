"""Which arm wakes at which step, in constant time a change."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled

Links = NDArray[np.uint32]

_NEVER = 2**62


@compiled
class Calendar(NamedTuple):
    """A wheel of days, each a circular list of arms. Nodes from `arms` on are the days' heads.

    An arm due more than a turn of the wheel ahead comes round early, and is passed over.
    """

    after: Links
    before: Links
    due: Ints  # by arm
    mask: int

    @classmethod
    def create(cls, arms: int) -> "Calendar":
        days = max(512, 1 << (2 * arms).bit_length())
        nodes = np.arange(arms + days, dtype=np.uint32)
        return cls(nodes, nodes.copy(), np.full(arms, _NEVER), days - 1)

    def head(self, step: int) -> np.uint32:
        return np.uint32(len(self.due) + (step & self.mask))

    def add(self, arm: int, step: int) -> None:
        """Put an arm first in its day, where a walk through that day will not meet it again."""
        head = self.head(step)
        first = self.after[head]
        self.due[arm], self.before[arm], self.after[arm] = step, head, first
        self.after[head] = self.before[first] = arm

    def remove(self, arm: int) -> None:
        before, after = self.before[arm], self.after[arm]
        self.after[before], self.before[after] = after, before
        self.due[arm] = _NEVER

    def earliest(self) -> int:
        earliest = _NEVER
        for arm in range(len(self.due)):
            earliest = min(earliest, self.due[arm])
        return earliest
