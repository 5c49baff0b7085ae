"""Greedy agents: pure, with random exploration, and after a spell of exploration."""

import math
from collections.abc import Set
from typing import Annotated, ClassVar, Literal, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings
from bandit_sim.agents.parts.indices import Scorer, by_highest
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.parts.rounds import Rounds
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Agent, Chooser, agent_part
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import Choice, Count, NonNegative, mistake
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import LAST_ARM, STEPS, Saved, State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior


@compiled
@forwarding("add", "renew")
class PosteriorEstimate(NamedTuple):
    posterior: Posterior
    by_mode: bool

    def score(self, arm: int, step: float, floor: float) -> float:
        return self.posterior.mode(arm) if self.by_mode else self.posterior.mean(arm)


@compiled
class SampleMean(NamedTuple):
    """The maximum-likelihood estimate. An untried arm has none, and goes first."""

    tally: Tally
    posterior: Posterior

    def score(self, arm: int, step: float, floor: float) -> float:
        return self.tally.mean(arm) if self.tally.pulls[arm] else math.inf

    def add(self, arm: int, reward: float, times: float) -> None:
        self.tally.add(arm, reward, times)
        self.posterior.add(arm, reward, times)

    def renew(self, arm: int) -> None:
        self.tally.renew(arm)
        self.posterior.renew(arm)


class _Seen(State):
    rewards: Annotated[float, Saved("rewards_seen", high=STEPS)]


@agent_part
@forwarding("renew")
class EpsilonGreedy(NamedTuple):
    greedy: Agent
    slots: Slots
    epsilon: float
    decay: float
    seen: _Seen

    def select(self, rng: Stream) -> int:
        if rng.random() < self._epsilon_now():
            return self.slots.fill_at_random(rng)
        return self.greedy.select(rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self.greedy.probabilities(out)
        return out.explore(min(self._epsilon_now(), 1.0))

    def _epsilon_now(self) -> float:
        step = self.slots.time(self.seen.rewards)
        return self.epsilon * (step**-self.decay if self.decay else 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.greedy.add(arm, reward, times)
        self.seen.rewards += times


class _Commitment(State):
    proposed: int  # by the latest greedy choice, or -1
    arm: Annotated[int, Saved("committed_arm", low=-1, high=LAST_ARM)]


@agent_part
class ExploreThenCommit(NamedTuple):
    greedy: Agent
    rounds: Annotated[Rounds, Saved("exploring_round")]
    pulls: int
    awaited: Annotated[Floats, Saved("rewards_awaited")]  # by arm
    commitment: _Commitment

    def select(self, rng: Stream) -> int:
        if self._is_committed():
            return self.commitment.arm
        if self._is_exploring():
            self.commitment.proposed = -1
            return self.rounds.select(rng)
        self.commitment.proposed = self.greedy.select(rng)
        return self.commitment.proposed

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if self._is_committed():
            return out.only(self.commitment.arm)
        if self._is_exploring():
            return self.rounds.probabilities(out)
        return self.greedy.probabilities(out)

    def recommend(self, rng: Stream) -> int:
        return self.commitment.arm if self._is_committed() else self.greedy.select(rng)

    def pulled(self, arm: int) -> None:
        if arm == self.commitment.proposed:
            self.commitment.arm = arm
        elif arm != self.commitment.arm:
            self.rounds.pulled(arm)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.greedy.add(arm, reward, times)
        self.awaited[arm] = max(self.awaited[arm] - times, 0.0)

    def renew(self, arm: int) -> None:
        self.greedy.renew(arm)
        self.awaited[arm], self.commitment.proposed = self.pulls, -1
        if self.commitment.arm == arm:
            self.commitment.arm = -1

    def _is_committed(self) -> bool:
        return self.commitment.arm >= 0 and self.rounds.open_arms.is_open(self.commitment.arm)

    def _is_exploring(self) -> bool:
        for arm in range(len(self.awaited)):
            if self.awaited[arm] > 0 and self.rounds.open_arms.is_open(arm):
                return True
        return False


class GreedySettings(BayesianSettings):
    """Pulls the arm with the highest estimate."""

    estimate: Choice[Literal["mean", "mode", "mle"]] = "mean"
    """The posterior mean or mode, or the sample mean, which tries every arm once first."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        return {known.SAMPLE_MEAN: self.estimate == "mle"}

    def compares(self) -> str:
        return "" if self.estimate == "mle" else self.estimate

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        return self.greedy(problem, kit)

    def greedy(self, problem: Problem, kit: Kit) -> Agent:
        estimate: Scorer = PosteriorEstimate(kit.posterior, self.estimate == "mode")
        if is_mle := self.estimate == "mle":
            is_bounded = problem.posterior_bounds == (0.0, 1.0)
            tally = Tally(np.zeros(problem.arms), np.zeros(problem.arms), is_bounded=is_bounded)
            estimate = SampleMean(tally, kit.posterior)
        is_local = problem.model.can(Ability.LOCAL_UPDATES) or is_mle
        return cast(Agent, by_highest(estimate, problem, kit, is_local))


class EpsilonGreedySettings(GreedySettings):
    """Greedy, but at step t pulls an arm at random with probability epsilon / t^decay."""

    epsilon: NonNegative = 0.1
    """With a decay it may exceed 1, which gives a first spell of pure exploration."""
    decay: NonNegative = 0.0
    """1 gives the schedule of Auer, Cesa-Bianchi and Fischer (2002)."""

    def check(self) -> None:
        if self.epsilon > 1 and not self.decay:
            raise mistake("is a probability, so at most 1, unless you add `decay`", "epsilon")

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        greedy = self.greedy(problem, kit)
        return EpsilonGreedy(greedy, kit.slots, self.epsilon, self.decay, _Seen.create())


class ExploreThenCommitSettings(GreedySettings):
    """Pulls the arms in turn, then keeps to the one with the highest estimate for good."""

    pulls: Count = 20
    """It commits once it has seen this many rewards of every arm."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR - {Ability.COUNTS, Ability.BATCHES}

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        greedy, rounds = (
            self.greedy(problem, kit),
            Rounds.create(problem.arms, kit.open_arms),
        )
        commitment = _Commitment.create(proposed=-1, arm=-1)
        awaited = np.full(problem.arms, float(self.pulls))
        return ExploreThenCommit(greedy, rounds, self.pulls, awaited, commitment)
