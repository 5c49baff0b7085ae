"""A short hash of any values, users' classes and functions included.

Our own code counts by its name alone, and a user's by all that it can reach. Where a user's
object cannot be seen through, the hash errs towards never matching.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_sim.errors import is_users_file


def digest(*values: object) -> str:
    hashed = hashlib.sha256()
    for piece in _pieces(values, set()):
        hashed.update(piece)
        hashed.update(b"\0")
    return hashed.hexdigest()[:24]


def _pieces(value: Any, seen: set[int]) -> Iterator[Any]:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype.descr}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif isinstance(value, np.generic):
        yield repr(value.item()).encode()
    elif isinstance(value, str | bytes | int | float | None):
        yield repr(value).encode()
    elif isinstance(value, ModuleType | type | FunctionType) and id(value) in seen:
        yield value.__name__.encode()
    else:
        if isinstance(value, ModuleType | type | FunctionType):
            seen.add(id(value))
        yield b"("
        for item in _contents(value):
            yield from _pieces(item, seen)
        yield b")"


def _contents(value: Any) -> list[Any]:
    if isinstance(value, ModuleType):
        file = getattr(value, "__file__", None)
        return [Path(file).read_bytes() if file and is_users_file(file) else value.__name__]
    if isinstance(value, type):
        members = [getattr(member, "__func__", member) for member in vars(value).values()]
        code = [member for member in members if isinstance(member, FunctionType | property)]
        constants = {k: v for k, v in vars(value).items() if k[0] != "_" and _is_data(v)}
        ours = value.__module__.startswith(("bandit_sim.", "builtins"))
        return [value.__name__] if ours else [value.__name__, code, constants, value.__bases__]
    if isinstance(value, FunctionType):
        return _function_contents(value)
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple | np.ndarray):
        return [type(value), *value]
    if is_dataclass(value) and type(value).__module__.startswith("bandit_sim."):
        return [type(value), *(getattr(value, field.name) for field in fields(value))]  # no caches
    if hasattr(value, "py_func"):  # compiled by Numba
        return [value.py_func]
    bare = hasattr(value, "__dict__") and repr(value) == object.__repr__(value)
    return [type(value), vars(value)] if bare or getattr(value, "__dict__", None) else [repr(value)]


def _function_contents(function: FunctionType) -> list[Any]:
    """A user's function is its code, and whatever that code can reach."""
    code = function.__code__
    if not is_users_file(code.co_filename):
        return [function.__qualname__]
    reached = [
        function.__globals__[name] for name in names_in(code) if name in function.__globals__
    ]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, function.__kwdefaults__, reached, enclosed]


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _is_data(value: object) -> bool:
    return isinstance(value, str | int | float | list | tuple | dict | np.ndarray)
