"""The prior that a table's own arms are taken to come from, where the config states none.

It is fitted by maximum marginal likelihood. Where there is no finite maximum, its limit serves.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bandit_sim import limits
from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.beta_order import alpha_beta, by_outcome
from bandit_sim.posteriors.distributions import Beta
from bandit_sim.posteriors.priors import two_levels
from bandit_sim.posteriors.priors.fitting import NoFiniteFit, fit_counts

FEWEST_ARMS = 10  # for a fit
_NONE = 1 / limits.MAGNITUDE  # stands for a concentration of 0


class Uniform(NamedTuple):
    reason: str  # why nothing was fitted


class OneLevel(NamedTuple):
    concentration: Floats

    @property
    def is_limit(self) -> bool:
        """Whether the strength tends to 0."""
        return self.concentration.max() <= _NONE


class Pooled(NamedTuple):
    """The limit as the strength grows: every arm has these probabilities."""

    shares: Floats


class TwoLevels(NamedTuple):
    means: Floats  # the Dirichlet of the tests' means
    strength: float  # within a test; if it is infinite, a test's arms are equal


FittedPrior = Uniform | OneLevel | Pooled | TwoLevels


def fit_to_table(counts: Floats, groups: Ints | None) -> FittedPrior:
    """`counts` has a row for each arm, and `groups` the test of each."""
    has_trials, occurs = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
    if has_trials.sum() < FEWEST_ARMS:
        return Uniform(f"the table has under {FEWEST_ARMS} arms to fit one to")
    pooled, counts = Pooled(counts.sum(axis=0) / counts.sum()), counts[has_trials][:, occurs]
    if occurs.sum() == 1:
        return pooled
    try:
        concentration = fit_counts(counts, "").concentration
    except NoFiniteFit as error:
        if math.isnan(error.strength):
            return Uniform("no arm of the table has two trials to fit one to")
        return pooled if error.strength else OneLevel(np.full(len(occurs), _NONE))
    if groups is not None:
        tests = np.unique(groups[has_trials], return_inverse=True)[1]
        if 1 < tests.max() + 1 < len(tests):
            means, strength = _fit_two_levels(counts, tests)
            return TwoLevels(_among(occurs, means), _rounded(strength))
    return OneLevel(_among(occurs, concentration))


def _fit_two_levels(counts: Floats, tests: Ints) -> tuple[Floats, float]:
    if counts.shape[1] == 2:
        levels = two_levels.fit_levels(counts, tests, "")
        means, strength = by_outcome(levels.means.alpha, levels.means.beta), levels.strength
    else:
        means, strength = two_levels.fit_levels_roughly(counts, tests)
    # A search stops somewhere on the plateau that leads to the limit.
    trials = counts.sum(axis=1).max()
    there, beyond = (
        two_levels.rough_log_likelihood(counts, tests, means, one)
        for one in (strength, 100 * strength)
    )
    return means, math.inf if strength > trials and beyond >= there else strength


def _among(occurs: Flags, concentration: Floats) -> Floats:
    """Put back the outcomes that never occur."""
    whole = np.full(len(occurs), _NONE)
    whole[occurs] = [*map(_rounded, concentration)]
    return whole


def _rounded(number: float) -> float:
    """Keep the digits that a search finds alike on every machine, and that the verdict prints."""
    return float(f"{number:.3g}")


def as_setting(prior: FittedPrior, is_binary: bool) -> Any:
    """Give the nearest prior that a config could state. Two levels of ratings have none."""
    if isinstance(prior, Uniform):
        return "uniform"
    if isinstance(prior, TwoLevels):
        if not is_binary:
            return None
        strength = min(prior.strength, two_levels.MOST_STRENGTH)
        return two_levels.on_a_grid(Beta(*alpha_beta(prior.means)), strength)
    if isinstance(prior, Pooled):
        prior = OneLevel(np.maximum(two_levels.MOST_STRENGTH * prior.shares, _NONE))
    row = prior.concentration
    return [*map(float, alpha_beta(row))] if is_binary else {"concentration": row.tolist()}
