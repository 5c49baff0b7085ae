"""Where an agent writes each arm's chance at its next `select`.

An agent that can work those out has a method `probabilities(chances)`. It leaves the agent's
choices as they would have been, and returns False if it could not be exact this time.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import BestArmChances


@compiled
class Chances(NamedTuple):
    by_arm: Floats
    best_arm: BestArmChances  # of the agent's posterior
    is_exact: bool  # whether that is
    rng: Stream

    @classmethod
    def create(cls, best_arm: BestArmChances, is_exact: bool, rng: Stream) -> "Chances":
        return cls(np.zeros(len(best_arm.probabilities)), best_arm, is_exact, rng)

    def of_being_best(self) -> bool:
        if self.is_exact:
            self.best_arm.compute(self.rng)
            for arm in range(len(self.by_arm)):
                self.by_arm[arm] = self.best_arm.probabilities[arm]
        return self.is_exact

    def only(self, chosen: int) -> bool:
        for arm in range(len(self.by_arm)):
            self.by_arm[arm] = arm == chosen
        return True

    def among_highest(self, scores: Floats) -> bool:
        """`scores` may be `by_arm` itself."""
        best, tied = -math.inf, 0
        for score in scores:
            tied = 1 if score > best else tied + (score == best)
            best = max(best, score)
        for arm in range(len(scores)):
            self.by_arm[arm] = 1 / tied if scores[arm] == best else 0.0
        return True

    def explore(self, share: float) -> bool:
        """Spread this share of the chances evenly."""
        for arm in range(len(self.by_arm)):
            self.by_arm[arm] = (1 - share) * self.by_arm[arm] + share / len(self.by_arm)
        return True


class CountingAgent(Agent, Protocol):
    """One whose choice depends only on how often each arm has paid each reward."""

    def probabilities(self, chances: Chances) -> bool: ...

    def add(self, arm: int, reward: float, times: float) -> None:
        """Learn of a reward that was paid this many times."""
