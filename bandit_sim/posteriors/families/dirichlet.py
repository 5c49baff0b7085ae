"""Dirichlet posteriors, for rewards on a fixed grid of values."""

import math
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats, alpha_beta
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.special import expit, logit_distribution, logit_of
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.distributions import Dirichlet
from bandit_sim.posteriors.families.base import OutcomeFamily
from bandit_sim.posteriors.families.beta import logit_centre
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.protocol import Conjugate

Number = TypeVar("Number", float, Floats)

_CAREFUL_BELOW = 0.5  # concentration; at 0.5, two draws round to one value with probability 1e-16
_CAREFUL_ABOVE = 1e9  # a draw then lies within about 1e-9 of one value
_NEAR = 1e-7  # distance from a grid value within which a careful score is stretched


def _needs_care(state: Floats) -> bool:
    return bool(state.min() < _CAREFUL_BELOW or state.max() > _CAREFUL_ABOVE)


@compiled
class DirichletArms(NamedTuple):
    """An arm's mean reward is the sum of values[j] * p[j], with p from its Dirichlet.

    That mean has no closed-form distribution. The methods that take a `Point` approximate it by the
    Beta of the same mean and variance; draws, means and modes are exact.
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
        size = math.exp(-depth) if depth < 0 else 1 / (1 + math.log1p(depth))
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
        high = low = spread = 0.0
        mean = self.mean(arm)
        for outcome in range(len(self.values)):
            share, value = self.state[arm, outcome], self.values[outcome]
            high += share * value
            low += share * (1 - value)
            spread += share * (value - mean) * (value - mean)
        return matched_beta(high, low, spread)

    def centre(self, arm: int) -> tuple[float, float]:
        a, b = self.matched(arm)
        return logit_centre(a, b)

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        a, b = self.matched(arm)
        return logit_distribution(a, b, point)

    def mean_at(self, point: float) -> float:
        return expit(point)

    def point_at(self, mean: float) -> float:
        return logit_of(mean)


@compiled
def matched_beta(high: Number, low: Number, spread: Number) -> tuple[Number, Number]:
    """The Beta with the mean and variance of a Dirichlet's mean reward, given the sums of
    concentration times value, times 1 - value, and times squared distance from the mean."""
    total = high + low
    narrowing = high * low / (total * spread)  # 1 with two values, and more with more
    factor = narrowing + abs(narrowing - 1) / total
    return high * factor, low * factor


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
        """On three or more values, these are the Betas of the same mean and variance."""
        least, span = float(self.grid[0]), float(np.ptp(self.grid))
        if len(self.grid) == 2:
            return Marginals(*alpha_beta(state), least, span)
        values = (self.grid - least) / span
        high, low = (state * values).sum(axis=-1), (state * (1 - values)).sum(axis=-1)
        spread = (state * (values - (high / (high + low))[..., None]) ** 2).sum(axis=-1)
        return Marginals(*matched_beta(high, low, spread), least, span)

    def describe(self, state: Floats) -> str:
        return self._notation(state)

    def distribution(self, state: Floats) -> Any:
        return Dirichlet(state)

    def traced(self, state: Floats) -> dict[str, Floats]:
        return {f"concentration_of_{value:g}": state[..., at] for at, value in enumerate(self.grid)}

    def statistics(self, state: Floats) -> dict[str, Floats]:
        return {"concentrations": state}
