"""Workers on other machines: those of a Dask cluster, or of any executor."""

import logging
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from bandit_sim.base.errors import InputError, RunError
from bandit_sim.engine.loop import Control
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.studies.execution import remote
from bandit_sim.studies.execution.evaluator import Workers
from bandit_sim.studies.execution.packing import pack_job, simulate_packed

_WINDOW = 2000
_LOST = (
    "lost the Dask scheduler. With a results folder, finished runs are stored: start the "
    "scheduler again, and the same command goes on from there"
)


class AnyExecutor:
    window = _WINDOW

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.packed: dict[str, bytes] = {}

    def submit(self, job: Job, runs: range, compiled: bool, control: Control) -> Future[Block]:
        if job.key not in self.packed:
            self.packed[job.key] = pack_job(job)
        return self.executor.submit(simulate_packed, self.packed[job.key], runs, compiled)

    def prepare(self, jobs: Iterable[Job]) -> None:
        pass

    def check(self) -> None:
        pass


class Dask:
    """A job goes once, as a task of its own, which Dask can run again if its worker is lost."""

    window = _WINDOW

    def __init__(self, client: Any) -> None:
        self.client, self.executor = client, client.get_executor(pure=False)
        self.study = uuid4().hex
        self.sent: dict[str, Any] = {}
        self.next_look, self.has_workers = 0.0, True

    def submit(self, job: Job, runs: range, compiled: bool, control: Control) -> Future[Block]:
        self.check()
        if job.key not in self.sent:
            with warnings.catch_warnings(action="ignore"):  # of a large graph
                self.sent[job.key] = self.client.submit(bytes, pack_job(job), pure=False)
        return self.executor.submit(remote.play, self.study, self.sent[job.key], runs, compiled)

    def prepare(self, jobs: Iterable[Job]) -> None:
        pass

    def check(self) -> None:
        if self.client.status != "running":
            raise RunError(_LOST)
        if time.monotonic() < self.next_look:
            return
        try:
            has_workers = bool(self.client.nthreads())
        except Exception:  # the connection can fail in any of its layers
            raise RunError(_LOST) from None
        if self.has_workers and not has_workers:
            print("Waiting for Dask workers: the scheduler has none.", file=sys.stderr, flush=True)
        self.next_look, self.has_workers = time.monotonic() + 1, has_workers

    def free(self) -> None:
        """Dask cannot stop a task that has begun, so tell the loops themselves."""
        if self.client.status == "running":
            with suppress(Exception):
                self.client.cancel(list(self.sent.values()))
                self.client.run(remote.call_off, self.study, on_error="ignore")


@contextmanager
def connect(cluster: Any) -> Iterator[Workers]:
    """The workers of a Dask scheduler's address, a Dask client, or any executor."""
    if isinstance(cluster, str):
        with _client_of(cluster) as client, connect(client) as workers:
            yield workers
    elif hasattr(cluster, "get_executor"):
        dask = Dask(cluster)
        try:
            yield dask
        finally:
            dask.free()
    else:
        yield AnyExecutor(cluster)


@contextmanager
def _client_of(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "a cluster needs Dask; install bandit-sim with its `cluster` extra"
        ) from None
    logs = [
        logging.getLogger(name)
        for name in ("distributed", "distributed.client", "tornado", "asyncio")
    ]
    levels = [log.level for log in logs]
    try:
        for log in logs:  # which would tell of a lost scheduler in tracebacks
            log.setLevel(logging.CRITICAL)
        try:
            client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({error}); check the address"
            ) from None
        with client:
            yield client
    finally:
        for log, level in zip(logs, levels, strict=True):
            log.setLevel(level)
