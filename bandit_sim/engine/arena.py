"""Resetting parts between runs.

Every writable array of the parts is moved into one block of memory, so a single copy puts all
of them back as they started, and no part needs a `reset` of its own. Views of one array stay
views of one array. Constants stay where they are, shared by all threads.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from bandit_sim.base.arrays import Words
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.state import State

T = TypeVar("T")
Array = TypeVar("Array", bound=NDArray[Any])

_WORD = 8  # bytes
_CACHE_LINE = 64  # padding keeps two threads' arenas off the same line


class Memo(np.ndarray[Any, Any]):
    """Marks an array that outlives a run. It may only remember values of a pure function."""


@compiled
class Arena(NamedTuple):
    memory: Words
    pristine: Words

    @classmethod
    def empty(cls) -> "Arena":
        return cls(np.zeros(0, np.uint64), np.zeros(0, np.uint64))

    def reset(self) -> None:
        for word in range(len(self.memory)):
            self.memory[word] = self.pristine[word]


def constant(array: Array) -> Array:
    """A read-only, contiguous view: data that parts share and never change."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view  # type: ignore[return-value]


def pack(parts: T) -> tuple[T, Arena]:
    """A copy of nested tuples, with their arrays in an arena."""
    moved, memory = _relocate(parts)
    used = memory[_CACHE_LINE // _WORD : -_CACHE_LINE // _WORD]
    return _with_arrays(parts, moved), Arena(used, used.copy())


def copy_parts(parts: T) -> T:
    """A deep copy of any objects, in which views of one array stay views of one array."""
    moved, _ = _relocate(parts)
    return deepcopy(parts, moved)


def writable_bytes(parts: object) -> int:
    return sum(array.nbytes for _, array in _arrays(parts, set()) if array.flags.writeable)


class _Region:
    """A stretch of memory, with the arrays that overlap in it."""

    def __init__(self, start: int) -> None:
        self.start = self.stop = start - start % _WORD
        self.arrays: list[tuple[object, NDArray[Any]]] = []


def _relocate(parts: object) -> tuple[dict[int, Any], Words]:
    """What takes the place of each array or state, by its `id`, and the memory that holds them."""
    moved: dict[int, Any] = {}
    regions: list[_Region] = []
    found = [(_bounds(array), owner, array) for owner, array in _arrays(parts, set())]
    for (start, stop), owner, array in sorted(found, key=lambda entry: entry[0]):
        if isinstance(owner, Memo):
            moved[id(owner)] = np.asarray(array)
            continue
        moved[id(owner)] = owner
        if not regions or start >= regions[-1].stop:
            regions.append(_Region(start))
        regions[-1].stop = max(regions[-1].stop, stop)
        regions[-1].arrays.append((owner, array))
    regions = [one for one in regions if any(array.flags.writeable for _, array in one.arrays)]
    words = [-(-(region.stop - region.start) // _WORD) for region in regions]
    memory, offset = np.zeros(sum(words) + 2 * _CACHE_LINE // _WORD, np.uint64), _CACHE_LINE
    for region, size in zip(regions, words, strict=True):
        for owner, array in region.arrays:
            place = offset + array.ctypes.data - region.start
            view = np.ndarray(array.shape, array.dtype, memory, place, array.strides)
            view[...] = array
            view.flags.writeable = array.flags.writeable
            moved[id(owner)] = view[0] if isinstance(owner, State) else view
        offset += _WORD * size
    return moved, memory


def _bounds(array: NDArray[Any]) -> tuple[int, int]:
    """NumPy's own function is slow for states, since it describes their fields."""
    if not array.flags.c_contiguous:
        return byte_bounds(array)
    start = array.ctypes.data
    return start, start + array.nbytes


def _arrays(value: Any, seen: set[int]) -> Iterator[tuple[object, NDArray[Any]]]:
    """Each array or state within a value, once, with its memory as an array."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, State):
        yield value, value.as_array()
    elif type(value) in (np.ndarray, Memo) and value.size and not value.dtype.hasobject:
        yield value, value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _arrays(item, seen)
    elif isinstance(value, dict):
        for item in value.values():
            yield from _arrays(item, seen)
    elif hasattr(value, "__dict__") and not callable(value):
        yield from _arrays(vars(value), seen)


def _with_arrays(value: Any, moved: dict[int, Any]) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [_with_arrays(item, moved) for item in value])
    return moved.get(id(value), value)
