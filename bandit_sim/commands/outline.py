"""What `check` says of a sound config."""

from bandit_sim.experiment.plan import Plan
from bandit_sim.report.formatting import duration, spread

_PROCESS_BYTES = 300e6  # Python and the libraries


def outline(plan: Plan, workers: int) -> str:
    """What would run, and what it would cost."""
    jobs, scenarios = plan.jobs, {repr(one.scenario) for one in plan.jobs}
    names = list(dict.fromkeys(str(one.job.agent.name) for one in jobs))
    arms = spread(one.job.problem.arms for one in jobs)
    horizons = spread(one.job.problem.horizon for one in jobs)
    steps = sum({one.key: one.runs * one.job.problem.horizon for one in jobs}.values())
    memory = _PROCESS_BYTES + plan.result_bytes + workers * plan.worker_bytes
    lines = [
        f"environment  {plan.resolved['environment']['type']}, {arms} arms",
        f"agents       {'; '.join(names)}",
        *(
            f"sweep        {', '.join(axis)}: {len(next(iter(axis.values())))} values"
            for axis in plan.axes
        ),
        f"size         {len(jobs):,} x {spread(one.runs for one in jobs)} runs of {horizons} steps"
        + f", in {len(scenarios):,} scenarios" * (len(scenarios) > 1)
        + f": {steps:.2g} steps in all",
        f"time         roughly {duration(plan.seconds / workers)} on {workers} "
        f"{'worker' if workers == 1 else 'workers'}, plus compiling and plots",
        f"memory       roughly {memory / 1e9:.1f} GB",
    ]
    return "\n".join(lines)
