"""Where one block of runs ends and the next begins.

The boundaries depend on the size of the problem alone: not on the agent, the number of runs or
the workers. So sums over blocks come out the same to the bit, and a longer study can use a shorter
one's blocks. They fall on round numbers, and grow with the study, which keeps their number down.
Changing them changes which stored blocks can be reused.
"""

from collections.abc import Iterator

from bandit_sim.engine.checkpoints import round_down
from bandit_sim.simulation.job import Job

_FIRST_RUNS = 200  # in the first blocks, at most
_FIRST_WORK, _MOST_WORK = 5e7, 2e9  # runs times steps times arms
_MOST_CELLS = 1e6  # numbers recorded


def blocks(job: Job, runs: range) -> Iterator[range]:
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
