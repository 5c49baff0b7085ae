"""From a sheet's cells to one table of data rows, with every other row in its account."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.base.arrays import Flags, Ints
from bandit_sim.base.document import keyword
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.tables import layout, sheets, totals
from bandit_sim.tables.account import Account, LeftOut, option
from bandit_sim.tables.columns import BLANK, Column, legible
from bandit_sim.tables.layout import Kinds, RowKind
from bandit_sim.tables.sheets import NO_HEADER, SPARE_COLUMNS, Sheet, Wanted, numbers_in
from bandit_sim.tables.table import Table
from bandit_sim.tables.where import Condition, rows_where

_UNDER_HEADING = "the rows under it are counted with the rest, so remove any that are no events"


class TableRequest(NamedTuple):
    path: Path
    wanted: Wanted
    arm: str | None  # the column that tells rows of one arm, or of one test, from the rest
    is_log: bool
    words: Sequence[str]  # that may stand for an outcome, or for the lack of one
    decimals: str | None
    number: int | None  # of the table, in a file of several
    where: Sequence[Condition]
    as_is: bool


class _Rows(NamedTuple):
    """All the rows under a header, and what each seems to be."""

    sheet: Sheet
    table: Table
    kinds: Kinds
    has_hash: Flags
    is_too_long: Flags


def read_table(
    request: TableRequest, opened: Callable[[Wanted], AbstractContextManager[Sheet]]
) -> Table:
    with opened(request.wanted) as sheet:
        rows = _read_rows(request, sheet)
    arms = _arms(rows.table, request.arm) if rows.kinds.any() else None
    kinds = _kinds_in_context(request, rows, arms) if rows.kinds.any() else rows.kinds
    parts = layout.parts_of(kinds) if kinds.any() else [layout.Part(-1, len(kinds), True, False)]
    first = layout.tables_among(sheet.above) + 1
    lines = [sheet.line, *(int(rows.table.lines[part.start]) for part in parts[1:])]
    tables = dict(enumerate(lines, first))
    if request.wanted.start > 1:
        if sheet.line != request.wanted.start:
            raise _lacks_columns(request, f":{request.wanted.start}")
    elif request.number is None:
        chosen = _pages(request, rows.table, kinds, arms, parts, tables)
        return _data_rows(request, rows._replace(kinds=kinds), arms, chosen)
    elif request.number != first:
        wanted = request.wanted._replace(start=_line_of(request, tables))
        return read_table(request._replace(wanted=wanted), opened)
    return _data_rows(request, rows._replace(kinds=kinds), arms, parts[:1])


def _kinds_in_context(request: TableRequest, rows: _Rows, arms: Ints | None) -> Kinds:
    kinds, table = rows.kinds, rows.table
    if BLANK in request.words and request.is_log and arms is not None:
        kinds = layout.with_blank_outcomes(kinds, arms)
    kinds = layout.with_known_arms(kinds, arms)
    if request.is_log or rows.sheet.is_frame:
        return kinds
    return layout.with_years_as_headings(kinds, np.column_stack(table.readings(table.outcomes)[0]))


def _line_of(request: TableRequest, tables: dict[int, int]) -> int:
    if request.number in tables:
        return tables[request.number]
    if (request.number or 0) < min(tables):
        raise _lacks_columns(request, "")
    last = max(tables)
    held = "only one table" if last == 1 else f"{last} tables"
    raise InputError(f"{request.path}: there is no table {request.number}; this holds {held}")


def _lacks_columns(request: TableRequest, line: str) -> InputError:
    names = shorten(", ".join(request.wanted.columns), 100)
    return InputError(
        f"{request.path}{line}: table {request.number} does not have all of the columns {names}; "
        "choose another"
    )


def _read_rows(request: TableRequest, sheet: Sheet) -> _Rows:
    path, wanted, is_text = request.path, request.wanted, bool(sheet.separator)
    places = {name: _place(path, sheet, name) for name in wanted.columns}
    outcomes = [*wanted.outcomes] or [
        name for place, name in enumerate(sheet.header) if name and place not in places.values()
    ]
    places |= {name: _place(path, sheet, name) for name in outcomes}
    counted = {places[name] for name in outcomes}
    naming = {0, 1, *places.values(), len(sheet.header)}
    pieces: dict[int, list[Column]] = defaultdict(list)
    by_row: list[tuple[NDArray[Any], ...]] = []
    head = sheet.head
    for chunk in filter(len, sheet.chunks):
        chunk = chunk.reindex(columns=sorted({*chunk.columns, *places.values()}))
        head = chunk.iloc[: sheets.HEAD] if head is None else head
        columns = {at: Column.of(chunk[at], is_text, at in counted) for at in places.values()}
        if request.is_log:
            columns |= {at: columns[at].without_currency() for at in counted}
        has_outcomes = [layout.has_outcome(columns[at], request.words) for at in counted]
        by_row.append(
            (
                chunk.index.to_numpy(np.int32),
                totals.hints_in_log(chunk, naming, columns)
                if request.is_log
                else totals.hints(chunk, naming),
                layout.kinds_of(sheet, chunk, columns, has_outcomes, not request.is_log),
                layout.first_cells(chunk, layout.COMMENTED_OUT),
                layout.is_too_long(sheet, chunk, max(columns)),
            )
        )
        for place, column in columns.items():
            pieces[place].append(column)
    if head is None or not by_row or not outcomes:
        raise InputError(f"{path}: there are no rows under the header")
    lines, hints, kinds, has_hash, is_too_long = map(np.concatenate, zip(*by_row, strict=True))
    joined = {place: Column.end_to_end(pieces.pop(place)) for place in list(pieces)}
    table = Table(
        path=path,
        columns={name: joined[place] for name, place in places.items()},
        outcomes=outcomes,
        head=_other_columns(sheet, head, [*joined]),
        lines=lines,
        hints=hints,
        decimals=request.decimals or {",": ".", ";": ",."}.get(sheet.separator, ".,"),
        account=_opening_account(path, sheet, kinds, [*joined]),
        as_is=request.as_is,
    )
    return _Rows(sheet, table, kinds, has_hash, is_too_long)


def _place(path: Path, sheet: Sheet, name: str) -> int:
    alike = [place for place, cell in enumerate(sheet.header) if keyword(cell) == keyword(name)]
    exact = [place for place in alike if sheet.header[place] == name] or alike
    if len(exact) > 1:
        fix = f"if this row is data, add {NO_HEADER}" if numbers_in([name]) else "rename one"
        raise InputError(f"{path}:{sheet.line}: two columns are called `{shorten(name)}`; {fix}")
    return exact[0]


def _other_columns(sheet: Sheet, chunk: pd.DataFrame, in_use: list[int]) -> pd.DataFrame:
    """Give the columns that are not in use. The first is called "" if it has no heading."""
    names = {
        place: "" if name == "Unnamed: 0" else legible(name)
        for place, name in enumerate(sheet.header[:SPARE_COLUMNS])
        if place in chunk and place not in in_use and (name or place == 0)
    }
    return chunk[[*names]].rename(columns=names)


def _opening_account(path: Path, sheet: Sheet, kinds: Kinds, in_use: list[int]) -> Account:
    below = len(kinds) if sheet.is_frame else int((kinds != RowKind.EMPTY).sum())
    above = [line for line, cells in sheet.above if any(cells)]
    left_out = [LeftOut(len(above), "row", "above the table", above[0])] if above else []
    unused = [
        legible(name) for place, name in enumerate(sheet.header) if name and place not in in_use
    ]
    return Account(path.name, below + len(above), below, tuple(left_out), unused)


def _arms(table: Table, name: str | None) -> Ints | None:
    """Give a number for each row's arm, or -1 where it is blank."""
    if name is None:
        return None
    return np.where(table.columns[name].holds([""]), -1, table.categories(name)[0])


