"""Making a plot's words fit. They give way, by shrinking and wrapping, and the axes do not."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from bandit_sim.report.plots.axes import panel_inches
from bandit_sim.report.plots.style import letters_across, wrapped

_SMALLEST = 5.5  # points
_AXES_SHARE = 0.505  # of a figure's area, which a legend must leave to the axes
_SPACING = {"handlelength": 2.4, "columnspacing": 1.0, "handletextpad": 0.4, "borderpad": 0.1}
_TIGHT = _SPACING | {
    "labelspacing": 0.15,
    "borderaxespad": 0.1,
    "columnspacing": 0.8,
    "markerscale": 0.8,
}

Entries = dict[str, Any]  # a legend's handles, by their labels


def fit_text(text: Text, room: float) -> None:
    """Shrink a text a little if that makes it fit so many pixels, and otherwise wrap it too."""

    def length() -> float:
        extent = text.get_window_extent()
        return extent.height if text.get_rotation() == 90 else extent.width

    if not text.get_text() or length() <= room:
        return
    words, size = text.get_text().replace("\n", " "), float(text.get_fontsize())
    least = min(size, max(0.8 * rcParams["font.size"], _SMALLEST))
    text.set_text(words)
    text.set_fontsize(max(0.97 * size * min(room / length(), 1), least))
    letters = int(len(words) * room / length()) + 4
    while length() > room and letters > 4:
        letters -= 1 + letters // 20
        text.set_text(wrapped(words, letters))


def fit_labels_roughly(ax: Axes) -> None:
    """Fit the labels without laying the figure out, which is enough at the usual size."""
    share = 0.7 if len(ax.get_yticks()) else 0.95
    for text in (*_titles(ax), ax.xaxis.label):
        fit_text(text, share * panel_inches(ax) * ax.figure.dpi)


def fit_labels(ax: Axes) -> None:
    """Fit a panel's titles, labels and ticks to where it now lies."""
    box, column = ax.get_window_extent(), panel_inches(ax) * ax.figure.dpi
    right = min(column * (box.x0 // column + 1), ax.figure.bbox.x1) - 2
    for text in _titles(ax):
        fit_text(text, right - box.x0 if text.get_horizontalalignment() == "left" else box.width)
    fit_text(ax.xaxis.label, max(2 * right - box.x0 - box.x1, box.width))
    fit_text(ax.yaxis.label, box.height)
    for text in ax.texts:
        if (
            not text.get_in_layout() and text.get_horizontalalignment() == "left"
        ):  # the name of a row
            fit = 0.97 * (right - box.x0) / max(text.get_window_extent().width, 1)
            text.set_fontsize(float(text.get_fontsize()) * min(fit, 1))
    for axis in (ax.xaxis, ax.yaxis):
        _thin_ticks(axis)


def _titles(ax: Axes) -> list[Text]:
    words = {ax.get_title(side) for side in ("left", "center")} - {""}
    return [
        one
        for one in ax.get_children()
        if isinstance(one, Text) and one.get_text() in words and one not in ax.texts
    ]


def _thin_ticks(axis: Axis) -> None:
    """Where labels touch, make them smaller, and then keep only every so many."""
    for size in (None, max(0.8 * rcParams["font.size"], _SMALLEST)):
        if size:
            axis.set_tick_params(labelsize=size)
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        shown = [(at, text) for at, text in ticks if low <= at <= high and text.get_text()]
        boxes = [text.get_window_extent().padded(1) for _, text in shown]
        every = 1
        while any(one.overlaps(other) for one, other in pairwise(boxes[::every])):
            every += 1
        if every == 1:
            return
    axis.set_ticks(
        [at for at, _ in shown[::every]], [text.get_text() for _, text in shown[::every]]
    )


def fit_figure(figure: Figure, panels: list[Axes], may_grow: bool) -> None:
    """Lay out a figure whose size was asked for, and give it a legend."""

    def lay_out() -> None:
        engine: Any = figure.get_layout_engine()
        engine.execute(figure)

    def fit() -> bool:
        """Fit the words to the layout, and say whether any changed."""
        before = _looks(figure)
        for ax in figure.axes:
            fit_labels(ax)
        return _looks(figure) != before

    for title in figure.texts:
        fit_text(title, 0.98 * figure.bbox.width)
    for ax in panels:
        fit_text(ax.xaxis.label, panel_inches(ax) * figure.dpi)
    entries = _entries(panels)
    if may_grow:
        legend_below(figure)
    lay_out()
    if has_changed := fit():
        lay_out()
    if entries and not may_grow:
        boxes = [ax.get_window_extent() for ax in panels]
        share = sum(box.width * box.height for box in boxes) / math.prod(figure.bbox.size)
        height = sum({round(box.y0): box.height for box in boxes}.values())
        room = height * (1 - _AXES_SHARE / share) - 0.05 * figure.dpi
        if _largest_legend(_below(figure), entries, figure.bbox.width, room):
            lay_out()
            has_changed = True
        else:
            legend_inside(panels[0], entries)
    if not (has_changed and fit()):
        figure.set_layout_engine("none")  # or drawing it would lay it out again


def _looks(figure: Figure) -> list[tuple[str, Any]]:
    """Give the wording and the size of each text that fitting may change."""
    texts = [one for ax in figure.axes for one in (*_titles(ax), ax.xaxis.label, ax.yaxis.label)]
    axes = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    ticks = [
        (repr(one.get_major_locator()), one.get_tick_params().get("labelsize")) for one in axes
    ]
    return [*((one.get_text(), one.get_fontsize()) for one in texts), *ticks]


def fit_own_axes(ax: Axes) -> None:
    """Fit the words of a caller's axes, and give it a legend. Their figure is left as it is."""
    figure: Any = ax.figure
    engine = figure.figure.get_layout_engine()
    for _ in range(2):
        fit_labels(ax)
        if engine:
            engine.execute(figure.figure)
    legend_inside(ax)


def legend_below(figure: Figure, grow: bool = True) -> None:
    """Give all panels one legend, clear of their curves, at the text's own size."""
    if not (entries := _entries(figure.axes)):
        return
    width, height = figure.get_size_inches()
    texts = [wrapped(text, max(letters_across(width) - 8, 8)) for text in entries]
    for columns in _columns(len(texts)):
        legend = _below(figure)([*entries.values()], texts, ncols=columns, **_SPACING)
        if columns == 1 or legend.get_window_extent().width < figure.bbox.width:
            break
        legend.remove()
    if grow:
        figure.set_size_inches(width, height + legend.get_window_extent().height / figure.dpi + 0.1)


def legend_inside(ax: Axes, entries: Entries | None = None) -> None:
    """Put a legend where it hides least, and as far as can be within a third of the axes."""

    def make(handles: list[Any], texts: list[str], **look: Any) -> Legend:
        return ax.legend(handles, texts, frameon=True, framealpha=0.85, edgecolor="none", **look)

    if not (entries := entries or _entries([ax])):
        return
    box = ax.get_window_extent()
    for width, height in ((0.45, 0.7), (0.98, 0.33), (0.98, 0.65)):
        if legend := _largest_legend(make, entries, width * box.width, height * box.height):
            break
    else:
        letters = int(letters_across(box.width / ax.figure.dpi) * rcParams["font.size"] / _SMALLEST)
        texts = [wrapped(text, max(letters - 8, 8)) for text in entries]
        legend = make([*entries.values()], texts, fontsize=_SMALLEST, **_TIGHT)
    legend.set_in_layout(False)


def _largest_legend(
    make: Callable[..., Legend], entries: Entries, width: float, height: float
) -> Legend | None:
    """Make the legend in the largest type that fits so many pixels, if any does."""
    usual = rcParams["font.size"]

    def legend_of(columns: int, size: float) -> Legend:
        return make([*entries.values()], [*entries], ncols=columns, fontsize=size, **_TIGHT)

    @cache
    def extent_by_point(columns: int) -> tuple[float, float]:
        """A legend grows in proportion to its type, so it is measured in only one size."""
        box = (legend := legend_of(columns, usual)).get_window_extent()
        legend.remove()
        return box.width / usual, box.height / usual

    for share in (1, 0.85, 0.7, 0):
        size = max(usual * share, min(usual, _SMALLEST))
        for columns in _columns(len(entries)):
            across, up = extent_by_point(columns)
            if size * up > height:
                break
            if size * across <= 0.98 * width:
                return legend_of(columns, size)
    return None


def _columns(entries: int) -> Iterator[int]:
    """Yield the numbers of columns that fill a legend evenly, from the most."""
    yield from dict.fromkeys(-(-entries // rows) for rows in range(-(-entries // 8), entries + 1))


def _below(figure: Figure) -> Callable[..., Legend]:
    return lambda *entries, **look: figure.legend(*entries, loc="outside lower center", **look)


def _entries(panels: list[Axes]) -> Entries:
    entries: Entries = {}
    for ax in panels:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    return entries
