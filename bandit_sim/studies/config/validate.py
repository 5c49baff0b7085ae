"""From a config's cells to jobs. Every mistake is found before any work is done."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from bandit_sim.agents import AGENTS
from bandit_sim.base import limits
from bandit_sim.base.document import Mistake
from bandit_sim.base.settings import by_type, collect, find_label, under
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.environments.base import Bandit, EnvironmentSettings
from bandit_sim.simulation.assembly import has_measure
from bandit_sim.simulation.exact.size import check_priors
from bandit_sim.simulation.job import Job, Scenario
from bandit_sim.simulation.plan import JobPath
from bandit_sim.studies.config.paths import get
from bandit_sim.studies.config.settings import StudySettings
from bandit_sim.studies.config.source import Config
from bandit_sim.studies.config.sweep import Cell, Key, cells, fill
from bandit_sim.studies.execution import costs
from bandit_sim.studies.execution.evaluator import Request
from bandit_sim.studies.storage.manifest import Swept, agent_label


class PlannedScenario(NamedTuple):
    scenario: Scenario
    settings: StudySettings
    environment: EnvironmentSettings
    cell: Cell  # the swept keys that are not about agents
    swept: Swept  # the same, as tables show them

    @property
    def runs(self) -> int:
        return self.settings.runs


class PlannedJob(NamedTuple):
    job: Job
    runs: int
    scenario: int  # its place in the plan's
    position: int  # of the agent in the config
    cell: Cell  # the agent's own swept keys
    swept: Swept  # the same, as tables show them

    @property
    def name(self) -> str:
        return str(self.job.agent.name)

    @property
    def label(self) -> str:
        return agent_label(self.name, self.swept)

    @property
    def request(self) -> Request:
        return Request(self.job, range(self.runs))


_TO_NEED_LESS = {
    "runs": "use fewer runs, arms or sweep values",
    "feedback": "pending rewards take most of it, so shorten `delay` or `batch`",
    "environment": "use fewer arms",
    "agents": "an agent's own tables take most of it, so shorten the horizon or its `window`",
    "method": "shorten the horizon, or simulate",
}


class _Built(NamedTuple):
    settings: EnvironmentSettings | None
    bandit: Bandit | None
    mistakes: list[Mistake]


Environments = dict[str, _Built]  # by their settings


def validate(
    config: Config, axes: Sequence[Sequence[Key]], steps: Sequence[int], built: Environments | None
) -> tuple[list[PlannedScenario], list[PlannedJob]]:
    """Make a job for each agent in each cell of the sweep that makes a difference to it. Their
    curves are kept at these steps too. `swept` is left empty, for the plan to fill in."""
    validator = _Validator(config, steps, {} if built is None else built)
    jobs: list[PlannedJob] = []
    result_bytes = worker_bytes = 0.0
    for cell in cells(axes):
        found: list[Mistake] = []
        for valid in validator.new_jobs(cell, found):
            jobs.append(valid)
            result_bytes += costs.result_bytes(valid.job, valid.runs)
            worker_bytes = max(worker_bytes, costs.worker_bytes(valid.job))
        config.note(found, cell)
        if (needed := result_bytes + worker_bytes) > limits.memory_bytes():
            config.note([_too_much_memory(needed, result_bytes, jobs)])
            break
        if config.is_hopeless:
            break
    config.raise_any()
    return validator.scenarios, jobs


class _Validator:
    """Each distinct environment, scenario and job is made only once."""

    def __init__(self, config: Config, steps: Sequence[int], built: Environments) -> None:
        self.config, self.steps = config, steps
        self.environments = built
        self.scenarios: list[PlannedScenario] = []
        self.places: dict[tuple[int, ...], int] = {}  # among those, by the picks of a cell
        self.seen: set[tuple[int, tuple[int, ...], tuple[int, ...]]] = set()

    def new_jobs(self, cell: Cell, found: list[Mistake]) -> list[PlannedJob]:
        data, jobs = fill(self.config.data, cell, found), []
        shared = [(key, pick) for key, pick in cell if not key.is_about_agents]
        built = self._environment(get(data, ("environment",)))
        found += built.mistakes
        place = self._scenario(data, shared, built, found)
        for position, name in enumerate(self.config.names):
            own = [(key, pick) for key, pick in cell if key.target_in(position) is not None]
            if (identity := (position, _picks(shared), _picks(own))) in self.seen:
                continue
            self.seen.add(identity)
            with collect(found, "agents", position):
                agent = by_type(get(data, ("agents", position)), AGENTS, self.config.folder)
                agent = agent.model_copy(update={"name": name})
                if place is not None:
                    scenario = self.scenarios[place]
                    job = Job.create(scenario.scenario, agent)
                    if job.plan.path is JobPath.EXACT:
                        check_priors(job)
                    found += _lacks_the_measure(job)
                    jobs.append(PlannedJob(job, scenario.runs, place, position, own, {}))
                elif built.bandit:  # whatever else is wrong, the agent can be tried on that
                    Job.create(Scenario(built.bandit, 1), agent.model_copy(update={"stop": None}))
        return jobs

    def _scenario(self, data: Any, cell: Cell, built: _Built, found: list[Mistake]) -> int | None:
        """Give the place of this cell's scenario, if it is valid."""
        if _picks(cell) not in self.places:
            with collect(found):
                study = StudySettings.model_validate(data)
                if built.settings and built.bandit:
                    scenario = study.scenario(built.bandit, self.steps)
                    self.places[_picks(cell)] = len(self.scenarios)
                    self.scenarios.append(
                        PlannedScenario(scenario, study, built.settings, cell, {})
                    )
                if study.baseline and "(" not in study.baseline:  # a setting is looked up later
                    with under("baseline"):
                        find_label(study.baseline, self.config.names)
        return self.places.get(_picks(cell))

    def _environment(self, data: Any) -> _Built:
        if data is None:
            return _Built(None, None, [])
        text = json.dumps(data, default=repr)
        if text not in self.environments:
            mistakes: list[Mistake] = []
            self.environments[text] = _Built(None, None, mistakes)
            with collect(mistakes, "environment"):
                settings = by_type(data, ENVIRONMENTS, self.config.folder)
                self.environments[text] = _Built(settings, settings.build(), [])
        return self.environments[text]


def _lacks_the_measure(job: Job) -> list[Mistake]:
    name = job.scenario.measure
    if name is None or has_measure(
        job, measure := job.scenario.measures.criterion_named(name).measure
    ):
        return []
    return [(("measure",), f"`{name}` needs {measure.needs_in_words}, for every agent")]


def _picks(cell: Cell) -> tuple[int, ...]:
    return tuple(pick for _, pick in cell)


def _too_much_memory(needed: float, result_bytes: float, jobs: Sequence[PlannedJob]) -> Mistake:
    needs = [need for one in jobs for need in costs.worker_needs(one.job).items()]
    cause, _ = max([("runs", result_bytes), *needs], key=lambda need: need[1])
    return (cause,), (
        f"this needs at least {needed / 1e9:,.1f} GB of memory, and the limit is "
        f"{limits.memory_bytes() / 1e9:g} GB; {_TO_NEED_LESS[cause]}, or set "
        f"{limits.MEMORY_VARIABLE}"
    )
