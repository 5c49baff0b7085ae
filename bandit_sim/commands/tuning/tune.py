"""Tuning: search, and then try the answer on fresh runs beside the config's own agents."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bandit_sim.base.document import given
from bandit_sim.base.errors import InputError
from bandit_sim.base.settings import under
from bandit_sim.commands.run import (
    Execution,
    StrPath,
    evaluating,
    plugin_paths,
    read_config,
    run_plan,
)
from bandit_sim.commands.tuning import outcome
from bandit_sim.commands.tuning.landscape import Landscape
from bandit_sim.commands.tuning.search import Targets, search
from bandit_sim.commands.tuning.space import Space, Values, reported, sweep_of
from bandit_sim.report.files import check_formats, claim_files, renewal, write_files
from bandit_sim.report.results import Results
from bandit_sim.studies.config.describe import make_manifest
from bandit_sim.studies.config.paths import get, put, rebalanced
from bandit_sim.studies.config.plan import StudyPlan, make_plan
from bandit_sim.studies.config.source import Config, Source, tuned_name
from bandit_sim.studies.config.sweep import read_axes
from bandit_sim.studies.execution.evaluator import Evaluator
from bandit_sim.studies.storage.folder import SEARCH, Folder
from bandit_sim.studies.storage.manifest import OwnBest, TuningEntry
from bandit_sim.studies.storage.overwriting import CHOICE, check_room
from bandit_sim.studies.storage.store import Memory


def tune(
    config: Source,
    *,
    out: StrPath | None = None,
    runs: int | None = None,
    horizon: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    executor: Any = None,
    plugins: Iterable[StrPath] = (),
    overwrite: bool = False,
    formats: Iterable[str] = (),
    compiled: bool = True,
    progress: bool | None = None,
) -> Results:
    """Search the ranges in the config's `tune`. The arguments are those of `run`.

    The results are those of the final, fresh runs. They also have `best` and `candidates`.

    >>> key, arms = "agents.epsilon_greedy.epsilon", {"type": "bernoulli", "means": [1, 0]}
    >>> config = {"horizon": 50, "runs": 99, "environment": arms, "agents": ["epsilon_greedy"]}
    >>> config["tune"] = {"search": {key: {"low": 0.1, "high": 0.9}}, "budget": 2000}
    >>> tune(config).best[key] < 0.2
    True
    """
    files, formats = plugin_paths(plugins), check_formats(formats)
    changes = {**(overrides or {}), **given(runs=runs, horizon=horizon, seed=seed)}
    space = checked_space(read_config(config, files, changes))
    folder = None if out is None else Folder(Path(out))
    how = Execution(files, overwrite, workers, executor, compiled, progress)
    if folder and not overwrite:
        _check_room_for_search(space, folder, files)
    inputs = [*space.own_plan.inputs, *space.first_plan.inputs, *files]
    if folder:
        claim_files(folder, make_manifest(space.own_plan, folder.path, files), inputs)
        folder.own_files.check_free(["best.yaml", "candidates.csv"], inputs)
    store = Folder(folder.path / SEARCH) if folder else Memory()
    with (
        store.locked() if isinstance(store, Folder) else nullcontext(),
        evaluating(space.first_plan, store, replace(how, progress=False)) as evaluator,
    ):
        tried, landscape = search(space, evaluator, progress)
        own_bests = _own_bests(space, landscape, evaluator)
    place = landscape.best()
    best, own_name = space.values(place), space.config.names[space.position]
    entry = TuningEntry(
        keys=outcome.searched_keys(landscape, place),
        measure=space.measure,
        sign=space.sign,
        has_both_directions=bool(np.ptp(space.signs)),
        key=space.key,
        across=space.settings.across,
        target=space.settings.target,
        agent=_tuned_name(space),
        original=None if _tuned_name(space) == own_name else own_name,
        is_held_out=bool(space.settings.test),
        candidates=outcome.candidate_rows(landscape, tried),
        marks=outcome.marks(space),
        slices=outcome.slices(landscape, place),
        targets=landscape.entries(place) if isinstance(landscape, Targets) else [],
        own_bests=own_bests,
    )
    with run_plan(_final_plan(space, best), folder, how, entry, inputs) as results:
        if folder:
            plan = make_plan(_with_best(space, best, beside=False), space.environments)
            others = {
                **renewal(folder, folder.manifest(), inputs),
                "best.yaml": make_manifest(plan, folder.path, files).config_text,
            }
            write_files(results, folder, formats, how.processes, others)
    return results


def checked_space(config: Config) -> Space:
    """The final runs are planned too, so that no mistake waits for the end of the search."""
    space = Space(config)
    with reported(config), under("test"):
        _final_plan(space, {one.name: one.value(0) for one in space.dimensions})
    return space


def _check_room_for_search(space: Space, folder: Folder, plugins: list[Path]) -> None:
    """Refuse now what would be refused after the search. The same search finds the same values,
    and any other is taken to find new ones."""
    earlier = folder.manifest().tuning if folder.has_manifest else None
    best = space.values(np.full(len(space.dimensions), 0.5))
    if earlier and earlier.key == space.key:
        best = {key.name: key.best for key in earlier.keys}
    elif earlier:
        raise InputError(f"{folder.path}: this would lose the results of another search; {CHOICE}")
    check_room(folder, make_manifest(_final_plan(space, best), folder.path, plugins))


def _own_bests(space: Space, landscape: Landscape, evaluator: Evaluator) -> list[OwnBest]:
    """Give each scenario's own best the final runs too, since a worst ratio is measured by them."""
    scenarios = [one.swept for one in space.first_plan.scenarios]
    if len(scenarios) < 2 or space.settings.has_target or space.settings.across == "worst_value":
        return []
    (measure, column), found = space.measures.nameable[space.measure], []
    for swept, place in zip(scenarios, landscape.own_bests(), strict=True):
        plan = _final_plan(space, values := space.values(place))
        for planned in plan.jobs:
            if (
                planned.label == _tuned_name(space)
                and plan.scenarios[planned.scenario].swept == swept
            ):
                (block,) = evaluator.evaluate([planned.request])
                sample = measure.sample(block)
                estimate, error = column.estimate(sample), np.nan_to_num(column.error(sample))
                if np.isfinite(estimate):
                    found.append(
                        OwnBest(swept=swept, values=values, estimate=estimate, error=error)
                    )
    return found


