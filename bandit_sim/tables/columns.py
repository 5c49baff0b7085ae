"""A column's cells, as texts and as numbers."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags, Floats
from bandit_sim.base.numbers import read_number

BLANK = "(blank)"  # as a setting names an empty cell
MISSING = ("", BLANK, "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "-", "--")
NO_OUTCOME = (*MISSING, "na", "<NA>", "\\N", ".")
UNSAVED = "=..."  # stands in the cell of a formula that a workbook has no value for
MERGED = " (merged)"  # follows a number that a workbook shows once for several rows

_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_AT_ONCE = 10_000  # cells


class Percentage(float):
    """A number that a workbook shows as a percentage."""

    def __str__(self) -> str:
        return f"{100 * self:.15g}%"


class PerCent(float):
    """A number that a workbook shows with a per cent sign, but not times a hundred."""

    def __str__(self) -> str:
        return f"{float(self):.15g}%"


class Merged(NamedTuple):
    """A merged cell's number, in a row after its first. It may name a row, but not be counted."""

    number: float


class Column(NamedTuple):
    """Row i holds cell codes[i]. Logs repeat a few cells, so each is read only once a chunk."""

    codes: NDArray[np.int32]
    texts: NDArray[Any]
    typed: Floats  # NaN unless the file itself holds the cell as a number

    @classmethod
    def of(cls, cells: pd.Series, is_text: bool, is_outcome: bool = False) -> "Column":
        codes, distinct = pd.factorize(cells)
        if getattr(distinct.dtype, "numpy_dtype", distinct.dtype) in (np.float32, np.float16):
            shortest = distinct.to_numpy(np.float32).astype(str)  # so that its 0.1 is our 0.1
            distinct = pd.Index(shortest.astype(float))
        found = np.append(distinct.to_numpy(object), "")  # for the cells that hold nothing
        typed = np.full(len(found), math.nan)
        for place, cell in () if is_text else enumerate(found):
            if isinstance(cell, Merged):
                cell = found[place] = f"{cell.number}{MERGED}" if is_outcome else cell.number
            if isinstance(cell, Number | np.bool_):
                typed[place] = cell
        texts = np.strings.strip(found.astype(np.dtypes.StringDType()))
        return cls((codes % len(found)).astype(np.int32), texts, typed)

    @classmethod
    def of_unused(cls, cells: pd.Series, is_text: bool) -> "Column":
        """Take a column that is only glanced at, and so may hold bytes or another encoding."""
        codes, distinct = pd.factorize(cells)
        found = [one if isinstance(one, Number) else legible(one) for one in distinct.tolist()]
        return cls.of(pd.Series([*found, None], dtype=object), is_text).keep(codes)

    @classmethod
    def end_to_end(cls, pieces: Sequence["Column"]) -> "Column":
        firsts = np.cumsum([0, *(len(piece.texts) for piece in pieces[:-1])], dtype=np.int32)
        for piece, first in zip(pieces, firsts, strict=True):
            np.add(piece.codes, first, out=piece.codes)
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))

    def keep(self, rows: Any) -> "Column":
        return self._replace(codes=self.codes[rows])

    def holds(self, texts: Collection[str]) -> Flags:
        """Find the rows that hold exactly one of these texts."""
        return np.any([self.texts == text for text in texts], axis=0)[self.codes]

    def matches(self, words: Collection[str], mark: str) -> Flags:
        """Find the rows that hold one of these words, in any case, or the number that it spells."""
        return self._matches(words, mark)[self.codes]

    def scored(self, scores: Mapping[str, float], mark: str) -> "Column":
        """Give each of these words its number, and its number's text."""
        texts, typed = self.texts.copy(), self.typed.copy()
        for word, score in scores.items():
            cells = self._matches([word], mark)
            texts[cells], typed[cells] = f"{score:g}", score
        return Column(self.codes, texts, typed)

    def without_currency(self) -> "Column":
        """Drop the sign of a currency, if all the cells that have one have the same."""
        signs = set("$\u20ac\u00a3\u00a5") & set(joined(self.texts))
        if len(signs) != 1:
            return self
        return self._replace(
            texts=np.strings.strip(np.strings.replace(self.texts, signs.pop(), ""))
        )

    def numbers(self, mark: str) -> Floats:
        """Read each row under this decimal mark. A cell that is no number gives NaN."""
        return self._numbers(mark)[self.codes]

    def begins_with_number(self, mark: str) -> bool:
        """Judge by the first cell, since to try every word is slow."""
        first = self.codes[:1]
        return not np.isnan(Column(0 * first, self.texts[first], self.typed[first]).numbers(mark))

    def _matches(self, words: Collection[str], mark: str) -> Flags:
        numbers = self._numbers(mark)
        found = np.isin(numbers, [read_number(word) for word in words])
        are_words = np.isnan(numbers) | np.strings.isalpha(self.texts)
        spellings = {"" if word == BLANK else word.lower() for word in words} | {*words}
        found[are_words] = [
            " ".join(text.lower().split()) in spellings for text in self.texts[are_words]
        ]
        return found

    def _numbers(self, mark: str) -> Floats:
        values = self.typed.copy()
        for start in range(0, len(values), _AT_ONCE):
            part, texts = values[start : start + _AT_ONCE], self.texts[start : start + _AT_ONCE]
            rest = np.isnan(part) & (texts != "")
            if mark == "." or (np.strings.find(texts, ".") < 0).all():
                with suppress(ValueError):  # most numbers are spelled plainly
                    part[rest] = np.strings.replace(texts[rest], mark, ".").astype(float)
            rest = np.isnan(part)
            part[rest] = [_TRUTH.get(one.lower(), read_number(one, mark)) for one in texts[rest]]
        return np.where(np.abs(values) <= limits.MAGNITUDE, values, math.nan)


def legible(cell: object) -> str:
    """Put a question mark for each byte that was not text."""
    return str(cell).encode(errors="replace").decode()


def joined(cells: Any) -> str:
    """Run cells together, so that one quick search shows whether any needs a closer look."""
    values = np.asarray(cells, object).tolist()
    try:
        return "".join(values)
    except TypeError:  # some are blank, or numbers
        return "".join(map(str, values))
