"""A plan is what a config asks for: expand its sweep, validate each cell, and label the jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bandit_sim.base.document import Mistake, keyword
from bandit_sim.base.errors import InputError
from bandit_sim.base.settings import collect, find_label
from bandit_sim.studies.config.claims import tie
from bandit_sim.studies.config.figures import Nameable
from bandit_sim.studies.config.paper import Paper
from bandit_sim.studies.config.paths import (
    as_yaml,
    get,
    input_files,
    is_a_weight,
    put,
    relative_files,
)
from bandit_sim.studies.config.settings import StudySettings
from bandit_sim.studies.config.source import Config, tuned_name
from bandit_sim.studies.config.sweep import IN_STEP, Cell, Key, read_axes
from bandit_sim.studies.config.validate import Environments, PlannedJob, PlannedScenario, validate
from bandit_sim.studies.execution import costs
from bandit_sim.studies.storage.manifest import Axis, Swept, Value, told_apart


@dataclass(frozen=True)
class StudyPlan:
    title: str
    file: Path | None  # of the config
    folder: Path
    settings: StudySettings  # as in the first scenario
    baseline: str
    axes: list[Axis]
    resolved: dict[str, Any]  # the config, with its defaults
    scenarios: list[PlannedScenario]
    jobs: list[PlannedJob]  # by scenario, and then in the order of the config's agents
    nameable: Nameable  # by `figures`
    paper: Paper | None = None
    paper_faults: str = ""  # the mistakes in a `paper` block, which a plain run can do without

    @property
    def inputs(self) -> list[Path]:
        """The files that it was made from."""
        return [*filter(None, [self.file]), *map(Path, input_files(self.resolved))]

    def check_paper(self) -> None:
        if self.paper_faults:
            raise InputError(self.paper_faults)

    @property
    def seconds(self) -> float:
        """A rough time on one core."""
        by_key = {one.job.key: one.runs * costs.run_seconds(one.job) for one in self.jobs}
        return sum(by_key.values())

    @property
    def result_bytes(self) -> float:
        return sum(costs.result_bytes(one.job, one.runs) for one in self.jobs)

    @property
    def worker_bytes(self) -> float:
        return max(costs.worker_bytes(one.job) for one in self.jobs)


def make_plan(config: Config, environments: Environments | None = None) -> StudyPlan:
    """Plans that are given the same `environments` build each only once."""
    axes = _expand(config)
    paper, faults = None, list[Mistake]()
    if (data := get(config.data, ("paper",))) is not None:
        with collect(faults, "paper"):
            paper = Paper.model_validate(data)
    scenarios, jobs = validate(config, axes, paper.steps if paper else [], environments)
    labels = _Labels(config.folder, scenarios, jobs)
    settings, resolved = scenarios[0].settings, _resolved(config, scenarios[0], jobs, axes, labels)
    scenarios, jobs = _labelled(scenarios, jobs, labels)
    baseline = _baseline(config, settings, jobs)
    labelled = [{key.name: labels.all_of(key) for key in axis} for axis in axes]
    nameable = _nameable(config, jobs, labelled)
    _check_figures(config, settings, nameable)
    if paper:
        with collect(faults, "paper"):
            tie(paper, jobs)
            resolved["paper"] = paper.as_data(defaults=False)
    config.note(faults)
    return StudyPlan(
        title=settings.title or Path(config.document.name).stem,
        file=config.file,
        folder=config.folder,
        settings=settings,
        baseline=baseline,
        axes=labelled,
        resolved=resolved,
        scenarios=scenarios,
        jobs=jobs,
        nameable=nameable,
        paper=None if faults else paper,
        paper_faults=config.faults,
    )


def _baseline(config: Config, settings: StudySettings, jobs: Sequence[PlannedJob]) -> str:
    """An agent's name, or the label of one of its swept settings."""
    found: list[Mistake] = []
    wanted = settings.baseline or config.names[0]
    with collect(found, "baseline"):
        return find_label(wanted, [*config.names, *(one.label for one in jobs)])
    config.note(found)
    raise InputError(config.faults)


def _nameable(config: Config, jobs: Sequence[PlannedJob], axes: Sequence[Axis]) -> Nameable:
    agents = [*config.names, *(one.label for one in jobs)]
    keys = {key: values for axis in axes for key, values in axis.items()}
    if isinstance(search := get(config.data, ("tune", "search")), dict):
        agents.append(tuned_name(config.names))
        keys = {key: [] for key in search} | keys
    return Nameable(agents, keys, jobs[-1].scenario + 1)


