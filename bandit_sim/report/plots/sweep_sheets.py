"""The figures of a sweep: a line over one axis, or heat maps over two."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bandit_sim.report.formatting import percent
from bandit_sim.report.plots import sweeps
from bandit_sim.report.plots.sheet import NOTHING, Panel, Plot
from bandit_sim.report.plots.style import Pens
from bandit_sim.report.plots.sweeps import Quantity, Rows
from bandit_sim.report.plots.view import View, omitted
from bandit_sim.storage.manifest import Axis

_MOST_MAPS, _MOST_LINES = 12, 14

_Map = tuple[str, Axis, Axis, np.ndarray]  # a heading, the axes up and across, and the values


def sweep_sheet(name: str, view: View) -> Plot:
    axes = [axis for axis in view.study.manifest.sweep if sweeps.size(axis) > 1]
    quantity = sweeps.quantity_of(name, view.rows) if view.groups else None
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
    scale = sweeps.colour_scale(np.concatenate([values.ravel() for *_, values in maps]))
    draw = partial(sweeps.heat_map, quantity=quantity, scale=scale, pens=view.pens)
    panels = [
        Panel(heading, partial(draw, up=up, across=across, values=values))
        for heading, up, across, values in maps[:_MOST_MAPS]
    ]
    return Plot(quantity.name.capitalize(), panels, omitted(len(panels), len(maps), "heat maps"))


def budget_sheet(view: View) -> Plot:
    """Draw error against budget, where the horizon is swept."""
    is_swept = any("horizon" in axis for axis in view.study.manifest.sweep)
    return sweep_sheet("budget", view) if is_swept else NOTHING


def _lines(view: View, axis: Axis, by_agent: dict[str, Rows], quantity: Quantity) -> Plot:
    shown, pens = dict(list(by_agent.items())[:_MOST_LINES]), view.pens
    if not shown.keys() <= pens.places.keys():
        pens = Pens(shown, view.settings.colors, view.naming.labels, view.naming)
    level = view.study.manifest.confidence
    draw = partial(
        sweeps.line, axis=axis, by_agent=shown, quantity=quantity, confidence=level, pens=pens
    )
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
        grid = sweeps.grid(own, results, quantity)
        if len(own) < 2:
            strips.setdefault(tuple(touching), []).append((name, grid.ravel()))
            continue
        for cell in np.ndindex(grid.shape[:-2]):
            picks = zip(own, cell, strict=False)
            swept = {key: axis[key][at] for axis, at in picks for key in axis}
            heading = "; ".join(filter(None, [name, view.naming.setting_in_words(swept)]))
            yield heading, own[-2], own[-1], grid[cell]
    for touched, rows in strips.items():
        names, values = zip(*rows[::-1], strict=True)
        across = axes[touched[0]] if touched else {}
        yield "other agents", {"": list(names)}, across, np.array(values)
