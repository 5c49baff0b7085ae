import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import make_agent, run, trace, tune
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.differences import Differences, SampledDifferences
from bandit_sim.posteriors.best_arm.quadrature import Panels
from bandit_sim.posteriors.families.beta import BetaArms
from tests.helpers import SIGMAS, by_agent, config, probability_of_best, refusal, sigmas

PRIORS = [[2, 6], [5, 5], [30, 20]]


@pytest.mark.parametrize(
    "arms",
    [[(30, 70), (25, 60), (300, 680)], [(0.5, 3), (2, 9), (1, 1)], [(1e5, 3e5), (3, 7), (9, 20)]],
)
def test_the_probabilities_behind_the_margins(arms):
    beliefs, is_open = BetaArms(np.array(arms, float)[:, ::-1].copy()), Mask.create(3)
    margins, distributions = (
        Differences(beliefs, is_open, Panels.create()),
        [stats.beta(*arm) for arm in arms],
    )
    levels = (np.arange(100_000) + 0.5) / 100_000
    points = [distribution.ppf(levels) for distribution in distributions]
    for margin in (-0.05, 0, 0.1):
        lead = distributions[1].sf(points[0] + margin).mean()
        assert margins.lead(1, 0, margin, None) == approx(lead, abs=1e-5)
        assert margins.lead(0, 1, -margin, None) == approx(1 - lead, abs=1e-5)
    within = sum(
        np.prod(
            [
                distribution.cdf(x + 0.1) - distribution.cdf(x)
                for distribution in distributions
                if distribution is not own
            ],
            axis=0,
        ).mean()
        for own, x in zip(distributions, points, strict=True)
    )
    assert margins.within(0.1, None) == approx(within, abs=2e-5)
    assert margins.at_most_within(0.1, within - 1e-4, None) == approx(within, abs=2e-5)
    assert within - 2e-5 < margins.at_most_within(0.1, 1, None) < 1
    draws = np.random.default_rng(0).beta(*np.transpose(arms), (10**6, 3))
    assert (np.ptp(draws, axis=1) < 0.1).mean() == approx(within, abs=2e-3)
    with np.errstate(over="ignore"):
        assert SampledDifferences(beliefs, is_open).within(0.1, Stream.seeded()) == approx(
            within, abs=0.03
        )


def shares(**settings):
    agent = make_agent({"type": "allocation", "prior": {"per_arm": PRIORS}} | settings, 3, seed=0)
    return [*agent.probabilities().values()]


def test_shares():
    p = probability_of_best(PRIORS)
    assert shares() == approx(p)
    assert shares(power=0.5) == approx(p**0.5 / (p**0.5).sum())
    assert shares(rule="exploration") == approx(p * (1 - p) / (p @ (1 - p)))
    assert shares(rule="equal") == shares(burn_in=1) == approx(shares(floor=1 / 3))
    assert shares(floor=0.1) == approx([0.1, *(0.9 * p[1:] / p[1:].sum())])
    assert shares(floor=0.27) == approx([0.27, 0.27, 0.46])


def test_an_exact_split_is_within_one_pull():
    agent = {"type": "allocation", "prior": {"per_arm": PRIORS}, "split": "exact"}
    stop = {"prob_best": 0.999, "looks": 50}
    results = run(config(agent, feedback={"batch": 50}, stop=stop, runs=30), compiled=False)
    pulls = results.stops.pulls.to_numpy().reshape(30, 3)
    assert (abs(pulls - 50 * probability_of_best(PRIORS)) < 1).all()
    assert results.stops.successes.sum() == results.runs.reward.sum()


@pytest.mark.slow
def test_allocation_and_thompson_have_one_distribution_even_as_arms_are_dropped():
    stop = {"drop_below": 0.1, "every": 20}
    keys = {"feedback": {"batch": 10}, "horizon": 80, "runs": 3000, "stop": stop}
    results = run(config("allocation", "thompson", **keys))
    assert sigmas(*by_agent(results)) < SIGMAS
    assert sigmas(*by_agent(results, "sample_size")) < SIGMAS
    early = results.stops[results.stops.dropped_at == 20]
    assert len(early) > 500
    assert early.pulls.max() < 20


@pytest.mark.parametrize(
    ("means", "stop", "column"),
    [
        ([0, 1], {"control": "usual", "superior": {"margin": 0.5, "prob": 0.9}}, "power"),
        ([1, 1], {"control": 0, "futility": {"margin": 0.2, "prob": 0.9}}, "futility_rate"),
        ([1, 1], {"equivalence": {"margin": 0.2, "prob": 0.9}}, "equivalence_rate"),
        ([1, 1], {"expected_loss": 0.04}, "false_winner_rate"),
    ],
)
def test_each_rule_ends_in_its_own_way(means, stop, column):
    arms = {"type": "bernoulli", "means": means, "names": ["usual", "new"]}
    study = config("uniform", environment=arms, stop=stop | {"looks": [2, 40]}, runs=10)
    row = run(study, compiled=False).summary.iloc[0]
    rates = ["power", "futility_rate", "equivalence_rate", "false_winner_rate"]
    assert row[rates].tolist() == [float(name == column) for name in rates]
    assert (row.sample_size_mean, row[f"{column}_low"]) == approx((40, 0.025**0.1))