def _check_figures(config: Config, settings: StudySettings, nameable: Nameable) -> None:
    found: list[Mistake] = []
    if settings.figures:
        with collect(found, "figures"):
            settings.figures.check_names(nameable)
            settings.figures.check_font()
    config.note(found)
    config.raise_any()


def _expand(config: Config) -> list[list[Key]]:
    found: list[Mistake] = []
    axes: list[list[Key]] = []
    with collect(found):
        axes = read_axes(get(config.data, ("sweep",)) or {}, config.agents, config.names)
    config.note(found)
    return axes


class _Labels:
    """Each swept value as validation read it, so that `1e3` and `1,000` are both 1000."""

    def __init__(
        self, folder: Path, scenarios: Sequence[PlannedScenario], jobs: Sequence[PlannedJob]
    ) -> None:
        self.folder = folder
        self.shown: dict[str, list[Value]] = {}
        self.read: dict[tuple[str, int], Any] = {}
        for scenario in scenarios:
            for key, pick in scenario.cell:
                if (key.name, pick) not in self.read:
                    self.read[key.name, pick] = get(_top_level(scenario), key.targets[0])
        for one in jobs:
            for key, pick in one.cell:
                if (key.name, pick) not in self.read:
                    place = key.target_in(one.position) or ()
                    self.read[key.name, pick] = get(one.job.agent.as_data(), place)

    def value(self, key: Key, pick: int) -> Any:
        value = self.read[key.name, pick]
        return key.values[pick] if value is None else value

    def of(self, cell: Cell) -> Swept:
        """Give swept values as tables show them: as numbers, or else as text."""
        return {key.name: self.all_of(key)[pick] for key, pick in cell}

    def _whole(self, key: Key, pick: int) -> Value:
        if key.value_names:
            return key.value_names[pick]
        value = relative_files(self.value(key, pick), self.folder, key.name)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            return int(value)
        return value if isinstance(value, int | float | str) else as_yaml(value)

    def all_of(self, key: Key) -> list[Value]:
        if key.name not in self.shown:
            values = [self._whole(key, pick) for pick in range(len(key.values))]
            self.shown[key.name] = told_apart(values)
        return self.shown[key.name]


def _labelled(
    scenarios: Sequence[PlannedScenario], jobs: Sequence[PlannedJob], labels: _Labels
) -> tuple[list[PlannedScenario], list[PlannedJob]]:
    """A value that a sweep lists twice makes one scenario, or one job."""
    distinct: dict[tuple[Value, ...], tuple[int, PlannedScenario]] = {}
    places = []
    for scenario in scenarios:
        swept = labels.of(scenario.cell)
        first = len(distinct), scenario._replace(swept=swept)
        places.append(distinct.setdefault(tuple(swept.values()), first)[0])
    found = {}
    for one in jobs:
        job = one._replace(scenario=places[one.scenario], swept=labels.of(one.cell))
        found[job.scenario, job.position, *job.swept.values()] = job
    in_order = sorted(found.values(), key=lambda job: (job.scenario, job.position))
    return [scenario for _, scenario in distinct.values()], in_order


def _top_level(scenario: PlannedScenario) -> dict[str, Any]:
    apart = {"environment", "agents", "sweep", "paper", "tune"}
    top = scenario.settings.model_dump(mode="json", exclude=apart, exclude_none=True)
    top = {key: value for key, value in top.items() if value != []}
    return top | {"environment": scenario.environment.as_data()}


def _resolved(
    config: Config,
    first: PlannedScenario,
    jobs: Sequence[PlannedJob],
    axes: Sequence[Sequence[Key]],
    labels: _Labels,
) -> dict[str, Any]:
    agents: dict[int, Any] = {}
    for one in jobs:
        if one.position not in agents:  # one type's defaults may not suit the next
            changes_type = any(keyword(key.targets[0][-1]) == "type" for key, _ in one.cell)
            agents[one.position] = one.job.agent.as_data(defaults=not changes_type)
    resolved = _top_level(first) | {"agents": list(agents.values())}
    for axis in axes:
        for key in axis:
            place = ("sweep", IN_STEP, key.name) if len(axis) > 1 else ("sweep", key.name)
            values = [labels.value(key, pick) for pick in range(len(key.values))]
            named = dict(zip(key.value_names, values, strict=False))
            resolved = put(resolved, place, named or values)
            for target in filter(is_a_weight, key.targets):  # the others are scaled from these
                resolved = put(resolved, target[:-1], get(config.data, target[:-1]))
    return resolved
