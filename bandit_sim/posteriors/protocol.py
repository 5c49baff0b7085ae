"""What may be asked of the posteriors of some arms.

A posterior has one owner, the agent that it was built for, and only that agent updates it. Any
other part, such as a stopping rule, is given it as `Beliefs`, which can only be read.
"""

import math
from typing import Protocol, TypeAlias

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.streams import Stream

# The scales of an arm's mean reward. Each rises with the others, so all rank the arms alike.
# As the agent meets it: from 0 to 1 for a Beta or Dirichlet, with more the better.
Mean: TypeAlias = float
# By which draws are compared; it keeps apart those that would round to one `Mean`.
Score: TypeAlias = float
# Unbounded, for quadrature: the logit of a bounded `Mean`, or else the `Mean` itself.
Point: TypeAlias = float

# What a wrapper forwards if it changes only how a posterior learns: `Beliefs`, `OutcomeBeliefs`,
# and what the fast paths read of particular families.
READING = (
    *("watches", "arms", "mean", "mode", "variance", "sample", "draw", "score", "expected_rise"),
    *("centre", "distribution", "mean_at", "point_at"),
    *("weigh_by_mean", "weigh_by_mode", "weigh_by_draw", "with_state"),
    *("parameters", "matched", "sd", "precisions", "outcome", "concentration", "sums", "values"),
    *("log_win_bound", "propose_win"),
)


class Beliefs(Protocol):
    """One belief for each arm, about its mean reward."""

    def watches(self) -> Watches: ...

    def arms(self) -> int: ...

    def mean(self, arm: int) -> Mean: ...

    def mode(self, arm: int) -> Mean: ...

    def variance(self, arm: int) -> float: ...

    def sample(self, arm: int, rng: Stream) -> Mean: ...

    def draw(self, arm: int, rng: Stream) -> Score: ...

    def score(self, mean: Mean) -> Score: ...

    def expected_rise(self, arm: int, level: Mean) -> float:
        """How much one more reward is expected to raise max(the arm's mean, level)."""

    def centre(self, arm: int) -> tuple[float, float]:
        """A rough middle and spread, as `Point`s."""

    def distribution(self, arm: int, point: Point) -> tuple[float, float, float]:
        """The lower tail, the upper tail and the density."""

    def mean_at(self, point: Point) -> Mean:
        """The mean that a point stands for."""

    def point_at(self, mean: Mean) -> Point:
        """The point of a mean. One that is out of range gets a point that is far out."""


class OutcomeBeliefs(Beliefs, Protocol):
    """Beliefs about each outcome's probability. Each method fills in weights, of any total."""

    def weigh_by_mean(self, arm: int, weights: Floats) -> None: ...

    def weigh_by_mode(self, arm: int, weights: Floats) -> None: ...

    def weigh_by_draw(self, arm: int, weights: Floats, rng: Stream) -> None: ...


class Updatable(Beliefs, Protocol):
    def update(self, arm: int, reward: float) -> None: ...

    def add(self, arm: int, reward: float, times: float) -> None:
        """Update as if the reward were seen this many times. One that does not forget also
        takes a fraction of a time, and a Beta or Dirichlet a negative number, to take some back."""


class Posterior(Updatable, Protocol):
    def renew(self, arm: int) -> None:
        """Go back to the prior for one arm. Only a posterior made for newcomers can."""


class Conjugate(Updatable, Protocol):
    """A posterior whose parameters are the prior's plus a sum over the rewards seen."""

    @property
    def state(self) -> Floats:
        """The parameters, with a row for each arm."""

    def with_state(self, state: Floats) -> "Conjugate":
        """A plain posterior of the same family, with no wrapper."""

    def weight(self) -> float:
        """How many observations one reward counts for."""


class BetaPosterior(Conjugate, Posterior, Protocol):
    def parameters(self, arm: int) -> tuple[float, float]:
        """Alpha and beta."""


@compiled
@out_of_line
def upper_point(posterior: Beliefs, arm: int, tail: float) -> float:
    """Find the `Point` with this mass above it, by Newton's method on the log of the upper tail,
    kept within a bracket."""
    point, reach = posterior.centre(arm)
    point += reach * math.sqrt(-math.log(tail))
    low, high = -math.inf, math.inf
    for _ in range(2000):
        _, upper, density = posterior.distribution(arm, point)
        if upper > tail:
            low = point
        else:
            high = point
        if upper > 0 and density > 0:
            excess = math.log(upper / tail)
            point += excess * upper / density
            if abs(excess) < 1e-5:  # the error after this step is about its square
                break
        if high - low < 1e-15 * max(abs(low), abs(high), 1e-3):  # the mass leaps, as floats see it
            return high
        if not low < point < high:
            reach *= 2
            point = low + reach if high == math.inf else max(high - reach, (low + high) / 2)
    return point
