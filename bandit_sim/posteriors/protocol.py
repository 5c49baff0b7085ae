"""What may be asked of the posteriors of some arms.

A posterior has one owner, the agent that it was built for, and only that agent updates it. Any
other part, such as a stopping rule, is given it as `Beliefs`, which can only be read.
"""

from typing import Protocol, cast, runtime_checkable

from bandit_sim.arrays import Floats
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.streams import Stream


class Beliefs(Protocol):
    """One belief an arm, about its mean reward.

    Two scales besides the mean's own appear here. Both increase with the mean, so they rank arms
    alike. *Scores* are what draws are compared by: they keep apart draws that would round to the
    same mean. The *line* is unbounded, and is where the distribution function is evaluated.
    """

    @property
    def law(self) -> str:
        """The family of an arm's draws, such as "beta"."""

    def watches(self) -> Watches: ...

    def arms(self) -> int: ...

    def mean(self, arm: int) -> float: ...

    def mode(self, arm: int) -> float: ...

    def variance(self, arm: int) -> float: ...

    def sample(self, arm: int, rng: Stream) -> float:
        """A draw, on the scale of the mean."""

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

    def point_at(self, mean: float) -> float:
        """The reverse. A mean that is out of range gets a point that is far out."""


@runtime_checkable
class BestArmChances(Protocol):
    """A way to find each arm's chance of being best, and its expected loss against the best."""

    @property
    def probabilities(self) -> Floats: ...

    @property
    def losses(self) -> Floats: ...

    def compute(self, rng: Stream) -> None:
        """Fill those in."""


class Posterior(Beliefs, Protocol):
    @property
    def updates_one_arm(self) -> bool:
        """Whether an update leaves the beliefs about all other arms as they were."""

    def update(self, arm: int, reward: float) -> None: ...

    def add(self, arm: int, reward: float, times: float) -> None:
        """Update as if the reward were seen this many times."""


class Conjugate(Posterior, Protocol):
    """A posterior whose parameters are the prior's plus a sum over the rewards seen."""

    @property
    def state(self) -> Floats:
        """Those parameters, a row an arm."""

    def with_state(self, state: Floats) -> "Conjugate":
        """A plain posterior of the same family, with no wrapper."""

    def weight(self) -> float:
        """How many observations one reward counts for."""


class BetaPosterior(Conjugate, Protocol):
    def parameters(self, arm: int) -> tuple[float, float]:
        """Alpha and beta."""


def as_beta(posterior: Posterior) -> BetaPosterior:
    """For an agent whose arithmetic holds only for independent Betas."""
    if posterior.law != "beta" or not posterior.updates_one_arm:
        raise TypeError(f"expected independent Betas, not {posterior!r}")
    return cast(BetaPosterior, posterior)
