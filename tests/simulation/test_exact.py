import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import load, run, tune
from bandit_sim.simulation.exact import size
from tests.helpers import SIGMAS, config, job_of, refusal, store, tables

DRAWN = {"type": "bernoulli", "arms": 2, "prior": {"per_arm": [[0.5, 2], [2, 3]]}}


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


def exact(*agents, **keys):
    study = config(*agents, method="exact", **keys)
    del study["runs"]
    return study


def test_thompson_to_twelve_digits():
    results = store(exact(environment=[0.3, 0.5], horizon=60))
    row = results.summary.iloc[0]
    assert row.regret_mean == approx(3.096462895897, abs=1e-12)
    assert (row.regret_se, results.curves.regret_se.max(), len(results.runs)) == (0, 0, 0)
    assert tables(load("out")) == tables(results)


@pytest.mark.parametrize(
    ("agent", "keys"),
    [
        ({"prior": "jeffreys"}, {}),
        slow({"prior": [0.01, 0.02], "reshape": 0.5}, {"environment": DRAWN}),
        slow({"prior": [1, 4], "initial_pulls": 1}, {"environment": DRAWN | {"best": "lowest"}}),
        slow({}, {"stop": {"prob_best": 0.71, "every": 3}}),
        ({}, {"stop": {"expected_loss": 0.031, "looks": [4, 12]}, "environment": DRAWN}),
    ],
)
@pytest.mark.slow
def test_the_simulator_agrees_on_every_column(agent, keys):
    agent = {"type": "thompson", "sampler": "direct"} | agent
    truth = run(exact(agent, horizon=12, **keys))
    simulated = run(config(agent, horizon=12, runs=40_000, **keys))
    row, runs = truth.summary.iloc[0], simulated.runs
    columns = {"regret_mean": "regret", "reward_mean": "reward", "best_arm_rate": "best_arm_rate"}
    columns["simple_regret_mean"] = "simple_regret"
    if "stop" in keys:
        columns |= {"power": "true_winner", "false_winner_rate": "false_winner"}
        columns |= {f"{name}_mean": name for name in ("sample_size", "stop_step", "sample_reward")}
    for column, name in columns.items():
        assert abs(row[column] - runs[name].mean()) < SIGMAS * runs[name].sem(), column
    other = simulated.summary.iloc[0]
    assert row.regret_sd == approx(other.regret_sd, rel=0.025)
    assert row.right_choice_rate == approx(other.right_choice_rate, abs=0.01)
    assert np.isnan(row.regret_worst5) or row.regret_worst5 == approx(other.regret_worst5, rel=0.02)
    errors = (truth.curves.regret_mean - simulated.curves.regret_mean) / simulated.curves.regret_se
    assert errors.abs().max() < SIGMAS


@pytest.mark.slow
def test_a_sweep_has_an_exact_winner_and_a_report():
    sweep = {"agents.thompson.prior": ["uniform", "jeffreys"], "horizon": [5, 10]}
    results = run(exact(sweep=sweep, stop={"prob_best": 0.81}), out="out")
    assert (results.comparisons.low == results.comparisons.high).all()
    assert "confidence" not in results.verdict
    assert "wins (exactly)" in run(exact("thompson", "uniform", horizon=5)).verdict


def test_tune_finds_what_a_fine_grid_does():
    key = "agents.epsilon_greedy.epsilon"
    study = exact(
        "epsilon_greedy",
        environment=[0.9, 0.6],
        horizon=25,
        tune={"search": {key: {"low": 0, "high": 0.5}}},
    )
    found = tune(study).summary.regret_mean[1]
    grid = run(study, overrides={"sweep": {key: np.linspace(0, 0.5, 26)}}).summary.regret_mean
    assert found < 1.001 * grid.min()


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (exact(horizon=10**6), "method: too large for `exact`: with 3 arms the horizon may be 66"),
        (exact({"type": "thompson", "discount": 0.9}), "`method: exact` cannot go with `discount`"),
        (exact("exp3"), "`method: exact` cannot go with `exp3`"),
        (exact(feedback={"batch": 5}), "method: `method: exact` cannot go with `batch`"),
        (
            exact(environment={"type": "drift", "arms": 2}),
            "with this `drift`, since it needs Bernoulli",
        ),
    ],
)
def test_refusals(study, words):
    assert words in refusal(study)


def test_the_guess_of_time_goes_with_the_number_of_states():
    short, long = (
        size.seconds(job_of(exact("greedy", environment=[0.3, 0.5], horizon=horizon)))
        for horizon in (10, 20)
    )
    assert long / short == approx(10_626 / 1001)  # C(T + 4, 4)
