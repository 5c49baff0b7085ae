"""`measure` chooses what a study is judged by."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013

from bandit_sim import load, run
from bandit_sim.findings.leads import on_average
from bandit_sim.simulation.measures.criteria import BUILT_IN
from bandit_sim.simulation.measures.table import MEASURES
from bandit_sim.studies.execution import evaluator
from tests.helpers import config, refusal, store

STOP = {"prob_best": 0.9, "every": 10}
COLUMNS = [one.column_name for one in BUILT_IN.criteria.values() if one.name != "reward_rate"]
HIGHEST = {"reward_mean", "best_arm_rate", "right_choice_rate", "stop_rate", "power"}
HIGHEST |= {"sample_reward_mean"}


def test_every_mean_that_has_a_better_end_can_be_chosen():
    means = {one.columns[0].name for one in MEASURES if one.best}
    refused = {"stop_step_mean", "never_found_rate", "newcomer_wait_mean"}
    assert means - refused <= {*COLUMNS, "reward_rate"}


@pytest.mark.parametrize("best", ["highest", "lowest"])
@pytest.mark.parametrize("column", COLUMNS)
def test_the_verdict_comparisons_standings_and_plot_follow_it(column, best):
    world = {"type": "bernoulli", "means": [0.6, 0.4, 0.5], "best": best}
    agents = "uniform", {"type": "uniform", "name": "slow", "stop": STOP | {"prob_best": 0.7}}
    study = config(
        *agents, environment=world, stop=STOP, measure=column, sweep={"horizon": [40, 90]}
    )
    results = run(study, runs=100)
    grid = results.summary.pivot(index="horizon", columns="agent", values=column)
    assert results.comparisons.difference.tolist() == approx((grid.slow - grid.uniform).tolist())
    assert results.across[column].tolist() == approx([grid.uniform.mean(), grid.slow.mean()])
    is_highest = (column in HIGHEST) != ("reward" in column and best == "lowest")
    signs = np.sign(results.comparisons.difference) * (1 if is_highest else -1)
    assert np.sign(results.comparisons.gain).tolist() == signs.tolist()
    leader = grid.mean().idxmax() if is_highest else grid.mean().idxmin()
    assert results._study.remember(on_average).answer.agents == (leader,)
    is_of_errors = column in ("false_winner_rate", "wrong_rate")
    assert ("cannot be ranked" in results.verdict) != is_of_errors
    line = results.plot("sweep", Figure().subplots()).lines[0]
    assert line.get_ydata() == approx(grid.uniform.to_numpy())


def test_an_agent_that_explores_wins_by_its_choice_and_is_not_called_stuck(monkeypatch):
    study = config("greedy", "uniform", environment=[0.7, 0.5], horizon=100, runs=600)
    assert store(study).verdict.startswith("greedy wins")
    assert "stuck" in str(load("out"))
    monkeypatch.setattr(evaluator, "compute_block", None)  # the same runs serve
    results = store(study | {"measure": "Right_Choice_Rate"})
    assert results.verdict.startswith("uniform wins (95% confidence): its right-choice rate is")
    assert str(results).split()[:3] == ["agent", "right-choice", "rate"]
    assert "stuck" not in str(results) + results.to_markdown()
    assert load("out").verdict == results.verdict
    dots = results.plot("final_regret", Figure().subplots()).lines[1]
    assert dots.get_xdata() == approx(results.summary.regret_mean[0])


def test_until_settled_goes_on_until_the_chosen_measure_is_clear():
    study = config("thompson", "uniform", environment=[0.6, 0.4], until="settled", runs=3000)
    by_regret, by_choice = run(study), run(study | {"measure": "right_choice_rate"})
    assert by_regret.summary.runs.max() < 3000 == by_choice.summary.runs.min()


@pytest.mark.parametrize("column", ["right_choice_rate", "stop_rate", "sample_size_mean"])
def test_an_exact_study_is_judged_by_it(column):
    stop = {"prob_best": 0.8, "every": 2}
    results = run(
        config("thompson", "uniform", horizon=6, method="exact", stop=stop, measure=column)
    )
    assert results.comparisons.difference[0] == approx(results.summary[column].diff()[1])
    assert "wins (exactly)" in results.verdict


def test_a_smaller_design_is_told_of_its_lower_power():
    strict = STOP | {"prob_best": 0.999}
    hasty = {
        "type": "uniform",
        "name": "hasty",
        "stop": strict | {"futility": {"prob": 0.6}, "control": 0},
    }
    study = config("uniform", hasty, environment=[0.4, 0.6], horizon=600, stop=strict)
    verdict = run(study | {"measure": "sample_size", "runs": 400}).verdict
    assert verdict.startswith("hasty wins (95% confidence): its mean sample size is")
    assert "But hasty's power is" in verdict


@pytest.mark.parametrize("tasks", [1, 3])
def test_the_choice_of_tests_is_allowed_for_in_any_measure(tasks):
    """An agent that keeps to one arm is right in just those tests where that arm is best."""
    first = np.random.default_rng(0).random(40) < 0.5
    rows = [(test, 1 + 8 * (one == arm), 10) for test, one in enumerate(first) for arm in (1, 0)]
    pd.DataFrame(rows, columns=[*"tsn"]).to_csv("t.csv")
    table = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n", "group": "t"}
    sure = [[1e9, 1], [1, 1e9]]
    agents = [{"type": "greedy", "prior": {"per_arm": order}} for order in (sure, sure[::-1])]
    study = config(*agents, environment=table, horizon=2, runs=4000, tasks=tasks)
    row = run(study | {"measure": "right_choice_rate"}).comparisons.iloc[0]
    assert row.high - row.difference == approx(2.02 * 2 * first.std(ddof=1) / 40**0.5, rel=0.05)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rihgt_choice_rate", "did you mean `right_choice_rate`"),
        ("regret_median", "is not a mean over runs"),
        ("coverage_mean", "no end that is plainly the better"),
        ("stop_step_mean", "use `sample_size_mean`"),
        ("power", "measure: `power` needs a `stop` rule"),
        ("reward_rate", "needs a replay"),
    ],
)
def test_what_cannot_be_chosen(name, words):
    assert words in refusal(config(measure=name))


def test_a_replay_is_judged_by_its_reward_rate_alone():
    pd.DataFrame({"a": [0, 1] * 50, "r": [0, 1, 1, 1] * 25}).to_csv("log.csv")
    log = {"type": "replay", "file": "log.csv", "arm": "a", "reward": "r"}
    assert "only for `reward_rate`" in refusal(config(environment=log, measure="reward_mean"))


@pytest.mark.parametrize(
    ("column", "bound"),
    [
        ("regret_mean", 50 * 0.4),
        ("simple_regret_mean", 0.4),
        ("right_choice_rate", 1),
        ("sample_size_mean", 50),
        ("sample_reward_mean", 50 * 3),
    ],
)
def test_the_bound_of_each_kind_of_measure(column, bound):
    probabilities = [[0.4, 0.6], [0.8, 0.2]]
    world = {"type": "categorical", "values": [2, 3], "probabilities": probabilities}
    results = run(config(environment=world, stop=STOP, measure=column, runs=1), compiled=False)
    assert results._study.series[0].most_apart == approx(bound)
