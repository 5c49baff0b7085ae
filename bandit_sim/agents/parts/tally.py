"""Sample statistics, for agents that keep no posterior."""

from typing import Annotated, NamedTuple

import numpy as np

from bandit_sim.agents.problem import Problem
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.state import STEPS, Saved


@compiled
class Tally(NamedTuple):
    """Rewards are rescaled to [0, 1]. Unbounded ones get a noise sd of 1/2, to match."""

    pulls: Annotated[Floats, Saved("pulls", high=STEPS)]
    total: Annotated[Floats, Saved("reward_totals", low=-1e300)]
    low: float = 0.0
    span: float = 1.0
    is_bounded: bool = False

    @classmethod
    def create(cls, problem: Problem) -> "Tally":
        rewards, pulls, total = problem.rewards, np.zeros(problem.arms), np.zeros(problem.arms)
        if rewards.bounded:
            return cls(pulls, total, rewards.low, rewards.high - rewards.low, True)
        return cls(pulls, total, 0.0, 2 * rewards.family.noise)

    def rescale(self, reward: float) -> float:
        return (reward - self.low) / self.span

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.pulls[arm] += times
        self.total[arm] += times * self.rescale(reward)

    def renew(self, arm: int) -> None:
        self.pulls[arm] = self.total[arm] = 0.0

    def mean(self, arm: int) -> float:
        return self.total[arm] / self.pulls[arm]

    def estimate(self, arm: int, if_untried: float) -> float:
        return self.mean(arm) if self.pulls[arm] > 0 else if_untried

    def after_loading(self, steps: int) -> None:
        is_possible = (self.total >= 0) & (self.total <= self.pulls * (1 + 1e-9))
        if self.is_bounded and not is_possible.all():
            raise ValueError("an arm's total lies outside what its pulls could pay")
