"""The settings that name the columns of a table of counts, and the tests to take from it."""

import math
import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, WithJsonSchema, field_validator

from bandit_sim import limits
from bandit_sim.errors import shorten
from bandit_sim.inputs.numbers import read_number
from bandit_sim.inputs.settings import Choice, Pair, Probability, Real, Text, mistake, text
from bandit_sim.inputs.tables.account import option
from bandit_sim.inputs.tables.sources import TableSource

_HALVES = {"earlier": (0.0, 0.5), "later": (0.5, 1.0)}


def _numbers_of(columns: list[Any]) -> list[float]:
    """Give the numbers that name the columns, if all are so named."""
    numbers = [read_number(re.sub(r"(?<=\d)[ _]?[^\W\d]+$", "", text(name))) for name in columns]
    return [] if any(map(math.isnan, numbers)) else numbers


def _with_rewards(columns: Any) -> Any:
    """Columns named by numbers, such as `5` or `5 stars`, pay those. Others pay 1, 2, 3, ..."""
    if not isinstance(columns, list):
        return columns
    names = [text(column) for column in columns]
    if len(set(names)) < len(names):
        raise ValueError("the same column is named twice; name different ones")
    return dict(zip(names, _numbers_of(names) or range(1, len(names) + 1), strict=True))


CountColumns = Annotated[
    dict[Text, Real],
    Field(min_length=2, max_length=limits.OUTCOMES),
    BeforeValidator(_with_rewards),
    WithJsonSchema({"type": ["object", "array"]}),
]


class CountSource(TableSource):
    successes: Text | None = None
    """The column of successes. Beside `arm`, an arm's rows are added up."""
    rate: Text | None = None
    """Or the column of the rate of success."""
    trials: Text | None = None
    """The column of trials."""
    failures: Text | None = None
    """Or, beside `successes`, the column of failures."""
    counts: CountColumns | None = None
    """In place of those: each column of counts, with the reward that it stands for. In a list,
    columns named by numbers are worth those, and others 1, 2, 3 and so on."""
    cumulative: bool = False
    """The counts are running totals, so an arm's last row is its total."""

    group: Text | None = None
    """A column that names real tests."""
    tests: Choice[Literal["earlier", "later"]] | Pair[Probability] | None = None
    """Use the first or the last half of the tests, in the file's order, or those between two shares
    such as [0, 0.8]. Without `group`, each arm counts as a test."""

    can_group_events: ClassVar[bool] = False
    ranks_outcomes: ClassVar[bool] = True  # unlike a fit, to which their rewards are nothing

    @field_validator("counts", mode="before")
    @classmethod
    def _ask_of_a_pair(cls, columns: Any, info: ValidationInfo) -> Any:
        """Two columns with no rewards are as likely to have the better outcome first."""
        is_pair = isinstance(columns, list) and len(columns) == 2
        if (
            is_pair
            and cls.ranks_outcomes
            and not info.data.get("as_is")
            and not _numbers_of(columns)
        ):
            first, second = map(shorten, columns)
            raise ValueError(
                f"either of `{first}` and `{second}` may be the better. If they are successes and "
                "failures, name them as `successes` and `failures` (--successes, --failures), or "
                f"give their rewards, as in `counts: {{{first}: 1, {second}: 0}}` (--values 1,0). "
                f"If `{first}` pays 1 and `{second}` 2, add {option('as_is')}"
            )
        return columns

    def check(self) -> None:
        super().check()
        if isinstance(self.tests, list) and self.tests[0] >= self.tests[1]:
            raise mistake("the first share must be below the second", "tests")
        if self.group and self.is_log and (self.wide or not self.can_group_events):
            raise mistake("`group` needs counts; add up each test's events first", "group")
        shapes = [
            key for key in ("successes", "rate", "counts", "reward", "wide") if getattr(self, key)
        ]
        if len(shapes) != 1:
            raise mistake(
                "name the columns in one way: `successes` or `rate`, with `trials`; `successes` "
                "and `failures`; `counts`; or for a log, `arm` and `reward`, or `wide`",
                *shapes[1:2],
            )
        if self.failures:
            self.need_together("failures", "successes")
            self.need_one("trials", "failures")
        elif shapes[0] in ("successes", "rate"):
            self.need_together(shapes[0], "trials")
        elif self.trials:
            raise mistake("`trials` goes with `successes`; add that, or remove this", "trials")
        if self.cumulative and self.is_log:
            raise mistake("goes with counts, such as `successes` and `trials`", "cumulative")
        if len({column.lower() for column in self.count_columns}) < len(self.count_columns):
            raise mistake("the same column is named twice; name different ones")

    @property
    def count_columns(self) -> list[str]:
        named = self.successes, self.rate, self.trials, self.failures
        return [*filter(None, self.counts or named)]

    @property
    def has_own_values(self) -> bool:
        """Whether the outcomes' rewards are more than their places in a list."""
        values = list((self.counts or {}).values())
        return (
            self.is_log or values != list(range(1, len(values) + 1)) or "1" in (self.counts or ())
        )

    @property
    def shares(self) -> tuple[float, ...] | None:
        """Give the shares of the tests between which to use them, unless all are used."""
        if isinstance(self.tests, str):
            return _HALVES[self.tests]
        return None if self.tests is None else tuple(self.tests)
