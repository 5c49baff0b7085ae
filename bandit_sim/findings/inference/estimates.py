"""A figure with its interval, and the paired difference between two agents in any figure."""

import math
from typing import NamedTuple, Self

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.base.numerics import normal_quantile, student_quantile
from bandit_sim.findings.inference.comparisons import variance_of_total
from bandit_sim.findings.inference.series import Series

WORST_RUNS, _WORST_SHARE = "regret_worst5", 0.05


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def around(cls, value: float, margin: float) -> Self:
        return cls(float(value), float(value - margin), float(value + margin))


def of_column(series: Series, name: str, confidence: float) -> Estimate:
    """Give a column of the summary, with its own interval if it has one, or else a Normal's."""
    columns = series.measures.nameable
    measure, column = columns[name]
    sample = series.sample(measure, confidence)
    value = column.estimate(sample)
    if series.scenario.is_exact:
        return Estimate.around(value, 0.0)
    if f"{name}_low" in columns:
        low, high = (columns[f"{name}_{end}"][1].estimate(sample) for end in ("low", "high"))
        return Estimate(float(value), float(low), float(high))
    return Estimate.around(value, normal_quantile((1 + confidence) / 2) * column.error(sample))


def difference(own: Series, other: Series, name: str, error: float) -> Estimate:
    """Give one agent's column less another's, over the runs that both have. The interval is
    Student's, and so an approximation. `error` is over both its sides."""
    if own.scenario.is_exact:
        first, second = (of_column(one, name, 1 - error).value for one in (own, other))
        return Estimate.around(first - second, 0.0)
    runs = min(own.runs, other.runs)
    differences = _by_run(own, name, runs) - _by_run(other, name, runs)
    units = own.independent_units[:runs]
    spread = math.sqrt(variance_of_total(differences, units)) / runs
    critical = -student_quantile(max(int(units.max()), 1), error / 2)
    return Estimate.around(differences.mean(), critical * spread)


def _by_run(series: Series, name: str, runs: int) -> Floats:
    """Give values whose mean is the column. The mean of the worst share a of x is that of
    q + max(x - q, 0) / a, where q is their threshold (Rockafellar and Uryasev, 2000)."""
    if criterion := series.measures.criteria.get(name.removesuffix("_mean")):
        return criterion.by_run(series.block)[:runs]
    values = series.measures.nameable[name][0].sample(series.block).values[:runs]
    if name != WORST_RUNS:
        return values
    threshold = np.quantile(values, 1 - _WORST_SHARE, method="inverted_cdf")
    return threshold + np.maximum(values - threshold, 0) / _WORST_SHARE