def _is_beside(space: Space) -> bool:
    """A setting that all agents share leaves no original to compare with."""
    return all(one.is_about_the_agent for one in space.dimensions)


def _tuned_name(space: Space) -> str:
    if not _is_beside(space):
        return space.config.names[space.position]
    return tuned_name(space.config.names)


def _final_plan(space: Space, best: Values) -> StudyPlan:
    """Plan the final runs. Entries of `figures` that name what the search replaced are dropped."""
    config = _with_best(space, best, _is_beside(space)).changed(space.settings.test)
    plan = make_plan(config, space.environments)
    if not (figures := space.figures):
        return plan
    kept = figures.matched(plan.nameable)[0]
    return replace(plan, resolved=plan.resolved | {"figures": kept.as_data()})


def _with_best(space: Space, best: Values, beside: bool) -> Config:
    """The config, with the tuned agent added to the others or else in its original's place."""
    config, filled = space.config, space.filled(best)
    agents = [
        put(one, ("name",), name) for one, name in zip(config.agents, config.names, strict=True)
    ]
    place = len(agents) if beside else space.position
    name = _tuned_name(space) if beside else config.names[place]
    agents[place : place + 1] = [put(get(filled, ("agents", 0)), ("name",), name)]
    data = put(put(config.data, ("agents",), agents), ("tune",), None)
    for one in space.dimensions:
        data = data if one.is_about_the_agent else put(data, one.place, best[one.name])
    data = rebalanced(data, (one.place for one in space.dimensions if not one.is_about_the_agent))
    names = [get(agent, ("name",)) for agent in agents]
    axes = read_axes(get(data, ("sweep",)) or {}, agents, names)
    kept = sweep_of(
        axes,
        lambda key: (
            key.target_in(place) is None and (key.is_about_agents or not space.is_searched(key))
        ),
    )
    for key in ("figures",) if beside else ("figures", "baseline", "paper"):
        data = put(data, (key,), None)
    return config.with_data(put(data, ("sweep",), kept))
