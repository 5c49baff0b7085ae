import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013

from bandit_sim import InputError, load, run, tune
from bandit_sim.commands.tuning.landscape import Surface
from bandit_sim.report.formatting import percent
from bandit_sim.studies.execution import evaluator
from bandit_sim.studies.storage.manifest import NEAR_BEST
from tests.helpers import config, write

EPSILON = "agents.epsilon_greedy.epsilon"
ARMS = {"type": "bernoulli", "arms": 3}


def searching(search, *agents, **keys):
    settings = {
        key: keys.pop(key) for key in ("measure", "target", "test", "across") if key in keys
    }
    keys = {"horizon": 200, "runs": 500} | keys
    return config(
        *agents or ["epsilon_greedy"], **keys, tune={"search": search, "budget": 9000} | settings
    )


def test_a_surface_smooths_noise():
    rng = np.random.default_rng(0)
    points, places = rng.random((120, 2)), rng.random((200, 2))

    def truth(x):
        return np.sin(4 * x[:, 0]) + x[:, 1] ** 2

    surface = Surface.fit(
        points, rng.normal(truth(points), 0.2), np.full(120, 0.2), np.ones(120), np.arange(120)
    )
    assert np.std(surface.mean(places) - truth(places)) < 0.1
    low, high = np.quantile(surface.draws(places, 200, rng), [0.025, 0.975], axis=0)
    assert ((low < truth(places)) & (truth(places) < high)).mean() > 0.8


@pytest.mark.slow
def test_it_matches_a_grid_and_reports_fresh_runs(cli, monkeypatch):
    search = {EPSILON: {"low": 0.001, "high": 0.9}}
    write("a.yaml", yaml.safe_dump(searching(search, environment=[0.3, 0.5, 0.2])))
    best = json.loads(cli("tune", "a.yaml", "--out", "out", "--json").out)["best"][EPSILON]
    grid = {EPSILON: [best, *np.geomspace(0.001, 0.9, 12)]}
    regrets = run("a.yaml", overrides={"sweep": grid}, runs=20_000, seed=5).summary.regret_mean
    assert regrets[0] < 1.02 * regrets.min()
    results = load("out")
    assert results.summary.agent.tolist() == ["epsilon_greedy", "tuned"]
    assert run("out/best.yaml").summary.regret_mean[0] == results.summary.regret_mean[1]
    assert pd.read_csv("out/candidates.csv").runs.sum() <= 9000
    assert "On fresh runs, its mean regret is" in results.verdict
    assert Path("out/landscape.png").exists()
    stored = [{path.name for path in Path(at, "blocks").iterdir()} for at in ("out", "out/search")]
    assert not stored[0] & stored[1]
    monkeypatch.setattr(evaluator, "compute_block", None)
    assert tune("a.yaml", out="out", workers=1).best == {EPSILON: best}


@pytest.mark.slow
def test_the_worst_runs_want_more_exploration_than_the_mean():
    search = {EPSILON: {"low": 0.001, "high": 0.9}}
    by_mean, by_tail = (
        tune(searching(search, environment=[0.8, 0.5], measure=name)).best[EPSILON]
        for name in ("regret_mean", "regret_worst5")
    )
    assert by_tail > by_mean


def test_a_target_and_an_edge():
    """With arms that always pay 1 and 0, regret is epsilon / 2 a step."""
    search = {EPSILON: {"low": 0.05, "high": 0.9}}
    hit = tune(searching(search, environment=[1, 0], target=40))
    assert hit.best[EPSILON] == approx(0.4, abs=0.01)
    assert "ran into" not in hit.verdict
    edge = tune(searching(search, environment=[1, 0], measure="reward"))
    assert edge.best[EPSILON] == 0.05
    assert "ran into the low end" in edge.verdict


