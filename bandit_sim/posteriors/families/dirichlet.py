"""Dirichlet posteriors, for rewards on a fixed grid of values."""

import math
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np

from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats, alpha_beta
from bandit_sim.engine.compiler import compiled, native, out_of_line
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.special import expit, logit_distribution, logit_of
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.distributions import Dirichlet
from bandit_sim.posteriors.families.base import OutcomeFamily
from bandit_sim.posteriors.families.beta import logit_centre
from bandit_sim.posteriors.families.dirichlet_mean import (
    distribution_near,
    gamma_sum,
    mean_distribution,
)
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.protocol import Conjugate, upper_point

_CAREFUL_BELOW = 0.5  # concentration; at 0.5, two draws round to one value with probability 1e-16
_CAREFUL_ABOVE = 1e9  # a draw then lies within about 1e-9 of one value
_NEAR = 1e-7  # distance from a grid value within which a careful score is stretched
_LEAST_SIZE = 1 / 300  # of a stretched distance: no concentration puts any mass closer
_REACH = 0.01  # and a careful point, as a share of the gap to the next value


def _needs_care(state: Floats) -> bool:
    return bool(state.min() < _CAREFUL_BELOW or state.max() > _CAREFUL_ABOVE)


@compiled
def _stretched(depth: float) -> float:
    """Give the distance that stands for exp(-depth), where both are below 1."""
    return 1 / (1 + math.log1p(depth))


@compiled
def _depth(stretched: float) -> float:
    return math.expm1(1 / max(stretched, _LEAST_SIZE) - 1)


