"""Fitting two levels to tests of several arms, by maximum marginal likelihood.

A test's mean m is drawn from a Beta, and its arms' rates from Beta(m s, (1 - m) s), where s is the
strength within a test. Each test's m is integrated out on nodes around its own likely values.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats, Ints, alpha_beta, by_outcome
from bandit_sim.base.errors import InputError
from bandit_sim.base.numerics import minimum
from bandit_sim.posteriors.distributions import Beta, log_ways
from bandit_sim.posteriors.mixtures import Mixture
from bandit_sim.posteriors.priors.fitting import Fit, fit_counts

_STEP = 0.3
_STRETCH = np.arange(-13, 14) * _STEP  # a node lies 1.5 sinh(this) sds from the centre
_LOG_RANGE = math.log(1e-3), math.log(1e10)
_TOLERANCE = 1e-6  # in a test's log-likelihood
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
        return on_a_grid(self.means, self.strength)


def on_a_grid(means: Beta, strength: float) -> Mixture:
    """Approximate two levels, with m on a grid that is even in the logit. Unless that takes too
    many, its points lie no further apart than a test's arms do."""
    ends = special.logit(np.clip(means.interval(1 - 2 * _TAIL), 1e-12, 1 - 1e-12))
    within = 1 / math.sqrt(strength * means.mean * (1 - means.mean))
    count = int(np.clip(math.ceil(np.ptp(ends) / within), 12, _MOST_COMPONENTS))
    points = special.expit(np.linspace(ends[0], ends[1], 2 * count + 1))
    weights = np.diff([0, *means.cdf(points[2:-1:2]), 1])
    components = (Beta(m * strength, (1 - m) * strength) for m in points[1::2].tolist())
    return Mixture(tuple(components), tuple(weights.tolist()), "arms")


def fit_levels(counts: Floats, groups: Ints, name: str) -> Levels:
    has_trials = counts.sum(axis=1) > 0
    groups = np.unique(groups[has_trials], return_inverse=True)[1]
    return _fit(counts[has_trials].tobytes(), groups.tobytes(), name)


@lru_cache(maxsize=4)
def _fit(count_bytes: bytes, group_bytes: bytes, name: str) -> Levels:
    counts, groups = np.frombuffer(count_bytes).reshape(-1, 2), np.frombuffer(group_bytes, np.int64)
    one_level, sizes = fit_counts(counts, name), np.bincount(groups)
    if len(sizes) < 2 or sizes.max() < 2:
        raise InputError(f"{name}: two levels need several tests with several arms; drop `group`")

    def surprise(logs: Floats) -> tuple[float, Floats]:
        height, slopes = _with_slopes(counts, groups, *np.exp(logs))
        return -height / len(sizes), -slopes * np.exp(logs) / len(sizes)

    alpha, beta = alpha_beta(one_level.concentration)
    near = np.log([2 * alpha, 2 * beta, 2 * (alpha + beta)])
    far = np.log([alpha, beta, alpha + beta + counts.sum(axis=1).mean()])
    starts = [one.clip(*_LOG_RANGE) for one in (near, far)]
    logs, least = minimum(surprise, starts, [_LOG_RANGE] * 3, _TOLERANCE, has_gradient=True)
    alpha, beta, strength = np.exp(logs).tolist()
    return Levels(Beta(alpha, beta), strength, -least * len(sizes), one_level, len(sizes))


def counts_of_tests(counts: Floats, groups: Ints, strength: float) -> Floats:
    """Add up each test's counts, weighted by what they say of the test's mean. An arm cannot say
    more than `strength` + 1 trials would, since it differs from that mean itself."""
    shrunk = counts * (strength + 1) / (strength + counts.sum(axis=1, keepdims=True))
    return np.column_stack([np.bincount(groups, column) for column in shrunk.T])


def log_likelihood(counts: Floats, groups: Ints, a: float, b: float, strength: float) -> float:
    return _integrate(counts, groups, a, b, strength)[0]


def _integrate(
    counts: Floats, groups: Ints, a: float, b: float, strength: float
) -> tuple[float, Floats, Floats]:
    """Give the log-likelihood; the nodes, by test, node and outcome; and their weights."""
    up, down = alpha_beta(by_outcome(a, b) + counts_of_tests(counts, groups, strength))
    sds = 1.5 * np.sqrt(1 / up + 1 / down)[:, None]
    logits = (np.log(up / down)[:, None] + sds * np.sinh(_STRETCH)).clip(-300, 300)
    nodes = by_outcome(special.expit(logits), special.expit(-logits))
    logs = _by_test(groups, log_ways(strength * nodes[groups], counts[:, None]))
    logs += np.log(nodes) @ by_outcome(a, b) - special.betaln(a, b)
    logs += np.log(_STEP * sds * np.cosh(_STRETCH))
    height = special.logsumexp(logs, axis=1).sum() - log_ways(strength, counts.sum(axis=1)).sum()
    return height, nodes, special.softmax(logs, axis=1)


def _with_slopes(
    counts: Floats, groups: Ints, a: float, b: float, strength: float
) -> tuple[float, Floats]:
    """Give the log-likelihood with its gradient. With huge counts, differences would be noise."""

    def rise(concentration: Any, count: Any) -> Floats:
        return special.digamma(concentration + count) - special.digamma(concentration)

    height, nodes, weights = _integrate(counts, groups, a, b, strength)
    of_a, of_b = alpha_beta((weights[..., None] * np.log(nodes)).sum(axis=(0, 1)))
    rises = _by_test(groups, nodes[groups] * rise(strength * nodes[groups], counts[:, None]))
    of_strength = (weights * rises).sum() - rise(strength, counts.sum(axis=1)).sum()
    tests = len(nodes)
    return height, np.array([of_a + tests * rise(a, b), of_b + tests * rise(b, a), of_strength])


def _by_test(groups: Ints, terms: Floats) -> Floats:
    """From terms by arm, node and outcome, give their sums by test and node."""
    return np.column_stack([np.bincount(groups, column) for column in terms.sum(axis=-1).T])
