"""Putting a job's parts together: the agent in its wrappers, and the player that drives it."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import AgentSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.agents.parts.rounds import with_initial_pulls
from bandit_sim.agents.thompson import ThompsonSettings
from bandit_sim.agents.uniform import Uniform
from bandit_sim.agents.wrappers.feedback import Mirrored, Rounded
from bandit_sim.agents.wrappers.stopping import FinalLook, Judge, Observed, Stopping
from bandit_sim.agents.wrappers.subsample import Subsampled
from bandit_sim.arrays import Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Advancing, Player, Stepwise, Streams
from bandit_sim.engine.protocols import Agent, ChangingEnvironment, Environment, Watches, watches_of
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.bernoulli import Bernoulli
from bandit_sim.measures.table import Measure
from bandit_sim.posteriors.best_arm.methods import best_arm_of
from bandit_sim.posteriors.models import BINARY
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.wrappers.masked import droppable, open_arms
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.players.batches import (
    Batches,
    ByChances,
    ByLazyDraws,
    ByOneChoice,
    Splitter,
)
from bandit_sim.simulation.players.streaks import AfterStop, Streaks
from bandit_sim.stopping.rules import make_rule

_LEAST_BATCH, _PULLS_A_QUADRATURE = 20, 100  # the latter by arm


class Assembly(NamedTuple):
    player: Player
    watches: Watches


def assemble(job: Job, environment: Environment, steps: Ints | None = None) -> Assembly:
    """Fresh parts around this environment, which is the job's own or a copy of it. The ledger is
    kept at these steps, which are by default the scenario's checkpoints."""
    scenario, arms = job.scenario, job.problem.arms
    streams = Streams.create(arms)
    ledger = Ledger.create(arms, scenario.checkpoints if steps is None else steps)
    if _can_deal(job, environment):
        return _in_batches(job, cast(Bernoulli, environment), streams, ledger)
    played = job.agent.played(job.problem)
    posterior = job.agent.make_beliefs(played)
    if job.stop and job.stop.drops_arms:
        posterior = droppable(posterior)
    agent = build_agent(job.agent, played, posterior, streams.extra)
    watches = {"means": environment.means} | watches_of(ledger, environment, agent)
    if job.agent.keeps_posterior or job.stop:
        watches |= posterior.watches()
    agent = _wrapped(agent, job, posterior, streams)
    if played.arms < arms:
        agent = Subsampled.create(agent, played.arms, arms)
        watches |= agent.watches()
    if job.stop:
        agent = _under_its_rule(agent, job, posterior, environment, streams.extra)
        watches |= watches_of(agent)
    if not scenario.bandit.tells_gaps:
        del watches["gaps"]
    return Assembly(_player(environment, agent, streams, ledger), watches)


def has_measure(job: Job, measure: Measure) -> bool:
    if job.scenario.is_exact and not measure.can_be_exact:
        return False
    return set(measure.needs) <= assemble(job, job.scenario.bandit.environment).watches.keys()


def _can_deal(job: Job, environment: Environment) -> bool:
    """Whether batches can be played at once: no wrapper may need to hear of each step."""
    agent, problem, feedback = job.agent, job.problem, job.scenario.feedback
    is_wrapped = (
        job.stop
        or feedback.delay
        or agent.first_pulls(problem)
        or agent.played(problem).arms < problem.arms
    )
    is_plain = (
        isinstance(environment, Bernoulli)
        and problem.model.family == BINARY.family
        and not problem.model.kind
    )
    return is_plain and not is_wrapped and feedback.batch >= _LEAST_BATCH and agent.takes_batches()


def _in_batches(job: Job, environment: Bernoulli, streams: Streams, ledger: Ledger) -> Assembly:
    problem, feedback = job.problem, job.scenario.feedback
    is_small = feedback.batch < _PULLS_A_QUADRATURE * problem.arms
    is_lazy = is_small and isinstance(job.agent, ThompsonSettings)
    by_chances = feedback.draw == "step" and not is_lazy
    posterior = job.agent.make_beliefs(problem)
    agent: Any = job.agent.build(replace(problem, is_fast=not by_chances), posterior)
    splitter: Splitter = ByLazyDraws(agent)
    if by_chances:
        splitter = ByChances(agent, Chances.create(best_arm_of(posterior), True, streams.agent))
    elif feedback.draw == "batch":
        splitter = ByOneChoice(agent, np.zeros(1, np.int64))
    plan = feedback.batch, job.scenario.checkpoints
    watches = {"means": environment.means} | watches_of(ledger, environment)
    if job.agent.keeps_posterior:
        watches |= posterior.watches()
    return Assembly(Batches.create(environment, agent, splitter, streams, ledger, *plan), watches)


def _wrapped(agent: Agent, job: Job, posterior: Posterior, streams: Streams) -> Agent:
    """From the inside out."""
    problem = job.agent.played(job.problem)
    if job.stop and not job.agent.keeps_posterior:
        agent = Observed(agent, _on_its_scale(problem, Uniform(posterior), streams.extra))
    agent = job.scenario.feedback.wrap(
        agent, problem.horizon, bool(job.stop and job.stop.final_look)
    )
    return with_initial_pulls(agent, job.agent.first_pulls(problem), problem.arms)


def _under_its_rule(
    agent: Agent, job: Job, posterior: Posterior, environment: Environment, rng: Stream
) -> Agent:
    stop, problem = job.stop, job.problem
    assert stop
    control = stop.control_among(problem.arms, job.scenario.bandit.labels)
    rule = make_rule(stop, posterior, best_arm_of(posterior), problem.model.span, control)
    judge = Judge(environment, control, stop.superior.margin if stop.superior else 0.0)
    stopping = Stopping.create(agent, stop, rule, judge, open_arms(posterior), rng)
    return cast(Agent, FinalLook(stopping, agent, problem.horizon)) if stop.final_look else stopping


def build_agent(
    settings: AgentSettings, problem: Problem, posterior: Posterior, rng: Stream
) -> Agent:
    """One that takes rewards as they are paid."""
    agent, rewards = settings.build(problem, posterior), problem.rewards
    if settings.keeps_posterior:
        return _on_its_scale(problem, agent, rng)
    if problem.model.worth.lowest:
        pivot = rewards.low + rewards.high if rewards.bounded else 0.0
        return Mirrored(agent, float(pivot), float(rewards.low), float(rewards.high))
    return agent


def _on_its_scale(problem: Problem, agent: Agent, rng: Stream) -> Agent:
    """For an agent whose rewards go to a posterior."""
    model, rewards, (low, high) = problem.model, problem.rewards, problem.posterior_bounds
    is_normal = model.family.name == "normal"
    if model.worth.lowest:
        agent = Mirrored(agent, 0.0 if is_normal else high, low, high)
    as_paid = rewards.on_grid and set(rewards.family.values) == set(model.unit_grid)
    if is_normal or as_paid:
        return agent
    return Rounded(agent, constant(model.grid), model.unit_grid, rng)


def _player(environment: Environment, agent: Agent, streams: Streams, ledger: Ledger) -> Player:
    if isinstance(environment, Bernoulli) and Streaks.serves(agent):
        return Streaks(environment, agent, streams, ledger)
    stepwise = Stepwise(environment, agent, streams, ledger)
    if isinstance(environment, Bernoulli) and isinstance(agent, Stopping):
        return AfterStop(environment, stepwise, agent.outcome, streams, ledger)
    if hasattr(environment, "advance"):
        return Advancing(cast(ChangingEnvironment, environment), stepwise, streams, ledger)
    return stepwise
