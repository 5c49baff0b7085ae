"""What is taken to be true of a table's arms: their observed rates, or draws from a posterior.

Each kind of truth takes counts by test, arm and outcome. A table with no `group` is one test.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from pydantic import TypeAdapter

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
from bandit_sim.posteriors.priors import of_tables
from bandit_sim.posteriors.priors.forms import Prior, as_mixture, model_of, parameters
from bandit_sim.posteriors.priors.two_levels import counts_of_tests
from bandit_sim.posteriors.rewards import BINARY

_RAREST = 1e-9  # the chance that a run's arms pass the bound on their gap


class Truth(Protocol):
    def rows(self, counts: Floats) -> Floats:
        """Give what a run is handed of each arm."""

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        """Make the source of a run's true probabilities, from the source of its rows."""

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        """Bound the gap between two arms of a test."""


class Rates(NamedTuple):
    """Every run of a test has the same rates: those observed, or else these."""

    pooled: Floats | None = None

    def rows(self, counts: Floats) -> Floats:
        if self.pooled is None:
            return counts / counts.sum(axis=-1, keepdims=True)
        return np.broadcast_to(self.pooled, counts.shape)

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
    """Each test's mean is drawn from its posterior, and then its arms."""

    means: Floats
    strength: float

    def rows(self, counts: Floats) -> Floats:
        return counts

    def probabilities(self, rows: TrueProbabilities) -> TrueProbabilities:
        return UnderTwoLevels.create(rows, self.means, self.strength)

    def largest_gap(self, counts: Floats, values: Floats) -> float:
        """Try each test's mean reward at the ends of its range, and nearest the middle."""
        if self.strength == math.inf:
            return 0.0
        tests, arms, outcomes = counts.shape
        groups = np.repeat(np.arange(tests), arms)
        weighted = counts_of_tests(counts.reshape(-1, outcomes), groups, self.strength)
        least, most = _ends(self.means + weighted, values, 1)
        gap, middle = 0.0, (values.min() + values.max()) / 2
        for mean in (least, most, np.clip(middle, least, most)):
            prior = np.zeros((tests, 1, outcomes))  # only its strength and its mean reward count
            prior[:, 0, values.argmax()] = (mean - values.min()) / np.ptp(values)
            prior[:, 0, values.argmin()] = (values.max() - mean) / np.ptp(values)
            low, high = _ends(self.strength * prior + counts, values, arms)
            gap = max(gap, (high.max(axis=1) - low.min(axis=1)).max())
        return gap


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


class Posterior(NamedTuple):
    """The truth under `truth: posterior`."""

    truth: Truth
    prior: Any  # as a config gives it, or None if a config cannot
    words: str  # a sentence that names the prior
    is_fitted: bool = False


def under_stated_prior(prior: Any, family: Family, arms: int) -> Posterior:
    model = model_of(prior, family, arms)
    name = model.describe(model.prior[0]) if len(model.prior) == 1 else "given for each arm"
    return Posterior(OneLevel(prior, family), prior, _sentence(f"the prior {name}"))


def under_fitted_prior(counts: Floats, groups: Ints | None, family: Family) -> Posterior:
    """`counts` has a row for each arm, and `groups` the test of each."""
    fit = of_tables.fit_to_table(counts, groups)
    setting = of_tables.as_setting(fit, family == BINARY.family)
    prior = None if setting is None else TypeAdapter(Prior).validate_python(setting)
    if isinstance(fit, of_tables.Uniform):
        words = _sentence(f"a uniform prior, since {fit.reason}")
        return Posterior(OneLevel(prior, family), prior, words)
    truth: Truth = OneLevel(prior, family)
    if isinstance(fit, of_tables.Pooled):
        truth, name = Rates(fit.shares), "all arms have the pooled rates"
    elif isinstance(fit, of_tables.TwoLevels):
        within = f"a test's arms lie around its mean with a strength of {fit.strength:,g} trials"
        if fit.strength == math.inf:
            within = "a test's arms are equal"
        truth, name = (
            TwoLevels(*fit),
            f"tests' means follow {_name(fit.means, family)}, and {within}",
        )
    else:
        name = "each arm has one outcome only" if fit.is_limit else _name(fit.concentration, family)
    words = _sentence(f"a prior that is fitted to it, and then taken as known: {name}")
    return Posterior(truth, prior, words, is_fitted=True)


def _name(concentration: Floats, family: Family) -> str:
    return family.describe(concentration.round(90))


def _sentence(prior: str) -> str:
    return f"Each run draws the true means from their posterior given the table, under {prior}."
