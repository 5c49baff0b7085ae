"""Agents' standings over all the scenarios of a study, as a table."""

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.inference.series import Study
from bandit_sim.inference.standings import standings
from bandit_sim.measures.statistics import standard_error
from bandit_sim.report.formatting import Display, format_number, with_error

_MOST_COLUMNS = 12


def _interval(numbers: Floats) -> str:
    estimate, low, high = map(format_number, numbers)
    return f"{estimate} ({low} to {high})" if numbers.min() < numbers.max() else estimate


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
    ranked = np.where([[one.series[0].entry.is_reference] for one in found], np.inf, losses)
    best = np.argwhere((ranked == ranked.min(axis=0)) & np.isfinite(ranked)) + np.array([0, 1])
    return Display(
        ["agent", *header, "worst ratio"], rows, bold=frozenset(map(tuple, best.tolist()))
    )
