"""Reading a reproduction, at full size or for a quick check, and running it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bandit_sim.base.errors import InputError
from bandit_sim.commands.run import Execution, prepare, run_plan
from bandit_sim.findings.inference.checks import Check
from bandit_sim.findings.inference.series import Study
from bandit_sim.report.files import check_formats, published_files, renewal
from bandit_sim.studies.config.claims import tie
from bandit_sim.studies.config.paper import Paper
from bandit_sim.studies.config.paths import get
from bandit_sim.studies.config.plan import StudyPlan, make_plan
from bandit_sim.studies.config.source import Config
from bandit_sim.studies.storage.folder import Folder


class Reproduced(NamedTuple):
    reproduction: "Reproduction"
    study: Study
    checks: list[Check]
    seconds: float


@dataclass(frozen=True)
class Reproduction:
    name: str
    paper: Paper
    plan: StudyPlan
    left_out: int  # values that a quick check cannot reach
    plugins: list[Path]

    @classmethod
    def read(cls, path: Path, quick: bool, plugins: list[Path]) -> "Reproduction":
        is_stored = path.name == "config.yaml" and Folder(path.parent).has_manifest
        name = path.resolve().parent.name if is_stored else path.stem
        full = prepare(path, plugins, {})
        paper = _paper_of(full, path)
        if not quick:
            return cls(name, paper, full, 0, plugins)
        plan = make_plan(Config(path, _quick_overrides(Config(path), paper, full)))
        kept = _paper_of(plan, path)
        return cls(f"{name}-quick", kept, plan, len(paper.published) - len(kept.published), plugins)

    def run(
        self, out: Path, workers: int | None, overwrite: bool, formats: Iterable[str] = ()
    ) -> Reproduced:
        """Run it into an ordinary results folder, and add `published.csv` and `published.png`."""
        kinds = check_formats(formats)
        start, folder = time.perf_counter(), Folder(out / self.name)
        with run_plan(self.plan, folder, Execution(self.plugins, overwrite, workers)) as results:
            others = renewal(folder, folder.manifest(), [*self.plan.inputs, *self.plugins])
            folder.put({**others, **published_files(results, kinds)})
        return Reproduced(self, results._study, results._checks, time.perf_counter() - start)


def _paper_of(plan: StudyPlan, path: Path) -> Paper:
    plan.check_paper()
    if plan.paper is None:
        raise InputError(
            f"{path}: paper: missing; a reproduction needs it, with `citation` and `published`"
        )
    return plan.paper


def _quick_overrides(config: Config, paper: Paper, full: StudyPlan) -> dict[str, Any]:
    """Fewer runs and steps, and only the values that those can show."""
    runs = max(one.runs for one in full.jobs)
    sizes = {"runs": paper.quick.runs or max(runs // 10, 20), "horizon": paper.quick.horizon}
    overrides: dict[str, Any] = {}
    for key, most in sizes.items():
        if most:
            swept = next((axis[key] for axis in full.axes if key in axis), None)
            overrides |= _capped(config, key, most, swept, full.resolved[key])
    kept = []
    for published, job, _ in tie(paper, full.jobs):
        step = published.step or full.jobs[job].job.problem.horizon
        if step <= (paper.quick.horizon or step) and not published.rare:
            kept.append(published.as_data(defaults=False))
    if not kept:
        raise InputError(f"{config.document.name}: no value suits a quick check; drop --quick")
    sizes = {"runs": paper.runs or runs, "our_runs": paper.our_runs or runs}
    return overrides | {"paper": paper.as_data(defaults=False) | sizes | {"published": kept}}


def _capped(config: Config, key: str, most: int, swept: Any, value: int) -> dict[str, Any]:
    """The override that holds a key, or each of its swept values, to a size."""
    if swept is None:
        return {key: min(value, most)}
    in_step = get(config.data, ("sweep", "in_step", key)) is not None
    place = f"sweep.in_step.{key}" if in_step else f"sweep.{key}"
    return {place: [min(one, most) for one in swept]}
