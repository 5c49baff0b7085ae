"""What a search found, in words. Every figure of merit comes from the study's own, fresh runs."""

from itertools import chain

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats
from bandit_sim.inference.series import Series, Study
from bandit_sim.inference.standings import has_own_bests, loss_ratios, own_best, standings
from bandit_sim.measures.statistics import Sample
from bandit_sim.measures.table import CREDIBLE_MASS, nameable_columns
from bandit_sim.report import across, targets
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.report.worlds import true_means
from bandit_sim.storage.labels import format_value
from bandit_sim.storage.manifest import TuningEntry

NEAR = 0.02  # of the best value: the width of the near-best region
NEAR_TARGET = 0.1
_RESAMPLES = 400
_OTHER_WAYS = {  # by column: its words, and its ideal value
    "right_choice_rate": ("it ends on a best arm", 1.0),
    "coverage_mean": ("its 90% intervals hold the true mean", CREDIBLE_MASS),
}


def conclusions(study: Study) -> list[str]:
    search = study.manifest.tuning
    if not search or study.shortfall:
        return []
    values = ", ".join(f"{key.name} = {format_value(key.best)}" for key in search.keys)
    region = ", ".join(
        f"{key.name} from {format_number(key.near_best[0])} to {format_number(key.near_best[1])}"
        for key in search.keys
    )
    near = f"{percent(NEAR)} of the best"
    if search.target is not None:
        near = f"{percent(NEAR_TARGET)} of the target"
    runs = sum(int(candidate["runs"]) for candidate in search.candidates)
    tried = f"{len(search.candidates):,}"
    spent = "" if study.is_exact else f" in {runs:,} runs"
    agent = f", for the agent called {search.agent}" if search.original else ""
    chosen = f"The search tried {tried} candidates{spent}, and chose {values}{agent}."
    if search.targets:
        return [chosen, *targets.conclusions(study, search)]
    lines = [
        chosen,
        _measured(study, search),
        _worst_ratio(study, search),
        f"By the smoothed search, which is an estimate, the region within {near} spans {region}.",
    ]
    lines += [
        f"The best {key.name} lies on the {key.edge} edge of its range; widen that, and tune again."
        for key in search.keys
        if key.edge
    ]
    return [*filter(None, lines)]


def _measured(study: Study, search: TuningEntry) -> str:
    tuned = [series for series in study.series if series.label == search.agent]
    measure = nameable_columns()[search.measure][0]
    if not tuned or not all(series.has(measure.name) for series in tuned):
        return ""
    own = _resampled(study, tuned, search.measure)
    where = "On the held-out test" if search.is_held_out else "On fresh runs"
    where = "By exact evaluation" if study.is_exact else where
    averaged = f", averaged over {len(tuned)} settings," if len(tuned) > 1 else ""
    text = f"{where}, {search.measure}{averaged} is {_interval(study, own.mean(axis=0))}"
    if search.measure.startswith("false_winner"):
        text += (
            f" where the true means are {' or '.join(dict.fromkeys(map(true_means, tuned[:8])))}"
        )
    if search.target is not None:
        return f"{text}, against a target of {search.target:g}."
    rivals = _best_original(study, search)
    if not rivals:
        return f"{text}."
    other = _resampled(study, rivals, search.measure)
    signs = np.array([[search.sign_in(series.scenario)] for series in tuned])
    gain = _interval(study, (signs * (other - own)).mean(axis=0))
    text += f": a gain of {gain} over {rivals[0].label}."
    if tuned[0].has("regret") and np.isfinite(tuned[0].worst_twentieth):
        new, old = (float(np.mean([one.worst_twentieth for one in row])) for row in (tuned, rivals))
        change = "rises" if new > old else "falls"
        text += (
            f" In the worst 5% of runs, regret {change} from {format_number(old)} to "
            f"{format_number(new)}."
        )
    return text + _costs(study, tuned, rivals)


