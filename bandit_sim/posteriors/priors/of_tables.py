"""The prior that a table's arms share, where the config states none. It is learnt from the table.

A test's mean m has a Dirichlet prior, and its arms are Dirichlet(s m). A table with no `group` is
one test. Few arms leave the strength s in doubt, so it has a prior and a posterior too. Its prior
is a half-Cauchy on the sd of the arms' logits (Gelman, 2006), which is about 1 / sqrt(s m (1 - m)).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats, Ints, alpha_beta
from bandit_sim.base.numerics import minimum
from bandit_sim.posteriors.distributions import Beta, log_evidence
from bandit_sim.posteriors.priors.two_levels import counts_of_tests, log_likelihood, on_a_grid

_SPREAD = 0.25  # the half-Cauchy's scale
_LEVELS = (np.arange(199) + 0.5) / 199  # of the quantiles that stand for the strength's posterior
_STRONGEST = 1e12
_LOG_RANGE = math.log(1e-2), math.log(_STRONGEST)
_NEGLIGIBLE = 8.0  # a fall in log density
_TEST_WEIGHT = 1000.0  # in trials: the most that one test counts for, in the mean of the tests
_MOST_ROWS = 12_000  # that the strengths are learnt from; of more, evenly spaced ones serve


class LearntPrior(NamedTuple):
    means: Floats  # the Dirichlet prior of a test's mean
    strengths: Floats  # equally likely, and rising
    centre: Floats  # the estimate of a typical test's mean

    @property
    def strength(self) -> float:
        """The median."""
        return float(np.median(self.strengths))

    def as_setting(self, is_binary: bool, is_grouped: bool) -> Any:
        """Give the nearest prior that a config could state. Grouped ratings have none."""
        if is_grouped:
            return on_a_grid(Beta(*alpha_beta(self.means)), self.strength) if is_binary else None
        row = self.strength * self.centre
        return [*map(float, alpha_beta(row))] if is_binary else {"concentration": row.tolist()}


def learn_prior(counts: Floats, groups: Ints | None) -> LearntPrior:
    """`counts` has a row for each arm, and `groups` the test of each."""
    stride = math.ceil(len(counts) / _MOST_ROWS)
    if groups is None or not np.ptp(groups):
        table = _Table(counts[::stride], np.zeros(len(counts[::stride]), np.int64))
    else:
        tests = np.unique(groups, return_inverse=True)[1]
        table = _Table(counts[tests % stride == 0], tests[tests % stride == 0] // stride)
    between, peak = table.likeliest_strengths()
    step = min(2 / math.sqrt(len(table.counts)), 0.25)
    strengths = _rounded(_quantiles(lambda within: table.log_density(between, within), peak, step))
    centre = _rounded(table.centre(float(np.median(strengths))))
    return LearntPrior(_rounded(table.means(between)), strengths, centre)


class _Table:
    """Two strengths are unknown: that `within` a test, and that `between` the tests' means."""

    def __init__(self, counts: Floats, tests: Ints) -> None:
        self.counts, self.tests, self.is_grouped = counts, tests, bool(tests.any())
        self.vague = np.full(counts.shape[1], 1 / counts.shape[1])  # for rates, Jeffreys' prior
        totals = counts_of_tests(counts, tests, _STRONGEST)
        weighted = counts_of_tests(totals, np.zeros(len(totals), np.int64), _TEST_WEIGHT)[0]
        self.typical = (self.vague + weighted) / (1 + weighted.sum())

    def means(self, between: float) -> Floats:
        return between * self.typical if self.is_grouped else self.vague

    def centre(self, within: float) -> Floats:
        total = self.vague + counts_of_tests(self.counts, self.tests, within).sum(axis=0)
        return total / total.sum()

    def likeliest_strengths(self) -> tuple[float, float]:
        """With one test, the first is 0. They are rounded, so as to be the same on any machine."""

        def strengths(logs: Floats) -> tuple[float, float]:
            return math.exp(logs[0]) if self.is_grouped else 0.0, math.exp(logs[-1])

        def surprise(logs: Floats) -> float:
            return -self.log_density(*strengths(logs)) / len(self.counts)

        sizes = 1 / self.typical.min(), 1 + self.counts.sum(axis=1).mean()
        starts = [np.log([sizes[0], 3 * size][not self.is_grouped :]) for size in sizes]
        bounds = [_LOG_RANGE] * len(starts[0])
        logs, _ = minimum(surprise, np.clip(starts, *_LOG_RANGE), bounds, 0.1 / len(self.counts))
        return strengths(logs.round(1 if len(self.counts) < 1000 else 2))

    def log_density(self, between: float, within: float) -> float:
        """Give the log posterior density of the strengths' logs, less a constant."""
        means, prior = self.means(between), _log_prior(within, self.centre(within))
        if self.is_grouped:
            prior += _log_prior(between, self.typical)
        if self.is_grouped and len(means) == 2:
            return prior + log_likelihood(self.counts, self.tests, *alpha_beta(means), within)
        return prior + self._rough_log_likelihood(means, within)

    def _rough_log_likelihood(self, means: Floats, within: float) -> float:
        """For any m, a test's likelihood is p(counts | m) p(m) / p(m | counts). This takes the last
        to be the Dirichlet that `counts_of_tests` leads to, and m to be the mean of that."""
        weighted = counts_of_tests(self.counts, self.tests, within)
        m = (means + weighted) / (means + weighted).sum(axis=1, keepdims=True)
        given_m = log_evidence(within * m[self.tests], self.counts).sum()
        orders = special.gammaln(weighted.sum(axis=1) + 1).sum()
        orders -= special.gammaln(weighted + 1).sum()
        return given_m + log_evidence(means, weighted).sum() - orders - (weighted * np.log(m)).sum()


def _log_prior(strength: float, centre: Floats) -> float:
    spread = 1 / math.sqrt(strength * np.mean(centre * (1 - centre))) / _SPREAD
    return math.log(spread / (1 + spread**2))


def _quantiles(log_density: Callable[[float], float], peak: float, first_step: float) -> Floats:
    """Walk from a strength's peak to either side, in growing steps, until no density is left."""
    heights = {math.log(peak): log_density(peak)}
    for step in (-first_step, first_step):
        log = math.log(peak)
        while heights[log] > max(heights.values()) - _NEGLIGIBLE:
            log, step = log + step, 1.15 * step
            if not _LOG_RANGE[0] - 1 < log < _LOG_RANGE[1] + 1:
                break
            heights[log] = log_density(math.exp(log))
    logs, values = np.transpose(sorted(heights.items()))
    fine = np.linspace(logs[0], logs[-1], 2000)
    masses = special.softmax(np.interp(fine, logs, values))
    return np.exp(np.interp(_LEVELS, masses.cumsum() - masses / 2, fine))


def _rounded(numbers: Floats) -> Floats:
    """Keep three digits, which are the same on every machine."""
    return np.array([float(f"{number:.3g}") for number in numbers])
