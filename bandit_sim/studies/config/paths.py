"""Dotted keys such as `agents.thompson.prior`, as sweeps and --set use them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.base import limits
from bandit_sim.base.document import Place, keyword
from bandit_sim.base.errors import suggest
from bandit_sim.base.numbers import real
from bandit_sim.base.settings import mistake

_LOOKS = "figures"  # which may name a key that holds a file, but holds none itself


def get(data: Any, place: Place) -> Any:
    """The value at a place, or None."""
    for step in place:
        if isinstance(data, dict):
            data = data.get(_key(data, step))
        elif isinstance(data, list) and str(step).isdecimal() and int(step) < len(data):
            data = data[int(step)]
        else:
            return None
    return data


def put(data: Any, place: Place, value: Any) -> Any:
    """A copy of the data with a value at a place. The data itself is never changed."""
    if not place:
        return value
    step, rest = place[0], place[1:]
    if isinstance(data, list) and str(step).isdecimal():
        if (index := int(step)) >= len(data):
            raise mistake(f"there is no item {step}; this list's are 0 to {len(data) - 1}")
        return [*data[:index], put(data[index], rest, value), *data[index + 1 :]]
    data = data if isinstance(data, dict) else {}
    key = _key(data, step)
    return {**data, key: put(data.get(key), rest, value)}


def _key(data: dict[str, Any], step: str | int) -> str:
    return next((key for key in data if keyword(key) == keyword(step)), str(step))


def is_within(place: Place, outer: Place) -> bool:
    """Say whether a place is this other, or lies inside it, however the keys are spelt."""
    return [*map(keyword, place[: len(outer)])] == [*map(keyword, outer)]


def resolve(key: str, agents: Sequence[Any], names: Sequence[str]) -> list[Place]:
    """The places that a key stands for. Agents go by name, by type, by position, or all as `*`."""
    section, _, rest = key.partition(".")
    if key.count(".") > limits.CONFIG_DEPTH:
        raise mistake(f"nested more than {limits.CONFIG_DEPTH} deep")
    if keyword(section) != "agents" or not rest:
        return [(keyword(section), *(rest.split(".") if rest else ()))]
    named = [name for name in names if f"{rest}.".startswith(f"{name}.")]
    who = max(named, key=len, default=rest.partition(".")[0])
    inner = tuple(rest[len(who) + 1 :].split(".")) if rest != who else ()
    types = [keyword(get(agent, ("type",))) for agent in agents]
    setting = keyword(inner[0]) if inner else "type"
    for matches in (
        [name == who for name in names],
        [keyword(name) == keyword(who) for name in names],
        [kind == keyword(who) for kind in types],
        [str(index) == who for index in range(len(names))],
        [who == "*" and kind in AGENTS and setting in AGENTS[kind].model_fields for kind in types],
    ):
        if any(matches):
            return [("agents", index, *inner) for index, match in enumerate(matches) if match]
    if who == "*":
        raise mistake(f"no agent has the setting `{setting}`")
    raise mistake(f"no agent is called `{who}`; {suggest(who, names)}")


def as_yaml(value: Any) -> str:
    """A value on one line, much as a config would give it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        repeats = ((text, len(list(same))) for text, same in groupby(map(as_yaml, value)))
        parts = (f"{n} x {text}" if n > 4 else ", ".join([text] * n) for text, n in repeats)
        return "[" + ", ".join(parts) + "]"
    if isinstance(value, bool | None):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def relative_files(value: Any, folder: Path, key: str = "") -> Any:
    """The data, with the path of each input file made relative to a folder."""
    if isinstance(value, dict):
        return {
            name: item if name == _LOOKS else relative_files(item, folder, _inner_key(key, name))
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [relative_files(item, folder, key) for item in value]
    if (
        isinstance(value, str)
        and is_file_key(key)
        and Path(value).anchor == folder.resolve().anchor
    ):
        return Path(os.path.relpath(Path(value).resolve(), folder.resolve())).as_posix()
    return value


def input_files(value: Any, key: str = "") -> set[str]:
    if isinstance(value, dict):
        return {
            file
            for name, item in value.items()
            if name != _LOOKS
            for file in input_files(item, _inner_key(key, name))
        }
    if isinstance(value, list):
        return {file for item in value for file in input_files(item, key)}
    return {value} if isinstance(value, str) and is_file_key(key) else set()


def _inner_key(key: str, name: str) -> str:
    """A mapping under a swept file gives names to files."""
    return key if "." in key and is_file_key(key) else name


def is_file_key(key: str) -> bool:
    return keyword(key.rpartition(".")[2]) == "file"


def is_a_weight(place: Place) -> bool:
    return len(place) > 2 and keyword(place[-2]) == "weights" and str(place[-1]).isdecimal()


def rebalanced(data: Any, changed: Iterable[Place]) -> Any:
    """Scale the other weights of each mixture in which one was changed, so that they sum to 1."""
    by_prior: dict[Place, set[int]] = {}
    for place in filter(is_a_weight, changed):
        by_prior.setdefault(place[:-2], set()).add(int(place[-1]))
    for prior, fixed in by_prior.items():
        components, weights = (get(data, (*prior, key)) for key in ("mixture", "weights"))
        if isinstance(components, list) and isinstance(weights, dict):  # none had been listed
            count = max(len(components), max(fixed) + 1)
            weights = [weights.get(str(at), 1 / count) for at in range(count)]
        if isinstance(weights, list):
            with suppress(ValueError):  # validation will name the one that is not a number
                weights = _scaled([*map(real, weights)], fixed)
            data = put(data, (*prior, "weights"), weights)
    return data


def _scaled(weights: list[float], fixed: set[int]) -> list[float]:
    free = [at for at in range(len(weights)) if at not in fixed]
    if abs(sum(weights) - 1) < 1e-9:
        return weights
    left = max(1 - sum(weights[at] for at in fixed), 0)
    total = sum(weights[at] for at in free)
    shares = {at: weights[at] / total if total else 1 / len(free) for at in free}
    return [
        float(f"{left * shares[at]:.12g}") if at in shares else weight
        for at, weight in enumerate(weights)
    ]
