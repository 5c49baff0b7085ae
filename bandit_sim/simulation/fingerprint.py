"""A key for everything that a job's numbers depend on, and for nothing else.

Names, file paths and the spelling of a prior are left out: what counts is the data that they led
to. Where a user's object cannot be seen through, the key errs towards never matching.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_sim.engine.compiler import source_digest
from bandit_sim.errors import is_users_file
from bandit_sim.simulation.job import Job


def digest(*values: object) -> str:
    hashed = hashlib.sha256()
    for piece in _pieces(values, set()):
        hashed.update(piece)
        hashed.update(b"\0")
    return hashed.hexdigest()[:24]


def job_key(job: Job, world_key: str) -> str:
    """`world_key` is the digest of the environment, which many jobs share."""
    rules = [rule and rule.as_data() for rule in (job.feedback, job.stop)]
    agent = job.agent.identity(job.problem)
    return digest(source_digest(), world_key, agent, job.problem, job.seed, rules, job.steps)


def _pieces(value: Any, seen: set[int]) -> Iterator[Any]:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif isinstance(value, str | bytes | int | float | np.generic | None):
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
    if hasattr(value, "py_func"):  # compiled by Numba
        return [value.py_func]
    bare = hasattr(value, "__dict__") and repr(value) == object.__repr__(value)
    return [type(value), vars(value)] if bare or getattr(value, "__dict__", None) else [repr(value)]


def _function_contents(function: FunctionType) -> list[Any]:
    """A user's function is its code, and whatever that code can reach."""
    code = function.__code__
    if not is_users_file(code.co_filename):
        return [function.__qualname__]
    reached = [function.__globals__[name] for name in _names(code) if name in function.__globals__]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, function.__kwdefaults__, reached, enclosed]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_data(value: object) -> bool:
    return isinstance(value, str | int | float | list | tuple | dict | np.ndarray)
