"""Running a study: a plan's jobs are evaluated, stored and reported."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from bandit_sim.base import limits
from bandit_sim.base.document import Mistake, given, keyword
from bandit_sim.base.errors import DataWarning, InputError
from bandit_sim.base.settings import collect
from bandit_sim.findings.inference.settling import settle
from bandit_sim.report.files import (
    CONFIG,
    check_formats,
    claim_files,
    drawing_files,
    has_earlier_files,
    list_earlier_files,
    renewal,
    write_files,
)
from bandit_sim.report.results import Results
from bandit_sim.studies.config.describe import make_manifest
from bandit_sim.studies.config.figures import FigureSettings, Units
from bandit_sim.studies.config.paths import get
from bandit_sim.studies.config.plan import StudyPlan, make_plan
from bandit_sim.studies.config.source import Config, Source
from bandit_sim.studies.execution import costs
from bandit_sim.studies.execution.cluster import connect
from bandit_sim.studies.execution.evaluator import Evaluator, threads
from bandit_sim.studies.execution.forks import all_cores
from bandit_sim.studies.naming import nameable
from bandit_sim.studies.plugins.register import load_plugin
from bandit_sim.studies.storage.folder import Folder
from bandit_sim.studies.storage.manifest import Manifest, TuningEntry
from bandit_sim.studies.storage.overwriting import check_room, succeed
from bandit_sim.studies.storage.store import Memory, Store

StrPath = str | PathLike[str]

_LOOKS = "figures", "units"


def run(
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
    """Run the experiment in a YAML file or a dict.

    Args:
        out: A folder to store the results in. Runs that it already holds are not repeated.
        runs, horizon, seed: In place of the config's.
        overrides: Other values by dotted key, such as {"agents.thompson.prior": [1, 9]}.
        workers: Threads; by default one a core. The numbers do not depend on it.
        executor: Run elsewhere: a Dask scheduler's address, a Dask client, or any
            `concurrent.futures.Executor`.
        plugins: Files that register agents, environments or measures.
        overwrite: Allow `out` to lose other results, or to be a folder with other files. A
            file that bandit-sim did not write is never replaced.
        formats: "svg" or "pdf", to write the plots in besides PNG.
        compiled: False runs the loop as plain Python, with the same results, for debugging. A
            very small study is run so anyway.
        progress: Whether to show a bar; by default, only on a terminal.

    >>> arms = {"type": "bernoulli", "means": [1, 0]}
    >>> agent = {"type": "explore_then_commit", "pulls": 3}
    >>> run({"horizon": 50, "runs": 9, "environment": arms, "agents": [agent]}).runs.regret.max()
    np.float64(3.0)
    """
    changes = {**(overrides or {}), **given(runs=runs, horizon=horizon, seed=seed)}
    how = Execution(plugin_paths(plugins), overwrite, workers, executor, compiled, progress)
    return run_and_show(config, changes, out, formats, how, show=lambda results: None)


def run_and_show(
    config: Source,
    overrides: Mapping[str, Any],
    out: StrPath | None,
    formats: Iterable[str],
    how: "Execution",
    show: Callable[[Results], None],
) -> Results:
    """With `out`, `show` is given the results as soon as they are known, before any plot."""
    formats, plan = check_formats(formats), prepare(config, how.plugins, overrides)
    if plan.paper_faults:
        warnings.warn(
            f"the `paper` block is left out:\n{plan.paper_faults}", DataWarning, stacklevel=3
        )
    if out is None:
        with run_plan(plan, None, how) as results:
            return results
    folder = Folder(Path(out))
    with (
        drawing_files(formats, how.processes) as start_files,
        run_plan(plan, folder, how) as results,
    ):
        files = start_files(results)
        show(results)
        inputs = [*plan.inputs, *how.plugins]
        folder.put({**renewal(folder, folder.manifest(), inputs), **files()})
    return results


@dataclass(frozen=True)
class Execution:
    """How a plan is run, which makes no difference to its numbers. See `run`."""

    plugins: Sequence[Path] = ()
    overwrite: bool = False
    workers: int | None = None
    executor: Any = None
    compiled: bool = True
    progress: bool | None = None

    @property
    def processes(self) -> int:
        """How many may draw the plots."""
        return min(self.workers or all_cores(), all_cores())


@contextmanager
def run_plan(
    plan: StudyPlan,
    folder: Folder | None,
    how: Execution,
    tuning: TuningEntry | None = None,
    other_inputs: Iterable[Path] = (),
) -> Iterator[Results]:
    """Compute what the folder lacks, and keep it locked while the caller writes its files."""
    manifest = make_manifest(plan, folder.path if folder else plan.folder, list(how.plugins))
    manifest = manifest.model_copy(update={"tuning": tuning})
    inputs = [*plan.inputs, *how.plugins, *other_inputs]
    if not (tuning or costs.repays_compiling(planned.request for planned in plan.jobs)):
        how = replace(how, compiled=False)

    def compute(evaluator: Evaluator, manifest: Manifest) -> Manifest:
        if folder and not (folder.path / CONFIG).exists():
            folder.put({CONFIG: manifest.config_text})
        if plan.settings.until:
            return settle(plan, manifest, evaluator)
        evaluator.compute(planned.request for planned in plan.jobs)
        return manifest

    if folder is None:
        with evaluating(plan, Memory(), how) as evaluator:
            final = compute(evaluator, manifest)
        yield Results(final, evaluator.store)
        return
    if not how.overwrite:
        check_room(folder, manifest)  # before the lock, which would add a file to the folder
    claim_files(folder, manifest, inputs)
    with ExitStack() as held:
        with evaluating(plan, folder, how) as evaluator:
            held.enter_context(folder.locked())
            final = succeed(folder, manifest, how.overwrite, partial(compute, evaluator))
        yield Results(final, folder)


@contextmanager
def evaluating(plan: StudyPlan, store: Store, how: Execution) -> Iterator[Evaluator]:
    count = count_workers(plan, how.workers)
    with threads(count) if how.executor is None else connect(how.executor) as workers:
        yield Evaluator(workers, store, how.compiled, how.progress)


def redraw(
    path: Path, formats: Iterable[str], config: Path | None, overrides: Mapping[str, Any]
) -> Results:
    """Write a folder's tables, plots and page again, from its stored runs. Their `figures` and
    `units` come from `config`, which is by default the folder's own."""
    folder, formats = Folder(path), check_formats(formats)
    folder.manifest()  # before the lock, which would add a file to the folder
    if others := [key for key in overrides if keyword(key.partition(".")[0]) not in _LOOKS]:
        raise InputError(
            f"--set {others[0]}: `report` makes no runs, so only `figures` and `units` can be set"
        )
    own = path / CONFIG
    with folder.locked():
        list_earlier_files(folder)
        manifest = folder.manifest()
        is_behind = has_earlier_files(folder, manifest)
        default = manifest.config if is_behind else own if own.exists() else {}
        results = Results(_with_looks(manifest, Config(config or default, overrides)), folder)
        renewed = renewal(folder, manifest, [config] if config else []) if is_behind else {}
        write_files(results, folder, formats, all_cores(), renewed)
    return results


