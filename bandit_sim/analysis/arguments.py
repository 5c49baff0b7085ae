"""The arguments of `fit` and `posterior`, checked by the same settings as a config."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from bandit_sim.errors import InputError
from bandit_sim.inputs.document import Mistake
from bandit_sim.inputs.settings import collect, place_name

Data: TypeAlias = str | PathLike[str] | pd.DataFrame


@contextmanager
def checked() -> Iterator[None]:
    """Report all the block's mistakes at once, each under the name of its argument."""
    found: list[Mistake] = []
    with collect(found):
        yield
    if found:
        lines = (f"{place_name(place)}: {text}" if place else text for place, text in found)
        raise InputError("\n".join(lines))


@contextmanager
def as_file(data: Data) -> Iterator[Path]:
    """A DataFrame goes through a file, so that it meets the same checks."""
    if isinstance(data, str | PathLike):
        yield Path(data)
        return
    with TemporaryDirectory() as folder:
        path = Path(folder) / "DataFrame"
        frame = pd.DataFrame(data)
        frame.to_csv(path, index=any(frame.index.names))
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
