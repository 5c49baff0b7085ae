"""Beliefs in which a closed arm can no longer be best."""

from typing import NamedTuple

from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import CLOSED_SCORE, OpenArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Beliefs


@compiled
@forwarding("arms", "variance", "centre", "mean_at", "point_at")
class Masked(NamedTuple):
    beliefs: Beliefs
    open_arms: OpenArms

    def mean(self, arm: int) -> float:
        return self.beliefs.mean(arm) if self.open_arms.is_open(arm) else CLOSED_SCORE

    def sample(self, arm: int, rng: Stream) -> float:
        return self.beliefs.sample(arm, rng) if self.open_arms.is_open(arm) else CLOSED_SCORE

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        if self.open_arms.is_open(arm):
            return self.beliefs.distribution(arm, point)
        return 1.0, 0.0, 0.0
