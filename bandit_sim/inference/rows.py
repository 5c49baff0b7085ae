"""One agent's results in several scenarios, which are called its *row*, and how two rows differ.

Where the runs come from a table of real tests, the noise is that of choosing the tests.
"""

from itertools import chain

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.inference.comparisons import variance_of_total
from bandit_sim.inference.series import Series, Study
from bandit_sim.inference.standings import loss_ratios, own_best
from bandit_sim.measures.statistics import Sample
from bandit_sim.measures.table import CREDIBLE_MASS, nameable_columns
from bandit_sim.numerics import normal_quantile
from bandit_sim.storage.manifest import TuningEntry

Row = list[Series]

_RESAMPLES = 400
_IDEALS = {"right_choice_rate": 1.0, "coverage_mean": CREDIBLE_MASS}


def row_of(study: Study, label: str) -> Row:
    return [series for series in study.series if series.label == label]


def has_column(row: Row, name: str) -> bool:
    return bool(row) and all(series.has(nameable_columns()[name][0].name) for series in row)


def estimates(row: Row, name: str) -> Floats:
    """Give each scenario's value of a column of the summary."""
    measure, column = nameable_columns()[name]
    return np.array([column.estimate(series.sample(measure, 0.95)) for series in row])


def resampled(row: Row, name: str) -> Floats:
    """Give each scenario's value of a column, and then its bootstrap. All agents get the same
    resamples."""
    measure, column = nameable_columns()[name]
    found = []
    for series in row:
        if series.scenario.is_exact:
            found.append([column.estimate(measure.sample(series.block))] * 2)
            continue
        values, rng = series.sample(measure, 0.95).values, np.random.default_rng(0)
        units = _units(series)
        count = units.max() + 1
        times = (
            np.bincount(rng.integers(count, size=count), None, count) for _ in range(_RESAMPLES)
        )
        samples = chain([values], (np.repeat(values, each[units]) for each in times))
        found.append([column.estimate(Sample(sample)) for sample in samples])
    return np.array(found)


def margin(study: Study, values: Floats) -> float:
    """Give half the width of the interval of an estimate, from the resamples that follow it."""
    return normal_quantile((1 + study.manifest.confidence) / 2) * values[1:].std()


def harms(study: Study, new: Row, old: Row) -> dict[str, tuple[float, float]]:
    """Find where the new agent does worse by more than the runs' noise: in ending on a best arm, or
    in the coverage of its intervals. Give its value and the old one's, by column."""
    found, error_each = {}, (1 - study.manifest.confidence) / (2 * len(_IDEALS))
    for name, ideal in _IDEALS.items():
        if has_column(new, name) and has_column(old, name):
            after, before = estimates(new, name), estimates(old, name)
            harm = (np.abs(after - ideal) - np.abs(before - ideal)).mean()
            errors = [_paired_error(*pair, name, ideal) for pair in zip(new, old, strict=True)]
            if harm > -normal_quantile(error_each) * np.mean(errors) + 1e-10:
                found[name] = float(after.mean()), float(before.mean())
    return found


def _paired_error(new: Series, old: Series, name: str, ideal: float) -> float:
    """Give the standard error of how much further from the ideal one mean lies than another."""
    if new.scenario.is_exact:
        return 0.0
    measure, runs = nameable_columns()[name][0], min(new.runs, old.runs)
    own, other = (one.sample(measure, 0.95).values[:runs] - ideal for one in (new, old))
    differences = np.copysign(1, own.mean()) * own - np.copysign(1, other.mean()) * other
    return np.sqrt(variance_of_total(differences, _units(new)[:runs])) / runs


def _units(series: Series) -> Ints:
    """Number what is independent, by run: its real test, or else the run itself."""
    units = series.block["run.test"] if series.has("test") else np.arange(series.runs)
    return np.unique(units, return_inverse=True)[1]


def best_original(study: Study, search: TuningEntry) -> Row:
    """Give the row of the agent that was tuned, at its best setting if it is swept."""
    labels = dict.fromkeys(one.label for one in study.series if one.entry.agent == search.original)
    rows = [row_of(study, label) for label in labels]
    if not rows:
        return []
    losses = np.array([signs(search, row)[:, 0] * estimates(row, search.measure) for row in rows])
    if search.across == "worst":
        losses = loss_ratios(losses, losses.min(axis=0)).max(axis=1, keepdims=True)
    return rows[losses.mean(axis=1).argmin()]


def signs(search: TuningEntry, row: Row) -> Floats:
    """Give a column of the signs that make the searched measure a loss."""
    return np.array([[search.sign_in(series.scenario)] for series in row])


def worst_ratios(study: Study, search: TuningEntry, row: Row) -> Floats:
    """Give the worst ratio to what the search found for each scenario alone, and its resamples."""
    own, rng = signs(search, row) * resampled(row, search.measure), np.random.default_rng(0)
    bests = np.array([own_best(study, series, own.shape[1] - 1, rng) for series in row])
    return loss_ratios(own, np.minimum(own, signs(search, row) * bests)).max(axis=0)
