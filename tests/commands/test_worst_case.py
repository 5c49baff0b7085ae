"""The worst scenario: in the table, as the aim of a search, and on the map of two rates."""

import numpy as np
import pytest

from bandit_sim import run, tune
from bandit_sim.report.formatting import format_number
from tests.helpers import config

AGENTS = [
    {"name": "high", "type": "greedy", "prior": [4, 1]},
    {"name": "low", "type": "greedy", "prior": [1, 4]},
]
RATES = {"environment.means.0": [0.1, 0.5, 0.9], "environment.means.1": [0.2, 0.7]}
STUDY = config(*AGENTS, environment=[0.5, 0.5], method="exact", horizon=12, sweep=RATES)


@pytest.mark.parametrize(("measure", "worst"), [("regret_mean", "max"), ("reward_mean", "min")])
def test_the_table_has_each_agents_worst_value_and_its_scenario(measure, worst):
    results = run(STUDY | {"measure": measure})
    for row in results.across.itertuples():
        own = results.summary[results.summary.agent == row.agent]
        at = own.loc[own[measure].agg(f"idx{worst}")]
        assert row.worst_value == pytest.approx(at[measure])
        assert row.worst_value_in == "means.0={}, means.1={}".format(*at[[*RATES]])


def test_the_map_shows_where_each_does_better():
    results = run(STUDY)
    high, low = results.summary.pivot(index=[*RATES], columns="agent").regret_mean.to_numpy().T
    ax = results.plot("difference")
    (image,), marks = ax.images, {line.get_label(): line.get_color() for line in ax.lines}
    assert np.allclose(image.get_array(), (high - low).reshape(3, 2))
    assert (high - low).min() < 0 < (high - low).max()
    blue, red = marks["low does better"], marks["high does better"]
    assert (blue[2] > blue[0], red[2] > red[0]) == (True, False)
    assert image.to_rgba((high - low).max())[2] > image.to_rgba((high - low).max())[0]
    assert "difference" not in run(STUDY | {"sweep": {"horizon": [5, 6]} | RATES}).figures


def test_the_map_marks_differences_that_are_within_their_noise():
    results = run(STUDY | {"method": "simulation", "runs": 600}, compiled=False)
    table = results.comparisons
    (dots,) = (one for one in results.plot("difference").lines if len(one.get_xdata()))
    assert 0 < len(dots.get_xdata()) == ((table.low < 0) & (table.high > 0)).sum() < 6


@pytest.mark.parametrize("measure", ["regret_mean", "best_arm_rate"])
def test_a_search_finds_the_best_worst_value(measure):
    key, sign = "agents.thompson.prior.mean", 1 if measure == "regret_mean" else -1
    agent = {"type": "thompson", "prior": {"mean": 0.9, "strength": 10}}
    worlds = {"environment.means": [[0, 0.3], [0.1, 0.4], [0.65, 1]]}
    study = config(agent, method="exact", horizon=20, sweep=worlds, measure=measure)
    grid = run(study | {"sweep": worlds | {key: np.linspace(0.01, 0.9, 30).tolist()}}).across
    search = {"search": {key: {"low": 0.01, "high": 0.9}}, "across": "worst_value"}
    results = tune(study | {"tune": search})
    found = results.across.set_index("agent")
    best = grid.loc[(sign * grid.worst_value).idxmin()]
    assert sign * found.worst_value["tuned"] <= sign * best.worst_value + 0.003
    assert best[key] != grid[key][(sign * grid[measure]).idxmin()]
    own = format_number(found.worst_value["tuned"] * (1 if sign > 0 else 100))
    assert f"At its worst, with {found.worst_value_in['tuned']}, its" in results.verdict
    assert f" is {own}" in results.verdict
    bars = results.plot("answer").patches
    assert sorted(bar.get_width() for bar in bars) == pytest.approx(sorted(found.worst_value))
