import re

import pytest
from scipy import stats

from bandit_sim import run
from tests.helpers import by_agent, config


def test_intervals_are_paired_and_allow_for_their_number():
    agents = "thompson", "greedy", {"name": "copy", "type": "thompson"}
    results = run(config(*agents, runs=200))
    (thompson, greedy, _), (row, copy) = by_agent(results), results.comparisons.itertuples()
    assert (row.low, row.high) == pytest.approx(
        stats.ttest_rel(greedy, thompson).confidence_interval(0.975)
    )
    assert (copy.baseline, copy.difference, copy.low, copy.high) == ("thompson", 0, 0, 0)


def test_the_same_pulls_in_another_order_are_no_difference():
    agents = (
        {"type": "uniform", "initial_pulls": 99},
        {"type": "explore_then_commit", "initial_pulls": 1},
    )
    study = config(*agents, environment=[0.7, 0.13, 0.29], horizon=30)
    assert run(study, compiled=False).verdict.startswith("No difference")


def test_only_agents_in_one_environment_are_compared():
    sweep = {"environment.means": [[0.5, 0.5], [0.1, 0.9]]}
    table = run(config("thompson", "uniform", sweep=sweep, baseline="uniform")).comparisons
    assert table.agent.tolist() == ["thompson"] * 2
    assert table.difference[0] == 0
    assert table.high[1] < -10


@pytest.mark.parametrize("rivals", [2, 4])
def test_equal_agents_seldom_get_a_winner(rivals):
    """On two arms drawn alike, an agent that always pulls the first is as good as any mixture."""
    sure = [[1e9, 1], [1, 1e9]]
    agents = [
        {"type": "epsilon_greedy", "prior": {"per_arm": order}, "epsilon": epsilon}
        for epsilon in (0, 0.7)
        for order in (sure, sure[::-1])
    ]
    study = config(
        *agents[:rivals], environment={"type": "bernoulli", "arms": 2}, horizon=10, confidence=0.9
    )
    winners = sum(" wins" in run(study, seed=seed).verdict for seed in range(300))
    assert stats.binomtest(winners, 300, 0.1, "greater").pvalue > 0.01
    assert winners > 0


def test_a_close_call_says_how_many_runs_would_settle_it():
    study = config("thompson", {"type": "thompson", "prior": "laplace"}, runs=30)
    needed = re.match(r"Too close to call, about ([\d,]+) runs would settle it", run(study).verdict)
    assert int(needed[1].replace(",", "")) > 30


def test_a_clear_winner_and_too_few_runs():
    study = config("uniform", "thompson", environment=[0.1, 0.9])
    assert run(study).verdict.startswith("thompson wins")
    assert "needs 20 or more runs" in run(study, runs=5).verdict
