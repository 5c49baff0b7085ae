"""Chosen columns of a user's table, as numbers or text, with the line of every row."""

import operator
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim import limits
from bandit_sim.arrays import Floats, Ints
from bandit_sim.errors import DataWarning, InputError, shorten
from bandit_sim.inputs.numbers import read_number
from bandit_sim.inputs.sheets import Sheet

_CHUNK = 100_000  # rows held as Python objects at a time
_SHOWN = 10  # bad cells named in one error
_TEXT = np.dtypes.StringDType()
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|gesamt|summe)\s*:?", re.IGNORECASE)
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Column(NamedTuple):
    """Row i holds texts[codes[i]]. Logs repeat a few values, so each is read only once a chunk."""

    codes: NDArray[np.int32]
    texts: NDArray[Any]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, Column]
    lines: NDArray[np.int32]
    decimals: str  # the decimal marks that the file may be using, the likelier first

    @classmethod
    def read(cls, path: Path, sheet: Sheet, names: Sequence[str], decimal: str | None) -> "Table":
        rows = _data_rows(path, sheet)
        lines, offsets = [], [0] * len(names)
        pieces: list[list[Column]] = [[] for _ in names]
        while chunk := list(islice(rows, _CHUNK)):
            lines.append(np.array([line for line, _ in chunk], np.int32))
            for place in range(len(names)):
                seen: dict[str, int] = {}
                codes = [seen.setdefault(cells[place], len(seen)) for _, cells in chunk]
                texts = np.strings.strip(np.array(list(seen), _TEXT))
                pieces[place].append(Column(np.array(codes, np.int32) + offsets[place], texts))
                offsets[place] += len(seen)
        if not lines:
            raise InputError(f"{path}: there are no rows under the header")
        columns = {
            name: Column(*map(np.concatenate, zip(*pieces.pop(0), strict=True))) for name in names
        }
        decimals = decimal or {",": ".", ";": ",."}.get(sheet.separator or "", ".,")
        return cls(path, columns, np.concatenate(lines), decimals)

    def keep(self, rows: NDArray[np.bool_]) -> "Table":
        columns = {
            name: Column(codes[rows], texts) for name, (codes, texts) in self.columns.items()
        }
        return Table(self.path, columns, self.lines[rows], self.decimals)

    def categories(self, name: str) -> tuple[Ints, list[str]]:
        """A number for each row's text, and the texts in order of first appearance."""
        codes, texts = self.columns[name]
        self.require(name, (texts != "")[codes], "names nothing; fill it in, or remove the row")
        seen: dict[str, int] = {}
        merged = np.zeros(len(texts), np.int64)
        used, first = np.unique(codes, return_index=True)
        for code in used[np.argsort(first)]:
            merged[code] = seen.setdefault(texts[code], len(seen))
        return merged[codes], list(seen)

    def labels(self, name: str) -> list[str]:
        """The arms' names. An export with a row for each arm and day would repeat them."""
        codes, texts = self.columns[name]
        labels = texts[codes].tolist()
        label, times = Counter(filter(None, labels)).most_common(1)[0] if any(labels) else ("", 0)
        if times > 1:
            warnings.warn(
                f"{self.path}:{self.lines[labels.index(label)]}: {times} rows are called "
                f"`{shorten(label)}`, and each counts as an arm; if they are one arm, add them up",
                DataWarning,
                stacklevel=1,
            )
        return labels

    def numbers(self, *names: str, counts: bool = False) -> list[Floats]:
        """Columns as numbers, all under the one decimal mark that makes sense of every cell."""
        first, others = self.decimals[0], self.decimals[1:]
        reading = [self._read(name, first, counts) for name in names]
        for mark in others or ("" if counts else ","):
            other = [self._read(name, mark, counts) for name in names]
            faults, other_faults = (sum(np.isnan(c).sum() for c in r) for r in (reading, other))
            if other_faults < faults:
                reading = other
            elif others and not other_faults:
                reading = self._settle(names, reading, other, counts)
        kind = "a count (a whole number, 0 or more)" if counts else "a number"
        self.refuse(
            [
                message
                for name, values in zip(names, reading, strict=True)
                for message in self.faults(name, ~np.isnan(values), f"is not {kind}; correct it")
            ]
        )
        return reading

    def _read(self, name: str, mark: str, counts: bool) -> Floats:
        codes, texts = self.columns[name]
        numbers = (_TRUTH.get(text.lower(), read_number(text, mark)) for text in texts)
        values = np.fromiter(numbers, float, len(texts))
        sound = np.abs(values) <= limits.MAGNITUDE
        if counts:
            sound &= (values >= 0) & (values <= limits.COUNT) & (values == np.round(values))
            sound &= ~np.strings.endswith(texts, "%")
        return np.where(sound, values, np.nan)[codes]

    def _settle(
        self, names: Sequence[str], one: list[Floats], other: list[Floats], counts: bool
    ) -> list[Floats]:
        """Choose between two readings that both make sense, as those of 1.000 do."""
        same = np.array(one) == np.array(other)
        if counts and same.any():  # beside counts with no decimals, the mark groups thousands
            return list(np.maximum(one, other))
        for name, agree, a, b in zip(names, same, one, other, strict=True):
            row = int(np.argmin(agree))
            problem = f"could be {a[row]:g} or {b[row]:g}; set `decimal` to point or comma"
            self.refuse(self.faults(name, agree, problem)[:1])
        return one

    def faults(self, name: str, sound: NDArray[np.bool_], problem: str) -> list[str]:
        codes, texts = self.columns[name]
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

    def require(self, name: str, sound: NDArray[np.bool_], problem: str) -> None:
        self.refuse(self.faults(name, sound, problem))

    @staticmethod
    def refuse(messages: list[str]) -> None:
        if messages:
            raise InputError("\n".join(messages))


def _data_rows(path: Path, sheet: Sheet) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The chosen cells of each row, without empty rows, comments, repeated headers and totals."""
    width, last = len(sheet.header), max(sheet.positions)
    pick = operator.itemgetter(*sheet.positions, last)
    header, first_width = pick(sheet.header), 0
    total = None
    for line, row in sheet.rows:
        start = row[0].strip() if row else ""
        if not start and not "".join(row).strip():
            continue
        if start.startswith("#") and (len(row) <= last or not _has_number(pick(row))):
            continue
        first_width = first_width or len(row)
        if len(row) > width and sheet.separator:
            only_trailing = len(row) == first_width or last == width - 1
            if "".join(row[width:]).strip() or not only_trailing:
                raise InputError(
                    f"{path}:{line}: {len(row)} cells under a header of {width}; put quotes "
                    f"around any number or text that holds a {sheet.separator!r}"
                )
        cells = pick(row if len(row) > last else row + [""] * last)
        if cells == header or (
            start == sheet.header[0] and [c.strip() for c in row] == sheet.header
        ):
            continue
        if start[:1] in "GSTgst" and _TOTAL.fullmatch(start or "".join(row[1:2]).strip()):
            total = line
            continue
        yield line, cells
    if total:
        warnings.warn(f"{path}:{total}: left out a row of totals", DataWarning, stacklevel=1)


def _has_number(cells: Sequence[str]) -> bool:
    return any(read_number(cell, mark) >= 0 for cell in cells for mark in ".,")
