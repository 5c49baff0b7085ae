"""The measures that a study has, and the means over runs by which it can be judged."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Floats
from bandit_sim.base.errors import shorten, suggest
from bandit_sim.base.settings import mistake
from bandit_sim.simulation.measures.blocks import Block, is_exact
from bandit_sim.simulation.measures.own import OwnMeasure
from bandit_sim.simulation.measures.statistics import Statistic
from bandit_sim.simulation.measures.table import MEASURES, Measure


@dataclass(frozen=True)
class Objective:
    """What agents are judged by: the mean over runs of one measure."""

    measure: str  # the name of a criterion
    best: Literal["lowest", "highest"]
    per_step: bool = False  # whether it is a mean over a run's steps, and not a sum

    @property
    def sign(self) -> int:
        """Times the measure, it gives a loss."""
        return 1 if self.best == "lowest" else -1


class Span(Enum):
    """The most by which two runs can differ. A verdict needs it to rule out rare runs."""

    SHARE = "1"
    GAP = "the largest gap"
    GAPS = "the largest gap, at every step"
    STEPS = "the horizon"
    REWARDS = "the range of the rewards and 0, at every step"
    BOUNDS = "the range of its measure's own bounds, if it has any"


class Criterion(NamedTuple):
    measure: Measure
    column: Statistic  # in the summary
    words: str  # what a sentence calls it
    span: Span
    of_values: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray  # from its measure's, by run

    @property
    def name(self) -> str:
        return self.column_name.removesuffix("_mean")

    @property
    def column_name(self) -> str:
        return self.column.name

    @property
    def is_usual(self) -> bool:
        """Whether some environment's agents are judged by it without being asked."""
        return self.name in ("regret", "reward_rate")

    @property
    def shows_stuck(self) -> bool:
        """Whether it counts against an agent to keep to a worse arm."""
        return self.name in ("regret", "reward", "best_arm_rate", "stuck_rate")

    def best(self, worth_sign: float) -> Literal["lowest", "highest"]:
        is_highest = (self.column.best or self.measure.best) == "highest"
        return "highest" if is_highest != (self.measure.in_rewards and worth_sign < 0) else "lowest"

    def by_run(self, block: Block) -> Floats:
        if is_exact(block):
            return np.array([self.column.estimate(self.measure.sample(block))])
        return self.of_values(block[f"run.{self.measure.name}"]).astype(float)


# By column: the fields of a `Criterion` that follow those two.
_CRITERIA: dict[str, tuple[Any, ...]] = {
    "regret_mean": ("regret", Span.GAPS),
    "reward_mean": ("reward", Span.REWARDS),
    "best_arm_rate": ("best-arm rate", Span.SHARE),
    "stuck_rate": ("stuck rate", Span.SHARE),
    "simple_regret_mean": ("simple regret", Span.GAP),
    "right_choice_rate": ("right-choice rate", Span.SHARE),
    "wrong_choice_rate": ("wrong-choice rate", Span.SHARE, lambda right: 1 - right),
    "stop_rate": ("stop rate", Span.SHARE, np.isfinite),
    "never_stopped_rate": ("never-stopped rate", Span.SHARE, np.isnan),
    "wrong_rate": ("wrong-arm rate", Span.SHARE),
    "power": ("power", Span.SHARE),
    "false_winner_rate": ("false-winner rate", Span.SHARE),
    "sample_size_mean": ("sample size", Span.STEPS),
    "sample_reward_mean": ("reward up to the stop", Span.REWARDS),
    "reward_rate": ("reward per step", Span.GAP),
}


class Measures:
    """The built-in measures, and then a study's own."""

    def __init__(self, own: tuple[OwnMeasure, ...]) -> None:
        self.own = own
        self.all = (*MEASURES, *(one.as_measure() for one in own))
        self.columns = {column.name: (one, column) for one in self.all for column in one.columns}
        # Those, and their standard errors. A measure's own name stands for its first column.
        self.nameable = {one.name: (one, one.columns[0]) for one in self.all if one.columns}
        for measure, column in self.columns.values():
            if name := column.error_name:
                self.nameable[name] = measure, Statistic(name, "", column.error, best="lowest")
        self.nameable |= self.columns
        fields = _CRITERIA | {
            f"{one.name}_mean": (one.name, Span.BOUNDS) for one in own if one.best
        }
        criteria = (Criterion(*self.columns[name], *rest) for name, rest in fields.items())
        self.criteria = {one.name: one for one in criteria}

    def __reduce__(self) -> tuple[Any, ...]:
        """The measures hold lambdas, which cannot be pickled."""
        return measures_with, (self.own,)

    def criterion_named(self, name: str) -> Criterion:
        """Find one by its column, or by its measure. Raises `Mistakes` with the reason if none
        is."""
        criteria = {one.column_name: one for one in self.criteria.values()}
        if name not in self.nameable:
            raise mistake(f"`{shorten(name)}` is not a measure; {suggest(name, criteria)}")
        measure, column = self.nameable[name]
        if column.name in criteria:
            return criteria[column.name]
        if column.name == "stop_step_mean":
            raise mistake(f"`{name}` leaves out the runs that never stop; use `sample_size_mean`")
        if column.name in ("newcomer_wait_mean", "never_found_rate"):
            raise mistake(
                f"`{name}` leaves out the runs that have no such newcomer; use `regret_mean`"
            )
        if column.name not in BUILT_IN.nameable and not measure.best:
            raise mistake(
                f'`{name}` has no better end; register it with best="lowest" or "highest"'
            )
        why = "is not a mean over runs" if measure.best else "has no end that is plainly the better"
        raise mistake(
            f"`{name}` {why}, so only `tune.measure` can name it; use one of {', '.join(criteria)}"
        )


@cache
def measures_with(own: tuple[OwnMeasure, ...]) -> Measures:
    return Measures(own)


BUILT_IN = measures_with(())


def noun(column_name: str) -> str:
    """Give what sentences and plots call a column of the summary."""
    if column_name not in BUILT_IN.nameable:
        name = column_name.removesuffix("_mean")
        return f"`{name}`" if name == column_name else f"mean {name.replace('_', ' ')}"
    column = BUILT_IN.nameable[column_name][1]
    if criterion := BUILT_IN.criteria.get(column.name.removesuffix("_mean")):
        return criterion.words if criterion.span is Span.SHARE else f"mean {criterion.words}"
    return column.words or f"`{column.name}`"


def is_share(column_name: str) -> bool:
    return column_name in BUILT_IN.nameable and BUILT_IN.nameable[column_name][1].is_share


def counted_in(column_name: str) -> Literal["regret", "reward", "steps"] | None:
    """Give the kind of unit that a column of the summary has, if that is known."""
    measure = BUILT_IN.nameable[column_name][0] if column_name in BUILT_IN.nameable else None
    if measure is None or is_share(column_name):
        return None
    if measure.name in ("sample_size", "stop_step"):
        return "steps"
    return "reward" if measure.in_rewards else "regret" if "regret" in measure.name else None
