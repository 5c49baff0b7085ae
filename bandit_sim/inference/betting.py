"""Showing that a mean is above 0 by betting on it (Waudby-Smith and Ramdas, 2024).

A gambler stakes a fixed share of their wealth on each difference, which is at least -bound. If the
true mean is 0 or less the game is no better than fair, so by Ville's inequality the wealth *ever*
reaches 1 / error with chance at most `error`. That holds for any number of runs, however skewed
they are, and however often one looks. The wealth is split among seven shares.
"""

import math

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats
from bandit_sim.numerics import normal_quantile

_SHARES = np.array([0.99, 1 / 2, 1 / 4, 1 / 10, 1 / 30, 1 / 100, 1 / 1000])
# The bound is mostly far beyond any difference that is seen, and the boldest bet then does best.
_LOG_WEIGHTS = np.log([1 / 2, *[1 / 12] * 6])
_POWER = 0.8
_STAKES = 2.0 ** np.arange(-5, 19)  # times the difference over the bound; the bolder can go bust
_UNSEEN_SHARE = 0.2  # of the error, for runs that are not rare and yet were never seen


def _log_gains(differences: Floats, bound: float) -> tuple[Floats, Floats]:
    """Give the mean and the standard deviation of the growth in log wealth, for each share."""
    scaled = differences / bound
    growths = (np.log1p(share * scaled) for share in _SHARES)
    mean, sd = np.transpose([(growth.mean(), growth.std()) for growth in growths])
    return mean, sd


def is_positive(differences: Floats, bound: float, error: float) -> bool:
    if not differences.sum() > 0:
        return False
    mean, _ = _log_gains(differences, bound)
    return special.logsumexp(_LOG_WEIGHTS + len(differences) * mean) >= -math.log(error)


def runs_needed(differences: Floats, bound: float, error: float) -> float:
    """Estimate the runs that give `is_positive` an 80% chance, if further runs are like these."""
    if not differences.sum() > 0:
        return math.inf
    mean, sd = _log_gains(differences, bound)
    goal, luck = (-math.log(error) - _LOG_WEIGHTS)[mean > 0], normal_quantile(_POWER) * sd[mean > 0]
    mean = mean[mean > 0]
    roots = (luck + np.sqrt(luck**2 + 4 * mean * goal)) / (2 * mean)
    return float(roots.min(initial=math.inf) ** 2)


def is_positive_barring_rare_runs(differences: Floats, bound: float, error: float) -> bool:
    """Show that the mean is above 0 once the lowest 1 / N of runs are left out, where N is
    `rarity` of the number of runs. That number must not depend on the differences.

    Let q be the point with that share below it. If the claim is false, max(difference, q) has a
    mean of 0 or less, so any stake that survives a loss of q makes a game no better than fair. A
    bolder stake goes bust at the first run at or below q, and N is such that there is one but for
    a small chance. So wealth is split among stakes of all sizes, and those that go bust count 0.
    """
    if not differences.sum() > 0 or rarity(len(differences), error) < 2:
        return False
    scaled = differences / bound
    logs = [np.log1p(stake * scaled).sum() for stake in _STAKES if stake * scaled.min() > -1]
    return special.logsumexp(logs) >= math.log(len(_STAKES) / ((1 - _UNSEEN_SHARE) * error))


def rarity(runs: int, error: float) -> int:
    """Give an N such that so many runs almost surely include one of any kind that comes 1 in N."""
    return int(runs / -math.log(_UNSEEN_SHARE * error))
