"""A plug-in's weighted updates, its own random stream, and its draws in a trace."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import special

from bandit_sim import RunError, compiled, load_agent, make_agent, register_agent, run, trace
from tests.helpers import by_agent, config, sigmas


@compiled
class Tempered(NamedTuple):
    posterior: object
    power: float = 0.5

    def score(self, arm, rng):
        return self.posterior.sample(arm, rng)

    def update(self, arm, reward):
        self.posterior.update(arm, reward, weight=self.power)


@compiled
class Skipping(NamedTuple):
    posterior: object
    rng: object
    skip: float = 0.5

    def score(self, arm, rng):
        return self.posterior.sample(arm, rng)

    def update(self, arm, reward):
        if self.rng.random() >= self.skip:
            self.posterior.update(arm, reward)


@compiled
class Loyal(NamedTuple):
    arm: int

    @classmethod
    def create(cls, arms, rng):
        return cls(rng.integers(arms))

    def select(self, rng):
        return self.arm

    def update(self, arm, reward):
        pass


class Selecting:
    def __init__(self, posterior, arms, method="sample"):
        self.posterior, self.arms, self.method = posterior, arms, method

    def select(self, rng):
        return np.argmax([getattr(self.posterior, self.method)(a, rng) for a in range(self.arms)])

    def update(self, arm, reward):
        self.posterior.update(arm, reward)


@pytest.fixture(autouse=True)
def _registered():
    for kind in (Tempered, Skipping, Loyal, Selecting):
        register_agent(kind.__name__.lower())(kind)


def regret_by_numpy(means, horizon, weight, runs=20_000):
    rng, means, rows = np.random.default_rng(1), np.array(means), np.arange(runs)
    beliefs, regret = np.ones((2, runs, len(means))), 0
    for _ in range(horizon):
        arms = rng.beta(*beliefs).argmax(axis=1)
        beliefs[(rng.random(runs) >= means[arms]) * 1, rows, arms] += weight(rng, runs)
        regret += means.max() - means[arms]
    return regret


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "weight"),
    [
        ({"type": "tempered", "power": 0.25}, lambda rng, runs: 0.25),
        ({"type": "skipping", "skip": 0.75}, lambda rng, runs: rng.random(runs) >= 0.75),
    ],
)
def test_they_agree_with_numpy_and_compile_to_the_same_runs(agent, weight):
    study = config(agent, environment=[0.7, 0.4, 0.3], horizon=80, runs=20_000)
    regret = run(study).runs.regret
    assert sigmas(regret, regret_by_numpy([0.7, 0.4, 0.3], 80, weight)) < 4
    assert sigmas(regret, regret_by_numpy([0.7, 0.4, 0.3], 80, lambda rng, runs: 0.3)) > 8
    assert run(study, runs=5, compiled=False).runs.regret.equals(regret[:5])


WORLDS = {
    "beta": ({}, [0.6, 0.4]),
    "mixture": ({"prior": {"mixture": [[1, 3], [3, 1]]}}, [0.6, 0.4]),
    "prices": ({}, {"type": "bernoulli", "means": [0.6, 0.4], "prices": [1, 2]}),
    "dirichlet": ({}, {"type": "categorical", "values": [1, 2, 5], "arms": 2}),
    "rounded": ({}, {"type": "beta", "arms": 2}),
    "normal": ({}, {"type": "gaussian", "means": [0, 0.3]}),
    "student": ({"posterior": "student"}, {"type": "gaussian", "means": [0, 0.3]}),
}


@pytest.mark.parametrize("world", WORLDS)
def test_a_weight_of_one_and_an_unheeded_stream_change_no_run(world):
    own, environment = WORLDS[world]
    agents = (
        {"type": "tempered", "power": 1},
        {"type": "skipping", "skip": 0},
        {"type": "selecting"},
    )
    study = config(*(one | own for one in agents), environment=environment, horizon=30, runs=4)
    first, *others = by_agent(run(study, compiled=False), "reward")
    assert all(np.array_equal(first, other) for other in others)


def after_three_rewards(settings, rewards=(1, 0, 1), **kind):
    agent = make_agent({"type": "tempered"} | settings, 2, seed=0, **kind)
    for reward in rewards:
        agent.update(0, reward)
    again = load_agent(agent.to_json())
    assert [again.select() for _ in range(9)] == [agent.select() for _ in range(9)]
    return agent.posteriors[0]


def test_a_weight_is_the_power_of_the_likelihood():
    beta = after_three_rewards({})
    assert (beta.alpha, beta.beta) == (2, 1.5)
    ratings = after_three_rewards({"prior": [1, 1, 1]}, (1, 5, 5), values=[1, 2, 5])
    assert ratings.concentration == (1.5, 1, 2)
    mixed = after_three_rewards({"prior": {"mixture": [[1, 3], [3, 1]]}})
    evidence = special.beta([2, 4], [3.5, 1.5])
    assert mixed.weights == pytest.approx(evidence / evidence.sum())


def test_a_negative_weight_is_an_error_at_its_line():
    with pytest.raises(RunError, match=r"test_own_updates.py:\d+: .*not below 0"):
        run(config({"type": "tempered", "power": -1}, runs=2), compiled=False)


def test_the_stream_differs_by_run_and_is_saved():
    steps = [trace(config("skipping", environment=[1, 1]), run=n, compiled=False) for n in (0, 1)]
    learnt = [(one.alpha_0 + one.alpha_1).diff() > 0 for one in steps]
    assert 0.2 < learnt[0].mean() < 0.8
    assert not learnt[0].equals(learnt[1])
    agent = make_agent("skipping", 2, seed=3)
    again = load_agent(agent.to_json())
    for one in (agent, again):
        one.update_many([0] * 40, [1] * 40)
    assert 5 < agent.posteriors[0].alpha == again.posteriors[0].alpha < 35


def test_a_constructor_that_draws_does_so_for_each_run_and_task():
    study = config("loyal", environment=[1, 0], horizon=1, runs=40, tasks=2)
    regret = run(study).runs.regret
    assert set(regret) == {0, 1, 2}
    assert regret.equals(run(study, compiled=False, workers=1).runs.regret)
    assert trace(study, run=7).regret.sum() == regret[7]


@pytest.mark.parametrize(
    "agent", ["tempered", "selecting", {"type": "selecting", "method": "draw"}]
)
def test_a_trace_shows_the_draws_however_the_agent_chooses(agent):
    steps = trace(config(agent, horizon=20), compiled=False)
    draws = steps.filter(regex=r"^draw_\d$").to_numpy()
    assert ((draws > 0) & (draws < 1)).all()
    assert draws.argmax(axis=1).tolist() == steps.arm.tolist()
