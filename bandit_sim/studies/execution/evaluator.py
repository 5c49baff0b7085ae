"""Evaluating jobs for ranges of runs. Blocks that the store holds are never computed again.

The `ladder` says where blocks end. Those boundaries depend on the size of the problem alone: not on
the agent, the number of runs or the workers. So sums over blocks come out the same to the bit, and
a longer study can use a shorter one's blocks. They fall on round numbers, and grow with the study,
which keeps their number down. Changing them changes which stored blocks can be reused.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from tqdm import tqdm

from bandit_sim.base.errors import RunError
from bandit_sim.engine.compiler import native
from bandit_sim.engine.ledger import round_down
from bandit_sim.engine.loop import Control, play_runs
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.simulation.playing import uncompiled
from bandit_sim.simulation.simulate import compute_block
from bandit_sim.studies.execution import costs
from bandit_sim.studies.execution.forks import can_fork, forked_map
from bandit_sim.studies.storage.store import Memory, Store, read_runs

_FIRST_RUNS = 200  # in the first blocks, at most
_FIRST_WORK, _MOST_WORK = 5e7, 2e9  # runs times steps times arms
_MOST_CELLS = 1e6  # numbers recorded


def ladder(job: Job, runs: range) -> Iterator[range]:
    """The job's blocks that hold these runs, cut to them at both ends."""
    problem = job.problem
    arms = 1 if job.sizes else problem.arms  # with sizes, a block is played in parts
    work = job.scenario.tasks * problem.horizon * arms
    cells = 4 * len(job.scenario.checkpoints) + problem.arms * (4 + problem.model.prior.shape[1])
    cells += job.scenario.tasks - 1
    least = min(_FIRST_RUNS, _FIRST_WORK * job.scenario.tasks / work)
    most = min(_MOST_WORK / work, _MOST_CELLS / cells)
    start = 0
    while start < runs.stop:
        stop = start + round_down(min(max(least, start / 10), most))
        if stop > runs.start:
            yield range(max(start, runs.start), min(stop, runs.stop))
        start = stop


T = TypeVar("T")

_MOST_PREPARED = 50  # jobs


class Request(NamedTuple):
    job: Job
    runs: range


class Workers(Protocol):
    @property
    def window(self) -> int:
        """How many blocks to hand over at a time."""

    def submit(self, job: Job, runs: range, compiled: bool, control: Control) -> Future[Block]: ...

    def prepare(self, jobs: Iterable[Job]) -> None:
        """Get ready to run these compiled."""

    def check(self) -> None:
        """Raise `RunError` if the work can no longer be done."""


class Threads:
    """The loops run on these, so that the main thread answers Ctrl-C."""

    def __init__(self, count: int) -> None:
        self.pool, self.window = ThreadPoolExecutor(count), 4 * count
        self.count = count

    def prepare(self, jobs: Iterable[Job]) -> None:
        """Numba compiles one thing at a time, so other processes fill the cache meanwhile."""
        if self.count > 1 and can_fork():
            calls: dict[str, tuple[object, ...]] = {}
            for job in islice(jobs, _MOST_PREPARED):
                calls |= uncompiled(job)
            if len(calls) > 1:
                forked_map(
                    lambda arguments: native(play_runs, *arguments), [*calls.values()], self.count
                )

    def submit(self, job: Job, runs: range, compiled: bool, control: Control) -> Future[Block]:
        return self.pool.submit(compute_block, job, runs, compiled, control)

    def check(self) -> None:
        pass


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    workers, is_idle = Threads(count), False
    try:
        yield workers
        is_idle = True
    finally:
        workers.pool.shutdown(wait=is_idle)


def interruptibly(work: Callable[[], T], control: Control) -> T:
    """Machine code would not answer Ctrl-C on the main thread."""
    pool = ThreadPoolExecutor(1)
    try:
        future = pool.submit(work)
        while not future.done():  # on Windows, only a wait with a time limit can be interrupted
            wait([future], timeout=0.1)
        return future.result()
    finally:
        control.cancelled = True
        pool.shutdown(wait=False)


@dataclass(frozen=True)
class Evaluator:
    workers: Workers
    store: Store = field(default_factory=Memory)
    compiled: bool = True
    progress: bool | None = False  # None for only on a terminal

    def evaluate(self, requests: Iterable[Request]) -> list[Block]:
        """Give each request's runs as one block."""
        requests = list(requests)
        self.compute(requests)
        return [read_runs(self.store, job.key, ladder(job, runs)) for job, runs in requests]

    def compute(self, requests: Iterable[Request]) -> None:
        """Store each block as it finishes. On any error or interrupt, call the rest off."""
        missing = self._missing(requests)
        if self.compiled:
            self.workers.prepare(dict.fromkeys(request.job for request in missing))
        waiting = iter(missing)
        running: dict[Future[Block], tuple[Request, Control]] = {}
        with _Bar(missing, self.progress) as bar:
            try:
                while True:
                    for request in islice(waiting, self.workers.window - len(running)):
                        control = Control.create()
                        future = self.workers.submit(*request, self.compiled, control)
                        running[future] = request, control
                    if not running:
                        return
                    done, _ = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
                    self.workers.check()
                    for future in sorted(done, key=_has_failed):  # so that no result is lost
                        request, _ = running.pop(future)
                        self.store.write(request.job.key, request.runs, _result(future))
                        bar.finish(request)
                    bar.show(running.values())
            finally:
                for future, (_, control) in running.items():
                    future.cancel()
                    control.cancelled = True

    def _missing(self, requests: Iterable[Request]) -> list[Request]:
        """Early runs of every job come first, so that an unfinished study already compares them."""
        blocks = {
            (job.key, block): Request(job, block)
            for job, runs in requests
            for block in ladder(job, runs)
        }
        missing = [request for place, request in blocks.items() if self.store.read(*place) is None]
        return sorted(missing, key=lambda request: request.runs.start)


def _has_failed(future: Future[Block]) -> bool:
    return future.cancelled() or future.exception() is not None


def _result(future: Future[Block]) -> Block:
    try:
        return future.result()
    except RunError:
        raise
    except Exception as error:
        raise RunError(f"a worker failed: {type(error).__name__}: {error}") from error


class _Bar(tqdm):  # type: ignore[type-arg]
    """Progress, with each run weighed by its guessed time."""

    monitor_interval = 0  # no thread of its own, which would rule out forking

    def __init__(self, requests: list[Request], wanted: bool | None) -> None:
        shown = bool(requests) and (sys.stderr.isatty() if wanted is None else wanted)
        jobs = {request.job for request in requests} if shown else set()
        self.seconds = {job: costs.run_seconds(job) for job in jobs}
        self.finished = 0.0
        self.expected = sum(len(runs) * self.seconds.get(job, 0) for job, runs in requests)
        super().__init__(
            total=self.expected,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left",
            disable=not shown,
            leave=False,
            miniters=0,
            smoothing=0.05,
        )

    def finish(self, request: Request) -> None:
        self.finished += len(request.runs) * self.seconds.get(request.job, 0)

    def show(self, running: Iterable[tuple[Request, Control]]) -> None:
        if self.disable:
            return
        done = self.finished
        for (job, _), control in running:
            runs = control.runs_done + control.steps_done / job.problem.horizon
            done += runs * self.seconds[job] / job.scenario.tasks
        self.update(max(min(done, self.expected * 0.9999) - self.n, 0))
