"""The released, saved agents were made with these plug-ins. Attributes must keep their names."""

from typing import NamedTuple

import numpy as np

from bandit_sim import compiled, register_agent


class Follower:
    def __init__(self, arms, posterior):
        self.arms, self.posterior, self.last, self.wins = arms, posterior, None, {}

    def select(self, rng):
        if self.last is None:
            return rng.argmax([self.posterior.sample(arm, rng) for arm in range(self.arms)])
        return self.last

    def update(self, arm, reward):
        self.posterior.update(arm, reward)
        self.last = arm if reward and self.wins.get(arm, 0) % 3 else None
        self.wins[arm] = self.wins.get(arm, 0) + int(reward)


@compiled
class Counter(NamedTuple):
    totals: np.ndarray

    @classmethod
    def create(cls, arms):
        return cls(np.ones(arms))

    def select(self, rng):
        return rng.choice(self.totals / self.totals.sum())

    def update(self, arm, reward):
        self.totals[arm] += reward


def register():
    register_agent("follower")(Follower)
    register_agent("counter")(Counter)