def test_whole_numbers_and_a_prior_in_another_form():
    agent = {"name": "a", "type": "explore_then_commit", "prior": [1, 3]}
    search = {
        "agents.a.pulls": {"low": 1, "high": 40},
        "agents.a.prior.mean": {"low": 0.1, "high": 0.9},
    }
    results = tune(searching(search, agent, environment=ARMS))
    assert isinstance(results.best["agents.a.pulls"], int)
    assert results._study.manifest.config["agents"][1]["prior"]["strength"] == 4


def test_the_worst_case_and_a_held_out_test():
    sweep = {"environment.means": {"easy": [1, 0], "hard": [0.8, 0.5]}}
    search = {EPSILON: {"low": 0.001, "high": 0.9}}
    settings = {"sweep": sweep, "test": {"horizon": 100}}
    mean, worst = (tune(searching(search, **settings, across=one)) for one in ("mean", "worst"))
    assert worst.best[EPSILON] < mean.best[EPSILON]
    assert (worst.summary.horizon == 100).all()
    assert "held-out test" in worst.verdict
    assert "held-out test" in mean.verdict


@pytest.mark.parametrize(
    ("search", "words"),
    [
        ("{}", "tune.search: needs at least 1"),
        (f"{{{EPSILON}: {{low: 0.1, high: 0.1}}}}", "the range is empty"),
        (f"{{{EPSILON}: {{low: 0.5, high: 0.1}}}}", "the range is reversed; swap"),
        (f"{{{EPSILON}: {{low: a, high: 0.1}}}}", "expected a number"),
        (f"{{{EPSILON}: {{low: 0, high: 3}}}}", "at an end of the ranges, epsilon: is a prob"),
        ("{agents.epsilon_greedy.estimate: {low: 0, high: 1}}", "is not a choice here"),
        ("{runs: {low: 1, high: 9}}", "cannot be searched"),
        ("{agents.nobody.x: {low: 1, high: 9}}", "no agent is called `nobody`"),
    ],
)
def test_bad_ranges(cli, search, words):
    write("a.yaml", yaml.safe_dump(config("epsilon_greedy")) + f"tune:\n  search: {search}\n")
    line = len(Path("a.yaml").read_text().splitlines())
    for command in ("tune", "check"):
        message = cli(command, "a.yaml", status=2).err
        assert message.startswith(f"a.yaml:{line}: tune.search")
        assert words in message


def test_a_measure_with_no_plain_best_is_refused():
    with pytest.raises(InputError, match="with `best` or `target`"):
        tune(searching({EPSILON: {"low": 0.1, "high": 0.5}}, measure="bias"))


def test_a_target_in_the_worst_case_is_met_by_the_largest_value():
    """Regret is epsilon times half the gap, at each step."""
    sweep = {"environment.means": {"wide": [1, 0], "narrow": [1, 0.5]}}
    search = {EPSILON: {"low": 0.05, "high": 0.95}}
    best = tune(searching(search, sweep=sweep, target=30, across="worst")).best[EPSILON]
    assert best == approx(0.3, abs=0.02)


WORLDS = {"environment.means": {"easy": [1, 0], "hard": [0.8, 0.5]}}


@pytest.mark.parametrize("measure", ["regret_mean", "regret_q95"])
@pytest.mark.slow
def test_the_worst_ratio_is_to_each_scenarios_own_best(measure):
    """The original is so poor that the tuned agent is the better finalist in both scenarios."""
    search, agent = {EPSILON: {"low": 0.02, "high": 0.9}}, {"type": "epsilon_greedy", "epsilon": 1}
    study = searching(search, agent, sweep=WORLDS, across="worst", measure=measure, runs=2000)
    results = tune(study)
    found = re.findall(r"factor of (\S+) \((\S+) to (\S+)\) of the best that", results.verdict)
    ((ratio, low, high),) = np.array(found, float)
    values = [
        results.best[EPSILON],
        *(one.values[EPSILON] for one in results._study.manifest.tuning.own_bests),
    ]
    fresh = run(study | {"sweep": WORLDS | {EPSILON: values}}, runs=20_000, seed=9).summary
    grid = fresh.pivot(index=EPSILON, columns="environment.means", values=measure)
    true = (grid.loc[values[0]] / grid.min()).max()
    assert true > 1.1
    assert abs(ratio - true) < high - low
    if measure == "regret_mean":
        assert results.across.worst_ratio.iloc[-1] == approx(ratio, abs=0.01)


