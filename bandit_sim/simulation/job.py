"""A job is one agent in one scenario. It needs no config and no files, and can be sent anywhere."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bandit_sim.agents.base import AgentSettings, Problem
from bandit_sim.agents.wrappers.feedback import Feedback
from bandit_sim.arrays import Ints
from bandit_sim.engine.checkpoints import checkpoints
from bandit_sim.environments.base import Bandit
from bandit_sim.errors import DataWarning
from bandit_sim.inputs.settings import mistake, under
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.posteriors.priors.forms import ORACLE
from bandit_sim.stopping.settings import Stop
from bandit_sim.storage.digest import digest
from bandit_sim.version import NUMBERS_VERSION


@dataclass(frozen=True, eq=False)
class Scenario:
    """Everything but the agent."""

    bandit: Bandit
    horizon: int
    seed: int = 0
    feedback: Feedback = field(default_factory=Feedback)
    stop: Stop | None = None
    extra_checkpoints: tuple[int, ...] = ()
    tasks: int = 1
    is_exact: bool = False

    @cached_property
    def checkpoints(self) -> Ints:
        return checkpoints(self.horizon, self.extra_checkpoints)


@dataclass(frozen=True, eq=False)
class Job:
    scenario: Scenario
    agent: AgentSettings
    problem: Problem
    sizes: tuple["Job", ...] = ()  # one for each of the bandit's

    @classmethod
    def create(cls, scenario: Scenario, agent: AgentSettings) -> "Job":
        """Raises `Mistakes` if the agent cannot serve the scenario."""
        bandit = scenario.bandit
        told = agent
        if getattr(agent, "prior", None) == ORACLE and bandit.prior is not None:
            told = agent.model_copy(update={"prior": bandit.prior})
        problem = told.problem(bandit.arms, scenario.horizon, bandit.rewards, bandit.worth)
        problem = replace(problem, batch=scenario.feedback.batch)
        sizes = tuple(cls.create(replace(scenario, bandit=one), agent) for one in bandit.sizes)
        job = cls(scenario, agent, problem, sizes)
        if job.stop:
            job._check_rule(job.stop)
        return job

    @property
    def stop(self) -> Stop | None:
        own = None if "stop" in self.agent.own_keys else self.agent.stop
        return own or self.scenario.stop

    def _check_rule(self, stop: Stop) -> None:
        agent, scenario, bandit = self.agent, self.scenario, self.scenario.bandit
        with under("stop"):
            stop.check_against(scenario.horizon, bandit.arms, bandit.labels)
        if scenario.tasks > 1:
            raise mistake("a `stop` rule ends one test, so it cannot go with `tasks`; remove one")
        if agent.played(self.problem).arms < bandit.arms:
            raise mistake("cannot go with `stop`, whose rule weighs all the arms", "subsample")
        if stop.drops_arms and not agent.can_drop_arms:
            raise mistake(
                f"`{agent.type}` cannot leave out an arm that the rule drops; use `allocation`, "
                "`thompson` or `uniform`, or give it a `stop` of its own"
            )
        if getattr(agent, "reshape", 1) != 1:
            warnings.warn(
                f"`{agent.name}`: `reshape` also alters the posterior that the stopping rule "
                "reads, and so its error rates; to temper only the pulls, use `allocation` with "
                "`power`",
                DataWarning,
                stacklevel=1,
            )

    @cached_property
    def knows_the_components(self) -> bool:
        """Whether the agent's prior is a mixture of the same ones as the environment's."""
        own, true = self.problem.model, self.scenario.bandit.true_model
        if not (isinstance(own, MixtureModel) and isinstance(true, MixtureModel)):
            return False
        return np.array_equal(own.concentrations(own.prior), true.concentrations(true.prior))

    @cached_property
    def depends_on(self) -> dict[str, str]:
        """All that decides the job's numbers, and nothing else. Names, file paths and the
        spelling of a prior are left out: what counts is the data that they led to."""
        scenario = self.scenario
        counted_elsewhere = {"name", "stop"} - {*self.agent.own_keys}
        if self.agent.keeps_posterior:
            counted_elsewhere |= {"prior", "posterior", "grid"}
        settings = self.agent.model_dump(exclude=counted_elsewhere, exclude_defaults=True)
        rule = self.stop and self.stop.as_data(defaults=False)
        if rule and self.stop and self.stop.control is not None:
            rule["control"] = self.stop.control_among(self.problem.arms, scenario.bandit.labels)
        return {
            "version": str(NUMBERS_VERSION),
            "horizon": str(scenario.horizon),
            "method": "exact" if scenario.is_exact else "simulation",
            "tasks": str(scenario.tasks),
            "seed": str(scenario.seed),
            "feedback": digest(scenario.feedback.as_data(defaults=False)),
            "stop": digest(rule),
            "checkpoints": digest(scenario.checkpoints),
            "environment": scenario.bandit.key,
            "agent": digest(settings, self.problem.rewards, self.problem.model),
            "plug-in": digest(self.agent.users_code(self.agent.played(self.problem))),
        }

    @cached_property
    def key(self) -> str:
        return digest(self.depends_on)
