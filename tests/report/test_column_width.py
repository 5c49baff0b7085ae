"""Every plot is legible in one column of a paper."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from bandit_sim.report.plots.drawing import find_plots, lay_out
from bandit_sim.report.plots.panels import MAKERS
from bandit_sim.report.plots.style import house_style
from tests.report.studies import STUDIES

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")

COLUMN = {"width": 3.25, "height": 2.2}
WHERE = {  # by study: the plots that it is there for
    "designs": "answer stopping decisions sweep sweep_errors sweep_stop_step published pulls "
    "posteriors comparisons",
    "budgets": "budget regret regret_log regret_per_step best_arm final_regret worst_run priors "
    "published pulls posteriors",
    "heat_maps": "sweep priors",
    "two_rates": "difference",
    "tasks": "tasks weights",
    "replay": "reward",
    "waiting": "waiting answer",
    "search": "landscape answer",
    "targets": "landscape answer",
}
every_plot = pytest.mark.parametrize(
    ("study", "name"), [(study, name) for study, names in WHERE.items() for name in names.split()]
)


def drawn_texts(figure):
    """Each text that is really drawn, with its box. Matplotlib keeps many that are not."""
    found, draw = {}, Text.draw

    def noting(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = text.get_window_extent(renderer)

    canvas = FigureCanvasAgg(figure)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", noting)
        canvas.draw()
    return found


def faults(figure, least_share=0.5):
    texts, page = drawn_texts(figure), figure.bbox.padded(1)
    found = [
        f"clipped: {text.get_text()}"
        for text, box in texts.items()
        if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    found += [f"tiny: {text.get_text()}" for text in texts if text.get_fontsize() < 5]
    found += [
        f"overlap: {one.get_text()} and {other.get_text()}"
        for one, other in combinations(texts, 2)
        if texts[one].padded(-0.5).overlaps(texts[other].padded(-0.5))
    ]
    panels = [ax.get_position() for ax in figure.axes if ax.get_label() != "<colorbar>"]
    if (share := sum(box.width * box.height for box in panels)) < least_share:
        found.append(f"the axes keep {share:.0%}")
    return found


def in_a_column(study, name, **settings):
    view = STUDIES[study]()._view(COLUMN | settings)
    return lay_out(find_plots(view, [name])[name], view.settings)


def test_every_kind_of_plot_is_tried():
    assert {name for names in WHERE.values() for name in names.split()} == set(MAKERS)


@pytest.mark.slow
@every_plot
@pytest.mark.parametrize(
    "settings",
    [{}, {"font_size": 8, "titles": False, "scenarios": [1]}],
    ids=["as it comes", "one scenario at 8 points"],
)
def test_no_text_is_clipped_or_overlaps_and_the_axes_keep_half(study, name, settings):
    with house_style(settings.get("font_size"), COLUMN["width"]):
        figure = in_a_column(study, name, **settings)
        assert faults(figure) == []
    if (study, name) != ("heat_maps", "priors"):  # which has nine rows
        assert figure.get_figheight() / 2.2 == pytest.approx(round(figure.get_figheight() / 2.2))


@pytest.mark.slow
@every_plot
def test_the_same_on_a_callers_axes(study, name):
    figure = Figure((3.25, 2.2), layout="constrained")
    STUDIES[study]().plot(name, figure.subplots())
    assert faults(figure, least_share=0.3) == []


def test_the_check_sees_each_fault():
    figure = Figure((3.25, 2.2))
    ax = figure.add_axes((0.3, 0.3, 0.5, 0.5))
    ax.set_title("far too long a title " * 4)
    ax.text(0.5, 0.5, "one")
    ax.text(0.5, 0.5, "two", fontsize=4)
    assert [one.split(":")[0] for one in faults(figure)] == [
        "clipped",
        "tiny",
        "overlap",
        "the axes keep 25%",
    ]
