"""Lift by Monte Carlo, for a Dirichlet's mean reward and for CVaR."""

import math

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.posteriors.lift.components import (
    MAY_BE_NEGATIVE,
    components_of,
    shares_a_component,
    weights_of,
)
from bandit_sim.posteriors.models import Model


class SampledLift:
    def __init__(self, model: Model, control: int, levels: Floats, draws: int, seed: int) -> None:
        self.model, self.levels, self.rng = model, levels, np.random.default_rng(seed)
        self.picked = pick_components(model, control, draws, self.rng)
        self.control = draw_worths(model, control, self.picked, self.rng)

    def row(self, arm: int) -> list[float]:
        """Give an arm's values of the fields of `Lifts`, from `lift_low` on."""
        model, draws = self.model, len(self.control)
        picked = (
            self.picked
            if shares_a_component(model)
            else pick_components(model, arm, draws, self.rng)
        )
        lift = draw_worths(model, arm, picked, self.rng) - self.control
        lift[np.abs(lift) < 1e-14 * np.abs(model.grid).max()] = 0  # two CVaRs may well be equal
        ends, error = quantiles(lift, self.levels[::2])
        relative, relative_error = np.full(3, math.nan), math.nan
        if (is_positive := self.control > 0).mean() > 1 - MAY_BE_NEGATIVE:
            ratios = lift[is_positive] / self.control[is_positive]
            relative, relative_error = quantiles(ratios, self.levels[[1, 0, 2]])
        chance = float(np.mean(model.worth.sign * lift > 0))
        smoothed = (chance * draws + 1) / (draws + 2)  # so that a share of 0 does not look certain
        return [
            *ends,
            *relative,
            chance,
            error,
            relative_error,
            math.sqrt(smoothed * (1 - smoothed) / draws),
        ]


def pick_components(model: Model, arm: int, draws: int, rng: np.random.Generator) -> Ints:
    weights = weights_of(model)[arm]
    return rng.choice(len(weights), draws, p=weights)


def draw_worths(model: Model, arm: int, picked: Ints, rng: np.random.Generator) -> Floats:
    """Draw an arm's worth, once under each of these components."""
    worths = np.empty(len(picked))
    for component, concentration in enumerate(components_of(model)[arm]):
        rows = np.flatnonzero(picked == component)
        for part in np.array_split(rows, 1 + len(rows) * len(concentration) // 2_000_000):
            shares = rng.dirichlet(concentration, len(part))
            worths[part] = (
                model.worth.cvar_of(shares, model.grid) if model.worth.cvar else shares @ model.grid
            )
    return worths


def quantiles(sample: Floats, levels: Floats) -> tuple[Floats, float]:
    """Give these quantiles, and the largest of their standard errors."""
    blur = np.sqrt(levels * (1 - levels) / len(sample))
    low, middle, high = np.quantile(sample, np.clip([levels - blur, levels, levels + blur], 0, 1))
    return middle, float((high - low).max() / 2)