def _pages(
    request: TableRequest,
    table: Table,
    kinds: Kinds,
    arms: Ints | None,
    parts: list[layout.Part],
    tables: dict[int, int],
) -> list[layout.Part]:
    """Give the tables that have the same header, if they can be pages of one. They cannot if an
    arm's counts would come twice, or if a title sets the same arms apart."""
    fitting = {number: part for number, part in zip(tables, parts) if part.has_same_header}  # noqa: B905
    pages = [*fitting.values()]
    if len(pages) == 1:
        return pages
    has_titles = any(part.has_title for part in pages)
    if arms is None:
        are_rivals = has_titles
    else:
        spans = (slice(part.start + 1, part.stop) for part in pages)
        own = [set(pd.unique(arms[span][kinds[span] == RowKind.DATA])) - {-1} for span in spans]
        recur = sum(map(len, own)) > len(set().union(*own))
        are_rivals = recur and (has_titles or not request.is_log)
    listed = ", ".join(f"table {number} (line {tables[number]})" for number in [*fitting][:6])
    choice = f"choose one, as with {option('table', min(fitting))}"
    if are_rivals:
        seen = f"{len(pages):,} tables have these columns: {listed}"
        table.ask(tables[[*fitting][1]], seen, f"they are apart, {choice}", "they are to be pooled")
    else:
        table.caution(
            f"{len(pages):,} tables have the same header, and are pooled: {listed}; {choice}"
        )
    return pages


