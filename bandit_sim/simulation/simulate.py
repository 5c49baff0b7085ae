"""Playing a block of a job's runs, task by task."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from bandit_sim.base.arrays import Ints
from bandit_sim.base.errors import RunError, users_line
from bandit_sim.engine.loop import Control
from bandit_sim.engine.protocols import Watches
from bandit_sim.simulation.exact.evaluate import evaluate
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures.blocks import Block, interleave
from bandit_sim.simulation.measures.measuring import (
    add_tasks,
    average_tasks,
    finish,
    make_block,
    of_tasks,
)
from bandit_sim.simulation.measures.record import Record
from bandit_sim.simulation.plan import JobPath
from bandit_sim.simulation.playing import Play

_ARMS_AT_ONCE = 100_000  # times tasks and runs, that are measured together; curves count as 50


def simulate(job: Job, runs: range, compiled: bool, control: Control) -> Block:
    """Give the measurements of these runs, or an empty block if they were called off."""
    total: Block = {}
    numbers, measures = np.arange(runs.start, runs.stop), job.scenario.measures
    together = max(_ARMS_AT_ONCE // (len(runs) * max(job.problem.arms, 50)), 1)
    for records in play_tasks(job, numbers, compiled, control, together=together):
        blocks = [make_block(record, measures) for record in records]
        if job.scenario.tasks > 1:
            for block, record in zip(blocks, records, strict=True):
                block |= of_tasks(record, block, measures, job.knows_the_components)
        block = interleave(blocks, job.problem.arms) if job.sizes else blocks[0]
        if job.scenario.tasks > 1:
            block = add_tasks(total, block, measures, len(runs), job.scenario.tasks)
        total = block
    return {} if control.cancelled else finish(average_tasks(total))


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
    job: Job,
    runs: Ints,
    compiled: bool,
    control: Control,
    steps: Ints | None = None,
    together: int = 1,
) -> Iterator[list[Record]]:
    """Yield a record of so many tasks together, or one for each size where tests differ in size."""
    plays: dict[Job, Play] = {}
    brought: Watches = {}
    for task in range(job.scenario.tasks):
        kept: Watches = {}
        for own, rows in _by_size(job, runs, task):
            if own not in plays:
                plays[own] = Play(own, compiled, control, steps)
            starts = _starts(own, {name: one[rows] for name, one in brought.items()})
            plays[own].task(task, runs[rows], starts)
            if control.cancelled:
                return
            for name, values in _lasting(plays[own]).items():
                kept.setdefault(name, np.zeros((len(runs), *values.shape[1:]), values.dtype))
                kept[name][rows] = values
        brought = kept
        if (task + 1) % together == 0 or task + 1 == job.scenario.tasks:
            yield [play.record() for play in plays.values() if play.played]


def _by_size(job: Job, runs: Ints, task: int) -> list[tuple[Job, Ints]]:
    if not job.sizes:
        return [(job, np.arange(len(runs)))]
    sizes = job.scenario.bandit.draw_sizes(job.scenario.seed, runs + (task << 32))
    return [(job.sizes[size], np.flatnonzero(sizes == size)) for size in np.unique(sizes)]


def _lasting(play: Play) -> Watches:
    """Give what all tasks share: the environment's component, and an agent's weights."""
    watches = play.stage.watches
    lasting = {"component": play.latest("component")} if "component" in watches else {}
    if "posterior" in watches and play.job.problem.model.outlasts_tasks:
        lasting["posterior"] = play.latest("posterior")[:, :1]
    return lasting


def _starts(job: Job, brought: Watches) -> Watches:
    if "posterior" not in brought:
        return brought
    arms = job.problem.as_played.arms
    return brought | {"posterior": job.problem.model.unpulled(brought["posterior"], arms)}


def compute_block(
    job: Job, runs: range, compiled: bool = True, control: Control | None = None
) -> Block:
    """Give the measurements of these runs, or an empty block if they were called off."""
    control = Control.create() if control is None else control
    with blamed_on(job):
        if job.plan.path is JobPath.EXACT:
            return evaluate(job, control)
        return simulate(job, runs, compiled, control)
