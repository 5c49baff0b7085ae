"""Paired comparisons on common random numbers. docs/mathematics.md has the error rates.

A mean is shown to be above 0 by betting on it (Waudby-Smith and Ramdas, 2024).

A gambler stakes a fixed share of their wealth on each difference, which is at least -bound. If the
true mean is 0 or less the game is no better than fair, so by Ville's inequality the wealth *ever*
reaches 1 / error with probability at most `error`. That holds for any number of runs, however
skewed they are, and however often one looks. The wealth is split among seven shares.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.numerics import normal_quantile, student_quantile
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.simulation.measures.log_noise import log_variance
from bandit_sim.studies.storage.manifest import Manifest

_SHARES = np.array([0.99, 1 / 2, 1 / 4, 1 / 10, 1 / 30, 1 / 100, 1 / 1000])
# The bound is mostly far beyond any difference that is seen, and the boldest bet then does best.
_LOG_WEIGHTS = np.log([1 / 2, *[1 / 12] * 6])
_STAKES = 2.0 ** np.arange(-5, 19)  # times the difference over the bound; the bolder can go bust
_UNSEEN_SHARE = 0.2  # of the error, for runs that are not rare and yet were never seen


_POWER = 0.8  # that a suggested number of runs has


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
    """Estimate the runs that give `is_positive` an 80% probability, if further runs are like
    these."""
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
    bolder stake goes bust at the first run at or below q, and N is such that there is one but for a
    small probability. So wealth is split among stakes of all sizes, and those that go bust count 0.
    """
    if not differences.sum() > 0 or rarity(len(differences), error) < 2:
        return False
    scaled = differences / bound
    logs = [np.log1p(stake * scaled).sum() for stake in _STAKES if stake * scaled.min() > -1]
    return special.logsumexp(logs) >= math.log(len(_STAKES) / ((1 - _UNSEEN_SHARE) * error))


def rarity(runs: int, error: float) -> int:
    """Give an N such that so many runs almost surely include one of any kind that comes 1 in N."""
    return int(runs / -math.log(_UNSEEN_SHARE * error))


FEWEST_TESTS = 20  # of a grouped table; with fewer, Student's interval over them is too bold
_LEAST_RARITY = 5
_ROUNDING = 1e-11  # the same gaps, added in another order, can differ by this share


def paired(own: Floats, other: Floats) -> Floats:
    """Give the differences, with any that are mere rounding as 0."""
    return np.where(np.abs(own - other) <= _ROUNDING * np.abs(own), 0.0, own - other)


def variance_of_total(values: Floats, clusters: Ints) -> float:
    """Estimate it where whole clusters, which are numbered from 0, are drawn independently."""
    totals = np.bincount(clusters, values - values.mean())
    return totals.var(ddof=1) * len(totals) if len(totals) > 1 else math.inf


