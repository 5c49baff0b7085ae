"""`truth: posterior`. All the tables here are made up."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import special, stats

from bandit_sim import run
from bandit_sim.engine.arena import constant, copy_parts
from bandit_sim.engine.streams import Stream
from bandit_sim.environments import denoised
from bandit_sim.environments.drawn import FixedProbabilities
from bandit_sim.environments.table_truth import Noise
from bandit_sim.posteriors.priors import of_tables
from bandit_sim.studies.config.describe import truth_note
from tests.helpers import SIGMAS, by_agent, config, job_of, real_data, refusal, sigmas

TABLE = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n"}
GROUPED = TABLE | {"group": "test"}


def save(successes, trials, tests=0):
    pd.DataFrame({"s": np.ravel(successes), "n": trials, "test": tests}).to_csv("t.csv")


def save_tests(seed, tests, trials, means, strength, arms=4):
    """Gives the true rates and the successes, by test and arm."""
    rng = np.random.default_rng(seed)
    m = rng.beta(*means, (tests, 1)) * np.ones(arms)
    rates = m if strength == np.inf else rng.beta(strength * m, strength * (1 - m))
    save(successes := rng.binomial(trials, rates), trials, np.repeat(range(tests), arms))
    return rates, successes


def bandit_of(world):
    return job_of(config(environment=world)).scenario.bandit


def draws(probabilities, count=1500):
    """By draw, arm and outcome."""
    own, rng, found = copy_parts(probabilities), Stream.seeded(), []
    with np.errstate(all="ignore"):
        for _ in range(count):
            own.draw(rng)
            found.append(own.table.copy())
    return np.array(found)


def rates_of(world, count=1500):
    return draws(bandit_of(world).environment.probabilities, count)[..., 1]


@pytest.mark.parametrize("world", [TABLE, GROUPED], ids=["alone", "grouped"])
@pytest.mark.parametrize(("prior", "a", "b"), [("uniform", 1, 1), ([2, 30], 2, 30)])
def test_arms_follow_their_posteriors(world, prior, a, b):
    save([3, 0, 0], [10, 5, 0])
    rates = rates_of(world | {"prior": prior})
    for arm, (s, n) in enumerate([(3, 10), (0, 5), (0, 0)]):
        assert stats.kstest(rates[:, arm], stats.beta(a + s, b + n - s).cdf).pvalue > 1e-4


@pytest.mark.parametrize("shared", ["none", "arms"])
def test_a_mixtures_components_are_weighed_by_the_counts(shared):
    save([1, 0], [1, 2])
    prior = {"mixture": [[2e5, 8e5], [7e5, 3e5]], "weights": [0.3, 0.7], "shared": shared}
    is_high = rates_of(TABLE | {"prior": prior}) > 0.5
    likelihoods = np.array([[0.2, 0.7], [0.8**2, 0.3**2]])
    weights = (likelihoods.prod(axis=0) if shared == "arms" else likelihoods) * [0.3, 0.7]
    probabilities = np.broadcast_to(weights[..., 1] / weights.sum(axis=-1), 2)
    assert max(sigmas(is_high[:, arm], probabilities[arm]) for arm in (0, 1)) < SIGMAS
    assert (is_high[:, 0] == is_high[:, 1]).all() == (shared == "arms")


@pytest.mark.parametrize("steps", [None, 1], ids=["as it is", "with one step"])
def test_two_levels_agree_with_quadrature(steps, monkeypatch):
    """The counts are skewed, so that the start is poor. The last arm has no trials."""
    if steps:
        monkeypatch.setattr(denoised, "_METROPOLIS_STEPS", steps)
    successes, trials = np.array([0, 1, 150, 0]), np.array([400, 300, 200, 0])
    m = (np.arange(20_000)[:, None] + 0.5) / 20_000
    logs = stats.betabinom.logpmf(successes, trials, 8 * m, 8 * (1 - m)).sum(axis=1)
    weights = special.softmax(logs + stats.beta.logpdf(m[:, 0], 2, 6))
    counts = FixedProbabilities(constant(np.column_stack([trials - successes, successes]) * 1.0))
    rates = draws(
        denoised.UnderTwoLevels.create(counts, np.array([6.0, 2.0]), np.array([8.0])), 600
    )[..., 1]
    expected = weights @ ((8 * m + successes) / (8 + trials))
    assert (max(map(sigmas, rates.T, expected)) < SIGMAS) == (steps is None)


def test_the_spread_within_tests_is_the_true_one_and_not_the_observed():
    rates, successes = save_tests(0, 600, 300, (5, 45), 300)
    drawn, true = rates_of(GROUPED, 500).var(axis=1), rates.var(axis=1)
    assert sigmas(drawn, true) < SIGMAS < sigmas((successes / 300).var(axis=1), true)
    verdict = run(config("uniform", environment=GROUPED | {"truth": "observed"})).verdict
    noise = int(re.search(r"about (\d+)% of the variance between its arms is noise", verdict)[1])
    assert noise == approx(100 * (1 - true.mean() / (successes / 300).var(axis=1).mean()), abs=4)
    assert "Remove `truth: observed`" in verdict


def test_the_noise_of_large_counts_asks_for_no_remedy():
    save([1e5, 2e5, 3e5], 1e6)
    assert truth_note(bandit_of(TABLE | {"truth": "observed"})).endswith(
        "between its arms is noise."
    )


@pytest.mark.parametrize("trials", [3, 3000])
def test_equal_arms_seldom_pass_for_different(trials):
    rng, tests, values = np.random.default_rng(0), np.repeat(range(50), 4), np.array([1, 2, 5.0])
    tables = (rng.multinomial(trials, rng.dirichlet([9, 3, 1], 50)[tests]) for _ in range(500))
    found = [Noise.of(1.0 * counts, tests, values) for counts in tables]
    assert sum(not one.arms_look_alike for one in found) <= 12  # 5 are expected
    assert np.mean([one.share for one in found]) > 0.9


@pytest.mark.parametrize("trials", [10, 1000])
def test_two_levels_of_ratings_are_recovered(trials):
    rng, tests = np.random.default_rng(0), np.repeat(range(800), 4)
    gammas = rng.gamma(30 * rng.dirichlet([10, 6, 4], 800)[tests])
    counts = rng.multinomial(trials, gammas / gammas.sum(axis=1, keepdims=True))
    fit = of_tables.learn_prior(1.0 * counts, tests)
    assert fit.strength == approx(30, rel=0.2)
    assert fit.means == approx([10, 6, 4], rel=0.2)


@pytest.mark.parametrize("values", [[0, 1], [1, 2, 5]])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_log_of_events_is_its_table_of_counts(values, grouped):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(30, rng.dirichlet([2] * len(values), 12))
    table = pd.DataFrame(counts, columns=values).assign(test=np.repeat([*"wxyz"], 3))
    table["ad"] = np.arange(12) % (3 if grouped else 12)
    table.to_csv("t.csv", index=False)
    events = table.melt(["test", "ad"], var_name="paid")
    events.loc[events.index.repeat(events.value)].sort_values("test").to_csv("log.csv")
    common = {"type": "table", "truth": "posterior", "group": "test" if grouped else None}
    columns = {"counts": values} if len(values) > 2 else {"successes": "1", "failures": "0"}
    one, other = (
        run(config(environment=common | keys, runs=5), compiled=False)
        for keys in (
            {"file": "t.csv", **columns},
            {"file": "log.csv", "arm": "ad", "reward": "paid"},
        )
    )
    assert one.runs.equals(other.runs)
    assert one.verdict == other.verdict
    assert ("the arms of a test share" in one.verdict) == grouped


def test_a_rating_that_nobody_gave_is_rare():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.multinomial(40, rng.dirichlet([2, 2, 2], 20)), columns=[1, 2, 4])
    table.assign(**{"3": 0, "test": np.arange(20) // 4}).to_csv("t.csv")
    world = {"type": "table", "file": "t.csv", "counts": [1, 2, 3, 4], "truth": "posterior"}
    for group in (None, "test"):
        found = draws(bandit_of(world | {"group": group}).environment.probabilities, 20)
        assert found[..., 2].mean() < 0.002
        assert found[..., [0, 1, 3]].all()


def test_the_verdict_names_the_prior_that_is_used():
    rng = np.random.default_rng(0)
    save(successes := rng.binomial(50, rng.beta(3, 9, 300)), 50)
    verdict = run(config("uniform", environment=TABLE)).verdict
    strength = float(re.search(r"its arms share, worth about (\S+) trials", verdict)[1])
    assert strength == approx(12, rel=0.25)
    shrunk = (strength * successes.mean() / 50 + successes) / (strength + 50)
    assert np.abs(rates_of(TABLE, 10).mean(axis=0) - shrunk).mean() < 0.02
    assert "under the prior Beta(2, 5)" in truth_note(bandit_of(TABLE | {"prior": [2, 5]}))


def test_arms_keep_their_names_and_exact_evaluation_agrees():
    save([1, 4, 2], [9, 6, 4], ["low", "high", "middle"])
    study = config(
        environment=TABLE | {"label": "test", "prior": "uniform"}, horizon=8, runs=20_000
    )
    simulated, exact = run(study), run(study | {"method": "exact"})
    assert simulated.arms.label.tolist() == ["low", "high", "middle"]
    assert simulated.arms.true_mean.tolist() == approx([2 / 11, 5 / 8, 3 / 6], abs=0.006)
    assert sigmas(simulated.runs.regret, exact.summary.regret_mean[0]) < SIGMAS
    assert exact.arms.true_mean.tolist() == approx([2 / 11, 5 / 8, 3 / 6])
    assert sigmas(simulated.runs.reward, exact.summary.reward_mean[0]) < SIGMAS


@pytest.mark.parametrize("keys", [{}, {"group": "test"}, {"group": "test", "prior": [0.5, 9]}])
def test_no_gap_passes_its_bound(keys):
    save_tests(0, 5, 2000, (2, 20), 100)
    widest = np.ptp(rates_of(TABLE | keys, 300), axis=1).max()
    assert widest < bandit_of(TABLE | keys).bounds.gap.gap < 3 * widest


def test_what_is_refused():
    save([1, 2], 5)
    mixture = {"mixture": [[1, 3], [3, 1]]}
    for world, agent, words in [
        ({"truth": "observed", "prior": [1, 1]}, {}, "`prior` goes with `truth: posterior`"),
        ({"prior": mixture | {"shared": "tasks"}}, {}, "use `arms`"),
        ({"prior": mixture}, {"prior": "oracle"}, "cannot go with `truth: posterior`"),
        ({"prior": {"per_arm": [[1, 1]] * 3}}, {}, "environment.prior.per_arm: has 3 priors"),
    ]:
        assert words in refusal(config({"type": "thompson"} | agent, environment=TABLE | world))


@pytest.mark.slow
def test_no_gain_is_claimed_where_no_arm_is_better():
    study = config("uniform", "thompson", environment=GROUPED, horizon=10_000, runs=2000)
    claims = 0
    for seed in range(60):
        save_tests(seed, 20, 3000, (3, 150), np.inf)
        # A table that passes for one of equal arms gets no verdict, however many runs it has.
        if "cannot tell its own arms apart" not in run(study, runs=2).verdict:
            claims += "confidence" in run(study, seed=seed).verdict
    assert claims <= 3
    assert "% more" in run(study | {"environment": GROUPED | {"truth": "observed"}}).verdict


def gains_without_a_model(successes, trials, horizon, repeats):
    """Jeffreys' Thompson sampling is paid each arm's logged rewards, without replacement. Up to the
    arm's number of trials, those have the distribution of fresh ones. Gives a mean for each
    test."""
    rng, shape = np.random.default_rng(0), successes.shape
    successes, trials = (
        np.tile(np.broadcast_to(one, shape), (repeats, 1)) for one in (successes, trials)
    )
    rows, (wins, pulls) = np.arange(len(successes)), np.zeros((2, *successes.shape))
    for _ in range(horizon):
        at = rows, rng.beta(wins + 0.5, pulls - wins + 0.5).argmax(axis=1)
        wins[at] += rng.random(len(rows)) * (trials[at] - pulls[at]) < successes[at] - wins[at]
        pulls[at] += 1
    gains = wins.sum(axis=1) - horizon * (successes / trials).mean(axis=1)
    return gains.reshape(repeats, -1).mean(axis=0)


def gains_in(world, horizon, runs):
    agents = "uniform", {"type": "thompson", "prior": "jeffreys"}
    even, jeffreys = by_agent(run(config(*agents, environment=world, horizon=horizon, runs=runs)))
    return even - jeffreys


@pytest.mark.slow
def test_the_gain_agrees_with_an_estimate_that_needs_no_model():
    _, successes = save_tests(0, 2000, 200, (10, 40), 60)
    unbiased = gains_without_a_model(successes, 200, 200, 10)
    assert sigmas(gains_in(GROUPED, 200, 20_000), unbiased) < SIGMAS
    assert sigmas(gains_in(GROUPED | {"truth": "observed"}, 200, 20_000), unbiased) > SIGMAS


@pytest.mark.slow
def test_so_it_does_on_upworthy():
    rows = pd.read_csv(real_data("upworthy_exploratory_counts.csv")).groupby("test_id")
    rows = rows.filter(lambda test: len(test) == 4 and test.impressions.min() >= 3000)
    rows = rows.sort_values("test_id", kind="stable")
    save(rows.clicks, rows.impressions, rows.test_id)
    counts = (rows[name].to_numpy().reshape(-1, 4) for name in ("clicks", "impressions"))
    unbiased = gains_without_a_model(*counts, 3000, 10)
    found = gains_in(GROUPED, 3000, 40_000)
    assert sigmas(found, unbiased) < SIGMAS
    assert gains_in(GROUPED | {"truth": "observed"}, 3000, 40_000).mean() > 1.2 * found.mean()


def test_a_table_that_cannot_tell_its_arms_apart_gets_no_verdict():
    """These rows differ a little more than chance would make them, so the fit is finite."""
    save([43, 57] * 6, 100)
    study = config("uniform", "thompson", environment=TABLE, runs=2)
    results = run(study, compiled=False)
    assert results.summary.regret_mean.all()
    assert results.verdict.startswith("No verdict: the table cannot tell")
    for keys in ({"prior": [9, 9]}, {"prices": [*range(1, 13)]}):
        assert (
            "No verdict" not in run(study | {"environment": TABLE | keys}, compiled=False).verdict
        )
