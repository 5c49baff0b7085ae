"""What is taken to be true of a table's arms: their observed rates, or draws from a posterior.

Each kind of truth takes counts by test, arm and outcome. A table with no `group` is one test.
"""

import math
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from pydantic import TypeAdapter

from bandit_sim import limits
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.environments.denoised import UnderMixture, UnderTwoLevels
from bandit_sim.environments.drawn import (
    DirichletProbabilities,
    FixedProbabilities,
    TrueProbabilities,
)
from bandit_sim.inputs.settings import mistake
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.priors.forms import Prior, as_mixture, model_of, parameters
from bandit_sim.posteriors.priors.of_tables import LearntPrior, learn_prior
from bandit_sim.posteriors.priors.two_levels import counts_of_tests
from bandit_sim.posteriors.rewards import BINARY

_ORDERS = 5  # a prior on amounts is worth at least this many events beside the commonest amount
_RAREST = 1e-9  # the chance that a run's arms pass the bound on their gap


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
    passes x with chance below exp(-A kl(p, x)), and kl(p, x) is above (x - p)^2 / (2 max(p, x))."""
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
