"""Plots of priors and posteriors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import special

from bandit_sim.base.arrays import Floats
from bandit_sim.base.errors import shorten
from bandit_sim.base.text import distinct
from bandit_sim.findings.inference.series import Series
from bandit_sim.posteriors.density_plots import binned_density
from bandit_sim.posteriors.models import Model
from bandit_sim.report.formatting import percent
from bandit_sim.report.plots.axes import is_narrow, label_rows, ordinary_numbers
from bandit_sim.report.plots.fitting import legend_below
from bandit_sim.report.plots.style import (
    COLOURS,
    GREY,
    MARKERS,
    Pens,
    label_text,
    new_figure,
    points,
)
from bandit_sim.report.plots.view import evenly_spaced
from bandit_sim.studies.storage.manifest import PriorShape

MOST_DENSITIES = 7
_STEPS_SHOWN = 5
_RATES = 1e-4, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999


def intervals_by_step(ax: Axes, series: Series, pens: Pens) -> None:
    """One run's posteriors at a few steps, side by side, against the true means."""
    steps, arms = series.block["first.trace_steps"], series.block["first.trace_arms"]
    rows = evenly_spaced(range(len(steps)), _STEPS_SHOWN)
    truth, mean, low, high = series.block["first.trace"][:, rows]
    for place, arm in enumerate(arms):
        x = np.arange(len(rows)) + (place - (len(arms) - 1) / 2) * 0.7 / max(len(arms), 3)
        colour: dict[str, Any] = {
            "color": COLOURS[arm % len(COLOURS)] if arms.max() < len(COLOURS) else COLOURS[place]
        }
        ax.vlines(x, low[:, place], high[:, place], linewidth=points(2.2), **colour)
        is_named = arms.max() < len(COLOURS)
        marker, label = (
            (MARKERS[arm], label_text(series.arm_name(arm))) if is_named else ("o", None)
        )
        ax.plot(x, mean[:, place], marker, markersize=points(4.5), label=label, **colour)
        ax.plot(x, truth[:, place], "k_", markersize=points(7), label="true mean")
        if not (is_named or is_narrow(ax)):  # each agent has its own arms, and so its own colours
            ax.annotate(
                str(arm),
                (x[-1], high[-1, place]),
                (0, 3),
                textcoords="offset points",
                ha="center",
                fontsize="x-small",
                rotation=90 if arms.max() > 9 else 0,
                **colour,
            )
    least, most = np.nanmin(truth), np.nanmax(truth)  # an arm that is not there has none
    reach = 10 * np.nanmedian(high[-1] - low[-1]) + most - least  # a flat prior would set the scale
    bottom = max(min(np.nanmin(low), least), least - reach)
    top = min(max(np.nanmax(high), most), most + reach)
    if top > bottom:
        ax.set_ylim(bottom - 0.05 * (top - bottom), top + 0.08 * (top - bottom))
    ax.set_xticks(range(len(rows)), [f"{step:,}" for step in steps[rows]])
    ax.grid(False, axis="x")
    ax.set(xlabel=pens.text(f"after this many {pens.naming.units.step}"), ylabel="mean reward")


def densities(ax: Axes, beliefs: Sequence[tuple[Any, dict[str, Any]]]) -> None:
    """Draw the density of each belief, with its pen."""
    ends = np.array([[belief.quantile(0.001), belief.quantile(0.999)] for belief, _ in beliefs])
    low, high = ends.min(), ends.max()
    low, high = (low, high) if high - low > 1e-12 else (low - 1e-6, high + 1e-6)
    peaks = []
    for (belief, pen), (start, stop) in zip(beliefs, ends, strict=True):
        margin = max(0.25 * (stop - start), 1e-4 * (high - low))
        edges = np.linspace(start - margin, stop + margin, 451).clip(*belief.support)
        x, heights = binned_density(belief.cdf, edges)
        ax.plot(x, heights, **pen)
        peaks.append(max(np.quantile(heights, 0.93), heights[20:-20].max(initial=0)))
    ax.set_xlim(low - 0.02 * (high - low), high + 0.02 * (high - low))
    ax.set_ylim(0, 1.15 * max(peaks) or None)
    ax.set(xlabel="mean reward", ylabel="density")


def priors(
    ax: Axes,
    shapes: list[PriorShape],
    owners: Mapping[PriorShape, Series],
    series: Series,
    pens: Pens,
) -> None:
    """Densities if they are few, and otherwise intervals. Rates whose priors differ much in width
    get a logit axis."""
    beliefs = [shape.marginal for shape in shapes]
    names = [shape.name + (", approximately" if shape.approximate else "") for shape in shapes]
    names = distinct(names, 60)
    ends = np.array([[one.quantile(level) for level in (0.05, 0.5, 0.95)] for one in beliefs])
    widths = ends[:, 2] - ends[:, 0]
    on_logit = all(one.support == (0, 1) for one in beliefs) and widths.max() > 8 * widths.min()
    own = [owners[shape].label for shape in shapes]
    by_agent = len(set(own)) == len(own)
    lines = [
        pens.line(agent)
        | {"label": pens.text(pens.name(agent) + f": {name}" * (not is_narrow(ax)))}
        if by_agent and not owners[shape].entry.swept
        else (pens.line(agent) if by_agent else Pens(names).line(name))
        | {"label": label_text(name)}
        for agent, name, shape in zip(own, names, shapes, strict=True)
    ]
    if len(shapes) > MOST_DENSITIES:
        _interval_rows(ax, names, ends.clip(1e-4, 1 - 1e-4) if on_logit else ends)
    else:
        truths = [
            (one.marginal, _TRUE | {"label": f"true: {one.name}"}) for one in series.scenario.priors
        ]
        draw = _logit_densities if on_logit else densities
        draw(ax, [*truths, *zip(beliefs, lines, strict=True)])
    if on_logit:
        limits = np.clip(ax.get_xlim(), 1e-4, 1 - 1e-4)
        ax.set(xlim=limits, xscale="logit", xlabel="mean reward (logit scale)")
        ordinary_numbers(ax.xaxis)
        ax.set_xticks([rate for rate in _RATES if limits[0] <= rate <= limits[1]])
    _mark_means(ax, series, on_logit)


