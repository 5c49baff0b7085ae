"""A job is one agent in one environment. It needs no files, so it can be sent anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.base import AgentSettings, BayesianSettings, Problem
from bandit_sim.agents.rounds import InitialPulls, Rounds
from bandit_sim.agents.uniform import Uniform
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.loop import Agent, Environment, Streaks, Streams
from bandit_sim.engine.recorder import checkpoints, round_down
from bandit_sim.environments.base import World
from bandit_sim.environments.replay import Replay
from bandit_sim.simulation.feedback import Feedback, Rounded
from bandit_sim.simulation.stopping import Observed, Stop
from bandit_sim.simulation.streaks import NoStreaks, find_streaks

_SHORTEST_BLOCK, _LONGEST_BLOCK = 5e7, 5e9  # rough nanoseconds
_BLOCK_BYTES = 20e6


class Parts(NamedTuple):
    environment: Environment
    agent: Agent
    streaks: Streaks
    streams: Streams
    pulls: Ints
    watched: tuple[Floats, ...]  # the true means, the posterior, the stop, and a log's surprises


@dataclass(frozen=True)
class Job:
    world: World
    agent: AgentSettings
    problem: Problem
    seed: int
    feedback: Feedback
    stop: Stop | None
    extra_checkpoints: tuple[int, ...] = ()

    @cached_property
    def steps(self) -> Ints:
        return checkpoints(self.problem.horizon, self.extra_checkpoints)

    @property
    def has_posterior(self) -> bool:
        return isinstance(self.agent, BayesianSettings) or self.stop is not None

    @property
    def is_replay(self) -> bool:
        return isinstance(self.world.environment, Replay)

    def assemble(self, environment: Environment) -> Parts:
        """The agent in its wrappers, from the inside out, with all else that the loop needs."""
        problem = self.problem
        streams, posterior = Streams.create(problem.arms), problem.model.start(problem.arms)
        agent, outcome = self.agent.build(problem, posterior), np.zeros(0)
        if isinstance(self.agent, BayesianSettings):
            agent = self._rounded(agent, streams)
        elif self.stop:
            agent = Observed(agent, self._rounded(Uniform(posterior), streams))
        agent = self.feedback.wrap(agent, problem.horizon)
        streaks = NoStreaks() if self.stop else find_streaks(agent, environment)
        if steps := self.agent.initial_pulls * problem.arms:
            agent = InitialPulls(agent, Rounds.create(problem.arms), steps)
        if self.stop:
            agent = self.stop.wrap(agent, posterior, problem.model.span, streams.extra)
            outcome = agent.outcome
        state = posterior.state if self.has_posterior else np.zeros(0)
        surprise = environment.surprise if isinstance(environment, Replay) else np.zeros(0)
        watched = environment.means, state, outcome, surprise
        return Parts(
            environment, agent, streaks, streams, np.zeros(problem.arms, np.int64), watched
        )

    def _rounded(self, agent: Agent, streams: Streams) -> Agent:
        model, rewards = self.problem.model, self.world.rewards
        as_paid = rewards.on_grid and set(rewards.family.values) == set(model.unit_grid)
        if model.family.name == "normal" or as_paid:
            return agent
        return Rounded(agent, constant(model.grid), model.unit_grid, streams.extra)

    @cached_property
    def run_cost(self) -> float:
        """Rough nanoseconds a run."""
        problem, stop = self.problem, self.stop
        choices = self.feedback.batch if self.feedback.draw == "batch" else 1
        step = 4 + self.agent.cost(problem) / choices + (0 if self.is_replay else self.world.cost)
        cost = problem.horizon * step + 600 * problem.arms + 5000
        if isinstance(log := self.world.environment, Replay):
            cost += min(problem.horizon * self.world.cost, 30 * len(log.events)) + len(log.events)
        return cost + (
            min(problem.horizon / stop.every, 1000) * 12000 * problem.arms if stop else 0
        )

    @property
    def step_cost(self) -> float:
        return self.run_cost / self.problem.horizon

    @property
    def run_bytes(self) -> float:
        """Memory to record and measure one run."""
        return 64 * len(self.steps) + self.problem.arms * (120 + 24 * len(self.problem.model.grid))

    @property
    def worker_bytes(self) -> float:
        """Memory for one worker."""
        problem, log = self.problem, self.world.environment
        parts = self.agent.memory(problem) + 48 * self.feedback.capacity(problem.horizon)
        parts += 8 * len(log.events) if isinstance(log, Replay) else 0
        return parts + 3 * self.run_bytes + _BLOCK_BYTES

    def blocks(self, runs: int) -> Iterator[range]:
        """The runs in blocks. The boundaries do not depend on `runs` or on the workers, so sums
        over blocks come out the same to the bit, and a longer study can use a shorter one's.
        Blocks grow with the study, which keeps their number down."""
        largest = min(_LONGEST_BLOCK / self.run_cost, _BLOCK_BYTES / self.run_bytes)
        start = 0
        while start < runs:
            size = round_down(min(max(_SHORTEST_BLOCK / self.run_cost, start / 20), largest))
            yield range(start, min(start + size, runs))
            start += size
