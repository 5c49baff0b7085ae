"""Guesses of time and memory, for `check`, the progress bar and the memory limit.

No result depends on them. The times are nanoseconds on one core, fitted by eye to what
experiments/benchmarks/agents.py prints, and can be out by up to five times. The memory counts the
arrays that grow with the problem, with their copies in the arena.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from bandit_sim.agents.ids import count_cells
from bandit_sim.agents.nonparametric import most_atoms
from bandit_sim.agents.optimal import count_states
from bandit_sim.agents.problem import Problem
from bandit_sim.agents.stopping.settings import Stop
from bandit_sim.base.abilities import Ability
from bandit_sim.engine.arena import writable_bytes
from bandit_sim.engine.compiler import can_compile
from bandit_sim.posteriors.best_arm.methods import BETAS
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.simulation.exact import size
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.plan import JobPath

PROCESS_BYTES = 300e6  # Python and the libraries
_BLOCK_BYTES = 30e6
# In plain Python: the least for a step, and for a run; and how many times slower it is.
_PLAIN_STEP, _PLAIN_RUN_SECONDS, _PLAIN_SLOWER = 30_000, 2e-3, 300
MOST_PLAIN_SECONDS = 1.0  # of a study that is not compiled, which would take several

Guess = Callable[[Any, Problem], float]  # from an agent's settings


def _direct_draws(agent: Any, problem: Problem) -> float:
    return 10 + 10 * len(problem.model.grid) * problem.arms


def _lazy_draws(agent: Any, problem: Problem) -> float:
    outcomes, direct = len(problem.model.grid), _direct_draws(agent, problem)
    unsettled = min(1.0, 300 * problem.arms / problem.horizon)
    each = 12 * math.log2(problem.arms) ** 1.5 * (1 if outcomes == 2 else outcomes)
    return 8 + min(direct, each) * unsettled


def _skipping(early: float, agent: Any, problem: Problem) -> float:
    early *= math.sqrt(max(problem.arms / 10, 1))
    return 10 + early * min(1.0, math.sqrt(1000 * problem.arms / problem.horizon))


def _tournament(agent: Any, problem: Problem) -> float:
    return 10 + 4 * math.log2(problem.arms)


def _elimination(agent: Any, problem: Problem) -> float:
    return 5 + 200 * min(problem.arms / problem.horizon, 1) * math.log2(problem.arms + 1)


def _gittins(agent: Any, problem: Problem) -> float:
    return 50 + 4 * problem.arms + agent.depth(problem) ** 2 / (50 if agent.discount else 20)


def _cells(problem: Problem) -> int:
    return count_cells(problem.model.prior, problem.horizon)


def _optimal_bytes(agent: Any, problem: Problem) -> float:
    last_step = math.comb(problem.horizon + 2 * problem.arms - 1, 2 * problem.arms - 1)
    return (
        2 * count_states(problem.arms, problem.horizon, problem.lineup.is_masked) + 32 * last_step
    )


_AGENT_STEP: dict[str, Guess] = {
    "thompson": _direct_draws,
    "greedy": _tournament,
    "epsilon_greedy": _tournament,
    "explore_then_commit": _tournament,
    "uniform": lambda agent, p: 5,
    "ucb1": partial(_skipping, 100),
    "ucb_tuned": partial(_skipping, 100),
    "kl_ucb": partial(_skipping, 200),
    "bayes_ucb": lambda agent, p: 700 if agent.quantile else _skipping(600, agent, p),
    "top_two_thompson": lambda agent, p: 400 + 80 * p.arms,
    "nonparametric_thompson": lambda agent, p: 8 * p.arms + most_atoms(p),
    "ids": lambda agent, p: (8 + p.arms**2 / 10) * _cells(p) + 15 * p.arms**2,
    "allocation": lambda agent, p: 20 + _quadrature(p) * (agent.rule != "equal") / p.batch,
    "gittins": _gittins,
    "sequential_halving": _elimination,
    "successive_rejects": _elimination,
    "track_and_stop": lambda agent, p: 300 * p.arms,
}
_AGENT_BYTES: dict[str, Guess] = {
    "thompson": lambda agent, p: 32 * min(agent.window or 0, p.most_pulls),
    "nonparametric_thompson": lambda agent, p: 48 * most_atoms(p),
    "ids": lambda agent, p: p.arms * (96 * _cells(p) + 24 * p.arms),
    "optimal": _optimal_bytes,
}
_ENVIRONMENT_RUN: dict[str, Callable[[Any, Problem], float]] = {  # by the name of the part
    "BetaRewards": lambda part, p: 60 * p.horizon,
    "Drift": lambda part, p: 50 * p.arms * p.horizon,
    "Replay": lambda part, p: 30 * min(p.horizon * p.arms, len(part.events)) + len(part.events),
}


def run_seconds(job: Job) -> float:
    if job.plan.path is JobPath.EXACT:
        return size.seconds(job)
    scenario, problem, environment = job.scenario, job.problem, job.scenario.bandit.environment
    is_lazy = job.agent.type == "thompson" and job.plan.shortcut
    usual = _AGENT_STEP.get(job.agent.type, lambda _, p: 10 + 10 * p.arms)
    choice = (_lazy_draws if is_lazy else usual)(job.agent, problem)
    if isinstance(problem.model, MixtureModel):
        choice *= problem.model.weights(problem.model.prior).shape[-1]
    if problem.step.slots > 1:
        scans = 0 if is_lazy else max(choice, 6 * problem.arms)
        choice = (scans or choice) + 30 * problem.step.slots * math.log2(problem.step.slots)
    if scenario.feedback.draw == "batch":
        choice /= problem.batch
    elif job.plan.path is JobPath.BATCHES:
        choice = min(choice, _quadrature(problem) / problem.batch)
    step = 4 + choice + 150 * scenario.feedback.draws_delays + 3 * scenario.feedback.count_jumps
    if not (job.agent.is_compiled and can_compile(environment)):
        step = _PLAIN_STEP + 1000 * problem.arms
    total = problem.horizon * step + 600 * problem.arms + 100 * len(scenario.checkpoints)
    total += 4000 * (scenario.tasks > 1)  # Python hands each task on to the next
    if guess := _ENVIRONMENT_RUN.get(type(environment).__name__):
        total += guess(environment, problem)
    if job.stop:
        total += _looks(job, job.stop)
    return scenario.tasks * total / 1e9


def is_guess_known(job: Job) -> bool:
    """Nothing can be said of a user's code."""
    environment = job.scenario.bandit.environment
    is_ours = type(getattr(environment, "environment", environment)).__module__.startswith(
        "bandit_sim."
    )
    return is_ours and not hasattr(job.agent, "users_class")


