"""A table's counts by period and propensity, and the unused columns that may hold those."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.errors import shorten
from bandit_sim.tables.account import counted
from bandit_sim.tables.arms import first_of_each
from bandit_sim.tables.columns import MISSING, UNSAVED, Column
from bandit_sim.tables.table import Table

LEVEL = 0.001  # of the tests that shares and rates move
_FEW_EVENTS = 10  # a period

_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]")
_TIME = re.compile(
    r"(.* )?(day|date|week|weekday|month|quarter|year|hour|period|wave|batch|round|step|timestamp"
    r"|datetime|ts|dt)( (id|no|number|index|start|starting|ending|of \w+))?|t"
)
_OF_THE_OUTCOME = re.compile(
    r"\b((purchas|conver|order|click|pay|churn|cancel|exit|clos|finish|complet|discharg|renew"
    r"|return|follow|updat|birth|respon|relaps|resol)\w*|paid|death|died|end|ended|last|until"
    r"|since|to|per|dob)\b"
)
_PROPENSITY = re.compile(r"propensit|pscore")
_MAY_BE_PROPENSITY = re.compile(r"prob|chance|share|alloc|assign|split|traffic|\b(p|pi)\b")


class Adjustment(NamedTuple):
    """The columns that a comparison allows for."""

    period: str | None = None
    propensity: str | None = None


NO_ADJUSTMENT = Adjustment()


class Cells(NamedTuple):
    """Each cell has the counts of one arm, in one period, at one propensity."""

    arms: Ints
    periods: Ints  # from 0, in order of time
    propensities: Floats
    counts: Floats  # [cell, outcome]
    by: Adjustment
    periods_in_words: str

    @classmethod
    def of_rows(cls, table: Table, by: Adjustment, arms: Ints, counts: Floats) -> "Cells":
        periods, words = _periods(table, by.period, arms, counts.sum(axis=1))
        return cls(arms, periods, read_propensities(table, by.propensity), counts, by, words)

    @classmethod
    def of_events(
        cls,
        table: Table,
        by: Adjustment,
        arms: Ints,
        outcomes: Ints,
        kinds: int,
        weights: Floats | None,
    ) -> "Cells":
        """Each event has one of so many `kinds` of outcome."""
        periods, words = _periods(table, by.period, arms, weights)
        propensities = read_propensities(table, by.propensity)
        cells = pd.factorize(periods * (arms.max() + 1) + arms)[0]
        cells = pd.factorize(pd.factorize(propensities)[0] * len(arms) + cells)[0]
        counts = np.bincount(cells * kinds + outcomes, weights, (cells.max() + 1) * kinds)
        firsts = first_of_each(cells, np.arange(len(cells)))
        places = arms[firsts], periods[firsts], propensities[firsts]
        return cls(*places, counts.reshape(-1, kinds).astype(float), by, words)

    @property
    def trials(self) -> Floats:
        return self.counts.sum(axis=1)

    def keep(self, cells: Flags | Ints) -> "Cells":
        """Give these cells, with their arms and periods numbered anew."""
        arms, periods = (np.unique(one[cells], return_inverse=True)[1] for one in self[:2])
        kept = self.propensities[cells], self.counts[cells]
        return Cells(arms, periods, *kept, self.by, self.periods_in_words)

    @property
    def words(self) -> str:
        weighted = [f"weighted by `{shorten(self.by.propensity)}`"] * bool(self.by.propensity)
        compared = [f"compared within {self.periods_in_words}"] * bool(self.by.period)
        return " and ".join([*weighted, *compared])


def read_propensities(table: Table, name: str | None) -> Floats:
    if name is None:
        return np.ones(len(table))
    (propensities,) = table.numbers(name)
    problem = "is not a probability above 0, as that of an arm which was shown is; correct it"
    table.require(name, (propensities > 1e-30) & (propensities <= 1), problem)
    return propensities


def _periods(table: Table, name: str | None, arms: Ints, trials: Floats | None) -> tuple[Ints, str]:
    """Times so fine that most have one arm, as timestamps are, are joined into stretches."""
    if name is None:
        return np.zeros(len(table), np.int64), ""
    is_blank = table.columns[name].holds([*MISSING, UNSAVED])
    table.require(name, ~is_blank, "names no period; fill it in, or remove the row")
    periods = _in_order(table.columns[name], table.decimals[0])
    sizes, first_arms = np.bincount(periods, trials), first_of_each(periods, arms)
    is_mixed = np.bincount(periods, arms != first_arms[periods]) > 0
    if sizes.mean() >= _FEW_EVENTS or 2 * sizes[is_mixed].sum() >= sizes.sum():
        return periods, f"{counted(len(sizes), 'period')} of `{shorten(name)}`"
    joined = stretches(sizes, round(sizes.sum() ** (1 / 3)) + 1)
    return joined[periods], f"{joined.max() + 1:,} stretches of `{shorten(name)}`"


def _in_order(column: Column, mark: str) -> Ints:
    """Number each row's time. Numbers and dates with the year first are sorted. Any other times go
    by their first rows."""
    if _YEAR_FIRST.match(first := column.texts[column.codes[0]]) and _DATE.match(first):
        places = np.unique(column.texts, return_inverse=True)[1][column.codes]
        return np.unique(places, return_inverse=True)[1]
    if column.begins_with_number(mark) and not np.isnan(numbers := column.numbers(mark)).any():
        return np.unique(numbers, return_inverse=True)[1]
    return pd.factorize(pd.factorize(column.texts.astype(object))[0][column.codes])[0]


def stretches(sizes: Floats | Ints, most: int) -> Ints:
    """Number runs of consecutive periods that have about equally many trials."""
    middles = (sizes.cumsum() - sizes / 2) / max(sizes.sum(), 1e-300)
    return np.unique((middles * most).astype(int), return_inverse=True)[1]


def shares_move(arms: Ints, periods: Ints, trials: Floats | None, level: float = LEVEL) -> bool:
    """Test by Pearson's chi-squared whether the arms' shares differ among 12 stretches of time, or
    among the periods themselves if they are few."""
    sizes, width = np.bincount(periods, trials), arms.max() + 1
    spans = periods if len(sizes) <= 400 else stretches(sizes, 12)[periods]
    seen = np.bincount(spans * width + arms, trials, (spans.max() + 1) * width).reshape(-1, width)
    seen = seen[seen.any(axis=1)][:, seen.any(axis=0)].astype(float)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
    degrees = (len(seen) - 1) * (seen.shape[1] - 1)
    return (
        degrees > 0 and special.chdtrc(degrees, ((seen - expected) ** 2 / expected).sum()) < level
    )


def suspects(table: Table, arms: Ints, are_events: bool) -> Iterator[Adjustment]:
    """Find the unused columns that are plainly a time or a propensity. One with blanks may be
    filled in by the outcome. If each row is one event, an even split is seen without reading
    them."""
    for name, column in table.others().items():
        words = " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
        if not name or _OF_THE_OUTCOME.search(words) or column.holds(MISSING).any():
            continue
        if _TIME.fullmatch(words) or _DATE.match(column.texts[column.codes[0]]):
            if not are_events or _may_be_uneven(arms, _in_order(column, table.decimals[0])):
                yield Adjustment(period=name)
        elif _PROPENSITY.search(words) or _MAY_BE_PROPENSITY.search(words):
            numbers = column.numbers(table.decimals[0])
            if ((numbers > 0) & (numbers <= 1)).all():
                yield Adjustment(propensity=name)


def _may_be_uneven(arms: Ints, first_periods: Ints) -> bool:
    """Judge by the times of the first rows, and by the order of them all."""
    by_place = np.arange(len(arms)) * 12 // len(arms)
    first_arms = arms[: len(first_periods)]
    return shares_move(first_arms, first_periods, None) or shares_move(arms, by_place, None)


def may_be_propensities(cells: Cells) -> bool:
    """The inverses of true ones average to the number of arms, or less if some arm was starved."""
    name, arms = str(cells.by.propensity).lower(), cells.arms.max() + 1
    balance = np.average(1 / cells.propensities, weights=cells.trials) / arms
    return bool(_PROPENSITY.search(name) or 1 / 3 < balance < 1.5)
