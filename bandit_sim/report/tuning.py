"""What a search found, in words. Every figure of merit comes from the study's own, fresh runs."""

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.inference import rows
from bandit_sim.inference.series import Series, Study
from bandit_sim.inference.standings import has_own_bests, standings
from bandit_sim.report import across, targets
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.report.worlds import true_means
from bandit_sim.storage.labels import format_value
from bandit_sim.storage.manifest import TuningEntry

NEAR = 0.02  # of the best value: the width of the near-best region
NEAR_TARGET = 0.1
_OTHER_WAYS = {
    "right_choice_rate": "it ends on a best arm",
    "coverage_mean": "its 90% intervals hold the true mean",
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
    agent = (
        f", for the agent called {study.naming.agent(search.agent, {})}" if search.original else ""
    )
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
    tuned = rows.row_of(study, search.agent)
    if not rows.has_column(tuned, search.measure):
        return ""
    own = rows.resampled(tuned, search.measure)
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
    rivals = rows.best_original(study, search)
    if not rivals or any(one.scenario.arms_look_alike for one in tuned):
        return f"{text}."
    other = rows.resampled(rivals, search.measure)
    gain = _interval(study, (rows.signs(search, tuned) * (other - own)).mean(axis=0))
    text += f": a gain of {gain} over {rivals[0].name}."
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
    found = [
        f"{_OTHER_WAYS[name]} in {percent(after)} of cases, against {percent(before)}"
        for name, (after, before) in rows.harms(study, tuned, rivals).items()
    ]
    return f" It does worse than {rivals[0].name} in that {', and '.join(found)}." if found else ""


def _worst_ratio(study: Study, search: TuningEntry) -> str:
    """Give the ratio that was searched for, unless the line on all the settings has done so."""
    tuned = rows.row_of(study, search.agent)
    if search.across != "worst" or not all(search.own_best(one.scenario) for one in tuned):
        return ""
    if across.has_conclusions(study) and has_own_bests(study):
        robust = min(study.remember(standings), key=lambda one: one.worst_ratio[0])
        if robust.series[0].label == search.agent:
            return ""
    ratios = rows.worst_ratios(study, search, tuned)
    return (
        f"At its worst, its {search.measure} is within a factor of "
        f"{_interval(study, ratios, 1)} of the best that was found for each setting."
    )


def _interval(study: Study, values: Floats, least: float = -np.inf) -> str:
    if study.is_exact:
        return format_number(values[0], 10)
    confidence, margin = study.manifest.confidence, rows.margin(study, values)
    low, high = format_number(max(values[0] - margin, least)), format_number(values[0] + margin)
    return f"{format_number(values[0])} ({percent(confidence)} bootstrap interval {low} to {high})"
