"""No command deletes or hides stored work without --overwrite."""

from pathlib import Path

import pytest

from bandit_sim import InputError, load, tune
from bandit_sim.commands.tuning import tune as tuning
from bandit_sim.report import files
from tests.helpers import config, store

EPSILON = "agents.0.epsilon"
SEARCH = {"search": {EPSILON: {"low": 0.02, "high": 0.9}}, "budget": 300}
TUNED = config("epsilon_greedy", tune=SEARCH)
CLEAR = config("thompson", "uniform", environment=[0.9, 0.1], runs=3000)


@pytest.fixture(autouse=True)
def _no_plots(monkeypatch):
    monkeypatch.setattr(files, "draw_plots", lambda *arguments: {})


def test_more_runs_of_a_tuned_study_keep_its_search(cli):
    best = tune(TUNED, out="out").best
    kept = {name: Path("out", name).read_bytes() for name in ("best.yaml", "candidates.csv")}
    cli("run", "out/config.yaml", "--out", "out", "--runs", 80)
    assert {name: Path("out", name).read_bytes() for name in kept} == kept
    results = load("out")
    assert (results.best, len(results.runs)) == (best, 160)
    assert "landscape" in results.figures
    message = cli("run", "out/config.yaml", "--out", "out", "--set", "agents.1.name=x", status=2)
    assert "lose the search that found `tuned`" in message.err
    cli("run", "out/config.yaml", "--out", "out", "--overwrite")
    assert not load("out").best
    assert not any(Path("out", name).exists() for name in kept)


@pytest.mark.parametrize("change", [{"horizon": 60}, {"tune.budget": 400}, {"runs": 30}])
def test_a_search_whose_study_would_be_refused_is_not_begun(monkeypatch, change):
    tune(TUNED, out="out")
    monkeypatch.setattr(tuning, "search", None)
    with pytest.raises(InputError, match="would lose the results"):
        tune(TUNED, out="out", overrides=change)


def test_a_search_may_follow_a_run_of_its_config_but_no_other(monkeypatch):
    store(TUNED, "own")
    assert tune(TUNED, out="own").best
    store(config(), "other")
    monkeypatch.setattr(tuning, "search", None)
    with pytest.raises(InputError, match="would lose the results of `thompson`"):
        tune(TUNED, out="other")


def test_settling_a_finished_study_hides_none_of_its_runs():
    assert store(CLEAR | {"until": "settled"}, "fresh").summary.runs.max() < 1000
    store(CLEAR)
    store(CLEAR | {"until": "settled"})
    assert load("out").summary.runs.tolist() == [3000, 3000]


def test_a_newcomer_is_given_the_runs_of_those_that_it_must_beat():
    store(CLEAR | {"agents": ["uniform"], "runs": 1234})
    for _ in range(2):
        results = store(CLEAR | {"until": "settled"})
        assert results.summary.runs.tolist() == [1234, 1234]
        assert results.verdict.startswith("thompson wins")
