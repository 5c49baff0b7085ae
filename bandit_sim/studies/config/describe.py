"""The manifest of a plan."""

import hashlib
import math
import platform
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bandit_sim.agents.base import AgentSettings
from bandit_sim.base import features as known
from bandit_sim.base.arrays import Floats
from bandit_sim.environments.base import Bandit, TableFacts
from bandit_sim.posteriors.families.normal import COUNT
from bandit_sim.posteriors.families.student import StudentFamily
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.checks import ArmPrior
from bandit_sim.posteriors.priors.forms import ORACLE, Fitted, tables_read
from bandit_sim.studies.config.claims import paper_entry
from bandit_sim.studies.config.paths import input_files, relative_files
from bandit_sim.studies.config.plan import StudyPlan
from bandit_sim.studies.config.validate import PlannedJob, PlannedScenario
from bandit_sim.studies.execution.evaluator import ladder
from bandit_sim.studies.storage.manifest import (
    FORMAT,
    JobEntry,
    Manifest,
    PriorShape,
    ScenarioEntry,
    WorthEntry,
)
from bandit_sim.version import __version__

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "matplotlib")
_PRIORS_SHOWN = 4


def make_manifest(plan: StudyPlan, folder: Path, plugins: list[Path]) -> Manifest:
    """`folder` is where the results will be; paths are given from there."""
    files = sorted({*input_files(plan.resolved), *(str(path.absolute()) for path in plugins)})
    return Manifest(
        format=FORMAT,
        title=plan.title,
        versions=_versions(),
        inputs={relative_files(file, folder, "file"): _sha256(file) for file in files},
        config=relative_files(plan.resolved, folder),
        sweep=plan.axes,
        baseline=plan.baseline,
        confidence=plan.settings.confidence,
        scenarios=[_scenario_entry(planned) for planned in plan.scenarios],
        entries=[_job_entry(planned) for planned in plan.jobs],
        read=tables_of(plan),
        own_measures=tuple(one.declared for one in plan.scenarios[0].scenario.users_measures),
        paper=paper_entry(plan.paper, plan.title, plan.jobs) if plan.paper else None,
    )


def tables_of(plan: StudyPlan) -> list[str]:
    """Say what was read from each table that an environment or a prior comes from."""
    bandits = [planned.scenario.bandit for planned in plan.scenarios]
    priors = [bandit.prior for bandit in bandits]
    priors += [getattr(planned.job.agent, "prior", None) for planned in plan.jobs]
    lines = [
        *(one.table.account for one in bandits if one.table),
        *chain.from_iterable(map(tables_read, priors)),
    ]
    return [*filter(None, dict.fromkeys(lines))]


@cache
def _versions() -> dict[str, str]:
    libraries = {library: version(library) for library in _LIBRARIES}
    return {"bandit-sim": __version__, "python": platform.python_version(), **libraries}


def _scenario_entry(planned: PlannedScenario) -> ScenarioEntry:
    bandit, worth = planned.scenario.bandit, planned.scenario.bandit.worth
    paid = bandit.rewards.paid(worth)
    span = max(paid.high, 0) - min(paid.low, 0)
    return ScenarioEntry(
        swept=planned.swept,
        horizon=planned.scenario.horizon,
        tasks=planned.scenario.tasks,
        runs=planned.runs,
        arms=bandit.arms,
        slots=bandit.step.slots,
        is_cascade=bandit.step.is_cascade,
        redrawn=bandit.is_ranked and not planned.scenario.is_exact,
        is_exact=planned.scenario.is_exact,
        arm_labels=list(bandit.labels),
        lai_robbins=bandit.bounds.lai_robbins,
        objective=planned.scenario.objective,
        gap_bound=bandit.bounds.gap,
        tests=bandit.tests,
        worth=WorthEntry(words=worth.words, sign=worth.sign, is_reward=not worth.cvar),
        caution=waste_note(bandit),
        truth=truth_note(bandit),
        arms_look_alike=_has_nothing_to_gain(bandit.table),
        is_warm=bandit.earlier is not None,
        truth_is=_truth_is(bandit),
        reward_span=span * (1 if bandit.step.is_cascade else bandit.step.slots)
        if paid.bounded
        else None,
        priors=prior_shapes(model) if (model := bandit.true_model) else [],
        is_fitted=isinstance(bandit.prior, Fitted),
    )


def _has_nothing_to_gain(facts: TableFacts | None) -> bool:
    """A stated prior, or `truth: observed`, is the user's word that the arms differ."""
    return bool(facts and facts.arms_look_alike and facts.truth in ("learnt prior", "resampled"))


def _truth_is(bandit: Bandit) -> Literal["fixed", "drawn", "changing"]:
    if known.CHANGING in bandit.settings or bandit.has_newcomers:
        return "changing"
    if bandit.drawn:
        return "drawn"
    return "changing" if known.SEASON in bandit.settings else "fixed"


