"""What the panels of all plots share: their ticks, the names of their rows, and colour bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import AutoLocator, FuncFormatter, LogLocator, NullLocator

from bandit_sim.report.plots.style import FONT_SIZE, LETTER, Pens, letters_across


def panel_inches(ax: Axes) -> float:
    """The width of a panel, with its labels."""
    place = ax.get_subplotspec()
    share = len(place.colspan) / place.get_geometry()[1] if place else 1
    return share * ax.figure.bbox.width / ax.figure.dpi


def panel_letters(ax: Axes) -> int:
    """About how many letters fit across the panel."""
    return letters_across(panel_inches(ax))


def is_narrow(ax: Axes) -> bool:
    return panel_inches(ax) < 4.5


class _RoomyTicks(AutoLocator):
    """Gives an axis that runs across fewer ticks, where their labels are long."""

    _latest: tuple[Any, Sequence[float]] = None, ()  # a drawing asks dozens of times

    def __call__(self) -> Sequence[float]:
        axis: Any = self.axis
        ems = axis.axes.bbox.width / axis.figure.dpi * 72 / rcParams["font.size"]
        if (asked := (ems, *axis.get_view_interval(), axis.get_major_formatter())) != self._latest[
            0
        ]:
            self._latest = asked, self._ticks(axis, ems)
        return self._latest[1]

    def _ticks(self, axis: Any, ems: float) -> Sequence[float]:
        for bins in range(9, 1, -1):
            self.set_params(nbins=bins)
            ticks = super().__call__()
            letters = max(len(axis.get_major_formatter()(tick)) for tick in ticks)
            if (ticks[1] - ticks[0]) / np.ptp(axis.get_view_interval()) * ems > 0.6 * letters + 1:
                break
        return ticks


def ordinary_numbers(axis: Axis) -> None:
    """Ticks such as 20,000 and 0.001, on linear and log axes alike."""

    def tick(value: float, _: int) -> str:
        if 1e6 <= abs(value) < 1e12:
            return f"{value / 1e6:,.6g}M"
        if 1e4 <= value < 1e6 and axis.get_scale() == "log":
            return f"{value / 1e3:g}k"
        return f"{value + 0:,.10g}" if abs(value) >= 1e-4 else f"{value + 0:.3g}"

    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_locator(NullLocator())
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and high < 200 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif isinstance(axis, XAxis) and isinstance(axis.get_major_locator(), AutoLocator):
        axis.set_major_locator(_RoomyTicks())


def _past_its_start(ax: Axes, line: Any) -> Any:
    """A curve's first steps would take most of a log axis, and no room across."""
    x, y = np.asarray(line.get_data(), float)
    is_curve = len(x) > 50 and ax.get_xscale() == "linear"
    return y[x > x.max() / 50] if is_curve else y


def log_of_the_measure(ax: Axes) -> None:
    """Make the upright axis of some lines logarithmic, over at most four decades. A zero falls
    below it. Lines that go negative keep a linear axis."""
    values = np.concatenate([np.zeros(0), *(_past_its_start(ax, line) for line in ax.lines)])
    if (values < 0).any() or not (values > 0).any():
        return
    formatter, top = ax.yaxis.get_major_formatter(), max(np.nanmax(values), ax.dataLim.y1)
    ax.set_ylim(max(values[values > 0].min() / 1.3, top / 1e4), 1.2 * top)
    ax.set_yscale("log")
    ordinary_numbers(ax.yaxis)
    if formatter(0.5).endswith("%"):
        percentages(ax.yaxis)


def percentages(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share + 0:.6g}%"))


def label_rows(ax: Axes, labels: list[str], pens: Pens | None = None, above: bool = False) -> None:
    """Name the rows 0, 1, ... of a horizontal plot, from the top. In a narrow panel each name goes
    above its row, whose marks must then keep within 0.25 of it, unless the rows are too close."""
    pens = pens or Pens()
    ax.tick_params(axis="y", length=0)
    ax.grid(False, axis="y")
    if not (above or is_narrow(ax)):
        wrap = min(panel_letters(ax) * 2 // 5, 40)
        ax.set_yticks(range(len(labels)), [pens.text(label, wrap) for label in labels])
        ax.set_ylim(len(labels) - 0.4, -0.6)
        return
    place = ax.get_subplotspec()
    height = ax.figure.bbox.height / ax.figure.dpi / (place.get_geometry()[0] if place else 1)
    if (height - 0.5) / len(labels) < 2.4 * _row_font_size(ax) / 72:
        names = [*map(pens.text, pens.cut(labels, row_letters(ax) * 2 // 5))]
        ax.set_yticks(range(len(labels)), names, fontsize=_row_font_size(ax))
        ax.set_ylim(len(labels) - 0.4, -0.6)
        return
    look: dict[str, Any] = {"fontsize": _row_font_size(ax), "va": "bottom", "in_layout": False}
    look["bbox"] = {"color": "white", "alpha": 0.7, "pad": 0, "linewidth": 0}
    for row, label in enumerate(pens.cut(labels, row_letters(ax))):
        ax.text(0.01, row - 0.27, pens.text(label), transform=ax.get_yaxis_transform(), **look)
    ax.set(yticks=[], ylim=(len(labels) - 0.65, -0.85))


def _row_font_size(ax: Axes) -> float:
    return min(rcParams["font.size"], 6.5 if is_narrow(ax) else FONT_SIZE)


def row_letters(ax: Axes) -> int:
    """About how many letters fit in a name that stands above its row."""
    return int(panel_inches(ax) / (LETTER * _row_font_size(ax)))


def colour_bar(ax: Axes, image: Any, label: str) -> Any:
    slim: dict[str, Any] = {"pad": 0.015, "aspect": 30} if is_narrow(ax) else {}
    bar = ax.figure.colorbar(image, ax=ax, label=label, **slim)
    if is_narrow(ax):
        bar.ax.tick_params(labelsize="small")
    return bar