def _with_looks(manifest: Manifest, source: Config) -> Manifest:
    """Give the manifest with another config's `figures` and `units`."""
    found: list[Mistake] = []
    looks = {}
    with collect(found, "figures"):
        figures = FigureSettings.model_validate(get(source.data, ("figures",)) or {})
        if figures.as_data() != FigureSettings(**manifest.config.get("figures", {})).as_data():
            figures.check_names(nameable(manifest))
            figures.check_font()
            looks["figures"] = figures.as_data()
    if (units := get(source.data, ("units",))) is not None:
        with collect(found, "units"):
            looks["units"] = Units.model_validate(units).as_data()
    source.note(found)
    source.raise_any()
    return manifest.model_copy(update={"config": manifest.config | looks})


def prepare(config: Source, plugins: Iterable[Path], overrides: Mapping[str, Any]) -> StudyPlan:
    """Validate a config, and work out what would run."""
    return make_plan(read_config(config, plugins, overrides))


def read_config(config: Source, plugins: Iterable[Path], overrides: Mapping[str, Any]) -> Config:
    for path in plugins:
        load_plugin(path)
    return Config(config, overrides)


def count_workers(plan: StudyPlan, wanted: int | None) -> int:
    """Count the workers: as many as are wanted, or as there are cores, and as fit in memory."""
    if wanted is not None and wanted < 1:
        raise InputError(f"workers must be at least 1, not {wanted}")
    room = (limits.memory_bytes() - plan.result_bytes) // plan.worker_bytes
    return int(min(wanted or all_cores(), room))


def plugin_paths(plugins: Iterable[StrPath]) -> list[Path]:
    return [Path(plugins)] if isinstance(plugins, str | PathLike) else [*map(Path, plugins)]
