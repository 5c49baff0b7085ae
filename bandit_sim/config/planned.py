"""A scenario and a job, with their places in a study."""

from typing import NamedTuple

from bandit_sim.execution.evaluator import Request
from bandit_sim.simulation.job import Job, Scenario
from bandit_sim.storage.labels import agent_label
from bandit_sim.storage.manifest import Swept


class PlannedScenario(NamedTuple):
    scenario: Scenario
    runs: int
    swept: Swept  # the swept keys that are not about agents


class PlannedJob(NamedTuple):
    job: Job
    runs: int
    scenario: int  # its place in the plan's
    swept: Swept  # this agent's own

    @property
    def name(self) -> str:
        return str(self.job.agent.name)

    @property
    def label(self) -> str:
        return agent_label(self.name, self.swept)

    @property
    def request(self) -> Request:
        return Request(self.job, range(self.runs))
