"""What `check` says of a sound config."""

from bandit_sim.agents.optimal import count_states
from bandit_sim.cli.speed import paths
from bandit_sim.config.manifest import tables_of
from bandit_sim.config.plan import Plan
from bandit_sim.execution.costs import PROCESS_BYTES
from bandit_sim.report.formatting import count_range, duration


def outline(plan: Plan, workers: int) -> str:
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
        *(f"path         {line}" for line in paths(plan)),
        f"time         roughly {duration(plan.seconds / workers)} on {workers} "
        f"{'worker' if workers == 1 else 'workers'}, plus compiling and plots",
        f"memory       roughly {memory / 1e9:.1f} GB",
    ]
    return "\n".join(lines)
