"""Putting a job together: its environment, its agent, and the player that its path calls for."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from bandit_sim.arrays import Ints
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
    ByDraws,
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
        is_fast = problem.is_fast and job.splits_by_choices
        problem = replace(problem, is_in_bulk=True, is_fast=is_fast)
    built = build_agent(
        job.agent, problem, streams.extra, scenario.feedback, job.stop, streams.delays
    )
    if job.stop:
        built = under_rule(built, job.stop, job.control, environment, streams.extra)
    player = _player(job, environment, built, streams, ledger)
    watches = {"means": environment.means} | watches_of(ledger, environment, player) | built.watches
    if not scenario.bandit.tells_gaps:
        del watches["gaps"]
    if isinstance(model := job.problem.model, OracleModel):
        components = cast(Ints, watches["components"])
        for state in (watches[name] for name in ("posterior", "rule_posterior") if name in watches):
            player = Revealing(environment, player, streams, ledger, components, model.split(state))
    if built.recommends and not (built.problem.lists or problem.is_traced):
        standing = watches["standing"] = np.zeros(arms)
        player = Recommending(environment, player, streams, ledger, built.agent, standing)
    if problem.is_traced:
        if problem.is_in_bulk and scenario.feedback.draw == "step":  # so draws fit no one step
            watches["draws"] = np.zeros(arms)
        player = Clearing(environment, player, streams, ledger, watches["draws"], watches["scores"])
    return Assembly(player, watches)


def has_measure(job: Job, measure: Measure) -> bool:
    if job.path is Path.EXACT and not measure.can_be_exact:
        return False
    return set(measure.needs) <= assemble(job, job.scenario.bandit.environment).watches.keys()


def _splitter(job: Job, built: Built, streams: Streams) -> Splitter:
    if not job.splits_by_choices:
        return ByChances.create(built.agent, built.chances(streams.agent))
    if job.scenario.feedback.draw == "batch":
        return ByOneChoice.create(built.agent, built.problem.open_arms)
    return ByLazyDraws(built.agent) if job.problem.is_lazy else ByDraws(built.agent)


def _player(
    job: Job, environment: Environment, built: Built, streams: Streams, ledger: Ledger
) -> Player:
    agent, prices = built.agent, job.problem.prices
    if job.path is Path.STREAKS:
        return Streaks(environment, agent, streams, ledger, prices)
    player: Any = Stepwise(environment, agent, streams, ledger)
    if job.path is Path.BATCHES:
        splitter = _splitter(job, built, streams)
        plan = prices, job.scenario.feedback.batch, job.scenario.checkpoints
        player = Batches.create(environment, agent, splitter, streams, ledger, *plan)
    if lists := built.problem.lists:
        player = ByLists(environment, agent, lists, streams, ledger, np.zeros(lists.size()))
    if job.stop and job.path is not Path.STEPS:
        return AfterStop(environment, player, agent.outcome, streams, ledger, prices)
    if isinstance(environment, Roster):
        return ComingAndGoing.create(player, environment, built.mask)
    if hasattr(environment, "advance"):
        return Advancing(cast(ChangingEnvironment, environment), player, streams, ledger)
    return player
