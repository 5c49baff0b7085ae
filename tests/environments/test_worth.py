"""Each worth against a NumPy simulation that shares no code with the product."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import run
from bandit_sim.agents import AGENTS
from bandit_sim.report.page import page
from tests.helpers import SIGMAS, by_agent, config, cvar, refusal, sigmas, write

RUNS, HORIZON = 6000, 60
RATES, PRICES = np.array([0.5, 0.3, 0.1]), np.array([2.0, 5.0, 9.0])
STARS = np.array([[0.15, 0.05, 0.8], [0.03, 0.77, 0.2], [0.3, 0.3, 0.4]])
VALUES = np.array([1, 3, 5])
PRICED = {"type": "bernoulli", "means": [*RATES], "prices": [*PRICES]}
RATED = {"type": "categorical", "values": [*VALUES], "probabilities": STARS, "cvar": 0.2}


def thompson(truth, prior, merit):
    """Regret by run. `merit` takes probabilities by arm and outcome."""
    rng, rows = np.random.default_rng(1), np.arange(RUNS)
    counts, regret = np.tile(np.array(prior, float), (RUNS, len(truth), 1)), np.zeros(RUNS)
    for _ in range(HORIZON):
        draws = rng.gamma(counts)
        merits = merit(draws / draws.sum(axis=-1, keepdims=True))
        arm = (merits + 1e-9 * rng.random(merits.shape)).argmax(axis=1)
        counts[rows, arm, rng.multinomial(1, truth[arm]).argmax(axis=1)] += 1
        regret += merit(truth).max() - merit(truth)[arm]
    return regret


@pytest.mark.parametrize(("best", "sign"), [("highest", 1), ("lowest", -1)])
@pytest.mark.parametrize("worth", ["mean", "prices", "cvar"])
@pytest.mark.slow
def test_regret_agrees_with_numpy(worth, best, sign):
    rates = np.column_stack([RATES, 1 - RATES])
    values = VALUES[::sign]
    rated = RATED | {"values": values}
    environment, prior, truth, merit = {
        "mean": (PRICED | {"prices": None}, [1, 6], rates, lambda p: sign * p[..., 0]),
        "prices": (PRICED, [1, 6], rates, lambda p: sign * PRICES * p[..., 0]),
        "cvar": (rated, [0.5, 1, 3], STARS, lambda p: cvar(p, sign * values, 0.2)),
    }[worth]
    agent = {"type": "thompson", "prior": prior, "sampler": "direct"}
    experiment = config(agent, environment=environment | {"best": best}, horizon=HORIZON, runs=RUNS)
    (regret,) = by_agent(run(experiment))
    assert sigmas(regret, thompson(truth, prior, merit)) < SIGMAS
    wrong_priors = prior[::-1], np.multiply(prior, 8)
    assert max(sigmas(regret, thompson(truth, one, merit)) for one in wrong_priors) > SIGMAS


@pytest.mark.parametrize("kind", AGENTS)
def test_lowest_is_the_mirrored_problem(kind):
    """Arms that always pay the same make the two problems alike pull for pull."""

    def summary(means, prior, best):
        agent = {"type": kind} | ({"prior": prior} if "prior" in AGENTS[kind].model_fields else {})
        environment = {"type": "bernoulli", "means": means, "best": best}
        experiment = config(agent, environment=environment, horizon=12, runs=4)
        return run(experiment, compiled=False).summary.iloc[0]

    low, high = summary([1, 0, 1], [9, 1], "lowest"), summary([0, 1, 0], [1, 9], "highest")
    alike = ["regret_mean", "stuck_rate", "simple_regret_mean", "coverage_mean"]
    assert low[alike].tolist() == approx(high[alike].tolist(), nan_ok=True)
    assert (low.reward_mean, low.bias_mean) == approx(
        (12 - high.reward_mean, -high.bias_mean), nan_ok=True
    )


def test_lowest_serves_normal_posteriors_and_changing_arms():
    def regret(environment, *agents):
        return by_agent(run(config(*agents, environment=environment, runs=300), compiled=False))[0]

    normal = {"type": "gaussian", "means": [3, 4], "best": "lowest"}
    low = regret(normal, {"type": "thompson", "prior": {"mean": 6, "sd": 1}})
    mirrored = {"type": "gaussian", "means": [-3, -4]}
    assert sigmas(low, regret(mirrored, {"type": "thompson", "prior": "Normal(-6, 1)"})) < SIGMAS
    changing = {"type": "abrupt", "means": [[0, 1], [1, 0]], "changes": 20, "best": "lowest"}
    assert regret(changing, {"type": "explore_then_commit", "pulls": 1}) == approx(1 + 30)


@pytest.mark.parametrize(("environment", "best"), [(PRICED, 1), (RATED, 1)])
@pytest.mark.slow
def test_a_stopping_rule_follows_the_worth(environment, best):
    stop = {"prob_best": 0.95, "every": 300}
    results = run(config("uniform", environment=environment, stop=stop, horizon=3000, runs=60))
    assert results.arms.worth.argmax() == best != results.arms.true_mean.argmax()
    assert results.arms.final_share[best] > 0.9
    assert results.summary.stop_rate[0] > 0.9
    assert results.summary.wrong_rate[0] < 0.1
    assert "An arm is worth" in page(results._study, {}, {})


def test_agents_without_a_posterior_see_revenue():
    results = run(config("kl_ucb", environment=PRICED, horizon=3000))
    pulls = results.arms.pulls_mean
    assert pulls.argmax() == 1
    assert sigmas(results.runs.reward, pulls @ (RATES * PRICES)) < SIGMAS


@pytest.mark.parametrize("kind", ["table", "replay"])
@pytest.mark.slow
def test_prices_from_a_column(kind):
    write("t.csv", "a,sold,cost\n" + "x,1,$2\nx,0,$2\nx,1,$2\ny,1,$9\ny,0,$9\ny,0,$9\n" * 300)
    source = {"type": kind, "file": "t.csv", "arm": "a", "reward": "sold", "price": "cost"}
    source |= {"truth": "observed"} if kind == "table" else {}
    for best, arm, verb in (("highest", 1, "more"), ("lowest", 0, "less")):
        environment = source | {"best": best}
        results = run(config("uniform", "thompson", environment=environment, horizon=300, runs=200))
        assert results.arms.worth[:2].tolist() == approx([4 / 3, 3])
        assert results.arms.pulls_mean[2:].argmax() == arm
        assert results.verdict.startswith("thompson wins")
        assert (
            f"% {verb} reward" if kind == "table" else ["lower", "higher"][arm]
        ) in results.verdict


@pytest.mark.parametrize(
    ("agent", "environment", "words"),
    [
        ("ucb1", RATED, "`cvar` cannot go with `ucb1`, since it needs an agent that chooses by a"),
        ({"type": "greedy", "estimate": "mle"}, RATED, "cannot go with `estimate: mle`"),
        ({"type": "thompson", "posterior": "beta"}, RATED, "other than the rewards' own"),
        ({"type": "thompson", "posterior": "normal"}, RATED, "cannot go with a Normal posterior"),
        ("gittins", PRICED, "`gittins` cannot go with `prices`"),
        ("thompson", PRICED | {"prices": [1, 2]}, "has 2 prices for 3 arms"),
        ("thompson", PRICED | {"prices": None, "cvar": 0.1}, "needs rewards with listed values"),
        ("thompson", RATED | {"prices": [1, 2, 3]}, "it needs rewards of 0 or 1"),
    ],
)
def test_refusals(agent, environment, words):
    assert words in refusal(config(agent, environment=environment))
