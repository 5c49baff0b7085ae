"""A table's effective counts, which allow for its periods and propensities; and the question that
is asked where leaving those out would change the answer.

docs/mathematics.md has the method, and how often its intervals miss.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import special

from bandit_sim.base import limits
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.settings import Mistakes, mistake
from bandit_sim.engine.compiler import native
from bandit_sim.posteriors.strata import Strata, compare_within
from bandit_sim.tables import periods
from bandit_sim.tables.account import option
from bandit_sim.tables.counts import Counts, read_cells
from bandit_sim.tables.periods import Cells
from bandit_sim.tables.sources import ComparedSource
from bandit_sim.tables.table import Table

_WORTH_COMPILING = 300_000  # steps of the innermost loops
_TREND_LEVEL = 0.005
_BINS = 6  # of an arm's propensities
_SHIFT = 0.5  # standard errors of a pooled difference, by which the answer must move
_MOST_EXPLAINED = 0.5  # of the rewards' variance; a column that explains more is the outcome's own


def adjusted(read: Counts, source: ComparedSource) -> Counts:
    """Give effective counts in place of the plain ones, if the settings ask for them."""
    if read.cells is None:
        ask_of_pooling(source, read.table, read.arms)
        return read
    counts = np.zeros_like(read.counts)
    for arms, cells in _by_test(read):
        counts[arms] = effective_counts(cells, np.array(read.values or (0.0, 1.0)))
    return read._replace(counts=counts)


def _by_test(read: Counts) -> Iterator[tuple[Ints, Cells]]:
    """Give the arms of each test, and their cells."""
    assert read.cells
    tests = read.tests[read.cells.arms]
    order = np.argsort(tests, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(tests[order])) + 1):
        yield np.unique(read.cells.arms[own]), read.cells.keep(own)


def effective_counts(cells: Cells, values: Floats) -> Floats:
    """Give counts by arm and outcome. `values` are the outcomes' rewards."""
    count, arms = cells.periods.max() + 1, cells.arms.max() + 1
    if cells.by.period and arms > limits.STRATIFIED_ARMS:
        raise mistake(f"serves up to {limits.STRATIFIED_ARMS:,} arms; use `where`", "period")
    if count * arms * len(values) > limits.PERIOD_CELLS:
        raise mistake(f"has {count:,} periods, which is too many; name a coarser column", "period")
    counts = _weighted(cells, values) if cells.by.propensity else _sums(cells, 1.0)
    if count == 1:
        return counts[0]
    _check_that_arms_meet(counts, cells.periods_in_words)
    strata = Strata.create(arms, values.astype(float))
    if (count + arms) * arms * (arms + len(values)) > _WORTH_COMPILING:
        native(compare_within, strata, counts)
    else:
        compare_within(strata, counts)
    return strata.effective


def _sums(cells: Cells, weights: Floats | float) -> Floats:
    """Add up weighted counts by period, arm and outcome."""
    sums = np.zeros((cells.periods.max() + 1, cells.arms.max() + 1, cells.counts.shape[1]))
    np.add.at(sums, (cells.periods, cells.arms), (weights * cells.counts.T).T)
    return sums


def _weighted(cells: Cells, values: Floats) -> Floats:
    """Weigh each event by 1 over its propensity (Hájek), and scale to Kish's effective size, or to
    the sandwich's if that is less.

    An arm's weights should add up to the period's events. Where they fall clearly short, it was
    all but absent from some of them. The shortfall then counts as one event that was not seen.
    """
    weighted, squared = (_sums(cells, cells.propensities**-power) for power in (1, 2))
    total, squares = weighted.sum(axis=2), squared.sum(axis=2)
    shares = weighted / np.maximum(total, 1e-300)[..., None]
    deviations = (values - (shares @ values)[..., None]) ** 2
    variance = np.maximum((shares * deviations).sum(axis=2), 1e-300)
    events = _sums(cells, 1.0).sum(axis=(1, 2))[:, None]
    shortfall = np.maximum(events - total - 2 * np.sqrt(np.maximum(squares - total, 0)), 0)
    noise = np.maximum(squares, (squared * deviations).sum(axis=2) / variance) + shortfall**2
    return shares * ((total + shortfall) ** 2 / np.maximum(noise, 1e-300))[..., None]


