"""The manifest of a plan."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path

import numpy as np

from bandit_sim.agents.base import BayesianSettings
from bandit_sim.engine.compiler import source_digest
from bandit_sim.experiment.paths import input_files, relative_files
from bandit_sim.experiment.plan import Plan, Planned
from bandit_sim.manifest import FORMAT, Entry, Manifest, PriorShape, Scenario
from bandit_sim.posteriors.models import Model
from bandit_sim.version import __version__

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "matplotlib")
_PRIORS_SHOWN = 4


def describe(plan: Plan, folder: Path, plugins: list[Path]) -> Manifest:
    """`folder` is where the results will be; paths are given from there."""
    scenarios: dict[str, tuple[int, Scenario]] = {}
    entries: dict[str, Entry] = {}
    for one in plan.jobs:
        if (where := repr(one.scenario)) not in scenarios:
            scenarios[where] = len(scenarios), _scenario(one)
        job, name = one.job, str(one.job.agent.name)
        entries[repr((where, name, one.swept))] = Entry(
            agent=name,
            swept=one.swept,
            scenario=scenarios[where][0],
            key=one.key,
            boundaries=[0, *(block.stop for block in job.blocks(one.runs))],
            priors=prior_shapes(job.problem.model)
            if isinstance(job.agent, BayesianSettings)
            else [],
        )
    order = {agent["name"]: place for place, agent in enumerate(plan.resolved["agents"])}
    files = sorted({*input_files(plan.resolved), *(str(path.absolute()) for path in plugins)})
    return Manifest(
        format=FORMAT,
        title=plan.title,
        versions={
            "bandit-sim": __version__,
            "engine": source_digest()[:16],
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
        inputs={relative_files(file, folder, "file"): _sha256(file) for file in files},
        config=relative_files(plan.resolved, folder),
        sweep=plan.axes,
        baseline=plan.baseline,
        confidence=plan.confidence,
        scenarios=[scenario for _, scenario in scenarios.values()],
        entries=sorted(entries.values(), key=lambda entry: (entry.scenario, order[entry.agent])),
    )


def _scenario(one: Planned) -> Scenario:
    world = one.job.world
    return Scenario(
        swept=one.scenario,
        horizon=one.job.problem.horizon,
        runs=one.runs,
        arms=world.arms,
        redrawn=world.redrawn,
        arm_labels=list(world.labels),
        lai_robbins=world.lai_robbins,
        is_replay=one.job.is_replay,
    )


def prior_shapes(model: Model) -> list[PriorShape]:
    rows = np.unique(model.prior, axis=0)[:_PRIORS_SHOWN]
    beliefs = model.marginals(rows)
    low, span = (None, None) if beliefs.is_normal else (beliefs.low, beliefs.span)
    approximate = len(model.grid) > 2
    return [
        PriorShape(name=model.name(row), a=a, b=b, low=low, span=span, approximate=approximate)
        for row, a, b in zip(rows, beliefs.a, beliefs.b, strict=True)
    ]


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
