"""The cells of a table under its header, whatever kind of file holds them."""

import csv
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from bandit_sim import limits
from bandit_sim.errors import InputError, shorten, suggest
from bandit_sim.inputs.document import keyword

Row = tuple[int, list[Any]]  # line number, cells

_HEADER_WITHIN, _CHUNK = 200, 100_000  # rows


class Worksheet(NamedTuple):
    line: int  # of the header
    header: list[str]
    chunks: Iterator[pd.DataFrame]  # indexed by line, with columns numbered from 0
    separator: str = ""


@contextmanager
def open_sheet(path: Path, columns: Sequence[str], name: str | None, encoding: str) -> Any:
    """The sheet whose header names all the `columns`, or if there are none, that has no gaps."""
    kind = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file; check the path")
    _check_size(path, path.stat().st_size, limits.TABLE_BYTES, "bytes")
    if kind in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this format is not read; save it as .xlsx or CSV")
    with ExitStack() as stack:
        try:
            if kind in (".xlsx", ".xlsm"):
                yield _from_workbook(path, columns, name, stack)
            elif kind == ".parquet":
                yield _from_parquet(path, columns)
            else:
                file = stack.enter_context(
                    get_handle(path, "rb", compression="infer", is_text=False)
                )
                if file.compression["method"]:
                    file.handle.seek(limits.UNPACKED_BYTES)
                    size = limits.UNPACKED_BYTES + len(file.handle.read(1))
                    _check_size(path, size, limits.UNPACKED_BYTES, "bytes once unpacked")
                text = stack.enter_context(io.TextIOWrapper(file.handle, encoding, newline=""))
                yield _from_text(path, columns, text)
        except (InputError, Warning, MemoryError):
            raise
        except UnicodeError:
            raise InputError(
                f"{path}: this is not {encoding.removesuffix('-sig').upper()} text; save it as "
                "CSV UTF-8, or name its `encoding`, such as cp1252 or utf-16"
            ) from None
        except pd.errors.ParserError:
            raise InputError(
                f"{path}: a row after line {_CHUNK:,} has too many cells or an open quote; mend it"
            ) from None
        except Exception as error:  # a damaged file can fail in any layer, in any way
            reason = shorten(getattr(error, "strerror", None) or error, 150)
            raise InputError(f"{path}: cannot read it ({reason}); save it again") from None


def _check_size(path: Path, size: int, most: int, unit: str) -> None:
    if size > most:
        raise InputError(f"{path}: this may hold {most:,} {unit} at most; use a part of it")


