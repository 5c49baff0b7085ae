"""Normal posteriors, for rewards with a known noise variance."""

import math
from typing import Any, ClassVar, NamedTuple, NoReturn

import numpy as np

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Flags, Floats
from bandit_sim.base.settings import mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.special import normal_cdf, normal_density
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.protocol import Conjugate

COUNT, TOTAL = 0, 1  # columns of the state; the prior counts as (noise / prior sd)^2 rewards
_FLAT = 1e50  # the sd of a flat prior, in noise sds; one reward leaves no trace of it
_TANGENT_FROM = 0.4  # sds


@compiled
class NormalArms(NamedTuple):
    """A Normal for each arm. A `Score` and a `Point` are both plain means."""

    state: Floats
    noise: float  # the standard deviation of a reward
    precisions: Floats  # by arm: how many such rewards one of its own counts for

    def with_state(self, state: Floats) -> "NormalArms":
        return self._replace(state=state)

    def watches(self) -> Watches:
        return {"posterior": self.state}

    def arms(self) -> int:
        return len(self.state)

    def weight(self) -> float:
        return 1.0

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.state[arm, COUNT] += times * self.precisions[arm]
        self.state[arm, TOTAL] += times * self.precisions[arm] * reward
        if times < 0 and self.state[arm, COUNT] < self.precisions[arm] / 2:
            # A window has taken back the last reward. A flat prior would magnify any residue.
            self.state[arm, COUNT] = self.state[arm, TOTAL] = 0.0

    def mean(self, arm: int) -> float:
        return self.state[arm, TOTAL] / self.state[arm, COUNT]

    def mode(self, arm: int) -> float:
        return self.mean(arm)

    def sd(self, arm: int) -> float:
        return self.noise / math.sqrt(self.state[arm, COUNT])

    def variance(self, arm: int) -> float:
        return self.sd(arm) ** 2

    def parameters(self, arm: int) -> tuple[float, float]:
        return self.mean(arm), self.sd(arm)

    def sample(self, arm: int, rng: Stream) -> float:
        return self.draw(arm, rng)

    def draw(self, arm: int, rng: Stream) -> float:
        return self.mean(arm) + self.sd(arm) * rng.normal()

    def score(self, mean: float) -> float:
        return mean

    def expected_rise(self, arm: int, level: float) -> float:
        move = self.sd(arm) / math.sqrt(self.state[arm, COUNT] / self.precisions[arm] + 1)
        z = -abs(self.mean(arm) - level) / move
        return move * (z * normal_cdf(z) + normal_density(z))

    def centre(self, arm: int) -> tuple[float, float]:
        return self.mean(arm), self.sd(arm)

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        z = (point - self.mean(arm)) / self.sd(arm)
        return normal_cdf(z), normal_cdf(-z), normal_density(z) / self.sd(arm)

    def mean_at(self, point: float) -> float:
        return point

    def point_at(self, mean: float) -> float:
        return mean

    def _lead(self, arm: int, leader: int) -> tuple[float, float]:
        """The leader's lead in units of the sd of the difference of their draws, and that sd."""
        spread = math.hypot(self.sd(arm), self.sd(leader))
        return (self.mean(leader) - self.mean(arm)) / spread, spread

    def log_win_bound(self, arm: int, leader: int) -> float:
        """The log of a bound on the probability that `arm` draws higher than `leader`: the mass of
        the tangent exponential to the density of their difference, where that is below 1."""
        z, _ = self._lead(arm, leader)
        return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi)) if z > _TANGENT_FROM else 0.0

    def propose_win(self, arm: int, leader: int, rng: Stream) -> float:
        """With probability P(it beats the leader) / bound, give its score in that event, or else
        NaN."""
        z, spread = self._lead(arm, leader)
        if z > _TANGENT_FROM:
            excess = rng.exponential() / z
            wins = excess * excess / 2 < rng.exponential()
        else:
            excess = rng.normal() - z
            wins = excess > 0
        share = self.sd(arm) / spread
        standard = share * (z + excess) + self.sd(leader) / spread * rng.normal()
        return self.mean(arm) + self.sd(arm) * standard if wins else math.nan


class NormalFamily(Family):
    """A prior's parameters are its mean and sd."""

    name = "normal"
    abilities: ClassVar[set[Ability]] = {
        *(Ability.CONJUGATE, Ability.SUMS, Ability.OF_THE_MEAN),
        Ability.DISTRIBUTION,
        *(Ability.INDEPENDENT, Ability.LOCAL_UPDATES, Ability.TAIL_BOUNDS),
        Ability.DISTANCE,
    }

    def from_name(self, name: str) -> Floats:
        if name == "reference":
            raise mistake("`reference` is for `posterior: student`")
        return _refuse() if name == "laplace" else np.array([0.0, _FLAT * self.noise])

    def from_beta(self, alpha: float, beta: float) -> Floats:
        _refuse()

    def from_concentrations(self, concentrations: list[float]) -> Floats:
        _refuse()

    def from_mean_and_sd(self, mean: float, sd: float) -> Floats:
        return np.array([mean, sd])

    def state_of(self, parameters: Floats) -> Floats:
        count = np.clip(self.noise / parameters[:, 1], 1 / _FLAT, _FLAT) ** 2
        return np.column_stack([count, count * parameters[:, 0]])

    def posterior_of(self, state: Floats, values: Floats) -> Conjugate:
        precisions = (self.noise / np.array(self.noises or [self.noise] * len(state))) ** 2
        return NormalArms(state, self.noise, constant(precisions))

    def sums_of(self, counts: Floats, values: Floats) -> Floats:
        return np.column_stack([counts.sum(axis=1), counts @ values])

    def mirror(self, state: Floats) -> Floats:
        return state * [1, -1]

    def marginals(self, state: Floats) -> Marginals:
        count = state[..., COUNT]
        return Marginals(state[..., TOTAL] / count, self.noise / np.sqrt(count))

    def draw_means(self, state: Floats, rng: np.random.Generator) -> Floats:
        return rng.normal(*self.marginals(state)[:2])

    def has_mean(self, state: Floats) -> Flags:
        return state[..., COUNT] > 1e-90

    def describe(self, state: Floats) -> str:
        return self._notation(self.marginals(state)[:2]) if self.has_mean(state) else "flat"

    def distribution(self, state: Floats) -> Any:
        from scipy import stats

        return stats.norm(*self.marginals(state)[:2])

    def traced(self, state: Floats) -> dict[str, Floats]:
        return {"sd": self.marginals(state).b}

    def statistics(self, state: Floats) -> dict[str, Floats]:
        return {"posterior_count": state[..., COUNT], "posterior_total": state[..., TOTAL]}

    def is_sound(self, state: Floats) -> bool:
        return bool((state[..., COUNT] > 0).all())


def _refuse() -> NoReturn:
    raise mistake("the posterior here is a Normal; write the prior as {mean: ..., sd: ...}")
