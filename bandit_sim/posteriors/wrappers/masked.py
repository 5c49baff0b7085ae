"""Beliefs in which an arm that a rule has dropped can no longer be best."""

from typing import NamedTuple, cast

import numpy as np

from bandit_sim.arrays import Flags
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Beliefs, Posterior

_LOWEST = -1e300


@compiled
@forwarding
class OpenArms(NamedTuple):
    posterior: Posterior
    is_open: Flags  # the rule alone writes it

    @property
    def updates_one_arm(self) -> bool:
        return False

    def mean(self, arm: int) -> float:
        return self.posterior.mean(arm) if self.is_open[arm] else _LOWEST

    def sample(self, arm: int, rng: Stream) -> float:
        return self.posterior.sample(arm, rng) if self.is_open[arm] else _LOWEST

    def draw(self, arm: int, rng: Stream) -> float:
        return self.posterior.draw(arm, rng) if self.is_open[arm] else _LOWEST

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        return self.posterior.distribution(arm, point) if self.is_open[arm] else (1.0, 0.0, 0.0)


def droppable(posterior: Posterior) -> Posterior:
    return cast(Posterior, OpenArms(posterior, np.ones(posterior.arms(), bool)))


def open_arms(beliefs: Beliefs) -> Flags:
    return beliefs.is_open if isinstance(beliefs, OpenArms) else np.ones(beliefs.arms(), bool)
