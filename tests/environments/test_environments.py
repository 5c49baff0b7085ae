import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import run
from tests.helpers import (
    SIGMAS,
    by_agent,
    config,
    plan_of,
    real_data,
    refusal,
    sigmas,
    tables,
    write,
)

CLIPPED = stats.norm(0.9, 0.5).expect(lambda x: min(max(x, 0), 1), points=[0, 1], lb=-5, ub=6)
TESTS = "test,headline,clicks,views\na,x,10,100\nb,y,50,100\na,z,30,100\nc,u,1,10\nb,v,90,100\n"
TABLE = {"type": "table", "file": "tests.csv", "successes": "clicks", "trials": "views"}
TABLE["truth"] = "observed"


@pytest.mark.parametrize(
    ("environment", "mean", "variance"),
    [
        ({"type": "bernoulli", "means": [0.3]}, 0.3, 0.21),
        ({"type": "bernoulli", "arms": 1, "prior": [1, 3]}, 0.25, 0.1875),
        ({"type": "categorical", "values": [5, -1], "probabilities": [["1/3", "2/3"]]}, 1, 8),
        ({"type": "gaussian", "means": [2], "sd": 3}, 2, 9),
        ({"type": "gaussian", "arms": 1, "prior": {"mean": 1, "sd": 2}}, 1, 5),
        ({"type": "gaussian", "means": [0.9], "sd": 0.5, "clip": [0, 1]}, CLIPPED, None),
        ({"type": "gaussian", "means": [0], "sd": 1, "clip": [0, 1000]}, (2 * np.pi) ** -0.5, None),
        ({"type": "beta", "means": [0.2], "strength": 9}, 0.2, 0.016),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_rewards_have_their_mean_and_variance(environment, mean, variance):
    results = run(config("uniform", environment=environment, horizon=1, runs=1500), compiled=False)
    (rewards,) = by_agent(results, "reward")
    assert sigmas(rewards, mean) < SIGMAS
    assert variance is None or sigmas((rewards - mean) ** 2, variance) < SIGMAS
    assert "arms" in environment or results.arms.true_mean[0] == approx(mean)


@pytest.mark.parametrize(
    "environment",
    [
        {"type": "categorical", "values": [0, 2, 7], "arms": 3, "prior": "jeffreys"},
        {"type": "gaussian", "arms": 3},
        {"type": "beta", "arms": 3},
        {"type": "abrupt", "means": [[0.9, 0.1], [0.2, 0.6]], "changes": 20},
        {"type": "drift", "arms": 3},
    ],
    ids=lambda environment: environment["type"],
)
@pytest.mark.slow
def test_compiled_and_plain_python_agree(environment):
    experiment = config({"type": "thompson", "sampler": "direct"}, environment=environment, runs=3)
    assert tables(run(experiment, compiled=False)) == tables(run(experiment))


def test_regret_after_an_abrupt_change_is_against_the_new_best_arm():
    environment = {"type": "abrupt", "means": [[1, 0], [0.25, 1]], "changes": [10]}
    agent = {"type": "explore_then_commit", "pulls": 1}
    curves = run(config(agent, environment=environment, runs=2), compiled=False).curves
    assert curves.set_index("step").regret_mean[[10, 11, 50]].tolist() == [1, 1.75, 31]


def test_repeated_means():
    job = plan_of(config(environment=[0.5, "3 x 0.4", "2x10%"])).jobs[0].job
    assert job.scenario.bandit.environment.probabilities.table[:, 1].tolist() == [
        0.5,
        0.4,
        0.4,
        0.4,
        0.1,
        0.1,
    ]


def test_a_table_is_filtered_and_labelled():
    write("tests.csv", TESTS)
    environment = TABLE | {"label": "headline", "where": ["views >= 100", "test != b"]}
    arms = run(config(environment=environment)).arms
    assert arms.label.tolist() == ["x", "z"]
    assert arms.true_mean.tolist() == approx([0.1, 0.3])


def test_each_run_plays_one_whole_test():
    write("tests.csv", TESTS)
    agent, environment = {"type": "uniform", "initial_pulls": 1}, TABLE | {"group": "test"}
    experiment = config(agent, environment=environment | {"arms": 2}, horizon=2, runs=200)
    (gaps,) = by_agent(run(experiment, compiled=False))
    assert set(gaps.round(9)) == {0.2, 0.4}
    assert sigmas(gaps, 0.3) < SIGMAS
    assert "the commonest: 2 (2), 1 (1)" in refusal(config(environment=environment | {"arms": 7}))


@pytest.mark.slow
def test_real_captions():
    counts = {"unfunny": 1, "somewhat_funny": 2, "funny": 3}
    environment = {
        "type": "table",
        "file": real_data("caption_559_random.csv"),
        "counts": counts,
        "truth": "observed",
    }
    agents = "thompson", "greedy", {"type": "greedy", "estimate": "mode"}
    results = run(config(*agents, environment=environment, horizon=2000, runs=20))
    means = results.arms.true_mean[:138]
    assert len(results.arms) == 3 * 138
    assert 1 < means.min() < means.max() < 3
    assert (results.summary.regret_mean < 2000 * (means.max() - np.mean(means))).all()
