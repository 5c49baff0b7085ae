"""Chosen columns of a user's table, as numbers or text, with the line of every row."""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Number
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim import limits
from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.errors import DataWarning, InputError, shorten
from bandit_sim.inputs import totals
from bandit_sim.inputs.document import keyword
from bandit_sim.inputs.numbers import read_number
from bandit_sim.inputs.sheets import Worksheet

_SHOWN = 10  # bad cells named in one error
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MISSING = ("", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "-", "--", "(blank)")


class Column(NamedTuple):
    """Row i holds cell codes[i]. Logs repeat a few cells, so each is read only once a chunk."""

    codes: NDArray[np.int32]
    texts: NDArray[Any]
    typed: Floats  # NaN unless the file itself holds the cell as a number

    @classmethod
    def of(cls, cells: pd.Series, is_text: bool, first_code: int) -> "Column":
        codes, distinct = pd.factorize(cells)
        found = np.append(distinct.to_numpy(object), "")  # for the cells that hold nothing
        typed = np.full(len(found), math.nan)
        if not is_text:
            typed[:] = [cell if isinstance(cell, Number | np.bool_) else None for cell in found]
        texts = np.strings.strip(found.astype(np.dtypes.StringDType()))
        return cls((codes % len(found) + first_code).astype(np.int32), texts, typed)

    def read(self, mark: str) -> Floats:
        values = self.typed.copy()
        for start in range(0, len(values), 10_000):
            part, texts = values[start : start + 10_000], self.texts[start : start + 10_000]
            if mark == ".":
                with suppress(ValueError):  # most numbers are spelled plainly
                    rest = np.isnan(part) & (texts != "")
                    part[rest] = texts[rest].astype(float)
            rest = np.isnan(part)
            part[rest] = [_TRUTH.get(one.lower(), read_number(one, mark)) for one in texts[rest]]
        return np.where(np.abs(values) <= limits.MAGNITUDE, values, math.nan)[self.codes]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, Column]
    lines: NDArray[np.int32]
    hints: NDArray[np.int8]  # by row: how much it looks like a total
    decimals: str  # the decimal marks that the file may be using, the likelier first

    @classmethod
    def read(
        cls, path: Path, sheet: Worksheet, names: Sequence[str], decimal: str | None
    ) -> "Table":
        places = [_place(path, sheet, name) for name in names]
        pieces: list[list[Column]] = [[] for _ in names]
        lines, hints = [], []
        for chunk in sheet.chunks:
            chunk = _data_rows(sheet, chunk, places)
            lines.append(chunk.index.to_numpy(np.int32))
            hints.append(totals.hints(chunk, [0, 1, *places, len(sheet.header)]))
            _check_widths(path, sheet, chunk[hints[-1] < totals.NAMED], places)
            for own, place in zip(pieces, places, strict=True):
                first_code = sum(len(piece.texts) for piece in own)
                own.append(Column.of(chunk[place], bool(sheet.separator), first_code))
        if not sum(map(len, lines)):
            raise InputError(f"{path}: there are no rows under the header")
        columns = {
            name: Column(*map(np.concatenate, zip(*pieces.pop(0), strict=True))) for name in names
        }
        decimals = decimal or {",": ".", ";": ",."}.get(sheet.separator, ".,")
        return cls(path, columns, np.concatenate(lines), np.concatenate(hints), decimals)

    def keep(self, rows: Flags | Ints) -> "Table":
        columns = {name: one._replace(codes=one.codes[rows]) for name, one in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows], hints=self.hints[rows])

    def is_missing(self, name: str) -> Flags:
        codes, texts, _ = self.columns[name]
        return np.any([texts == word for word in _MISSING], axis=0)[codes]

    def categories(self, name: str) -> tuple[Ints, list[str]]:
        """A number for each row's text, and the texts in order of first appearance."""
        codes, texts, _ = self.columns[name]
        self.require(name, (texts != "")[codes], "names nothing; fill it in, or remove the row")
        merged, names = pd.factorize(texts.astype(object))
        numbers, used = pd.factorize(merged[codes])
        return numbers, names[used].tolist()

    def readings(self, names: Sequence[str], whole: Sequence[str] = ()) -> list[list[Floats]]:
        """The columns as numbers or NaN, under each decimal mark that makes the most sense."""

        def read(name: str, mark: str) -> Floats:
            values, (codes, texts, _) = self.columns[name].read(mark), self.columns[name]
            if name in whole:
                values[(values % 1 != 0) | np.strings.endswith(texts, "%")[codes]] = math.nan
            return values

        found = [[read(name, self.decimals[0]) for name in names]]
        if self.decimals in (",.", ".,") or (self.decimals == "." and np.isnan(found).any()):
            found.append([read(name, self.decimals[1:] or ",") for name in names])
        faults = [sum(np.isnan(values).sum() for values in reading) for reading in found]
        best = [one for one, count in zip(found, faults, strict=True) if count == min(faults)]
        return best[: len(self.decimals)]

    def numbers(self, *names: str, whole: Sequence[str] = ()) -> list[Floats]:
        """Columns as numbers, all under the one decimal mark that makes sense of every cell."""
        one, *others = self.readings(names, whole)
        faults = []
        for name, values in zip(names, one, strict=True):
            kind = "a count (a whole number, 0 or more)" if name in whole else "a number"
            faults += self.faults(name, ~np.isnan(values), f"is not {kind}; correct it")
        if faults:
            raise InputError("\n".join(faults))
        for other in others:
            same = np.array(one) == np.array(other)
            if same.any() and not same[np.isin(names, whole)].all():
                return list(np.maximum(one, other))  # beside plain counts, a mark groups thousands
            for name, agree, a, b in zip(names, same, one, other, strict=True):
                row = int(np.argmin(agree))
                problem = f"could be {a[row]:g} or {b[row]:g}; set `decimal` to point or comma"
                self.require(name, agree | (np.arange(len(agree)) != row), problem)
        return one

    def faults(self, name: str, sound: Flags, problem: str) -> list[str]:
        codes, texts, _ = self.columns[name]
        rows = np.flatnonzero(~sound)
        messages = [
            f"{self.path}:{self.lines[row]}: column `{name}`: "
            + (f"`{shorten(text)}`" if (text := texts[codes[row]]) else "the blank cell")
            + f" {problem}"
            for row in rows[:_SHOWN]
        ]
        if len(rows) > _SHOWN:
            messages[-1] += f" (and {len(rows) - _SHOWN:,} more rows)"
        return messages

    def require(self, name: str, sound: Flags, problem: str) -> None:
        if faults := self.faults(name, sound, problem):
            raise InputError("\n".join(faults))

    def warn(self, rows: Flags, problem: str) -> None:
        if count := rows.sum():
            more = f" (and {count - 1:,} more like it)" if count > 1 else ""
            place = f"{self.path}:{self.lines[rows.argmax()]}"
            warnings.warn(f"{place}: {problem}{more}", DataWarning, stacklevel=1)


