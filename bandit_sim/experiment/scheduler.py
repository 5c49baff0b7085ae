"""Running the blocks that a store lacks, on threads or on any executor."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from tqdm import tqdm

from bandit_sim.blocks import Block
from bandit_sim.errors import RunError
from bandit_sim.experiment.cluster import pack_job, simulate_packed
from bandit_sim.experiment.plan import Plan
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.simulate import Control, simulate
from bandit_sim.store import Store

_REMOTE_WINDOW = 2000  # blocks handed to an executor at a time


class Task(NamedTuple):
    key: str
    job: Job
    runs: range

    @property
    def seconds(self) -> float:
        return len(self.runs) * self.job.run_cost / 1e9


Submit = Callable[[Task, Control], Future[Block]]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def missing_tasks(plan: Plan, store: Store) -> list[Task]:
    """Early runs of every job come first, so that an unfinished study already compares them."""
    tasks = {
        (one.key, runs): Task(one.key, one.job, runs)
        for one in plan.jobs
        for runs in one.job.blocks(one.runs)
    }
    missing = [task for place, task in tasks.items() if store.read(*place) is None]
    return sorted(missing, key=lambda task: task.runs.start)


def compute(
    tasks: list[Task],
    store: Store,
    workers: int,
    executor: Executor | None,
    compiled: bool,
    progress: bool | None,
) -> None:
    """Store each block as it finishes. On any error or interrupt, call the rest off."""
    waiting, window = iter(tasks), _REMOTE_WINDOW if executor else 4 * workers
    running: dict[Future[Block], tuple[Task, Control]] = {}
    finished, total = 0.0, sum(task.seconds for task in tasks)
    bar = tqdm(
        total=total,
        bar_format="{percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left",
        disable=not tasks or not (sys.stderr.isatty() if progress is None else progress),
        leave=False,
        miniters=0,
        smoothing=0.05,
    )
    with bar, _remote(executor, compiled) if executor else _local(workers, compiled) as submit:
        try:
            while True:
                for task in islice(waiting, window - len(running)):
                    control = Control()
                    running[submit(task, control)] = task, control
                if not running:
                    return
                for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                    task, _ = running.pop(future)
                    store.write(task.key, task.runs, _result(future))
                    finished += task.seconds
                if not bar.disable:
                    begun = sum(c.steps[0] * t.job.step_cost / 1e9 for t, c in running.values())
                    bar.update(max(min(finished + begun, total * 0.9999) - bar.n, 0))
        finally:
            for future, (_, control) in running.items():
                future.cancel()
                control.cancelled[0] = 1


def _result(future: Future[Block]) -> Block:
    try:
        return future.result()
    except RunError:
        raise
    except Exception as error:
        raise RunError(f"a worker failed: {type(error).__name__}: {error}") from error


@contextmanager
def _local(workers: int, compiled: bool) -> Iterator[Submit]:
    """Compilation happens on these threads too, so the main one always answers Ctrl-C."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield lambda task, control: pool.submit(simulate, task.job, task.runs, compiled, control)
    finally:
        pool.shutdown(wait=False)


@contextmanager
def _remote(executor: Executor, compiled: bool) -> Iterator[Submit]:
    packed: dict[str, bytes] = {}

    def submit(task: Task, control: Control) -> Future[Block]:
        if task.key not in packed:
            packed[task.key] = pack_job(task.job)
        return executor.submit(simulate_packed, packed[task.key], task.runs, compiled)

    yield submit
