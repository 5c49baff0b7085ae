"""Fitting a prior to counts by maximum marginal likelihood (empirical Bayes).

For a fixed strength (the sum of the concentrations) the Dirichlet-multinomial likelihood is
concave in the mean, so Newton's method finds the best mean. That leaves a search in one
dimension, which is scanned whole: its two ends are where a fit can fail to exist.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats
from bandit_sim.base.errors import InputError, RunError
from bandit_sim.base.numerics import minimum
from bandit_sim.posteriors.distributions import log_ways

FLAT_BELOW = 1.92  # gain in log-likelihood; half the 95% point of chi-squared with 1 d.f.


class NoFiniteFit(InputError):
    """`strength` is what the likelihood rises towards: 0 or infinity, or NaN if there is no such
    limit."""

    strength = math.nan


@dataclass(frozen=True)
class Fit:
    concentration: Floats
    log_likelihood: float
    gain: float  # over the log-likelihood of one pooled rate
    strengths: Floats  # the scan, and the best log-likelihood at each
    profile: Floats

    @property
    def caution(self) -> str | None:
        if self.gain >= FLAT_BELOW:
            return None
        return (
            f"the likelihood is nearly flat: the best fit beats one pooled rate by {self.gain:.2g} "
            "in log-likelihood, so the data fix the prior's mean but hardly its strength"
        )


def fit_counts(counts: Floats, name: str) -> Fit:
    """Fit a Dirichlet to rows of counts; `name` is what an error calls them."""

    def refuse(reason: str, strength: float = math.nan) -> NoFiniteFit:
        advice = "set the prior by its mean and strength, or use more data"
        error = NoFiniteFit(f"{name}: no finite fit: {reason}; {advice}")
        error.strength = strength
        return error

    counts = counts[counts.sum(axis=1) > 0]
    if len(counts) < 2 or counts.sum(axis=1).max() < 2:
        raise refuse("the likelihood is flat without two or more rows and repeated trials")
    if not counts.sum(axis=0).all():
        raise refuse("one outcome never occurs, so its concentration would be 0")
    if (np.count_nonzero(counts, axis=1) == 1).all():
        raise refuse("no row has mixed outcomes, so the likelihood rises as the strength falls", 0)
    likelihood = _Likelihood(counts)
    logs = np.arange(np.log(1e-6), np.log(1e4 * counts.sum(axis=1).max()), 0.5)
    profile = np.array([likelihood.profile(log) for log in logs])
    best = int(np.argmax(profile))
    if best == len(logs) - 1 or profile[best] < likelihood.pooled + 1e-6:
        raise refuse(
            "the rows differ no more than chance alone would make them, so the likelihood keeps "
            "rising with the strength, towards one pooled rate",
            math.inf,
        )
    starts, bounds = logs[best] + np.array([[0], [0.3]]), [(logs[best] - 0.5, logs[best] + 0.5)]
    (peak,), fall = minimum(
        lambda at: (profile[best] - likelihood.profile(at[0]), -likelihood.slope(at[0])),
        starts,
        bounds,
        tolerance=1e-9,
        has_gradient=True,
    )
    concentration, height = likelihood.best_at(np.exp(peak)), float(profile[best] - fall)
    return Fit(concentration, height, height - likelihood.pooled, np.exp(logs), profile)


class _Likelihood:
    def __init__(self, counts: Floats) -> None:
        trials = counts.sum(axis=1)
        self.outcomes = [np.unique(column, return_counts=True) for column in counts.T]
        self.trials = np.unique(trials, return_counts=True)
        self.rates = counts.sum(axis=0) / counts.sum()
        orders = special.gammaln(trials + 1).sum() - special.gammaln(counts + 1).sum()
        self.pooled = float(orders + counts.sum(axis=0) @ np.log(self.rates))

    def profile(self, log_strength: float) -> float:
        strength = np.exp(log_strength)
        pairs = zip(self.best_at(strength), self.outcomes, strict=True)
        apart = sum(rows @ log_ways(a, count) for a, (count, rows) in pairs)
        return apart - self.trials[1] @ log_ways(strength, self.trials[0])

    def slope(self, log_strength: float) -> float:
        """Of the profile. At the best mean, a change of the mean makes no difference."""
        strength, (trials, rows) = np.exp(log_strength), self.trials
        concentration = self.best_at(strength)
        together = rows @ (special.digamma(strength + trials) - special.digamma(strength))
        return concentration @ self._derivative(0, concentration) - strength * together

    def best_at(self, strength: float) -> Floats:
        concentration = strength * self.rates
        for _ in range(200):
            slope, curve = (self._derivative(order, concentration) for order in (0, 1))
            step = ((slope / curve).sum() / (1 / curve).sum() - slope) / curve
            change = np.abs(step / concentration).max()
            concentration = concentration + step / max(1, 2 * change)
            if change < 1e-7:
                break
        if not change < 1e-3:  # rounding may keep it above 1e-7
            raise RunError("the search for a prior's mean failed, so there is no fit")
        return concentration

    def _derivative(self, order: int, concentration: Floats) -> Floats:
        return np.array(
            [
                rows @ (special.polygamma(order, a + count) - special.polygamma(order, a))
                for a, (count, rows) in zip(concentration, self.outcomes, strict=True)
            ]
        )