def _place(path: Path, sheet: Worksheet, name: str) -> int:
    alike = [place for place, cell in enumerate(sheet.header) if keyword(cell) == keyword(name)]
    exact = [place for place in alike if sheet.header[place] == name] or alike
    if len(exact) > 1:
        raise InputError(f"{path}:{sheet.line}: two columns are called `{name}`; rename one")
    return exact[0]


def _data_rows(sheet: Worksheet, chunk: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    """Without empty rows, comments and repeated headers."""
    chunk = chunk.reindex(columns=range(max(len(sheet.header), chunk.shape[1])))
    odd = np.ones(len(chunk), bool)
    for place in places:
        odd[odd] = chunk[place][odd].isin(["", " ", None, math.nan, sheet.header[place]])
    if chunk[0].dtype.kind == "O" and "#" in "".join(map(str, chunk[0].to_numpy())):
        odd = odd | chunk[0].astype(str).str.startswith("#").to_numpy(bool)
    noise = []
    for line, *row in chunk[odd].astype(object).itertuples():
        cells = ["" if pd.isna(cell) else str(cell).strip() for cell in row]
        is_comment = cells[0][:1] == "#" and not any(cells[at][:1].isdigit() for at in places)
        if is_comment or not any(cells) or cells[: len(sheet.header)] == sheet.header:
            noise.append(line)
    return chunk.drop(noise) if noise else chunk


def _check_widths(path: Path, sheet: Worksheet, chunk: pd.DataFrame, places: list[int]) -> None:
    """An unquoted 1,200 would shift the columns. Separators that only trail do no harm."""
    width = len(sheet.header)
    if sheet.separator and (extra := chunk.iloc[:, width:]).size:
        shifted = (extra.notna() & (extra != "")).any(axis=1)
        if max(places) < width - 1:
            shifted |= extra[width].notna() & pd.isna(extra.iloc[0, 0])
        for line in chunk.index[shifted][:1]:
            raise InputError(
                f"{path}:{line}: too many cells for a header of {width}; put quotes "
                f"around any number or text that holds a {sheet.separator!r}"
            )
