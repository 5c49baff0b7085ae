"""Where blocks are kept: in memory, or in a results folder. docs/results.md gives the format."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
from filelock import FileLock, Timeout

from bandit_sim.blocks import Block
from bandit_sim.errors import InputError, RunError
from bandit_sim.manifest import FORMAT, Manifest

_LOCK, _PARTIAL = ".lock", ".partial"
_LITTER = {_LOCK, _PARTIAL, ".DS_Store", "Thumbs.db"}


class Store(Protocol):
    def read(self, key: str, runs: range) -> Block | None:
        """A block, or None if it is missing or damaged."""

    def write(self, key: str, runs: range, block: Block) -> None: ...


class Memory(dict[tuple[str, range], Block]):
    def read(self, key: str, runs: range) -> Block | None:
        return self.get((key, runs))

    def write(self, key: str, runs: range, block: Block) -> None:
        self[key, runs] = block


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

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
        self.put(self._block_path(key, runs).relative_to(self.path), content.getvalue())

    def _block_path(self, key: str, runs: range) -> Path:
        return self.path / "blocks" / key / f"{runs.start}-{runs.stop}.npz"

    def put(self, name: str | Path, content: bytes | str) -> None:
        """Write a file whole or not at all. The caller holds the lock."""
        partial, target = self.path / _PARTIAL, self.path / name
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                if target.suffix == ".json":  # the one file that cannot be made again
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(target)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise RunError(
                f"{target}: cannot write it: {error.strerror}. Finished runs are safe; "
                "mend that, and the same command goes on from there"
            ) from error

    def manifest(self) -> Manifest:
        path = self.path / "manifest.json"
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise InputError(
                    f"{path}: these results are in format {data['format']}, and this version "
                    f"reads up to format {FORMAT}; upgrade bandit-sim"
                )
            return Manifest.model_validate(data)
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

    def check_room(self, manifest: Manifest) -> None:
        """Refuse, unless the study would keep everything that is in the folder."""
        if not self.path.is_dir() or {path.name for path in self.path.iterdir()} <= _LITTER:
            return
        choice = "choose another folder with --out, or pass --overwrite"
        if not (self.path / "manifest.json").exists():
            raise InputError(f"{self.path}: this folder holds other files; {choice}")
        runs: dict[str, int] = {}
        for entry in manifest.entries:
            runs[entry.key] = max(runs.get(entry.key, 0), entry.boundaries[-1])
        old = self.manifest()
        for entry in old.entries:
            if runs.get(entry.key, 0) < entry.boundaries[-1]:
                change = "a setting, input file or plug-in has changed, or the agent is gone"
                if entry.key in runs:
                    change = f"it has {entry.boundaries[-1]:,} runs there, which is more"
                elif old.versions["engine"] != manifest.versions["engine"]:
                    change = "they come from a version with other random streams"
                raise InputError(
                    f"{self.path}: this run would lose the results of `{entry.agent}` ({change}); "
                    f"{choice}"
                )

    def prune(self, manifest: Manifest) -> None:
        """Delete the blocks that the manifest has no use for, and nothing else."""
        used = {self._block_path(e.key, runs) for e in manifest.entries for runs in e.blocks}
        for folder in self.path.glob("blocks/" + "[0-9a-f]" * 24):
            for path in folder.iterdir():
                if path not in used and re.fullmatch(r"\d+-\d+\.npz", path.name):
                    path.unlink()
            if not any(folder.iterdir()):
                folder.rmdir()


def _seal(key: str, runs: range, block: Block) -> str:
    """Ties a block's contents to its place, and to its list of arrays."""
    return f"{key} {runs.start} {runs.stop} {' '.join(sorted(block))}"
