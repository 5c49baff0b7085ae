"""Computing one block of a job's runs, by the job's own method."""

from bandit_sim.engine.loop import Control
from bandit_sim.exact.evaluate import evaluate
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.plan import Path
from bandit_sim.simulation.simulate import blamed_on, simulate
from bandit_sim.storage.blocks import Block


def compute_block(
    job: Job, runs: range, compiled: bool = True, control: Control | None = None
) -> Block:
    """Give the measurements of these runs, or an empty block if they were called off."""
    control = Control.create() if control is None else control
    with blamed_on(job):
        if job.plan.path is Path.EXACT:
            return evaluate(job, control)
        return simulate(job, runs, compiled, control)
