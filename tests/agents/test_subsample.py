import pytest

from bandit_sim import load_agent, make_agent, run
from tests.helpers import SIGMAS, config, frequencies_fit, sigmas


def test_it_plays_like_an_agent_with_that_many_arms():
    agent, world = {"type": "thompson", "sampler": "direct"}, {"type": "bernoulli", "arms": 3}
    few = run(config(agent, environment=world, runs=5000)).runs
    many = run(config(agent | {"subsample": 3}, environment=world | {"arms": 9}, runs=5000)).runs
    assert sigmas(many.reward, few.reward) < SIGMAS
    assert sigmas(many.regret - 50 * (9 / 10 - 3 / 4), few.regret) < SIGMAS
    assert sigmas(many.bias, 0) < SIGMAS


def test_the_arms_are_picked_evenly():
    study = config({"type": "ucb1", "subsample": 1}, runs=300, horizon=2)
    assert frequencies_fit(run(study, compiled=False).arms.final_share * 300, [1 / 3] * 3)


def test_by_hand():
    agent = make_agent({"type": "thompson", "subsample": 2}, 5, seed=3)
    probabilities = load_agent(agent.to_json()).probabilities()
    assert sorted(probabilities.values()) == pytest.approx([0, 0, 0, 0.5, 0.5])
    assert {agent.select() for _ in range(30)} == {
        arm for arm in probabilities if probabilities[arm]
    }
