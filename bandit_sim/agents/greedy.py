"""Greedy agents: pure, with random exploration, and after a spell of exploration."""

import math
from typing import Literal, NamedTuple

import numpy as np

from bandit_sim.agents.base import Basis, BayesianSettings, Problem
from bandit_sim.agents.parts.chances import Chances, CountingAgent
from bandit_sim.agents.parts.ranking import Index, by_highest
from bandit_sim.agents.parts.rounds import Rounds
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, NonNegative, mistake
from bandit_sim.posteriors.protocol import Posterior


@compiled
class PosteriorEstimate(NamedTuple):
    posterior: Posterior
    by_mode: bool

    @property
    def updates_one_arm(self) -> bool:
        return self.posterior.updates_one_arm

    def score(self, arm: int, step: int, floor: float) -> float:
        return self.posterior.mode(arm) if self.by_mode else self.posterior.mean(arm)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)


@compiled
class SampleMean(NamedTuple):
    """The maximum-likelihood estimate. An untried arm has none, and goes first."""

    tally: Tally
    posterior: Posterior

    @property
    def updates_one_arm(self) -> bool:
        return True

    def score(self, arm: int, step: int, floor: float) -> float:
        return self.tally.mean(arm) if self.tally.pulls[arm] else math.inf

    def add(self, arm: int, reward: float, times: float) -> None:
        self.tally.add(arm, reward, times)
        self.posterior.add(arm, reward, times)


class _Seen(State):
    rewards: int


@compiled
class EpsilonGreedy(NamedTuple):
    greedy: CountingAgent
    arms: int
    epsilon: float
    decay: float
    seen: _Seen

    def select(self, rng: Stream) -> int:
        if rng.random() < self._epsilon_now():
            return rng.integers(self.arms)
        return self.greedy.select(rng)

    def probabilities(self, chances: Chances) -> bool:
        self.greedy.probabilities(chances)
        return chances.explore(min(self._epsilon_now(), 1.0))

    def _epsilon_now(self) -> float:
        return self.epsilon * ((self.seen.rewards + 1.0) ** -self.decay if self.decay else 1.0)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.greedy.add(arm, reward, times)
        self.seen.rewards += int(times)


class _Commitment(State):
    awaited: int  # rewards still to be seen, of all arms
    made: bool
    arm: int


@compiled
class ExploreThenCommit(NamedTuple):
    greedy: CountingAgent
    rounds: Rounds
    awaited: Ints  # by arm
    commitment: _Commitment

    def select(self, rng: Stream) -> int:
        if self.commitment.awaited > 0:
            return self.rounds.select(rng)
        if not self.commitment.made:
            self.commitment.arm = self.greedy.select(rng)
            self.commitment.made = True
        return self.commitment.arm

    def probabilities(self, chances: Chances) -> bool:
        if self.commitment.awaited > 0:
            return self.rounds.probabilities(chances)
        if not self.commitment.made:
            return self.greedy.probabilities(chances)
        return chances.only(self.commitment.arm)

    def update(self, arm: int, reward: float) -> None:
        self.greedy.update(arm, reward)
        if self.awaited[arm] > 0:
            self.awaited[arm] -= 1
            self.commitment.awaited -= 1


class GreedySettings(BayesianSettings):
    """Pulls the arm with the highest estimate."""

    estimate: Choice[Literal["mean", "mode", "mle"]] = "mean"
    """The posterior mean or mode, or the sample mean, which tries every arm once first."""

    def chooses_by(self) -> Basis:
        return "rewards" if self.estimate == "mle" else "draws"

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        return self.greedy(problem, posterior)

    def greedy(self, problem: Problem, posterior: Posterior) -> CountingAgent:
        estimate: Index = PosteriorEstimate(posterior, self.estimate == "mode")
        if self.estimate == "mle":
            estimate = SampleMean(Tally(np.zeros(problem.arms), np.zeros(problem.arms)), posterior)
        return by_highest(estimate, problem.arms)


class EpsilonGreedySettings(GreedySettings):
    """Greedy, but at step t pulls an arm at random with probability epsilon / t^decay."""

    epsilon: NonNegative = 0.1
    """With a decay it may exceed 1, which gives a first spell of pure exploration."""
    decay: NonNegative = 0.0
    """1 gives the schedule of Auer, Cesa-Bianchi and Fischer (2002)."""

    def check(self) -> None:
        if self.epsilon > 1 and not self.decay:
            raise mistake("is a probability, so at most 1, unless you add `decay`", "epsilon")

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        greedy = self.greedy(problem, posterior)
        return EpsilonGreedy(greedy, problem.arms, self.epsilon, self.decay, _Seen.create())


class ExploreThenCommitSettings(GreedySettings):
    """Pulls the arms in turn, then keeps to the one with the highest estimate for good."""

    pulls: Count = 20
    """It commits once it has seen this many rewards of every arm."""

    def path_matters(self) -> str:
        return "keeps to the arm that it once chose"

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        greedy, rounds = self.greedy(problem, posterior), Rounds.create(problem.arms)
        commitment = _Commitment.create(awaited=self.pulls * problem.arms)
        return ExploreThenCommit(greedy, rounds, np.full(problem.arms, self.pulls), commitment)