def repays_compiling(requests: Iterable[tuple[Job, range]]) -> bool:
    """Only the size counts, and never what is in the cache. A user's code is always compiled if
    it asks to be, so that a fault in it shows in a small trial."""
    plain = 0.0
    for job, runs in requests:
        if job.plan.path is JobPath.EXACT or not is_guess_known(job):
            return True
        steps = job.problem.most_pulls * _PLAIN_STEP / 1e9 + _PLAIN_RUN_SECONDS
        plain += len(runs) * max(job.scenario.tasks * steps, _PLAIN_SLOWER * run_seconds(job))
    return plain > MOST_PLAIN_SECONDS


def _quadrature(problem: Problem) -> float:
    each = 12_000 * max(len(problem.model.grid) - 2, 1)
    return (2000 if problem.model.can(*BETAS) else each) * problem.arms


def _looks(job: Job, stop: Stop) -> float:
    looks, problem = max(map(len, stop.all_steps(job.problem.horizon))), job.problem
    is_screened = stop.is_same_at_every_look and problem.model.can(Ability.DISTANCE)
    worked_out = min(looks, 50 if is_screened else 1000)
    cheap = min(looks, 10_000) * (20 * problem.arms + 3 * stop.stratified * problem.arms**3)
    return cheap + stop.reads_posterior * worked_out * _quadrature(problem)


def worker_bytes(job: Job) -> float:
    return sum(worker_needs(job).values()) + _BLOCK_BYTES


def worker_needs(job: Job) -> dict[str, float]:
    """Give the bytes by the section of the config that calls for them."""
    scenario, problem = job.scenario, job.problem
    agent = _AGENT_BYTES.get(job.agent.type, lambda *_: 0)(job.agent, problem)
    a_pull = 240 if scenario.feedback.has_queue(problem) else 48
    feedback = a_pull * scenario.feedback.capacity(problem)
    environment = 2 * writable_bytes(scenario.bandit.environment)
    exact = size.memory_bytes(job) if job.plan.path is JobPath.EXACT else 0
    record = problem.arms * (360 + 72 * problem.model.prior.shape[1])
    return {
        "agents": agent,
        "feedback": feedback,
        "environment": environment + record,
        "method": exact,
    }


def result_bytes(job: Job, runs: int) -> float:
    """A row of each table, while it is made."""
    at_stop = 100 * job.problem.arms if job.stop else 0
    a_task = 64 if job.scenario.bandit.tests else 24
    return (576 + at_stop + a_task * job.scenario.tasks) * runs + 400 * (
        len(job.scenario.checkpoints) + job.problem.arms
    )
