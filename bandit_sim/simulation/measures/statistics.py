"""Columns of the summary: ways to sum up one measure over runs."""

import math
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.base.numerics import beta_quantile, normal_quantile

_RESAMPLES = 400


class Sample(NamedTuple):
    values: Floats  # by run; NaN in a run that has none
    confidence: float = 0.95
    data_variance: float = 0.0  # of the mean, from the data behind the environment
    exact: Mapping[str, float] | None = None  # by column; the one value is then the expectation

    @property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]


class ExactDistribution(NamedTuple):
    """The distribution of a measure over runs, as exact evaluation finds it."""

    values: Floats  # increasing, with any NaN last
    masses: Floats

    @classmethod
    def of(cls, values: Floats, masses: Floats) -> "ExactDistribution":
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(places, masses, len(distinct)).astype(float))

    @property
    def mean(self) -> float:
        """The mean over the runs that have a value."""
        known = ~np.isnan(self.values)
        masses = self.masses[known]
        return masses @ self.values[known] / masses.sum() if known.any() else math.nan

    def sd(self) -> float:
        return math.sqrt(self.masses @ (self.values - self.mean) ** 2)

    def quantile(self, level: float) -> float:
        return self.values[self.masses.cumsum().searchsorted(level)]

    def worst_twentieth(self) -> float:
        return np.diff(np.maximum(self.masses.cumsum(), 0.95), prepend=0.95) @ self.values / 0.05


class Shown(NamedTuple):
    """Where and how a column appears in the tables for reading."""

    table: str
    heading: str
    style: Literal["number", "precise", "with_error", "percent", "rate", "steps"] = "number"


class Statistic(NamedTuple):
    name: str
    meaning: str
    of_runs: Callable[[Sample], float]
    shown: Shown | None = None
    exact_error: Callable[[Sample], float] | None = None
    error_name: str | None = None  # if the standard error has a column too
    best: Literal["lowest", "highest"] | None = None  # if not as for its measure
    is_centre: bool = False  # whether it tends to the measure's expectation
    of_distribution: Callable[[ExactDistribution], float] | None = (
        None  # for exact evaluation, if it is no centre
    )
    words: str = ""  # what a sentence calls it, if it is no `Criterion`

    @property
    def is_share(self) -> bool:
        is_rate = self.name.endswith("_rate") and self.name != "reward_rate"
        return is_rate or self.name in ("power", "coverage_mean")

    def called(self, words: str) -> "Statistic":
        return self._replace(words=words)

    def estimate(self, sample: Sample) -> float:
        if sample.exact is None:
            return self.of_runs(sample)
        return sample.exact.get(self.name, sample.values[0] if self.is_centre else math.nan)

    def error(self, sample: Sample) -> float:
        """The standard error from the runs: by its formula, or else by the bootstrap."""
        if sample.exact is not None:
            return 0.0
        if self.exact_error:
            return self.exact_error(sample)
        rng, values = np.random.default_rng(0), sample.values
        resamples = (rng.choice(values, len(values)) for _ in range(_RESAMPLES))
        return float(np.std([self.estimate(sample._replace(values=one)) for one in resamples]))


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def worst_twentieth(losses: Floats) -> float:
    return float(np.sort(losses)[-math.ceil(len(losses) / 20) :].mean())


def _mean(sample: Sample) -> float:
    return sample.known.mean() if len(sample.known) else math.nan


def _error_of_mean(sample: Sample) -> float:
    return standard_error(sample.known)


def mean_and_error(measure: str, shown: Shown | None = None) -> Statistic:
    meaning = "The mean over runs, and its standard error"
    return Statistic(
        f"{measure}_mean", meaning, _mean, shown, _error_of_mean, f"{measure}_se", is_centre=True
    )


def mean(name: str, shown: Shown | None = None) -> Statistic:
    return Statistic(name, "The mean over runs", _mean, shown, _error_of_mean, is_centre=True)


def sd(name: str) -> Statistic:
    def estimate(sample: Sample) -> float:
        return standard_error(sample.values) * math.sqrt(len(sample.values))

    return Statistic(
        name,
        "The standard deviation over runs",
        estimate,
        best="lowest",
        of_distribution=ExactDistribution.sd,
    )


def quantile(name: str, level: float, shown: Shown | None = None) -> Statistic:
    def estimate(sample: Sample) -> float:
        return float(np.quantile(sample.values, level))

    return Statistic(
        name,
        f"The {level:.0%} point",
        estimate,
        shown,
        of_distribution=lambda distribution: distribution.quantile(level),
    )


def worst(name: str, shown: Shown) -> Statistic:
    meaning = "The mean of the worst 5% of runs"
    return Statistic(
        name,
        meaning,
        lambda sample: worst_twentieth(sample.values),
        shown,
        of_distribution=ExactDistribution.worst_twentieth,
    )


def reached_by(name: str, level: float, shown: Shown) -> Statistic:
    def estimate(sample: Sample) -> float:
        return np.sort(sample.values)[math.ceil(level * len(sample.values)) - 1]  # NaN sorts last

    return Statistic(
        name,
        f"The {level:.0%} point over all runs; blank if too few stop",
        estimate,
        shown,
        of_distribution=lambda distribution: distribution.quantile(level),
    )


def share(
    name: str, meaning: str, holds: Callable[[Floats], np.ndarray], shown: Shown | None = None
) -> Statistic:
    def error(sample: Sample) -> float:
        return standard_error(holds(sample.values))

    return Statistic(
        name,
        meaning,
        lambda sample: holds(sample.values).mean(),
        shown,
        error,
        of_distribution=lambda distribution: distribution.masses @ holds(distribution.values),
    )


def rate(name: str, shown: Shown | None = None) -> tuple[Statistic, ...]:
    """A share of runs, with the ends of Clopper and Pearson's interval, which has a width even
    where no run counts."""

    def end(side: int) -> Callable[[Sample], float]:
        def estimate(sample: Sample) -> float:
            count, runs = sample.values.sum(), len(sample.values)
            against = count if side < 0 else runs - count
            edge = beta_quantile(against, runs - against + 1, (1 - sample.confidence) / 2)
            edge = edge if against else 0.0
            return edge if side < 0 else 1 - edge

        return estimate

    meaning = "An end of its exact interval, at the config's `confidence`"
    return (
        Statistic(name, "The share of runs", _mean, shown, _error_of_mean, is_centre=True),
        Statistic(f"{name}_low", meaning, end(-1), is_centre=True),
        Statistic(f"{name}_high", meaning, end(1), is_centre=True),
    )


def interval_end(name: str, side: int, shown: Shown | None = None) -> Statistic:
    def estimate(sample: Sample) -> float:
        error = math.sqrt(_error_of_mean(sample) ** 2 + sample.data_variance)
        return _mean(sample) + side * (error * normal_quantile((1 + sample.confidence) / 2))

    return Statistic(
        name,
        "An end of its interval, at the config's `confidence`",
        estimate,
        shown,
        is_centre=True,
    )
