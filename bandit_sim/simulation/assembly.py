"""Putting a job together: its environment, its agent, and the player that its path calls for."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import Problem
from bandit_sim.arrays import Ints
from bandit_sim.combinations.abilities import OfAgent, can
from bandit_sim.combinations.decide import Path
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Advancing, Player, Stepwise, Streams
from bandit_sim.engine.protocols import ChangingEnvironment, Environment, Watches, watches_of
from bandit_sim.environments.roster import Roster
from bandit_sim.measures.table import Measure
from bandit_sim.posteriors.mixture_model import OracleModel
from bandit_sim.simulation.builder import Built, build_agent, under_rule
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.players.batches import (
    Batches,
    ByChances,
    ByLazyDraws,
    ByOneChoice,
    Splitter,
)
from bandit_sim.simulation.players.by_lists import ByLists
from bandit_sim.simulation.players.clearing import Clearing
from bandit_sim.simulation.players.coming_and_going import ComingAndGoing
from bandit_sim.simulation.players.recommending import Recommending
from bandit_sim.simulation.players.revealing import Revealing
from bandit_sim.simulation.players.streaks import AfterStop, Streaks

_PULLS_A_QUADRATURE = 100  # by arm: in a smaller batch, lazy draws are the quicker


class Assembly(NamedTuple):
    player: Player
    watches: Watches


def assemble(job: Job, environment: Environment, steps: Ints | None = None) -> Assembly:
    """Make fresh parts around this environment, which is the job's own or a copy of it. The ledger
    is kept at these steps, which are by default the scenario's checkpoints."""
    scenario, arms = job.scenario, job.problem.arms
    problem = replace(job.problem, is_traced=steps is not None and len(steps) == scenario.horizon)
    streams = Streams.create(arms, scenario.feedback.has_queue(job.problem))
    ledger = Ledger.create(arms, scenario.checkpoints if steps is None else steps)
    if job.path is Path.BATCHES:
        built, splitter = _for_batches(job, problem, streams)
        plan = scenario.feedback.batch, scenario.checkpoints
        player: Player = Batches.create(environment, built.agent, splitter, streams, ledger, *plan)
    else:
        built = build_agent(
            job.agent, problem, streams.extra, scenario.feedback, job.stop, streams.delays
        )
        if job.stop:
            built = under_rule(built, job.stop, job.control, environment, streams.extra)
        player = _player(job.path, environment, built, streams, ledger)
    watches = {"means": environment.means} | watches_of(ledger, environment, player) | built.watches
    if not scenario.bandit.tells_gaps:
        del watches["gaps"]
    if isinstance(model := job.problem.model, OracleModel):
        components, state = cast(Ints, watches["components"]), model.split(watches["posterior"])
        player = Revealing(environment, player, streams, ledger, components, state)
    if built.recommends and not built.problem.lists:
        standing = watches["standing"] = np.zeros(arms)
        player = Recommending(environment, player, streams, ledger, built.agent, standing)
    if problem.is_traced:
        player = Clearing(environment, player, streams, ledger, watches["draws"], watches["scores"])
    return Assembly(player, watches)


def has_measure(job: Job, measure: Measure) -> bool:
    if job.path is Path.EXACT and not measure.can_be_exact:
        return False
    return set(measure.needs) <= assemble(job, job.scenario.bandit.environment).watches.keys()


def _for_batches(job: Job, problem: Problem, streams: Streams) -> tuple[Built, Splitter]:
    feedback = job.scenario.feedback
    if feedback.draw == "batch":
        built = build_agent(job.agent, problem, streams.extra)
        return built, ByOneChoice(built.agent, np.zeros(1, np.int64))
    is_small = feedback.batch < _PULLS_A_QUADRATURE * problem.arms
    if is_small and can(job.features, OfAgent.LAZY_DRAWS):
        built = build_agent(job.agent, problem, streams.extra)
        return built, ByLazyDraws(built.agent)
    built = build_agent(job.agent, replace(problem, is_fast=False), streams.extra)
    return built, ByChances(built.agent, built.chances(streams.agent))


def _player(
    path: Path, environment: Environment, built: Built, streams: Streams, ledger: Ledger
) -> Player:
    agent = built.agent
    if path is Path.STREAKS:
        return Streaks(environment, agent, streams, ledger)
    stepwise: Any = Stepwise(environment, agent, streams, ledger)
    if lists := built.problem.lists:
        stepwise = ByLists(environment, agent, lists, streams, ledger, np.zeros(lists.size()))
    if path is Path.AFTER_STOP:
        return AfterStop(environment, stepwise, agent.outcome, streams, ledger)
    if isinstance(environment, Roster):
        return ComingAndGoing.create(stepwise, environment, built.mask)
    if hasattr(environment, "advance"):
        return Advancing(cast(ChangingEnvironment, environment), stepwise, streams, ledger)
    return stepwise
