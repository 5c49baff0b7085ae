"""How each agent does over all the scenarios of a study: on average, and at its worst."""

from dataclasses import dataclass

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.findings.inference.series import Series, Study

_BATCHES, _RESAMPLES = 400, 1000


@dataclass(frozen=True)
class Standing:
    """How one agent does. Each estimate comes with the ends of its bootstrap interval."""

    series: list[Series]  # by scenario
    mean: Floats
    worst_ratio: Floats  # to the best of the same scenario: an agent, or what a search found for it
    worst_scenario: int  # by that ratio

    @property
    def at_its_worst(self) -> Series:
        """The series whose measure is worst."""
        return max(self.series, key=lambda one: one.loss.mean())

    @property
    def worst_value(self) -> float:
        return float(self.at_its_worst.sign * self.at_its_worst.loss.mean())


def _rows(study: Study) -> list[list[Series]]:
    """List the series of each agent that is in every scenario. There are none if objectives
    differ."""
    rows: dict[str, list[Series]] = {}
    for series in study.series:
        rows.setdefault(series.label, []).append(series)
    objectives = {series.scenario.objective for series in study.series}
    if len(study.groups) < 2 or len(objectives) > 1:
        return []
    return [row for row in rows.values() if len(row) == len(study.groups)]


def standings(study: Study) -> list[Standing]:
    """Runs of one number share their random numbers, so they are resampled together."""
    rows = _rows(study)
    if not rows:
        return []
    batches = min(_BATCHES, *(series.runs for row in rows for series in row))
    rng, even = np.random.default_rng(0), np.full(batches, 1 / batches)
    weights = np.vstack([np.ones(batches), rng.multinomial(batches, even, _RESAMPLES)])

    def resampled(series: Series) -> Floats:
        batch = np.arange(series.runs) % batches
        return weights @ np.bincount(batch, series.loss) / (weights @ np.bincount(batch))

    sign, tail = rows[0][0].sign, (1 - study.manifest.confidence) / 2
    means, worst = np.zeros((2, len(rows), len(weights)))
    is_ranked = [not row[0].entry.is_reference for row in rows]
    worst_scenarios = np.zeros(len(rows), int)
    for scenario in range(len(study.groups)):
        losses = np.array([resampled(row[scenario]) for row in rows])
        least = losses[is_ranked if any(is_ranked) else slice(None)].min(axis=0)
        if has_own_bests(study):
            least = np.minimum(least, sign * own_best(study, rows[0][scenario], _RESAMPLES, rng))
        ratios = loss_ratios(losses, least)
        worst_scenarios[ratios[:, 0] > worst[:, 0]] = scenario
        means, worst = means + sign * losses / len(study.groups), np.maximum(worst, ratios)

    def with_ends(values: Floats) -> Floats:
        return np.array([values[0], *np.quantile(values[1:], [tail, 1 - tail], method="nearest")])

    return [
        Standing(row, with_ends(means[at]), with_ends(worst[at]), int(worst_scenarios[at]))
        for at, row in enumerate(rows)
    ]


def has_own_bests(study: Study) -> bool:
    """Whether a search found each scenario's own best, in the measure that agents are judged by."""
    search = study.manifest.tuning
    return search is not None and all(
        search.own_best(one.scenario)
        and search.measure == one.objective.column_name
        and search.sign_in(one.scenario) == one.sign
        for one, *_ in study.groups
    )


def own_best(study: Study, series: Series, resamples: int, rng: np.random.Generator) -> Floats:
    """Give the measure of the best that a search found for this series' scenario, and then its
    resamples. They ignore the random numbers that it shares with the series, so they err wide."""
    best = study.manifest.tuning and study.manifest.tuning.own_best(series.scenario)
    assert best
    return best.estimate + best.error * np.append(0, rng.standard_normal(resamples))


def loss_ratios(losses: Floats, least: Floats) -> Floats:
    """Give ratios of at least 1. Negative losses are gains, whose ratio is turned over."""
    with np.errstate(all="ignore"):
        ratios = np.where(least >= 0, losses / least, least / np.minimum(losses, -0.0))
    return np.where(losses == least, 1.0, np.abs(ratios))
