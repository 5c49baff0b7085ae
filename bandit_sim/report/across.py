"""How each agent does over all the scenarios of a study: on average, and at its worst."""

from dataclasses import dataclass

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.inference.series import Series, Study
from bandit_sim.measures.statistics import standard_error
from bandit_sim.report.formatting import Display, format_number, percent, with_error
from bandit_sim.storage.labels import setting_text

_BATCHES, _RESAMPLES = 400, 1000
_MOST_COLUMNS = 12


@dataclass(frozen=True)
class Standing:
    """One agent's. Each estimate comes with the ends of its bootstrap interval."""

    series: list[Series]  # by scenario
    mean: Floats
    worst_ratio: Floats  # to the best agent of the same scenario
    worst_scenario: int


def _rows(study: Study) -> list[list[Series]]:
    """For each agent that is in every scenario. There are none if objectives differ."""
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
    worst_scenarios = np.zeros(len(rows), int)
    for scenario in range(len(study.groups)):
        losses = np.array([resampled(row[scenario]) for row in rows])
        ratios = loss_ratios(losses, losses.min(axis=0))
        worst_scenarios[ratios[:, 0] > worst[:, 0]] = scenario
        means, worst = means + sign * losses / len(study.groups), np.maximum(worst, ratios)

    def with_ends(values: Floats) -> Floats:
        return np.array([values[0], *np.quantile(values[1:], [tail, 1 - tail], method="nearest")])

    return [
        Standing(row, with_ends(means[at]), with_ends(worst[at]), int(worst_scenarios[at]))
        for at, row in enumerate(rows)
    ]


def loss_ratios(losses: Floats, least: Floats) -> Floats:
    """At least 1. Negative losses are gains, whose ratio is turned over."""
    with np.errstate(all="ignore"):
        ratios = np.where(least >= 0, losses / least, least / np.minimum(losses, -0.0))
    return np.where(losses == least, 1.0, np.abs(ratios))


def conclusions(study: Study) -> list[str]:
    found = [] if study.shortfall else study.remember(standings)
    if len(found) < 2 or any(one.series[0].has("stop_step") for one in found):
        return []
    first = found[0].series[0]
    average = min(found, key=lambda one: first.sign * one.mean[0])
    robust = min(found, key=lambda one: one.worst_ratio[0])
    level = percent(study.manifest.confidence)
    intervals = f" These are {level} bootstrap intervals, each by itself."
    return [
        f"Over the {len(study.groups):,} settings, {average.series[0].label} leads on average, "
        f"with {first.objective.words} {_interval(average.mean)}, and {robust.series[0].label} "
        f"in the worst case, within a factor of {_interval(robust.worst_ratio)} of each setting's "
        f"best.{'' if study.is_exact else intervals}"
    ]


def _interval(numbers: Floats) -> str:
    estimate, low, high = map(format_number, numbers)
    return f"{estimate} ({low} to {high})" if np.ptp(numbers) else estimate


def display(study: Study) -> Display | None:
    """Agents by scenarios, with the best of each column in bold."""
    found = study.remember(standings)
    if not found:
        return None
    shown, sign = range(min(len(study.groups), _MOST_COLUMNS)), found[0].series[0].sign
    header = [setting_text(found[0].series[at].scenario.swept) for at in shown]
    header += ["mean" if len(shown) == len(study.groups) else f"mean of all {len(study.groups):,}"]
    rows, losses = [], []
    for one in found:
        own = [one.series[at].loss for at in shown]
        cells = [with_error(sign * loss.mean(), standard_error(loss)) for loss in own]
        rows.append([one.series[0].label, *cells, _interval(one.mean), _interval(one.worst_ratio)])
        losses.append([*(loss.mean() for loss in own), sign * one.mean[0], one.worst_ratio[0]])
    best = np.argwhere(losses == np.min(losses, axis=0)) + np.array([0, 1])
    return Display(
        ["agent", *header, "worst ratio"], rows, bold=frozenset(map(tuple, best.tolist()))
    )
