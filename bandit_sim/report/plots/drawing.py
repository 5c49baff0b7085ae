"""Which plots a study gets, and drawing them as files."""

from collections.abc import Iterable, Sequence
from functools import partial

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bandit_sim.base.errors import InputError, suggest
from bandit_sim.posteriors.density_plots import axes_or_new
from bandit_sim.report.plots import fitting
from bandit_sim.report.plots.axes import log_of_the_measure
from bandit_sim.report.plots.panels import MAKERS
from bandit_sim.report.plots.style import NARROW, Pens, house_style, new_figure, render
from bandit_sim.report.plots.view import Panel, Plot, View
from bandit_sim.studies.config.figures import PLOTS, FigureSettings
from bandit_sim.studies.execution.forks import forked_map
from bandit_sim.studies.naming import Naming

_ROW = 0.25  # inches: the least that a row and its name can have
_ROWS_THAT_FIT = 6  # in any height that is asked for
_OF_THE_MEASURE = {"regret", "regret_log", "worst_run", "tasks", "sweep", "budget"}
_OF_THE_MEASURE |= {"sweep_errors", "sweep_stop_step"}


def find_plots(view: View, names: Iterable[str] = MAKERS) -> dict[str, Plot]:
    """Give those of these figures that this study has, by name."""
    found = {name: make(view) for name, make in MAKERS.items() if name in names}
    if view.settings.log:
        found |= {name: _with_log_axis(found[name]) for name in _OF_THE_MEASURE & found.keys()}
    formulas = view.naming.formulas
    return {name: one._replace(formulas=formulas) for name, one in found.items() if one.panels}


def _with_log_axis(plot: Plot) -> Plot:
    def draw(panel: Panel, ax: Axes) -> None:
        panel.draw(ax)
        log_of_the_measure(ax)

    return plot._replace(panels=[one._replace(draw=partial(draw, one)) for one in plot.panels])


def lay_out(plot: Plot, settings: FigureSettings) -> Figure:
    count = len(plot.panels)
    width = settings.width or plot.width or (7.2 if count == 1 else 9.6)
    columns = 1 if width < NARROW else min(count, 2)
    rows = -(-count // columns)
    notes = f"({'; '.join(plot.notes)})" if plot.notes else ""
    title, headings = (
        f"{plot.title * settings.titles} {notes}".strip(),
        [one.title for one in plot.panels],
    )
    if count == 1 and not settings.titles:  # one line says what is shown, if that is not all
        title, headings = "", [f"{headings[0]} {notes}".strip() if notes else ""]
    is_strong = settings.titles and width >= NARROW
    figure = new_figure(width, _height(plot, settings, width, rows), title, is_strong)
    pens = Pens(naming=Naming(formulas=plot.formulas))
    for text in figure.texts if plot.formulas or width < NARROW else ():
        text.set_text(pens.text(title))
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for ax, panel, heading in zip(axes, plot.panels, headings, strict=True):
        panel.draw(ax)
        ax.set_title(pens.text(heading))
    if settings.width or settings.height or settings.font_size:
        fitting.fit_figure(figure, axes, may_grow=not settings.height)
        return figure
    for text in figure.texts:
        fitting.fit_text(text, 0.98 * figure.bbox.width)
    for ax in axes:
        fitting.fit_labels_roughly(ax)
    fitting.legend_below(figure)
    return figure


def _height(plot: Plot, settings: FigureSettings, width: float, rows: int) -> float:
    if settings.height:
        needed = 0.7 + _ROW * plot.rows if plot.rows > _ROWS_THAT_FIT else 0
        return rows * max(settings.height, needed)
    is_alone = len(plot.panels) == 1
    each = min(3.9 if is_alone else 3.2, 0.75 * width)
    if plot.rows:
        row = 0.45 if width < NARROW else 0.36
        each = (0.95 + row * plot.rows + 0.3 * (not is_alone)) * rcParams["font.size"] / 9.5
    return 0.35 * bool(plot.title) + rows * each


def draw_on(ax: Axes | None, view: View, name: str, panel: int) -> Axes:
    if not (found := find_plots(view, [name])):
        raise InputError(
            f"these results have no figure `{name}`; {suggest(name, find_plots(view))}"
        )
    plot = found[name]
    if not 0 <= panel < len(plot.panels):
        raise InputError(f"no panel {panel}; this figure has {len(plot.panels)}, from 0")
    own: Axes = axes_or_new(ax)
    plot.panels[panel].draw(own)
    words = [plot.panels[panel].title, *plot.notes] if view.settings.titles or plot.notes else []
    if any(words):
        own.set_title(view.pens.text("; ".join(filter(None, words))), fontsize="medium")
    fitting.fit_own_axes(own)
    return own


_OF_REGRET = "regret", "regret_log", "regret_per_step", "final_regret", "worst_run", "best_arm"


def chosen_plots(view: View) -> Sequence[str]:
    """Unless the config names them, leave out those that are all zeros, or repeat another."""
    if view.settings.plots is not None:
        return view.settings.plots
    series = view.study.series
    measures, idle = {one.objective.name for one in series}, set()
    if measures == {"wrong_choice_rate"}:
        idle.add("budget")  # which `sweep` shows
    if measures in ({"false_winner_rate"}, {"sample_size"}):
        idle.add("sweep")  # which `sweep_errors` or `sweep_stop_step` shows
    if not any(one.has_regret for one in series):
        idle |= {
            *_OF_REGRET,
            *(("sweep", "comparisons") if all(one.objective.is_usual for one in series) else ()),
        }
    return [name for name in PLOTS if name not in idle]


def draw_plots(
    view: View, formats: list[str], processes: int, names: Sequence[str]
) -> dict[str, dict[str, bytes]]:
    """Give each plot's bytes, by name and then by format."""

    def draw(name: str) -> dict[str, bytes]:
        figure = lay_out(wanted[name], view.settings)
        return {kind: render(figure, kind) for kind in formats}

    with house_style(view.settings.font_size, view.settings.width, view.settings.font):
        wanted = find_plots(view, names)
        return dict(zip(wanted, forked_map(draw, list(wanted), processes), strict=True))
