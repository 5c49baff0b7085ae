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


def test_only_agents_in_one_environment_are_compared():
    sweep = {"environment.means": [[0.5, 0.5], [0.1, 0.9]]}
    table = run(config("thompson", "uniform", sweep=sweep, baseline="uniform")).comparisons
    assert table.agent.tolist() == ["thompson"] * 2
    assert table.difference[0] == 0
    assert table.high[1] < -10


def test_the_gain_is_in_reward_and_in_per_cent():
    results = run(config("uniform", "thompson", environment=[0.1, 0.9]))
    summary, row = results.summary, results.comparisons.iloc[0]
    assert row.gain == pytest.approx(summary.regret_mean[0] - summary.regret_mean[1])
    assert row.gain_percent == pytest.approx(100 * row.gain / summary.reward_mean[0])
    ends = f"(by {-row.high:.1f} to {-row.low:.1f}), or {row.gain_percent:.0f}% more reward."
    assert f"its mean regret is {row.gain:.1f} lower than uniform's {ends}" in results.verdict
    assert "% more" not in run(config("uniform", "thompson", runs=3)).verdict
