"""The cells under a table's header, and how that header is found among a file's rows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bandit_sim.base.document import keyword
from bandit_sim.base.errors import InputError, shorten, suggest
from bandit_sim.base.numbers import read_number

Row = tuple[int, list[Any]]  # a line's number, and its cells

CHUNK = 100_000  # rows that are read at a time
HEAD = 20_000  # rows in which the columns that are not in use are looked at, for the table's shape
SPARE_COLUMNS = 50  # that are looked at beyond those in use, where a row may have thousands
_HEADER_WITHIN, _FIRST_ROW_WITHIN = 2_000, 20  # rows
NO_HEADER = "`header: false` (--no-header)"


class Wanted(NamedTuple):
    """What to look for in a file."""

    names: Sequence[str]  # the columns of arms, tests, prices and conditions
    outcomes: Sequence[str]  # the columns of counts or rewards; if none, all the other columns
    has_header: bool = True
    are_numbered: bool = False  # whether the outcomes' columns may well be called 1, 2, 3
    start: int = 1  # the first line that the header may be on

    @property
    def columns(self) -> list[str]:
        return [*dict.fromkeys([*self.names, *self.outcomes])]

    def places(self, header: Sequence[str]) -> list[int]:
        """Find the columns of this header that are in use."""
        in_use = set(map(keyword, self.columns if self.outcomes else header))
        return [place for place, name in enumerate(header) if keyword(name) in in_use]


class Sheet(NamedTuple):
    line: int  # of the header
    header: list[str]
    chunks: Iterator[pd.DataFrame]  # indexed by line, with columns numbered from 0
    separator: str = ""  # if the cells are text
    above: Sequence[Row] = ()
    is_frame: bool = False  # whether every row is a record, so that none is a note or a comment
    head: pd.DataFrame | None = None  # the first rows, if the first chunk lacks some columns


def find_sheet(
    rows: Iterator[Row], wanted: Wanted, seen: list[Row], separator: str = ""
) -> Sheet | None:
    """Find the first row that serves as the header. Those that do not are added to `seen`."""
    above: list[Row] = []
    within = wanted.start + (_HEADER_WITHIN if wanted.has_header else _FIRST_ROW_WITHIN)
    for (line, row), below in pairwise(chain(islice(rows, within), [(0, [])])):
        cells = ["" if cell is None else str(cell).strip() for cell in row]
        if separator in ("\t", " ") and len(below[1]) == len(row) + 1 and below[1][-1]:
            headings = ["", *cells]  # R gives its row names no heading
        else:
            headings = cells
        if not wanted.has_header and _is_first_row(cells, below[1], wanted):
            header = by_position(max(len(row), len(below[1])))
            body = chunks_of(chain([(line, row), below], rows), len(header))
            return Sheet(line - 1, header, body, separator, above)
        if line >= wanted.start and _is_header(headings, above[-1:], below[1], wanted):
            useful = max(wanted.places(headings)) + SPARE_COLUMNS
            width = len(headings) if separator else min(len(headings), useful)
            return Sheet(line, headings, chunks_of(chain([below], rows), width), separator, above)
        above.append((line, cells))
        if line >= wanted.start:
            seen.append((line, cells))
    return None


def by_position(width: int) -> list[str]:
    return [str(place + 1) for place in range(width)]


def has_columns(header: Iterable[str], wanted: Wanted) -> bool:
    return set(map(keyword, wanted.columns)) <= set(map(keyword, header))


def numbers_in(cells: Iterable[Any]) -> list[float]:
    readings = (read_number(str(cell).replace(",", ".")) for cell in cells if cell)
    return [number for number in readings if not math.isnan(number)]


def _is_header(row: list[str], above: list[Row], below: list[Any], wanted: Wanted) -> bool:
    if not wanted.has_header or not has_columns(row, wanted):
        return False
    if not wanted.columns:
        is_over_numbers = any(isinstance(cell, int | float) for cell in below[1 : len(row)])
        is_full = len(row) > 1 and all(row[1:]) and not row[0].startswith("#")
        return is_full and (len(row) == len(below) or is_over_numbers)
    if not _are_positions(wanted.columns, len(row)):
        return True
    # Data may hold such small numbers too, so the row must head its block and look like no other.
    numbers = numbers_in(row)
    if any(len(cells) == len(row) and numbers_in(cells) for _, cells in above):
        return False
    if wanted.are_numbered:
        is_in_order = sorted(set(numbers)) in (numbers, numbers[::-1])
        return is_in_order or sorted(numbers) == list(range(1, len(numbers) + 1))
    return numbers == list(range(len(numbers)))  # as pandas heads columns that have no names


def _are_positions(columns: Sequence[str], width: int) -> bool:
    return bool(columns) and set(columns) <= set(by_position(width))


def _is_first_row(row: list[str], below: list[Any], wanted: Wanted) -> bool:
    """Say whether the data of a table with no header may begin with this row."""
    if len(row) < 2 or not has_columns(by_position(len(row)), wanted):
        return False
    if row[0] == "#" or row[0].startswith("# "):
        return False
    return len(row) == len(below) or bool(numbers_in(row))


def chunks_of(rows: Iterator[Row], width: int) -> Iterator[pd.DataFrame]:
    """Gather rows into frames. One cell stands for all that a row has beyond this width."""
    blanks = [None] * (width + 1)
    while True:
        lines, cells = [], []  # in one list, since to keep a list a row is much slower
        for line, row in islice(rows, CHUNK):
            lines.append(line)
            if len(row) > width:
                row = [*row[:width], next(filter(None, row[width:]), "")]
            cells += row
            cells += blanks[len(row) :]
        if not lines:
            return
        grid = np.fromiter(cells, object, len(cells)).reshape(len(lines), width + 1)
        yield pd.DataFrame(grid, np.array(lines), dtype=object)


def no_header(path: Path, wanted: Wanted, seen: list[Row]) -> InputError:
    """Explain why none of these rows is the header, by the one that comes nearest."""

    def likeness(candidate: Row) -> tuple[int, bool, int]:
        line, row = candidate
        shared = len(set(map(keyword, row)) & set(map(keyword, wanted.columns)))
        return shared, len(row) > 1 and not row[0].startswith("#"), -line

    if not wanted.columns or not any(row for _, row in seen):
        return InputError(f"{path}: the file is empty, or has no header over a row of data")
    line, header = max((row for row in seen if row[1]), key=likeness)
    width = max(len(row) for _, row in [*seen[:_FIRST_ROW_WITHIN], (line, header)])
    for _, row in [(line, header)] if likeness((line, header))[0] else seen:
        "".join(row).encode()  # which fails if this is no text, or text in another encoding
    if not wanted.has_header:
        return InputError(f"{path}: with no header, name columns by position, from 1 to {width}")
    if _are_positions(wanted.columns, max(width, len(header))):
        listed = " and ".join(f"`{name}`" for name in wanted.columns[:5])
        return InputError(
            f"{path}: no header has columns called {listed}; if the table has none, "
            f"and those are positions, add {NO_HEADER}"
        )
    if len(header) == 1 and set(header[0]) & set(",;\t"):
        return InputError(f"{path}:{line}: the whole line is one cell; remove the quotes around it")
    absent = [name for name in wanted.columns if keyword(name) not in map(keyword, header)]
    faults = (f"no column `{shorten(name)}`; {suggest(name, header)}" for name in absent)
    return InputError("\n".join(f"{path}:{line}: {fault}" for fault in faults))
