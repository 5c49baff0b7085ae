"""Settings at the ends of their ranges, each with its right value."""

import numpy as np
import pytest
from scipy import integrate, stats

from bandit_sim import DataWarning, register_agent, run
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.beta import BetaArms
from bandit_sim.posteriors.families.normal import NormalArms
from tests.helpers import SIGMAS, by_agent, config, plan_of, refusal, sigmas, tables


def swapping(step):
    return {"type": "abrupt", "means": [[0.9, 0.1], [0.1, 0.9]], "changes": [step]}


@pytest.mark.slow
def test_a_change_after_the_last_step_changes_nothing():
    ends = [run(config(environment=swapping(step), horizon=300)) for step in (300, 301)]
    assert tables(ends[0]) == tables(ends[1])
    assert ends[0].summary.stuck_rate[0] == 0


@pytest.mark.parametrize("step", [50, 200])
def test_a_stop_is_judged_by_the_means_of_its_step(step):
    stop = {"prob_best": 0.99, "every": 50}
    study = config("uniform", environment=swapping(step), horizon=300, runs=10, stop=stop)
    row = run(study, compiled=False).summary.iloc[0]
    assert (row.stop_rate, row.wrong_rate, row.simple_regret_mean) == (1, 0, 0)


def test_every_arm_is_tried_before_committing_to_one():
    agent = {"type": "explore_then_commit", "pulls": 20}
    feedback = {"batch": 100, "draw": "batch"}
    study = config(agent, environment=[0.9, *[0.6] * 4], horizon=1000, runs=10, feedback=feedback)
    assert run(study, compiled=False).arms.pulls_mean.tolist() == [600, 100, 100, 100, 100]


@pytest.mark.parametrize(("means", "sd"), [([0.1, 0.5], 1e-9), ([1e12, 1e12 + 100], 1)])
def test_the_default_normal_prior_is_flat(means, sd):
    study = config(environment={"type": "gaussian", "means": means, "sd": sd})
    results = run(study, compiled=False)
    assert results.summary.stuck_rate[0] == 0
    assert results.arms.pulls_mean[0] < 2  # until it is tried, the other arm wins half the draws


def test_a_huge_concentration_keeps_its_distribution():
    """With the middle value all but certain, a draw is its top Gamma less its bottom one."""
    rows = [[0, 0, 1], [0, 1, 0]]
    arms = {"type": "categorical", "values": [-3, 1, 5], "probabilities": rows}
    agent = {"type": "thompson", "prior": [0.5, 1e15, 0.5]}
    regret = run(config(agent, environment=arms, horizon=20, runs=4000)).runs.regret
    rng, top, expected = np.random.default_rng(0), np.full((20_000, 2), 0.5), np.zeros(20_000)
    for _ in range(20):
        draws = rng.gamma(top) - rng.gamma(0.5, size=top.shape)
        first = draws[:, 0] > draws[:, 1]
        top[:, 0] += first
        expected += 4 * ~first
    assert sigmas(regret, expected) < SIGMAS


@pytest.mark.parametrize(
    ("posterior", "distributions"),
    [
        (
            NormalArms(np.array([[1.0, 0], [4, 4 * lead]]), 1.0, np.ones(2)),
            (stats.norm(0), stats.norm(lead, 0.5)),
        )
        for lead in (-0.5, 0.6, 6)
    ]
    + [
        (BetaArms(np.array([one[::-1], two[::-1]], float)), (stats.beta(*one), stats.beta(*two)))
        for one, two in (((2, 3), (3, 3)), ((3, 20), (200, 100)), ((100, 200), (20, 3)))
    ],
)
def test_an_upset_is_found_quickly_and_with_its_own_distribution(posterior, distributions):
    with np.errstate(over="ignore"):
        rng = Stream.seeded()
        scores = np.array([posterior.propose_win(0, 1, rng) for _ in range(4000)])
    is_beta, kept = isinstance(posterior, BetaArms), scores[~np.isnan(scores)]
    x = np.linspace(*((0, 1) if is_beta else (-8, 12)), 20_001)
    density = distributions[0].pdf(x) * distributions[1].cdf(x)
    probability = integrate.trapezoid(density, x)
    accepted = probability / np.exp(posterior.log_win_bound(0, 1))
    assert accepted > 0.2
    assert sigmas(~np.isnan(scores), accepted) < SIGMAS
    mean = integrate.trapezoid(x * density, x) / probability
    assert sigmas(kept / (1 + kept) if is_beta else kept, mean) < SIGMAS


@pytest.mark.parametrize(("sd", "prior"), [(1e-9, "uniform"), (1, {"mean": 1, "sd": 1e-20})])
def test_top_two_ends_however_sure_it_is(sd, prior):
    """As plain Python, which would take years if the cost grew with the leader's lead."""
    arms = {"type": "gaussian", "means": [0, 1, 0.5], "sd": sd}
    study = config({"type": "top_two_thompson", "prior": prior}, environment=arms, horizon=100)
    pulls = run(study, runs=10, compiled=False).arms.pulls_mean
    assert pulls[1] == pytest.approx(50 if prior == "uniform" else 33, abs=7)
    assert "to 1e12" in refusal(config({"type": "top_two_thompson", "prior": [1e13, 1]}))


@pytest.mark.parametrize("feedback", [{"delay": 60}, {"batch": 50}, {"delay": 30, "batch": 25}])
def test_feedback_that_never_arrives_gets_a_warning(feedback):
    with pytest.warns(DataWarning, match="agents never learn"):
        plan_of(config(feedback=feedback))


def test_a_plugin_gets_rewards_as_paid_and_may_ask_for_their_bounds():
    seen = set()

    @register_agent("spy")
    class Spy:
        def __init__(self, bounds: tuple[float, float]):
            self.bounds = bounds

        def select(self, rng):
            return 0

        def update(self, arm, reward):
            seen.add((self.bounds, reward))

    arms = {"type": "categorical", "values": [1, 5], "probabilities": [[0.5, 0.5]]}
    assert by_agent(run(config("spy", environment=arms, runs=1)))[0] == 0
    assert seen == {((1, 5), 1), ((1, 5), 5)}
    run(config({"type": "spy", "bounds": [0, 9]}, environment=arms, runs=1))
    assert ((0, 9), 5) in seen
