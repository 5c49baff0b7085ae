"""Parquet files, of which only the columns in use need to be unpacked."""

from pathlib import Path
from typing import IO, Any

import pandas as pd
from pyarrow import int32, int64, parquet, types, uint64

from bandit_sim import limits
from bandit_sim.inputs.tables.frames import frame_sheet, header_of
from bandit_sim.inputs.tables.sheets import SPARE_COLUMNS, Sheet, Wanted

_ROW_NAMES = "__index_level_0__"  # the column in which pandas stores an index with no name
_CHEAP = 1_000_000  # bytes, of a column that is read though it is not in use
_CELL_BYTES = 4  # that a cell takes at least, once it is read
# A blank among whole numbers would otherwise make floats of them all.
_WHOLE = {int32(): pd.Int32Dtype(), int64(): pd.Int64Dtype(), uint64(): pd.UInt64Dtype()}


def parquet_sheet(path: Path, file: IO[bytes], wanted: Wanted) -> Sheet:
    """Read the columns in use, and such others as cost nothing, since they may show a total."""
    stored = parquet.ParquetFile(file)
    limits.check_size(path, stored.metadata.num_rows, limits.PARQUET_ROWS, "rows")
    ranges = _named_ranges(stored.schema_arrow)
    names = [*ranges, *(name for name in stored.schema_arrow.names if name != _ROW_NAMES)]
    header = header_of(path, names, wanted)
    in_use = [names[place] for place in wanted.places(header)]
    sizes = _unpacked_sizes(stored.metadata, names)
    limits.check_unpacked(path, sum(sizes[name] for name in in_use))
    flat = [field.name for field in stored.schema_arrow if not types.is_nested(field.type)]
    cheap = [name for name in flat[:SPARE_COLUMNS] if sizes.get(name, 0) <= _CHEAP]
    chosen = [name for name in stored.schema_arrow.names if name in in_use or name in cheap]
    # As a dictionary, a text that many rows repeat is unpacked only once.
    read = parquet.ParquetFile(file, read_dictionary=flat).read(chosen)
    frame = read.replace_schema_metadata().to_pandas(types_mapper=_WHOLE.get).assign(**ranges)
    frame = frame[[name for name in [_ROW_NAMES, *names] if name in frame]]
    frame = frame.rename(columns={_ROW_NAMES: "", **dict(zip(names, header, strict=True))})
    sheet = frame_sheet(path, frame, wanted._replace(has_header=True))
    unread = [name for name in header if name not in sheet.header]
    return sheet._replace(header=[*sheet.header, *unread])


def _named_ranges(schema: Any) -> dict[str, range]:
    """Give the index that pandas has stored as a mere range, if it has a name."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return {
        one["name"]: range(one["start"], one["stop"], one["step"])
        for one in index
        if isinstance(one, dict) and one["name"] and one["name"] not in schema.names
    }


def _unpacked_sizes(metadata: Any, names: list[str]) -> dict[str, int]:
    sizes = dict.fromkeys(names, 0)
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for part in map(group.column, range(group.num_columns)):
            name = part.path_in_schema
            name = name if name in sizes else name.partition(".")[0]  # of which it is a part
            size = max(part.total_uncompressed_size, _CELL_BYTES * part.num_values)
            sizes[name] = sizes.get(name, 0) + size
    return sizes
