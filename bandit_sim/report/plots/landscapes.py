"""The objective of a search, over one or two of its keys."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator

from bandit_sim.report.plots.axes import colour_bar, is_narrow, ordinary_numbers
from bandit_sim.report.plots.style import COLOURS, DASHES, GREY, Pens, points
from bandit_sim.simulation.measures.criteria import counted_in, noun
from bandit_sim.studies.storage.manifest import NEAR_BEST, SearchedKey, Slice, TuningEntry

_MARKERS = "osD^vPX<"
_LOGIT_TICKS = 1e-5, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.5, 0.8, 0.9, 0.97, 0.99, 0.999


def landscape(ax: Axes, search: TuningEntry, part: Slice, pens: Pens) -> None:
    keys = [search.keys[key] for key in part.keys]
    values = np.reshape(part.values, [*map(len, part.ticks)])
    is_ratio = search.across == "worst" and search.target is None
    name = _words(search.measure, pens)
    name = f"worst ratio of {_words(search.measure)}" if is_ratio else name
    name += " in the worst scenario" * (search.across == "worst_value")
    if search.has_both_directions and not is_ratio:
        name += ", negated where the lowest is best"
    tried = [[row[key.name] for row in search.candidates] for key in keys]
    if search.targets:
        _targets(ax, search, part, tried, pens)
    elif len(keys) == 1:
        ax.plot(part.ticks[0], values, label="smoothed")
        if search.across == "mean" and not search.has_both_directions:
            measured = [row[search.measure] for row in search.candidates]
            ax.plot(tried[0], measured, ".", color=GREY, label="candidates")
        if search.target is not None:
            ax.axhline(search.target, color=GREY, linestyle=":", label="target")
        ax.set_ylabel(name)
    else:
        _map(ax, search, part, values, name, 1 if is_ratio else search.sign)
        ax.plot(*tried, ".", color="#999999", markersize=3, label="candidates")
    chosen = search.agent if search.original else "chosen"
    marks = [(chosen, [key.best for key in search.keys]), *search.marks.items()]
    for number, (label, place) in enumerate(marks):
        _mark(
            ax, [place[key] for key in part.keys], pens.text(pens.naming.agent(label, {})), number
        )
    for axis, key in zip((ax.xaxis, ax.yaxis), keys, strict=False):
        _scale(ax, axis, key, pens)
    if len(keys) == 2 and not search.targets and is_narrow(ax):
        ax.set_xlabel(f"{ax.get_xlabel()}; shade: {name}")


def _words(column: str, pens: Pens | None = None) -> str:
    """Name a column of the summary, and with `pens` give its units."""
    words = noun(column).strip("`")
    if pens and counted_in(column) in ("regret", "reward"):
        return pens.text(pens.naming.units.after(words))
    return words


def _targets(
    ax: Axes, search: TuningEntry, part: Slice, tried: list[list[float]], pens: Pens
) -> None:
    """Over two keys, draw the line along which each target is met. All are met where they cross."""
    for number, (target, flat) in enumerate(zip(search.targets, part.by_target, strict=True)):
        values, colour = (
            np.reshape(flat, [*map(len, part.ticks)]),
            COLOURS[-2 * number % len(COLOURS)],
        )
        where = f" ({pens.naming.scenario_in_words(target.swept)})" if target.swept else ""
        label = pens.text(f"{_words(target.measure)} of {target.value:g}{where}")
        dashes: Any = DASHES[number % len(DASHES)]
        if len(part.keys) == 1:
            ax.plot(part.ticks[0], values, color=colour, label="smoothed")
            ax.axhline(target.value, color=GREY, linestyle=":", label=label)
            ax.set_ylabel(_words(target.measure, pens))
        elif values.min() < target.value < values.max():
            ax.contour(*part.ticks, values.T, [target.value], colors=[colour], linestyles=[dashes])
            ax.plot([], [], color=colour, linestyle=dashes, label=label)
        else:
            ax.plot([], [], " ", label=f"{label}: out of reach here")
    if len(part.keys) == 2:
        ax.plot(*tried, ".", color="#999999", markersize=3, label="candidates")


def _map(
    ax: Axes, search: TuningEntry, part: Slice, values: np.ndarray, name: str, sign: int
) -> None:
    """Levels crowd near the best, where the differences matter."""
    levels = np.unique(np.quantile(values, np.linspace(0, 1, 9)[::sign] ** 1.5))
    if len(levels) > 1:
        image = ax.contourf(*part.ticks, values.T, levels, colors=_shades(len(levels) - 1)[::sign])
        bar = colour_bar(ax, image, "" if is_narrow(ax) else name)
        bar.ax.yaxis.set_major_formatter("{x:.3g}")
    best = sign * (sign * values).min()
    level = best + sign * NEAR_BEST * abs(best) if search.target is None else search.target
    if values.min() < level < values.max():
        ax.contour(*part.ticks, values.T, [level], colors="k", linewidths=0.9)
        words = f"within {NEAR_BEST:.0%} of the best" if search.target is None else "target"
        ax.plot([], [], color="k", linewidth=0.9, label=words)


def _shades(count: int) -> np.ndarray:
    return colormaps["Blues"](np.linspace(0.02, 0.8, count))


def _mark(ax: Axes, place: list[float], label: str, number: int) -> None:
    colour = COLOURS[1 + number % (len(COLOURS) - 1)]
    known = ~np.isnan(place)
    if len(place) == 2 and known.all():
        marker, size = (_MARKERS[number % len(_MARKERS)], 7) if number else ("*", 14)
        ax.plot(
            *place, marker, color=colour, mec="k", mew=0.6, markersize=points(size), label=label
        )
    elif known.any():
        line = ax.axvline if known[0] else ax.axhline
        line(
            np.nanmax(place),
            color=colour,
            linestyle=DASHES[1 + number % 6],
            linewidth=1.2,
            label=label,
        )


def _scale(ax: Axes, axis: Axis, key: SearchedKey, pens: Pens) -> None:
    letter = "x" if axis is ax.xaxis else "y"
    ax.set(**{f"{letter}scale": key.scale, f"{letter}label": pens.text(pens.naming.key(key.name))})
    ax.set(**{f"{letter}lim": (key.low, key.high)})
    ordinary_numbers(axis)
    ticks = [tick for tick in _LOGIT_TICKS if key.low <= tick <= key.high]
    if key.scale == "logit":
        axis.set_major_locator(FixedLocator(ticks if ticks[2:] else [key.low, key.best, key.high]))
