"""Relations between two studies, which need no reference."""

import numpy as np
import pytest

from bandit_sim import run
from tests.audit.features import BUILT_IN, MEANS, RATINGS, completed, config_of
from tests.helpers import SIGMAS, config, sigmas

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")

LATE = {"feedback": {"delay": 2, "batch": 3}}
RULE = {"stop": {"control": 1, "superior": {"margin": 0.2, "prob": 0.8}, "every": 5}}
BERNOULLI = {"type": "bernoulli", "means": MEANS}


def runs_of(source):
    return run(source, compiled=False, workers=1, runs=4, horizon=min(source["horizon"], 30)).runs


def assert_alike(one, other, factors):
    """Column by column: `other` is `one` times the factor, which by default is 1."""
    for name in one.select_dtypes("number"):
        if (factor := factors.get(name, 1)) is not None:
            assert np.allclose(factor * one[name], other[name], equal_nan=True), name


@pytest.mark.parametrize("extra", [{}, LATE, RULE], ids=["alone", "late", "rule"])
@pytest.mark.parametrize("agent", BUILT_IN)
def test_the_lowest_of_negated_rewards_is_the_highest(agent, extra):
    source = config_of(completed([agent, "categorical"])) | extra
    mirrored = source["environment"] | {"values": [-1, -2, -5], "best": "lowest"}
    negated = dict.fromkeys(["reward", "bias", "sample_reward", "winner_bias"], -1)
    if source["agents"][0].get("posterior") == "beta":  # rounding then goes the other way
        source["environment"] |= {"values": [1, 5, 5]}
        mirrored["values"] = [-1, -5, -5]
    assert_alike(runs_of(source), runs_of(source | {"environment": mirrored}), negated)


@pytest.mark.parametrize("best", ["highest", "lowest"])
@pytest.mark.parametrize("agent", ["thompson", "allocation", "greedy", "bayes_ucb", "softmax"])
def test_prices_and_margins_in_another_currency_change_no_choice(agent, best):
    def priced(unit):
        settings = {"type": agent} | ({"temperature": 0.3 * unit} if agent == "softmax" else {})
        world = BERNOULLI | {"prices": [4 * unit, unit, 1.5 * unit], "best": best}
        stop = {"control": 1, "superior": {"margin": 0.2 * unit, "prob": 0.9}, "every": 10}
        stop |= {"expected_loss": 0.01 * unit}
        return runs_of(config(settings, environment=world, stop=stop, feedback={"batch": 5}))

    in_money = dict.fromkeys(["regret", "reward", "simple_regret", "sample_reward"], 8)
    assert_alike(priced(1), priced(8), in_money)


@pytest.mark.parametrize("agent", ["thompson", "greedy", "bayes_ucb", "ucb1", "gittins", "imed"])
def test_permuted_arms_permute_the_exact_tables(agent):
    def exact(order):
        priors = {"per_arm": [[[1, 3], [2, 2], [0.5, 1]][arm] for arm in order]}
        settings = {"type": agent} | ({} if agent in ("ucb1", "imed") else {"prior": priors})
        means = [MEANS[arm] for arm in order]
        return run(config(settings, environment=means, horizon=7, method="exact"))

    one, other = exact([0, 1, 2]), exact([2, 0, 1])
    assert_alike(one.summary, other.summary, {})
    assert np.allclose(one.arms.pulls_mean[[2, 0, 1]], other.arms.pulls_mean)


@pytest.mark.parametrize("agent", ["thompson", "explore_then_commit", "exp3", "uniform"])
def test_permuted_arms_leave_the_distribution_of_the_regret(agent):
    def regrets(order):
        world = {"type": "categorical", "values": [1, 2, 5]}
        world["probabilities"] = [RATINGS[arm] for arm in order]
        settings = {"type": agent, "subsample": 2, "initial_pulls": 1}
        source = config(settings, environment=world, horizon=5, runs=400)
        return run(source, compiled=False, workers=1).runs.regret

    assert sigmas(regrets([0, 1, 2]), regrets([2, 0, 1])) < SIGMAS


