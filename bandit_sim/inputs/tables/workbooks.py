"""Excel workbooks, with each cell as the spreadsheet shows it."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.xml.constants import SHEET_MAIN_NS

from bandit_sim import limits
from bandit_sim.errors import InputError, shorten, suggest
from bandit_sim.inputs.document import keyword
from bandit_sim.inputs.tables.columns import UNSAVED, Merged, PerCent, Percentage
from bandit_sim.inputs.tables.sheets import Row, Sheet, Wanted, find_sheet, no_header

_ROW, _FORMULA, _VALUE, _MERGED = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "f", "v", "mergeCell")
)
_LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number format


class _Marks(NamedTuple):
    """What a sheet says of its cells that openpyxl does not pass on, when it streams them."""

    merged: dict[int, list[tuple[int, int]]]  # by first line: each range's column and last line
    unsaved: dict[int, list[int]]  # by line: the columns of formulas that have no value


def workbook_sheet(path: Path, file: IO[bytes], wanted: Wanted, name: str | None) -> Sheet:
    """Take the named sheet, or else the one that has the columns. Hidden sheets come last."""
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(path, sum(member.file_size for member in archive.infolist()))
    reader = ExcelReader(file, read_only=True, data_only=True)
    reader.read()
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
            and (sheet := find_sheet(_rows(page, _marks(reader, page.title)), wanted, seen))
        }
        if len(found) > 1:
            titles = shorten(", ".join(found), 200)
            raise InputError(f"{path}: sheets {titles} all fit; name one with `sheet`")
        if found:
            return found.popitem()[1]
    raise no_header(path, wanted, seen)


def _marks(reader: Any, title: str) -> _Marks:
    part = next(link.target for sheet, link in reader.parser.find_sheets() if sheet.name == title)
    marks = _Marks(defaultdict(list), defaultdict(list))
    saved: dict[str, str | None] = {}  # the value of each formula, by its cell
    for _, element in iterparse(reader.archive.open(part)):
        if element.tag == _MERGED:
            column, first, _, last = range_boundaries(element.get("ref"))
            marks.merged[first].append((column - 1, last))
        elif element.tag == _ROW:
            for cell in element:
                is_formula = cell.find(_FORMULA) is not None and cell.get("t") != "str"
                if is_formula and (name := cell.get("r")):
                    saved[name] = cell.findtext(_VALUE)
            element.clear()
    # Some programs write 0 for every formula, and ask the spreadsheet to work them out.
    book = reader.archive.read(reader.parser.workbook_part_name)
    are_stand_ins = set(saved.values()) == {"0"} and b'fullCalcOnLoad="1"' in book
    for name, value in saved.items():
        if are_stand_ins or not value:
            line, column = coordinate_to_tuple(name)
            marks.unsaved[line].append(column - 1)
    return marks


def _rows(page: Any, marks: _Marks) -> Iterator[Row]:
    """Give each row's values. A merged cell stands in all its rows, and one row for each gap."""
    page.reset_dimensions()  # or one stray cell would set the size of every row
    spans: dict[int, tuple[int, Any]] = {}  # by column: a merged cell's last line, and its value
    was_empty = False
    for line, cells in enumerate(page.iter_rows(), 1):
        row = {place: _shown(cell) for place, cell in enumerate(cells) if cell.value is not None}
        row |= dict.fromkeys(marks.unsaved.get(line, ()), UNSAVED)
        if row:
            row |= {place: value for place, (last, value) in spans.items() if line <= last}
        for place, last in marks.merged.get(line, ()):
            value = row.get(place)
            spans[place] = last, Merged(value) if isinstance(value, int | float) else value
        if row or not was_empty:
            yield line, [row.get(place) for place in range(max(row, default=-1) + 1)]
        was_empty = not row


def _shown(cell: Any) -> Any:
    if cell.data_type != "n" or "%" not in cell.number_format:
        return cell.value
    return (Percentage if "%" in _LITERAL.sub("", cell.number_format) else PerCent)(cell.value)
