"""Telling the files that we wrote in a folder from the user's. Only ours are replaced or deleted.

A hidden list has the SHA-256 and the name of each. A file that has been edited since is the user's.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from bandit_sim.errors import InputError

LIST = ".written"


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

    def remove(self, names: Iterable[str], inputs: Iterable[Path]) -> None:
        for name in names:
            if name in self and not is_among(self.folder / name, inputs):
                (self.folder / name).unlink()

    def _lines(self) -> list[bytes]:
        return self.list.read_bytes().splitlines() if self.list.exists() else []


def is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def _line(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()
