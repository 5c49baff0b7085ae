"""The online knowledge gradient (Ryzhov, Powell and Frazier, 2012)."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.ranking import Scan
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent
from bandit_sim.posteriors.protocol import Posterior


@compiled
class KnowledgeGradient(NamedTuple):
    posterior: Posterior
    horizon: int
    top: Floats  # the two highest means; NaN when they are out of date

    def score(self, arm: int, step: int, floor: float) -> float:
        if math.isnan(self.top[0]):
            self._find_top()
        mean = self.posterior.mean(arm)
        rival = self.top[1] if mean == self.top[0] else self.top[0]
        return mean + (self.horizon - step) * self.posterior.expected_rise(arm, rival)

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)
        self.top[0] = math.nan

    def _find_top(self) -> None:
        first = second = -1e150
        for arm in range(len(self.posterior.state)):
            mean = self.posterior.mean(arm)
            first, second = max(first, mean), max(second, min(first, mean))
        self.top[0], self.top[1] = first, second


class KnowledgeGradientSettings(BayesianSettings):
    """The posterior mean, plus the steps left times the expected rise in the best mean."""

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        scorer = KnowledgeGradient(posterior, problem.horizon, np.full(2, math.nan))
        return Scan.create(scorer, problem.arms)

    def cost(self, problem: Problem) -> float:
        return 10 * problem.arms
