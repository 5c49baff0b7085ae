"""Plots of how much longer a live test will take, and how it will end."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from bandit_sim.inference.series import Series
from bandit_sim.report.formatting import percent
from bandit_sim.report.plots import curves
from bandit_sim.report.plots.style import GREY, Pens, label_rows
from bandit_sim.report.waiting import winners


def decided(ax: Axes, group: list[Series], pens: Pens) -> None:
    curves.stopping(ax, group, pens)
    for series in group:
        if (median := series.median_stop) is not None:
            ax.plot(median, 0.5, "o", color=pens.colour(series.label), mec="k", zorder=3)
    if any(series.median_stop is not None for series in group):
        ax.plot([], [], "o", color=GREY, mec="k", label="median wait")
    ax.set(xlabel="more steps", ylabel="chance of a decision")


def endings(ax: Axes, group: list[Series], pens: Pens) -> None:
    """Draw a bar for each agent, in a row for each arm that wins and one for all other runs."""
    by_agent = [winners(series) for series in group]
    names = [*dict.fromkeys(name for shares in by_agent for name in shares)]
    height = 0.8 / len(group)
    for place, (series, own) in enumerate(zip(group, by_agent, strict=True)):
        shares = [*(own.get(name, 0.0) for name in names), max(1 - sum(own.values()), 0)]
        rows = np.arange(len(shares)) - 0.4 + height * (place + 0.5)
        bars = ax.barh(rows, shares, height, color=pens.colour(series.label))
        ax.bar_label(bars, [*map(percent, shares)], padding=2, fontsize="small")
    label_rows(ax, [*names, "no winner"])
    ax.set(xlim=(0, 1.15), xlabel="runs that it wins", xticks=np.linspace(0, 1, 5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
