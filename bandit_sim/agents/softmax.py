"""Boltzmann exploration."""

import math
from collections.abc import Set
from typing import ClassVar, NamedTuple

import numpy as np

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings
from bandit_sim.agents.parts.probabilities import EXACT, ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import LEARNING, Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import Positive
from bandit_sim.engine.compiler import forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior


@agent_part
@forwarding(*LEARNING)
class Softmax(NamedTuple):
    posterior: Posterior
    open_arms: OpenArms
    temperature: float
    weights: Floats

    def select(self, rng: Stream) -> int:
        self._weigh(self.weights)
        return rng.choice(self.weights)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self._weigh(out.by_arm)
        return EXACT

    def _weigh(self, weights: Floats) -> None:
        for arm in range(len(weights)):
            is_open = self.open_arms.is_open(arm)
            weights[arm] = self.posterior.mean(arm) / self.temperature if is_open else -math.inf
        softmax(weights)


class SoftmaxSettings(BayesianSettings):
    """Pulls an arm with probability proportional to exp(posterior mean / temperature)."""

    temperature: Positive = 0.1
    """In units of reward."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR

    def compares(self) -> str:
        return "mean"

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        temperature = self.temperature / problem.model.span
        return Softmax(kit.posterior, kit.open_arms, temperature, np.zeros(problem.arms))
