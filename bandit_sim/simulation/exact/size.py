"""How large a job exact evaluation can serve, and what it costs."""

import math
from dataclasses import replace

from bandit_sim.base import limits
from bandit_sim.base.settings import mistake
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.best_arm.tables import table_nodes
from bandit_sim.posteriors.models import Model
from bandit_sim.simulation.job import Job

_MOST_NODES = 5000
_NANOSECONDS_A_QUADRATURE = 15_000  # by arm


def check_horizon(arms: int, horizon: int) -> None:
    if not _fits(arms, horizon):
        longest = 0
        while _fits(arms, longest + 1):
            longest += 1
        raise mistake(
            f"too large for `exact`: with {arms:,} arms the horizon may be {longest:,} at most; "
            "shorten it, or simulate"
        )


def check_priors(job: Job) -> None:
    if count_nodes(job) > _MOST_NODES:
        raise mistake("this prior is too extreme for the tables that `exact` needs; simulate it")


def _fits(arms: int, horizon: int) -> bool:
    is_small = arms <= 12 and horizon <= 10**4
    return is_small and last_states(arms, horizon) * arms <= limits.EXACT_CELLS


def last_states(arms: int, horizon: int) -> int:
    return math.comb(horizon + 2 * arms - 1, 2 * arms - 1)


def _ranking_models(job: Job) -> list[Model]:
    """List the models, of the agent and of the truth, whose probabilities of being best are
    needed."""
    own, true = job.problem.model, job.scenario.bandit.drawn_model
    models = [own] if job.agent.uses_best_arm else []
    if job.stop and not (models and own.reshape == 1):
        models.append(replace(own, reshape=1.0))
    return models + ([replace(true, worth=own.worth)] if true else [])


def count_nodes(job: Job) -> int:
    """Count the quadrature nodes that this job's tables need."""
    arms, rewards = job.problem.arms, job.problem.horizon + 1
    return sum(
        len(table_nodes(model.unpulled(model.prior, arms), 1 / model.reshape, rewards))
        for model in _ranking_models(job)
        if model.can(*PLAIN_BETAS)
    )


def seconds(job: Job) -> float:
    arms, horizon = job.problem.arms, job.problem.horizon
    quadratures = sum(not model.can(*PLAIN_BETAS) for model in _ranking_models(job))
    each = 15 + count_nodes(job) * (arms - 1) / 10 + quadratures * _NANOSECONDS_A_QUADRATURE
    return math.comb(horizon + 2 * arms, 2 * arms) * arms * each / 1e9


def memory_bytes(job: Job) -> float:
    arms, horizon = job.problem.arms, job.problem.horizon
    tables = 16 * horizon**2 * count_nodes(job) * len(job.problem.model.prior)
    return 8 * (arms + 7) * last_states(arms, horizon) + tables
