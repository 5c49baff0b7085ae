"""A table with no option given. All are made up, but for the public data."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import special, stats

from bandit_sim import run, trace, tune
from bandit_sim.environments.table_truth import Noise
from tests.environments.test_denoised import bandit_of, gains_without_a_model, rates_of, save
from tests.helpers import SIGMAS, by_agent, config, real_data, refusal, sigmas

TABLE = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n"}
LOG = {"type": "table", "file": "t.csv", "arm": "arm", "reward": "paid"}
NO_VERDICT = "No verdict: the table cannot tell its own arms apart"


def by_quadrature(successes, trials):
    """Each arm's posterior mean and sd, from a grid over the shared prior's mean and strength."""
    m = special.expit(np.linspace(-9, 9, 900))[:, None, None]
    strength = np.geomspace(0.01, 1e9, 120)[:, None]
    shares = (strength + 1) / (strength + trials)
    centre = (0.5 + shares @ successes[:, None]) / (1 + shares @ trials[:, None])
    spread = 4 / np.sqrt(strength * centre * (1 - centre))
    logs = stats.betabinom.logpmf(successes, trials, strength * m, strength * (1 - m))
    prior = np.log(np.sqrt(m * (1 - m)) * spread / (1 + spread**2))
    weights = special.softmax(logs.sum(axis=-1, keepdims=True) + prior)
    arms = stats.beta(strength * m + successes, strength * (1 - m) + trials - successes)
    means, squares = ((weights * one).sum(axis=(0, 1)) for one in (arms.mean(), arms.moment(2)))
    return means, np.sqrt(squares - means**2)


@pytest.mark.parametrize(
    ("successes", "trials"),
    [
        ([148, 229, 153, 3], [5000, 5000, 5000, 30]),
        ([60, 55, 70, 58], [2000] * 4),
        ([40, 60, 100, 180, 0], [2000] * 4 + [0]),
        ([1, 9], [10, 10]),
    ],
)
def test_the_truth_is_the_posterior_under_a_prior_that_the_arms_share(successes, trials):
    save(successes, trials)
    rates, (means, sds) = rates_of(TABLE, 500), by_quadrature(*np.array([successes, trials]))
    assert max(map(sigmas, rates.T, means)) < SIGMAS
    tried = np.array(trials) > 0
    assert max(map(sigmas, (rates - means).T[tried] ** 2, sds[tried] ** 2)) < SIGMAS


@pytest.mark.slow
def test_an_arm_with_no_trials_is_narrower_than_its_posterior_by_what_the_manual_says():
    table = [40, 60, 100, 180, 0], [2000] * 4 + [0]
    save(*table)
    assert 0.8 < rates_of(TABLE, 8000)[:, -1].std() / by_quadrature(*np.array(table))[1][-1] < 1


def test_a_newcomer_is_much_like_the_others_at_any_number_of_arms():
    found = []
    for arms in (4, 9, 10, 11):
        save([*np.resize([148, 229, 153], arms - 1), 3], [5000] * (arms - 1) + [30])
        found.append(run(config("uniform", environment=TABLE, runs=2000)).arms.true_mean.iloc[-1])
    assert found[0] == approx(0.047, abs=0.003)
    assert np.ptp(found[1:]) < 0.002


@pytest.mark.parametrize(
    ("successes", "trials", "means"),
    [
        ([0] * 12, 20, [0] * 12),
        ([0, 20] * 3, 20, [0, 1] * 3),
        ([5] * 2, 20, [0.25] * 2),
        ([0, 0], 0, [0.5] * 2),
        ([7], 10, [0.7]),
        ([1e13, 2e13], 1e15, [0.01, 0.02]),
    ],
)
@pytest.mark.parametrize("tests", [1, 2])
def test_tables_that_have_no_best_fit_have_a_truth(successes, trials, means, tests):
    save(successes * tests, trials, np.repeat(range(tests), len(successes)))
    world = TABLE | {"group": "test"}
    assert rates_of(world, 150).mean(axis=0) == approx(means, abs=0.01 if trials == 1e15 else 0.1)
    agent = {"type": "thompson", "prior": "environment"}
    assert run(config(agent, environment=world, runs=2), compiled=False).finished


@pytest.mark.parametrize("arms", [2, 4, 20])
def test_a_table_that_cannot_tell_its_arms_apart_claims_no_gain(arms):
    save(np.random.default_rng(0).binomial(200, [0.05] * arms), 200)
    study = config("uniform", "thompson", environment=TABLE, horizon=3000, runs=300)
    assert run(study).verdict.startswith(NO_VERDICT)
    assert "more" not in run(study).verdict


def test_nor_does_a_search_or_a_sweep_claim_one():
    save([11, 8, 5, 13], 200)
    search = {"search": {"agents.0.prior.strength": {"low": 1, "high": 99}}, "budget": 400}
    agent = {"type": "thompson", "prior": {"mean": 0.05, "strength": 2}}
    assert tune(config(agent, environment=TABLE, tune=search)).verdict.startswith(NO_VERDICT)
    swept = config("uniform", "thompson", environment=TABLE, sweep={"horizon": [50, 500]})
    assert run(swept).verdict.startswith(NO_VERDICT)


def test_it_is_what_arms_are_worth_that_must_differ():
    save([200, 100, 50], 2000)
    assert not bandit_of(TABLE).table.arms_look_alike
    assert bandit_of(TABLE | {"prices": [1, 2, 4]}).table.arms_look_alike
    save([100, 100, 100], 2000)
    assert bandit_of(TABLE | {"prices": [3, 3, 3]}).table.arms_look_alike
    assert not bandit_of(TABLE | {"prices": [1, 2, 4]}).table.arms_look_alike
    pd.DataFrame([[100, 0, 100], [20, 160, 20]], columns=[1, 2, 3]).to_csv("t.csv")
    ratings = {"type": "table", "file": "t.csv", "counts": [1, 2, 3]}
    assert bandit_of(ratings).table.arms_look_alike
    assert not bandit_of(ratings | {"cvar": 0.3}).table.arms_look_alike


def test_small_arms_with_rare_outcomes_seldom_pass_for_different():
    rng, trials = np.random.default_rng(0), np.array([5000] * 3 + [3] * 8)
    tables = (np.c_[trials - wins, wins] * 1.0 for wins in rng.binomial(trials, 0.01, (1000, 11)))
    found = [Noise.of(counts, np.zeros(11, int), np.arange(2.0)) for counts in tables]
    assert sum(not one.arms_look_alike for one in found) <= 50


@pytest.mark.parametrize(("horizon", "words"), [(20_000, "Do not count on"), (10**6, "Plan for")])
def test_a_forecast_from_such_a_table_plans_for_the_wait_of_most_runs(horizon, words):
    save([360, 401, 372], [12000, 12050, 11980])
    stop = {"control": 0, "superior": {"prob": 0.975}, "every": 5000}
    world = TABLE | {"warm_start": True}
    keys = {"feedback": {"batch": 5000}, "stop": stop, "horizon": horizon, "runs": 1000}
    results = run(config("uniform", environment=world, **keys))
    wait = np.sort(results.runs.stop_step.fillna(np.inf))[799]
    assert results.summary.false_winner_rate[0] > 0
    assert f"{words} {f'{wait:,.0f} more' if wait <= horizon else 'a decision'}" in results.verdict


def save_orders(rates, events):
    rng, arms = np.random.default_rng(0), np.repeat(range(len(rates)), events)
    paid = (rng.random(len(arms)) < np.take(rates, arms)) * rng.lognormal(4, 0.5, len(arms))
    (log := pd.DataFrame({"arm": arms, "paid": paid.round(2)})).to_csv("t.csv")
    return log.groupby("arm").paid


def test_a_log_of_amounts_keeps_its_means_and_gets_a_normal_posterior():
    paid = save_orders([0.045, 0.045, 0.06], 3000)
    study = config("uniform", "thompson", environment=LOG, horizon=20_000, runs=200)
    results = run(study | {"feedback": {"batch": 1000}})
    assert results.arms.true_mean[:3].tolist() == approx(paid.mean().tolist(), abs=0.12)
    assert results.summary.regret_mean[1] < results.summary.regret_mean[0] / 2
    steps = trace(study, agent="thompson", horizon=200, compiled=False)
    assert set(steps.reward.round(2)) <= set(paid.obj)
    assert steps.sd_0.iloc[-1] == approx(paid.obj.std(ddof=0) / np.sqrt((steps.arm == 0).sum()))
    assert "take none" in refusal(config(environment=LOG | {"prior": "uniform"}))


def test_amounts_are_still_paid_after_a_test_has_ended():
    paid = save_orders([0.5, 0.9], 100)
    study = config("uniform", environment=LOG, stop={"prob_best": 0.9, "looks": [10]})
    later = trace(study, compiled=False).reward[10:]
    assert later.any()
    assert set(later.round(2)) <= set(paid.obj)


def test_small_or_many_arms_of_amounts_lean_on_the_others():
    def true_means():
        return run(config("uniform", environment=LOG, runs=1000)).arms.true_mean

    paid = save_orders([0.05, 0.05, 1, 0], [3000, 3000, 2, 20])
    assert paid.mean()[2] > 30
    assert true_means().between(2, 6).all()
    paid = save_orders([0.05] * 20, 400)
    assert true_means().std() < paid.mean().std() / 2


def test_a_forecast_goes_on_from_a_log_of_amounts():
    paid = save_orders([0.045, 0.06], 1000)
    steps = trace(config("uniform", environment=LOG | {"warm_start": True}), compiled=False)
    idle = 1 - steps.arm[0]
    assert steps[f"posterior_mean_{idle}"][0] == approx(paid.mean()[idle])


def gain(world, horizon, runs, seed=0, **keys):
    study = config("uniform", "thompson", environment=world, horizon=horizon, runs=runs, **keys)
    return np.subtract(*by_agent(run(study, seed=seed))).mean()


@pytest.mark.slow
def test_the_gain_is_small_on_equal_arms_and_right_on_arms_that_differ():
    rng, keys = np.random.default_rng(0), {"horizon": 5000, "feedback": {"batch": 20}}
    equal, apart, means = [], [], [0.02, 0.03, 0.05, 0.09]
    for seed in range(40):
        save(rng.binomial(2000, [0.03] * 4), 2000)
        worlds = TABLE, TABLE | {"truth": "observed"}
        equal.append([gain(world, runs=60, seed=seed, **keys) for world in worlds])
        save(rng.binomial(2000, means), 2000)
        apart.append(gain(TABLE, runs=30, seed=seed, **keys))
    assert np.divide(*np.mean(equal, axis=0)) < 0.75
    assert np.mean(apart) == approx(gain(means, runs=1000, **keys), rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(("arms", "trials", "rate"), [(4, 2000, 0.03), (20, 200, 0.05)])
def test_a_gain_is_seldom_claimed_on_equal_arms(arms, trials, rate):
    """Any table that is not said to be too small counts as a claim."""
    rng, claims = np.random.default_rng(0), 0
    for _ in range(100):
        save(rng.binomial(trials, [rate] * arms), trials)
        study = config("uniform", "thompson", environment=TABLE, runs=2)
        claims += not run(study).verdict.startswith(NO_VERDICT)
    assert claims <= 5


def upworthy_gains(count):
    """By the product, and with no model, for so many of the four-arm tests."""
    rows = pd.read_csv(real_data("upworthy_exploratory_counts.csv")).groupby("test_id")
    rows = rows.filter(lambda test: len(test) == 4 and test.impressions.min() >= 3000)
    rows = rows.sort_values("test_id", kind="stable")[: 4 * count]
    clicks, views = (rows[name].to_numpy().reshape(-1, 4) for name in ("clicks", "impressions"))
    agents, found = ("uniform", {"type": "thompson", "prior": "jeffreys"}), []
    for seed, test in enumerate(zip(clicks, views, strict=True)):
        save(*test)
        results = run(config(*agents, environment=TABLE, horizon=3000, runs=20, seed=seed))
        found.append(np.subtract(*by_agent(results)).mean())
    return np.array(found), gains_without_a_model(clicks, views, 3000, 10)


@pytest.mark.slow
def test_upworthys_tests_each_by_itself_agree_with_an_estimate_that_needs_no_model():
    found, unbiased = upworthy_gains(200)
    assert sigmas(found - unbiased, 0) < SIGMAS
