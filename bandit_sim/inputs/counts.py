"""Each arm's count of each outcome, from a table in any of the shapes that people keep."""

import math
import re
import warnings
from collections import Counter
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field, WithJsonSchema

from bandit_sim import limits
from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.beta_order import by_outcome
from bandit_sim.errors import DataWarning, InputError, shorten
from bandit_sim.inputs import totals
from bandit_sim.inputs.numbers import read_number
from bandit_sim.inputs.settings import Choice, Pair, Probability, Real, Text, mistake, text
from bandit_sim.inputs.sources import Events, TableSource, keep_arms, read_prices
from bandit_sim.inputs.table import Table

_HALVES = {"earlier": (0.0, 0.5), "later": (0.5, 1.0)}


def _with_rewards(columns: Any) -> Any:
    """Columns named by numbers, such as `5` or `5 stars`, pay those. Others pay 1, 2, 3, ..."""
    if not isinstance(columns, list):
        return columns
    names = [text(column) for column in columns]
    if len(set(names)) < len(names):
        raise ValueError("the same column is named twice; name different ones")
    numbers = [read_number(re.sub(r"(?<=\d)[ _]?[^\W\d]+$", "", name)) for name in names]
    is_numbered = not any(map(math.isnan, numbers))
    if len(names) == 2 and not is_numbered:
        warnings.warn(
            f"counts: `{shorten(names[1])}` is taken to pay more than `{shorten(names[0])}`; if "
            "they are `successes` and `failures`, name them so, or else give each its reward",
            DataWarning,
            stacklevel=1,
        )
    return dict(zip(names, numbers if is_numbered else range(1, len(names) + 1), strict=True))


CountColumns = Annotated[
    dict[Text, Real],
    Field(min_length=2, max_length=limits.OUTCOMES),
    BeforeValidator(_with_rewards),
    WithJsonSchema({"type": ["object", "array"]}),
]


