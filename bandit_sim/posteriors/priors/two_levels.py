"""Fitting two levels to tests of several arms, by maximum marginal likelihood.

A test's mean m is drawn from a Beta, and its arms' rates from Beta(m s, (1 - m) s), where s is the
strength within a test. Each test's m is integrated out on nodes around its own likely values.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats, Ints
from bandit_sim.beta_order import alpha_beta, by_outcome
from bandit_sim.errors import InputError
from bandit_sim.posteriors.distributions import Beta, log_evidence, log_ways
from bandit_sim.posteriors.mixtures import Mixture
from bandit_sim.posteriors.priors.fitting import Fit, fit_counts

_STEP = 0.3
_STRETCH = np.arange(-13, 14) * _STEP  # a node lies 1.5 sinh(this) sds from the centre
MOST_STRENGTH = 1e8
_LOG_RANGE, _PRECISION = (math.log(1e-3), math.log(MOST_STRENGTH)), {"ftol": 1e-10, "eps": 1e-6}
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
        bounds=[_LOG_RANGE] * 3,
        options=_PRECISION,
    )
    alpha, beta, strength = np.exp(found.x).tolist()
    return Levels(Beta(alpha, beta), strength, -found.fun * len(sizes), one_level, len(sizes))


def counts_of_tests(counts: Floats, groups: Ints, strength: float) -> Floats:
    """Add up each test's counts, weighted by what they say of the test's mean. An arm cannot say
    more than `strength` trials would, since it differs from that mean itself."""
    shrunk = counts / (1 + counts.sum(axis=1, keepdims=True) / strength)
    return np.column_stack([np.bincount(groups, column) for column in shrunk.T])


def fit_levels_roughly(counts: Floats, groups: Ints) -> tuple[Floats, float]:
    """Fit any number of outcomes. Give the Dirichlet of the tests' means, and the strength within
    a test. That Dirichlet is centred on the mean of the tests' observed shares."""
    from scipy.optimize import minimize

    totals = counts_of_tests(counts, groups, math.inf)
    centre = (totals / totals.sum(axis=1, keepdims=True)).mean(axis=0)

    def surprise(logs: Floats) -> float:
        between, within = np.exp(logs)
        return -rough_log_likelihood(counts, groups, between * centre, within) / len(totals)

    starts = product(
        np.log([1, 30, 1000]), np.log(counts.sum(axis=1).mean() * 4.0 ** np.arange(-3, 3))
    )
    start = min(map(np.array, starts), key=surprise)
    found = minimize(surprise, start, bounds=[_LOG_RANGE] * 2, options=_PRECISION)
    between, within = np.exp(found.x).tolist()
    return between * centre, within


def rough_log_likelihood(counts: Floats, groups: Ints, means: Floats, strength: float) -> float:
    """For any m, a test's likelihood is p(counts | m) p(m) / p(m | counts). This takes the last to
    be the Dirichlet that `counts_of_tests` leads to, which is exact as the strength grows, and m to
    be the mean of that."""
    weighted = counts_of_tests(counts, groups, strength)
    m = (means + weighted) / (means + weighted).sum(axis=1, keepdims=True)
    given_m = log_evidence(strength * m[groups], counts).sum()
    orders = special.gammaln(weighted.sum(axis=1) + 1).sum() - special.gammaln(weighted + 1).sum()
    return given_m + log_evidence(means, weighted).sum() - orders - (weighted * np.log(m)).sum()


def _log_likelihood(counts: Floats, groups: Ints, a: float, b: float, strength: float) -> float:
    successes, failures = alpha_beta(counts)
    up, down = alpha_beta(by_outcome(a, b) + counts_of_tests(counts, groups, strength))
    sds = 1.5 * np.sqrt(1 / up + 1 / down)[:, None]
    logits = (np.log(up / down)[:, None] + sds * np.sinh(_STRETCH)).clip(-300, 300)
    m, rest = special.expit(logits), special.expit(-logits)
    rows = log_ways(strength * m[groups], successes[:, None])
    rows += log_ways(strength * rest[groups], failures[:, None])
    tests = np.column_stack([np.bincount(groups, column) for column in rows.T])
    tests += a * np.log(m) + b * np.log(rest) - special.betaln(a, b)
    tests += np.log(_STEP * sds * np.cosh(_STRETCH))
    return special.logsumexp(tests, axis=1).sum() - log_ways(strength, successes + failures).sum()
