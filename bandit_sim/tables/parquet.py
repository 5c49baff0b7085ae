"""Parquet files and folders of them, of which only the columns in use need to be unpacked."""

from collections import Counter
from pathlib import Path
from typing import IO, Any

import pandas as pd
from pyarrow import dataset, parquet, types

from bandit_sim.base import limits
from bandit_sim.tables import sheets
from bandit_sim.tables.frames import frame_sheet, header_of
from bandit_sim.tables.sheets import SPARE_COLUMNS, Sheet, Wanted

_ROW_NAMES = "__index_level_0__"  # the column in which pandas stores an index with no name
_CHEAP = 1_000_000  # bytes, of a column that is read though it is not in use
_NARROW = 60  # bytes a row, of a column whose first rows are
_CELL_BYTES = 4  # that a cell takes at least, once it is read


def parquet_sheet(path: Path, source: Path | IO[bytes], wanted: Wanted) -> Sheet:
    """Read the columns in use, and such others as cost nothing, since they may show a total."""
    parts = parquet.ParquetDataset(source)
    schema, rows = parts.schema, sum(part.metadata.num_rows for part in parts.fragments)
    limits.check_size(path, rows, limits.PARQUET_ROWS, "rows")
    ranges = _named_ranges(schema, rows)
    names = [*ranges, *(name for name in schema.names if name != _ROW_NAMES)]
    header = header_of(path, names, wanted)
    in_use = [names[place] for place in wanted.places(header)]
    sizes = _unpacked_sizes(parts.fragments, names)
    limits.check_unpacked(path, sum(sizes[name] for name in in_use))
    flat = [field.name for field in schema if not types.is_nested(field.type)]
    cheap = [name for name in flat[:SPARE_COLUMNS] if sizes[name] <= _CHEAP]
    chosen = [name for name in schema.names if name in in_use or name in cheap]
    # As a dictionary, a text that many rows repeat is unpacked only once.
    packed = parquet.ParquetDataset(source, read_dictionary=flat)
    frame = _frame(packed.read(chosen)).assign(**ranges)
    frame = frame[[name for name in [_ROW_NAMES, *names] if name in frame]]
    frame = frame.rename(columns={_ROW_NAMES: "", **dict(zip(names, header, strict=True))})
    sheet = frame_sheet(path, frame, wanted._replace(has_header=True))
    unread = {
        name: heading
        for name, heading in zip(names, header, strict=True)
        if heading not in sheet.header
    }
    head: Any = sheet.head
    places = {name: place for place, name in enumerate(unread, len(sheet.header))}
    if narrow := [name for name in unread if name in flat and sizes[name] <= _NARROW * rows]:
        first = dataset.Scanner.from_fragment(parts.fragments[0], columns=narrow, batch_readahead=0)
        more = _frame(first.head(sheets.HEAD)).rename(columns=places)
        head = head[: len(more)].join(more.set_axis(head.index[: len(more)]))
    return sheet._replace(header=[*sheet.header, *unread.values()], head=head)


def _frame(read: Any) -> pd.DataFrame:
    """A blank among whole numbers would otherwise make floats of them all."""
    return read.replace_schema_metadata().to_pandas(integer_object_nulls=True)


def _named_ranges(schema: Any, rows: int) -> dict[str, range]:
    """Give the index that pandas has stored as a mere range, if it has a name."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    ranges = {
        one["name"]: range(one["start"], one["stop"], one["step"])
        for one in index
        if isinstance(one, dict) and one["name"] and one["name"] not in schema.names
    }
    return {name: one for name, one in ranges.items() if len(one) == rows}


def _unpacked_sizes(fragments: list[Any], names: list[str]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for metadata in (fragment.metadata for fragment in fragments):
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for part in map(group.column, range(group.num_columns)):
                name = part.path_in_schema
                name = name if name in names else name.partition(".")[0]  # of which it is a part
                sizes[name] += max(part.total_uncompressed_size, _CELL_BYTES * part.num_values)
    return sizes
