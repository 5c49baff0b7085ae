"""The `tune` key of a config."""

from typing import Annotated, Any, Literal

from pydantic import Field

from bandit_sim.base import limits
from bandit_sim.base.errors import suggest
from bandit_sim.base.settings import Choice, Count, Real, Settings, Text, mistake
from bandit_sim.studies.config.sweep import Range
from bandit_sim.studies.plugins.measures import known_measures

MOST_KEYS = 6


def _check_measure(name: str | None) -> None:
    if name and name not in known_measures().nameable:
        raise mistake(
            f"`{name}` is not a measure; {suggest(name, known_measures().nameable)}", "measure"
        )


class Target(Settings):
    """One of several `targets`."""

    scenario: Text = "0"
    """The setting of the sweep in which to meet it: its number from 0, or its name."""
    measure: Choice[Text]
    """Any numeric column of `summary.csv`."""
    value: Real
    """That the measure should have there."""

    def check(self) -> None:
        _check_measure(self.measure)


class Tune(Settings):
    """What `bandit-sim tune` searches."""

    search: Annotated[dict[Text, Range], Field(min_length=1, max_length=MOST_KEYS)]
    """Numeric keys, as in a sweep, each with a range such as {low: 0.5, high: 2000}."""
    measure: Choice[Text] | None = None
    """Any numeric column of `summary.csv`. By default the config's own `measure`."""
    best: Choice[Literal["lowest", "highest"]] | None = None
    """Which end of the measure is best, where that is not plain."""
    target: Real | None = None
    """Reach this value of the measure, in place of the best one."""
    targets: Annotated[list[Target], Field(min_length=1)] | None = None
    """Or meet several at once, one for each searched key, each in its own scenario."""
    across: Choice[Literal["mean", "worst", "worst_value"]] = "mean"
    """Over scenarios: the mean; `worst`, the largest ratio to each scenario's own best; or
    `worst_value`, the measure in the worst scenario. With a target, both are the largest value."""
    agent: Text | None = None
    """Whose measure it is. By default the agent that the keys touch, or else the first."""
    test: dict[Text, Any] = Field({})
    """Overrides for the final, fresh runs, such as {environment.tests: later}."""
    budget: Annotated[Count, Field(ge=200, le=limits.RUNS)] | None = None
    """The search's runs in each scenario. By default 25,000 a key, and fewer past 40,000 steps."""

    @property
    def has_target(self) -> bool:
        return self.target is not None or bool(self.targets)

    def check(self) -> None:
        _check_measure(self.measure)
        if self.targets:
            self._check_targets(len(self.targets), len(self.search))
        if self.target is not None and self.best:
            raise mistake("give `best` or `target`, not both", "best")

    def _check_targets(self, targets: int, keys: int) -> None:
        for key in ("measure", "target", "best", "across"):
            if getattr(self, key) != type(self).model_fields[key].default:
                raise mistake(
                    "each of the `targets` has its own measure and value; remove this", key
                )
        if targets > keys:
            raise mistake(
                "there are more targets than searched keys, and each needs a key of its own; "
                "search another key, or drop a target",
                "targets",
            )
        if targets < keys:
            raise mistake(
                "there are fewer targets than searched keys, so many values would meet them; "
                "fix a key, or add a target",
                "targets",
            )
