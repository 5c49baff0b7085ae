"""Rewards of 0 or 1."""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from bandit_sim.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import (
    Chances,
    DirichletChances,
    DrawableSettings,
    FixedChances,
    Truth,
    World,
)
from bandit_sim.inputs.settings import ByArm, Probability
from bandit_sim.posteriors.models import BINARY


@compiled
class Bernoulli(NamedTuple):
    means: Floats
    truth: Truth
    chances: Chances

    @classmethod
    def create(cls, chances: Chances) -> "Bernoulli":
        truth = Truth.create(len(chances.table))
        return cls(truth.means, truth, chances)

    def start(self, rng: Stream) -> None:
        self.chances.draw(rng)
        for arm in range(len(self.means)):
            self.means[arm] = self.chances.table[arm, 1]
        self.truth.settle()

    def gap(self, arm: int) -> float:
        return self.truth.gaps[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        return rng.bernoulli(self.means[arm])


class RateSettings(DrawableSettings):
    means: ByArm[Probability] | None = None
    """Each arm's mean reward."""

    def check(self) -> None:
        self.check_listed("means")

    def bernoulli(self) -> Bernoulli:
        if self.means is None:
            return Bernoulli.create(DirichletChances.create(self.prior_by_arm(BINARY.family)))
        means = np.array(self.means)
        return Bernoulli.create(FixedChances(constant(np.column_stack([1 - means, means]))))


class BernoulliSettings(RateSettings):
    """Each arm pays 1 with a probability equal to its mean, and otherwise 0."""

    def build(self) -> World:
        return bernoulli_world(self.bernoulli())


def bernoulli_world(environment: Bernoulli, labels: tuple[str, ...] = ()) -> World:
    if not isinstance(environment.chances, FixedChances):
        return World(environment, BINARY, redrawn=True)
    means = environment.chances.table[:, 1]
    best = means.max()
    worse = means[means < best * (1 - 1e-6)]
    divergence = rel_entr(worse, best) + rel_entr(1 - worse, 1 - best)
    bound = float(((best - worse) / np.maximum(divergence, 1e-300)).sum())
    return World(environment, BINARY, labels=labels, lai_robbins=bound)
