"""Playing one run of a study again, step by step."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_sim.base import limits
from bandit_sim.base.document import given, to_data
from bandit_sim.base.errors import InputError
from bandit_sim.base.settings import (
    Count,
    OneOrMore,
    Settings,
    Text,
    Whole,
    checked,
    find_label,
    mistake,
    under,
)
from bandit_sim.commands.run import StrPath, plugin_paths
from bandit_sim.engine.ledger import round_down
from bandit_sim.engine.loop import Control
from bandit_sim.posteriors.mixture_model import OracleModel
from bandit_sim.report.files import check_formats, list_earlier_files
from bandit_sim.report.formatting import to_csv
from bandit_sim.report.trace import Trace
from bandit_sim.report.trace_table import TraceTable
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.simulate import blamed_on, play_tasks
from bandit_sim.studies.config.figures import FigureSettings, Units
from bandit_sim.studies.config.plan import StudyPlan, make_plan
from bandit_sim.studies.config.source import Config, Source
from bandit_sim.studies.config.validate import PlannedJob
from bandit_sim.studies.execution.evaluator import interruptibly
from bandit_sim.studies.naming import Naming
from bandit_sim.studies.plugins.register import load_plugin
from bandit_sim.studies.storage.folder import Folder


class _Options(Settings):
    agent: Text | None = None
    run: Whole
    scenario: Whole
    steps: OneOrMore[Count] | None = None


def trace(
    config: Source,
    *,
    agent: str | None = None,
    run: int = 0,
    scenario: int = 0,
    horizon: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[StrPath] = (),
    out: StrPath | None = None,
    steps: Sequence[int] | None = None,
    animate: bool = False,
    formats: Iterable[str] = (),
    compiled: bool = True,
) -> TraceTable:
    """Play one run exactly as the study does, and give a DataFrame with a row for each step.

    A notebook shows its picture too, and its `figure()` gives that as a Matplotlib figure.

    Args:
        config: A YAML file, a dict, or a results folder.
        agent: As the tables name it. By default the first.
        run, scenario: Counting from 0.
        out: A folder for `trace.csv` and `trace.png`.
        steps: Those whose posteriors are drawn.
        animate: Also write `trace.gif`.
        horizon, seed, overrides, plugins, formats, compiled: As for `run`.

    >>> arms = {"type": "bernoulli", "means": [0.2, 0.8]}
    >>> steps = trace({"horizon": 5, "runs": 1, "environment": arms, "agents": ["thompson"]})
    >>> steps.arm.tolist() == (steps.draw_1 > steps.draw_0).astype(int).tolist()
    True
    """
    changes = {**(overrides or {}), **given(horizon=horizon, seed=seed)}
    formats = check_formats(formats)
    folder = (
        Folder(Path(config)) if not isinstance(config, Mapping) and Path(config).is_dir() else None
    )
    for path in plugin_paths(plugins):
        load_plugin(path)
    stored = {entry.key for entry in folder.manifest().entries} if folder else set()
    source = folder.manifest().config if folder else config
    plan = make_plan(Config(source, changes, folder.path.absolute() if folder else None))
    with checked():
        wanted = {"agent": agent, "run": run, "scenario": scenario, "steps": steps}
        options = _Options.model_validate(to_data(wanted))
        planned = _find(plan, options)
    if folder and not changes and planned.job.key not in stored:
        raise InputError(
            f"{folder.path}: another version, input file or plug-in made these runs, so they "
            "cannot be played again exactly; run its config.yaml afresh, and trace that"
        )
    tasks = _play(planned.job, options.run, compiled)
    title = f"{_name(plan, planned)}, run {options.run}"
    if len(tasks) > 1:
        title += f", task {len(tasks) - 1}"
    table = TraceTable.of(_table(tasks), tasks[-1], title, options.steps)
    if out is not None:
        list_earlier_files(target := Folder(Path(out)))
        names = [f"trace.{kind}" for kind in ("csv", *formats, *["gif"] * animate)]
        target.own_files.check_free(names, plan.inputs)
        _write(table, tasks[-1], target, title, options.steps, animate, formats)
    return table


def _find(plan: StudyPlan, options: _Options) -> PlannedJob:
    if plan.settings.method == "exact":
        raise mistake("an exact study has no runs; to trace one, set method=simulation and runs=1")
    if options.scenario >= len(plan.scenarios):
        raise mistake(f"scenarios count from 0 to {len(plan.scenarios) - 1}", "scenario")
    jobs = {one.label: one for one in plan.jobs if one.scenario == options.scenario}
    with under("agent"):
        planned = jobs[find_label(options.agent or next(iter(jobs)), list(jobs))]
    if max(options.steps or [0]) > planned.job.scenario.horizon or len(options.steps or ()) > 12:
        raise mistake("give up to 12 steps, none past the end of the run", "steps")
    most_tasks = max(limits.TRACE_NUMBERS // _numbers_a_row(planned.job), 1)
    if planned.job.scenario.tasks > most_tasks:
        raise mistake(
            f"a trace holds {limits.TRACE_NUMBERS:,} numbers at most, and needs a row for each "
            f"task; with these arms, trace the first few by setting tasks={most_tasks} or fewer"
        )
    return planned


def _name(plan: StudyPlan, planned: PlannedJob) -> str:
    """Name the agent and its scenario as the study's own plots do."""
    figures = (plan.settings.figures or FigureSettings()).matched(plan.nameable)[0]
    naming = Naming(figures.labels, figures.formulas, plan.settings.units or Units())
    setting = naming.scenario_in_words(plan.scenarios[planned.scenario].swept)
    return naming.plain(
        "; ".join(filter(None, [naming.agent(planned.name, planned.swept), setting]))
    )


