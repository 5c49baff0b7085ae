"""A sweep is a grid of cells. Each key is an axis, and keys under `in_step` share one."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy import special

from bandit_sim.base import limits
from bandit_sim.base.document import Mistake, Place, keyword
from bandit_sim.base.errors import shorten, suggest
from bandit_sim.base.settings import (
    Choice,
    Count,
    Mistakes,
    Positive,
    Real,
    Settings,
    collect,
    listed,
    mistake,
)
from bandit_sim.studies.config.paths import is_within, put, rebalanced, resolve

Scale = Literal["linear", "log", "logit"]

_STRETCH = {"linear": np.asarray, "log": np.log, "logit": special.logit}
_SHRINK = {"linear": np.asarray, "log": np.exp, "logit": special.expit}


class Range(Settings):
    low: Real
    """The least value."""
    high: Real
    """The greatest."""
    scale: Choice[Scale] | None = None
    """How values are spread. A sweep's default is linear. A search's is logit for a range between
    0 and 1, log for another positive one of tenfold or more, and otherwise linear."""

    def check(self) -> None:
        if self.low == self.high:
            raise mistake("the range is empty; make `high` greater than `low`", "high")
        if self.low > self.high:
            raise mistake("the range is reversed; swap `low` and `high`", "high")
        if self.scale in ("log", "logit") and self.low <= 0:
            raise mistake(f"must be above 0 on a {self.scale} scale", "low")
        if self.scale == "logit" and self.high >= 1:
            raise mistake("must be below 1 on a logit scale", "high")

    @property
    def natural_scale(self) -> Scale:
        if self.scale or self.low <= 0:
            return self.scale or "linear"
        if self.high < 1:
            return "logit"
        return "log" if self.high >= 10 * self.low else "linear"

    def at(self, share: Any, scale: Scale) -> Any:
        """The value this share of the way along."""
        low, high = _STRETCH[scale]([self.low, self.high])
        return np.clip(_SHRINK[scale](low + share * (high - low)), self.low, self.high)

    def share_of(self, value: Any, scale: Scale) -> Any:
        low, high = _STRETCH[scale]([self.low, self.high])
        return (_STRETCH[scale](value) - low) / (high - low)


class Steps(Range):
    """A sweep's values, as a range."""

    count: Annotated[Count, Field(ge=2, le=limits.SWEEP_CELLS)] | None = None
    """How many values, with both ends."""
    step: Positive | None = None
    """Or the distance between them."""
    whole: bool = False
    """Round them to whole numbers."""

    def check(self) -> None:
        super().check()
        self.need_one("count", "step")
        if self.step and self.scale not in (None, "linear"):
            raise mistake("is for a linear scale; give `count`", "step")
        if self.step and (self.high - self.low) / self.step > limits.SWEEP_CELLS:
            raise mistake(f"gives over {limits.SWEEP_CELLS:,} values; raise it", "step")

    def values(self) -> list[float]:
        if self.step:
            count = math.floor((self.high - self.low) / self.step + 1e-9) + 1
            exact = self.low + self.step * np.arange(count)
        else:
            exact = self.at(np.linspace(0, 1, self.count or 2), self.scale or "linear")
        exact[np.abs(exact) < 1e-12 * -self.low] = 0
        digits = 12 if self.scale in (None, "linear") else 6
        return [round(one) if self.whole else float(f"{one:.{digits}g}") for one in exact]


IN_STEP = "in_step"
_SECTIONS = ("horizon", "tasks", "runs", "seed", "environment", "agents", "feedback", "stop")


class Key(NamedTuple):
    name: str
    source: Place  # where the config lists its values
    targets: list[Place]
    values: list[Any]
    value_names: tuple[str, ...] = ()  # if the config gives them

    def target_in(self, agent: int) -> Place | None:
        """Where in an agent's settings this key goes, if it touches that agent."""
        return next((place[2:] for place in self.targets if place[:2] == ("agents", agent)), None)

    def source_of(self, pick: int) -> Place:
        return *self.source, self.value_names[pick] if self.value_names else pick

    @property
    def is_about_agents(self) -> bool:
        return self.targets[0][0] == "agents"


