"""Each arm's count of each outcome, from a table in any of the shapes that people keep."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags, Floats, Ints, by_outcome
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.settings import Mistakes, mistake
from bandit_sim.tables import shapes, totals
from bandit_sim.tables.account import counted, option
from bandit_sim.tables.arms import (
    check_spellings,
    chosen_rows,
    first_of_each,
    labelled_rows,
    labels_of,
    named_rows,
    read_prices,
)
from bandit_sim.tables.columns import Column
from bandit_sim.tables.logs import Events, read_log
from bandit_sim.tables.periods import NO_ADJUSTMENT, Adjustment, Cells
from bandit_sim.tables.sources import CountSource
from bandit_sim.tables.table import Table


class Counts(NamedTuple):
    counts: Floats  # [arm, outcome]
    values: tuple[float, ...] | None  # of the outcomes, unless they are failure and success
    labels: list[str]  # empty if the table names none
    prices: Floats | None
    groups: Ints | None
    table: Table
    arms: Ints  # of each of the table's rows
    noun: str = "trial"  # what is counted
    cells: Cells | None = None  # if a period or a propensity is allowed for

    @classmethod
    def of_events(cls, log: Events, values: Sequence[float], by: Adjustment) -> "Counts":
        """The values must be increasing."""
        counts = np.column_stack([log.sums(log.rewards == value) for value in values])
        listed = None if list(values) == [0, 1] else tuple(values)
        read = cls(counts, listed, log.labels, log.prices, None, log.table, log.arms, "event")
        if not any(by):
            return read
        outcomes = np.searchsorted(values, log.rewards), len(values)
        return read._replace(cells=Cells.of_events(log.table, by, log.arms, *outcomes, log.weights))

    @property
    def trials(self) -> Floats:
        """By arm: those that were made, even where `counts` are effective ones."""
        if self.cells is None:
            return self.counts.sum(axis=1)
        return np.bincount(self.cells.arms, self.cells.trials).astype(float)

    @property
    def tests(self) -> Ints:
        """The test of each arm. A table with no groups is one test."""
        return np.zeros(len(self.counts), np.int64) if self.groups is None else self.groups

    def leave_out(self, arms: Flags, reason: str) -> "Counts":
        """Drop these arms, and put their rows in the table's account."""
        if not arms.any():
            return self
        kept, rows = np.flatnonzero(~arms), arms[self.arms]
        return self._replace(
            counts=self.counts[kept],
            labels=[self.labels[arm] for arm in kept] if self.labels else [],
            prices=None if self.prices is None else self.prices[kept],
            groups=None if self.groups is None else self.groups[kept],
            table=self.table.leave_out(rows, reason),
            arms=np.searchsorted(kept, self.arms[~rows]),
            cells=self.cells and self.cells.keep(~arms[self.cells.arms]),
        )

    def of_tests(self, shares: Sequence[float] | None) -> "Counts":
        """Keep the tests between these two shares of them. Without groups, an arm is a test."""
        if shares is None:
            return self
        test = np.arange(len(self.counts)) if self.groups is None else self.groups
        first, last = (math.floor(share * (test.max() + 1) + 1e-9) for share in shares)
        if first == last:
            raise InputError(f"{self.table.path}: `tests` leaves none; widen it")
        kept = self.leave_out((test < first) | (test >= last), "outside `tests`")
        return kept if kept.groups is None else kept._replace(groups=kept.groups - first)

    @property
    def read(self) -> str:
        """Say in one line what was read."""
        amount = f"{counted(self.trials.sum(), self.noun)} on {counted(len(self.counts), 'arm')}"
        if self.groups is not None:
            amount += f" in {counted(len(np.unique(self.groups)), 'test')}"
        if self.cells:
            amount += f", worth {self.counts.sum():,.0f} when {self.cells.words}"
        return self.table.account.words(amount)


def read_counts(
    source: CountSource,
    label: str | None = None,
    price: str | None = None,
    by: Adjustment = NO_ADJUSTMENT,
) -> Counts:
    if not source.is_log:
        return _read_rows(source, label, price, by).of_tests(source.shares)
    return _count_events(source, read_log(source, price, source.group, by), by)


