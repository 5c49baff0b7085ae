"""When a rule looks, and what its threshold then is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.limits import NEVER
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line


@compiled
class Looks(NamedTuple):
    """Some steps that are listed, and the multiples of `every` from `first` to `last`."""

    listed: Ints  # increasing, and then NEVER
    first: int
    last: int
    every: int

    @classmethod
    def create(cls, *steps: Sequence[int]) -> "Looks":
        """Any ranges among these must be the same."""
        regular = next((one for one in steps if isinstance(one, range)), range(0))
        listed = {step for one in steps if not isinstance(one, range) for step in one}
        ends = (regular[0], regular[-1]) if regular else (NEVER, 0)
        return cls(constant(np.array([*sorted(listed), NEVER])), *ends, regular.step)

    def listed_before(self, step: int) -> int:
        low, high = 0, len(self.listed) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if self.listed[middle] < step else (low, middle)
        return low

    def next_from(self, step: int) -> int:
        """Give the first look that is not before this step, or NEVER."""
        regular = max(step if self.every == 1 else step + -step % self.every, self.first)
        return min(
            regular if regular <= self.last else NEVER, self.listed[self.listed_before(step)]
        )


@compiled
class Threshold(NamedTuple):
    looks: Looks
    values: Floats  # one for each listed look, of which the last serves any others
    unmet: float  # which it is at any other step

    @out_of_line
    def at(self, step: int) -> float:
        if self.looks.next_from(step) != step:
            return self.unmet
        return self.values[min(self.looks.listed_before(step), len(self.values) - 1)]
