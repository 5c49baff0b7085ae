import numpy as np
import pytest

from bandit_sim import run
from tests.helpers import SIGMAS, by_agent, config, refusal, sigmas

IN_TURN = {"type": "explore_then_commit", "pulls": 1000}
DRAWN = {"type": "bernoulli", "arms": 2}


@pytest.mark.parametrize(
    ("stop", "step"),
    [
        # After n pulls of each, the probability is 1 - 1 / C(2n + 2, n + 1): 5/6, 19/20, 69/70, ...
        ({"prob_best": 0.94, "every": 2}, 4),
        ({"prob_best": 0.96, "every": 2}, 6),
        ({"prob_best": "5/6", "every": 2}, 2),  # a threshold that is met exactly is reached
        ({"prob_best": 0.95, "every": 2}, 4),
        ({"prob_best": "69/70", "every": 2}, 6),
        ({"prob_best": 0.9500001, "every": 2}, 6),
        ({"prob_best": 0.94, "every": 2, "minimum": 9}, 10),
        # and the expected loss is 1/30, 1/140, ...
        ({"expected_loss": 0.034, "every": 2}, 2),
        ({"expected_loss": 0.033, "every": 2}, 4),
        ({"expected_loss": "1/30", "every": 2}, 2),
        ({"expected_loss": "1/140", "every": 2}, 4),
    ],
)
def test_the_step_of_stopping_and_the_regret_after_it(stop, step):
    results = run(config(IN_TURN, environment=[0, 1], stop=stop, runs=2), compiled=False)
    row = results.summary.iloc[0]
    assert (row.stop_step_mean, row.regret_mean, row.wrong_rate) == (step, step / 2, 0)


def test_under_the_true_prior_the_rule_keeps_its_promise():
    stop = {"prob_best": 0.9, "every": 10}
    runs = run(config("uniform", environment=DRAWN, stop=stop, horizon=300, runs=3000)).runs
    stopped = runs[runs.stop_step.notna()]
    assert 0.5 < len(stopped) / 3000 < 1
    assert 0.02 < stopped.wrong.mean() < 0.1


def test_with_equal_arms_more_looks_declare_more_winners():
    sweep = {"stop.every": [1000, 50]}
    keys = {"environment": [0.5, 0.5], "horizon": 1000, "runs": 1500, "sweep": sweep}
    results = run(config("uniform", stop={"prob_best": 0.95}, **keys))
    once, often = np.isfinite(by_agent(results, "stop_step")[0]).reshape(2, -1)
    assert sigmas(once, 0.1) < SIGMAS
    assert often.mean() > 0.3
    assert "any winner is false" in results.verdict


def test_an_agent_with_no_posterior_is_watched_by_one():
    experiment = config("ucb1", environment=[0, 1], stop={"prob_best": 0.94}, runs=2)
    assert run(experiment, compiled=False).summary.stop_rate[0] == 1


def test_a_rule_that_could_never_look_is_refused():
    assert "after the horizon" in refusal(config(stop={"prob_best": 0.9, "minimum": 51}))
