"""Which rows under a header belong to its table, and which to notes or to other tables.

Another table begins with a row of headings after a gap, a comment or a title. If they are the
same headings, it may be just a further page of the first.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.document import keyword
from bandit_sim.tables.columns import MERGED, NO_OUTCOME, UNSAVED, Column, joined, legible
from bandit_sim.tables.sheets import Row, Sheet, numbers_in

Kinds = NDArray[np.int8]

_COMMENT = re.compile(r"\s*#")
COMMENTED_OUT = re.compile(r"\s*#\s*[^\d\s]")  # unlike an order's number, such as #1001


class RowKind(IntEnum):
    DATA = 0  # it has its outcomes
    PARTIAL = 1  # it has some of its counts
    WORDS = 2  # it has several cells but no outcome, as the header of another table has
    LINE = 3  # it has one cell and no outcome, as a title or a note has
    COMMENT = 4  # it has no outcome, and begins with #
    HEADER = 5  # it is the header again
    EMPTY = 6


def has_outcome(column: Column, words: Collection[str]) -> Flags:
    """Find the cells that hold a number, one of these words, or a sign that one is missing."""
    codes, texts, _ = column
    cells = column._replace(codes=np.arange(len(texts), dtype=np.int32))
    found = cells.holds([*filter(None, NO_OUTCOME), UNSAVED]) | np.strings.endswith(texts, MERGED)
    for mark in ".,":
        rest = Column(np.arange((~found).sum(), dtype=np.int32), texts[~found], cells.typed[~found])
        found[~found] = ~np.isnan(rest.numbers(mark)) | rest.matches(words, mark) & (
            rest.texts != ""
        )
    return found[codes]


def kinds_of(
    sheet: Sheet,
    chunk: pd.DataFrame,
    columns: Mapping[int, Column],
    has_outcomes: list[Flags],
    needs_all: bool,
) -> Kinds:
    """Sort a chunk's rows. `columns` are those in use, by place. With `needs_all`, a row is
    whole only if it has every one of its outcomes."""
    has_any = np.any(has_outcomes, axis=0)
    is_whole = np.all(has_outcomes, axis=0) if needs_all else has_any
    kinds = np.where(is_whole, RowKind.DATA, RowKind.PARTIAL).astype(np.int8)
    if not has_any.all():
        bare = chunk[~has_any]
        filled = sum(~Column.of_unused(cells, True).holds([""]) for _, cells in bare.items())
        if sheet.is_frame:
            kinds[~has_any] = np.where(filled == 0, RowKind.EMPTY, RowKind.DATA)
        else:
            signs = [filled == 0, first_cells(bare, _COMMENT), filled == 1]
            kinds[~has_any] = np.select(
                signs, [RowKind.EMPTY, RowKind.COMMENT, RowKind.LINE], RowKind.WORDS
            )
    kinds[_repeats_header(sheet.header, chunk, columns)] = RowKind.HEADER
    return kinds


def first_cells(chunk: pd.DataFrame, comment: re.Pattern[str]) -> Flags:
    """Find the rows whose first cell begins as this kind of comment does."""
    if 0 not in chunk or chunk[0].dtype.kind != "O" or "#" not in joined(chunk[0]):
        return np.zeros(len(chunk), bool)
    return np.array([bool(comment.match(str(cell))) for cell in chunk[0].tolist()])


def _repeats_header(header: list[str], chunk: pd.DataFrame, columns: Mapping[int, Column]) -> Flags:
    """Compare the columns in use, and one whose heading is a word. Numbers may well be data. Where
    files were joined end to end, a row's first cell may have more than its heading."""
    worded = (
        place
        for place in (*sorted(columns, reverse=True), *chunk.columns)
        if place < len(header) and header[place] and not numbers_in([header[place]])
    )
    if (key := next(worded, None)) is None:
        return np.zeros(len(chunk), bool)
    word = legible(header[key])
    column = columns[key] if key in columns else Column.of_unused(chunk[key], True)
    rows = column.holds({word, word.lower(), word.upper(), word.title()})
    for place, (codes, texts, _) in columns.items():
        heading, cells = keyword(header[place]), map(keyword, texts[codes[rows]])
        rows[rows] = [heading == cell if place else heading in cell for cell in cells]
    return rows


def is_too_long(sheet: Sheet, chunk: pd.DataFrame, last_in_use: int) -> Flags:
    """Find rows that an unquoted 1,200 may have shifted. Separators that only trail do no harm,
    unless the first row has none and the last column could have been blank."""
    width = len(sheet.header)
    extra = chunk[[place for place in chunk.columns if place >= width]]
    if not sheet.separator or extra.isna().to_numpy().all():
        return np.zeros(len(chunk), bool)
    shifted = (extra.notna() & (extra != "")).any(axis=1)
    if last_in_use < width - 1:
        shifted |= extra[width].notna() & pd.isna(extra.iloc[0, 0])
    return shifted.to_numpy()


_MOST_NOTES = 3  # rows after a last gap that may be notes, though they hold outcomes
_MOST_LABELS = 2  # rows


class Part(NamedTuple):
    """A table of the file, by its rows under the first header."""

    start: int  # its header's row; -1 for the first
    stop: int
    has_same_header: bool
    has_title: bool


