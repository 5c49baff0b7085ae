"""Tying each published value to the job that is meant to give it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.allocation import AllocationSettings
from bandit_sim.agents.gittins import GittinsSettings, gittins_index
from bandit_sim.agents.optimal import OptimalSettings, solve
from bandit_sim.base.arrays import alpha_beta
from bandit_sim.base.document import Mistake
from bandit_sim.base.errors import suggest
from bandit_sim.base.settings import Mistakes, collect, find_label, mistake, under
from bandit_sim.engine.loop import Control
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.bernoulli import Bernoulli
from bandit_sim.posteriors.best_arm.summary import summarise_arms
from bandit_sim.simulation.assembly import has_measure
from bandit_sim.simulation.builder import build_agent
from bandit_sim.simulation.exact.evaluate import evaluate
from bandit_sim.simulation.job import Job
from bandit_sim.studies.config.paper import BY_ARM, BY_STEP, EXACT, Paper, Published
from bandit_sim.studies.config.validate import PlannedJob
from bandit_sim.studies.storage.manifest import Claim, PaperEntry

_READING_ERROR = 0.01  # of a figure's axis


class Tied(NamedTuple):
    published: Published
    job: int  # its place in the plan
    rival: int | None


def tie(paper: Paper, jobs: Sequence[PlannedJob]) -> list[Tied]:
    """Raises `Mistakes` for any value that the jobs cannot give."""
    tied: list[Tied] = []
    found: list[Mistake] = []
    for index, published in enumerate(paper.published):
        with collect(found, "published", index):
            job = _find(published, "agent", jobs)
            rival = _find(published, "less_than", jobs) if published.less_than else None
            for place in {job, job if rival is None else rival}:
                _check_measure(published, jobs[place].job)
            tied.append(Tied(published, job, rival))
    if found:
        raise Mistakes(found)
    return tied


def _find(published: Published, key: str, jobs: Sequence[PlannedJob]) -> int:
    if published.scenario > jobs[-1].scenario:
        raise mistake(f"scenarios count from 0 to {jobs[-1].scenario}", "scenario")
    own = {place: one for place, one in enumerate(jobs) if one.scenario == published.scenario}
    labels = {one.label: place for place, one in own.items()}
    name = getattr(published, key) or next(iter(own.values())).name
    settings = [one.label for one in own.values() if one.name == name]
    if settings and name not in labels:
        raise mistake(f"`{name}` is swept; name one setting, as in `{settings[0]}`", key)
    with under(key):
        return labels[find_label(name, list(labels))]


def _check_measure(published: Published, job: Job) -> None:
    measure, problem = published.measure, job.problem
    known = [*job.scenario.measures.nameable, "step_regret", *BY_ARM, *EXACT]
    if measure not in known:
        raise mistake(f"`{measure}` is not a measure; {suggest(measure, known)}", "measure")
    if published.step and (measure not in BY_STEP or published.step > problem.horizon):
        raise mistake("is for `regret`, `step_regret` or `reward`, up to the horizon", "step")
    is_early = (published.since or 0) < (published.step or problem.horizon)
    if (published.since or published.per_step) and not (
        measure in ("regret", "reward") and is_early
    ):
        raise mistake("`since` and `per_step` are for `regret` or `reward`, at a later step")
    if (published.arm is None) == (measure in BY_ARM):
        raise mistake(f"`arm` goes with these measures, and only these: {', '.join(BY_ARM)}")
    if (published.arm or 0) >= problem.arms:
        raise mistake(f"arms count from 0 to {problem.arms - 1}", "arm")
    if published.less_than and measure in EXACT:
        raise mistake(f"an order is for simulated values, and not for `{measure}`", "less_than")
    if needed := _lacking(measure, job):
        raise mistake(f"`{measure}` needs {needed}", "measure")


def _lacking(measure: str, job: Job) -> str | None:
    agent, bandit = job.agent, job.scenario.bandit
    if measure == "prob_best" and len(job.problem.model.grid) != 2:
        return "a Beta or Normal prior"
    if measure == "first_chance" and (not isinstance(agent, AllocationSettings) or agent.subsample):
        return "an `allocation` agent on all the arms"
    if measure == "gittins_index" and not (isinstance(agent, GittinsSettings) and agent.discount):
        return "a `gittins` agent with a `discount`"
    if measure in ("dropped_rate", "superior_rate") and (job.scenario.is_exact or not job.stop):
        return "a `stop` rule, in a simulation"
    is_listed = isinstance(bandit.environment, Bernoulli) and not (bandit.drawn or job.stop)
    if measure.startswith("optimal") and not (isinstance(agent, OptimalSettings) and is_listed):
        return "an `optimal` agent on Bernoulli arms with listed means, and no `stop`"
    found = job.scenario.measures.nameable.get("regret" if measure == "step_regret" else measure)
    if found and not has_measure(job, found[0]):
        return found[0].needs_in_words
    return None


def paper_entry(paper: Paper, title: str, jobs: Sequence[PlannedJob]) -> PaperEntry:
    claims = [_claim(paper, paper.part or title, one, jobs[one.job]) for one in tie(paper, jobs)]
    return PaperEntry(citation=paper.citation, note=paper.note, figure=paper.figure, claims=claims)


def _claim(paper: Paper, part: str, tied: Tied, planned: PlannedJob) -> Claim:
    published, reading_error = tied.published, 0.0
    if published.read is not None:
        alike = [one.read for one in paper.published if one.scenario == published.scenario]
        reading_error = _READING_ERROR * (paper.axis or max(abs(float(one or 0)) for one in alike))
    value = (
        published.digits if published.less_than is None else (published.agent, published.less_than)
    )
    identity = published.part or part, published.measure, published.step, published.arm, value
    return Claim(
        entry=tied.job,
        rival=tied.rival,
        identity=repr(identity),
        source=published.source,
        digits=published.digits,
        runs=paper.runs or planned.runs,
        our_runs=paper.our_runs or planned.runs,
        reading_error=reading_error,
        exact=_exact(published, planned.job) if published.measure in EXACT else None,
        **published.model_dump(
            include={
                "measure",
                "step",
                "since",
                "per_step",
                "arm",
                "se",
                "sd",
                "differs",
                "ours",
                "our_se",
            }
        ),
    )


def _exact(published: Published, job: Job) -> float:
    """Work out a published value from the agent's prior, with no simulation."""
    model, agent = job.problem.model, job.agent
    model = replace(model, reshape=1.0)
    prior = model.unpulled(model.prior, job.problem.arms)
    if published.measure == "prob_best":
        by_arm = replace(model, prior=model.mirror(prior))
        return summarise_arms(by_arm).prob_best[published.arm or 0]
    if published.measure == "first_chance":
        built = build_agent(agent, job.problem, rng := Stream.seeded())
        probabilities = built.probabilities(rng)
        with np.errstate(all="ignore"):
            built.agent.probabilities(probabilities)
        return probabilities.by_arm[published.arm or 0]
    if isinstance(agent, GittinsSettings):
        alpha, beta = alpha_beta(prior[0])
        return gittins_index(alpha, beta, agent.discount or 1.0)
    if published.measure == "optimal_value":
        return solve(prior, job.problem.horizon).value
    block = evaluate(job, Control.create())
    is_mean = published.measure == "optimal_mean"
    return block["run.reward"][0] if is_mean else float(block["exact.reward_sd"]) ** 2