def read_cells(source: CountSource, by: Adjustment) -> tuple[Counts, bool]:
    """Read just enough to see whether an adjustment matters, and say whether the rewards are
    amounts. Those count only as high or low."""
    if not source.is_log:
        return read_counts(source, by=by), False
    log = read_log(source, None, source.group, by)
    if are_amounts := len(pd.unique(log.rewards)) > limits.RATINGS:
        log = log._replace(rewards=(log.rewards > np.median(log.rewards)).astype(float))
    return _count_events(source, log, by), are_amounts


def _count_events(source: CountSource, log: Events, by: Adjustment) -> Counts:
    values = np.sort(pd.unique(log.rewards))
    if any(by) and len(values) > limits.RATINGS:
        raise refusal_of_amounts(by)
    if len(values) > limits.OUTCOMES:
        raise mistake(f"takes over {limits.OUTCOMES:,} values; round it first", "reward")
    listed = [0, 1] if np.isin(values, (0, 1)).all() else values.tolist()
    if not source.group:
        return Counts.of_events(log, listed, by).of_tests(source.shares)
    groups = log.table.groups(source.group)
    arms = _within(groups, log.arms)
    read = Counts.of_events(log._replace(arms=arms, labels=[]), listed, by)
    return read._replace(groups=first_of_each(arms, groups)).of_tests(source.shares)


def refusal_of_amounts(by: Adjustment) -> Mistakes:
    problem = "serves rates and ratings, but these rewards are amounts; remove it"
    return mistake(problem, "period" if by.period else "propensity")


def _within(groups: Ints | None, arms: Ints) -> Ints:
    """Number the arms anew, since an arm of one test is not the arm of that name in another."""
    if groups is None:
        return arms
    return np.unique(groups * (arms.max() + 1) + arms, return_inverse=True)[1]


def _read_rows(source: CountSource, label: str | None, price: str | None, by: Adjustment) -> Counts:
    name = source.arm if isinstance(source.arm, str) else label
    if source.cumulative and not name:
        raise mistake("needs `arm`, the column that says whose total a row is", "cumulative")
    table = _rows_of_counts(source, name, [price, source.group, *by])
    counts = _numbers(source, table)
    groups = table.groups(source.group) if source.group else None
    labels = labels_of(table, name)
    namesakes = _within(groups, pd.factorize(np.array(labels, object))[0]) if labels else None
    arms = np.arange(len(table))
    if namesakes is not None and source.cumulative and any(by):
        counts, arms = _increments(source, table, namesakes, counts), namesakes
    elif namesakes is not None and source.cumulative:
        is_last = _last_rows(source, table, namesakes, counts)
        table = table.leave_out(~is_last, "of earlier running totals")
        counts, arms = counts[is_last], namesakes[is_last]
        labels = [label for label, is_kept in zip(labels, is_last, strict=True) if is_kept]
        groups = None if groups is None else groups[is_last]
    elif namesakes is not None:
        shapes.ask_of_running_totals(table, namesakes, counts)
        if source.arm:
            arms = namesakes
            check_spellings(table, *table.categories(str(name)))
        elif groups is None:
            _check_twins(table, labels, name)
    firsts = first_of_each(arms, np.arange(len(arms)))
    return Counts(
        counts=np.column_stack([np.bincount(arms, column) for column in counts.T]),
        values=tuple(source.counts.values()) if source.counts else None,
        labels=[labels[row] for row in firsts] if labels else [],
        prices=read_prices(table, price, arms) if price else None,
        groups=None if groups is None else groups[firsts],
        table=table,
        arms=arms,
        cells=Cells.of_rows(table, by, arms, counts) if any(by) else None,
    )


def _rows_of_counts(source: CountSource, name: str | None, others: list[str | None]) -> Table:
    columns = source.count_columns
    table, kept = source.read(columns, source.group or name, [name, *others], bool(source.counts))
    is_total = totals.among_counts(table, kept, columns[1:] if source.rate else columns, name)
    table = chosen_rows(table, kept, is_total)
    if source.missing:
        mark = table.decimals[0]
        missing = np.any([table.columns[one].matches(source.missing, mark) for one in columns], 0)
        if missing.all():
            raise mistake("is in every row, so that none is left", "missing")
        table = table.leave_out(missing, "with a `missing` count", "")
    if name is None:
        return table
    return (
        named_rows(table, name)
        if source.arm and _recur(table, name)
        else labelled_rows(table, name)
    )


