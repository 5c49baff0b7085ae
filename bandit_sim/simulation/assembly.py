"""Putting a job together: its environment, its agent, and the player that its path calls for."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from bandit_sim.agents.protocol import Agent
from bandit_sim.agents.stopping.wrappers import Stopping
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.hooks import Hook, hook, hooks_of, in_order
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Player, Stepwise, Streams
from bandit_sim.engine.protocols import Environment, Watches, watches_of
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.roster import Roster
from bandit_sim.environments.slotted import Slotted
from bandit_sim.environments.valued import Valued
from bandit_sim.posteriors.mixture_arms import LOG_WEIGHT, WEIGHT
from bandit_sim.posteriors.mixture_model import OracleModel
from bandit_sim.simulation.builder import Built, build_agent, under_rule
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures.table import Measure
from bandit_sim.simulation.plan import JobPath, Split
from bandit_sim.simulation.players.batches import (
    Batches,
    ByDraws,
    ByLazyDraws,
    ByOneChoice,
    ByProbabilities,
    Splitter,
)
from bandit_sim.simulation.players.by_lists import ByLists
from bandit_sim.simulation.players.coming_and_going import ComingAndGoing, Search
from bandit_sim.simulation.players.payers import Counter, OfRates, OfRatings, Payer
from bandit_sim.simulation.players.streaks import AfterStop, Streaks


@hook
class Revealing(NamedTuple):
    """Tells an oracle each arm's component, by putting all of its mixture's weight there."""

    components: Ints  # the environment's, by arm
    state: Floats  # the agent's, by arm and component

    def at_start(self, rng: Stream) -> None:
        width = self.state.shape[2]
        for arm in range(len(self.components)):
            for component in range(self.state.shape[1]):
                is_true = component == self.components[arm]
                self.state[arm, component, width + WEIGHT] = 1.0 if is_true else 0.0
                self.state[arm, component, width + LOG_WEIGHT] = 0.0 if is_true else -math.inf


@hook
class Recommending(NamedTuple):
    """Asks an agent which arm it recommends, unless a log ran out before the horizon."""

    agent: Agent
    ledger: Ledger
    standing: Floats  # by arm: 1 for the one that is recommended

    def at_end(self, rng: Stream) -> None:
        if self.ledger.totals.steps == self.ledger.checkpoints[-1]:
            self.standing[self.agent.recommend(rng)] = 1.0


@hook
class Clearing(NamedTuple):
    """Blanks the draws and scores before each step, so that a trace shows only that step's."""

    draws: Floats
    scores: Floats

    def at_start(self, rng: Stream) -> None:
        self.between_steps(0, rng)

    def between_steps(self, steps: int, rng: Stream) -> None:
        for arm in range(len(self.draws)):
            self.draws[arm] = self.scores[arm] = math.nan


class Assembly(NamedTuple):
    player: Player
    hooks: Hook
    watches: Watches


def assemble(
    job: Job, environment: Environment, steps: Ints | None = None, run: int = 0, task: int = 0
) -> Assembly:
    """Make fresh parts around this environment, which is the job's own or a copy of it. The ledger
    is kept at these steps, which are by default the scenario's checkpoints."""
    scenario, arms = job.scenario, job.problem.arms
    is_traced = steps is not None and len(steps) == scenario.horizon
    streams = Streams.create(arms, scenario.feedback.has_queue(job.problem))
    streams.seed_for_building(scenario.seed, run, task)
    kept = scenario.checkpoints if steps is None else steps
    ledger = Ledger.create(arms, kept, scenario.bandit.season_length)
    built = build_agent(
        job.agent,
        job.problem,
        streams.extra,
        scenario.feedback,
        job.stop,
        streams.delays,
        job.plan,
        is_traced,
        streams.own,
    )
    if job.stop:
        built = under_rule(built, job.stop, job.control, environment, streams.extra)
    player = _player(job, environment, built, streams, ledger)
    hooks = _changes(environment, built, streams, ledger)
    watches = {"means": environment.means} | watches_of(ledger, environment, player, *hooks)
    watches |= built.watches
    if not scenario.bandit.tells_gaps:
        del watches["gaps"]
    if built.subsample:
        hooks.append(built.subsample)
    if isinstance(model := job.problem.model, OracleModel):
        states = (watches[name] for name in ("posterior", "rule_posterior") if name in watches)
        hooks += [
            Revealing(cast(Ints, watches["components"]), model.split(state)) for state in states
        ]
    if built.recommends and not (built.kit.lists or is_traced):
        watches["standing"] = np.zeros(arms)
        hooks.append(Recommending(built.agent, ledger, watches["standing"]))
    if is_traced:
        if job.plan.split in (Split.BY_DRAWS, Split.BY_PROBABILITIES):  # no draw is one step's
            watches["draws"] = np.zeros(arms)
        hooks.append(Clearing(watches["draws"], watches["scores"]))
    return Assembly(player, in_order(hooks), watches)


def _changes(environment: Environment, built: Built, streams: Streams, ledger: Ledger) -> list[Any]:
    """List the hooks that change the environment, and that tell the agent of new arms."""
    if not isinstance(environment, Roster):
        return hooks_of(environment)
    search = Search.create(environment, ledger)
    telling = ComingAndGoing.create(built.agent, built.mask, streams, search)
    return [search, *hooks_of(environment), telling]


def has_measure(job: Job, measure: Measure) -> bool:
    if job.plan.path is JobPath.EXACT and not measure.can_be_exact:
        return False
    return set(measure.needs) <= assemble(job, job.scenario.bandit.environment).watches.keys()


def _splitter(job: Job, built: Built, streams: Streams) -> Splitter:
    if job.plan.split is Split.BY_PROBABILITIES:
        return ByProbabilities.create(built.agent, built.probabilities(streams.agent))
    if job.plan.split is Split.BY_ONE_CHOICE:
        return ByOneChoice.create(built.agent, built.kit.open_arms)
    return ByLazyDraws(built.agent) if job.plan.shortcut else ByDraws(built.agent)


def _payer(job: Job, environment: Environment) -> Payer:
    payouts, counter = job.problem.payouts, cast(Counter, OfRates(environment.means))
    if Ability.BERNOULLI not in job.scenario.bandit.abilities:
        ratings: Any = environment.environment if isinstance(environment, Valued) else environment
        counter = OfRatings(ratings.probabilities.table)
    return Payer(counter, payouts, np.zeros(payouts.shape[1], np.int64))


def _player(
    job: Job, environment: Environment, built: Built, streams: Streams, ledger: Ledger
) -> Player:
    agent = built.agent
    if job.plan.path is JobPath.STREAKS:
        return Streaks(environment, agent, streams, ledger, job.problem.prices)
    player: Any = Stepwise(environment, agent, streams, ledger)
    if job.plan.path is JobPath.BATCHES:
        splitter = _splitter(job, built, streams)
        plan = _payer(job, environment), job.scenario.feedback.batch, job.scenario.checkpoints
        player = Batches.create(environment, agent, splitter, streams, ledger, *plan)
    if lists := built.kit.lists:
        player = ByLists(
            cast(Slotted, environment), agent, lists, streams, ledger, np.zeros(lists.size())
        )
    if job.stop and job.plan.path is not JobPath.STEPS:
        return AfterStop(
            environment,
            player,
            cast(Stopping, agent).outcome,
            streams,
            ledger,
            _payer(job, environment),
        )
    return player
