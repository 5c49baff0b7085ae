"""Keeping copies of the arrays that parts declare as watches."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.arrays import Words
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Watches


@compiled
class Recorder(NamedTuple):
    sources: tuple[Words, ...]
    copies: Words  # a row for each time, with the sources end to end

    @classmethod
    def create(cls, watches: Watches, times: int) -> "Recorder":
        """Each watch must be contiguous, and fill whole 8-byte words."""
        sources = tuple(array.reshape(-1, copy=False).view(np.uint64) for array in watches.values())
        return cls(sources, np.zeros((times, sum(map(len, sources))), np.uint64))

    @out_of_line
    def copy(self, time: int) -> None:
        start = 0
        for source in self.sources:
            for word in range(len(source)):
                self.copies[time, start + word] = source[word]
            start += len(source)

    @out_of_line
    def restore(self, time: int) -> None:
        start = 0
        for source in self.sources:
            for word in range(len(source)):
                source[word] = self.copies[time, start + word]
            start += len(source)

    def emptied(self, times: int) -> "Recorder":
        return Recorder(self.sources, np.zeros((times, self.copies.shape[1]), np.uint64))

    def read(self, watches: Watches) -> Watches:
        """Give the copies of each watch, in its own shape and type, along a new first axis."""
        return {name: self.read_one(watches, name, self.copies) for name in watches}

    def read_one(self, watches: Watches, name: str, copies: Words) -> NDArray[Any]:
        place, array = list(watches).index(name), watches[name]
        start = sum(map(len, self.sources[:place]))
        words = copies[:, start : start + len(self.sources[place])]
        return words.view(array.dtype).reshape(len(words), *array.shape)
