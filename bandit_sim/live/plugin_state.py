"""All that a user's agent remembers, as plain data under the names of its attributes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bandit_sim.base.errors import InputError
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.studies.plugins.checked import UsersPosterior

_TAGGED = {"tuple": tuple, "set": set, "dict": dict}


def save(part: Any) -> dict[str, Any]:
    return {path: _encode(getattr(owner, name), path) for path, owner, name in _slots(part, "")}


def restore(part: Any, saved: dict[str, Any]) -> None:
    """Fill in a fresh object of the same settings. Arrays are filled in place, since views may
    share them. The saved object may have gained attributes, or changed an array's shape."""
    if missing := [path for path, _, _ in _slots(part, "") if path not in saved]:
        raise ValueError(f"`{missing[0]}` is missing")
    for path, data in saved.items():
        *steps, name = path.split(".")
        owner = part
        for step in steps:
            if not isinstance(owner, UsersPosterior):
                owner = vars(owner)[step] if _is_object(owner) else owner[owner._fields.index(step)]
        if isinstance(owner, UsersPosterior):  # which format 1 kept among the rest
            continue
        old, new = getattr(owner, name, None), decode(data)
        if isinstance(old, np.ndarray) and old.shape == np.shape(new):
            old[...] = new
        elif _is_object(owner):
            vars(owner)[name] = new
        else:
            owner[name] = new


def _is_object(value: Any) -> bool:
    is_data = isinstance(value, tuple | State | np.ndarray)
    return hasattr(value, "__dict__") and not (is_data or callable(value))


def _slots(part: Any, start: str) -> Iterator[tuple[str, Any, str]]:
    """Yield the path, owner and name of each thing that can change."""
    if isinstance(part, State):
        yield from ((start + name, part, name) for name in type(part).__annotations__)
        return
    for name, value in (vars(part) if _is_object(part) else part._asdict()).items():
        if isinstance(value, Stream | UsersPosterior) or callable(value):
            continue  # these are saved apart
        if isinstance(value, State) or _is_object(value) or hasattr(value, "_fields"):
            yield from _slots(value, f"{start}{name}.")
        elif value.flags.writeable if isinstance(value, np.ndarray) else _is_object(part):
            yield start + name, part, name
        elif isinstance(value, list | dict | set):
            raise InputError(f"cannot save `{name}`: in a NamedTuple, keep what changes in arrays")


def _encode(value: Any, path: str) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {value.dtype.name: _encode(value.tolist(), path)}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, str | int | float | None):
        return value
    if type(value) not in (list, *_TAGGED.values()):
        kind = type(value).__name__
        raise InputError(f"cannot save `{path}`, a {kind}; use numbers, lists, dicts or arrays")
    items = [_encode(one, path) for one in (value.items() if type(value) is dict else value)]
    return items if type(value) is list else {type(value).__name__: items}


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [*map(decode, data)]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    if kind == "float":
        return float(content)
    return _TAGGED[kind](decode(content)) if kind in _TAGGED else np.array(decode(content), kind)
