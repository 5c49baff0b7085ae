"""Plots of how much longer a live test will take, and how it will end."""

import numpy as np
from matplotlib.axes import Axes

from bandit_sim.findings.designs import PLANNED_SHARE
from bandit_sim.findings.inference.series import Series
from bandit_sim.report.plots import curves
from bandit_sim.report.plots.axes import label_rows
from bandit_sim.report.plots.outcomes import stacked
from bandit_sim.report.plots.style import GREY, Pens
from bandit_sim.report.wording import winning_arms

_WINNERS = "#8DC3E6", "#F2C879", "#7FCDB5", "#E3B5CF", "#F0E442", "#E8A080"


def winners(series: Series) -> dict[str, float]:
    return winning_arms(series, [] if series.wins is None else series.wins.tolist(), len(_WINNERS))


def decided(ax: Axes, group: list[Series], pens: Pens) -> None:
    curves.stopping(ax, group, pens)
    waits = {series.label: series.wait(PLANNED_SHARE) for series in group}
    for label, wait in waits.items():
        if wait:
            ax.plot(wait, PLANNED_SHARE, "o", color=pens.colour(label), mec="k", zorder=3)
    if any(waits.values()):
        ax.plot([], [], "o", color=GREY, mec="k", label="wait to plan for")
    ax.set(xlabel=pens.text(f"more {pens.naming.units.step}"), ylabel="probability of a decision")


def endings(ax: Axes, group: list[Series], pens: Pens, names: list[str]) -> None:
    """Draw how often each of these arms wins, under each agent."""
    by_agent = [winners(series) for series in group]
    shares = {f"{name} wins": np.array([own.get(name, 0.0) for own in by_agent]) for name in names}
    shares["no winner"] = np.array([max(round(1 - sum(own.values()), 12), 0) for own in by_agent])
    colours = [_WINNERS[place % len(_WINNERS)] for place in range(len(names))]
    stacked(ax, shares, [*colours, "#d5d5d5"])
    label_rows(ax, [pens.name(series.label) for series in group], pens)
    ax.set_xlabel("runs")