Cell = list[tuple[Key, int]]  # every key, with the index of its value


def read_axes(sweep: Any, agents: Sequence[Any], names: Sequence[str]) -> list[list[Key]]:
    if not isinstance(sweep, dict):
        raise mistake("expected keys with lists of values, as in `horizon: [100, 1000]`", "sweep")
    axes: list[list[Key]] = []
    found: list[Mistake] = []
    for name, values in sweep.items():
        together = keyword(name) == IN_STEP and isinstance(values, dict)
        axis = []
        for inner, its_values in (values if together else {name: values}).items():
            source = ("sweep", name, inner) if together else ("sweep", name)
            with collect(found, *source):
                axis.append(_read_key(inner, source, its_values, agents, names))
        if len({len(key.values) for key in axis}) > 1:
            found.append((("sweep", name), "keys that move in step need equally many values"))
        if axis:
            axes.append(axis)
    keys = [key for axis in axes for key in axis]
    if (size := math.prod(len(axis[0].values) for axis in axes)) > limits.SWEEP_CELLS:
        cells = f"{size:,}" if size < 1e18 else "over 1e18"
        found.append((("sweep",), f"has {cells} cells, and the limit is {limits.SWEEP_CELLS:,}"))
    elif len(keys) > limits.SWEEP_KEYS:
        found.append((("sweep",), f"may have {limits.SWEEP_KEYS} keys at most"))
    else:
        found += _overlaps(keys)
    if found:
        raise Mistakes(found)
    return axes


def cells(axes: Sequence[Sequence[Key]]) -> Iterator[Cell]:
    for picks in itertools.product(*(range(len(axis[0].values)) for axis in axes)):
        yield [(key, pick) for axis, pick in zip(axes, picks, strict=True) for key in axis]


def fill(data: Any, cell: Cell, found: list[Mistake]) -> Any:
    """A config's data, with each swept key at the cell's value."""
    for key, pick in cell:
        for target in key.targets:
            with collect(found, *target):
                data = put(data, target, key.values[pick])
    return rebalanced(data, (target for key, _ in cell for target in key.targets))


def _read_key(
    name: str, source: Place, values: Any, agents: Sequence[Any], names: Sequence[str]
) -> Key:
    targets = resolve(name, agents, names)
    section, *rest = targets[0]
    if section not in _SECTIONS:
        example = f"agents.{names[0]}.{name}" if names else "agents.NAME.SETTING"
        raise mistake(f"cannot be swept; {suggest(str(section), [*_SECTIONS, IN_STEP, example])}")
    if section == "agents" and (len(rest) < 2 or keyword(rest[1]) == "name"):
        raise mistake("sweep one of an agent's settings, as in agents.NAME.prior")
    is_section = not rest and section in ("environment", "feedback", "stop")
    is_nested = isinstance(values, dict) and is_section and list in map(type, values.values())
    if values in (None, [], {}) or is_nested:
        raise mistake("give a list of values; nested settings are joined by dots: environment.arms")
    if not isinstance(values, dict):
        return Key(name, source, targets, listed(values))
    if {"count", "step", "scale"} & set(map(keyword, values)):
        return Key(name, source, targets, Steps.model_validate(values).values())
    return Key(
        name, source, targets, list(values.values()), tuple(shorten(one, 200) for one in values)
    )


def _overlaps(keys: Sequence[Key]) -> Iterator[Mistake]:
    """A key may refine an earlier one, but must not overwrite it."""
    for earlier, later in itertools.combinations(keys, 2):
        if any(is_within(old, new) for old in earlier.targets for new in later.targets):
            yield later.source, f"overwrites `{earlier.name}`; remove one, or list this one first"
