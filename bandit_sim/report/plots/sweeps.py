"""A quantity against one swept axis, or as a heat map over two."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize

from bandit_sim.findings.inference.estimates import of_column
from bandit_sim.findings.inference.rows import has_column
from bandit_sim.findings.inference.series import Series
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.report.plots.axes import (
    colour_bar,
    is_narrow,
    ordinary_numbers,
    panel_letters,
    percentages,
)
from bandit_sim.report.plots.style import Pens
from bandit_sim.report.plots.view import NOTHING, Panel, Plot, View, omitted
from bandit_sim.report.tables import SummaryRow
from bandit_sim.simulation.measures.criteria import counted_in, is_share, noun
from bandit_sim.studies.storage.manifest import Axis

_MOST_TICKS = 14


class Quantity(NamedTuple):
    column: str  # of the summary

    @property
    def name(self) -> str:
        return noun(self.column)

    @property
    def is_share(self) -> bool:
        return is_share(self.column)


_BY_FIGURE = {
    "sweep_stop_step": Quantity("sample_size_mean"),
    "sweep_errors": Quantity("false_winner_rate"),
    "budget": Quantity("wrong_choice_rate"),
}

Rows = list[tuple[Series, SummaryRow]]


def quantity_of(figure: str, rows: Mapping[Series, SummaryRow]) -> Quantity | None:
    if figure == "sweep":
        return Quantity(next(iter(rows)).objective.column_name)
    quantity = _BY_FIGURE[figure]
    return (
        quantity
        if any(np.isfinite(row.get(quantity.column, np.nan)) for row in rows.values())
        else None
    )


def places(series: Series, axis: Axis) -> list[int]:
    """Where on an axis a series belongs: everywhere, if the axis does not touch it."""
    own = {key: values for key, values in axis.items() if key in series.swept}
    return [
        i for i in range(size(axis)) if all(v[i] == series.swept[key] for key, v in own.items())
    ]


def line(
    ax: Axes,
    axis: Axis,
    by_agent: dict[str, Rows],
    quantity: Quantity,
    confidence: float,
    pens: Pens,
) -> None:
    first = next(iter(axis.values()))
    numeric = all(type(value) in (int, float) for value in first) and len(set(first)) == len(first)
    x = np.array(first, float) if numeric else np.arange(len(first), dtype=float)
    order = np.argsort(x)
    aside = (
        0 if numeric else min(0.08, 0.6 / len(by_agent))
    )  # or equal results would hide each other
    for place, (agent, results) in enumerate(by_agent.items()):
        estimates = np.full((len(x), 3), np.nan)
        for series, _ in results:
            if has_column([series], quantity.column):
                estimates[places(series, axis)] = of_column(series, quantity.column, confidence)
        y, ends = estimates[:, 0], estimates[:, 1:].T
        if not results[0][0].swept:
            ax.axhline(y[0], **pens.line(agent))
            band = np.nan_to_num(ends[:, 0], nan=y[0])
            ax.axhspan(*band, color=pens.colour(agent), alpha=0.15, linewidth=0)
        else:
            pen: dict[str, Any] = pens.marked(agent) | ({} if numeric else {"linestyle": "none"})
            own = x + aside * (place - (len(by_agent) - 1) / 2)
            ax.plot(own[order], y[order], **pen)
            ends = ends.clip(0, 1) if quantity.is_share else ends
            ax.vlines(own, *ends, color=pens.colour(agent), linewidth=1.2)
    if numeric and x.min() > 0 and x.max() > 20 * x.min():
        ax.set_xscale("log")
    if not numeric:
        _ticks(ax.xaxis, axis, pens)
        ax.set_xlim(-0.5, len(x) - 0.5)
    else:
        ordinary_numbers(ax.xaxis)
    ax.set_xlabel(_title(axis if not numeric else dict([next(iter(axis.items()))]), pens))
    ax.set_ylabel(_label(quantity, pens))
    if quantity.is_share:
        percentages(ax.yaxis)
    else:
        ordinary_numbers(ax.yaxis)
    if quantity.column != "reward_rate" and ax.dataLim.y0 >= 0:
        ax.set_ylim(0, 1.04 * ax.get_ylim()[1])


def size(axis: Axis) -> int:
    return len(next(iter(axis.values())))


def _cell_values(axes: list[Axis], results: Rows, quantity: Quantity) -> np.ndarray:
    values = np.full([size(axis) for axis in axes], np.nan)
    for series, row in results:
        values[np.ix_(*(places(series, axis) for axis in axes))] = row.get(quantity.column, np.nan)
    return values


def colour_scale(values: np.ndarray, is_log: bool = False) -> Normalize:
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    return LogNorm(low, high) if 0 < (1 if is_log else 8) * low < high else Normalize(low, high)


def heat_map(
    ax: Axes,
    up: Axis,
    across: Axis,
    values: np.ndarray,
    quantity: Quantity,
    scale: Normalize,
    pens: Pens,
) -> None:
    """Draw a heat map. A narrow one has no colour bar, if its cells can show their figures."""
    image = ax.imshow(values, cmap="cividis", norm=scale, origin="lower", aspect="auto")
    label_map(ax, up, across, pens)
    write = percent if quantity.is_share else format_number
    longest = max(len(write(value)) for value in values.flat)
    has_figures = len(values) <= (8 if is_narrow(ax) else 12)
    has_figures &= values.shape[1] * (longest + 1) <= 0.62 * panel_letters(ax)
    for (row, column), value in np.ndenumerate(values if has_figures else []):
        colour = "white" if np.isfinite(value) and scale(value) < 0.5 else "black"
        ax.text(column, row, write(value), ha="center", va="center", color=colour, in_layout=False)
    if is_narrow(ax):
        ax.set_xlabel(
            "; ".join(filter(None, [ax.get_xlabel(), f"shade: {_label(quantity, pens)}"]))
        )
    if not (has_figures and is_narrow(ax)):
        bar = colour_bar(ax, image, "" if is_narrow(ax) else _label(quantity, pens))
        ordinary_numbers(bar.ax.yaxis)
        if quantity.is_share:
            percentages(bar.ax.yaxis)


def label_map(ax: Axes, up: Axis, across: Axis, pens: Pens) -> None:
    ax.grid(False)
    _ticks(ax.yaxis, up, pens)
    _ticks(ax.xaxis, across, pens)
    ax.set(ylabel=_title(up, pens), xlabel=_title(across, pens))


def _label(quantity: Quantity, pens: Pens) -> str:
    is_reward = counted_in(quantity.column) in ("regret", "reward")
    return pens.text(pens.naming.units.after(quantity.name) if is_reward else quantity.name)


def _title(axis: Axis, pens: Pens) -> str:
    return pens.text("; ".join(map(pens.naming.key, axis)))


def _ticks(ticked: Any, axis: Axis, pens: Pens) -> None:
    by_key = ([pens.naming.value(key, one) for one in values] for key, values in axis.items())
    labels = ["; ".join(own) for own in zip(*by_key, strict=True)]
    letters, is_across = panel_letters(ticked.axes), ticked.axis_name == "x"
    most = min(_MOST_TICKS, max(letters // 7, 2)) if is_across else _MOST_TICKS
    shown = range(0, len(labels), max(-(-len(labels) // most), 1))
    wrap = max(letters * 2 // 3 // max(len(shown), 1), 6) if is_across else 24
    if is_narrow(ticked.axes):
        wrap = wrap if is_across else 10
        if max(map(len, labels), default=0) > wrap:
            ticked.set_tick_params(labelsize="small")
    labels = pens.cut(labels, (2 if is_narrow(ticked.axes) else 4) * wrap)
    ticked.set_ticks(shown, [pens.text(labels[place], wrap) for place in shown])


_MOST_MAPS, _MOST_LINES = 12, 14

_Map = tuple[str, Axis, Axis, np.ndarray]  # a heading, the axes up and across, and the values


def sweep_plot(name: str, view: View) -> Plot:
    axes = [axis for axis in view.study.manifest.sweep if size(axis) > 1]
    quantity = quantity_of(name, view.rows) if view.groups else None
    if not (axes and quantity):
        return NOTHING
    by_agent: dict[str, Rows] = {}
    for series, row in view.rows.items():
        is_alike = series.objective is view.groups[0][0].objective
        if is_alike and series.label in view.chosen:
            by_agent.setdefault(series.entry.agent, []).append((series, row))
    if len(axes) == 1:
        return _lines(view, axes[0], by_agent, quantity)
    maps = list(_maps(view, axes, by_agent, quantity))
    scale = colour_scale(np.concatenate([values.ravel() for *_, values in maps]), view.settings.log)
    draw = partial(heat_map, quantity=quantity, scale=scale, pens=view.pens)
    panels = [
        Panel(heading, partial(draw, up=up, across=across, values=values))
        for heading, up, across, values in maps[:_MOST_MAPS]
    ]
    return Plot(quantity.name.capitalize(), panels, omitted(len(panels), len(maps), "heat maps"))


def budget_plot(view: View) -> Plot:
    """Draw error against budget, where the horizon is swept."""
    is_swept = any("horizon" in axis for axis in view.study.manifest.sweep)
    return sweep_plot("budget", view) if is_swept else NOTHING


def _lines(view: View, axis: Axis, by_agent: dict[str, Rows], quantity: Quantity) -> Plot:
    shown, pens = dict(list(by_agent.items())[:_MOST_LINES]), view.pens
    if not shown.keys() <= pens.places.keys():
        pens = Pens(shown, view.settings.colors, view.naming.labels, view.naming)
    level = view.study.manifest.confidence
    draw = partial(line, axis=axis, by_agent=shown, quantity=quantity, confidence=level, pens=pens)
    title = quantity.name.capitalize() + (
        "" if view.study.is_exact else f", with {percent(level)} intervals"
    )
    return Plot(title, [Panel("", draw)], omitted(len(shown), len(by_agent), "agents"))


def _maps(
    view: View, axes: list[Axis], by_agent: dict[str, Rows], quantity: Quantity
) -> Iterator[_Map]:
    """An agent has a map over the last two axes that touch it, for each value of any others. Those
    that fewer than two touch share a map, with a row each."""
    axes = sorted(axes, key=lambda axis: next(iter(axis)).lower().startswith("agents."))
    strips: dict[tuple[int, ...], list[tuple[str, np.ndarray]]] = {}
    for agent, results in by_agent.items():
        touching = [at for at, axis in enumerate(axes) if axis.keys() & results[0][0].swept.keys()]
        own, name = [axes[at] for at in touching], view.naming.agent(agent, {})
        grid = _cell_values(own, results, quantity)
        if len(own) < 2:
            strips.setdefault(tuple(touching), []).append((name, grid.ravel()))
            continue
        for cell in np.ndindex(grid.shape[:-2]):
            picks = zip(own, cell, strict=False)
            swept = {key: axis[key][at] for axis, at in picks for key in axis}
            heading = "; ".join(filter(None, [name, view.naming.scenario_in_words(swept)]))
            yield heading, own[-2], own[-1], grid[cell]
    for touched, rows in strips.items():
        names, values = zip(*rows[::-1], strict=True)
        across = axes[touched[0]] if touched else {}
        yield "other agents", {"": list(names)}, across, np.array(values)
