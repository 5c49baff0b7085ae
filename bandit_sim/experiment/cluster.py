"""Sending jobs to other machines. A job carries its data and its plug-in's code with it."""

import pickle
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import lru_cache
from types import ModuleType
from typing import Any

import cloudpickle

from bandit_sim.blocks import Block
from bandit_sim.engine.compiler import source_digest
from bandit_sim.errors import InputError, RunError, is_users_file
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.simulate import simulate


def send_with_jobs(module: ModuleType | None) -> None:
    """If a module is the user's own, workers get its code, and need not import it."""
    if module and is_users_file(getattr(module, "__file__", None) or "<frozen>"):
        cloudpickle.register_pickle_by_value(module)


def pack_job(job: Job) -> bytes:
    parts = job.agent, getattr(job.world.environment, "environment", None)
    for kind in (getattr(part, "users_class", type(part)) for part in parts):
        send_with_jobs(sys.modules.get(kind.__module__))
    return source_digest().encode() + cloudpickle.dumps(job, protocol=5)


def simulate_packed(packed: bytes, runs: range, compiled: bool) -> Block:
    return simulate(_unpack(packed), runs, compiled)


@lru_cache(maxsize=16)
def _unpack(packed: bytes) -> Job:
    digest = source_digest().encode()
    if not packed.startswith(digest):
        raise RunError("a worker has another version of bandit-sim; install the same one on all")
    return pickle.loads(memoryview(packed)[len(digest) :])


@contextmanager
def connect(cluster: Any) -> Iterator[Executor | None]:
    """An executor for a Dask scheduler's address, a Dask client, or an executor as it is."""
    if hasattr(cluster, "get_executor"):
        yield cluster.get_executor(pure=False)
    elif not isinstance(cluster, str):
        yield cluster
    else:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "a cluster needs Dask; install bandit-sim with its `cluster` extra"
            ) from None
        try:
            client = Client(cluster, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {cluster} ({error}); check the address"
            ) from None
        with client:
            yield client.get_executor(pure=False)
