import numpy as np
import pytest

from bandit_sim import register_agent, run
from tests.helpers import SIGMAS, by_agent, config, sigmas


def seen_by_an_agent(**feedback):
    """How many rewards had arrived at each of its choices."""
    log = []

    @register_agent("spy")
    class Spy:
        def __init__(self):
            self.seen = 0

        def select(self, rng):
            log.append(self.seen)
            return 0

        def update(self, arm, reward):
            self.seen += 1

    run(config("spy", feedback=feedback, horizon=9, runs=1))
    return log


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 6, 7, 8]),
        ({"delay": 2}, [0, 0, 0, 1, 2, 3, 4, 5, 6]),
        ({"batch": 3}, [0, 0, 0, 3, 3, 3, 6, 6, 6]),
        ({"batch": 3, "delay": 1}, [0, 0, 0, 2, 2, 2, 5, 5, 5]),
        ({"batch": 3, "draw": "batch"}, [0, 3, 6]),
        ({"delay": 1000}, [0] * 9),
    ],
)
def test_when_rewards_arrive(feedback, expected):
    assert seen_by_an_agent(**feedback) == expected


@pytest.mark.parametrize("settings", [{"posterior": "beta"}, {"posterior": "dirichlet", "grid": 4}])
def test_random_rounding_keeps_the_mean(settings):
    environment = {"type": "gaussian", "means": [2.6], "sd": 0.3, "clip": [2, 5]}
    agent = {"type": "uniform", "prior": {"concentration": 1e-9}, **settings}
    results = run(config(agent, environment=environment, runs=150), compiled=False)
    (bias,) = by_agent(results, "bias")
    assert sigmas(bias, 0) < SIGMAS
    assert np.std(bias) > 0.3 / np.sqrt(50)  # rounding adds noise


def test_first_pulls_do_not_put_the_batches_out_of_step():
    agent = {"type": "greedy", "initial_pulls": 2}
    study = config(agent, environment=[0, 1], feedback={"batch": 10, "draw": "batch"})
    assert set(run(study, compiled=False).runs.regret) == {2, 8}
