"""One agent's results in several scenarios, which are called its *row*, with their bootstrap.

Where the runs come from a table of real tests, the noise is that of choosing the tests.
"""

from itertools import chain

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.base.numerics import normal_quantile
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.findings.inference.standings import loss_ratios, own_best
from bandit_sim.simulation.measures.statistics import Sample
from bandit_sim.studies.storage.manifest import TuningEntry

ByScenario = list[Series]

_RESAMPLES = 400


def row_of(study: Study, label: str) -> ByScenario:
    """List an agent's series, in an order that does not depend on the config's."""
    return sorted(
        (one for one in study.series if one.label == label), key=lambda one: one.scenario_name
    )


def has_column(row: ByScenario, name: str) -> bool:
    return bool(row) and all(series.has(series.measures.nameable[name][0].name) for series in row)


def estimates(row: ByScenario, name: str) -> Floats:
    """Give each scenario's value of a column of the summary."""
    measure, column = row[0].measures.nameable[name]
    return np.array([column.estimate(series.sample(measure, 0.95)) for series in row])


def resampled(row: ByScenario, name: str) -> Floats:
    """Give each scenario's value of a column, and then its bootstrap. All agents get the same
    resamples."""
    measure, column = row[0].measures.nameable[name]
    found = []
    for series in row:
        if series.scenario.is_exact:
            found.append([column.estimate(measure.sample(series.block))] * 2)
            continue
        values, rng = series.sample(measure, 0.95).values, np.random.default_rng(0)
        units = series.independent_units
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


def best_original(study: Study, search: TuningEntry) -> ByScenario:
    """Give the row of the agent that was tuned, at its best setting if it is swept."""
    labels = dict.fromkeys(one.label for one in study.series if one.entry.agent == search.original)
    rows = [row_of(study, label) for label in labels]
    if not rows:
        return []
    losses = np.array([signs(search, row)[:, 0] * estimates(row, search.measure) for row in rows])
    if search.across == "worst":
        losses = loss_ratios(losses, losses.min(axis=0)).max(axis=1, keepdims=True)
    if search.across == "worst_value":
        losses = losses.max(axis=1, keepdims=True)
    return rows[losses.mean(axis=1).argmin()]


def signs(search: TuningEntry, row: ByScenario) -> Floats:
    """Give a column of the signs that make the searched measure a loss."""
    return np.array([[search.sign_in(series.scenario)] for series in row])


def at_its_worst(search: TuningEntry, row: ByScenario) -> Series:
    return row[(signs(search, row)[:, 0] * estimates(row, search.measure)).argmax()]


def worst_values(search: TuningEntry, row: ByScenario) -> Floats:
    """Give the measure in the worst scenario, and its resamples."""
    return search.sign * (signs(search, row) * resampled(row, search.measure)).max(axis=0)


def worst_ratios(study: Study, search: TuningEntry, row: ByScenario) -> Floats:
    """Give the worst ratio to what the search found for each scenario alone, and its resamples."""
    own, rng = signs(search, row) * resampled(row, search.measure), np.random.default_rng(0)
    bests = np.array([own_best(study, series, own.shape[1] - 1, rng) for series in row])
    return loss_ratios(own, np.minimum(own, signs(search, row) * bests)).max(axis=0)
