"""The plot on a report's first screen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from bandit_sim.findings import Finding, Kind, findings
from bandit_sim.findings.inference import rows
from bandit_sim.findings.inference.estimates import WORST_RUNS
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.report import wording
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.report.plots.axes import label_rows, ordinary_numbers, percentages, row_letters
from bandit_sim.report.plots.style import COLOURS, Pens, points
from bandit_sim.simulation.measures import criteria
from bandit_sim.studies.storage.manifest import TuningEntry

_OTHERS = "#b9b9b9"
_MOST_BARS = 6
_TARGETS = Kind.TARGET_MET, Kind.TARGET_MISSED
_BY_SCENARIO = Kind.POWER, Kind.FALSE_WINNERS, Kind.AT_THE_MARGIN, Kind.CHANGE


class Bar(NamedTuple):
    name: str
    value: float
    is_chosen: bool = True
    mark: float = math.nan


class Chart(NamedTuple):
    axis: str
    bars: Sequence[Bar]
    is_share: bool
    bar_words: str = ""  # for the legend, if the bars have marks
    mark_words: str = ""


def chart_of(study: Study) -> Chart | None:
    """Show the study's first finding."""
    found = study.remember(findings)
    if targets := [one for one in found if one.kind in _TARGETS]:
        return _of_targets(study, targets)
    if not found or not (found[0].measure or found[0].kind is Kind.WAIT):
        return None
    answer = found[0]
    here = [one for one in study.series if one.entry.scenario in answer.scenarios]
    if answer.kind is Kind.WAIT:
        return _of_wait(next(one for one in here if one.label in answer.agents))
    here = [one for one in here if rows.has_column([one], answer.measure)]
    search = study.manifest.tuning
    return _of_agents(answer, here, search if search and search.across == "worst_value" else None)


def _axis(series: Series, measure: str) -> str:
    unit = wording.unit(series, measure)
    return wording.noun(series, measure).strip("`") + f" ({unit})" * bool(unit)


def _of_agents(answer: Finding, here: list[Series], by_worst: TuningEntry | None) -> Chart | None:
    """After a search for the worst case, each agent is shown in its worst scenario."""
    if not here:
        return None
    is_apart = answer.kind in _BY_SCENARIO and len(answer.scenarios) > 1
    by_name: dict[str, list[Series]] = {}
    named = [*answer.agents, answer.rival]
    for one in sorted(
        here, key=lambda one: named.index(one.label) if one.label in named else len(named)
    ):
        name = (
            one.name + " (reference)" * one.entry.is_reference + f", {one.scenario_name}" * is_apart
        )
        by_name.setdefault(name, []).append(one)
    if by_worst:
        by_name = {name: [rows.at_its_worst(by_worst, row)] for name, row in by_name.items()}
    chosen = {
        Kind.KEEP: [answer.rival],
        Kind.CLOSE: named,
        Kind.TRADE_OFF: named,
        Kind.UNRANKED: named,
    }
    bars = [
        Bar(
            name,
            float(rows.estimates(row, answer.measure).mean()),
            row[0].label in chosen.get(answer.kind, answer.agents),
            float(rows.estimates(row, WORST_RUNS).mean())
            if answer.measure == "regret_mean"
            else math.nan,
        )
        for name, row in [*by_name.items()][:_MOST_BARS]
    ]
    place = (
        here[0].scenario_name
        if len(answer.scenarios) == 1
        else ("in its worst scenario" if by_worst else "mean over the scenarios") * (not is_apart)
    )
    some = f"{len(bars)} of {len(by_name):,} shown" * (len(by_name) > len(bars))
    axis = "; ".join(filter(None, [_axis(here[0], answer.measure), place, some]))
    return Chart(axis, bars, criteria.is_share(answer.measure), "mean", "worst 5% of runs")


def _of_targets(study: Study, targets: list[Finding]) -> Chart:
    bars = []
    for target in targets:
        series = next(one for one in study.series if one.entry.scenario in target.scenarios)
        place = series.scenario_name * (len(target.scenarios) == 1)
        name = ", ".join(filter(None, [_axis(series, target.measure), place]))
        bars.append(Bar(name, target.estimate.value, True, target.values[0]))
    is_share = all(criteria.is_share(one.measure) for one in targets)
    return Chart("", bars, is_share, "on fresh runs", "the target")


def _of_wait(series: Series) -> Chart:
    steps, shares = series.stopped_by()
    waits = np.unique(np.ceil(series.scenario.horizon * np.array([1 / 8, 1 / 4, 1 / 2, 1])))
    bars = [
        Bar(
            f"within {wait:,.0f} more {series.naming.units.step}",
            shares[np.searchsorted(steps, wait, "right") - 1],
        )
        for wait in waits
    ]
    under = "; ".join(
        filter(None, [f"probability of a decision, under {series.name}", series.scenario_name])
    )
    return Chart(under, bars, is_share=True)


def bars(ax: Axes, chart: Chart, pens: Pens) -> None:
    write = percent if chart.is_share else format_number
    marks = {row: bar.mark for row, bar in enumerate(chart.bars) if math.isfinite(bar.mark)}
    for row, bar in enumerate(chart.bars):
        ax.barh(row, bar.value, 0.42, color=COLOURS[0] if bar.is_chosen else _OTHERS)
    if marks:
        ax.plot([], [], "s", color=COLOURS[0], label=chart.bar_words)
        ax.hlines(
            [*marks], [chart.bars[row].value for row in marks], [*marks.values()], "k", lw=0.6
        )
        ax.plot([*marks.values()], [*marks], "kD", markersize=points(4.5), label=chart.mark_words)
    shortened = pens.cut([bar.name for bar in chart.bars], row_letters(ax) - 16)
    names = [
        f"{name}: {write(bar.value)}" + (f" (◆ {write(bar.mark)})" if row in marks else "")
        for row, (name, bar) in enumerate(zip(shortened, chart.bars, strict=True))
    ]
    label_rows(ax, names, pens, above=True)
    ordinary_numbers(ax.xaxis)
    if chart.is_share:
        percentages(ax.xaxis)
    ax.set_xlabel(pens.text(chart.axis))
