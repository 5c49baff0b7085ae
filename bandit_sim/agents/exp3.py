"""Exp3 (Auer, Cesa-Bianchi, Freund and Schapire, 2002)."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from bandit_sim.agents.base import AgentSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.special import softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Probability
from bandit_sim.posteriors.protocol import Posterior


@compiled
class Exp3(NamedTuple):
    tally: Tally
    gamma: float
    log_weights: Floats
    chances: Floats
    chance_when_pulled: Floats  # at the arm's latest pull, which matters if feedback is late

    def select(self, rng: Stream) -> int:
        arms = len(self.chances)
        self._weigh(self.chances)
        arm = rng.integers(arms) if rng.random() < self.gamma else rng.choice(self.chances)
        self.chance_when_pulled[arm] = (1 - self.gamma) * self.chances[arm] + self.gamma / arms
        return arm

    def probabilities(self, chances: Chances) -> bool:
        self._weigh(chances.by_arm)
        return chances.explore(self.gamma)

    def _weigh(self, weights: Floats) -> None:
        for arm in range(len(weights)):
            weights[arm] = self.log_weights[arm]
        softmax(weights)

    def update(self, arm: int, reward: float) -> None:
        estimate = self.tally.rescale(reward) / self.chance_when_pulled[arm]
        self.log_weights[arm] += self.gamma * estimate / len(self.chances)


class Exp3Settings(AgentSettings):
    """Exponential weights on importance-weighted rewards, mixed with uniform exploration."""

    gamma: Probability | None = None
    """The share of exploration. By default min(1, sqrt(K ln K / ((e - 1) horizon)))."""

    needs_bounds: ClassVar[bool] = True

    def path_matters(self) -> str:
        return "weighs each reward by the chance that it then had"

    def plans_for_horizon(self, problem: Problem) -> bool:
        return self.gamma is None

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        arms = problem.arms
        tuned = min(1.0, math.sqrt(arms * math.log(arms) / ((math.e - 1) * problem.horizon)))
        gamma = tuned if self.gamma is None else self.gamma
        even = np.full(arms, 1 / arms)
        return Exp3(Tally.create(problem), gamma, np.zeros(arms), np.zeros(arms), even)
