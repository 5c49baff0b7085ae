"""One weight of a mixture can be set, swept or searched, and the others keep their proportions."""

import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import tune
from tests.helpers import config, plan_of, refusal

KEY = "agents.thompson.prior.weights"
MIXTURE = {"mixture": [[1, 9], [9, 1], "uniform"], "weights": [0.2, "60%", 0.2]}


def study(prior=MIXTURE, **keys):
    return config({"type": "thompson", "prior": prior}, **keys)


def weights(source, **overrides):
    return [one.job.agent.prior.weights for one in plan_of(source, **overrides).jobs]


def test_a_sweep_and_an_override():
    assert weights(study(sweep={f"{KEY}.0": [1, 0.6, 0]})) == [
        [1, 0, 0],
        [0.6, 0.3, 0.1],
        [0, 0.75, 0.25],
    ]
    assert weights(study(), **{f"{KEY}.2": "60%"}) == [[0.1, 0.3, 0.6]]
    assert weights(study({"mixture": MIXTURE["mixture"]}), **{f"{KEY}.1": 0.5}) == [
        [0.25, 0.5, 0.25]
    ]


def test_weights_that_are_set_together_stay_as_they_are_set():
    both = {f"{KEY}.0": [0.5, 0.1], f"{KEY}.1": [0.3, 0.3]}
    assert weights(study(sweep={"in_step": both})) == [[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]]
    assert weights(study(), **{f"{KEY}.0": 0.5, f"{KEY}.1": 0.1}) == [[0.5, 0.1, 0.4]]


def test_the_stored_config_gives_the_same_jobs():
    plan = plan_of(study(sweep={f"{KEY}.0": [1, 1 / 3]}))
    assert [one.job.key for one in plan_of(plan.resolved).jobs] == [
        one.job.key for one in plan.jobs
    ]


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [("0", 1.5, "sum to 1.5"), ("0", "lots", "expected a number"), ("3", 0.5, "no item 3")],
)
def test_mistakes(key, value, words):
    assert words in refusal(study(sweep={f"{KEY}.{key}": [value]}))


@pytest.mark.slow
def test_a_search_finds_the_true_component():
    arms = {"type": "bernoulli", "arms": 30, "prior": [1, 9]}
    settings = {"search": {f"{KEY}.0": {"low": 0.01, "high": 0.99}}, "budget": 3000}
    results = tune(study(environment=arms, runs=300, tune=settings))
    first, second, third = results._study.manifest.config["agents"][-1]["prior"]["weights"]
    assert first == results.best[f"{KEY}.0"] > 0.7
    assert (second, third) == approx((0.75 * (1 - first), 0.25 * (1 - first)))