@pytest.mark.slow
def test_a_tuned_agents_costs_are_named():
    search = {"agents.thompson.reshape": {"low": 0.01, "high": 0.05}}
    arms = {"type": "bernoulli", "arms": 5}
    results = tune(
        searching(search, "uniform", "thompson", environment=arms, horizon=60, runs=3000)
    )
    _, before, after = results.summary.itertuples()
    assert after.regret_mean < before.regret_mean
    new, old = (percent(one.right_choice_rate) for one in (after, before))
    assert f"right-choice rate is {new}, against {old}" in results.verdict
    assert percent(after.coverage_mean) not in results.verdict  # `reshape` moves only the draws


@pytest.mark.slow
def test_costs_are_seldom_named_where_tuning_changes_nothing_that_matters():
    """The agents differ in their random numbers alone."""
    search = {"agents.thompson.reshape": {"low": 0.999, "high": 0.9999}}
    study = searching(search, "thompson", environment=ARMS, horizon=100, runs=200, confidence=0.8)
    study["tune"]["budget"] = 200
    named = sum(", against " in tune(study, seed=seed).verdict for seed in range(20))
    assert named <= 4


def test_an_agent_called_tuned_is_left_alone():
    agents = {"type": "epsilon_greedy", "name": "Tuned", "epsilon": 1}, {"type": "uniform"}
    search = {"agents.Tuned.epsilon": {"low": 0.05, "high": 0.9}}
    results = tune(searching(search, *agents, figures={"labels": {"retuned": "new"}}))
    assert results.summary.agent.tolist() == ["Tuned", "uniform", "retuned"]
    assert "That agent is called new" in results.verdict
    assert "than Tuned's" in results.verdict
    labels = results.plot("landscape", Figure().subplots()).get_legend_handles_labels()[1]
    assert {"new", "Tuned"} <= set(labels)


def test_the_search_follows_the_configs_measure():
    study = searching({EPSILON: {"low": 0.01, "high": 1}}, environment=[0.6, 0.4], horizon=100)
    by_regret, by_choice = tune(study), tune(study | {"measure": "right_choice_rate"})
    assert by_choice.best[EPSILON] > 0.5 > by_regret.best[EPSILON]
    assert "On fresh runs, its right-choice rate is" in by_choice.verdict


@pytest.mark.parametrize("measure", ["regret_mean", "regret_q95"])
def test_a_search_that_finds_only_worse_advises_no_change(measure):
    study = searching({EPSILON: {"low": 0.6, "high": 0.9}}, environment=[1, 0], measure=measure)
    assert tune(study).verdict.startswith("Keep epsilon_greedy as it is")


@pytest.mark.parametrize(("best", "expected"), [(None, 0.1), ("highest", 0.9), ("lowest", 0.1)])
def test_a_stated_best_end_overrules_the_environments(best, expected):
    arms = {"type": "bernoulli", "means": [1, 0], "best": "lowest"}
    study = searching({EPSILON: {"low": 0.1, "high": 0.9}}, measure="reward_mean", environment=arms)
    study["tune"]["best"] = best
    assert tune(study, horizon=20, overrides={"method": "exact"}).best[EPSILON] == approx(
        expected, abs=0.02
    )


def test_the_values_that_do_nearly_as_well_are_within_a_share_of_the_best():
    """Regret is all but proportional to epsilon here."""
    study = searching({EPSILON: {"low": 0.4, "high": 0.9}}, environment=[1, 0], method="exact")
    (key,) = tune(study, horizon=60)._study.manifest.tuning.keys
    assert key.near_best == approx((0.4, 0.4 * (1 + NEAR_BEST)), rel=0.005)
