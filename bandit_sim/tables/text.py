"""CSV and its kin, read strictly: a quote out of place could swallow the rows after it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from bandit_sim.base.errors import InputError
from bandit_sim.tables import sheets
from bandit_sim.tables.sheets import Row, Sheet, Wanted, find_sheet, no_header

_LINE = 20  # characters, in a typical one
_IDLE_QUOTES = r'(?:[^"]*+(?<![^,])"[^",]*+"(?=[,]))*+[^"]*+'  # around whole cells, with no comma


def text_sheet(path: Path, file: TextIO, wanted: Wanted) -> Sheet:
    """Take the first separator under which the file has the columns. Where no header confirms
    it, a comma comes late, since it may be a decimal mark."""
    seen: list[Row] = []
    broken = None
    for separator in ",;\t| " if wanted.has_header else "\t;|, ":
        file.seek(0)
        parser = _parser(file, separator)
        head = islice(_numbered(path, parser), wanted.start + sheets.HEAD)
        try:
            sheet = find_sheet(head, wanted, seen, separator)
        except InputError as error:
            broken = broken or error
            continue
        if sheet:
            return sheet._replace(chunks=chain(sheet.chunks, _body(path, file, parser, sheet)))
    raise broken if broken and not any(row for _, row in seen) else no_header(path, wanted, seen)


def _parser(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _numbered(path: Path, parser: Any, first: int = 1) -> Iterator[Row]:
    line = first
    try:
        for row in parser:
            yield line, row
            line = first + parser.line_num
    except csv.Error as error:
        if first == 1:
            yield line, []  # so that the row above can still be found to be the header
        advice = "close the quote at the end of its cell, and double any quote inside it"
        raise InputError(f"{path}:{line}: a quote is out of place ({error}); {advice}") from None


def _body(path: Path, file: TextIO, parser: Any, sheet: Sheet) -> Iterator[pd.DataFrame]:
    """Read what is left after the rows that `parser` took, in blocks. Most need no parsing."""
    line = parser.line_num + 1
    while text := file.read(_LINE * sheets.CHUNK) + file.readline():
        if (chunk := _split(text, sheet, line)) is not None:
            yield chunk
            line += len(chunk)
        else:
            lines = io.StringIO(text, newline="").readlines()
            parser = _parser(chain(lines, file), sheet.separator)  # a cell may outrun the block
            rows = _numbered(path, parser, line)
            yield from sheets.chunks_of(islice(rows, len(lines)), len(sheet.header))
            line += parser.line_num


def _split(text: str, sheet: Sheet, line: int) -> pd.DataFrame | None:
    """Cut text at its separators, if no quote matters and all its rows have the header's length."""
    separator, width = sheet.separator, len(sheet.header)
    text = text.replace("\r\n", "\n") if "\r" in text else text
    if "\r" in text or separator == " " or not text.endswith("\n"):
        return None
    rows, text = text.count("\n"), text.replace("\n", f"{separator}\n{separator}")
    if '"' in text:
        if not re.fullmatch(_IDLE_QUOTES.replace(",", separator), text):
            return None
        text = text.replace('"', "")
    cells = text.split(separator)
    if len(cells) != rows * (width + 1) + 1 or cells[width :: width + 1].count("\n") != rows:
        return None
    grid = np.fromiter(cells, object, len(cells) - 1).reshape(rows, width + 1)[:, :width]
    return pd.DataFrame(grid, range(line, line + rows), dtype=object, copy=False)
