"""Normal rewards of unknown variance, with the priors of Honda and Takemura (2014).

The prior is proportional to variance^(-1 - a). After n rewards with mean m and sum of squared
deviations S, an arm's mean is m + t sqrt(S / (n v)), where t is Student's with v = n + 2a - 1
degrees of freedom. Every arm is first pulled until v is 2. Before that, its belief is flat.
"""

import math
from typing import Any, ClassVar, NamedTuple, NoReturn, cast

import numpy as np

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Flags, Floats
from bandit_sim.base.settings import mistake
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.special import logit_distribution
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.marginals import Marginals, StudentMarginals
from bandit_sim.posteriors.protocol import Conjugate

EXPONENTS = {"uniform": -0.5, "reference": 0.0, "jeffreys": 0.5}  # a, by the prior's name
COUNT, MEAN, SQUARES, DEGREES = range(4)  # columns of the state
_FLAT = 1e50  # the greatest scale, in units of the noise
_SHARP = 1e-12  # the least, in units of the noise or of the mean, whichever is larger


@compiled
class StudentArms(NamedTuple):
    """Student's t for each arm. A `Score` and a `Point` are both plain means."""

    state: Floats
    noise: float  # only to say what is flat and what is sharp

    def with_state(self, state: Floats) -> "StudentArms":
        return self._replace(state=state)

    def weight(self) -> float:
        return 1.0

    def watches(self) -> Watches:
        return {"posterior": self.state}

    def arms(self) -> int:
        return len(self.state)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        """Apply Welford's update. A window takes a reward back with `times` of -1."""
        own, deviation = self.state[arm], reward - self.state[arm, MEAN]
        own[COUNT] += times
        own[DEGREES] += times
        if own[COUNT] == 0:
            own[MEAN] = own[SQUARES] = 0.0
            return
        own[MEAN] += deviation * (times / own[COUNT])
        change = times * deviation * (reward - own[MEAN])
        is_residue = own[SQUARES] + change < -1e-12 * change
        own[SQUARES] = 0.0 if is_residue else max(own[SQUARES] + change, 0.0)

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


class StudentFamily(Family):
    name = "student"
    abilities: ClassVar[set[Ability]] = {
        *(Ability.SUMS, Ability.OF_THE_MEAN),
        Ability.DISTRIBUTION,
        *(Ability.INDEPENDENT, Ability.LOCAL_UPDATES),
    }

    def from_name(self, name: str) -> Floats:
        return np.array([0, 0, 0, 2 * EXPONENTS[name] - 1]) if name in EXPONENTS else _refuse()

    def from_beta(self, alpha: float, beta: float) -> Floats:
        _refuse()

    def from_concentrations(self, concentrations: list[float]) -> Floats:
        _refuse()

    def from_mean_and_sd(self, mean: float, sd: float) -> Floats:
        _refuse()

    def state_of(self, parameters: Floats) -> Floats:
        """All arms share one prior, since it decides how often each is pulled first."""
        return parameters if len(parameters) == 1 else _refuse()

    def first_pulls(self, prior: Floats) -> int:
        return max(round(2 - prior[:, DEGREES].min()), 0)

    def posterior_of(self, state: Floats, values: Floats) -> Conjugate:
        return cast(Conjugate, StudentArms(state, self.noise))

    def sums_of(self, counts: Floats, values: Floats) -> Floats:
        trials = counts.sum(axis=1)
        means = counts @ values / np.maximum(trials, 1e-300)
        return np.column_stack(
            [trials, means, (counts * (values - means[:, None]) ** 2).sum(axis=1)]
        )

    def after(self, prior: Floats, sums: Floats) -> Floats:
        """The statistics are each arm's count, mean and sum of squared deviations."""
        return prior + sums[:, [COUNT, MEAN, SQUARES, COUNT]]

    def mirror(self, state: Floats) -> Floats:
        return state * [1, -1, 1, 1]

    def fading(self, state: Floats) -> Flags:
        return np.arange(state.shape[-1]) != MEAN

    def marginals(self, state: Floats) -> Marginals:
        return cast(Marginals, self._shapes(state))

    def _shapes(self, state: Floats) -> StudentMarginals:
        count, mean, squares, degrees = np.moveaxis(state, -1, 0)
        least = _SHARP * np.maximum(self.noise, np.abs(mean))
        scale = np.sqrt(squares / np.maximum(count * degrees, 1)).clip(least)
        scale = np.where(degrees < 2, _FLAT * self.noise, scale)
        return StudentMarginals(np.maximum(degrees, 2), mean, scale)

    def has_mean(self, state: Floats) -> Flags:
        return state[..., COUNT] > 0

    def describe(self, state: Floats) -> str:
        degrees, mean, scale = self._shapes(state)
        return "flat" if state[DEGREES] < 2 else f"Student({degrees:.0f}, {mean:.5g}, {scale:.5g})"

    def distribution(self, state: Floats) -> Any:
        from scipy import stats

        return stats.t(*self._shapes(state))

    def traced(self, state: Floats) -> dict[str, Floats]:
        return {"degrees": self._shapes(state).degrees, "scale": self._shapes(state).scale}

    def statistics(self, state: Floats) -> dict[str, Floats]:
        names = "sample_count", "sample_mean", "squared_deviations", "degrees"
        return {name: state[..., column] for column, name in enumerate(names)}

    def is_sound(self, state: Floats) -> bool:
        count, _, squares, degrees = np.moveaxis(state, -1, 0)
        return bool(((count >= 0) & (squares >= 0) & (np.abs(count - degrees - 1) < 1.001)).all())


def _refuse() -> NoReturn:
    raise mistake(f"with `posterior: student`, choose from {', '.join(EXPONENTS)}")
