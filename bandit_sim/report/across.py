"""Agents' standings over all the scenarios of a study, in words and as a table."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.inference.series import Study
from bandit_sim.inference.standings import has_own_bests, standings
from bandit_sim.measures.statistics import standard_error
from bandit_sim.report import scores
from bandit_sim.report.formatting import Display, format_number, percent, with_error

_MOST_COLUMNS = 12


def has_conclusions(study: Study) -> bool:
    """Designs are not ranked by their regret alone, nor any agents on arms that may be equal."""
    if study.shortfall or len(found := study.remember(standings)) < 2:
        return False
    firsts = [one.series[0] for one in found]
    if any(series.scenario.arms_look_alike for series in found[0].series):
        return False
    return not any(one.has("stop_step") and one.objective.is_usual for one in firsts)


def conclusions(study: Study) -> list[str]:
    if not has_conclusions(study):
        return []
    found = study.remember(standings)
    first = found[0].series[0]
    best = (
        "the best that was found for each setting"
        if has_own_bests(study)
        else "each setting's best agent"
    )
    average = min(found, key=lambda one: first.sign * one.mean[0])
    robust = min(found, key=lambda one: one.worst_ratio[0])
    mean = _interval(average.mean, partial(scores.amount, first))
    level = percent(study.manifest.confidence)
    intervals = f" These are {level} bootstrap intervals, each by itself."
    return [
        f"Over the {len(study.groups):,} settings, {average.series[0].name} leads on average, "
        f"with {first.objective.words} {mean}, and {robust.series[0].name} "
        f"in the worst case, within a factor of {_interval(robust.worst_ratio)} of "
        f"{best}.{'' if study.is_exact else intervals}"
    ]


def _interval(numbers: Floats, write: Callable[[float], str] = format_number) -> str:
    estimate, low, high = map(write, numbers)
    return f"{estimate} ({low} to {high})" if np.ptp(numbers) else estimate


def display(study: Study) -> Display | None:
    """Agents by scenarios, with the best of each column in bold."""
    found = study.remember(standings)
    if not found:
        return None
    shown, sign = range(min(len(study.groups), _MOST_COLUMNS)), found[0].series[0].sign
    header = [found[0].series[at].setting for at in shown]
    header += ["mean" if len(shown) == len(study.groups) else f"mean of all {len(study.groups):,}"]
    rows, losses = [], []
    for one in found:
        own = [one.series[at].loss for at in shown]
        cells = [with_error(sign * loss.mean(), standard_error(loss)) for loss in own]
        rows.append([one.series[0].name, *cells, _interval(one.mean), _interval(one.worst_ratio)])
        losses.append([*(loss.mean() for loss in own), sign * one.mean[0], one.worst_ratio[0]])
    best = np.argwhere(losses == np.min(losses, axis=0)) + np.array([0, 1])
    return Display(
        ["agent", *header, "worst ratio"], rows, bold=frozenset(map(tuple, best.tolist()))
    )