_TRUE = {"color": "#bbbbbb", "linewidth": 5}


def _logit_densities(ax: Axes, beliefs: Sequence[tuple[Any, dict[str, Any]]]) -> None:
    ends = np.array([[belief.quantile(0.005), belief.quantile(0.995)] for belief, _ in beliefs])
    ends = ends.clip(1e-4, 1 - 1e-4)
    for (belief, pen), own in zip(beliefs, special.logit(ends), strict=True):
        around = own + 0.4 * np.ptp(own) * np.array([-1, 1])
        edges = np.r_[np.linspace(-9.3, 9.3, 200), np.linspace(around[0], around[1], 200)].round(9)
        x, heights = binned_density(lambda z, cdf=belief.cdf: cdf(special.expit(z)), edges)
        ax.plot(special.expit(x), heights / heights.max(), **pen)
    ax.set(xlim=(ends.min() / 1.3, (ends.max() + 0.3) / 1.3), ylim=(0, None))
    ax.set_ylabel("density of the logit, over its peak")


def _interval_rows(ax: Axes, names: list[str], ends: Floats) -> None:
    ax.hlines(range(len(names)), ends[:, 0], ends[:, 2], linewidth=2.5, label="90% of the prior")
    ax.plot(ends[:, 1], range(len(names)), "k|", markersize=points(8), label="median")
    label_rows(ax, names)
    ax.set_xlabel("mean reward")


def _mark_means(ax: Axes, series: Series, on_logit: bool) -> None:
    means = series.by_arm("means")
    means = np.sort(means[np.isfinite(means)])
    means = means.clip(1e-4, 1 - 1e-4) if on_logit else means
    label = "true means, averaged by rank" if series.scenario.redrawn else "true means"
    shown, (low, high) = means[:: -(-len(means) // 200)], ax.get_xlim()
    look: dict[str, Any] = {"color": GREY, "markersize": points(14), "clip_on": False, "zorder": 3}
    ax.plot(shown, 0 * shown, "|", transform=ax.get_xaxis_transform(), label=label, **look)
    ax.set_xlim(min(low, means[0]), max(high, means[-1]))


def posterior_figure(panels: Sequence[tuple[str, Model, pd.DataFrame]], mass: float) -> Figure:
    """A panel for each prior, with the arms that are likeliest to be best under any. With a
    control, each has a second panel of the lifts."""
    _, _, table = panels[0]
    probabilities = np.max([own.prob_best + own.chosen for _, _, own in panels], axis=0)
    arms = np.sort(np.argsort(-probabilities, kind="stable")[: len(COLOURS)])
    names = table.label.iloc[arms]
    names = names.where(
        ~names.duplicated(keep=False), names + " (arm " + names.index.astype(str) + ")"
    )
    title = "Posteriors"
    if len(arms) < len(table):
        title += f": the likeliest {len(arms)} of {len(table):,} arms"
    has_control = "lift" in table
    figure = new_figure(9.6 if has_control else 7.2, 1.6 + 2.2 * len(panels), title)
    axes, *beside = figure.subplots(len(panels), 1 + has_control, squeeze=False).T
    for ax, (_, _, own) in zip(*beside, panels, strict=True) if beside else ():
        _lifts(ax, own, names, mass)
    for ax, (prior, model, _) in zip(axes, panels, strict=True):
        pens = Pens(names)
        densities(ax, [(model.marginals(model.prior[arm]), pens.line(names[arm])) for arm in arms])
        ax.set_title(label_text(f"prior: {prior}"))
    ends = np.array([ax.get_xlim() for ax in axes])
    for ax in axes:
        ax.set_xlim(ends.min(), ends.max())
    legend_below(figure)
    return figure


def _lifts(ax: Axes, table: pd.DataFrame, names: pd.Series, mass: float) -> None:
    control, pens = table.prob_beats_control.isna().argmax(), Pens(names)
    rivals = names.drop(control, errors="ignore")
    for row, (arm, name) in enumerate(rivals.items()):
        own, colour = table.loc[arm], pens.colour(name)
        ax.plot([own.lift_low, own.lift_high], [row, row], color=colour, linewidth=2.5)
        ax.plot(own.lift, row, "o", color=colour)
    ax.axvline(0, color="k", linewidth=1)
    if len(rivals):
        label_rows(ax, distinct(rivals.tolist(), 30))
    ordinary_numbers(ax.xaxis)
    ax.set_title(label_text(f"lift over {shorten(table.label[control], 30)}"))
    ax.set_xlabel(f"worth less the control's, with {percent(mass)} intervals")