def _data_rows(
    request: TableRequest, rows: _Rows, arms: Ints | None, parts: list[layout.Part]
) -> Table:
    sheet, table, kinds, has_hash, is_too_long = rows
    is_left = np.ones(len(kinds), bool)
    if not sheet.is_frame and (kinds == RowKind.EMPTY).any():
        is_left = kinds != RowKind.EMPTY
        table = table.view(is_left)
    followed = [part for part in parts if part.stop < len(kinds)]
    has_labels = request.is_log and kinds[0] == RowKind.WORDS and table.text(table.outcomes[0], 0)
    for found, reason, advice in [
        (layout.labels_under_header(kinds) & bool(has_labels), "of labels under the header", ""),
        (kinds == RowKind.EMPTY, "with nothing in it", None),
        (kinds == RowKind.COMMENT, "of comment", None),
        (~layout.rows_of(parts, len(kinds)), "of another table", _other_table(request)),
        (kinds == RowKind.HEADER, "with the header again", None),
        (layout.notes(kinds, followed), "between tables", None),
        (layout.notes(kinds, parts), "of notes below the table", ""),
        (layout.headings(kinds) & request.is_log, "with a heading", _UNDER_HEADING),
    ]:
        table = table.leave_out(found[is_left], reason, advice)
        is_left &= ~found
    if not len(table):
        raise InputError(f"{request.path}: there are no rows under the header")
    if (is_shifted := is_too_long[is_left] & (table.hints < totals.NAMED)).any():
        raise InputError(
            f"{request.path}:{table.lines[is_shifted.argmax()]}: too many cells for a header of "
            f"{len(sheet.header)}; put quotes around any number or text that holds a "
            f"{sheet.separator!r}"
        )
    if not sheet.is_frame:
        _ask_of_comments(table, has_hash[is_left])
    if request.is_log and arms is not None:
        left = np.where(is_left, kinds, np.maximum(kinds, RowKind.WORDS))
        _ask_of_notes(request, table, (layout.stragglers(left, arms) & (arms >= 0))[is_left])
    _check_header(request, sheet, table)
    return table


def _ask_of_comments(table: Table, has_hash: Flags) -> None:
    """Where many rows begin with #, it is part of their names."""
    if 0 < has_hash.sum() <= max(2, len(table) / 20) and has_hash.mean() < 0.5:
        seen = "this row begins with #, as a comment does, but has an outcome"
        table.ask(table.lines[has_hash.argmax()], seen, "it is a comment, delete it", "it is data")


def _ask_of_notes(request: TableRequest, table: Table, rows: Flags) -> None:
    if rows.any() and (rows := rows & (table.hints == 0) & rows_where(table, request.where)).any():
        name, row = str(request.arm), int(rows.argmax())
        seen = f"after the last gap comes a new arm, `{shorten(table.text(name, row))}`"
        reading = f"that is a note, add {table.without(name, row)}"
        table.ask(table.lines[row], seen, reading, "it is an arm")


def _other_table(request: TableRequest) -> str | None:
    return None if request.number else "`table` (--table) chooses among a file's tables"


def _check_header(request: TableRequest, sheet: Sheet, table: Table) -> None:
    """Ask if a row of numbers was taken for the header because it came first."""
    numbers = numbers_in(table.outcomes)
    came_first = request.wanted.has_header and not (request.wanted.outcomes or sheet.is_frame)
    count_arms = len(numbers) > 2 and (np.diff(numbers) == 1).all()
    if came_first and len(numbers) == len(table.outcomes) and not count_arms:
        reading = f"it is a row of data, add {NO_HEADER}"
        table.ask(sheet.line, "the header is all numbers", reading, "those name the arms")
