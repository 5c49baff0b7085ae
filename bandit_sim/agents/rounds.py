"""Pulling every arm in turn."""

from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.streams import Stream


@compiled
class Rounds(NamedTuple):
    """Each round is in a fresh random order, so a round cut short favours no position."""

    order: Ints
    dealt: Ints

    @classmethod
    def create(cls, arms: int) -> "Rounds":
        return cls(np.arange(arms), np.zeros(1, np.int64))

    def select(self, rng: Stream) -> int:
        place = self.dealt[0] % len(self.order)
        other = place + rng.integers(len(self.order) - place)
        self.order[place], self.order[other] = self.order[other], self.order[place]
        self.dealt[0] += 1
        return self.order[place]


@compiled
class InitialPulls(NamedTuple):
    agent: Agent
    rounds: Rounds
    steps: int

    def select(self, rng: Stream) -> int:
        first = self.rounds.dealt[0] < self.steps
        return self.rounds.select(rng) if first else self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, reward)
