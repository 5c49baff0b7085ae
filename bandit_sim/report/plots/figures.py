"""Laying a figure's panels out, on a page of our own or on the user's axes."""

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bandit_sim.errors import InputError, suggest
from bandit_sim.inputs.figures import FigureSettings
from bandit_sim.posteriors.density_plots import axes_or_new
from bandit_sim.report.plots.panels import SHEETS, Sheet
from bandit_sim.report.plots.style import label_text, legend_below, new_figure, panel_letters
from bandit_sim.report.plots.view import View

_NARROW = 5.5  # inches; a figure below this has one column of panels


def sheets(view: View) -> dict[str, Sheet]:
    """Give the figures that this study has, by name."""
    found = {name: make(view) for name, make in SHEETS.items()}
    return {name: sheet for name, sheet in found.items() if sheet.panels}


def lay_out(sheet: Sheet, settings: FigureSettings) -> Figure:
    count = len(sheet.panels)
    width = settings.width or (7.2 if count == 1 else 9.6)
    columns = 1 if width < _NARROW else min(count, 2)
    rows = -(-count // columns)
    each = min(3.9 if count == 1 else 3.2, 0.75 * width)
    if sheet.rows:
        each = (0.95 + 0.36 * sheet.rows + 0.3 * (count > 1)) * rcParams["font.size"] / 9.5
    height = rows * settings.height if settings.height else 0.35 + rows * each
    notes = f"({'; '.join(sheet.notes)})" if sheet.notes else ""
    title = f"{sheet.title} {notes}" if settings.titles else notes
    figure = new_figure(width, height, title, strong=settings.titles)
    for place, panel in enumerate(sheet.panels):
        ax = figure.add_subplot(rows, columns, place + 1)
        panel.draw(ax)
        if settings.titles or count > 1:
            ax.set_title(
                label_text(panel.title, panel_letters(ax) * (5 if sheet.rows else 8) // 10)
            )
    legend_below(figure, grow=not settings.height)
    return figure


def draw_on(ax: Axes | None, view: View, name: str, panel: int) -> Axes:
    found = sheets(view)
    if name not in found:
        raise InputError(f"these results have no figure `{name}`; {suggest(name, found)}")
    sheet = found[name]
    if not 0 <= panel < len(sheet.panels):
        raise InputError(f"no panel {panel}; this figure has {len(sheet.panels)}, from 0")
    own: Axes = axes_or_new(ax)
    sheet.panels[panel].draw(own)
    words = [sheet.panels[panel].title, *sheet.notes] if view.settings.titles else sheet.notes
    if any(words):
        own.set_title(label_text("; ".join(filter(None, words)), panel_letters(own) * 2 // 3))
    if own.get_legend_handles_labels()[1]:
        own.legend()
    return own
