"""The states after one number of steps.

A state is each arm's pulls and successes. Those that share their pulls make a *slab*, within which
the first arm's successes run fastest.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled

NEGLIGIBLE = 1e-25  # a state this unlikely is dropped; all of them together are below rounding


@compiled
class Slabs(NamedTuple):
    pulls: Ints  # [slab, arm]
    starts: Ints  # the place of each one's first state, and then the number of states
    successes: Ints  # by arm, in the state that a loop has reached

    def count_on(self, slab: int) -> None:
        """Move to the next state, or from the slab's last to the next one's first."""
        for arm in range(len(self.successes)):
            if self.successes[arm] < self.pulls[slab, arm]:
                self.successes[arm] += 1
                return
            self.successes[arm] = 0


@dataclass(frozen=True)
class Layer:
    pulls: Ints

    @cached_property
    def slabs(self) -> Slabs:
        starts = np.concatenate([[0], (self.pulls + 1).prod(axis=1).cumsum()])
        return Slabs(self.pulls, starts, np.zeros(self.pulls.shape[1], np.int64))

    @property
    def states(self) -> int:
        return int(self.slabs.starts[-1])

    def by_slab(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.slabs.starts[:-1])

    def following(self) -> tuple["Layer", Ints]:
        """Give the next layer; and by slab and arm, where the slab starts that a pull leads to."""
        arms = self.pulls.shape[1]
        after = (self.pulls[:, None] + np.eye(arms, dtype=np.int64)).reshape(-1, arms)
        pulls, places = np.unique(after, axis=0, return_inverse=True)
        layer = Layer(np.ascontiguousarray(pulls))
        return layer, layer.slabs.starts[places].reshape(-1, arms)

    def rewards(self, prices: Floats) -> Floats:
        """Give what all the arms have paid, by state."""
        slab = np.repeat(np.arange(len(self.pulls)), np.diff(self.slabs.starts))
        place, total = np.arange(self.states) - self.slabs.starts[slab], np.zeros(self.states)
        for pulls, price in zip(self.pulls.T, prices, strict=True):
            place, own = np.divmod(place, pulls[slab] + 1)
            total += price * own
        return total