def _numbers_a_row(job: Job) -> int:
    problem = job.problem
    by_arm = 3 + problem.lineup.has_newcomers + problem.model.prior.shape[1]
    return problem.arms * by_arm + 3 * (problem.step.slots - 1)


def _play(job: Job, run: int, compiled: bool) -> list[Trace]:
    """Play a run, and give a trace of each task."""
    scenario, control = job.scenario, Control.create()
    rows = min(limits.TRACE_ROWS, limits.TRACE_NUMBERS // _numbers_a_row(job))
    most = max(rows // scenario.tasks, 1)
    stride = 1 if scenario.horizon <= most else round_down(2.5 * scenario.horizon / most)
    steps = np.unique([*range(stride, scenario.horizon, stride), scenario.horizon])
    with blamed_on(job):
        tasks = play_tasks(job, np.array([run]), compiled, control, steps)
        records = interruptibly(lambda: [record for (record,) in tasks], control)
    problem, model = job.problem, job.problem.model
    first_steps = job.agent.first_pulls(problem) * problem.lineup.in_play
    if first_steps and (
        problem.lineup.has_newcomers or problem.step.slots > 1
    ):  # which fall irregularly
        first_steps = scenario.horizon
    hold = scenario.feedback.batch if scenario.feedback.draw == "batch" else 1
    choosing = job.agent.compares(), first_steps, hold
    traces, earlier = [], model.mirror(model.prior)
    for record in records:
        start = model.unpulled(earlier, record["means"].shape[1])
        if isinstance(model, OracleModel):
            start = model.told(start, record["components"][0])
        in_play = record["is_open"][0] | (problem.lineup.in_play == problem.arms)
        traces.append(Trace(record, start, scenario.bandit.labels, *choosing, in_play))
        earlier = record["posterior"][0] if model.outlasts_tasks else earlier
    return traces


def _table(tasks: list[Trace]) -> pd.DataFrame:
    if len(tasks) == 1:
        return tasks[0].table
    table = pd.concat([one.table for one in tasks], keys=range(len(tasks)), names=["task", None])
    table["cumulative_regret"] = table.regret.cumsum()
    return table.reset_index("task").reset_index(drop=True)


def _write(
    table: pd.DataFrame,
    played: Trace,
    folder: Folder,
    title: str,
    steps: list[int] | None,
    animate: bool,
    formats: list[str],
) -> None:
    from bandit_sim.report.plots import style, traces

    with folder.locked(), style.house_style():
        figure = traces.figure(played, title, steps)
        pictures = {f"trace.{kind}": style.render(figure, kind) for kind in formats}
        if animate:
            first, *rest = traces.frames(played, title)
            content = io.BytesIO()
            first.save(content, "gif", save_all=True, append_images=rest, duration=500, loop=0)
            pictures["trace.gif"] = content.getvalue()
        folder.put({"trace.csv": to_csv(table), **pictures})
