"""A posterior that is sharper or flatter than Bayes' rule makes it (Chapelle and Li, 2011)."""

from typing import NamedTuple, cast

from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.posteriors.protocol import READING, Conjugate


@compiled
@forwarding(*READING, "state", "renew")
class Reshaped(NamedTuple):
    posterior: Conjugate
    scale: float

    def weight(self) -> float:
        return self.scale

    def update(self, arm: int, reward: float) -> None:
        self.posterior.add(arm, reward, self.scale)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, self.scale * times)


def reshaped(prior: Conjugate, divisor: float) -> Conjugate:
    """Keep the parameters at the usual ones over `divisor`. The prior's are divided already."""
    return cast(Conjugate, Reshaped(prior, 1 / divisor))
