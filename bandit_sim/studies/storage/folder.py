"""A results folder, which is written by one process at a time, and never left half written.

Only the files that we wrote are replaced or deleted. A hidden list has the SHA-256 and the name of
each. A file that has been edited since is the user's.
"""

import hashlib
import io
import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from bandit_sim.base.errors import InputError, RunError
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.studies.storage.manifest import FORMAT, Manifest
from bandit_sim.studies.storage.migrations import migrate

LIST = ".written"
Files = Mapping[str, bytes | str | None]  # by name; None for one that is to go


class OwnFiles:
    def __init__(self, folder: Path) -> None:
        self.folder, self.list = folder, folder / LIST

    def add(self, name: str, content: bytes) -> None:
        """Call this before writing the file, so that a crash cannot leave one that is unlisted."""
        if (line := _line(name, content)) not in self._lines():
            with self.list.open("ab") as file:
                file.write(line + b"\n")

    def __contains__(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and _line(name, path.read_bytes()) in self._lines()

    def check_free(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse to write any of these in the place of an input, or of a file of the user's."""
        for path in (self.folder / name for name in names):
            if is_among(path, inputs):
                raise InputError(
                    f"{path}: this is an input, and a result would replace it; choose another "
                    "folder with --out"
                )
            if path.exists() and path.name not in self:
                raise InputError(
                    f"{path}: a result would replace this file, which is yours or has been edited; "
                    "move it, or choose another folder with --out"
                )

    def _lines(self) -> list[bytes]:
        return self.list.read_bytes().splitlines() if self.list.exists() else []


def is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def _line(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()


_LOCK, _PARTIAL, _SWAP, _MANIFEST = ".lock", ".partial", ".swap", "manifest.json"
SEARCH = "search"  # a folder within, for the blocks of a search
_LITTER = {_LOCK, _PARTIAL, _SWAP, LIST, ".DS_Store", "Thumbs.db"}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.own_files = path, OwnFiles(path)

    def read(self, key: str, runs: range) -> Block | None:
        try:
            with zipfile.ZipFile(self._block_path(key, runs)) as archive:
                block = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                }
            return block if block.pop("seal") == _seal(key, runs, block) else None
        except Exception:  # damage fails a checksum, or else any layer beneath it
            return None

    def write(self, key: str, runs: range, block: Block) -> None:
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, seal=_seal(key, runs, block), **block)
        self._replace(self._block_path(key, runs), content.getvalue())

    def ranges(self, key: str) -> list[range]:
        names = (path.name for path in self.path.glob(f"blocks/{key}/*.npz"))
        matches = (re.fullmatch(r"(\d+)-(\d+)\.npz", name) for name in names)
        return [range(int(match[1]), int(match[2])) for match in matches if match]

    def job_keys(self) -> list[str]:
        return [folder.name for folder in self.path.glob("blocks/" + "[0-9a-f]" * 24)]

    def remove(self, key: str, runs: range) -> None:
        path = self._block_path(key, runs)
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()

    def _block_path(self, key: str, runs: range) -> Path:
        return self.path / "blocks" / key / f"{runs.start}-{runs.stop}.npz"

    def put(self, files: Files) -> None:
        """Write and remove files for the user, all or none. One of theirs is never touched."""
        new = {name: content for name, content in files.items() if content is not None}
        self.own_files.check_free(new)
        old = [name for name in files if name in self.own_files]
        swap = self.path / _SWAP
        shutil.rmtree(swap, ignore_errors=True)
        with ExitStack() as undo:
            undo.callback(shutil.rmtree, swap, ignore_errors=True)
            for name, content in new.items():
                with _writing(self.path / name):
                    content = content.encode() if isinstance(content, str) else content
                    self.own_files.add(name, content)
                    swap.mkdir(exist_ok=True)
                    (swap / name).write_bytes(content)
            moves = [(name, self.path / name, swap / f"old {name}") for name in old]
            moves += [(name, swap / name, self.path / name) for name in new]
            for name, source, target in moves:
                with _writing(self.path / name):
                    source.replace(target)
                undo.callback(target.replace, source)
            undo.pop_all()
        shutil.rmtree(swap, ignore_errors=True)

    def _replace(self, target: Path, content: bytes) -> None:
        """Write a file whole or not at all. The caller holds the lock."""
        partial = self.path / _PARTIAL
        with _writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.write(content)
                    if target.suffix == ".json":  # the one file that cannot be made again
                        file.flush()
                        os.fsync(file.fileno())
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)

    @property
    def is_empty(self) -> bool:
        ours = _LITTER | ({SEARCH} if (self.path / SEARCH / "blocks").is_dir() else set())
        return not self.path.is_dir() or {path.name for path in self.path.iterdir()} <= ours

    @property
    def has_manifest(self) -> bool:
        return (self.path / _MANIFEST).exists()

    def put_manifest(self, manifest: Manifest) -> None:
        self._replace(self.path / _MANIFEST, manifest.model_dump_json(indent=1).encode())

    @property
    def has_sound_manifest(self) -> bool:
        with suppress(InputError):
            return bool(self.manifest())
        return False

    def check_manifest_is_ours(self) -> None:
        """A damaged one is ours if it lies beside our blocks."""
        if not (self.has_sound_manifest or self.job_keys()):
            self.own_files.check_free([_MANIFEST])

    def manifest(self) -> Manifest:
        path = self.path / _MANIFEST
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise InputError(
                    f"{path}: these results are in format {data['format']}, and this version "
                    f"reads up to format {FORMAT}; upgrade bandit-sim"
                )
            return Manifest.model_validate(migrate(data))
        except OSError:
            raise InputError(f"{self.path}: no results here (it has no manifest.json)") from None
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path}: this is damaged, or not bandit-sim's; to rebuild it, run the config "
                "into this folder with --overwrite, which keeps the finished runs"
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the folder's only writer. The system frees the lock however the process ends."""
        lock = FileLock(self.path / _LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{self.path}: another process is writing here; wait for it, or use another folder"
            ) from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot write here: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = (
            "close any program that has it open"
            if isinstance(error, PermissionError)
            else "mend that"
        )
        raise RunError(
            f"{path}: cannot write it: {error.strerror}. Finished runs and the earlier files are "
            f"safe; {fix}, and the same command goes on from there"
        ) from error


def _seal(key: str, runs: range, block: Block) -> str:
    """Ties a block's contents to its place, and to its list of arrays."""
    return f"{key} {runs.start} {runs.stop} {' '.join(sorted(block))}"
