"""The plot on a report's first screen."""

import math

from matplotlib.axes import Axes

from bandit_sim.report.advice.parts import Chart
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.report.plots.axes import label_rows, ordinary_numbers, percentages, row_letters
from bandit_sim.report.plots.style import COLOURS, Pens, points

_OTHERS = "#b9b9b9"


def bars(ax: Axes, chart: Chart, pens: Pens) -> None:
    write = percent if chart.is_share else format_number
    marks = {row: bar.mark for row, bar in enumerate(chart.bars) if math.isfinite(bar.mark)}
    for row, bar in enumerate(chart.bars):
        ax.barh(row, bar.value, 0.42, color=COLOURS[0] if bar.is_chosen else _OTHERS)
    if marks:
        ax.plot([], [], "s", color=COLOURS[0], label=chart.bar_words)
        ax.hlines(
            [*marks], [chart.bars[row].value for row in marks], [*marks.values()], "k", lw=0.6
        )
        ax.plot([*marks.values()], [*marks], "kD", markersize=points(4.5), label=chart.mark_words)
    shortened = pens.cut([bar.name for bar in chart.bars], row_letters(ax) - 16)
    names = [
        f"{name}: {write(bar.value)}" + (f" (◆ {write(bar.mark)})" if row in marks else "")
        for row, (name, bar) in enumerate(zip(shortened, chart.bars, strict=True))
    ]
    label_rows(ax, names, pens, above=True)
    ordinary_numbers(ax.xaxis)
    if chart.is_share:
        percentages(ax.xaxis)
    ax.set_xlabel(pens.text(chart.axis))
