import re
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from bandit_sim import InputError, run
from bandit_sim.base.text import distinct
from bandit_sim.report import files
from bandit_sim.report.plots.beliefs import densities
from bandit_sim.report.plots.drawing import find_plots, lay_out
from bandit_sim.report.plots.panels import MAKERS
from bandit_sim.report.plots.style import Pens, house_style, render
from bandit_sim.studies.execution import evaluator
from tests.helpers import config, job_of, refusal, store

AGENTS = [{"name": name, "type": "greedy", "prior": [n + 1, 1]} for n, name in enumerate("abcd")]
PRINT = {"width": 3.25, "height": 2.2, "font_size": 8, "titles": False}


def test_a_figure_for_print():
    figures = PRINT | {"agents": [*"dba"], "colors": {"b": "#123456"}, "labels": {"a": "Ours"}}
    view = run(config(*AGENTS, figures=figures))._view({})
    with house_style(8, 3.25):
        figure = lay_out(find_plots(view)["regret"], view.settings)
        box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", render(figure, "pdf"))
        render(figure, "png")
    assert (float(box[1]), float(box[2])) == pytest.approx((3.25 * 72, 2.2 * 72))
    (ax,), (legend,) = figure.axes, figure.legends
    assert [line.get_label() for line in ax.lines] == ["d", "b", "Ours"]
    assert ax.lines[1].get_color() == "#123456"
    assert {text.get_fontsize() for text in (*legend.texts, *ax.get_xticklabels())} == {8}
    edges = legend.get_window_extent()
    assert not edges.overlaps(ax.get_window_extent())
    assert 0 <= edges.x0 < edges.x1 <= figure.bbox.x1


def test_any_figure_on_the_users_axes_in_their_style():
    results = run(config(*AGENTS))
    with matplotlib.rc_context({"axes.prop_cycle": matplotlib.cycler(color=[*"rgbk"])}):
        ax = results.plot("regret", Figure().subplots(), agents=["C"])
    assert [line.get_color() for line in ax.lines] == ["b"]
    assert all(results.plot(name, Figure().subplots()).has_data() for name in results.figures)
    with pytest.raises(InputError, match="did you mean `regret`"):
        results.plot("regrets")


def test_panels_show_the_same_agents_and_say_what_they_omit():
    sweep = {
        "environment.means": [[0.1, 0.2], [0.9, 0.8]],
        "agents.greedy.prior.mean": [0.1, 0.3, 0.5, 0.7, 0.9],
        "agents.greedy.prior.strength": [1, 4, 16],
    }
    found = find_plots(run(config("greedy", sweep=sweep))._view({}))
    first, second = ([one.label for one in panel.series] for panel in found["regret"].panels)
    assert first == second
    assert found["regret"].notes == ["7 of 15 agents, from best to worst"]
    assert len(found["sweep"].panels) == 2
    assert len(found["priors"].panels[0].draw.keywords["shapes"]) == 15


def test_no_two_labels_are_cut_alike():
    for labels in (["x" * 50 + end for end in "ab"], [f"{'x' * 50}{c}{'x' * 50}" for c in "ab"]):
        assert len(set(distinct(labels, 20))) == 2


def test_report_takes_new_settings_and_makes_no_runs(cli, monkeypatch):
    store(config(*AGENTS[:2]))
    monkeypatch.setattr(evaluator, "compute_block", None)
    cli("report", "out", "--set", "figures={width: 3.25, agents: [b]}", "--format", "pdf")
    assert b"/MediaBox [ 0 0 234 " in Path("out/regret.pdf").read_bytes()
    assert "only `figures`" in cli("report", "out", "--set", "runs=9", status=2).err


def test_bad_settings():
    assert "figures.agents: no agent is called `z`" in refusal(config(figures={"agents": "z"}))
    assert "in quotes" in refusal(config(figures={"colors": {"thompson": None}}))


def test_heat_maps_share_their_colours():
    sweep = {"horizon": [10, 50], "environment.means": [[0.9, 0.1], [0.6, 0.4]]}
    view = run(config("thompson", "uniform", sweep=sweep))._view({})
    figure = lay_out(find_plots(view)["sweep"], view.settings)
    first, second = (image for ax in figure.axes for image in ax.images)
    assert first.get_clim() == second.get_clim()
    assert first.get_array().max() < first.get_clim()[1]


def test_a_panel_with_equal_arms_says_so():
    sweep = {"environment.means": {"alike": [0.5, 0.5], "apart": [0.6, 0.4]}}
    panels = find_plots(run(config("uniform", sweep=sweep))._view({}))["regret"].panels
    assert ["equal arms" in panel.title for panel in panels] == [True, False]


def test_every_kind_of_plot_goes_to_the_folder_and_the_page():
    assert {*MAKERS} == {*files.PLOTS}


def test_a_heat_map_repeats_no_agent_that_its_axis_does_not_touch():
    sweep = {"horizon": [10, 50], "agents.greedy.prior": [[1, 1], [1, 9], [9, 1]]}
    results = run(config("greedy", "ucb1", "moss", sweep=sweep))
    shown = [results.plot("sweep", Figure().subplots(), panel=at).images[0] for at in (0, 1)]
    assert [image.get_array().shape for image in shown] == [(2, 3), (2, 2)]
    values = [value for image in shown for value in image.get_array().flat]
    assert sorted(values) == sorted(results.summary.regret_mean)


@pytest.mark.parametrize("name", ["regret", "priors", "posteriors", "final_regret"])
def test_one_scenario_of_several_is_said_to_be(name):
    results = run(config(sweep={"horizon": [10, 20, 30]}, figures={"titles": False}))
    title = results.plot(name, Figure().subplots(), scenario=1).get_title().replace("\n", " ")
    assert "number of steps: 20" in title
    assert "1 of 3 scenarios" in title


def test_lines_differ_without_their_colours():
    lines = [Pens(map(str, range(14))).line(str(at)) for at in range(14)]
    assert len({(line["linestyle"], line.get("marker")) for line in lines}) == 14


@pytest.mark.parametrize("figure", [None, "stopping", "regret"])
def test_a_reproduction_always_has_its_plot(figure):
    paper = {"citation": "A", "figure": figure, "published": [{"measure": "bias", "printed": 9}]}
    results = run(config(paper=paper))
    (point,) = results.plot("published", Figure().subplots()).lines
    row = results.published.iloc[0]
    assert point.get_ydata() == pytest.approx([(row.measured - 9) / row.tolerance])


def test_agents_stand_side_by_side_about_the_tick_of_a_named_value():
    study = config("thompson", "greedy", runs=3, horizon=5)
    results = run(study | {"sweep": {"agents.*.prior": ["uniform", "jeffreys"]}}, compiled=False)
    left, right = (
        line.get_xdata() for line in results.plot("sweep", Figure().subplots()).lines[:2]
    )
    assert (left < right).all()
    assert (left + right) / 2 == pytest.approx([0, 1])


def test_a_narrow_density_is_drawn_over_its_own_range():
    ax, model = Figure().subplots(), job_of(config()).problem.model
    densities(ax, [(model.marginals(np.array([1e9, 3e5])), {})])
    x, heights = ax.lines[0].get_data()
    assert (heights > heights.max() / 2).sum() > 50
    assert x[heights.argmax()] == pytest.approx(3e-4, rel=1e-3)
