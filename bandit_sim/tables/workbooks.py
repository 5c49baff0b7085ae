"""Excel workbooks, with each cell as the spreadsheet shows it."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import range_boundaries
from openpyxl.xml.constants import SHEET_MAIN_NS

from bandit_sim.base import limits
from bandit_sim.base.document import keyword
from bandit_sim.base.errors import InputError, shorten, suggest
from bandit_sim.tables.columns import UNSAVED, Merged, PerCent, Percentage
from bandit_sim.tables.sheets import Row, Sheet, Wanted, find_sheet, no_header

_LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number format


def workbook_sheet(path: Path, file: IO[bytes], wanted: Wanted, name: str | None) -> Sheet:
    """Take the named sheet, or else the one that has the columns. Hidden sheets come last."""
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(path, sum(member.file_size for member in archive.infolist()))
    reader = ExcelReader(file, read_only=True, data_only=True)
    reader.read()
    formulas = load_workbook(file, read_only=True)
    pages = [one for one in reader.wb.worksheets if not name or keyword(one.title) == keyword(name)]
    if name and not pages:
        choices = suggest(name, reader.wb.sheetnames)
        raise InputError(f"{path}: no sheet `{shorten(name)}`; {choices}")
    seen: list[Row] = []
    for is_shown in (True, False):
        found = {
            page.title: sheet
            for page in pages
            if (page.sheet_state == "visible") == is_shown
            and (sheet := find_sheet(_rows(reader, page, formulas[page.title]), wanted, seen))
        }
        if len(found) > 1:
            titles = shorten(", ".join(found), 200)
            raise InputError(f"{path}: sheets {titles} all fit; name one with `sheet`")
        if found:
            return found.popitem()[1]
    raise no_header(path, wanted, seen)


def _merged(reader: Any, title: str) -> dict[int, list[tuple[int, int]]]:
    """Give each merged range's column and last line, by its first line. openpyxl does not pass
    them on when it streams a sheet."""
    part = next(link.target for sheet, link in reader.parser.find_sheets() if sheet.name == title)
    merged = defaultdict(list)
    for _, element in iterparse(reader.archive.open(part)):
        if element.tag == f"{{{SHEET_MAIN_NS}}}mergeCell":
            column, first, _, last = range_boundaries(element.get("ref"))
            merged[first].append((column - 1, last))
        element.clear()
    return merged


def _unsaved(reader: Any, page: Any, formulas: Any) -> dict[int, dict[int, str]]:
    """Mark, by line and column, the formulas that have no value. Some programs write 0 for all,
    and ask the spreadsheet to work them out."""
    places = {(cell.row, cell.column) for cell in _cells(formulas) if cell.data_type == "f"}
    saved = [
        cell
        for cell in (_cells(page) if places else ())
        if (cell.row, cell.column) in places and cell.data_type != "str"
    ]
    book = reader.archive.read(reader.parser.workbook_part_name)
    are_stand_ins = b'fullCalcOnLoad="1"' in book and all(cell.value == 0 for cell in saved)
    unsaved: dict[int, dict[int, str]] = defaultdict(dict)
    for cell in saved:
        if are_stand_ins or cell.value is None:
            unsaved[cell.row][cell.column - 1] = UNSAVED
    return unsaved


def _cells(page: Any) -> Iterator[Any]:
    page.reset_dimensions()  # or one stray cell would set the size of every row
    return (cell for row in page.iter_rows() for cell in row if cell is not EMPTY_CELL)


def _rows(reader: Any, page: Any, formulas: Any) -> Iterator[Row]:
    """Give each row's values. A merged cell stands in all its rows, and one row for each gap."""
    merged, unsaved = _merged(reader, page.title), _unsaved(reader, page, formulas)
    page.reset_dimensions()
    spans: dict[int, tuple[int, Any]] = {}  # by column: a merged cell's last line, and its value
    was_empty = False
    for line, cells in enumerate(page.iter_rows(), 1):
        row = {place: _shown(cell) for place, cell in enumerate(cells) if cell.value is not None}
        row |= unsaved.get(line, {})
        if row:
            row |= {place: value for place, (last, value) in spans.items() if line <= last}
        for place, last in merged.get(line, ()):
            value = row.get(place)
            spans[place] = last, Merged(value) if isinstance(value, int | float) else value
        if row or not was_empty:
            yield line, [row.get(place) for place in range(max(row, default=-1) + 1)]
        was_empty = not row


def _shown(cell: Any) -> Any:
    try:
        form = cell.number_format if cell.data_type == "n" else ""
    except IndexError:  # the workbook has no styles where openpyxl looks for them
        form = ""
    if "%" not in form:
        return cell.value
    return (Percentage if "%" in _LITERAL.sub("", form) else PerCent)(cell.value)
