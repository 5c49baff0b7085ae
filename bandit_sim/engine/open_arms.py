"""Which arms an agent may choose. A run has one answer, which all its parts share."""

from typing import NamedTuple, Protocol

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream

CLOSED_SCORE = -1e300  # below that of any open arm


class OpenArms(Protocol):
    def is_open(self, arm: int) -> bool: ...

    def how_many(self) -> int: ...

    def changes(self) -> int:
        """Count the changes so far, so that a part can tell when what it worked out is stale."""

    def at_random(self, rng: Stream) -> int:
        """Choose an open arm, each with the same probability."""

    def highest(self, scores: Floats, rng: Stream) -> int:
        """Choose the open arm of the highest score, with ties broken at random."""


@compiled
class AllArms(NamedTuple):
    """The open arms, where nothing can close one. Every method is inlined away."""

    arms: int

    def is_open(self, arm: int) -> bool:
        return True

    def how_many(self) -> int:
        return self.arms

    def changes(self) -> int:
        return 0

    def at_random(self, rng: Stream) -> int:
        return rng.integers(self.arms)

    def highest(self, scores: Floats, rng: Stream) -> int:
        return rng.argmax(scores)


class _Closed(State):
    arms: int
    changes: int


@compiled
class Mask(NamedTuple):
    """The open arms, where a stopping rule, a subsample or the environment may close some."""

    flags: Ints  # by arm: 1 if it is open
    closed: _Closed
    open_scores: Floats

    @classmethod
    def create(cls, arms: int) -> "Mask":
        return cls(np.ones(arms, np.int64), _Closed.create(), np.zeros(arms))

    def open_all(self) -> None:
        for arm in range(len(self.flags)):
            self.open(arm)

    def open_only(self, flags: Ints) -> None:
        for arm in range(len(self.flags)):
            if flags[arm]:
                self.open(arm)
            else:
                self.close(arm)

    def open(self, arm: int) -> None:
        self.closed.arms -= 1 - self.flags[arm]
        self.closed.changes += 1 - self.flags[arm]
        self.flags[arm] = 1

    def close(self, arm: int) -> None:
        self.closed.arms += self.flags[arm]
        self.closed.changes += self.flags[arm]
        self.flags[arm] = 0

    def is_open(self, arm: int) -> bool:
        return self.flags[arm] == 1

    def how_many(self) -> int:
        return len(self.flags) - self.closed.arms

    def changes(self) -> int:
        return self.closed.changes

    def at_random(self, rng: Stream) -> int:
        while True:
            arm = rng.integers(len(self.flags))
            if self.is_open(arm):
                return arm

    def highest(self, scores: Floats, rng: Stream) -> int:
        for arm in range(len(scores)):
            self.open_scores[arm] = max(scores[arm], -1e299) if self.is_open(arm) else CLOSED_SCORE
        return rng.argmax(self.open_scores)
