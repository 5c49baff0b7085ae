"""An agent and an environment of your own. Without @compiled they run as plain Python."""

from typing import NamedTuple

import numpy as np

from bandit_sim import compiled, register_agent, register_environment


@register_agent("stay_or_switch")
@compiled
class StayOrSwitch(NamedTuple):
    """Keeps its arm until that fails `patience` times in a row, and then picks one at random."""

    arms: int
    patience: int
    state: np.ndarray  # the arm, and the failures that it has left

    @classmethod
    def create(cls, arms: int, patience: int = 1):
        return cls(arms, patience, np.zeros(2, np.int64))

    def select(self, rng):
        if self.state[1] <= 0:
            self.state[0], self.state[1] = rng.integers(self.arms), self.patience
        return self.state[0]

    def update(self, arm, reward):
        self.state[1] = self.patience if reward > 0 else self.state[1] - 1


@register_environment("tiring", values=[0, 1])
@compiled
class Tiring(NamedTuple):
    """Bernoulli arms that start at random means, and fade a little with every pull."""

    means: np.ndarray
    fade: float

    @classmethod
    def create(cls, arms: int, fade: float = 0.001):
        return cls(np.zeros(arms), fade)

    def start(self, rng):
        for arm in range(len(self.means)):
            self.means[arm] = rng.random()

    def gap(self, arm):
        return self.means.max() - self.means[arm]

    def pull(self, arm, rng):
        reward = rng.bernoulli(self.means[arm])
        self.means[arm] *= 1 - self.fade
        return reward
