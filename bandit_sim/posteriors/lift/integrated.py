"""Lift by quadrature, where each belief is about one number: for a Beta, a Normal or a Student.

The difference, the ratio and the chance all follow from the chance that a X - b Y is at most d.
"""

import math
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from bandit_sim.arrays import Floats
from bandit_sim.posteriors.lift.components import (
    MAY_BE_NEGATIVE,
    components_of,
    shares_a_component,
    weights_of,
)
from bandit_sim.posteriors.models import Model

_NEGLIGIBLE = 1e-12  # weight or mass

# The tanh-sinh rule on (0, 1), which is not troubled by a density that is infinite at an end.
_STEPS = np.arange(-48, 49) / 16
_NODES = special.expit(np.pi * np.sinh(_STEPS))
_WEIGHTS = np.pi * np.cosh(_STEPS) * _NODES * (1 - _NODES) / 16


class _Mirrored(NamedTuple):
    marginal: Any

    @property
    def support(self) -> tuple[float, float]:
        return -self.marginal.support[1], -self.marginal.support[0]

    def cdf(self, x: Floats) -> Floats:
        return 1 - self.marginal.cdf(-x)

    def quantile(self, level: Floats) -> Floats:
        return -self.marginal.quantile(1 - level)


class _Belief:
    """The belief in one arm's mean reward, under one component."""

    def __init__(self, marginal: Any) -> None:
        self.marginal, self.nodes = marginal, marginal.quantile(_NODES)
        self.width = float(np.ptp(marginal.quantile(np.array([0.1, 0.9]))))

    @cached_property
    def mirrored(self) -> "_Belief":
        """The belief in minus the mean."""
        return _Belief(_Mirrored(self.marginal))

    def chance_below(self, own: float, other: "_Belief", theirs: float, limit: float) -> float:
        """Give the chance that own * X - theirs * Y is at most the limit, for positive factors.

        The integral is over the quantiles of the narrower term, so that the other's distribution
        function changes slowly. It covers only the stretch where that is neither 0 nor 1.
        """
        if own * self.width > theirs * other.width:
            return 1 - other.chance_below(theirs, self, own, -limit)
        with np.errstate(over="ignore"):
            start, stop = self.marginal.cdf(
                (theirs * np.array(other.marginal.support) + limit) / own
            )
            points = self.nodes
            if start > _NEGLIGIBLE or stop < 1 - _NEGLIGIBLE:
                points = self.marginal.quantile(start + (stop - start) * _NODES)
            above = 1 - other.marginal.cdf((own * points - limit) / theirs)
        return float(start + (stop - start) * (_WEIGHTS @ above))


class IntegratedLift:
    def __init__(self, model: Model, control: int, levels: Floats) -> None:
        self.model, self.control, self.levels = model, control, levels
        self.weights, self.states = weights_of(model), components_of(model)
        self.prices = model.worth.price_by_arm(len(model.prior))
        self.belief = cache(lambda state: _Belief(model.family.marginals(np.array(state))))
        is_negative = model.marginals(model.prior[control]).cdf(np.zeros(()))
        self.has_ratio = is_negative < MAY_BE_NEGATIVE

    def row(self, arm: int) -> list[float]:
        """Give an arm's values of the fields of `Lifts`, from `lift_low` on."""
        pairs, own, theirs = self._pairs(arm), self.prices[arm], self.prices[self.control]

        def below(ratio: float, limit: float) -> float:
            terms = (w * x.chance_below(own, y, ratio * theirs, limit) for w, x, y in pairs)
            return sum(terms) / sum(weight for weight, _, _ in pairs)

        least = min(own * x.nodes[0] - theirs * y.nodes[-1] for _, x, y in pairs)
        most = max(own * x.nodes[-1] - theirs * y.nodes[0] for _, x, y in pairs)
        unit = min(max(own * x.width, theirs * y.width) for _, x, y in pairs)
        lift = [
            _root(lambda limit: below(1.0, limit), level, least, most, unit)
            for level in self.levels[::2]
        ]
        relative = [self._ratio(pairs, own, theirs, level) - 1 for level in self.levels[[1, 0, 2]]]
        chance = below(1.0, 0.0)
        return [*lift, *relative, chance if self.model.worth.lowest else 1 - chance, 0, 0, 0]

    def _pairs(self, arm: int) -> list[Any]:
        """List the weight and the two beliefs of each pair of components that may be true."""
        own, theirs = self.weights[arm], self.weights[self.control]
        joint = np.diag(own) if shares_a_component(self.model) else np.outer(own, theirs)
        states = self.states[arm], self.states[self.control]
        return [
            (
                joint[one, other],
                self.belief(tuple(states[0][one])),
                self.belief(tuple(states[1][other])),
            )
            for one, other in np.argwhere(joint > _NEGLIGIBLE)
        ]

    def _ratio(self, pairs: list[Any], own: float, theirs: float, level: float) -> float:
        """Find a quantile of the arm's worth over the control's. It is negative if the arm may
        well be, and then the arm is compared with the control's mirror image."""
        if not self.has_ratio:
            return math.nan
        total = sum(weight for weight, _, _ in pairs)
        at_zero = sum(weight * x.marginal.cdf(np.zeros(())) for weight, x, _ in pairs) / total
        sign = 1.0 if at_zero < level else -1.0

        def below(log: float) -> float:
            factor = theirs * math.exp(sign * log)
            terms = (
                w * x.chance_below(own, y if sign > 0 else y.mirrored, factor, 0.0)
                for w, x, y in pairs
            )
            return sum(terms) / total

        return sign * math.exp(sign * _root(below, level, -230.0, 230.0, 1e-3))


def _root(cdf: Any, level: float, low: float, high: float, unit: float) -> float:
    """Find where a distribution function reaches a level, or else the nearer end."""
    if cdf(low) >= level or cdf(high) <= level:
        return low if cdf(low) >= level else high
    return optimize.brentq(
        lambda x: cdf(x) - level, low, high, xtol=1e-9 * unit + 1e-300, maxiter=2000
    )
