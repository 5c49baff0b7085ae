import numpy as np
import pytest

from bandit_sim import register_environment, run
from tests.helpers import SIGMAS, by_agent, config, sigmas

DRAWN = {"type": "bernoulli", "arms": 5, "prior": [2, 8]}


def test_intervals_cover_under_the_true_prior_and_not_under_a_confident_wrong_one():
    agents = ({"type": "thompson", "prior": prior} for prior in ([2, 8], [50, 50]))
    results = run(config(*agents, environment=DRAWN, horizon=300, runs=5000))
    (right, wrong), (bias, _) = by_agent(results, "coverage"), by_agent(results, "bias")
    assert sigmas(right, 0.9) < SIGMAS
    assert sigmas(bias, 0) < SIGMAS
    assert wrong.mean() < 0.3


def test_a_stuck_agent():
    agent = {"type": "greedy", "prior": {"per_arm": [[1, 999], [990, 10]]}}
    row = run(config(agent, environment=[1, 0.25], horizon=100)).summary.iloc[0]
    assert (row.stuck_rate, row.best_arm_rate, row.simple_regret_mean) == (1, 0, 0.75)
    assert (row.regret_mean, row.regret_worst5, row.regret_sd) == (75, 75, 0)


def test_the_summary_describes_the_runs():
    results = run(config(horizon=400, runs=6000))
    row, regrets, end = results.summary.iloc[0], results.runs.regret, results.curves.iloc[-1]
    expected = regrets.mean(), regrets.sem(), regrets.median(), regrets.nlargest(300).mean()
    assert (row.regret_mean, row.regret_se, row.regret_median, row.regret_worst5) == pytest.approx(
        expected
    )
    assert (end.regret_mean, end.regret_se) == pytest.approx(expected[:2])
    gaps = 0.6 - results.arms.true_mean
    assert results.arms.pulls_mean @ gaps == pytest.approx(row.regret_mean)


def test_only_the_environment_says_what_an_arm_is_worth():
    @register_environment("lower_is_better", values=[0, 1])
    class LowerIsBetter:
        def __init__(self):
            self.means = np.array([0.0, 1.0])

        def start(self, rng):
            pass

        def gap(self, arm):
            return self.means[arm]

        def pull(self, arm, rng):
            return self.means[arm]

    agent = {"type": "greedy", "prior": {"per_arm": [[990, 10], [1, 999]]}}
    row = run(config(agent, environment="lower_is_better")).summary.iloc[0]
    assert (row.best_arm_rate, row.stuck_rate, row.simple_regret_mean) == (1, 0, 0)
