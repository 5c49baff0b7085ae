"""What is taken to be true of a table's arms: their observed rates, or draws from a posterior.

Each kind of truth takes counts by test, arm and outcome. A table with no `group` is one test.

`Noise` says how much of the spread between the observed means is chance.

Cochran's Q sums the squared deviations of each test's arms, over the variances that they would have
if they were equal. It is then about chi-squared. Rare outcomes in small arms widen its distribution
(Haldane, 1940), and Satterthwaite's scaling allows for that.
"""

import math
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from pydantic import TypeAdapter
from scipy import special

from bandit_sim.base import limits
from bandit_sim.base.arrays import Floats, Ints, alpha_beta
from bandit_sim.base.settings import mistake
from bandit_sim.engine.arena import constant
from bandit_sim.environments.denoised import UnderMixture, UnderTwoLevels
from bandit_sim.environments.drawn import (
    DirichletProbabilities,
    FixedProbabilities,
    TrueProbabilities,
)
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.priors.forms import Prior, as_mixture, model_of, parameters
from bandit_sim.posteriors.priors.of_tables import LearntPrior, learn_prior
from bandit_sim.posteriors.priors.two_levels import counts_of_tests
from bandit_sim.posteriors.rewards import BINARY

_LEVEL = 0.01  # of the test that arms differ
_MOST_SHRINKAGE = 0.99


class Noise(NamedTuple):
    share: float  # of the variance between the arms of a test; NaN if there is none
    arms_look_alike: bool
    stein_strength: float  # of a prior that shrinks a typical arm as James and Stein's rule does

    @classmethod
    def of(cls, counts: Floats, groups: Ints, values: Floats) -> "Noise":
        """`counts` has a row for each arm, and `groups` the test of each."""
        counts, tests = _with_trials(counts, groups)
        pooled = np.column_stack([np.bincount(tests, column) for column in counts.T])[tests]
        return cls._against(pooled / pooled.sum(axis=1, keepdims=True), counts, tests, values)

    @classmethod
    def of_revenue(cls, counts: Floats, groups: Ints, prices: Floats) -> "Noise":
        """Arms with prices are equal if their rates times their prices are."""
        prices, (counts, tests) = prices[counts.any(axis=1)], _with_trials(counts, groups)
        sales, trials = alpha_beta(counts)[0], counts.sum(axis=1)
        revenue = np.bincount(tests, sales) / np.bincount(tests, trials / prices)
        rates = (revenue[tests] / prices).clip(0, 1 - 1e-9)
        equal = np.column_stack([1 - rates, rates])
        return cls._against(equal, counts, tests, np.outer(prices, [0, 1]))

    @classmethod
    def _against(cls, equal: Floats, counts: Floats, tests: Ints, values: Floats) -> "Noise":
        """`equal` has each arm's probabilities of the values, if its test's arms are equal."""
        if not len(counts):
            return cls(math.nan, True, 0.0)
        values = (values - values.min()) / np.ptp(values)
        trials, arms = counts.sum(axis=1), np.bincount(tests)
        means, common = (counts * values).sum(axis=1) / trials, (equal * values).sum(axis=1)
        variances, fourths = ((equal * (values - common[:, None]) ** n).sum(axis=1) for n in (2, 4))
        varies = variances > 1e-24

        within = (counts * (values - means[:, None]) ** 2).sum(axis=1) / np.maximum(trials - 1, 1)
        expected = (np.where(trials >= 2, within, variances) / trials) @ (1 - 1 / arms[tests])
        seen = ((means - (np.bincount(tests, means) / arms)[tests]) ** 2).sum()
        share = min(expected / seen, 1.0) if seen > 0 and varies.any() else math.nan

        totals, variances = np.bincount(tests, trials)[tests], np.where(varies, variances, np.inf)
        cochrans_q = (trials * (means - common) ** 2 / variances).sum()
        degrees = varies @ (1 - 1 / arms[tests])
        if not degrees:
            return cls(share, True, 0.0)
        imbalance = 1 / trials - (arms[tests] + 2 - 2 / arms[tests]) / totals
        scale = max(1 + varies @ ((fourths / variances**2 - 3) * imbalance) / (2 * degrees), 1)
        look_alike = not special.chdtrc(degrees / scale, cochrans_q / scale) < _LEVEL

        shrinkage = np.clip((degrees - 2) / max(cochrans_q, 1e-9), 0, _MOST_SHRINKAGE)
        typical_trials = varies @ (trials - trials**2 / totals) / degrees
        return cls(share, look_alike, float(f"{typical_trials * shrinkage / (1 - shrinkage):.3g}"))


def _with_trials(counts: Floats, groups: Ints) -> tuple[Floats, Ints]:
    has_trials = counts.any(axis=1)
    return counts[has_trials], np.unique(groups[has_trials], return_inverse=True)[1]


_ORDERS = 5  # a prior on amounts is worth at least this many events beside the commonest amount
_RAREST = 1e-9  # the probability that a run's arms pass the bound on their gap


class Truth(Protocol):
    def rows(self, counts: Floats) -> Floats:
        """Give what a run is handed of each arm."""

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        """Make the source of a run's true probabilities, from the source of its rows."""

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        """Bound the gap between two arms of a test."""


class ObservedRates:
    """Every run of a test has the rates that were observed."""

    def rows(self, counts: Floats) -> Floats:
        return counts / counts.sum(axis=-1, keepdims=True)

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        return rows

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        return np.ptp(self.rows(counts) @ values, axis=-1).max()