def frame_sheet(name: Path, columns: Sequence[str], frame: pd.DataFrame) -> Worksheet:
    """Make a sheet of a DataFrame, with its rows numbered as they would be in a CSV file."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    if not _is_header(header := [*map(str, frame.columns)], header, columns):
        raise _no_header(name, columns, [(1, header)])
    cells = frame.set_axis(range(len(header)), axis=1).set_axis(range(2, len(frame) + 2))
    return Worksheet(
        1, header, (cells.iloc[at : at + _CHUNK] for at in range(0, len(cells), _CHUNK))
    )


def _from_parquet(path: Path, columns: Sequence[str]) -> Worksheet:
    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError(f"{path}: to read this, install bandit-sim's `parquet` extra") from None
    _check_size(path, parquet.read_metadata(path).num_rows, limits.PARQUET_ROWS, "rows")
    return frame_sheet(path, columns, pd.read_parquet(path))


def _from_text(path: Path, columns: Sequence[str], file: TextIO) -> Worksheet:
    seen: list[Row] = []
    broken = None
    for separator in ",;\t| ":
        file.seek(0)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            sheet = _from_rows(islice(_numbered(path, reader), _CHUNK), columns, seen, separator)
        except InputError as error:
            broken = broken or error
            continue
        if sheet:
            return sheet._replace(chunks=chain(sheet.chunks, _body(file, reader, sheet, columns)))
    raise broken if broken and not seen else _no_header(path, columns, seen)


def _numbered(path: Path, reader: Any) -> Iterator[Row]:
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        advice = "close the quote, and double any quote inside a cell"
        raise InputError(f"{path}:{line}: {error}; {advice}") from None


def _body(file: TextIO, reader: Any, sheet: Worksheet, columns: Sequence[str]) -> Iterator[Any]:
    """What a large file has after the rows that `reader` took. Spare columns show long rows."""
    line = reader.line_num + 1
    names = range(len(sheet.header) + 2)
    wanted = {*map(keyword, columns)}
    texts = [at for at, name in enumerate(sheet.header) if keyword(name) in wanted or not wanted]
    as_is = {"dtype": dict.fromkeys(texts, object), "keep_default_na": False, "na_values": [""]}
    layout = {"sep": sheet.separator, "skipinitialspace": True, "names": names, "index_col": False}
    rows = {"chunksize": _CHUNK, "low_memory": False, "skip_blank_lines": False}
    for chunk in pd.read_csv(file, **layout, **as_is, **rows):
        words = chunk.select_dtypes(exclude=["number", "bool"]).items()
        broken = [one.fillna("") for _, one in words if "\n" in "".join(map(str, one.to_numpy()))]
        heights = np.ones(len(chunk), int) + sum(np.array(one.str.count("\n")) for one in broken)
        yield chunk.set_axis(line + np.cumsum(heights) - heights)
        line += heights.sum()


def _from_workbook(
    path: Path, columns: Sequence[str], name: str | None, stack: ExitStack
) -> Worksheet:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    _check_size(path, size, limits.UNPACKED_BYTES, "bytes once unpacked")
    book = stack.enter_context(closing(openpyxl.load_workbook(path, True, data_only=True)))
    pages = [one for one in book.worksheets if name is None or keyword(one.title) == keyword(name)]
    if name and not pages:
        raise InputError(f"{path}: no sheet `{shorten(name)}`; {suggest(name, book.sheetnames)}")
    seen: list[Row] = []
    sheets = {}
    for page in pages:
        page.reset_dimensions()
        if sheet := _from_rows(enumerate(map(list, page.values), 1), columns, seen, ""):
            sheets[page.title] = sheet
    if len(sheets) > 1:
        raise InputError(f"{path}: sheets {', '.join(sheets)} all fit; name one with `sheet`")
    if not sheets:
        raise _no_header(path, columns, seen)
    return sheets.popitem()[1]


def _from_rows(
    rows: Iterator[Row], columns: Sequence[str], seen: list[Row], separator: str
) -> Worksheet | None:
    for (line, row), below in pairwise(chain(islice(rows, _HEADER_WITHIN), [(0, [])])):
        header = ["" if cell is None else str(cell).strip() for cell in row]
        is_from_r = separator in ("\t", " ") and len(below[1]) == len(row) + 1 and below[1][-1]
        headings = ["", *header] if is_from_r else header  # R gives its row names none
        if _is_header(headings, below[1], columns):
            return Worksheet(line, headings, _chunks(chain([below], rows)), separator)
        seen.append((line, header))
    return None


def _chunks(rows: Iterator[Row]) -> Iterator[pd.DataFrame]:
    while chunk := dict(islice(rows, _CHUNK)):
        cells = dict(enumerate(zip_longest(*chunk.values())))
        yield pd.DataFrame(cells, list(chunk), dtype=object)


def _is_header(row: list[str], below: list[Any], columns: Sequence[str]) -> bool:
    if columns:
        return set(map(keyword, columns)) <= set(map(keyword, row))
    return 1 < len(row) == len(below) and all(row[1:]) and row[0][:1] != "#"


def _no_header(path: Path, columns: Sequence[str], seen: list[Row]) -> InputError:
    def likeness(candidate: Row) -> tuple[int, bool, int]:
        line, row = candidate
        shared = len(set(map(keyword, row)) & set(map(keyword, columns)))
        return shared, len(row) > 1 and not row[0].startswith("#"), -line

    if not columns or not any(row for _, row in seen):
        return InputError(f"{path}: the file is empty, or has no header over a row of data")
    line, header = max(seen, key=likeness)
    if any("\0" in cell for cell in header):
        return InputError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8")
    if len(header) == 1 and set(header[0]) & set(",;\t"):
        return InputError(f"{path}:{line}: the whole line is one cell; remove the quotes around it")
    absent = [column for column in columns if keyword(column) not in map(keyword, header)]
    faults = (f"no column `{shorten(column)}`; {suggest(column, header)}" for column in absent)
    return InputError("\n".join(f"{path}:{line}: {fault}" for fault in faults))
