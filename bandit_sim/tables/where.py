"""Row filters such as `AB > 500`. They are matched by a pattern, and never evaluated."""

import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bandit_sim.base.arrays import Flags
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.numbers import read_number
from bandit_sim.tables import totals
from bandit_sim.tables.columns import UNSAVED
from bandit_sim.tables.table import Table

_EQUALITIES = {"!=": operator.ne, "==": operator.eq, "=": operator.eq}
_SIGNS = {"<=": operator.le, ">=": operator.ge, **_EQUALITIES, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(rf"([^<>=!]*[^<>=!\s])\s*({'|'.join(_SIGNS)})\s*([^<>=\s].*)")
_YEAR_LAST = r"^(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b"
_IN_WORDS = r"(?i)(?:\d\d?[ -][a-z]{3,9}\.?|[a-z]{3,9}\.? \d\d?),?[ -]\d{4}\b"
_MONTH_FIRST, _DAY_FIRST = r"\3-\1-\2", r"\3-\2-\1"


class Condition(NamedTuple):
    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        match = _CONDITION.fullmatch(text)
        if not match or re.search(r"\s(and|or|&+|\|+)\s.*[<>=]", match[3], re.IGNORECASE):
            raise ValueError(
                f"`{shorten(text)}` is not one condition such as `views >= 100`; "
                "give several as a list (or repeat --where), and all must hold"
            )
        condition = cls(match[1], match[2], match[3].strip("'\""))
        if condition.sign not in _EQUALITIES and condition.kind == "text":
            raise ValueError(
                f"`{shorten(condition.value)}` cannot be ordered; write a number in full, "
                "such as 10000, or a date such as 2019-06-20"
            )
        return condition

    @property
    def number(self) -> float:
        number = read_number(self.value)
        return read_number(self.value, ",") if math.isnan(number) else number

    @property
    def kind(self) -> str:
        if not math.isnan(self.number):
            return "number"
        readings = (_dates([self.value], order)[0] for order in (_MONTH_FIRST, _DAY_FIRST))
        return "date" if any(map(pd.notna, readings)) else "text"

    def outcomes(self, table: Table) -> list[tuple[Flags, Flags]]:
        """Give the rows that pass and those that can be read, for each likely reading."""
        compare, (codes, texts, _) = _SIGNS[self.sign], table.columns[self.column]
        if self.kind == "text":
            return [(compare(np.strings.lower(texts), self.value.lower())[codes], codes >= 0)]
        if self.kind == "number":
            readings = table.readings([self.column], whole=())
            return [(compare(values, self.number), ~np.isnan(values)) for (values,) in readings]
        found = []
        for order in (_MONTH_FIRST, _DAY_FIRST):
            if pd.notna(limit := _dates([self.value], order)[0]):
                dates = _dates(texts.tolist(), order)
                dates = dates if ":" in self.value else dates.normalize()
                found.append((compare(dates, limit)[codes], dates.notna()[codes]))
        most = max(read.sum() for _, read in found)
        return [(passes, read) for passes, read in found if read.sum() == most]


def _dates(texts: Sequence[str], order: str) -> pd.DatetimeIndex:
    """Read dates. Any that has an offset is taken in UTC."""
    cells = pd.Series(texts, dtype=object).str.replace(_YEAR_LAST, order, regex=True)
    cells = cells.str.replace(r" ?(UTC|GMT)$", "", regex=True)
    in_digits = cells.where(cells.str.match(r"\d{4}[/.-]\d\d?[/.-]\d"))
    in_words = cells.where(cells.str.match(_IN_WORDS))
    dates = pd.to_datetime(in_digits, format="ISO8601", errors="coerce", utc=True)
    others = pd.to_datetime(in_words, format="mixed", errors="coerce", utc=True)
    return pd.DatetimeIndex(dates.dt.as_unit("us").fillna(others.dt.as_unit("us")))


def rows_where(table: Table, conditions: Sequence[Condition]) -> Flags:
    """A missing cell passes only `!=`. A cell in doubt matters only if its row might be kept."""
    keep, doubts = np.ones(len(table), bool), []
    for condition in conditions:
        is_unsaved = table.columns[condition.column].holds([UNSAVED])
        table.require(condition.column, ~is_unsaved | (table.hints == totals.NAMED), "")
        (passes, read), *others = condition.outcomes(table)
        if condition.sign == "!=" and condition.kind == "text" and passes.all():
            raise InputError(
                f"{table.path}: `{' '.join(condition)}` leaves out no row, as no cell holds that; "
                "write it as the cells do, or remove it"
            )
        unread = ~read & ~table.is_missing(condition.column) & (condition.sign not in _EQUALITIES)
        two_ways = np.any([passes != other for other, _ in others], axis=0) & read
        fix = "write dates as 2019-06-20" if condition.kind == "date" else "set `decimal`"
        doubts.append((condition.column, unread, f"is not a {condition.kind}; correct it"))
        doubts.append((condition.column, two_ways, f"can be read in two ways; {fix}"))
        keep &= passes | unread | two_ways
        if not keep.any():
            raise InputError(f"{table.path}: no row is left by `{' '.join(condition)}`; loosen it")
    for column, in_doubt, problem in doubts:
        table.require(column, ~(in_doubt & keep), problem)
    return keep