def _costs(study: Study, tuned: list[Series], rivals: list[Series]) -> str:
    """Name the other ways in which the tuned agent did worse, by more than the runs' noise."""
    found = []
    for name, (words, ideal) in _OTHER_WAYS.items():
        if all(series.has(nameable_columns()[name][0].name) for series in (*tuned, *rivals)):
            new, old = (_resampled(study, row, name) for row in (tuned, rivals))
            harm = (np.abs(new - ideal) - np.abs(old - ideal)).mean(axis=0)
            noise = -special.ndtri((1 - study.manifest.confidence) / 4) * harm[1:].std()
            if harm[0] > noise + 1e-10:
                before, after = (percent(one[:, 0].mean()) for one in (old, new))
                found.append(f"{words} in {after} of cases, against {before}")
    return f" It does worse than {rivals[0].label} in that {', and '.join(found)}." if found else ""


def _worst_ratio(study: Study, search: TuningEntry) -> str:
    """Give the ratio that was searched for, unless the line on all the settings has done so."""
    tuned = [series for series in study.series if series.label == search.agent]
    if search.across != "worst" or not all(search.own_best(one.scenario) for one in tuned):
        return ""
    if across.has_conclusions(study) and has_own_bests(study):
        robust = min(study.remember(standings), key=lambda one: one.worst_ratio[0])
        if robust.series[0].label == search.agent:
            return ""
    own, rng = _resampled(study, tuned, search.measure), np.random.default_rng(0)
    signs = np.array([[search.sign_in(series.scenario)] for series in tuned])
    bests = np.array([own_best(study, series, own.shape[1] - 1, rng) for series in tuned])
    ratios = loss_ratios(signs * own, np.minimum(signs * own, signs * bests))
    return (
        f"At its worst, its {search.measure} is within a factor of "
        f"{_interval(study, ratios.max(axis=0), 1)} of the best that was found for each setting."
    )


def _best_original(study: Study, search: TuningEntry) -> list[Series]:
    """Give the untuned agent's series by scenario, at its best setting if it is swept."""
    rows: dict[str, list[Series]] = {}
    for series in study.series:
        if series.entry.agent == search.original:
            rows.setdefault(series.label, []).append(series)
    if not rows:
        return []
    measure, column = nameable_columns()[search.measure]

    def loss(series: Series) -> float:
        return search.sign_in(series.scenario) * column.estimate(series.sample(measure, 0.95))

    losses = np.array([[*map(loss, row)] for row in rows.values()])
    if search.across == "worst":
        losses = loss_ratios(losses, losses.min(axis=0)).max(axis=1, keepdims=True)
    return list(rows.values())[losses.mean(axis=1).argmin()]


def _resampled(study: Study, row: list[Series], name: str) -> Floats:
    """Give each scenario's value of a column, and then its bootstrap. All agents get the same
    resamples, which are of whole tests where the runs come from a table of those."""
    measure, column = nameable_columns()[name]
    found = []
    for series in row:
        if study.is_exact:
            found.append([column.estimate(measure.sample(series.block))] * 2)
            continue
        values, rng = series.sample(measure, 0.95).values, np.random.default_rng(0)
        units = series.block["run.test"] if series.has("test") else np.arange(series.runs)
        units = np.unique(units, return_inverse=True)[1]
        count = units.max() + 1
        times = (
            np.bincount(rng.integers(count, size=count), None, count) for _ in range(_RESAMPLES)
        )
        samples = chain([values], (np.repeat(values, each[units]) for each in times))
        found.append([column.estimate(Sample(sample)) for sample in samples])
    return np.array(found)


def _interval(study: Study, values: Floats, least: float = -np.inf) -> str:
    if study.is_exact:
        return format_number(values[0], 10)
    confidence = study.manifest.confidence
    margin = special.ndtri((1 + confidence) / 2) * values[1:].std()
    low, high = format_number(max(values[0] - margin, least)), format_number(values[0] + margin)
    return f"{format_number(values[0])} ({percent(confidence)} bootstrap interval {low} to {high})"
