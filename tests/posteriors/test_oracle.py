"""`prior: oracle` knows the component that was drawn."""

import numpy as np
import pytest

from bandit_sim import run, trace
from tests.helpers import SIGMAS, by_agent, config, refusal, sigmas

ORACLE = {"name": "oracle", "type": "thompson", "prior": "oracle"}
MIRRORED = [{"per_arm": [[6, 2], [2, 6]]}, {"per_arm": [[2, 6], [6, 2]]}]


@pytest.mark.parametrize("keys", [{}, {"best": "lowest"}])
@pytest.mark.parametrize("agent", [{}, {"subsample": 2}])
@pytest.mark.parametrize("shared", ["none", "arms", "tasks"])
def test_its_weight_is_on_the_component_that_each_arm_came_from(shared, agent, keys):
    prior = {"mixture": [[100, 900], [900, 100]], "shared": shared}
    world = {"type": "bernoulli", "arms": 4, "prior": prior} | keys
    study = config(ORACLE | agent, environment=world, horizon=2, tasks=3)
    for number in range(4):
        steps = trace(study, run=number, compiled=False)
        is_high = steps.filter(like="true_mean").to_numpy() > 0.5
        assert np.array_equal(steps.filter(like="weight_of_1"), is_high)


@pytest.mark.parametrize("feedback", [{}, {"batch": 20}])
@pytest.mark.slow
def test_it_does_as_well_as_an_agent_with_that_components_prior(feedback):
    world = {"type": "bernoulli", "arms": 2, "prior": {"mixture": MIRRORED, "shared": "arms"}}
    learner = {"name": "learner", "type": "thompson", "prior": "environment"}
    study = config(ORACLE, learner, environment=world, horizon=60, runs=4000, feedback=feedback)
    oracle, learning = by_agent(run(study))
    (knowing,) = by_agent(
        run(study | {"environment": world | {"prior": MIRRORED[0]}, "agents": [learner]})
    )
    assert sigmas(oracle, knowing) < SIGMAS < sigmas(learning, knowing)


def test_with_no_mixture_it_is_the_environments_prior():
    world = {"type": "bernoulli", "arms": 3, "prior": [1, 4]}
    one, other = by_agent(
        run(config(ORACLE, {"type": "thompson", "prior": [1, 4]}, environment=world))
    )
    assert (one == other).all()
    assert "can be `oracle`, and only if the environment has one" in refusal(config(ORACLE))