def _job_entry(planned: PlannedJob) -> JobEntry:
    job = planned.job
    return JobEntry(
        agent=planned.name,
        swept=planned.swept,
        scenario=planned.scenario,
        key=job.key,
        depends_on=job.depends_on,
        boundaries=[0, *(block.stop for block in ladder(*planned.request))],
        priors=prior_shapes(job.problem.model) if job.agent.keeps_posterior else [],
        prior_arms=[
            arm if is_alone else None for arm, is_alone in _distinct_priors(job.problem.model)
        ],
        rules=list(job.stop.as_data(defaults=False)) if job.stop else [],
        control=job.control,
        margin=job.stop.superior.margin if job.stop and job.stop.superior else 0.0,
        is_reference=_is_reference(job.agent),
        has_more_priors=len(np.unique(job.problem.model.prior, axis=0)) > _PRIORS_SHOWN,
        is_fitted=isinstance(getattr(job.agent, "prior", None), Fitted),
    )


def _is_reference(agent: AgentSettings) -> bool:
    if agent.reference is None:
        return getattr(agent, "prior", None) == ORACLE
    return agent.reference


def _distinct_priors(model: Model) -> list[tuple[int, bool]]:
    """List the first arm that has each of a few priors, and whether it alone has that."""
    if isinstance(model.family, StudentFamily):  # which a stored shape cannot hold
        return []
    _, arms, counts = np.unique(model.prior, return_index=True, return_counts=True, axis=0)
    return [
        (int(arm), count == 1 < len(model.prior))
        for arm, count in zip(arms[:_PRIORS_SHOWN], counts, strict=False)
        if model.describe(model.prior[arm]) != "flat"  # which has no shape to draw
    ]


def prior_shapes(model: Model) -> list[PriorShape]:
    return [_shape(model, model.prior[arm]) for arm, _ in _distinct_priors(model)]


def _strength(model: Model, state: Floats) -> float | None:
    if not model.family.has_outcomes:
        return None if model.family.noises else float(state[COUNT])
    (prior,) = ArmPrior.all_of(replace(model, prior=state[None]))
    return None if math.isnan(prior.strength) else prior.strength


def _shape(model: Model, state: Floats) -> PriorShape:
    belief: Any = model.marginals(state)
    parts = getattr(belief, "parts", belief)
    parameters = {name: np.asarray(one).tolist() for name, one in parts._asdict().items()}
    if not model.family.has_outcomes:
        parameters |= {"low": None, "span": None}
    weights = None if parts is belief else belief.weights.tolist()
    strength = _strength(model, state)
    return PriorShape(name=model.describe(state), weights=weights, strength=strength, **parameters)


def _sha256(path: str) -> str:
    if Path(path).is_dir():
        parts = (_sha256(str(part)) for part in sorted(Path(path).iterdir()))
        return hashlib.sha256("".join(parts).encode()).hexdigest()
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def truth_note(bandit: Bandit) -> str:
    """Say what is taken to be true of a table's arms."""
    facts, model = bandit.table, bandit.true_model
    if not (facts and facts.truth):
        return ""
    if facts.truth == "observed":
        return _observed(facts)
    if facts.truth == "resampled":
        return "Each run draws the true means by giving new weights to the log's own amounts."
    if facts.truth == "stated prior" and model:
        name = model.describe(model.prior[0]) if len(model.prior) == 1 else "given for each arm"
        prior = f"the prior {name}"
    else:
        arms = "the arms of a test" if (bandit.tests or 1) > 1 else "its arms"
        trials = float(f"{facts.prior_strength:.2g}")
        prior = f"a prior that {arms} share, worth about {trials:,.12g} trials"
    return f"Each run draws the true means from their posterior given the table, under {prior}."


def _observed(facts: TableFacts) -> str:
    if math.isnan(facts.noise_share):
        return ""
    start = "The table's observed rates are taken as true"
    if facts.noise_share < 0.01:
        return f"{start}; under 1% of the variance between its arms is noise."
    harm = "agents gain from it as if it were real"
    if facts.arms_look_alike:
        harm = "its arms differ no more than chance would make them"
    return (
        f"{start}, but about {facts.noise_share:.0%} of the variance between its arms is noise: "
        f"{harm}. Remove `truth: observed` to take the noise out."
    )


def waste_note(bandit: Bandit) -> str:
    if not (waste := bandit.table and bandit.table.waste):
        return ""
    return (
        f"the least propensity, {waste.least_propensity:.2g} on line {waste.line:,}, leaves about "
        f"{waste.steps:,.0f} steps from its {waste.events:,} events. To use them all, give the "
        "same file, `arm` and `reward` to `type: table`"
    )
