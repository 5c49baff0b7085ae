"""Each arm against a control: the difference, the ratio, and the probability of beating it.

All three follow from the probability that a X - b Y is at most d, which quadrature gives for a
Beta, a Normal or a Student. Ratings and CVaRs are sampled.
"""

import math
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.posteriors.best_arm.summary import default_draws
from bandit_sim.posteriors.mixture_model import components_of, shares_a_component, weights_of
from bandit_sim.posteriors.models import Model

# If the control is worth 0 or less with this probability, a lift relative to it means nothing.
MAY_BE_NEGATIVE = 1e-3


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

    def probability_below(self, own: float, other: "_Belief", theirs: float, limit: float) -> float:
        """Give the probability that own * X - theirs * Y is at most the limit, for positive
        factors.

        The integral is over the quantiles of the narrower term, so that the other's distribution
        function changes slowly. It covers only the stretch where that is neither 0 nor 1.
        """
        if own * self.width > theirs * other.width:
            return 1 - other.probability_below(theirs, self, own, -limit)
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
            terms = (w * x.probability_below(own, y, ratio * theirs, limit) for w, x, y in pairs)
            return sum(terms) / sum(weight for weight, _, _ in pairs)

        least = min(own * x.nodes[0] - theirs * y.nodes[-1] for _, x, y in pairs)
        most = max(own * x.nodes[-1] - theirs * y.nodes[0] for _, x, y in pairs)
        unit = min(max(own * x.width, theirs * y.width) for _, x, y in pairs)
        lift = [
            _root(lambda limit: below(1.0, limit), level, least, most, unit)
            for level in self.levels[::2]
        ]
        relative = [self._ratio(pairs, own, theirs, level) - 1 for level in self.levels[[1, 0, 2]]]
        probability = below(1.0, 0.0)
        return [
            *lift,
            *relative,
            probability if self.model.worth.lowest else 1 - probability,
            0,
            0,
            0,
        ]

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
                w * x.probability_below(own, y if sign > 0 else y.mirrored, factor, 0.0)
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
        probability = float(np.mean(model.worth.sign * lift > 0))
        smoothed = (probability * draws + 1) / (
            draws + 2
        )  # so that a share of 0 does not look certain
        return [
            *ends,
            *relative,
            probability,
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


class Lifts(NamedTuple):
    """Each field has a value for each arm. A standard error is the largest of those of its
    estimate and its interval's ends, and 0 for quadrature."""

    lift: Floats
    lift_low: Floats
    lift_high: Floats
    relative_lift: Floats  # the median of the lift over the control's worth
    relative_lift_low: Floats
    relative_lift_high: Floats
    prob_beats_control: Floats
    lift_se: Floats
    relative_lift_se: Floats
    prob_beats_control_se: Floats


def lifts(model: Model, control: int, mass: float, draws: int | None, seed: int) -> Lifts:
    """Compare the arms whose beliefs are the rows of `model.prior` with one of them."""
    levels, worths = np.array([1 - mass, 1, 1 + mass]) / 2, model.worths(model.prior)
    compare: SampledLift | IntegratedLift
    if len(model.grid) > 2 or model.worth.cvar:
        compare = SampledLift(model, control, levels, draws or default_draws(model), seed)
    else:
        compare = IntegratedLift(model, control, levels)
    own = [0.0] * 5 + [math.nan] + [0.0] * 3
    rows = [own if arm == control else compare.row(arm) for arm in range(len(worths))]
    return Lifts(worths - worths[control], *np.transpose(rows))


def worth_intervals(model: Model, mass: float, draws: int | None, seed: int) -> dict[str, Floats]:
    """Give the ends of a central interval of each arm's CVaR or its rate times its price."""
    levels, arms = np.array([1 - mass, 1 + mass]) / 2, len(model.prior)
    if model.worth.cvar:
        rng, count = np.random.default_rng(seed), draws or default_draws(model)
        found = [
            quantiles(draw_worths(model, arm, pick_components(model, arm, count, rng), rng), levels)
            for arm in range(arms)
        ]
        ends, errors = np.array([one[0] for one in found]).T, np.array([one[1] for one in found])
    else:
        beliefs, errors = model.marginals(model.prior), np.zeros(arms)
        ends = np.array([beliefs.quantile(level) for level in levels]) * model.worth.prices
    return {"worth_low": ends[0], "worth_high": ends[1], "worth_se": errors}
