"""Thompson sampling that draws ahead in vector lanes has the direct sampler's distribution."""

import numpy as np
import pytest
from scipy import stats

from bandit_sim import run
from bandit_sim.agents.lazy import LazyThompson, ahead
from bandit_sim.agents.lazy.ahead import AheadThenLazy, DrawsAhead
from bandit_sim.base.arrays import ALPHA, BETA
from bandit_sim.engine import lanes
from bandit_sim.engine.compiler import native
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.beta import BetaArms
from tests.helpers import agent_of, by_agent, config, job_of, sigmas


def test_the_exponentials_and_normals_are_within_their_stated_error():
    high = np.arange(-(2**23), 2**23, 7, dtype=np.int32)
    bits, levels = high << 8, ((high & 0xFFFFFF) + 0.5) / 2**24
    assert np.abs(np.exp(-lanes.exponential(bits).astype(float)) - levels).max() < 3e-7
    others = np.random.default_rng(0).permutation(bits)
    radius = np.sqrt(2 * lanes.exponential(bits).astype(float))
    angle = (others >> 8) * 2 * np.pi / 2**24
    for found, wave in zip(lanes.two_normals(bits, others), (np.sin, np.cos), strict=True):
        assert np.abs(stats.norm.cdf(found) - stats.norm.cdf(radius * wave(angle))).max() < 1e-6


def last_draws(agent, prior, rng, rewards, found):
    """Make a window's choices, with these rewards of arm 0, and keep the last step's Gammas."""
    for row in range(len(found)):
        for outcome in range(2):
            agent.add(0, 1.0 * outcome, prior[outcome] - agent.posterior.state[0, outcome])
        agent.select(rng)
        for reward in rewards:
            agent.update(0, reward)
            agent.select(rng)
        cell = (agent.used.steps - 1) * agent.posterior.arms()
        found[row, 0], found[row, 1] = agent.gammas[0, cell], agent.gammas[1, cell]
        found[row, 2] = agent.odds[cell]


def least_p_value(alpha, beta, rewards, draws, call=native):
    prior, found = np.zeros(2), np.zeros((draws, 3))
    prior[[ALPHA, BETA]] = alpha, beta
    agent = DrawsAhead.create(BetaArms(np.tile(prior, (4, 1))))
    with np.errstate(all="ignore"):
        call(last_draws, agent, prior, Stream.seeded(1), np.array(rewards, float), found)
    alpha, beta = alpha + sum(rewards), beta + len(rewards) - sum(rewards)
    odds = found[:, 2] if alpha <= beta else 1 / found[:, 2]
    levels = [
        stats.gamma.cdf(found[:, ALPHA], alpha),
        stats.gamma.cdf(found[:, BETA], beta),
        stats.beta.cdf(odds / (1 + odds), *sorted([alpha, beta])),
    ]
    tests = [stats.kstest(one, "uniform") for one in levels]
    tests += [stats.pearsonr(*levels[:2]), stats.pearsonr(levels[2][1:], levels[2][:-1])]
    return min(one.pvalue for one in tests)


@pytest.mark.parametrize("rewards", [[], [1], [0, 1, 1, 0, 1, 0, 0], [1] * 11])
@pytest.mark.parametrize("prior", [(1, 1), (0.1, 0.5), (0.9, 1.2), (2, 3000), (1e12, 3e12)])
def test_draws_that_were_made_before_some_rewards_have_the_posterior(prior, rewards):
    assert least_p_value(*prior, rewards, 50_000) > 1e-5


@pytest.mark.parametrize(
    ("owner", "name", "planted", "prior", "rewards"),
    [
        (ahead, "gamma_accepts", lambda d, w, u: True, (1, 1), []),
        (ahead, "exponential", lambda bits: 0.8 * lanes.exponential(bits), (1, 1), [1, 1, 1]),
        (DrawsAhead, "_shrink", lambda *_: None, (0.9, 1), []),
    ],
)
def test_a_planted_bias_is_rejected(monkeypatch, owner, name, planted, prior, rewards):
    def plainly(function, *arguments):
        return function(*arguments)

    monkeypatch.setattr(owner, name, planted)
    assert (
        not least_p_value(*prior, rewards, 8000 if name == "gamma_accepts" else 2000, plainly)
        > 1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("means", "prior", "horizon", "keys"),
    [
        ([0.2] + [0.1] * 9, "uniform", 300, {}),
        ([0.9, 0.5, 0.3, 0.1], "uniform", 600, {}),  # the lazy sampler soon takes over
        ([0.01, 0.001, 0.002, 0.003], "jeffreys", 600, {}),
        ([0.5, 0.4, 0.3, 0.2], [0.1, 0.1], 200, {}),
        ([0.5, 0.4, 0.3, 0.2], [1e9, 1e9], 100, {}),
        ([0.3] * 5, "uniform", 400, {}),
        ([0.5, 0.4, 0.3, 0.2], "uniform", 400, {"feedback": {"batch": 50}}),
        ([0.5, 0.4, 0.3, 0.2], "uniform", 200, {"feedback": {"batch": 3, "delay": 7}}),
    ],
)
def test_runs_agree_with_the_direct_sampler(means, prior, horizon, keys):
    agents = [{"type": "thompson", "prior": prior, "sampler": one} for one in ("lazy", "direct")]
    study = config(*agents, environment=means, horizon=horizon, runs=10_000, **keys)
    assert isinstance(agent_of(job_of(study)), AheadThenLazy)
    results = run(study)
    for column in ("regret", "bias") if np.ptp(means) else ("bias", "coverage"):
        assert sigmas(*by_agent(results, column)) < 4


@pytest.mark.parametrize(
    ("means", "is_over"), [([0.9, 0.1, 0.1, 0.1, 0.1], True), ([0.3] * 8, False)]
)
def test_the_lazy_sampler_takes_over_once_few_arms_contend(means, is_over):
    agent, rng = agent_of(job_of(config(environment=means))), Stream.seeded()
    with np.errstate(all="ignore"):
        for _ in range(400):
            arm = agent.select(rng)
            agent.update(arm, rng.bernoulli(means[arm]))
    assert agent.contest.is_over == is_over
    assert agent.lazy.state.step == 400 * is_over


def test_a_tiny_prior_keeps_to_the_lazy_sampler():
    study = config({"type": "thompson", "prior": [0.01, 1]}, environment=[0.3] * 5)
    assert isinstance(agent_of(job_of(study)), LazyThompson)
