"""From a config to the jobs that it asks for. Every mistake is found before any work is done."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bandit_sim import limits
from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings, Problem
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.environments.base import World
from bandit_sim.errors import suggest
from bandit_sim.experiment.config import Config, Frame
from bandit_sim.experiment.paths import get, put, relative_files, spell
from bandit_sim.experiment.sweep import IN_STEP, Cell, Key, cells, read_axes
from bandit_sim.inputs.document import Mistake, keyword
from bandit_sim.inputs.settings import by_type, collect, mistake
from bandit_sim.manifest import Axis, Swept, Value
from bandit_sim.simulation.fingerprint import digest, job_key
from bandit_sim.simulation.job import Job

_RUN_BYTES, _ARM_BYTES, _CHECKPOINT_BYTES = 600, 400, 400  # a row of each table, while it is made


class Planned(NamedTuple):
    job: Job
    key: str
    runs: int
    scenario: Swept  # the swept keys that are not about agents
    swept: Swept  # this agent's own


@dataclass
class Plan:
    title: str
    folder: Path
    axes: list[Axis] = field(default_factory=list)
    baseline: str = ""
    confidence: float = 0.95
    resolved: dict[str, Any] = field(default_factory=dict)  # the config, with its defaults
    jobs: list[Planned] = field(default_factory=list)
    result_bytes: float = 0
    worker_bytes: float = 0

    @property
    def seconds(self) -> float:
        """A rough time on one core."""
        costs = {one.key: one.runs * one.job.run_cost for one in self.jobs}
        return sum(costs.values()) / 1e9


def make_plan(config: Config) -> Plan:
    return _Planner(config).plan


class _Environment(NamedTuple):
    data: Any
    world: World
    key: str


class _Planner:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.environments: dict[str, tuple[_Environment | None, list[Mistake]]] = {}
        self.done: set[str] = set()
        self.values: dict[str, dict[int, Any]] = {}  # validated, by swept key and index
        found: list[Mistake] = []
        axes: list[list[Key]] = []
        with collect(found):
            axes = read_axes(get(config.data, ("sweep",)) or {}, config.agents, config.names)
        config.note(found)
        self.plan = Plan(Path(config.document.name).stem, config.folder)
        for cell in cells(axes):
            found = []
            with collect(found):
                self.add_cell(cell, found)
            config.note(found, cell)
            if config.is_hopeless or not self.fits_in_memory():
                break
        config.raise_any()
        for axis in axes:
            self.plan.axes.append({})
            for key in axis:
                values = [self.values[key.name][index] for index in range(len(key.values))]
                place = ("sweep", IN_STEP, key.name) if len(axis) > 1 else ("sweep", key.name)
                self.plan.resolved = put(self.plan.resolved, place, values)
                self.plan.axes[-1][key.name] = [
                    self.label(key, *pair) for pair in enumerate(values)
                ]

    def add_cell(self, cell: Cell, found: list[Mistake]) -> None:
        data, frame = self.config.data, None
        for key, index in cell:
            for target in key.targets:
                with collect(found, *target):
                    data = put(data, target, key.values[index])
        with collect(found):
            frame = Frame.model_validate(data)
            self.plan.baseline = self.baseline(frame)
        environment = self.environment(get(data, ("environment",)), found)
        for index, name in enumerate(self.config.names):
            own = [(key, pick) for key, pick in cell if key.target_in(index) is not None]
            shared = [(key, pick) for key, pick in cell if not key.is_about_agents]
            identity = repr((index, [(key.name, pick) for key, pick in shared + own]))
            if identity in self.done:
                continue
            self.done.add(identity)
            with collect(found, "agents", index):
                agent = by_type(get(data, ("agents", index)), AGENTS, self.config.folder)
                agent = agent.model_copy(update={"name": name})
                if environment:
                    problem = _problem(agent, environment.world, frame.horizon if frame else 1)
                    if frame:
                        self.add_job(frame, environment, agent, problem, index, shared, own)

    def environment(self, data: Any, found: list[Mistake]) -> _Environment | None:
        """Each distinct environment is validated, and its file read, only once."""
        if data is None:
            return None
        if (text := json.dumps(data, default=repr)) not in self.environments:
            faults: list[Mistake] = []
            environment = None
            with collect(faults, "environment"):
                settings = by_type(data, ENVIRONMENTS, self.config.folder)
                world = settings.build()
                key = digest(world.environment, world.redrawn, settings.identity())
                environment = _Environment(settings.as_data(), world, key)
            self.environments[text] = environment, faults
        environment, faults = self.environments[text]
        found += faults
        return environment

    def baseline(self, frame: Frame) -> str:
        names = self.config.names
        wanted = frame.baseline or names[0]
        alike = [name for name in names if keyword(name) == keyword(wanted)]
        if not alike:
            raise mistake(f"no agent is called `{wanted}`; {suggest(wanted, names)}", "baseline")
        return wanted if wanted in names else alike[0]

    def add_job(
        self,
        frame: Frame,
        environment: _Environment,
        agent: AgentSettings,
        problem: Problem,
        index: int,
        shared: Cell,
        own: Cell,
    ) -> None:
        plan, wanted = self.plan, tuple(frame.checkpoints)
        job = Job(environment.world, agent, problem, frame.seed, frame.feedback, frame.stop, wanted)
        apart = {"environment", "agents", "sweep", "paper"}
        top = frame.model_dump(mode="json", exclude=apart, exclude_none=True)
        top = {key: value for key, value in top.items() if value != []}
        top["environment"] = environment.data
        scenario = {
            key.name: self.label(key, pick, get(top, key.targets[0])) for key, pick in shared
        }
        settings = agent.as_data()
        swept = {
            key.name: self.label(key, pick, get(settings, key.target_in(index) or ()))
            for key, pick in own
        }
        if not plan.jobs:
            plan.resolved, plan.confidence = {**top, "agents": []}, frame.confidence
            plan.title = frame.title or plan.title
        if len(plan.resolved["agents"]) == index:  # one type's defaults may not suit the next
            changes_type = any(keyword(key.targets[0][-1]) == "type" for key, _ in own)
            plan.resolved["agents"].append(agent.as_data(defaults=not changes_type))
        plan.jobs.append(Planned(job, job_key(job, environment.key), frame.runs, scenario, swept))
        plan.result_bytes += frame.runs * _RUN_BYTES + len(job.steps) * _CHECKPOINT_BYTES
        plan.result_bytes += problem.arms * _ARM_BYTES
        plan.worker_bytes = max(plan.worker_bytes, job.worker_bytes)

    def label(self, key: Key, index: int, value: Any) -> Value:
        """A swept value as tables show it: a number, or else text."""
        value = key.values[index] if value is None else value
        self.values.setdefault(key.name, {})[index] = value
        value = relative_files(value, self.config.folder, key.name)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            return int(value)
        return value if isinstance(value, int | float | str) else spell(value)

    def fits_in_memory(self) -> bool:
        needed = self.plan.result_bytes + self.plan.worker_bytes
        if needed > (limit := limits.memory_bytes()):
            problem = (
                f"this needs at least {needed / 1e9:,.1f} GB of memory, and the limit is "
                f"{limit / 1e9:g} GB; use fewer runs, arms or sweep values, or set "
                f"{limits.MEMORY_VARIABLE}"
            )
            self.config.note([(("runs",), problem)])
        return needed <= limit


def _problem(agent: AgentSettings, world: World, horizon: int) -> Problem:
    problem = Problem(world.arms, horizon, world.rewards, agent.model(world.rewards, world.arms))
    agent.check_problem(problem)
    return problem
