"""Machine code on disk. It is only a cache: any trouble with it costs time, and nothing else.

Numba's own cache goes by one function's file, so it would miss an edit to a callee. Here there is
a folder for each state of the compiled source, and a file for each function and kind of argument.
That takes some of Numba's private names, so each is imported where its loss is caught.
"""

import hashlib
import pickle
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import llvmlite
import numba
import numpy as np

from bandit_sim.engine.source import PACKAGE, source_digest

_CHECKSUM_BYTES = 32


class MachineCode(NamedTuple):
    call: Callable[..., Any]
    owner: object  # the code lives as long as this does


def load(name: str) -> MachineCode | None:
    """Give the compiled function that was saved under this name, if there is one."""
    with suppress(Exception):
        from numba.core.compiler import CompileResult
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        content = _path(name).read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(name, payload):  # damaged machine code would crash the process
            rtsys.initialize(cpu_target.target_context)
            result = CompileResult._rebuild(cpu_target.target_context, *pickle.loads(payload))
            return MachineCode(result.entry_point, result)
    return None


def lacks(name: str) -> bool:
    with suppress(Exception):
        return not _path(name).exists()
    return False


def save(name: str, dispatcher: Any) -> None:
    """Store a compiled function, and remove those that were made from older source."""
    with suppress(Exception):
        from numba.core import serialize

        (result,) = dispatcher.overloads.values()
        path, payload = _path(name), serialize.dumps(result._reduce())
        for folder in path.parents[1].glob("*"):
            if folder != path.parent:
                shutil.rmtree(folder, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(uuid4().hex)
        try:
            partial.write_bytes(_checksum(name, payload) + payload)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()


def _path(name: str) -> Path:
    from numba.core.registry import cpu_target

    source = source_digest()
    if source is None:
        raise OSError("the source has changed under this process")
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    platform = versions, numba.config.BOUNDSCHECK, int(numba.config.OPT), processor
    return _home() / source / f"{_short_hash(f'{name} {platform}')}.nbc"


def _home() -> Path:
    """Each installation has its own, so that none removes the entries of another."""
    from numba.misc.appdirs import user_cache_dir

    name, beside = f"bandit-sim-{_short_hash(str(PACKAGE))}", PACKAGE / "__pycache__"
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, name)
    try:  # on Windows, `os.access` says that every folder can be written to
        beside.mkdir(exist_ok=True)
        (beside / "bandit-sim-writable").write_bytes(b"")
    except OSError:
        return Path(user_cache_dir("numba"), name)
    return beside / name


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
