"""CSV and its kin. The csv module reads the head of a file strictly, and pandas the rest fast."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from bandit_sim.errors import InputError
from bandit_sim.inputs.tables import sheets
from bandit_sim.inputs.tables.columns import joined
from bandit_sim.inputs.tables.sheets import Row, Sheet, Wanted, find_sheet, no_header


def text_sheet(path: Path, file: TextIO, wanted: Wanted) -> Sheet:
    """Take the first separator under which the file has the columns. Where no header confirms
    it, a comma comes late, since it may be a decimal mark."""
    seen: list[Row] = []
    broken = None
    for separator in ",;\t| " if wanted.has_header else "\t;|, ":
        file.seek(0)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        head = islice(_numbered(path, reader), wanted.start + sheets.CHUNK)
        try:
            sheet = find_sheet(head, wanted, seen, separator)
        except InputError as error:
            broken = broken or error
            continue
        if sheet:
            body = _body(path, file, reader, sheet, wanted)
            return sheet._replace(chunks=chain(sheet.chunks, body))
    raise broken if broken and not any(row for _, row in seen) else no_header(path, wanted, seen)


def _numbered(path: Path, reader: Any) -> Iterator[Row]:
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        yield line, []  # so that the row above can still be found to be the header
        advice = "close the quote at the end of its cell, and double any quote inside it"
        raise InputError(f"{path}:{line}: a quote is out of place ({error}); {advice}") from None


def _body(path: Path, file: TextIO, reader: Any, sheet: Sheet, wanted: Wanted) -> Iterator[Any]:
    """Read what a file has after the rows that `reader` took. Spare columns show long rows."""
    line = reader.line_num + 1
    try:
        for chunk in pd.read_csv(
            file,
            sep=sheet.separator,
            skipinitialspace=True,
            names=range(len(sheet.header) + 2),
            index_col=False,
            dtype=dict.fromkeys(wanted.places(sheet.header), object),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            chunksize=sheets.CHUNK,
            low_memory=False,
        ):
            heights = _heights(chunk)
            yield chunk.set_axis(line + np.cumsum(heights) - heights)
            line += heights.sum()
    except pd.errors.ParserError:
        raise InputError(
            f"{path}: a row from line {line:,} on has too many cells or an open quote; mend it"
        ) from None


def _heights(chunk: pd.DataFrame) -> Any:
    """Count the lines of each row, since a cell in quotes may hold line breaks."""
    heights = np.ones(len(chunk), int)
    for _, cells in chunk.select_dtypes(exclude=["number", "bool"]).items():
        if "\n" in joined(cells):
            heights += np.array([str(cell).count("\n") for cell in cells])
    return heights
