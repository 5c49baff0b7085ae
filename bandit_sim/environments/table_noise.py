"""How much of the spread between a table's observed means is chance.

Cochran's Q sums the squared deviations of each test's arms, over the variances that they would have
if they were equal. It is then about chi-squared. Rare outcomes in small arms widen its distribution
(Haldane, 1940), and Satterthwaite's scaling allows for that.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats, Ints
from bandit_sim.beta_order import alpha_beta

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
