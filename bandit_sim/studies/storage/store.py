"""Where blocks are kept, by the key of their job and their range of runs."""

from collections.abc import Iterable
from typing import Protocol

from bandit_sim.simulation.measures.blocks import Block, pool


class Store(Protocol):
    def read(self, key: str, runs: range) -> Block | None:
        """A block, or None if it is missing or damaged."""

    def write(self, key: str, runs: range, block: Block) -> None: ...

    def ranges(self, key: str) -> list[range]:
        """List the runs of each block that is stored, sound or not."""


class Memory:
    def __init__(self) -> None:
        self.blocks: dict[str, dict[range, Block]] = {}

    def read(self, key: str, runs: range) -> Block | None:
        return self.blocks.get(key, {}).get(runs)

    def write(self, key: str, runs: range, block: Block) -> None:
        self.blocks.setdefault(key, {})[runs] = block

    def ranges(self, key: str) -> list[range]:
        return list(self.blocks.get(key, ()))


def read_runs(store: Store, key: str, wanted: Iterable[range]) -> Block:
    """The blocks that are there, pooled. Where one is missing, a shorter one that a smaller study
    ended with stands in for it."""
    by_start: dict[int, list[range]] = {}
    for runs in sorted(store.ranges(key), key=len, reverse=True):
        by_start.setdefault(runs.start, []).append(runs)

    def longest(runs: range) -> Block | None:
        within = (one for one in by_start.get(runs.start, ()) if one.stop <= runs.stop)
        return next(filter(None, (store.read(key, one) for one in within)), None)

    return pool(filter(None, map(longest, wanted)))
