"""Faults that users of other bandit tools have met."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from bandit_sim import Beta, Dirichlet, run
from tests.helpers import SIGMAS, by_agent, config, frequencies_fit, refusal, sigmas, write

ARMS = "environment: {type: bernoulli, means: [0.3, 0.6]}\n"


def test_greedy_starts_on_any_untried_arm():
    arms = run(config("greedy", horizon=1, runs=3000)).arms
    assert frequencies_fit((arms.pulls_mean * 3000).round(), [1 / 3] * 3)


@pytest.mark.parametrize("agent", ["greedy", "thompson"])
def test_the_place_of_the_best_arm_does_not_matter(agent):
    first, last = (
        by_agent(run(config(agent, environment=means, runs=5000)))[0].round(6)
        for means in ([0.7, 0.5, 0.3], [0.3, 0.5, 0.7])
    )
    assert stats.ks_2samp(first, last).pvalue > 1e-3


@pytest.mark.parametrize("sampler", ["lazy", "direct"])
@pytest.mark.parametrize("prior", [[0.001, 0.001], [1e-49, 1e-40]])
def test_a_tiny_prior_favours_no_arm(sampler, prior):
    agent = {"type": "thompson", "prior": prior, "sampler": sampler}
    means = np.linspace(0.95, 0.05, 10).tolist()
    results = run(config(agent, environment=means, horizon=1, runs=20_000))
    assert sigmas(results.runs.regret, 0.45) < SIGMAS
    assert frequencies_fit((results.arms.pulls_mean * 20_000).round(), [0.1] * 10)


def test_a_tiny_dirichlet_gives_finite_draws_and_favours_no_arm():
    draws = Dirichlet([1e-4] * 5).sample(10_000, rng=0)
    assert draws.sum(axis=1) == pytest.approx(1)
    environment = {"type": "categorical", "values": [0, 1, 2], "probabilities": np.eye(3)}
    agent = {"type": "thompson", "prior": {"concentration": 1e-4}}
    arms = run(config(agent, environment=environment, horizon=1, runs=6000)).arms
    assert frequencies_fit((arms.pulls_mean * 6000).round(), [1 / 3] * 3)


def test_an_extreme_beta_answers():
    assert set(Beta(1e-49, 1e-40).sample(1000, rng=0)) == {0}


def test_a_far_quantile():
    assert Beta(75, 66334470).quantile(0.9999999999997369) == pytest.approx(2.34e-6, rel=3e-3)


def test_exponents_are_numbers_and_no_is_a_name():
    text = """
horizon: 1e3
runs: 2e1
environment: {type: bernoulli, means: [1e-1, 3e-1]}
agents: [{name: no, type: thompson, prior: [5e-1, 1]}]
"""
    results = run(write("a.yaml", text))
    assert results.summary[["agent", "horizon", "runs"]].values.tolist() == [["no", 1000, 20]]
    assert results.arms.true_mean.tolist() == pytest.approx([0.1, 0.3])


def test_a_repeated_key_is_refused_with_its_line():
    message = refusal(write("a.yaml", f"runs: 5\nhorizon: 9\n{ARMS}agents: [greedy]\nruns: 6\n"))
    assert message == "a.yaml:5: `runs` is given twice (first on line 1); keep one"


def test_a_typo_is_refused_with_a_suggestion():
    message = refusal(write("a.yaml", f"runs: 5\nhorizn: 9\n{ARMS}agents: [greedy]\n"))
    assert message == "a.yaml:2: horizn: unknown key; did you mean `horizon`?"


def test_two_agents_of_one_type_get_distinct_names():
    summary = run(config("thompson", {"type": "thompson", "prior": [1, 9]})).summary
    assert summary.agent.tolist() == ["thompson (prior=uniform)", "thompson (prior=[1, 9])"]


def test_alpha_comes_first():
    agent = {"type": "uniform", "prior": [1, 100]}
    bias = run(config(agent, environment=[0], horizon=1, feedback={"delay": 1}), compiled=False)
    assert bias.summary.bias_mean[0] == pytest.approx(1 / 101)


def test_runs_are_distinct_and_the_same_on_any_workers():
    experiment = config(environment={"type": "bernoulli", "arms": 3}, runs=8, horizon=10**6)
    one, four = (run(experiment, workers=workers).runs.regret for workers in (1, 4))
    assert one.tolist() == four.tolist()
    assert one.nunique() == 8


def test_seeds_share_no_run():
    experiment = config(environment={"type": "bernoulli", "arms": 3}, runs=200)
    assert not set.intersection(*(set(run(experiment, seed=seed).runs.regret) for seed in (0, 1)))


def test_final_regrets_are_kept_and_never_negative():
    regrets = run(config(runs=20, horizon=500)).runs.regret
    assert regrets.min() >= 0
    assert regrets.nunique() > 15


def test_each_agent_has_its_own_labelled_band():
    results = run(config("uniform", "greedy", horizon=500))
    ax = results.plot_regret(Figure().subplots())
    for band, error in zip(ax.collections, results.summary.regret_se, strict=False):
        x, y = band.get_paths()[0].vertices.T
        assert np.ptp(y[x == 500]) == pytest.approx(2 * stats.t.ppf(0.975, 39) * error)
    assert len(ax.collections) == 3
    assert "95% CI of the mean" in [text.get_text() for text in ax.get_legend().texts]


def test_drawn_arms_are_fresh_each_run_and_shared_by_agents():
    agents = ({"type": kind, "initial_pulls": 1} for kind in ("uniform", "greedy"))
    experiment = config(*agents, environment={"type": "bernoulli", "arms": 2}, horizon=2)
    one, other = by_agent(run(experiment, compiled=False))  # each is the gap between the arms
    assert (one == other).all()
    assert len(set(one)) == 40
