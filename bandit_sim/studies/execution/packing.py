"""A job as bytes for another machine. It carries its data and its plug-in's code with it."""

import inspect
import io
import pickle
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.errors import RunError, is_users_file
from bandit_sim.engine.loop import Control
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.simulation.simulate import compute_block
from bandit_sim.version import NUMBERS_VERSION, __version__

_VERSION = f"{__version__} {NUMBERS_VERSION}\n".encode()


def send_with_jobs(module: ModuleType | None) -> None:
    """If a module is the user's own, workers get its code, and need not import it."""
    if module and is_users_file(getattr(module, "__file__", None) or "<frozen>"):
        cloudpickle.register_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):
    """Sends a view of a writable array as a view, where pickle would make it a copy, and a path
    as one of the worker's own system, which may be another."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):
            return Path, (value.as_posix(),)
        base = value.base if type(value) is np.ndarray else None
        if isinstance(base, np.ndarray) and value.flags.writeable and base.flags.forc:
            offset = value.ctypes.data - base.ctypes.data
            return _view, (base, offset, value.shape, value.strides, value.dtype)
        return super().reducer_override(value)


def _view(base: NDArray[Any], offset: int, shape: Any, strides: Any, dtype: Any) -> NDArray[Any]:
    return np.ndarray(shape, dtype, base.ravel(order="K"), offset, strides)


def pack_job(job: Job) -> bytes:
    parts = job.agent, getattr(job.scenario.bandit.environment, "environment", None)
    for kind in (getattr(part, "users_class", type(part)) for part in parts):
        send_with_jobs(sys.modules.get(kind.__module__))
    for measure in job.scenario.users_measures:
        send_with_jobs(inspect.getmodule(measure.function))
    content = io.BytesIO()
    _Pickler(content, protocol=5).dump(job)
    return _VERSION + content.getvalue()


def simulate_packed(
    packed: bytes, runs: range, compiled: bool, control: Control | None = None
) -> Block:
    return compute_block(_unpack(packed), runs, compiled, control)


@lru_cache(maxsize=16)
def _unpack(packed: bytes) -> Job:
    if not packed.startswith(_VERSION):
        raise RunError("a worker has another version of bandit-sim; install the same one on all")
    return pickle.loads(memoryview(packed)[len(_VERSION) :])
