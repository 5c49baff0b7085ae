"""What this version of Numba allows beyond its public interface. All of it only saves time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numba

TRIED = ("0.68.1",)  # the versions on which CI runs pipeline.py; `.ci/run` installs the last


class Pipeline(NamedTuple):
    name: str
    entry: dict[str, Any]  # options for a function that Python calls
    callee: dict[str, Any]  # and for one that only compiled code calls
    type_of: Callable[[Any], Any]


def _pipeline() -> Pipeline:
    if numba.__version__ in TRIED:
        with suppress(ImportError):
            from bandit_sim.engine.pipeline import CalleeCompiler, EntryCompiler, type_of

            entry, callee = {"pipeline_class": EntryCompiler}, {"pipeline_class": CalleeCompiler}
            return Pipeline("lean", entry, callee, type_of)
    return Pipeline("stock", {}, {}, numba.typeof)


PIPELINE = _pipeline()


def if_known(**options: bool) -> dict[str, bool]:
    """Give those of these undocumented options of `njit` that Numba has."""
    with suppress(ImportError, AttributeError):
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}