@compiled
class DirichletArms(NamedTuple):
    """An arm's mean reward is the sum of values[j] * p[j], with p from its Dirichlet.

    A `Point` is the logit of that mean. Extreme concentrations put much of the mass closer to a
    value than floats can tell, so scores and points are then stretched around the values.
    """

    state: Floats  # concentrations
    values: Floats  # increasing, from 0 to 1
    careful: bool  # whether concentrations are so extreme that draws would round onto the grid
    scratch: Floats

    @classmethod
    def create(cls, state: Floats, values: Floats) -> "DirichletArms":
        return cls(state, values, _needs_care(state), np.zeros(len(values)))

    def with_state(self, state: Floats) -> "DirichletArms":
        return self.create(state, self.values)

    def watches(self) -> Watches:
        return {"posterior": self.state}

    def arms(self) -> int:
        return len(self.state)

    def weight(self) -> float:
        return 1.0

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.state[arm, self.outcome(reward)] += times

    def outcome(self, reward: float) -> int:
        index = 0
        for value in self.values:
            index += reward > value
        return index

    def concentration(self, arm: int, outcome: int) -> float:
        return self.state[arm, outcome]

    def sums(self, arm: int, discount: float) -> tuple[float, float]:
        """The sum of the concentrations, each less `discount`, with and without the values."""
        weighted = total = 0.0
        for outcome in range(len(self.values)):
            share = max(self.state[arm, outcome] - discount, 0.0)
            weighted += share * self.values[outcome]
            total += share
        return weighted, total

    def mean(self, arm: int) -> float:
        weighted, total = self.sums(arm, 0.0)
        return weighted / total

    def mode(self, arm: int) -> float:
        weighted, total = self.sums(arm, 1.0)
        return weighted / total if total > 0 else self.mean(arm)

    def weigh_by_mean(self, arm: int, weights: Floats) -> None:
        for outcome in range(len(weights)):
            weights[outcome] = self.state[arm, outcome]

    def weigh_by_mode(self, arm: int, weights: Floats) -> None:
        discount = 1.0 if self.sums(arm, 1.0)[1] > 0 else 0.0
        for outcome in range(len(weights)):
            weights[outcome] = max(self.state[arm, outcome] - discount, 0.0)

    def weigh_by_draw(self, arm: int, weights: Floats, rng: Stream) -> None:
        rng.dirichlet(self.state[arm], weights)

    def variance(self, arm: int) -> float:
        a, b = self.matched(arm)
        return a / (a + b) * (b / (a + b)) / (a + b + 1)

    def sample(self, arm: int, rng: Stream) -> float:
        return min(max(self.draw(arm, rng), 0.0), 1.0)

    def draw(self, arm: int, rng: Stream) -> float:
        if self.careful:
            return self._careful_draw(arm, rng)
        weighted = total = 0.0
        for outcome in range(len(self.values)):
            gamma = rng.gamma(self.state[arm, outcome])
            weighted += gamma * self.values[outcome]
            total += gamma
        return weighted / total

    @out_of_line
    def _careful_draw(self, arm: int, rng: Stream) -> float:
        """A draw as its likeliest value plus an offset that is kept on the log scale. An offset
        below _NEAR is mapped, in order, onto distances that a float can tell apart."""
        logs, top = self.scratch, 0
        for outcome in range(len(logs)):
            logs[outcome] = rng.log_gamma(self.state[arm, outcome])
            top = outcome if logs[outcome] > logs[top] else top
        second = -math.inf
        for outcome in range(len(logs)):
            second = second if outcome == top else max(second, logs[outcome])
        offset = total = 0.0
        for outcome in range(len(logs)):
            total += math.exp(logs[outcome] - logs[top])
            if outcome != top:
                step = self.values[outcome] - self.values[top]
                offset += step * math.exp(logs[outcome] - second)
        depth = logs[top] - second - math.log(abs(offset) / total / _NEAR)
        size = math.exp(-depth) if depth < 0 else _stretched(depth)
        return self.values[top] + math.copysign(_NEAR * size, offset)

    def score(self, mean: float) -> float:
        return mean

    def expected_rise(self, arm: int, level: float) -> float:
        weighted, total = self.sums(arm, 0.0)
        side, rise = 1 if weighted / total <= level else -1, 0.0
        for outcome in range(len(self.values)):
            after = (weighted + self.values[outcome]) / (total + 1)
            rise += self.state[arm, outcome] / total * max(side * (after - level), 0.0)
        return rise

    def matched(self, arm: int) -> tuple[float, float]:
        """Give the Beta of the same mean and variance, which is a rough guide to the shape."""
        high = low = spread = 0.0
        mean = self.mean(arm)
        for outcome in range(len(self.values)):
            share, value = self.state[arm, outcome], self.values[outcome]
            high += share * value
            low += share * (1 - value)
            spread += share * (value - mean) * (value - mean)
        total = high + low
        narrowing = high * low / (total * spread)  # 1 with two values, and more with more
        factor = narrowing + abs(narrowing - 1) / total
        return high * factor, low * factor

    def centre(self, arm: int) -> tuple[float, float]:
        a, b = self.matched(arm)
        return logit_centre(a, b)

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        if len(self.values) == 2:
            return logit_distribution(self.state[arm, 1], self.state[arm, 0], point)
        x = expit(point)
        value, reach = self._near(x)
        if not reach:
            return mean_distribution(self.state[arm], self.values, point)
        size, side = max(abs(x - value) / reach, _LEAST_SIZE), math.copysign(1.0, x - value)
        depth = _depth(size)
        lower, upper, density = distribution_near(
            self.state[arm], self.values, value, side, depth - math.log(reach)
        )
        return lower, upper, density * (1 + depth) * x * (1 - x) / (size * size * reach)

    def mean_at(self, point: float) -> float:
        x = expit(point)
        value, reach = self._near(x)
        if reach:
            x = value + math.copysign(reach * math.exp(-_depth(abs(x - value) / reach)), x - value)
        return x

    def point_at(self, mean: float) -> float:
        value, reach = self._near(mean)
        if reach and mean != value:
            size = _stretched(math.log(reach / abs(mean - value)))
            mean = value + math.copysign(reach * size, mean - value)
        return logit_of(mean)

    def _near(self, x: float) -> tuple[float, float]:
        """Give the inner value around which x is stretched, and how far that reaches, or else 0."""
        for outcome in range(1, (len(self.values) - 1) * self.careful):
            value = self.values[outcome]
            reach = _REACH * min(value - self.values[outcome - 1], self.values[outcome + 1] - value)
            if abs(x - value) < reach:
                return value, reach
        return 0.0, 0.0


