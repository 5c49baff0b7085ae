"""Plots against the task."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bandit_sim.inference.series import Series
from bandit_sim.report.plots.axes import colour_bar
from bandit_sim.report.plots.style import COLOURS, DASHES, Pens


def regret(ax: Axes, group: list[Series], pens: Pens) -> None:
    for series in group:
        mean, error = series.by_task("regret")
        tasks, colour = np.arange(len(mean)), pens.colour(series.label)
        ax.plot(tasks, mean, **pens.line(series.label))
        ax.fill_between(
            tasks, mean - 1.96 * error, mean + 1.96 * error, color=colour, alpha=0.2, lw=0
        )
    ax.set_ylabel(pens.text(pens.naming.units.after("regret in the task")))
    ax.set(xlabel="task", xlim=(0, len(mean) - 1), ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def weights(ax: Axes, series: Series, pens: Pens) -> None:
    """Draw the first run's weights, and the true component's mean weight over all runs."""
    first = series.block["first.weights"]
    if first.shape[1] <= len(COLOURS):
        for component, own in enumerate(first.T):
            ax.plot(
                own,
                linewidth=1.2,
                linestyle=DASHES[component],
                label=f"component {component}, in run 0",
            )
        if "run.task_true_weight" in series.block:
            ax.plot(
                series.by_task("true_weight")[0],
                "k",
                linewidth=2.2,
                label="the true one, over all runs",
            )
        ax.set(ylabel="weight", ylim=(-0.02, 1.02), xlim=(0, len(first) - 1))
    else:
        image = ax.imshow(first.T, cmap="Blues", vmin=0, origin="lower", aspect="auto")
        colour_bar(ax, image, "weight in run 0")
        ax.set_ylabel("component")
        ax.grid(False)
    ax.set_xlabel("after this task")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
