"""Plots against the step."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bandit_sim.base.arrays import Floats
from bandit_sim.base.numerics import student_quantile
from bandit_sim.findings.inference.series import Series
from bandit_sim.report.plots.axes import colour_bar, ordinary_numbers, percentages
from bandit_sim.report.plots.style import COLOURS, DASHES, GREY, Pens

_BAND = "95% CI of the mean"


def regret(ax: Axes, group: list[Series], pens: Pens) -> None:
    _banded(ax, group, pens, "regret")
    ax.set_ylabel(pens.text(pens.naming.units.after("cumulative regret")))


def regret_log(ax: Axes, group: list[Series], pens: Pens) -> None:
    regret(ax, group, pens)
    _log_steps(ax, group)
    scenario, top = group[0].scenario, ax.get_ylim()[1]
    ends = np.array([1, scenario.horizon])
    bound = scenario.tasks * (scenario.lai_robbins or 0) * np.log(ends)
    # With nearly equal arms the bound is far above any curve, and says nothing at this horizon.
    if scenario.lai_robbins and bound[1] < 3 * top:
        ax.plot(ends, bound, color=GREY, linewidth=0.6, label="Lai-Robbins asymptote")
        ax.set_ylim(0, top)


def regret_per_step(ax: Axes, group: list[Series], pens: Pens) -> None:
    _banded(ax, group, pens, "step_regret")
    ax.set_ylabel(pens.text(pens.naming.units.after("regret per step")))


def worst_run(ax: Axes, group: list[Series], pens: Pens) -> None:
    for series in group:
        ax.plot(*_points(series, series.block["worst.regret"]), **pens.line(series.label))
    _linear_steps(ax, pens, group[0].scenario.horizon)
    ax.set_ylim(bottom=0)
    ax.set_ylabel(pens.text(pens.naming.units.after("cumulative regret")))
    ordinary_numbers(ax.yaxis)


def reward(ax: Axes, group: list[Series], pens: Pens) -> None:
    """Draw a replay's mean reward, up to where the first run ran out of events."""
    end = min(series.block["run.events_used"].min() for series in group)
    for series in group:
        steps = series.block["first.steps"]
        shown = steps <= max(end, 1)
        mean = series.curve("reward")[0] / steps
        ax.plot(steps[shown], mean[shown], **pens.line(series.label))
    _linear_steps(ax, pens, max(end, 1))
    ax.set_ylabel(pens.text(pens.naming.units.after("mean reward so far")))


def best_arm(ax: Axes, group: list[Series], pens: Pens) -> None:
    for series in group:
        ax.plot(*_points(series, series.best_arm_rate()), **pens.line(series.label))
    _linear_steps(ax, pens, group[0].scenario.horizon)
    is_list = group[0].scenario.slots > 1
    ax.set_ylabel("steps that play a best list" if is_list else "pulls that go to a best arm")
    ax.set_ylim(0, 1.01 if ax.get_ylim()[1] > 0.5 else None)
    percentages(ax.yaxis)


def stopping(ax: Axes, group: list[Series], pens: Pens) -> None:
    last = 1
    for series in group:
        (steps, shares), horizon = series.stopped_by(), series.scenario.horizon
        ax.step([*steps, horizon], [*shares, shares[-1]], where="post", **pens.line(series.label))
        last = max(last, steps[-1] if shares[-1] == 1 else horizon)
    _linear_steps(ax, pens, last)
    ax.set_xlim(right=1.02 * ax.get_xlim()[1])  # or a look at the horizon would be hidden
    ax.set_ylabel("runs that have stopped")
    ax.set_ylim(0, 1.01)
    percentages(ax.yaxis)


def _banded(ax: Axes, group: list[Series], pens: Pens, name: str) -> None:
    for series in group:
        mean, error = series.curve(name)
        margin = student_quantile(max(series.runs - 1, 1), 0.975) * error
        steps, middle = _points(series, mean)
        ax.plot(steps, middle, **pens.line(series.label))
        low, high = (_points(series, edge)[1] for edge in (mean - margin, mean + margin))
        ax.fill_between(steps, low, high, color=pens.colour(series.label), alpha=0.2, linewidth=0)
    if group[0].runs > 1:
        ax.fill_between([], [], color=GREY, alpha=0.25, linewidth=0, label=_BAND)
    _linear_steps(ax, pens, group[0].scenario.horizon)
    if (tasks := group[0].scenario.tasks) > 1:
        ax.set_xlabel(f"{ax.get_xlabel()}, summed over {tasks:,} tasks")
    ax.set_ylim(bottom=0)
    ordinary_numbers(ax.yaxis)


def _points(series: Series, values: Floats) -> tuple[Floats, Floats]:
    """A single step is drawn as a short stroke, since a line needs two points."""
    steps = series.block["first.steps"]
    return (steps, values) if len(steps) > 1 else (np.array([0.9, 1.0]), np.repeat(values, 2))


def _linear_steps(ax: Axes, pens: Pens, last: float) -> None:
    ax.set_xlim(0, last)
    ax.set_xlabel(pens.text(pens.naming.units.step_axis))
    ordinary_numbers(ax.xaxis)


def _log_steps(ax: Axes, group: list[Series]) -> None:
    ax.set_xlim(1, max(group[0].scenario.horizon, 2))
    ax.set_xscale("log")
    ordinary_numbers(ax.xaxis)


def regret_by_task(ax: Axes, group: list[Series], pens: Pens) -> None:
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
