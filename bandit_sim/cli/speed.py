"""What `check` says of how each job will be played, and of what keeps it from a faster way."""

from collections.abc import Iterator, Sequence

from bandit_sim.combinations.abilities import Ability
from bandit_sim.combinations.decide import FAST_PATHS, LAZY_DRAWS, Path, obstacles
from bandit_sim.config.plan import Plan
from bandit_sim.simulation.job import Job

_LAZY = "lazy draws"


def paths(plan: Plan) -> list[str]:
    """Give a line for each way in which some agents are played."""
    agents: dict[str, dict[str, None]] = {}
    for planned in plan.jobs:
        agents.setdefault(path_in_words(planned.job), {})[planned.name] = None
    return [f"{', '.join(names)}: {words}" for words, names in agents.items()]


def path_in_words(job: Job) -> str:
    taken = f"{job.path.value}, with {_LAZY}" if job.draws_lazily else job.path.value
    missed = next(_ruled_out(job), None)
    return f"{taken}; {missed}" if missed else taken


def _ruled_out(job: Job) -> Iterator[str]:
    """Yield the faster ways that only settings prevent, with the greatest gain first."""
    for name, needs in _faster_ways(job):
        culprits = obstacles(job.features, needs)
        if culprits and job.features[0] not in culprits:  # that one is the type of agent
            names = [*dict.fromkeys(one.name for one in culprits)]
            yield f"{' and '.join(names)} {'rules' if len(names) == 1 else 'rule'} out {name}"


def _faster_ways(job: Job) -> Iterator[tuple[str, Sequence[Ability]]]:
    for path, (called_for_by, needs) in FAST_PATHS.items():
        if path is job.path:
            return
        if path is Path.STREAKS:
            yield _LAZY, LAZY_DRAWS
        if called_for_by in (None, *job.features):
            yield path.value, needs
