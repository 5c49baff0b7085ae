"""A short hash of plain data. It takes no other object, so no class of ours can enter a key."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np


def digest(*values: object) -> str:
    """Hash numbers, text, bytes, arrays, and lists and mappings of those."""
    hashed = hashlib.sha256()
    for piece in _pieces(values):
        hashed.update(piece)
        hashed.update(b"\0")
    return hashed.hexdigest()[:24]


def _pieces(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.descr}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif isinstance(value, np.generic):
        yield repr(value.item()).encode()
    elif isinstance(value, str | bytes | int | float | None):
        yield repr(value).encode()
    elif isinstance(value, dict | list | tuple):
        yield b"("
        for item in value.items() if isinstance(value, dict) else value:
            yield from _pieces(item)
        yield b")"
    else:
        raise TypeError(f"a {type(value).__name__} is not plain data")