class OneLevel(NamedTuple):
    """Arms are drawn from their posterior, under a prior that a config could state."""

    prior: Any
    family: Family

    def rows(self, counts: Floats) -> Floats:
        return counts

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        components, mixed = self._components(len(rows.table)), as_mixture(self.prior)
        if mixed:
            return UnderMixture.create(rows, components, mixed.shares, mixed.shared == "arms")
        if isinstance(rows, FixedProbabilities):
            return DirichletProbabilities.create(constant(components[0] + rows.table))
        return UnderMixture.create(rows, components, np.ones(1), False)

    def _components(self, arms: int) -> Floats:
        if not (mixed := as_mixture(self.prior)):
            return parameters(self.prior, self.family, arms)[None]
        if mixed.shared == "tasks":
            raise mistake(
                "the arms of a test can share a component, but not tasks; use `arms`", "shared"
            )
        return np.array(np.broadcast_arrays(*mixed.components(self.family, arms)))

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        arms, lows, highs = counts.shape[1], [], []
        for prior in self._components(arms):
            low, high = _ends(prior + counts, values, arms)
            lows.append(low.min(axis=1))
            highs.append(high.max(axis=1))
        return (np.max(highs, axis=0) - np.min(lows, axis=0)).max()


class TwoLevels(NamedTuple):
    """A run draws the strength within a test, then the test's mean, and then its arms."""

    prior: LearntPrior

    def rows(self, counts: Floats) -> Floats:
        return counts

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        return UnderTwoLevels.create(rows, self.prior.means, self.prior.strengths)

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        tried = np.quantile(self.prior.strengths, [0, 0.1, 0.5, 1])
        return max(self._largest_gap(counts, values, strength) for strength in tried)

    def _largest_gap(self, counts: Floats, values: Floats, strength: float) -> float:
        """Try each test's mean reward at the ends of its range, and nearest the middle."""
        tests, arms, outcomes = counts.shape
        groups = np.repeat(np.arange(tests), arms)
        weighted = counts_of_tests(counts.reshape(-1, outcomes), groups, strength)
        least, most = _ends(self.prior.means + weighted, values, 1)
        gap, middle = 0.0, (values.min() + values.max()) / 2
        for mean in (least, most, np.clip(middle, least, most)):
            prior = np.zeros((tests, 1, outcomes))  # only its strength and its mean reward count
            prior[:, 0, values.argmax()] = (mean - values.min()) / np.ptp(values)
            prior[:, 0, values.argmin()] = (values.max() - mean) / np.ptp(values)
            gap = max(gap, _widest(strength * prior + counts, values))
        return gap


class Resampled(NamedTuple):
    """For amounts: the Bayesian bootstrap (Rubin, 1981), which gives new weights to an arm's own
    events. Its test's pooled events are the prior, so no amount is made up."""

    least_strength: float

    def rows(self, counts: Floats) -> Floats:
        pooled = counts.sum(axis=-2, keepdims=True)
        shares = pooled / pooled.sum(axis=-1, keepdims=True)
        unusual = np.maximum(1 - shares.max(axis=-1, keepdims=True), 1e-9)
        return counts + np.maximum(_ORDERS / unusual, self.least_strength) * shares

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        none = np.full((1, *rows.table.shape), 1 / limits.MAGNITUDE)
        return UnderMixture.create(rows, none, np.ones(1), False)

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        return _widest(self.rows(counts), values)


def _widest(concentration: Floats, values: Floats) -> float:
    """Bound the gap within a test, from Dirichlets by test and arm."""
    low, high = _ends(concentration, values, concentration.shape[1])
    return (high.max(axis=1) - low.min(axis=1)).max()


def _ends(concentration: Floats, values: Floats, arms: int) -> tuple[Floats, Floats]:
    """Bound the mean reward of Dirichlets. On a scale from 0 to 1, one of strength A and mean p
    passes x with probability below exp(-A kl(p, x)), and kl(p, x) is above (x - p)^2 / (2 max(p,
    x))."""
    strength, low, span = concentration.sum(axis=-1), values.min(), np.ptp(values)
    mean = (concentration @ (values - low) / span / strength).clip(0, 1)
    room = np.minimum(math.log(2 * arms / _RAREST) / strength, 1e6)

    def rise(p: Floats) -> Floats:
        return np.minimum(room + np.sqrt(room**2 + 2 * p * room), np.sqrt(2 * (1 - p) * room))

    ends = (mean - rise(1 - mean)).clip(0, 1), (mean + rise(mean)).clip(0, 1)
    return low + span * ends[0], low + span * ends[1]


class PosteriorTruth(NamedTuple):
    """The truth under `truth: posterior`."""

    truth: Truth
    prior: Any  # as a config gives it, or None if a config cannot
    kind: Literal["stated prior", "learnt prior", "resampled"]
    strength: float = math.nan  # of a prior that is learnt


def under_stated_prior(prior: Any, family: Family, arms: int) -> PosteriorTruth:
    model_of(prior, family, arms)  # which refuses one that does not suit these arms
    return PosteriorTruth(OneLevel(prior, family), prior, "stated prior")


def under_learnt_prior(counts: Floats, groups: Ints | None, family: Family) -> PosteriorTruth:
    """`counts` has a row for each arm, and `groups` the test of each."""
    learnt, is_grouped = learn_prior(counts, groups), groups is not None and bool(np.ptp(groups))
    setting = learnt.as_setting(family == BINARY.family, is_grouped)
    prior = None if setting is None else TypeAdapter(Prior).validate_python(setting)
    return PosteriorTruth(TwoLevels(learnt), prior, "learnt prior", learnt.strength)
