"""Playing a block of a job's runs, task by task."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from bandit_sim.arrays import Ints
from bandit_sim.engine.ledger import Status
from bandit_sim.engine.loop import Control
from bandit_sim.engine.protocols import Watches
from bandit_sim.errors import RunError, users_line
from bandit_sim.measures import tasks
from bandit_sim.measures.block import finish, make_block
from bandit_sim.measures.record import Record
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.playing import Play
from bandit_sim.storage.blocks import Block, interleave


def simulate(job: Job, runs: range, compiled: bool, control: Control) -> Block:
    """Give the measurements of these runs, or an empty block if they were called off."""
    total: Block = {}
    for records in play_tasks(job, np.arange(runs.start, runs.stop), compiled, control):
        blocks = [make_block(record) for record in records]
        if job.scenario.tasks > 1:
            for block, record in zip(blocks, records, strict=True):
                block |= tasks.by_run(record, block, job.knows_the_components)
        block = interleave(blocks, job.problem.arms) if job.sizes else blocks[0]
        total = tasks.add(total, block, job.scenario.tasks) if job.scenario.tasks > 1 else block
    return {} if control.cancelled else finish(total)


@contextmanager
def blamed_on(job: Job) -> Iterator[None]:
    try:
        yield
    except RunError:
        raise
    except Exception as error:
        what = f"{type(error).__name__}: {error}"
        raise RunError(f"{users_line(error)}`{job.agent.name}` broke: {what}") from error


def play_tasks(
    job: Job, runs: Ints, compiled: bool, control: Control, steps: Ints | None = None
) -> Iterator[list[Record]]:
    """Yield each task's record of the runs, or one for each size where tests differ in size."""
    brought: Watches = {}
    for task in range(job.scenario.tasks):
        records, kept = [], Watches()
        for own, rows in _by_size(job, runs, task):
            starts = _starts(
                own, task, len(rows), {name: one[rows] for name, one in brought.items()}
            )
            records.append(Play(own, runs[rows], starts, control, steps).record(compiled))
            if control.cancelled:
                return
            for name, values in _lasting(records[-1]).items():
                kept.setdefault(name, np.zeros_like(values, shape=(len(runs), *values.shape[1:])))
                kept[name][rows] = values
        brought = kept
        yield records


def _by_size(job: Job, runs: Ints, task: int) -> list[tuple[Job, Ints]]:
    if not job.sizes:
        return [(job, np.arange(len(runs)))]
    sizes = job.scenario.bandit.draw_sizes(job.scenario.seed, runs + (task << 32))
    return [(job.sizes[size], np.flatnonzero(sizes == size)) for size in np.unique(sizes)]


def _lasting(record: Record) -> Watches:
    """What is shared by all tasks: the environment's component, and an agent's weights."""
    lasting = {"component": record["component"]} if record.has("component") else {}
    if record.has("posterior") and record.model.outlasts_tasks:
        lasting["posterior"] = record["posterior"][:, :1]
    return lasting


def _starts(job: Job, task: int, runs: int, brought: Watches) -> Watches:
    status = Status.array_of(runs)
    status["task"] = task
    starts = {"status": status[:, None]} | brought
    if "posterior" in brought:
        arms = job.problem.as_played.arms
        starts["posterior"] = job.problem.model.unpulled(brought["posterior"], arms)
    return starts
