"""What a reproduction would notice: it is run with agents that are wrong in a known way."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.base.settings import Mistakes, by_type
from bandit_sim.commands.reproduction.reproduce import Reproduction
from bandit_sim.commands.run import count_workers
from bandit_sim.findings.inference.checks import FAILS, Check
from bandit_sim.findings.inference.series import Series
from bandit_sim.simulation.assembly import has_measure
from bandit_sim.simulation.job import Job
from bandit_sim.studies.config.describe import make_manifest
from bandit_sim.studies.config.validate import PlannedJob
from bandit_sim.studies.execution import costs
from bandit_sim.studies.execution.evaluator import Evaluator, Request, threads

AgentData = dict[str, Any]


def _sharpened(agent: AgentData) -> AgentData:
    if agent["type"] == "allocation" and agent["rule"] != "equal":
        return agent | {"power": 2 * agent["power"]}
    return agent | {"reshape": agent["reshape"] / 2} if "reshape" in agent else agent


def _other_prior(agent: AgentData) -> AgentData:
    if "prior" not in agent:
        return agent
    return agent | {"prior": "jeffreys" if agent["prior"] == "uniform" else "uniform"}


FAULTS: dict[str, Callable[[AgentData], AgentData]] = {
    "random play": lambda agent: {"type": "uniform"},
    "sharpened": _sharpened,
    "other prior": _other_prior,
    "rival": lambda agent: {"type": "thompson" if agent["type"] == "moss" else "moss"},
}


def catches(reproduction: Reproduction, fault: str, workers: int | None) -> bool | None:
    """Whether any value fails under this fault; None if it changes no agent that is simulated."""
    plan = reproduction.plan
    manifest = make_manifest(plan, plan.folder, [])
    assert manifest.paper
    jobs = [_with_fault(planned, FAULTS[fault]) for planned in plan.jobs]
    claims = [
        claim
        for claim in manifest.paper.claims
        if claim.exact is None
        and jobs[claim.entry].key != plan.jobs[claim.entry].job.key
        and _can_give(jobs[claim.entry], claim.measure)
    ]
    if not claims:
        return None
    claims.sort(key=lambda claim: costs.run_seconds(jobs[claim.entry]))  # one failure is enough
    with threads(count_workers(plan, workers)) as pool:
        evaluator = Evaluator(pool, progress=None)

        def series(place: int) -> Series:
            entry = manifest.entries[place]
            (block,) = evaluator.evaluate([Request(jobs[place], range(entry.runs))])
            return Series(entry, manifest.scenarios[entry.scenario], block)

        for claim in claims:
            rival = None if claim.rival is None else series(claim.rival)
            if Check.make(claim, series(claim.entry), rival).verdict == FAILS:
                return True
    return False


def _with_fault(planned: PlannedJob, fault: Callable[[AgentData], AgentData]) -> Job:
    job = planned.job
    with suppress(Mistakes):  # the scenario may not admit the wrong agent
        settings = fault(job.agent.as_data()) | {"name": planned.name}
        if job.stop:
            settings["stop"] = job.stop.as_data()
        return Job.create(job.scenario, by_type(settings, AGENTS, None))
    return job


def _can_give(job: Job, measure: str) -> bool:
    found = job.scenario.measures.nameable.get(measure)
    return found is None or has_measure(job, found[0])
