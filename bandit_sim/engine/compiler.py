"""One implementation, compiled or interpreted.

A *part* (an agent, a posterior, an environment) is a NamedTuple of arrays, numbers, states and
other parts, with ordinary scalar methods. `compiled` lets Numba call those methods, and leaves
them as they are for Python. `native` turns a function of parts into machine code.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload, register_jitable

from bandit_sim.engine import cache as disk
from bandit_sim.engine.shortcuts import PIPELINE, TRIED, if_known
from bandit_sim.engine.stack import on_a_roomy_stack
from bandit_sim.engine.state import State

T = TypeVar("T")

_ENTRY = {"nogil": True, **if_known(no_cfunc_wrapper=True), **PIPELINE.entry}
_CALLEE = if_known(no_cpython_wrapper=True, no_cfunc_wrapper=True)
# Built-in parts allocate nothing, so they do without reference counts, which would cost more
# than the rest of a step. Users' parts may allocate, and have their indices checked.
_BUILT_IN = {"error_model": "numpy", **if_known(_nrt=False)}
_USERS = {"error_model": "numpy", "boundscheck": True, **if_known(_nrt=True)}
_lock = threading.Lock()
_machine_code: dict[object, disk.MachineCode] = {}


class Forwarded(property):
    """A method that a part passes on."""


def compiled(target: T) -> T:
    """Let the compiled loop call a function, or the methods of a NamedTuple class.

    >>> @compiled
    ... def bonus(pulls):
    ...     return 1 / (1 + pulls)
    >>> bonus(3)
    0.25
    """
    if isinstance(target, FunctionType):
        if not _is_built_in(target):  # a dispatcher, unlike a registration, can go to a cluster
            return numba.njit(**_USERS)(target)
        register_jitable(**_options(target))(target)
    elif isinstance(target, type) and issubclass(target, tuple):
        target.is_compiled = True  # type: ignore[attr-defined]
    else:
        raise TypeError("@compiled takes a function or a class derived from typing.NamedTuple")
    return target


def always_compiled(function: T) -> T:
    """Run a long numerical routine as machine code, even when plain Python calls it."""

    @wraps(function)  # type: ignore[arg-type]
    def call(*arguments: object) -> Any:
        return native(function, *arguments)  # type: ignore[arg-type]

    overload(call, jit_options=_options(function), strict=False)(lambda *arguments: function)
    return call  # type: ignore[return-value]


def forwarding(*names: str) -> Callable[[T], T]:
    """Let a part pass these methods, and no others, to the part in its first field."""

    def mark(kind: T) -> T:
        for name in names:
            if hasattr(kind, name):
                raise TypeError(f"`{name}` is both defined and forwarded")
            setattr(kind, name, Forwarded(lambda part, name=name: getattr(part[0], name)))  # type: ignore[misc]
        return kind

    return mark


def with_defaults(kind: T, defaults: type) -> T:
    """Give a part each method of `defaults` that it lacks, as a NamedTuple can inherit none."""
    for name, method in vars(defaults).items():
        if isinstance(method, FunctionType) and not hasattr(kind, name):
            setattr(kind, name, method)
    return compiled(kind)


def out_of_line(function: T) -> T:
    """Keep a function or method from being inlined, because it is long or seldom called."""
    function.is_out_of_line = True  # type: ignore[attr-defined]
    return function


def in_vector_lanes(function: T) -> T:
    """Let a function add in any order, which changes its rounding."""
    function.sums_freely = True  # type: ignore[attr-defined]
    return function


def can_compile(*parts: object) -> bool:
    """Whether every part, and every part within them, is marked `compiled`."""
    return all(
        hasattr(kind, "is_compiled")
        for kind in _kinds(parts)
        if hasattr(kind, "update") or hasattr(kind, "pull")
    )


def native(function: Callable[..., T], *arguments: object) -> T:
    """Call `function` as machine code, free of the GIL, compiling it on first use."""
    return machine_code(function, *arguments)(*arguments)


def machine_code(function: Callable[..., T], *arguments: object) -> Callable[..., T]:
    """Compile `function` for arguments of exactly these types."""
    if not _can_call_methods:
        warnings.warn(
            f"Numba {numba.__version__} cannot compile the loop, so it runs as plain Python, far "
            f"more slowly; upgrade bandit-sim, or install numba=={TRIED[-1]}",
            stacklevel=1,
        )
    if numba.config.DISABLE_JIT or not _can_call_methods:
        return np.errstate(all="ignore")(function)
    key = function, _layout(arguments)
    with _lock:
        if key not in _machine_code:
            _machine_code[key] = _compile(function, arguments)
    return _machine_code[key].call


def _layout(value: Any) -> object:
    """Give all that decides a value's type in Numba, far more quickly than `numba.typeof`."""
    if isinstance(value, tuple):
        return type(value), *map(_layout, value)
    if isinstance(value, np.ndarray):
        return (
            value.dtype,
            value.ndim,
            value.flags.writeable,
            value.flags.c_contiguous,
            value.flags.f_contiguous,
        )
    return type(value) if isinstance(value, State | float) else numba.typeof(value)


def missing_from_cache(function: Any, *arguments: object) -> str | None:
    """The name of the machine code that this call needs, if it belongs on disk and is not there."""
    if numba.config.DISABLE_JIT or (function, _layout(arguments)) in _machine_code:
        return None
    name = _name_on_disk(function, arguments)
    return name if name and disk.lacks(name) else None


def _name_on_disk(function: Any, arguments: tuple[object, ...]) -> str | None:
    """Users' code can depend on anything at all, so it is never kept on disk."""
    definitions = function, *(kind for kind in _kinds(arguments) if hasattr(kind, "_fields"))
    if not all(map(_is_built_in, definitions)):
        return None
    names = (f"{one.__module__}.{one.__qualname__}" for one in definitions)
    return repr([PIPELINE.name, _BUILT_IN, *map(numba.typeof, arguments), *names])


def _compile(function: Any, arguments: tuple[object, ...]) -> disk.MachineCode:
    name = _name_on_disk(function, arguments)
    if name and (stored := disk.load(name)):
        return stored
    dispatcher = numba.njit(**_ENTRY, **_BUILT_IN)(function)
    signature = tuple(map(PIPELINE.type_of, arguments))
    call = on_a_roomy_stack(lambda: dispatcher.compile(signature))
    if name:
        disk.save(name, dispatcher)
    return disk.MachineCode(call, dispatcher)


def _kinds(value: object) -> Iterator[type]:
    yield type(value)
    if isinstance(value, tuple):
        for item in value:
            yield from _kinds(item)


def _is_built_in(definition: Any) -> bool:
    return definition.__module__.startswith("bandit_sim.")


def _options(function: Any) -> dict[str, Any]:
    own = _BUILT_IN | PIPELINE.callee if _is_built_in(function) else _USERS
    reordering = {"fastmath": {"reassoc", "contract"}} if hasattr(function, "sums_freely") else {}
    return {**_CALLEE, **own, **reordering, "forceinline": not hasattr(function, "is_out_of_line")}


@cache
def _dispatcher(method: FunctionType) -> Any:
    return numba.njit(**_options(method))(method)


try:
    from bandit_sim.engine.methods import teach_methods

    teach_methods(_dispatcher, Forwarded)
    _can_call_methods = True
except (ImportError, AttributeError):
    _can_call_methods = False
