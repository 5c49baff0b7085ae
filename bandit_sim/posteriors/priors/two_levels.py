"""Fitting two levels to tests of several arms, by maximum marginal likelihood.

A test's mean m is drawn from a Beta, and its arms' rates from Beta(m s, (1 - m) s), where s is the
strength within a test. Each test's m is integrated out on nodes around its own likely values.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats, Ints
from bandit_sim.beta_order import alpha_beta
from bandit_sim.errors import InputError
from bandit_sim.posteriors.distributions import Beta, Mixture, log_ways
from bandit_sim.posteriors.priors.fitting import Fit, fit_counts

_STEP = 0.3
_STRETCH = np.arange(-13, 14) * _STEP  # a node lies 1.5 sinh(this) sds from the centre
_MOST_STRENGTH = 1e8
_MOST_COMPONENTS, _TAIL = 100, 1e-3


@dataclass(frozen=True)
class Levels:
    means: Beta
    strength: float
    log_likelihood: float
    one_level: Fit
    tests: int

    @property
    def mixture(self) -> Mixture:
        """An approximation, with m on a grid that is even in the logit. Unless that takes too
        many, its points lie no further apart than a test's arms do."""
        ends = special.logit(self.means.interval(1 - 2 * _TAIL))
        within = 1 / math.sqrt(self.strength * self.means.mean * (1 - self.means.mean))
        count = int(np.clip(math.ceil(np.ptp(ends) / within), 12, _MOST_COMPONENTS))
        points = special.expit(np.linspace(ends[0], ends[1], 2 * count + 1))
        weights = np.diff([0, *self.means.cdf(points[2:-1:2]), 1])
        components = (
            Beta(m * self.strength, (1 - m) * self.strength) for m in points[1::2].tolist()
        )
        return Mixture(tuple(components), tuple(weights.tolist()), "arms")


def fit_levels(counts: Floats, groups: Ints, name: str) -> Levels:
    has_trials = counts.sum(axis=1) > 0
    groups = np.unique(groups[has_trials], return_inverse=True)[1]
    return _fit(counts[has_trials].tobytes(), groups.tobytes(), name)


@lru_cache(maxsize=4)
def _fit(count_bytes: bytes, group_bytes: bytes, name: str) -> Levels:
    from scipy.optimize import minimize

    counts, groups = np.frombuffer(count_bytes).reshape(-1, 2), np.frombuffer(group_bytes, np.int64)
    one_level, sizes = fit_counts(counts, name), np.bincount(groups)
    if len(sizes) < 2 or sizes.max() < 2:
        raise InputError(f"{name}: two levels need several tests with several arms; drop `group`")
    alpha, beta = alpha_beta(one_level.concentration)
    start = np.log([2 * alpha, 2 * beta, 2 * (alpha + beta)])
    found = minimize(
        lambda logs: -_log_likelihood(counts, groups, *np.exp(logs)) / len(sizes),
        start,
        bounds=[(math.log(1e-3), math.log(_MOST_STRENGTH))] * 3,
        options={"ftol": 1e-10, "eps": 1e-6},
    )
    alpha, beta, strength = np.exp(found.x).tolist()
    return Levels(Beta(alpha, beta), strength, -found.fun * len(sizes), one_level, len(sizes))


def _log_likelihood(counts: Floats, groups: Ints, a: float, b: float, strength: float) -> float:
    successes, failures = alpha_beta(counts)
    shrunk = 1 / (1 + (successes + failures) / strength)  # what a trial says of its test's mean
    up = a + np.bincount(groups, shrunk * successes)
    down = b + np.bincount(groups, shrunk * failures)
    sds = 1.5 * np.sqrt(1 / up + 1 / down)[:, None]
    logits = (np.log(up / down)[:, None] + sds * np.sinh(_STRETCH)).clip(-300, 300)
    m, rest = special.expit(logits), special.expit(-logits)
    rows = log_ways(strength * m[groups], successes[:, None])
    rows += log_ways(strength * rest[groups], failures[:, None])
    tests = np.column_stack([np.bincount(groups, column) for column in rows.T])
    tests += a * np.log(m) + b * np.log(rest) - special.betaln(a, b)
    tests += np.log(_STEP * sds * np.cosh(_STRETCH))
    return special.logsumexp(tests, axis=1).sum() - log_ways(strength, successes + failures).sum()