class Counts(NamedTuple):
    counts: Floats  # [arm, outcome]
    values: tuple[float, ...] | None  # of the outcomes, unless they are failure and success
    labels: list[str]  # empty if the table names none
    prices: Floats | None
    groups: Ints | None
    table: Table  # each arm's first row

    @classmethod
    def of_events(cls, events: Events, values: Any, prices: Floats | None) -> "Counts":
        arms, labels, rewards, table = events
        counts = np.column_stack([np.bincount(arms, rewards == value) for value in values]).astype(
            float
        )
        firsts = table.keep(np.unique(arms, return_index=True)[1])
        listed = None if list(values) == [0, 1] else tuple(values)
        return cls(counts, listed, labels, prices, None, firsts)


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

    group: Text | None = None
    """A column that names real tests."""
    tests: Choice[Literal["earlier", "later"]] | Pair[Probability] | None = None
    """Use the first or the last half of the tests, in the file's order, or those between two shares
    such as [0, 0.8]. Without `group`, each arm counts as a test."""

    can_group_events: ClassVar[bool] = False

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

    def read_counts(self, label: str | None = None, price: str | None = None) -> Counts:
        return self.split(self._count_events(price) if self.is_log else self._read(label, price))

    def split(self, read: Counts) -> Counts:
        """Keep only the arms of the `tests` that are wanted."""
        if self.tests is None:
            return read
        start, stop = _HALVES[self.tests] if isinstance(self.tests, str) else self.tests
        test = np.arange(len(read.counts)) if read.groups is None else read.groups
        first, last = (math.floor(share * (test.max() + 1) + 1e-9) for share in (start, stop))
        if first == last:
            raise InputError(f"{self.file}: `tests` leaves none; widen it")
        rows = np.flatnonzero((first <= test) & (test < last))
        return Counts(
            counts=read.counts[rows],
            values=read.values,
            labels=[read.labels[row] for row in rows] if read.labels else [],
            prices=None if read.prices is None else read.prices[rows],
            groups=None if read.groups is None else read.groups[rows] - first,
            table=read.table.keep(rows),
        )

    def _read(self, label: str | None, price: str | None) -> Counts:
        group = self.group
        name = self.arm if isinstance(self.arm, str) else label
        table, rows = self.read([*filter(None, [name, price, group]), *self.count_columns])
        table = keep_arms(table, rows, self._totals(table, rows), name)
        counts = self._numbers(table)
        arms: Ints = np.arange(len(counts))
        codes, names = table.categories(name) if name else (arms, [])
        groups = table.categories(group)[0] if group else None
        if self.arm:
            arms = codes if groups is None else groups * len(names) + codes
            arms = np.unique(arms, return_inverse=True)[1]
            counts = np.column_stack([np.bincount(arms, column) for column in counts.T])
        firsts = np.unique(arms, return_index=True)[1]
        labels = [names[code] for code in codes[firsts]] if name else []
        for twin, times in Counter(labels if groups is None else ()).most_common(1):
            problem = f"{times} rows are called `{shorten(twin)}`, and each counts as an arm"
            if times > 1:
                table.warn(arms == labels.index(twin), f"{problem}; to add them up, use `arm`")
        return Counts(
            counts=counts,
            values=tuple(self.counts.values()) if self.counts else None,
            labels=labels,
            prices=read_prices(table, price, arms) if price else None,
            groups=None if groups is None else groups[firsts],
            table=table.keep(firsts),
        )

    def _count_events(self, price: str | None) -> Counts:
        events, prices = self.read_priced_events(price, self.group)
        if self.group:  # an arm of one test is not the arm of that name in another
            cells = events.table.categories(self.group)[0] * len(events.labels) + events.arms
            events = events._replace(arms=np.unique(cells, return_inverse=True)[1], labels=[])
        values = np.unique(events.rewards)
        if len(values) > limits.OUTCOMES:
            raise mistake(f"takes over {limits.OUTCOMES:,} values; round it first", "reward")
        is_binary = np.isin(values, (0, 1)).all()
        read = Counts.of_events(events, (0, 1) if is_binary else values.tolist(), prices)
        return read._replace(groups=read.table.categories(self.group)[0]) if self.group else read

    def _numbers(self, table: Table) -> Floats:
        names = self.count_columns
        columns = table.numbers(*names, whole=names if self.counts else names[1:])
        for name, column in zip(names, columns, strict=True):
            problem = "is not a count (from 0 to 1e15); correct it"
            table.require(name, (column >= 0) & (column <= limits.COUNT), problem)
        if self.counts:
            return np.column_stack(columns)
        successes = columns[0]
        trials = successes + columns[1] if self.failures else columns[1]
        codes, texts, _ = table.columns[names[0]]
        has_sign = np.strings.endswith(texts, "%")[codes]
        if self.rate:
            unsigned = (successes > 1) | ("%" in self.rate) & (successes > 0)
            table.require(self.rate, has_sign | ~unsigned, "may be a percentage; write 5% or 0.05")
            exact = successes * trials
            successes = np.where(np.isclose(exact, exact.round(), 1e-9), exact.round(), exact)
        else:
            table.require(names[0], ~has_sign, "is not a count; name this column as `rate`")
            table.warn(
                successes % 1 > 0, f"`{names[0]}` is fractional, and is counted as it stands"
            )
        problem = f"is more than `{self.trials}`; correct it, or swap the two columns"
        table.require(names[0], successes <= trials, problem)
        return by_outcome(successes, trials - successes)

    def _totals(self, table: Table, rows: Flags) -> Flags:
        """A row is left out if it is called a total, or looks like one and is a sum. Either sign
        alone is told, unless chance explains it."""
        names = self.count_columns[1:] if self.rate else self.count_columns
        counts = np.nan_to_num(np.column_stack(table.readings(names, names[1:])[0]))
        by_chance = counts.clip(0, 1e15)[:, :4].prod(axis=1) < 10 * len(counts) ** 2
        is_sum = np.zeros(len(counts), bool)
        if table.hints.any() or not by_chance.all():  # or else no sum would tell, and they are slow
            is_sum = totals.sums(counts, table.hints)
        is_total = is_sum & (table.hints > 0)
        others = counts[~is_total]
        for end in (0, -1) if len(others) > 2 and not self.rate else ():
            unlikely = others[end].all() and (len(others) > 3 or others[end].max() >= 30)
            if unlikely and rows[~is_total][end] and (2 * others[end] == others.sum(0)).all():
                raise InputError(
                    f"{self.file}:{table.lines[~is_total][end]}: this row is the sum of the "
                    "others; remove it or, if it is no total, move it among them"
                )
        doubtful = (table.hints == totals.MENTION) | (is_sum & ~by_chance & (len(names) > 1))
        problem = "this row may be a total, but is kept; if it is one, drop it with `where`"
        table.warn(rows & doubtful & ~is_total, problem)
        return is_total