def _recur(table: Table, name: str) -> bool:
    """Say whether some arm has more than one row."""
    arms = table.categories(name)[0][~table.is_missing(name)]
    return len(np.unique(arms)) < len(arms)


def _check_twins(table: Table, labels: list[str], name: str | None) -> None:
    """A few namesakes are to be expected. If all names recur alike, rows may be parts of arms."""
    times = Counter(labels)
    ((twin, most),) = times.most_common(1)
    seen, line = f"{most} rows are called `{shorten(twin)}`", table.lines[labels.index(twin)]
    if name and len(times) > 1 and max(2, most / 2) <= min(times.values()):
        reading = f"they are parts of one arm, name the column as {option('arm', shorten(name))}"
        table.ask(line, seen, reading, "each row is an arm")
    elif most > 1:
        table.caution(f"{seen}, and each counts as an arm; to add them up, use `arm`", line)


def _last_rows(source: CountSource, table: Table, arms: Ints, counts: Floats) -> Flags:
    """Find the row of each arm's latest running total, which is its first if all totals fall."""
    by_arm = pd.Series(counts.sum(axis=1)).groupby(arms)
    steps = by_arm.diff().to_numpy()
    if (steps < 0).any() and not (steps > 0).any():
        table.caution("the running totals fall from row to row, so each arm's first is its latest")
        return by_arm.cumcount().to_numpy() == 0
    problem = (
        "is below this arm's row before, as no running total is; sort the rows by date, or if "
        "each segment has its own totals, choose one with `where`"
    )
    table.require(source.count_columns[-1], ~(steps < -1e-6), problem)
    return by_arm.cumcount(ascending=False).to_numpy() == 0


def _increments(source: CountSource, table: Table, arms: Ints, counts: Floats) -> Floats:
    """Give what each row adds to its arm's running totals."""
    is_last = _last_rows(source, table, arms, counts)
    falls = is_last[first_of_each(arms, np.arange(len(arms)))].all()
    added = counts - pd.DataFrame(counts).groupby(arms).shift(-1 if falls else 1, fill_value=0)
    problem = "leaves its period with fewer than no successes or failures; correct it"
    table.require(source.count_columns[0], (added.to_numpy() > -1e-6).all(axis=1), problem)
    return added.to_numpy().clip(0)


def _numbers(source: CountSource, table: Table) -> Floats:
    names = source.count_columns
    fix = " (to 0, if there were none), or list it in `missing` to leave its row out"
    columns = table.numbers(*names, whole=names if source.counts else names[1:], fix=fix)
    for name, column in zip(names, columns, strict=True):
        problem = "is not a count (from 0 to 1e15); correct it"
        table.require(name, (column >= 0) & (column <= limits.COUNT), problem)
    if source.counts:
        return np.column_stack(columns)
    successes = columns[0]
    trials = successes + columns[1] if source.failures else columns[1]
    codes, texts, typed = table.columns[names[0]]
    has_sign = np.strings.endswith(texts, "%")[codes]
    if source.rate:
        unsigned = (successes > 1) | ("%" in source.rate) & (successes > 0)
        table.require(source.rate, has_sign | ~unsigned, "may be a percentage; write 5% or 0.05")
        shown = Column(codes, texts, np.full(len(texts), math.nan)).numbers(".")
        exact = np.where(has_sign & ~np.isnan(typed[codes]), shown, successes) * trials
        successes = np.where(np.isclose(exact, exact.round(), 1e-9), exact.round(), exact)
    else:
        table.require(names[0], ~has_sign, "is not a count; name this column as `rate`")
        if 0 < successes.max() < 1 and trials.min() >= 10:
            reading = f"it holds rates, name it as {option('rate', shorten(names[0]))}"
            seen = f"`{shorten(names[0])}` is below 1 in every row"
            table.ask(table.lines[0], seen, reading, "those are fractions of a success")
        table.warn(successes % 1 > 0, f"`{names[0]}` is fractional, and is counted as it stands")
    problem = f"is more than `{source.trials}`; correct it, or swap the two columns"
    table.require(names[0], successes <= trials, problem)
    return by_outcome(successes, trials - successes)
