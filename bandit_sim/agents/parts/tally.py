"""Sample statistics, for agents that keep no posterior."""

from typing import NamedTuple

import numpy as np

from bandit_sim.agents.base import Problem
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled


@compiled
class Tally(NamedTuple):
    """Rewards are rescaled to [0, 1]. Unbounded ones get a noise sd of 1/2, to match."""

    pulls: Floats
    total: Floats
    low: float = 0.0
    span: float = 1.0

    @classmethod
    def create(cls, problem: Problem) -> "Tally":
        rewards, pulls, total = problem.rewards, np.zeros(problem.arms), np.zeros(problem.arms)
        if rewards.bounded:
            return cls(pulls, total, rewards.low, rewards.high - rewards.low)
        return cls(pulls, total, 0.0, 2 * rewards.family.noise)

    def rescale(self, reward: float) -> float:
        return (reward - self.low) / self.span

    def add(self, arm: int, reward: float, times: float) -> None:
        self.pulls[arm] += times
        self.total[arm] += times * self.rescale(reward)

    def mean(self, arm: int) -> float:
        return self.total[arm] / self.pulls[arm]