class DirichletMarginals(NamedTuple):
    """The `Marginals` of Dirichlets on three or more values."""

    concentrations: Floats  # with the values along a last axis
    grid: Floats

    @property
    def support(self) -> tuple[float, float]:
        return float(self.grid[0]), float(self.grid[-1])

    def mean(self) -> Floats:
        return self.concentrations @ self.grid / self.concentrations.sum(axis=-1)

    def cdf(self, x: Floats) -> Floats:
        return self._each(_fill_cdf, (x - self.grid[0]) / np.ptp(self.grid))

    def quantile(self, level: float) -> Floats:
        if level < 0.5:  # an upper tail is found to more digits when it is the smaller
            mirrored = DirichletMarginals(self.concentrations[..., ::-1], -self.grid[::-1])
            return 0.0 - mirrored.quantile(1 - level)
        return self.grid[0] + np.ptp(self.grid) * self._each(_fill_quantiles, level)

    def _each(self, fill: Any, numbers: float | Floats) -> Floats:
        """Pair each belief with its number, as NumPy would, for `fill` to replace the number."""
        rows, numbers = np.broadcast_arrays(self.concentrations, np.asarray(numbers)[..., None])
        found, values = np.array(numbers[..., 0], float, order="C"), self.grid - self.grid[0]
        state = np.array(rows.reshape(-1, len(values)), float, order="C")
        native(fill, DirichletArms(state, values / values[-1], False, values), found.reshape(-1))
        return found[()]


def _fill_cdf(beliefs: DirichletArms, means: Floats) -> None:
    for row in range(len(means)):
        if 0 < means[row] < 1:
            means[row] = gamma_sum(beliefs.state[row], beliefs.values, means[row]).tails()[0]
        elif not math.isnan(means[row]):
            means[row] = means[row] >= 1


def _fill_quantiles(beliefs: DirichletArms, levels: Floats) -> None:
    for row in range(len(levels)):
        if 0 < levels[row] < 1:
            levels[row] = expit(upper_point(beliefs, row, 1 - levels[row]))


class DirichletFamily(OutcomeFamily):
    name = "dirichlet"
    abilities: ClassVar[set[Ability]] = {
        *(Ability.OUTCOMES, Ability.CONJUGATE, Ability.SUMS, Ability.OF_THE_MEAN),
        *(Ability.DISTRIBUTION, Ability.INDEPENDENT, Ability.LOCAL_UPDATES),
        Ability.DISTANCE,
    }

    def feature(self, prior: Floats | None = None) -> Feature:
        """The bounds on its tails do not allow for the stretched scores of careful draws."""
        if prior is None or _needs_care(prior):
            return super().feature()
        plain = super().feature()
        return replace(plain, lacks=plain.lacks - {Ability.TAIL_BOUNDS})

    def posterior_of(self, state: Floats, values: Floats) -> Conjugate:
        return DirichletArms.create(state, values)

    def marginals(self, state: Floats) -> Marginals:
        if len(self.grid) > 2:
            return cast(Marginals, DirichletMarginals(state, self.grid))
        return Marginals(*alpha_beta(state), float(self.grid[0]), float(np.ptp(self.grid)))

    def describe(self, state: Floats) -> str:
        return self._notation(state)

    def distribution(self, state: Floats) -> Any:
        return Dirichlet(state)

    def traced(self, state: Floats) -> dict[str, Floats]:
        return {f"concentration_of_{value:g}": state[..., at] for at, value in enumerate(self.grid)}

    def statistics(self, state: Floats) -> dict[str, Floats]:
        return {"concentrations": state}
