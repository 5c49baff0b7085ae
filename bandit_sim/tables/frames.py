"""Tables whose rows are all records: DataFrames, and JSON Lines."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from bandit_sim.base.errors import InputError
from bandit_sim.tables import sheets
from bandit_sim.tables.sheets import (
    SPARE_COLUMNS,
    Sheet,
    Wanted,
    by_position,
    has_columns,
    no_header,
)


def frame_sheet(path: Path, frame: pd.DataFrame, wanted: Wanted) -> Sheet:
    """Make a sheet of a DataFrame, with its rows numbered as they would be in a CSV file."""
    frame = _without_views(_with_index(frame, wanted))
    header = header_of(path, [*map(str, frame.columns)], wanted)
    in_use = wanted.places(header)
    frame = frame.set_axis(range(len(header)), axis=1).set_axis(range(2, len(frame) + 2))
    head = frame.iloc[: sheets.HEAD, :SPARE_COLUMNS]
    head = head[[place for place in head if not _is_nested(head[place])]]
    spare = head.columns if len(frame) <= sheets.CHUNK else head.columns[:2]
    for place in in_use:
        if _is_nested(frame[place]):
            raise InputError(f"{path}: column `{header[place]}` holds lists, not single values")
    cells = frame[sorted({*in_use, *(at for at in spare if not _is_nested(frame[at]))})]
    chunks = (cells.iloc[at : at + sheets.CHUNK] for at in range(0, len(cells), sheets.CHUNK))
    return Sheet(1, header, chunks, is_frame=True, head=head)


def _with_index(frame: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    """Turn the index into columns, as far as it has names or is itself the rows' names."""
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        return frame.reset_index(levels) if wanted.has_header else frame
    is_text = pd.api.types.infer_dtype(frame.index) == "string"
    if is_text and wanted.has_header and not frame.index.name and "" not in frame.columns:
        return frame.reset_index(names="")
    return frame


def _without_views(frame: pd.DataFrame) -> pd.DataFrame:
    """Copy any columns of Arrow's `string_view`, on which pandas has hardly any operations."""
    frame = frame.copy(deep=False)
    for place, dtype in enumerate(frame.dtypes):
        if str(dtype) == "string_view[pyarrow]":
            cells = frame.iloc[:, place].array.__arrow_array__().to_pylist()
            frame.isetitem(place, np.array(cells, object))
    return frame


def header_of(path: Path, names: list[str], wanted: Wanted) -> list[str]:
    header = names if wanted.has_header else by_position(len(names))
    if not has_columns(header, wanted) or not header:
        raise no_header(path, wanted, [(1, header)])
    return header


def _is_nested(cells: pd.Series) -> bool:
    if cells.dtype.kind != "O" or pd.api.types.infer_dtype(cells) in ("string", "categorical"):
        return False
    return not all(map(pd.api.types.is_scalar, cells))


def json_lines_sheet(path: Path, file: TextIO, wanted: Wanted) -> Sheet:
    """Read an object a line. The columns are the keys of the first chunk, as `a.b` if nested."""
    records = _records(path, file)
    first = dict(islice(records, sheets.CHUNK))
    keys = list(dict.fromkeys(chain.from_iterable(first.values())))
    header = header_of(path, keys, wanted)
    places = sorted({*wanted.places(header), *range(min(len(keys), SPARE_COLUMNS))})

    def chunks(chunk: dict[int, dict[str, Any]]) -> Iterator[pd.DataFrame]:
        while chunk:
            cells = {place: [one.get(keys[place]) for one in chunk.values()] for place in places}
            yield pd.DataFrame(cells, list(chunk), dtype=object)
            chunk = dict(islice(records, sheets.CHUNK))

    return Sheet(0, header, chunks(first), is_frame=True)


def _records(path: Path, file: TextIO) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in enumerate(file, 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except json.JSONDecodeError as error:
            record, problem = None, f"this line is not whole JSON ({error.msg})"
        else:
            problem = "this line is not an object"
        if not isinstance(record, dict):
            raise InputError(
                f'{path}:{line}: {problem}; JSON is read only as JSON Lines, with one {{"arm": '
                '"a", ...} a line'
            )
        yield line, dict(_flat(record))


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, str(value) if isinstance(value, list) else value
