"""Normal rewards of unknown variance, with the priors of Honda and Takemura (2014).

The prior is proportional to variance^(-1 - a). After n rewards with mean m and sum of squared
deviations S, an arm's mean is m + t sqrt(S / (n v)), where t is Student's with v = n + 2a - 1
degrees of freedom. Every arm is first pulled until v is 2. Before that, its belief is flat.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, cast

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.special import logit_distribution
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.marginals import Marginals, StudentMarginals
from bandit_sim.posteriors.models import Family, Model
from bandit_sim.posteriors.protocol import Conjugate

EXPONENTS = {"uniform": -0.5, "reference": 0.0, "jeffreys": 0.5}  # a, by the prior's name
COUNT, MEAN, SQUARES, DEGREES = range(4)  # columns of the state
_FLAT = 1e50  # the greatest scale, in units of the noise
_SHARP = 1e-12  # the least, in units of the noise or of the mean, whichever is larger


@compiled
class StudentArms(NamedTuple):
    """Scores and points on the line are plain means."""

    state: Floats
    noise: float  # only to say what is flat and what is sharp

    @property
    def law(self) -> str:
        return "student"

    @property
    def updates_one_arm(self) -> bool:
        return True

    def watches(self) -> Watches:
        return {"posterior": self.state}

    def arms(self) -> int:
        return len(self.state)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        """Welford's update."""
        own, deviation = self.state[arm], reward - self.state[arm, MEAN]
        own[COUNT] += times
        own[DEGREES] += times
        own[MEAN] += deviation * (times / own[COUNT])
        own[SQUARES] += times * deviation * (reward - own[MEAN])

    def mean(self, arm: int) -> float:
        return self.state[arm, MEAN]

    def mode(self, arm: int) -> float:
        return self.mean(arm)

    def _shape(self, arm: int) -> tuple[float, float]:
        """The degrees of freedom and the scale."""
        own = self.state[arm]
        if own[DEGREES] < 2:
            return 2.0, _FLAT * self.noise
        scale = math.sqrt(own[SQUARES] / (own[COUNT] * own[DEGREES]))
        return own[DEGREES], max(scale, _SHARP * max(self.noise, abs(own[MEAN])))

    def variance(self, arm: int) -> float:
        degrees, scale = self._shape(arm)
        return scale * scale * degrees / (degrees - 2) if degrees > 2 else math.inf

    def draw(self, arm: int, rng: Stream) -> float:
        degrees, scale = self._shape(arm)
        t = rng.normal() * math.sqrt(degrees / 2 / rng.large_gamma(degrees / 2))
        return self.mean(arm) + scale * t

    def sample(self, arm: int, rng: Stream) -> float:
        return self.draw(arm, rng)

    def score(self, mean: float) -> float:
        return mean

    def centre(self, arm: int) -> tuple[float, float]:
        return self.mean(arm), self._shape(arm)[1]

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        """t is sqrt(v) sinh(z / 2), where z is the logit of a Beta(v / 2, v / 2)."""
        degrees, scale = self._shape(arm)
        unit = scale * math.sqrt(degrees)
        ratio = (point - self.mean(arm)) / unit
        lower, upper, density = logit_distribution(degrees / 2, degrees / 2, 2 * math.asinh(ratio))
        return lower, upper, 2 * density / (unit * math.hypot(1.0, ratio))

    def mean_at(self, point: float) -> float:
        return point

    def point_at(self, mean: float) -> float:
        return mean


@dataclass(frozen=True)
class StudentModel(Model):
    @classmethod
    def named(cls, family: Family, prior: str) -> Self:
        return cls(family, np.arange(2.0), np.array([[0, 0, 0, 2 * EXPONENTS[prior] - 1]]))

    @property
    def kind(self) -> str:
        return "an unknown variance"

    @property
    def first_pulls(self) -> int:
        return round(2 - self.prior[0, DEGREES])

    def mirror(self, state: Floats) -> Floats:
        return state * [1, self.worth.sign, 1, 1]

    def posterior_of(self, state: Floats) -> Conjugate:
        return cast(Conjugate, StudentArms(state, self.family.noise))

    def after(self, sums: Floats) -> Self:
        """For a prior, and rows of each arm's count, mean and sum of squared deviations."""
        return replace(self, prior=self.prior + sums[:, [COUNT, MEAN, SQUARES, COUNT]])

    def marginals(self, state: Floats) -> Marginals:
        count, mean, squares, degrees = np.moveaxis(state, -1, 0)
        least = _SHARP * np.maximum(self.family.noise, np.abs(mean))
        scale = np.sqrt(squares / np.maximum(count * degrees, 1)).clip(least)
        scale = np.where(degrees < 2, _FLAT * self.family.noise, scale)
        return cast(Marginals, StudentMarginals(np.maximum(degrees, 2), mean, scale))

    def _numbers(self, state: Floats) -> StudentMarginals:
        return cast(StudentMarginals, self.marginals(state))

    def name(self, state: Floats) -> str:
        degrees, mean, scale = self._numbers(state)
        return "flat" if state[DEGREES] < 2 else f"Student({degrees:.0f}, {mean:.5g}, {scale:.5g})"

    def distribution(self, state: Floats) -> Any:
        from scipy import stats

        return stats.t(*self._numbers(state))

    def parameters(self, state: Floats) -> dict[str, Floats]:
        return {"degrees": self._numbers(state).degrees, "scale": self._numbers(state).scale}
