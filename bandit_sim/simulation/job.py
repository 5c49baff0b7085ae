"""A job is one agent in one scenario. It needs no config and no files, and can be sent anywhere."""

from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bandit_sim.agents.base import AgentSettings
from bandit_sim.agents.feedback.settings import Feedback
from bandit_sim.agents.problem import Problem
from bandit_sim.agents.stopping.settings import Stop
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Feature, in_use, refuse_clashes
from bandit_sim.base.arrays import Ints
from bandit_sim.base.digest import digest
from bandit_sim.base.settings import under
from bandit_sim.engine.ledger import checkpoints
from bandit_sim.engine.protocols import Watches
from bandit_sim.environments.base import Bandit
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.posteriors.priors.forms import ENVIRONMENT, ORACLE, as_oracle
from bandit_sim.simulation.measures.criteria import Measures, Objective, measures_with
from bandit_sim.simulation.measures.own import UsersMeasure
from bandit_sim.simulation.measures.record import Record
from bandit_sim.simulation.plan import JobPlan, plan_job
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
    measure: str | None = None  # that agents are judged by, if not the environment's own
    users_measures: tuple[UsersMeasure, ...] = ()

    @cached_property
    def checkpoints(self) -> Ints:
        return checkpoints(self.horizon, self.extra_checkpoints)

    @property
    def measures(self) -> Measures:
        return measures_with(tuple(one.declared for one in self.users_measures))

    @property
    def objective(self) -> Objective:
        criterion = self.measures.criterion_named(
            self.measure or ("regret" if self.bandit.tells_gaps else "reward_rate")
        )
        best = criterion.best(self.bandit.worth.sign)
        return Objective(
            measure=criterion.name, best=best, per_step=criterion.name == "reward_rate"
        )

    @property
    def features(self) -> list[Feature]:
        """The features of all but its stopping rule, which an agent may replace."""
        own = in_use({known.TASKS: self.tasks > 1, known.EXACT: self.is_exact})
        return [*own, *self.bandit.features, *self.feedback.features(self.bandit.arms)]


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
        stop = agent.stop or scenario.stop
        told = _with_true_prior(agent, bandit.prior)
        problem = told.problem(
            bandit.arms,
            scenario.horizon,
            bandit.rewards,
            bandit.worth,
            bandit.step,
            scenario.feedback.batch,
            stop,
        )
        if bandit.has_newcomers:
            problem = problem.with_newcomers(closes_arms=known.SCHEDULE in bandit.settings)
        if bandit.earlier is not None:
            refuse_clashes([known.WARM_START, *agent.features(problem)], type(agent).model_fields)
            problem = problem.after(bandit.earlier)
        sizes = tuple(cls.create(replace(scenario, bandit=one), agent) for one in bandit.sizes)
        job = cls(scenario, agent, problem, sizes)
        refuse_clashes(job.features, type(agent).model_fields)
        agent.check_problem(problem.as_played)
        scenario.feedback.check_problem(problem)
        if stop:
            job._check_rule(stop)
        return job

    @property
    def stop(self) -> Stop | None:
        return self.agent.stop or self.scenario.stop

    @property
    def control(self) -> int:
        """The number of its rule's control arm, or -1."""
        labels = self.scenario.bandit.labels
        return self.stop.control_among(self.problem.arms, labels) if self.stop else -1

    @cached_property
    def features(self) -> list[Feature]:
        of_rule = self.stop.features if self.stop else []
        if known.STRATIFIED in of_rule and not self.scenario.feedback.delays_whole_batches:
            of_rule.append(known.ODD_DELAY)
        return [*self.agent.features(self.problem), *self.scenario.features, *of_rule]

    @cached_property
    def plan(self) -> JobPlan:
        return plan_job(self.features, self.agent, self.scenario.feedback, self.problem.arms)

    def _check_rule(self, stop: Stop) -> None:
        problem = self.problem
        with under("stop"):
            stop.check_against(
                problem.horizon, problem.arms, self.scenario.bandit.labels, problem.batch
            )

    def record(self, runs: Ints, finals: Watches) -> Record:
        """Put what some runs left beside all else that a measure may read."""
        superior = self.stop.superior if self.stop else None
        return Record(
            runs=runs,
            checkpoints=self.scenario.checkpoints,
            model=self.problem.model,
            redrawn=self.scenario.bandit.is_ranked,
            control=self.control,
            margin=superior.margin if superior else 0.0,
            finals=finals,
            is_cascade=self.problem.step.is_cascade,
            users_measures={one.declared.name: one.by_run for one in self.scenario.users_measures},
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
        """A digest of each thing that decides the job's numbers. Names, file paths and the spelling
        of a prior are left out: what counts is the data that they led to."""
        scenario = self.scenario
        rule = self.stop.as_data(defaults=False) if self.stop else {}
        if self.control >= 0:
            rule["control"] = self.control
        own = sorted((astuple(one.declared), one.key) for one in scenario.users_measures)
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
            "agent": digest(self.agent.key_settings(self.problem.model.family)),
            "plug-in": self.agent.users_code(self.problem.as_played),
        } | ({"measures": digest(own)} if own and not scenario.is_exact else {})

    @cached_property
    def key(self) -> str:
        return digest(self.depends_on)


def _with_true_prior(agent: AgentSettings, true: Any) -> AgentSettings:
    """Fill in a prior that stands for the environment's."""
    own = getattr(agent, "prior", None)
    if true is not None and own == ENVIRONMENT:
        return agent.model_copy(update={"prior": true})
    if true is not None and own == ORACLE and agent.keeps_posterior:
        return agent.model_copy(update={"prior": as_oracle(true)})
    return agent
