"""Plots of how the runs ended."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from bandit_sim.base.arrays import Floats
from bandit_sim.base.text import distinct
from bandit_sim.findings.inference.comparisons import Comparison
from bandit_sim.findings.inference.series import Series
from bandit_sim.report.formatting import percent
from bandit_sim.report.plots.axes import (
    is_narrow,
    label_rows,
    ordinary_numbers,
    panel_letters,
    percentages,
)
from bandit_sim.report.plots.style import GREY, HATCHES, Pens, label_text, points
from bandit_sim.report.tables import arm_labels
from bandit_sim.report.wording import true_means

_MOST_NAMED_ARMS = 12
_MOST_POINTS = 150
_ENDINGS = {
    "true winner": "#56B4E9",
    "false winner": "#E8684A",
    "equivalent": "#7FCDB5",
    "futile": "#F0E442",
    "never stopped": "#d5d5d5",
}


def pulls(ax: Axes, group: list[Series], pens: Pens) -> None:
    """Arms in order of their true worth. Many arms are averaged in bins of neighbouring rank."""
    means, arms = group[0].worths, group[0].scenario.arms
    noun = "worth" if group[0].scenario.worth.words else "mean"
    order = np.argsort(-group[0].merits, kind="stable")
    starts = np.unique(np.geomspace(1, arms, _MOST_POINTS).round().astype(int)) - 1
    sizes = np.diff(starts, append=arms)
    for series in group:
        counts = np.add.reduceat(series.by_arm("pulls")[order], starts) / sizes
        pen = pens.marked if arms <= 2 * _MOST_NAMED_ARMS else pens.line
        ax.plot(starts + (sizes + 1) / 2, np.where(counts, counts, np.nan), **pen(series.label))
    if arms <= min(_MOST_NAMED_ARMS, panel_letters(ax) // 7):
        width = max(panel_letters(ax) * 4 // 5 // arms, 4)
        names = distinct(arm_labels(group[0]), 3 * width)
        digits = 3 if width > 6 else 2
        ticks = [f"{label_text(names[arm], width)}\n{means[arm]:.{digits}g}" for arm in order]
        ax.set_xticks(range(1, arms + 1), ticks)
        ax.set_xlabel(f"arm and its {noun}, best first")
    else:
        ax.set_xscale("log" if arms > _MOST_NAMED_ARMS else "linear")
        ordinary_numbers(ax.xaxis)
        ax.set_xlabel(f"rank of the arm's {noun}")
    low, high = ax.dataLim.intervaly
    if high > 30 * low:
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, 1.08 * high)
    ordinary_numbers(ax.yaxis)
    what = "times seen" if group[0].scenario.is_cascade else "pulls"
    ax.set_ylabel(f"mean {what} in a {'task' if group[0].scenario.tasks > 1 else 'run'}")


def final_regret(ax: Axes, group: list[Series], pens: Pens) -> None:
    for row, series in enumerate(group):
        colour, first = pens.colour(series.label), row == 0
        least, low, q1, median, q3, high, most = np.quantile(
            series.block["run.regret"], [0, 0.05, 0.25, 0.5, 0.75, 0.95, 1]
        )
        ax.plot([least, most], [row, row], color=colour, linewidth=0.7, marker="|")
        ax.barh(row, high - low, 0.22, low, color=colour, alpha=0.45)
        ax.barh(row, q3 - q1, 0.5, q1, color=colour, alpha=0.8)
        ax.vlines(median, row - 0.25, row + 0.25, "k", linewidth=1.6)
        ax.plot(
            series.mean("regret"), row, "o", color="w", mec="k", label="mean" if first else None
        )
    ax.plot([], [], "k|", markersize=points(10), markeredgewidth=1.6, label="median")
    for width, alpha, label in ((9, 0.8, "middle 50%"), (4, 0.45, "middle 90%"), (0.7, 1, "all")):
        ax.plot(
            [],
            [],
            color=GREY,
            linewidth=points(width),
            alpha=alpha,
            solid_capstyle="butt",
            label=label,
        )
    label_rows(ax, [pens.name(series.label) for series in group], pens)
    ax.set_xlim(left=0)
    ordinary_numbers(ax.xaxis)
    ax.set_xlabel(pens.text(pens.naming.units.after("final regret of a run")))


def differences(ax: Axes, pairs: list[Comparison], pens: Pens) -> None:
    for row, pair in enumerate(pairs):
        middle, colour = pair.interval[0], pens.colour(pair.series.label)
        ax.errorbar(
            middle, row, xerr=np.nan_to_num(pair.margin), fmt="o", color=colour, capsize=points(3)
        )
    ax.axvline(0, color="k", linewidth=1)
    label_rows(ax, [pens.name(pair.series.label) for pair in pairs], pens)
    ordinary_numbers(ax.xaxis)
    measure = pairs[0].series.objective.words
    side = "left" if pairs[0].series.sign > 0 else "right"
    words = f"{measure} minus that of {pens.name(pairs[0].baseline.label)}"
    ax.set_xlabel(pens.text(f"{words}; {side} of 0 is better"))


def decisions(ax: Axes, group: list[Series], pens: Pens) -> None:
    """Draw how each agent's runs end. False winners matter most, so a share of them that is too
    narrow for its figure has that beside the agent's name."""
    shares = {label: np.array([one.endings[label] for one in group]) for label in _ENDINGS}
    names = [
        pens.name(series.label)
        + (f" ({percent(false)} false)" if 0 < false <= _least_labelled(ax) else "")
        for series, false in zip(group, shares["false winner"], strict=True)
    ]
    stacked(ax, shares, [*_ENDINGS.values()])
    label_rows(ax, names, pens)
    ax.set_xlabel(label_text(f"runs, where the true means are {true_means(group[0])}"))


def stacked(ax: Axes, shares: Mapping[str, Floats], colours: Sequence[str]) -> None:
    """Draw a bar for each row, cut into these shares of its runs."""
    left = 0.0 * next(iter(shares.values()))
    backing = {"color": "white", "alpha": 0.85, "pad": 0.3, "linewidth": 0}
    for place, (label, own) in enumerate(shares.items()):
        if not own.any():
            continue
        look: dict[str, Any] = {"color": colours[place], "hatch": HATCHES[place % len(HATCHES)]}
        bars = ax.barh(
            range(len(own)),
            own,
            0.5,
            left,
            edgecolor="#444444",
            lw=0,
            label=label_text(label),
            **look,
        )
        texts = [percent(share) if share > _least_labelled(ax) else "" for share in own]
        size = min(rcParams["font.size"], 6 if is_narrow(ax) else 99)
        ax.bar_label(bars, texts, label_type="center", fontsize=size, bbox=backing)
        left = left + own
    ax.set_xlim(0, 1)
    percentages(ax.xaxis)


def _least_labelled(ax: Axes) -> float:
    return (7 if is_narrow(ax) else 11) / panel_letters(ax)
