"""The means over runs by which a study can be judged."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Floats
from bandit_sim.base.errors import shorten, suggest
from bandit_sim.base.settings import mistake
from bandit_sim.simulation.measures.blocks import Block, is_exact
from bandit_sim.simulation.measures.statistics import Statistic
from bandit_sim.simulation.measures.table import Measure, nameable_columns, summary_columns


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


class Criterion(NamedTuple):
    column_name: str  # in the summary
    words: str  # what a sentence calls it
    span: Span
    of_values: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray  # from its measure's, by run
    shows_stuck: bool = False  # whether it counts against an agent to keep to a worse arm

    @property
    def name(self) -> str:
        return self.column_name.removesuffix("_mean")

    @property
    def measure(self) -> Measure:
        return summary_columns()[self.column_name][0]

    @property
    def column(self) -> Statistic:
        return summary_columns()[self.column_name][1]

    @property
    def is_usual(self) -> bool:
        """Whether some environment's agents are judged by it without being asked."""
        return self.name in ("regret", "reward_rate")

    def best(self, worth_sign: float) -> Literal["lowest", "highest"]:
        is_highest = (self.column.best or self.measure.best) == "highest"
        return "highest" if is_highest != (self.measure.in_rewards and worth_sign < 0) else "lowest"

    def by_run(self, block: Block) -> Floats:
        if is_exact(block):
            return np.array([self.column.estimate(self.measure.sample(block))])
        return self.of_values(block[f"run.{self.measure.name}"]).astype(float)


CRITERIA = {
    one.name: one
    for one in (
        Criterion("regret_mean", "regret", Span.GAPS, shows_stuck=True),
        Criterion("reward_mean", "reward", Span.REWARDS, shows_stuck=True),
        Criterion("best_arm_rate", "best-arm rate", Span.SHARE, shows_stuck=True),
        Criterion("stuck_rate", "stuck rate", Span.SHARE, shows_stuck=True),
        Criterion("simple_regret_mean", "simple regret", Span.GAP),
        Criterion("right_choice_rate", "right-choice rate", Span.SHARE),
        Criterion("wrong_choice_rate", "wrong-choice rate", Span.SHARE, lambda right: 1 - right),
        Criterion("stop_rate", "stop rate", Span.SHARE, np.isfinite),
        Criterion("never_stopped_rate", "never-stopped rate", Span.SHARE, np.isnan),
        Criterion("wrong_rate", "wrong-arm rate", Span.SHARE),
        Criterion("power", "power", Span.SHARE),
        Criterion("false_winner_rate", "false-winner rate", Span.SHARE),
        Criterion("sample_size_mean", "sample size", Span.STEPS),
        Criterion("sample_reward_mean", "reward up to the stop", Span.REWARDS),
        Criterion("reward_rate", "reward per step", Span.GAP),
    )
}


def noun(column_name: str) -> str:
    """Give what sentences and plots call a column of the summary."""
    column = nameable_columns()[column_name][1]
    if criterion := CRITERIA.get(column.name.removesuffix("_mean")):
        return criterion.words if criterion.span is Span.SHARE else f"mean {criterion.words}"
    return column.words or f"`{column.name}`"


def is_share(column_name: str) -> bool:
    return nameable_columns()[column_name][1].is_share


def criterion_named(name: str) -> Criterion:
    """Find one by its column, or by its measure. Raises `Mistakes` with the reason if none is."""
    columns = [one.column_name for one in CRITERIA.values()]
    if name not in nameable_columns():
        raise mistake(f"`{shorten(name)}` is not a measure; {suggest(name, columns)}")
    measure, column = nameable_columns()[name]
    if column.name in columns:
        return CRITERIA[column.name.removesuffix("_mean")]
    if column.name == "stop_step_mean":
        raise mistake(f"`{name}` leaves out the runs that never stop; use `sample_size_mean`")
    if column.name in ("newcomer_wait_mean", "never_found_rate"):
        raise mistake(f"`{name}` leaves out the runs that have no such newcomer; use `regret_mean`")
    why = "is not a mean over runs" if measure.best else "has no end that is plainly the better"
    raise mistake(
        f"`{name}` {why}, so only `tune.measure` can name it; use one of {', '.join(columns)}"
    )