@pytest.mark.parametrize("shared", ["none", "arms", "tasks"])
@pytest.mark.parametrize("agent", ["greedy", "softmax", "bayes_ucb", "epsilon_greedy"])
def test_a_mixture_of_one_prior_with_itself_is_that_prior(agent, shared):
    priors = {"per_arm": [[1.5, 3], [2.1, 2.3], [0.7, 0.9]]}
    mixture = {"mixture": [priors, priors], "weights": [0.3, 0.7], "shared": shared}
    plain, mixed = (
        runs_of(config({"type": agent, "prior": prior}, tasks=2, **LATE))
        for prior in (priors, mixture)
    )
    assert_alike(plain, mixed, {})


EXACT = {
    "plain": {},
    "lowest": {"environment": BERNOULLI | {"best": "lowest"}},
    "drawn, lowest": {
        "environment": {"type": "bernoulli", "arms": 3, "prior": [1, 3], "best": "lowest"}
    },
    "initial_pulls": {"agents": [{"type": "greedy", "initial_pulls": 2}]},
    "prior, lowest": {
        "agents": [{"type": "greedy", "prior": {"per_arm": [[3, 1], [1, 2], [1, 5]]}}],
        "environment": BERNOULLI | {"best": "lowest"},
    },
    "prices": {"environment": BERNOULLI | {"prices": [4, 1, 1.5]}},
    "prices, no posterior": {
        "environment": BERNOULLI | {"prices": [4, 1, 1.5]},
        "agents": ["ucb1"],
    },
    "drawn, prices, lowest, rule": {
        "environment": {"type": "bernoulli", "arms": 2, "prices": [2, 1], "best": "lowest"},
        "agents": ["greedy"],
        "stop": {"expected_loss": 0.06, "looks": [3]},
    },
    "rule, lowest": {
        "environment": BERNOULLI | {"best": "lowest"},
        "stop": {"prob_best": 0.7, "every": 4},
    },
    "rule": {"stop": {"prob_best": 0.7, "looks": [3, 6], "final_look": True}},
    "rule, no posterior": {"agents": ["ucb1"], "stop": {"expected_loss": 0.07, "every": 4}},
}


@pytest.mark.parametrize(
    "case", [pytest.param(one, marks=[pytest.mark.slow] * ("rule" in one)) for one in EXACT]
)
@pytest.mark.slow
def test_exact_evaluation_gives_the_mean_of_simulated_runs(case):
    source = config(environment=BERNOULLI, horizon=8, runs=300 if "rule" in case else 600)
    source |= EXACT[case]
    exact, simulated = run(source | {"method": "exact"}), run(source, compiled=False, workers=1)
    columns = {"best_arm_rate": "best_arm_rate", "true_winner": "power", "wrong": "wrong_rate"}
    columns |= {name: f"{name}_mean" for name in ("regret", "reward", "simple_regret")}
    columns |= {name: f"{name}_mean" for name in ("sample_size", "sample_reward")}
    for measure in columns.keys() & simulated.runs:
        values, expected = simulated.runs[measure].astype(float), exact.summary[columns[measure]][0]
        assert abs(values.mean() - expected) < SIGMAS * values.sem() + 5 / len(values), measure
    squares = (simulated.runs.regret - exact.summary.regret_mean[0]) ** 2
    assert sigmas(squares, exact.summary.regret_sd[0] ** 2) < SIGMAS


@pytest.mark.parametrize("world", [BERNOULLI, {"type": "bernoulli", "arms": 3, "prior": [1, 2]}])
@pytest.mark.parametrize("best", ["highest", "lowest"])
@pytest.mark.slow
def test_equal_prices_only_scale_an_exact_study(world, best):
    """With prices the probabilities of being best come from quadrature, and without them from
    tables."""
    source = config(horizon=6, method="exact", stop={"prob_best": 0.71, "every": 3})
    plain = run(source | {"environment": world | {"best": best}}).summary
    priced = run(source | {"environment": world | {"best": best, "prices": [3, 3, 3]}}).summary
    in_money = [name for name in plain if "regret" in name or "reward" in name]
    assert_alike(plain, priced, dict.fromkeys(in_money, 3))