def test_a_final_look_waits_for_late_rewards():
    keys = {"environment": [0, 1], "feedback": {"delay": 48}, "runs": 5}
    agents = (
        {"type": "uniform", "stop": {"prob_best": 0.99, "every": 50, "final_look": one}}
        for one in (False, True)
    )
    summary = run(config(*agents, **keys), compiled=False).summary
    assert summary.power.tolist() == [0, 1]
    assert summary.sample_size_mean.tolist() == [50, 50]


@pytest.mark.slow
def test_less_regret_with_less_power_is_not_crowned():
    keys = {"environment": [0.3, 0.3, 0.3, 0.5], "feedback": {"batch": 20}, "horizon": 420}
    stop = {"prob_best": 0.99, "every": 60}
    results = run(config("uniform", "thompson", stop=stop, runs=300, **keys))
    assert results.summary.regret_mean.is_monotonic_decreasing
    assert "No design leads on both counts" in results.verdict
    assert "But thompson's power is" in results.verdict
    assert "wins" not in results.verdict
    assert "power" in str(results).splitlines()[0]
    assert (results.summary.winner_bias_mean > 0).all()


@pytest.mark.slow
def test_a_calibrated_threshold_holds_on_fresh_runs():
    search = {"search": {"stop.prob_best": {"low": 0.8, "high": 0.999}}, "target": 0.05}
    keys = {"environment": [0.3, 0.3], "horizon": 300, "stop": {"prob_best": 0.9, "every": 100}}
    study = config("uniform", runs=8000, **keys, tune=search | {"measure": "false_winner_rate"})
    assert 0.04 < tune(study).summary.false_winner_rate[0] < 0.06


@pytest.mark.parametrize(
    ("agent", "stop", "words"),
    [
        ("uniform", {"superior": {"prob": 0.9}}, "stop.superior: compares arms with a control"),
        (
            "uniform",
            {"superior": {"prob": 0.9}, "control": "x"},
            "stop.control: there is no arm `x`",
        ),
        ("uniform", {"drop_below": 0.4}, "could drop all 3 arms"),
        ("uniform", {"prob_best": 0.9, "looks": [9], "every": 3}, "not both"),
        (
            "uniform",
            {"control": 0, "superior": {"prob": 0.3}, "futility": {"prob": 0.3}},
            "contradicts `superior`",
        ),
        ({"type": "allocation", "floor": 0.4}, None, "floor: 3 arms cannot each have 0.4"),
    ],
)
def test_refusals(agent, stop, words):
    assert words in refusal(config(agent, stop=stop))


@pytest.mark.parametrize(("horizon", "first"), [(100, 25), (1002, 251)])
def test_counted_looks_move_with_the_horizon(horizon, first):
    stop = {"prob_best": 0.9, "looks": {"count": 4}}
    study = config("uniform", environment=[0, 1], stop=stop, horizon=horizon, runs=3)
    assert run(study, compiled=False).runs.stop_step.tolist() == [first] * 3
    assert "4 looks need as many steps" in refusal(study, horizon=3)


def test_a_floor_by_arm_protects_a_control():
    agent = {"type": "allocation", "floor": [0.4, 0, 0.1], "split": "exact"}
    keys = {"environment": [0, 1, 0], "feedback": {"batch": 100}, "horizon": 300}
    arms = trace(config(agent, **keys), compiled=False).arm
    assert np.bincount(arms[:100]).tolist() == [40, 30, 30]
    assert np.bincount(arms[200:]).tolist() == [40, 50, 10]
    assert "add up to 1.1" in refusal(config(agent | {"floor": [0.5, 0.5, 0.1]}, **keys))
    assert "has 2 for 3 arms" in refusal(config(agent | {"floor": [0.1, 0.1]}, **keys))


def test_the_power_rises_from_batch_to_batch():
    """No reward arrives, so the probabilities of being best stay at 1/4 and 3/4."""
    prior = {"per_arm": [[1, 1], [3, 1]]}
    agent = {"type": "allocation", "power": {"from": 0, "to": 4}, "split": "exact", "prior": prior}
    keys = {"environment": [0.5, 0.5], "feedback": {"batch": 200, "delay": 800}, "horizon": 800}
    arms = trace(config(agent, **keys), compiled=False).arm.to_numpy()
    shares = [3**power / (1 + 3**power) for power in range(4)]
    assert arms.reshape(4, 200).mean(axis=1) == approx(shares, abs=1 / 200)
    assert "give both ends" in refusal(config(agent | {"power": {"to": 1}}, **keys))


@pytest.mark.parametrize(
    ("world", "words"),
    [
        ([0.4, 0.6], "0.4, 0.6"),
        ({"type": "bernoulli", "arms": 2}, "drawn for each run"),
    ],
)
@pytest.mark.slow
def test_false_winners_are_given_with_their_world(world, words):
    results = run(config("uniform", environment=world, stop={"prob_best": 0.9, "every": 25}))
    assert "To see the error rate, add a scenario" in results.verdict
    assert words in results.to_markdown("design")
