"""What `check` says of a sound config."""

from bandit_sim.agents.optimal import count_states
from bandit_sim.report.formatting import count_range, duration, listed
from bandit_sim.simulation.plan import JobPlan
from bandit_sim.studies.config.describe import tables_of
from bandit_sim.studies.config.plan import StudyPlan
from bandit_sim.studies.execution.costs import PROCESS_BYTES, is_guess_known


def outline(plan: StudyPlan, workers: int) -> str:
    """What would run, and what it would cost."""
    jobs = plan.jobs
    arms = count_range(one.job.problem.arms for one in jobs)
    horizons = count_range(one.job.problem.horizon for one in jobs)
    if (tasks := count_range(one.job.scenario.tasks for one in jobs)) != "1":
        horizons = f"{tasks} tasks of {horizons}"
    size = f"{len(jobs):,} x {count_range(one.runs for one in jobs)} runs of {horizons} steps"
    if len(plan.scenarios) > 1:
        size += f", in {len(plan.scenarios):,} scenarios"
    steps = sum(
        {
            one.job.key: one.runs * one.job.scenario.tasks * one.job.problem.horizon for one in jobs
        }.values()
    )
    memory = PROCESS_BYTES + plan.result_bytes + workers * plan.worker_bytes
    work = f"{size}: {steps:.2g} steps in all"
    if plan.settings.method == "exact":
        problems = [one.job.problem for one in jobs]
        states = sum(count_states(one.arms, one.horizon) for one in problems)
        work = f"{len(jobs):,} exact evaluations of {horizons} steps: {states:.2g} states in all"
    lines = [
        f"environment  {plan.resolved['environment']['type']}, {arms} arms",
        *(f"table        {line}" for line in tables_of(plan)),
        f"agents       {'; '.join(dict.fromkeys(one.name for one in jobs))}",
        *(
            f"sweep        {', '.join(axis)}: {len(next(iter(axis.values())))} values"
            for axis in plan.axes
        ),
        f"size         {work}",
        *(f"path         {line}" for line in _paths(plan)),
        f"time         {_time(plan, workers)}",
        f"memory       roughly {memory / 1e9:.1f} GB",
    ]
    return "\n".join(lines)


def _time(plan: StudyPlan, workers: int) -> str:
    if not all(is_guess_known(one.job) for one in plan.jobs):
        return "cannot tell, with a plug-in; time a few runs with --runs"
    workers = min(workers, sum(one.runs for one in plan.jobs))
    on = f"on {workers} {'worker' if workers == 1 else 'workers'}"
    return f"roughly {duration(plan.seconds / workers)} {on}, plus compiling and plots"


def _paths(plan: StudyPlan) -> list[str]:
    """Give a line for each way in which some agents are played."""
    agents: dict[str, dict[str, None]] = {}
    for planned in plan.jobs:
        agents.setdefault(_in_words(planned.job.plan), {})[planned.name] = None
    return [f"{', '.join(names)}: {words}" for words, names in agents.items()]


def _in_words(plan: JobPlan) -> str:
    ways: dict[tuple[str, ...], list[str]] = {}
    for way, features in plan.ruled_out.items():
        ways.setdefault(tuple(dict.fromkeys(one.name for one in features)), []).append(way)
    taken = plan.path.value + (f", with {plan.shortcut.name}" if plan.shortcut else "")
    missed = (
        f"{listed(names)} {'rules' if len(names) == 1 else 'rule'} out {listed(own)}"
        for names, own in ways.items()
    )
    return "; ".join([taken, *missed])
