"""What each row of a file seems to be, by its own cells alone."""

import re
from collections.abc import Collection, Mapping
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.arrays import Flags
from bandit_sim.inputs.document import keyword
from bandit_sim.inputs.tables.columns import MERGED, NO_OUTCOME, UNSAVED, Column, joined, legible
from bandit_sim.inputs.tables.sheets import Sheet, numbers_in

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
