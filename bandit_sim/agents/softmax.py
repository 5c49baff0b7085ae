"""Boltzmann exploration."""

from typing import NamedTuple

import numpy as np

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.special import softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Positive
from bandit_sim.posteriors.protocol import Posterior


@compiled
class Softmax(NamedTuple):
    posterior: Posterior
    temperature: float
    weights: Floats

    def select(self, rng: Stream) -> int:
        self._weigh(self.weights)
        return rng.choice(self.weights)

    def probabilities(self, chances: Chances) -> bool:
        self._weigh(chances.by_arm)
        return True

    def _weigh(self, weights: Floats) -> None:
        for arm in range(len(weights)):
            weights[arm] = self.posterior.mean(arm) / self.temperature
        softmax(weights)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)


class SoftmaxSettings(BayesianSettings):
    """Pulls an arm with probability proportional to exp(posterior mean / temperature)."""

    temperature: Positive = 0.1
    """In units of reward."""

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        return Softmax(posterior, self.temperature / problem.model.span, np.zeros(problem.arms))