@dataclass(frozen=True)
class Comparison:
    """`series` less `baseline`, in loss."""

    series: Series
    baseline: Series
    error: float  # this comparison's share of the error rate, over both sides

    @cached_property
    def _shared(self) -> tuple[Ints, Ints]:
        """The places, in each series, of the runs that both have."""
        runs = self.series.block["run.run"], self.baseline.block["run.run"]
        _, own, other = np.intersect1d(*runs, assume_unique=True, return_indices=True)
        return own, other

    @cached_property
    def differences(self) -> Floats:
        return paired(self.series.loss[self._shared[0]], self.baseline.loss[self._shared[1]])

    @property
    def runs(self) -> int:
        return len(self.differences)

    @cached_property
    def difference(self) -> float:
        mean = self.differences.mean() if self.runs else math.nan
        return 0.0 if abs(mean) <= _ROUNDING * np.abs(self.series.loss).max() else mean

    @property
    def is_identical(self) -> bool:
        return not self.differences.any()

    @cached_property
    def run_variance(self) -> float:
        """The variance of the mean difference that is due to the runs. More runs shrink it."""
        if self.series.scenario.is_exact:
            return 0.0
        return self.differences.var(ddof=1) / self.runs if self.runs > 1 else math.nan

    @cached_property
    def tests(self) -> Ints | None:
        """With a grouped table: each task's test, renumbered without gaps."""
        if (played := self.series.by_test()) is None:
            return None
        return np.unique(played[0][self._shared[0]].ravel(), return_inverse=True)[1]

    @property
    def independent(self) -> int:
        """How many independent pieces of evidence there are: runs, or real tests."""
        return self.runs if self.tests is None else int(self.tests.max(initial=-1)) + 1

    @cached_property
    def data_variance(self) -> float:
        """The variance that is due to a log, or to the choice of tests. Runs do not shrink it."""
        own, other = self.series.by_test(), self.baseline.by_test()
        if self.tests is None or own is None or other is None or self.independent < 2:
            return log_variance(self.series.block, self.baseline.block)
        differences = (own[1][self._shared[0]] - other[1][self._shared[1]]).ravel()
        clustered = variance_of_total(differences, self.tests) / self.runs**2
        return max(clustered - self.run_variance, 0.0)

    @property
    def _critical(self) -> float:
        return -student_quantile(max(self.independent - 1, 1), self.error / 2)

    @property
    def margin(self) -> float:
        """Half the width of Student's interval, which takes the mean difference to be Normal."""
        return self._critical * math.sqrt(self.run_variance + self.data_variance)

    @property
    def interval(self) -> tuple[float, float, float]:
        """The difference and its ends in the measure's own sign, as readers see them."""
        middle = 0.0 + self.difference * self.series.sign
        return middle, middle - self.margin, middle + self.margin

    @property
    def gain(self) -> float:
        """How much better this agent does than the baseline, in the measure's own units."""
        return 0.0 - self.difference

    @property
    def relative_gain(self) -> float:
        """The gain as a share of the baseline's measure, or for regret of its reward. It is NaN
        unless that keeps one sign."""
        whole = self.baseline.loss
        if self.series.objective.name == "regret":
            whole = self.baseline.block["run.reward"]
            if not self.series.scenario.worth.is_reward:
                return math.nan
        if whole.min() < 0 < whole.max() or not whole.any():
            return math.nan
        return self.gain / abs(whole.mean())

    @property
    def bound(self) -> float:
        """The most by which the baseline can do worse in a run."""
        return max(self.series.most_apart, np.abs(self.differences).max(initial=0))

    @property
    def needs_more_data(self) -> bool:
        """Whether no number of runs would show the baseline to be better."""
        if self.series.scenario.tests and self.series.scenario.tests < FEWEST_TESTS:
            return True
        return self.difference < self._critical * math.sqrt(self.data_variance)

    @cached_property
    def is_settled(self) -> bool:
        """Whether the baseline is better, with rare runs and the luck of the data allowed for."""
        if self.series.scenario.is_exact:
            return self.difference > 0
        return self._passes_the_data and is_positive(self.differences, self.bound, self.error / 2)

    @cached_property
    def holds_barring_rare_runs(self) -> bool:
        """Whether the baseline is better, but for runs rarer than one in `rarity`."""
        if self.is_settled or self.series.scenario.is_exact:
            return self.is_settled
        return self._passes_the_data and is_positive_barring_rare_runs(
            self.differences, self.bound, self.error / 2
        )

    @property
    def is_shown(self) -> bool:
        """Whether the baseline may be called better. A lead that bars rare runs is not claimed if
        those would be common, or if Student's interval holds 0."""
        is_worth_saying = self.rarity >= _LEAST_RARITY and self.difference > self.margin
        return self.is_settled or (is_worth_saying and self.holds_barring_rare_runs)

    @property
    def rarity(self) -> int:
        return rarity(self.runs, self.error / 2)

    @property
    def _passes_the_data(self) -> bool:
        if self.tests is not None and self.independent < FEWEST_TESTS:
            return False
        return not self.data_variance > 0 or self.difference > self.margin

    @property
    def runs_to_settle(self) -> float:
        """The runs that give `is_settled` an 80% probability, if further runs are like these."""
        needed = runs_needed(self.differences, self.bound, self.error / 2)
        if self.data_variance > 0:
            room = (self.difference / self._critical) ** 2 - self.data_variance
            luck = (1 + normal_quantile(_POWER) / self._critical) ** 2
            needed = max(
                needed, luck * self.runs * self.run_variance / room if room > 0 else math.inf
            )
        return needed


@dataclass(frozen=True)
class MeanComparison(Comparison):
    """The mean of several scenarios' comparisons. Runs of one number share their random numbers,
    so a run's difference is its mean over the scenarios."""

    parts: tuple[Comparison, ...]

    @classmethod
    def of(cls, parts: list[Comparison]) -> "MeanComparison":
        fewest = min(parts, key=lambda part: part.runs)
        return cls(fewest.series, fewest.baseline, fewest.error, tuple(parts))

    @cached_property
    def differences(self) -> Floats:
        runs = min(part.runs for part in self.parts)
        return np.mean([part.differences[:runs] for part in self.parts], axis=0)

    @cached_property
    def data_variance(self) -> float:
        """The most that it can be, which is if the scenarios' luck is all one."""
        return float(np.mean([math.sqrt(part.data_variance) for part in self.parts]) ** 2)

    @property
    def bound(self) -> float:
        return float(np.mean([part.bound for part in self.parts]))


def ranked(group: list[Series]) -> list[Series]:
    """Sort the series, best first. One that was given fewer runs than others had already lost."""
    return sorted(group, key=lambda series: (-series.entry.runs, series.loss.mean(), series.label))


def error_each(manifest: Manifest) -> float:
    """Bonferroni's rule: a scenario with m agents has m - 1 comparisons."""
    count = len(manifest.entries) - len(manifest.scenarios)
    return (1 - manifest.confidence) / max(count, 1)


def against_baseline(study: Study, group: list[Series]) -> list[Comparison]:
    """If the baseline is a swept agent, with no setting named, it is the first setting."""
    name = study.manifest.baseline
    baseline = next((one for one in group if name in (one.label, one.entry.agent)), None)
    rivals = [series for series in group if series is not baseline]
    return [Comparison(one, baseline, error_each(study.manifest)) for one in rivals if baseline]
