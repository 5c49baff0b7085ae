"""A scenario and a job, with their places in a study."""

from typing import NamedTuple

from bandit_sim.config.settings import StudySettings
from bandit_sim.config.sweep import Cell
from bandit_sim.environments.base import EnvironmentSettings
from bandit_sim.execution.evaluator import Request
from bandit_sim.simulation.job import Job, Scenario
from bandit_sim.storage.labels import agent_label
from bandit_sim.storage.manifest import Swept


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
