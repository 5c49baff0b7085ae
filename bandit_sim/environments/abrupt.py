"""Bernoulli arms whose means jump at given steps."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import EnvironmentSettings, Truth, World
from bandit_sim.inputs.settings import ByArm, Count, OneOrMore, Probability, mistake
from bandit_sim.posteriors.models import BINARY

STEP, PERIOD = range(2)


@compiled
class Abrupt(NamedTuple):
    means: Floats
    truth: Truth
    periods: Floats  # [period, arm]
    last_steps: Ints  # of each period; the final one has none
    now: Ints

    def start(self, rng: Stream) -> None:
        for arm in range(len(self.means)):
            self.means[arm] = self.periods[self.now[PERIOD], arm]
        self.truth.settle()

    def gap(self, arm: int) -> float:
        return self.truth.gaps[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        reward = rng.bernoulli(self.means[arm])
        self.now[STEP] += 1
        if self.now[STEP] == self.last_steps[self.now[PERIOD]]:
            self.now[PERIOD] += 1
            self.start(rng)
        return reward


class AbruptSettings(EnvironmentSettings):
    """Bernoulli arms whose means jump. Regret is against the best arm of the moment."""

    means: Annotated[list[ByArm[Probability]], Field(min_length=2)]
    """A row of means for each period."""
    changes: OneOrMore[Count]
    """The steps after which the next row applies."""

    def check(self) -> None:
        if len({len(row) for row in self.means}) > 1:
            raise mistake("every row needs the same number of arms", "means")
        if len(self.changes) != len(self.means) - 1 or self.changes != sorted(set(self.changes)):
            raise mistake(f"give {len(self.means) - 1} increasing steps, one a change", "changes")

    def build(self) -> World:
        truth = Truth.create(len(self.means[0]))
        periods, last_steps = (
            constant(np.array(self.means)),
            constant(np.array([*self.changes, -1])),
        )
        return World(Abrupt(truth.means, truth, periods, last_steps, np.zeros(2, np.int64)), BINARY)
