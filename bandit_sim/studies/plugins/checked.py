"""The borders between users' parts and ours. Built-in parts trust their arguments, and compiled
ones check no index, so whatever crosses a border is checked here."""

import math
from typing import NamedTuple, Protocol, cast

import numpy as np

from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Agent, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Environment, SteppingAgent, Watches
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import BestArmProbabilities, best_arm_of
from bandit_sim.posteriors.protocol import BetaPosterior, upper_point


class Plugin(SteppingAgent, Protocol):
    """A user's agent. It needs `update`, and `select` or `score`."""

    def score(self, arm: int, rng: Stream) -> float: ...

    def recommend(self) -> int: ...


class PosteriorUse(State):
    updates: int
    probabilities_after: int  # how many updates those of being best allow for


@compiled
class UsersPosterior(NamedTuple):
    """All that a plug-in may ask of its posterior."""

    posterior: BetaPosterior  # or one of another family
    low: float  # of the rewards that it can learn from
    high: float
    values: Floats  # of a Beta's or a Dirichlet's outcomes, rising
    state: Floats  # their concentrations, by arm
    has_distribution: bool
    best_arm: BestArmProbabilities
    use: PosteriorUse
    draws: Floats  # by arm: the score of its latest draw

    @classmethod
    def create(cls, problem: Problem, kit: Kit) -> "UsersPosterior":
        model, posterior = problem.model, kit.posterior
        state = posterior.watches()["posterior"]
        low, high = problem.posterior_bounds
        values = model.seen_grid
        if not model.family.has_outcomes:
            low, high, values = -math.inf, math.inf, constant(np.zeros(0))
        best_arm, has_distribution = (
            best_arm_of(posterior, model),
            model.can(Ability.DISTRIBUTION),
        )
        draws = kit.shown.draws if kit.shown else np.zeros(problem.arms)
        beliefs = (
            cast(BetaPosterior, posterior),
            low,
            high,
            values,
            state,
            has_distribution,
            best_arm,
        )
        return cls(*beliefs, PosteriorUse.create(probabilities_after=-1), draws)

    def update(self, arm: int, reward: float, weight: float = 1.0) -> None:
        """Learn one reward, with its likelihood raised to the power `weight`."""
        if not 0 <= weight < math.inf:
            raise ValueError("a weight must be finite, and not below 0")
        if not (self.low <= reward <= self.high and math.isfinite(1.0 * reward)):
            raise ValueError("a reward must be finite and, for a Beta or Dirichlet, in [0, 1]")
        self.posterior.add(self._checked(arm), 1.0 * reward, 1.0 * weight)
        self.use.updates += 1

    def mean(self, arm: int) -> float:
        return self.posterior.mean(self._checked(arm))

    def mode(self, arm: int) -> float:
        return self.posterior.mode(self._checked(arm))

    def sample(self, arm: int, rng: Stream) -> float:
        mean = self.posterior.sample(self._checked(arm), rng)
        self.draws[arm] = self.posterior.score(mean)
        return mean

    def parameters(self, arm: int) -> tuple[float, float]:
        return self.posterior.parameters(self._checked(arm))

    def variance(self, arm: int) -> float:
        self._need_distribution()
        return self.posterior.variance(self._checked(arm))

    def quantile(self, arm: int, level: float) -> float:
        self._need_distribution()
        if not 0 < level < 1:
            raise ValueError("a quantile's level must lie between 0 and 1")
        return self.posterior.mean_at(upper_point(self.posterior, self._checked(arm), 1 - level))

    def concentration(self, arm: int, outcome: int) -> float:
        if not 0 <= outcome < len(self.values) or self.state.shape[1] != len(self.values):
            raise IndexError("a Beta or Dirichlet has outcomes 0 to len(values) - 1")
        return self.state[self._checked(arm), outcome]

    def probability(self, arm: int, outcome: int) -> float:
        total = 0.0
        for other in range(len(self.values)):
            total += self.concentration(arm, other)
        return self.concentration(arm, outcome) / total

    def prob_best(self, arm: int, rng: Stream) -> float:
        if self.use.probabilities_after < self.use.updates:
            self.best_arm.compute(rng)
            self.use.probabilities_after = self.use.updates
        return self.best_arm.probabilities[self._checked(arm)]

    def _need_distribution(self) -> None:
        if not self.has_distribution:
            raise ValueError("under `cvar` a posterior has no variance or quantile; use `sample`")

    def draw(self, arm: int, rng: Stream) -> float:
        self.draws[arm] = score = self.posterior.draw(self._checked(arm), rng)
        return score

    def _checked(self, arm: int) -> int:
        if not 0 <= arm < self.posterior.arms():
            raise IndexError("the posterior was given an arm outside 0 to arms - 1")
        return arm


@agent_part
class UsersAgent(NamedTuple):
    agent: Plugin
    arms: int
    use: PosteriorUse

    def watches(self) -> Watches:
        return {"posterior_use": self.use.as_array()}

    def select(self, rng: Stream) -> int:
        arm = self.agent.select(rng)
        if not 0 <= arm < self.arms:
            raise ValueError("select returned an arm outside 0 to arms - 1")
        return arm

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, reward)


@compiled
@forwarding("watches", "select", "update", "probabilities")
class HearingUsersAgent(NamedTuple):
    checked: UsersAgent

    def pulled(self, arm: int) -> None:
        self.checked.agent.pulled(arm)


@compiled
@forwarding("pulled", "update", "probabilities")
class ScoringUsersAgent(NamedTuple):
    agent: Agent
    checked: UsersAgent
    open_arms: OpenArms
    slots: Slots
    scores: Floats

    def watches(self) -> Watches:
        return {"scores": self.scores} | self.checked.watches()

    def select(self, rng: Stream) -> int:
        for arm in range(len(self.scores)):
            if self.open_arms.is_open(arm):
                self.scores[arm] = self.checked.agent.score(arm, rng)
                if math.isnan(self.scores[arm]):
                    raise ValueError("score returned NaN")
        return self.slots.fill_with_highest(self.scores, rng)


@compiled
@forwarding("watches", "select", "pulled", "update", "probabilities")
class RecommendingUsersAgent(NamedTuple):
    agent: Agent
    checked: UsersAgent

    def recommend(self, rng: Stream) -> int:
        arm = self.checked.agent.recommend()
        if not 0 <= arm < self.checked.arms:
            raise ValueError("recommend returned an arm outside 0 to arms - 1")
        return arm


@compiled
class UsersEnvironment(NamedTuple):
    """Checks that a user's environment pays only what it declared, since posteriors rely on
    that."""

    means: Floats  # its own array, or a copy if it has since replaced that
    environment: Environment
    low: float
    high: float
    values: Floats  # empty if any within the bounds will do

    def start(self, rng: Stream) -> None:
        self.environment.start(rng)
        for arm in range(len(self.means)):
            self.means[arm] = self.environment.means[arm]

    def gap(self, arm: int) -> float:
        self.means[arm] = self.environment.means[arm]
        gap = 1.0 * self.environment.gap(arm)
        if not math.isfinite(gap):
            raise ValueError("the environment told a gap that is not a finite number")
        return gap

    def pull(self, arm: int, rng: Stream) -> float:
        reward, listed = 1.0 * self.environment.pull(arm, rng), len(self.values) == 0
        for value in self.values:
            listed |= reward == value
        if not (listed and self.low <= reward <= self.high and math.isfinite(reward)):
            raise ValueError("pull returned a reward that register_environment did not allow for")
        return reward