def with_known_arms(kinds: Kinds, arms: Ints | None) -> Kinds:
    """Take a row as data, whatever it holds, if its arm has an outcome in some row. `arms` has
    a number for each row's arm, or -1. If no row has an outcome, there is nothing to go by."""
    is_bare = (kinds >= RowKind.WORDS) & (kinds <= RowKind.COMMENT)
    if not (kinds <= RowKind.PARTIAL).any():
        is_data = is_bare & ((kinds != RowKind.COMMENT) | (kinds[is_bare] == RowKind.COMMENT).all())
    elif arms is None:
        return kinds
    else:
        is_known = np.bincount(arms[kinds == RowKind.DATA] + 1, minlength=arms.max() + 2) > 0
        is_data = (kinds <= RowKind.COMMENT) & (arms >= 0) & is_known[arms + 1]
    return np.where(is_data, np.int8(RowKind.DATA), kinds)


def with_blank_outcomes(kinds: Kinds, arms: Ints) -> Kinds:
    """Take a row with an arm and a blank as data, unless it is that arm's only one, after a gap."""
    is_lone = _after_gap(kinds) & (np.bincount(arms + 1)[arms + 1] == 1)
    is_data = np.isin(kinds, [RowKind.WORDS, RowKind.LINE]) & (arms >= 0) & ~is_lone
    return np.where(is_data, np.int8(RowKind.DATA), kinds)


def with_years_as_headings(kinds: Kinds, counts: Floats) -> Kinds:
    """Take a row after a gap for another table's header, if its counts are successive years."""
    are_years = ((counts >= 1900) & (counts <= 2100)).all(axis=1)
    are_years &= (abs(np.diff(counts, axis=1)) == 1).all(axis=1) & _after_gap(kinds)
    return np.where(are_years & (kinds == RowKind.DATA), np.int8(RowKind.WORDS), kinds)


def headings(kinds: Kinds) -> Flags:
    """Find the lines that stand after a gap, and over rows of data."""
    return (kinds == RowKind.LINE) & _after_gap(kinds) & np.append(kinds[1:] == RowKind.DATA, False)


def _after_gap(kinds: Kinds) -> Flags:
    return np.append(False, kinds[:-1] == RowKind.EMPTY)


def parts_of(kinds: Kinds) -> list[Part]:
    follows_break = np.isin(kinds[:-1], [RowKind.EMPTY, RowKind.COMMENT, RowKind.LINE])
    heads_rows = (kinds[1:] == RowKind.WORDS) & np.append(kinds[2:] != RowKind.EMPTY, False)[
        : len(kinds) - 1
    ]
    starts = 1 + np.flatnonzero(follows_break & (heads_rows | (kinds[1:] == RowKind.HEADER)))
    edges = [-1, *starts[starts > np.argmax(kinds <= RowKind.PARTIAL)].tolist(), len(kinds)]
    parts = [Part(-1, edges[1], True, False)]
    for start, stop in pairwise(edges[1:]):
        between = kinds[_tail(kinds, parts[-1]) : start]
        has_title = bool(np.isin(between, [RowKind.COMMENT, RowKind.LINE]).any())
        parts.append(Part(start, stop, kinds[start] == RowKind.HEADER, has_title))
    return parts


def _tail(kinds: Kinds, part: Part) -> int:
    """Find the row after the part's last whole one."""
    is_whole = kinds[part.start + 1 : part.stop] == RowKind.DATA
    return part.stop - int(is_whole[::-1].argmax()) if is_whole.any() else part.stop


def rows_of(parts: Sequence[Part], rows: int) -> Flags:
    found = np.zeros(rows, bool)
    for part in parts:
        found[max(part.start, 0) : part.stop] = True
    return found


def notes(kinds: Kinds, parts: Sequence[Part]) -> Flags:
    """Find the rows that end a table and have no outcomes, or after a gap have only some."""
    found = np.zeros(len(kinds), bool)
    for part in parts:
        tail = kinds[(start := _tail(kinds, part)) : part.stop]
        after_gap = np.cumsum(tail == RowKind.EMPTY) > 0
        is_bare = (tail == RowKind.WORDS) | (tail == RowKind.LINE)
        found[start : part.stop] = is_bare | after_gap & (tail == RowKind.PARTIAL)
    return found


def stragglers(kinds: Kinds, arms: Ints) -> Flags:
    """Find the few rows after a log's only gap, if each brings a new arm, as `Rows,30` would."""
    found = np.zeros(len(kinds), bool)
    if (kinds == RowKind.EMPTY).any() and len(rows := np.flatnonzero(kinds == RowKind.DATA)):
        above, below = rows[: -_MOST_NOTES - 1], rows[-_MOST_NOTES - 1 :]
        gaps = [at for at in range(1, len(below)) if kinds[below[at] - 1] == RowKind.EMPTY]
        if gaps and len(above):
            below = below[gaps[0] :]
            found[below] = np.bincount(arms[rows] + 1)[arms[below] + 1] == 1
    return found


def tables_among(rows: Sequence[Row]) -> int:
    """Count the tables above a header: blocks that have headings, and numbers under them."""
    count, may_begin = 0, True
    for (_, row), (_, below) in pairwise(rows):
        cells = [*filter(None, row)]
        if len(cells) < 2 or cells[0].startswith("#"):
            may_begin = True
        elif may_begin and not numbers_in(cells) and numbers_in(below):
            count, may_begin = count + 1, False
    return count


def labels_under_header(kinds: Kinds) -> Flags:
    """Find the row or two of words with which a survey's export describes its columns."""
    first = int(np.argmax(kinds != RowKind.WORDS))
    return np.arange(len(kinds)) < (first if first <= _MOST_LABELS else 0)
