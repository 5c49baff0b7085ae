"""Opening a table's file, by the ending of its name."""

import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import Any

from bandit_sim.base import limits
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.tables.frames import json_lines_sheet
from bandit_sim.tables.sheets import Sheet, Wanted
from bandit_sim.tables.text import text_sheet

_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def open_sheet(path: Path, wanted: Wanted, sheet: str | None, encoding: str) -> Iterator[Sheet]:
    """Open the table that has the wanted columns. Any failure to read it is an InputError."""
    if not (path.is_file() or (path.is_dir() and any(path.rglob("*.parquet")))):
        raise InputError(f"{path}: there is no such file; check the path")
    limits.check_size(path, path.stat().st_size, limits.TABLE_BYTES, "bytes")
    with ExitStack() as stack:
        stack.callback(csv.field_size_limit, csv.field_size_limit(limits.UNPACKED_BYTES))
        try:
            kind, file = _unpacked(path, stack)
            if kind in (".xlsx", ".xlsm"):
                from bandit_sim.tables.workbooks import workbook_sheet  # slow to import

                yield workbook_sheet(path, file, wanted, sheet)
            elif sheet is not None:
                raise InputError(f"{path}: only a workbook has sheets; remove `sheet`")
            elif kind in (".parquet", ".pq"):
                if not find_spec("pyarrow"):
                    raise InputError(f"{path}: to read this, install bandit-sim's `parquet` extra")
                from bandit_sim.tables.parquet import parquet_sheet

                yield parquet_sheet(path, file, wanted)
            else:
                read = json_lines_sheet if kind in (".jsonl", ".ndjson", ".json") else text_sheet
                # Bytes that are no text pass unharmed, and fail only in a column that is used.
                with io.TextIOWrapper(file, encoding, "surrogateescape", newline="") as text:
                    yield read(path, text, wanted)
        except (InputError, Warning, MemoryError):
            raise
        except UnicodeError:
            raise InputError(
                f"{path}: this is not {encoding.removesuffix('-sig').upper()} text; save it as "
                "CSV UTF-8 or .xlsx, or name its `encoding`, such as cp1252 or utf-16"
            ) from None
        except Exception as error:  # a damaged file can fail in any layer, in any way
            raise _unreadable(path, error) from None


def _unreadable(path: Path, error: Exception) -> InputError:
    if reason := getattr(error, "strerror", None):
        return InputError(f"{path}: cannot read it ({reason})")
    return InputError(
        f"{path}: cannot read it ({shorten(error, 150)}); check that it is whole, has no "
        f"password, and is what its ending {path.suffix} says"
    )


def _unpacked(path: Path, stack: ExitStack) -> tuple[str, Any]:
    """Open the file, or the one that is packed in it, and give the ending of that one's name."""
    if path.is_dir():
        return ".parquet", path
    name = PurePath(path.name.lower().replace(".tgz", ".tar.gz"))
    file: Any = stack.enter_context(path.open("rb"))
    if name.suffix in _COMPRESSED:
        file, name = stack.enter_context(_COMPRESSED[name.suffix](file)), name.with_suffix("")
        file.seek(limits.UNPACKED_BYTES)
        limits.check_unpacked(path, limits.UNPACKED_BYTES + len(file.read(1)))
        file.seek(0)
    if name.suffix == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(file))
        name = _only_file(path, (one.filename for one in archive.infolist() if not one.is_dir()))
        member = next(one for one in archive.infolist() if PurePath(one.filename) == name)
        limits.check_unpacked(path, member.file_size)
        file = stack.enter_context(archive.open(member))
    elif name.suffix == ".tar":
        bundle = stack.enter_context(tarfile.TarFile(fileobj=file))
        name = _only_file(path, (one.name for one in bundle if one.isfile()))
        file = bundle.extractfile(next(one for one in bundle if PurePath(one.name) == name))
    return name.suffix.lower(), file


def _only_file(path: Path, names: Iterable[str]) -> PurePath:
    """Find an archive's one file, beside the hidden ones that a desktop adds."""
    files = [
        name
        for name in map(PurePath, names)
        if not (name.name.startswith(".") or "__MACOSX" in name.parts or name.name == "Thumbs.db")
    ]
    if len(files) != 1:
        listed = shorten(", ".join(map(str, files)), 150) or "no file"
        raise InputError(f"{path}: this holds {listed}, and not one table; unpack it, and name one")
    return files[0]
