"""Each number means what its name says."""

from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import Beta, compiled, make_agent, register_agent, run, trace
from tests.helpers import SIGMAS, by_agent, config, probability_of_best, refusal, sigmas

LATE = {"values": [0, 100], "probabilities": [0.2, 0.8]}
SHARP = {"type": "thompson", "reshape": 0.25}


@pytest.mark.parametrize("delay", [LATE, {"mean": 40}])
def test_weighted_pulls_are_consistent_under_a_deadline(delay):
    feedback = {"pending": "weighted", "deadline": 10, "delay": delay}
    study = config("uniform", environment=[0.5], feedback=feedback, horizon=1500, runs=10)
    (bias,) = by_agent(run(study, compiled=False, workers=1), "bias")
    assert sigmas(bias, 0) < SIGMAS < sigmas(bias, 0.5 / 1.4 - 0.5)


@pytest.mark.slow
def test_so_the_best_arm_is_found_though_most_of_its_successes_are_too_late():
    feedback = {"pending": "weighted", "deadline": 10, "delay": {"per_arm": [LATE, 0]}}
    study = config(environment=[0.5, 0.4], feedback=feedback, horizon=20_000, runs=300)
    assert run(study).summary.best_arm_rate[0] > 0.9


def test_a_rule_reads_the_true_posterior_whatever_is_drawn_from():
    study = config(SHARP, environment=[0.5, 0.5], stop={"prob_best": 0.9, "looks": [50]}, runs=25)
    results = run(study, compiled=False)
    for number, arms in results.stops.groupby("run"):
        probability = probability_of_best(
            np.c_[arms.successes + 1, arms.pulls - arms.successes + 1]
        ).max()
        assert (probability >= 0.9) == (results.runs.stop_step[number] == 50)
    assert 0 < results.summary.stop_rate[0] < 0.5


def test_coverage_and_a_live_agent_have_the_true_posterior():
    """Under the true prior, an interval holds its mass however the arms were pulled."""
    world = {"type": "bernoulli", "arms": 3}
    assert sigmas(run(config(SHARP, environment=world, runs=2000)).runs.coverage, 0.9) < SIGMAS
    agent = make_agent(SHARP, 2, seed=0)
    agent.update(0, successes=3, failures=1)
    assert agent.posteriors[0] == Beta(4, 2)
    assert agent.probabilities()[0] == approx(probability_of_best([[16, 8], [4, 4]])[0])


@pytest.mark.slow
def test_exact_evaluation_agrees_on_a_rule_with_reshaped_draws():
    study = config(SHARP, environment=[0.5, 0.5], stop={"prob_best": 0.8, "every": 4}, horizon=12)
    exact = run(study | {"method": "exact"}).summary.false_winner_rate[0]
    assert sigmas(run(study, runs=20_000).runs.false_winner, exact) < SIGMAS


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"agents": [{"type": "uniform", "subsample": 2}]}, "`subsample`"),
        ({"environment": {"type": "drift", "arms": 3}}, "stand still"),
        (
            {"environment": {"type": "abrupt", "means": [[0, 1], [1, 0]], "changes": 9}},
            "stand still",
        ),
        ({"stop": {"chernoff": 0.05, "drop_below": 0.1}}, "`drop_below`"),
        ({"stop": {"chernoff": 0.05, "control": 0, "futility": {"prob": 0.8}}}, "`futility`"),
    ],
)
def test_a_setting_that_voids_chernoffs_guarantee_is_refused(keys, words):
    message = refusal(config("uniform", stop={"chernoff": 0.05}) | keys)
    assert "`chernoff` cannot go with" in message
    assert words in message


def test_an_agent_is_judged_by_the_arm_that_it_committed_to():
    agent = {"type": "explore_then_commit", "pulls": 20}
    results = run(config(agent, environment=[0.5, 0.45], horizon=1000, runs=4000))
    assert ((results.runs.simple_regret > 0) == (results.runs.best_arm_rate < 0.5)).all()
    best, other = (stats.binom(20, mean) for mean in (0.5, 0.45))
    wrong = best.pmf(wins := np.arange(21)) @ (other.sf(wins) + other.pmf(wins) / 2)
    assert sigmas(results.runs.simple_regret > 0, wrong) < SIGMAS


@compiled
class OwnCounts(NamedTuple):
    """Thompson sampling that reads only the prior from its posterior."""

    posterior: object
    counts: np.ndarray

    @classmethod
    def create(cls, posterior, arms):
        return cls(posterior, np.zeros((arms, 2)))

    def score(self, arm, rng):
        alpha, beta = self.posterior.parameters(arm)
        return rng.beta(alpha + self.counts[arm, 0], beta + self.counts[arm, 1])

    def update(self, arm, reward):
        self.counts[arm, 0] += reward
        self.counts[arm, 1] += 1 - reward


def test_a_plugin_is_not_judged_by_a_posterior_that_it_never_updated():
    register_agent("own")(OwnCounts)
    world = {"type": "bernoulli", "arms": 5, "prior": [2, 8]}
    study = config("thompson", "own", environment=world, horizon=500, runs=1000)
    results = run(study | {"measure": "right_choice_rate"})
    assert results.summary.right_choice_rate.tolist() == approx([0.85, 0.85], abs=0.045)
    assert results.summary.bias_mean.isna().tolist() == [False, True]
    assert results.summary.coverage_mean.isna().tolist() == [False, True]
    assert "confidence" not in results.verdict
    assert "nan" not in results.to_markdown()


def test_a_rule_reads_the_true_posterior_beside_such_a_plugin():
    register_agent("own")(OwnCounts)
    study = config("own", environment=[0.9, 0.1], stop={"prob_best": 0.9, "every": 10}, runs=5)
    row = run(study, compiled=False).summary.iloc[0]
    assert row.power == 1
    assert np.isnan(row.winner_bias_mean)


def test_a_task_with_no_good_newcomer_leaves_the_others_measures():
    world = {"type": "bernoulli", "arms": 3, "turnover": 0.01}
    study = config("uniform", environment=world, tasks=3, horizon=100, runs=20)
    runs = run(study, compiled=False).runs
    assert runs.good_newcomers.between(0.1, 0.9).any()
    assert (runs.never_found.notna() == (runs.good_newcomers > 0)).all()
    assert trace(study, compiled=False).task.nunique() == 3
