import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import integrate, stats

from bandit_sim import make_agent, posterior, run
from tests.helpers import SIGMAS, config, refusal, sigmas

REWARDS = [[1.0, 4.0, 2.5, -1.0, 3.0], [1.1, 0.9, 1.4, 1.2]]
WORLD = {"type": "gaussian", "means": [1, 0], "sd": [3, 0.3]}


def test_the_reference_prior_gives_the_classical_interval():
    log = {"arm": [0] * 5 + [1] * 4, "r": REWARDS[0] + REWARDS[1]}
    table = posterior(log, arm="arm", reward="r")
    one, other = (stats.t(len(own) - 1, np.mean(own), stats.sem(own)) for own in REWARDS)
    assert (table.low[0], table.high[0]) == approx(one.interval(0.95))
    probability = integrate.quad(lambda x: other.pdf(x) * one.sf(x), -np.inf, np.inf)[0]
    assert table.prob_best[0] == approx(probability, abs=1e-6)
    agent = make_agent(
        {"type": "thompson", "posterior": "student", "prior": "jeffreys"}, 1, sd=1, seed=0
    )
    for reward in REWARDS[0]:
        agent.update(0, reward)
    assert agent.posteriors[0].args == approx((5, 1.9, np.std(REWARDS[0]) / np.sqrt(5)))


@pytest.mark.parametrize(("prior", "a"), [("uniform", -0.5), ("jeffreys", 0.5)])
@pytest.mark.slow
def test_regret_agrees_with_numpy(prior, a):
    rng, runs, first = np.random.default_rng(0), 20_000, 3 - int(2 * a)
    n, total, squares = np.zeros((3, runs, 2))
    for step in range(30):
        arm = np.full(runs, step % 2)
        if step >= 2 * first:
            degrees = n + 2 * a - 1
            scale = np.sqrt((squares - total**2 / n) / (n * degrees))
            arm = (total / n + scale * rng.standard_t(degrees)).argmax(1)
        reward = rng.normal(1 - arm, np.array(WORLD["sd"])[arm])
        for sums, power in ((n, 0), (total, 1), (squares, 2)):
            sums[np.arange(runs), arm] += reward**power
    agent = {"type": "thompson", "posterior": "student", "prior": prior}
    assert (
        sigmas(run(config(agent, environment=WORLD, horizon=30, runs=runs)).runs.regret, n[:, 1])
        < SIGMAS
    )


def test_a_normal_posterior_knows_each_arms_sd():
    results = run(config("uniform", environment=WORLD, runs=300, horizon=20), compiled=False)
    assert sigmas(results.runs.coverage, 0.9) < SIGMAS
    assert "one for each arm" in refusal(config(environment=WORLD | {"sd": [1, 2, 3]}))
    assert "sd[1]: must be at least" in refusal(config(environment=WORLD | {"sd": [1, -2]}))
