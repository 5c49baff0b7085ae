"""Users' own measures: functions of each run's pulls, rewards and true means."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.errors import RunError, users_line
from bandit_sim.simulation.measures import statistics as stat
from bandit_sim.simulation.measures.record import Record
from bandit_sim.simulation.measures.table import Measure


class Runs(NamedTuple):
    """By run and arm, at the end of the test, or with no stopping rule at the horizon."""

    pulls: Ints
    rewards: Floats  # their sum
    means: Floats  # the true ones

    @classmethod
    def of(cls, record: Record) -> "Runs":
        """They are copies, which a measure may change."""
        if record.has("stop"):
            return cls(*(record[f"stop_{field}"].copy() for field in cls._fields))
        return cls(record.pulls.copy(), record.rewards.copy(), record["means"].copy())


@dataclass(frozen=True)
class OwnMeasure:
    """All that a report needs to know of a user's measure."""

    name: str
    best: Literal["lowest", "highest"] | None = None
    bounds: tuple[float, float] | None = None

    def as_measure(self) -> Measure:
        def by_run(record: Record) -> Floats:
            return record.users_measures[self.name](record)

        shown = stat.Shown("own", f"{self.name} ± SE", "with_error")
        return Measure(
            name=self.name,
            meaning="",
            by_run=by_run,
            needs=(),
            columns=(stat.mean_and_error(self.name, shown),),
            best=self.best,
            bounds=self.bounds,
            can_be_exact=False,
        )


@dataclass(frozen=True)
class UsersMeasure:
    """A user's function, whose values are checked."""

    declared: OwnMeasure
    function: Callable[[Runs], ArrayLike]
    place: str  # its file and line, as a message begins
    key: str = ""  # a hash of its code

    def by_run(self, record: Record) -> Floats:
        name, runs = self.declared.name, Runs.of(record)
        try:
            with np.errstate(all="ignore"):
                given = self.function(runs)
                values = np.array(given, float)
        except Exception as error:
            place, what = users_line(error) or self.place, f"{type(error).__name__}: {error}"
            raise RunError(f"{place}the measure `{name}` broke: {what}") from error
        if values.shape != record.runs.shape:
            found = "nothing" if given is None else f"the shape {values.shape}"
            raise RunError(
                f"{self.place}the measure `{name}` gave {found} for {len(record.runs):,} runs; "
                "return one number a run, as from `axis=1`"
            )
        self._check(values, record.runs & 0xFFFFFFFF)
        return values

    def _check(self, values: Floats, runs: Ints) -> None:
        low, high = self.declared.bounds or (-np.inf, np.inf)
        faults = {
            "return a finite number": np.isinf(values),
            "a measure with a `best` needs a number in every run": np.isnan(values)
            & bool(self.declared.best),
            f"its `bounds` are {low:g} and {high:g}": (values < low) | (values > high),
        }
        for fix, is_at_fault in faults.items():
            if is_at_fault.any():
                row = is_at_fault.argmax()
                value = "NaN" if np.isnan(values[row]) else f"{values[row]:g}"
                raise RunError(
                    f"{self.place}the measure `{self.declared.name}` gave {value} in run "
                    f"{runs[row]}; {fix}"
                )
