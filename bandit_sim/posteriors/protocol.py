"""What an agent may ask of the posteriors of its arms."""

from typing import Protocol

from bandit_sim.arrays import Floats
from bandit_sim.engine.streams import Stream


class Posterior(Protocol):
    """One belief an arm, about its mean reward.

    Two scales besides the mean's own appear here. Both increase with the mean, so they rank arms
    alike. *Scores* are what draws are compared by: they keep apart draws that would round to the
    same mean. The *line* is unbounded, and is where the distribution function is evaluated.
    """

    @property
    def state(self) -> Floats:
        """Natural parameters by arm: the prior plus a sum over the rewards seen."""

    @property
    def weight(self) -> float:
        """How many observations one reward counts for."""

    def weighted(self, weight: float) -> "Posterior":
        """The same state with another weight, ready for the state as it now stands."""

    def update(self, arm: int, reward: float) -> None: ...

    def add(self, arm: int, reward: float, weight: float) -> None:
        """Update with any weight; a negative one takes a reward back."""

    def mean(self, arm: int) -> float: ...

    def mode(self, arm: int) -> float: ...

    def draw(self, arm: int, rng: Stream) -> float:
        """The score of a draw."""

    def score(self, mean: float) -> float: ...

    def expected_rise(self, arm: int, level: float) -> float:
        """How much one more reward is expected to raise max(the arm's mean, level)."""

    def centre(self, arm: int) -> tuple[float, float]:
        """A rough middle and spread on the line."""

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        """The lower tail, upper tail and density at a point on the line."""

    def mean_at(self, point: float) -> float:
        """The mean that a point on the line stands for."""
