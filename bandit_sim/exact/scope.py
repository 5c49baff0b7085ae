"""What exact evaluation can serve, and what it costs."""

import math

from bandit_sim import limits
from bandit_sim.environments.bernoulli import Bernoulli
from bandit_sim.environments.drawn import DirichletProbabilities, FixedProbabilities
from bandit_sim.exact.truth import true_outcomes
from bandit_sim.inputs.settings import mistake
from bandit_sim.posteriors.best_arm.tables import table_nodes
from bandit_sim.simulation.job import Job

_MOST_NODES = 5000


def check_scenario(job: Job) -> None:
    scenario, arms = job.scenario, job.problem.arms
    environment = getattr(scenario.bandit.environment, "environment", scenario.bandit.environment)
    kinds = FixedProbabilities, DirichletProbabilities
    if not (isinstance(environment, Bernoulli) and isinstance(environment.probabilities, kinds)):
        raise mistake("`exact` serves Bernoulli arms that are fixed, or drawn from a Beta prior")
    if scenario.bandit.worth.prices or scenario.tasks > 1:
        raise mistake("`exact` serves one task, with no prices; remove one of these")
    if scenario.feedback.first_delivery > 1:
        raise mistake("with late feedback a choice depends on the path, so it cannot be `exact`")
    if not _fits(arms, scenario.horizon):
        longest = 0
        while _fits(arms, longest + 1):
            longest += 1
        raise mistake(
            f"too large for `exact`: with {arms:,} arms the horizon may be {longest:,} at most; "
            "shorten it, or simulate"
        )


def _fits(arms: int, horizon: int) -> bool:
    return (
        arms <= 12 and horizon <= 10**4 and last_states(arms, horizon) * arms <= limits.EXACT_CELLS
    )


def last_states(arms: int, horizon: int) -> int:
    return math.comb(horizon + 2 * arms - 1, 2 * arms - 1)


def check_agent(job: Job) -> None:
    if reason := _why_not(job):
        raise mistake(f"`{job.agent.type}` cannot be `exact`, since it {reason}; simulate it")


def _why_not(job: Job) -> str:
    agent, problem, stop = job.agent, job.problem, job.stop
    if agent.path_matters():
        return agent.path_matters()
    if agent.played(problem).arms < problem.arms:
        return "plays a random subsample"
    if not agent.has_probabilities():
        return "has no formula for its chances"
    if problem.model.family.name != "beta" or problem.model.kind:
        return "does not have a plain Beta posterior"
    if stop and (stop.drops_arms or stop.control is not None or stop.equivalence):
        return "has a rule other than `prob_best` or `expected_loss`"
    if count_nodes(job) > _MOST_NODES:
        return "meets a prior that is too extreme for the tables"
    return ""


def count_nodes(job: Job) -> int:
    """Of the tables that it needs."""
    horizon, nodes = job.problem.horizon, 0
    if job.agent.needs_chances or job.stop:
        prior = job.agent.make_posterior(job.problem)
        state, weight = prior.watches()["posterior"], prior.weight()  # type: ignore[attr-defined]
        nodes = len(table_nodes(state, weight, horizon))
    if job.scenario.bandit.redrawn:
        nodes += len(table_nodes(true_outcomes(job), 1.0, horizon + 1))
    return nodes


def seconds(job: Job) -> float:
    arms, horizon = job.problem.arms, job.problem.horizon
    each = 15 * arms + count_nodes(job) * (arms - 1) * arms / 10
    return math.comb(horizon + 2 * arms, 2 * arms) * each / 1e9


def memory_bytes(job: Job) -> float:
    arms, horizon = job.problem.arms, job.problem.horizon
    tables = 16 * horizon**2 * count_nodes(job) * len(job.problem.model.prior)
    return 8 * (arms + 7) * last_states(arms, horizon) + tables