def _check_that_arms_meet(counts: Floats, periods_in_words: str) -> None:
    """Every arm that has trials must be linked to every other, by periods that arms share."""
    is_there = counts.sum(axis=2) > 0
    is_linked = np.arange(is_there.shape[1]) == is_there.any(axis=0).argmax()
    while (
        found := is_there[is_there[:, is_linked].any(axis=1)].any(axis=0)
    ).sum() > is_linked.sum():
        is_linked = found
    if (is_there.any(axis=0) & ~is_linked).any():
        raise mistake(
            f"some arms share none of the {periods_in_words} with the others, so they cannot be "
            "told from a change over time; name a coarser column, or remove this",
            "period",
        )


def ask_of_pooling(source: ComparedSource, table: Table, arms: Ints) -> None:
    """Ask if an unused column is plainly a time or a propensity, and allowing for it would change
    the answer. `arms` has each row's."""
    if source.as_is or source.wide or not source.arm:
        return
    for by in periods.suspects(table, arms, source.is_log and not source.frequency):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # the first reading has given them
                read, are_amounts = read_cells(source.model_copy(update={"as_is": True}), by)
            values, tests = np.array(read.values or (0.0, 1.0)), read.tests.max() + 1
            matters = any(_matters(one, values, tests) for _, one in _by_test(read))
        except (InputError, Mistakes):  # so the column is not what it seemed, or is of no help
            continue
        if matters:
            key, name = ("period", by.period) if by.period else ("propensity", by.propensity)
            seen = f"shares and rewards both move with `{shorten(name)}`, so pooling would mislead"
            meaning = "the time" if by.period else "the probability of the row's arm"
            fix = f"add {option(key, shorten(name, 80))}"
            if are_amounts:
                fix = "keep rows in which the shares stood still, with `where`"
            table.ask(
                table.lines[0], seen, f"that is {meaning}, {fix}", "the rows are to be pooled"
            )


def _matters(cells: Cells, values: Floats, tests: int) -> bool:
    """Say whether the shares move, and the rewards, and with them the answer. The levels are shared
    among so many `tests`."""
    cells = cells.keep(cells.trials > 0)
    if len(cells.arms) == 0 or cells.arms.max() == 0:
        return False
    if cells.by.period:
        if not periods.shares_move(cells.arms, cells.periods, cells.trials, periods.LEVEL / tests):
            return False
    elif not periods.may_be_propensities(cells):
        return False
    pooled = _sums(cells, 1.0).sum(axis=0)
    trials, means = pooled.sum(axis=1), pooled @ values / pooled.sum(axis=1)
    variance = (pooled * (values - means[:, None]) ** 2).sum() / trials.sum()
    residuals = cells.counts @ values - cells.trials * means[cells.arms]
    if variance == 0 or not _rewards_move(cells, residuals / np.sqrt(variance), tests):
        return False
    effective = effective_counts(cells, values)
    shifts = effective @ values / effective.sum(axis=1) - means
    errors = np.sqrt(variance * np.add.outer(1 / trials, 1 / trials))
    return bool((np.subtract.outer(shifts, shifts) > _SHIFT * errors).any())


def _rewards_move(cells: Cells, residuals: Floats, tests: int) -> bool:
    """Test by chi-squared whether rewards differ from their arms' means in some periods, or at some
    propensities; and whether they have a trend. `residuals` are sums by cell, in sds."""
    parts, trials = cells.periods, cells.trials
    if not cells.by.period:
        places = np.unique(cells.propensities, return_inverse=True)[1]
        parts = _BINS * cells.arms + periods.stretches(np.bincount(places, trials), _BINS)[places]
    sizes = np.bincount(parts, trials)
    spread = (np.bincount(parts, residuals)[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    degrees = np.count_nonzero(sizes) - 1
    if spread - degrees > _MOST_EXPLAINED * (trials.sum() - degrees):
        return False
    by_arm = np.bincount(cells.arms, trials * cells.periods) / np.bincount(cells.arms, trials)
    times = cells.periods - by_arm[cells.arms]
    trend = (times @ residuals) ** 2 / np.maximum(trials @ times**2, 1e-9)
    has_trend = special.chdtrc(1, trend) < _TREND_LEVEL / tests
    return bool(has_trend or special.chdtrc(degrees, spread) < periods.LEVEL / tests)
