"""A hash of a user's object: its data, its code, and all that its code can reach.

Where an object cannot be seen through, the hash errs towards never matching. Our own classes
count by name only if they are public, so renaming another spoils no stored run.
"""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_sim.base.digest import digest
from bandit_sim.base.errors import is_users_file
from bandit_sim.studies.plugins.checked import UsersPosterior

_PUBLIC_CLASSES = "Beta", "Dirichlet", "Mixture"


def fingerprint(*values: object) -> str:
    return digest(_as_data(values, set()))


def _as_data(value: Any, seen: set[int]) -> Any:
    if isinstance(value, UsersPosterior):  # the key has its prior already
        return None
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value
    if isinstance(value, np.generic | str | bytes | int | float | None):
        return value
    if isinstance(value, ModuleType | type | FunctionType):
        if id(value) in seen:
            return _name(value)
        seen.add(id(value))
    return [_as_data(item, seen) for item in _contents(value)]


def _is_ours(definition: Any) -> bool:
    return str(getattr(definition, "__module__", "")).startswith("bandit_sim.")


def _name(definition: Any) -> str:
    name = definition.__name__
    return "" if _is_ours(definition) and name not in _PUBLIC_CLASSES else name


def _contents(value: Any) -> list[Any]:
    if isinstance(value, ModuleType):
        file = getattr(value, "__file__", None)
        return [Path(file).read_bytes() if file and is_users_file(file) else value.__name__]
    if isinstance(value, type):
        return _class_contents(value)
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
    if is_dataclass(value) and _is_ours(type(value)):
        return [type(value), *(getattr(value, field.name) for field in fields(value))]  # no caches
    if hasattr(value, "py_func"):  # compiled by Numba
        return [value.py_func]
    bare = hasattr(value, "__dict__") and repr(value) == object.__repr__(value)
    return [type(value), vars(value)] if bare or getattr(value, "__dict__", None) else [repr(value)]


def _class_contents(kind: type) -> list[Any]:
    if _is_ours(kind) or kind.__module__ == "builtins":
        return [_name(kind)]
    members = [getattr(member, "__func__", member) for member in vars(kind).values()]
    code = [member for member in members if isinstance(member, FunctionType | property)]
    data = str, int, float, list, tuple, dict, np.ndarray
    constants = {k: v for k, v in vars(kind).items() if k[0] != "_" and isinstance(v, data)}
    return [kind.__name__, code, constants, kind.__bases__]


def _function_contents(function: FunctionType) -> list[Any]:
    code = function.__code__
    if not is_users_file(code.co_filename):
        return [function.__qualname__]
    scope = function.__globals__
    reached = [scope[name] for name in _names_in(code) if name in scope]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, function.__kwdefaults__, reached, enclosed]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
