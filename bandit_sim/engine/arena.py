"""Resetting parts between runs.

Every writable array of the parts is moved into one block of memory, so a single copy puts all
of them back as they started, and no part needs a `reset` of its own. Read-only arrays stay
where they are, shared by all threads.
"""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bandit_sim.arrays import Words
from bandit_sim.engine.compiler import compiled

T = TypeVar("T")
Array = TypeVar("Array", bound=NDArray[Any])

_CACHE_LINE = 8  # words; padding keeps two threads' arenas off the same line


class Memo(np.ndarray[Any, Any]):
    """Marks an array that outlives a run. It may only remember values of a pure function."""


@compiled
class Arena(NamedTuple):
    memory: Words
    pristine: Words

    def reset(self) -> None:
        for word in range(len(self.memory)):
            self.memory[word] = self.pristine[word]


def constant(array: Array) -> Array:
    """A read-only, contiguous view: data that parts share and never change."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view  # type: ignore[return-value]


def pack(parts: T) -> tuple[T, Arena]:
    """Copy nested tuples of arrays into an arena. An array held twice stays one array."""
    arrays: dict[int, NDArray[Any]] = {}
    _map(parts, lambda array: arrays.setdefault(id(array), array))
    sizes = [-(-array.nbytes // 8) for array in arrays.values()]
    memory = np.zeros(sum(sizes) + 2 * _CACHE_LINE, np.uint64)
    views, start = {}, _CACHE_LINE
    for (key, array), size in zip(arrays.items(), sizes, strict=True):
        views[key] = np.ndarray(array.shape, array.dtype, memory.data, 8 * start)
        views[key][...] = array
        start += size
    return _map(parts, lambda array: views[id(array)]), Arena(memory, memory.copy())


def _map(value: Any, change: Any) -> Any:
    if isinstance(value, Memo):
        return np.asarray(value)
    if isinstance(value, np.ndarray) and value.flags.writeable:
        return change(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [_map(item, change) for item in value])
    return value
