import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bandit_sim import run
from bandit_sim.findings.inference import comparisons
from tests.helpers import config, job_of

pytestmark = pytest.mark.filterwarnings("ignore:The log is too small")


def test_a_fair_bet_seldom_wins_however_skewed_and_however_often_one_looks():
    rng, found = np.random.default_rng(0), []
    for _ in range(400):
        differences = np.where(rng.random(400) < 0.02, -1, 0.02 / 0.98)
        found.append(
            any(comparisons.is_positive(differences[:n], 1, 0.1) for n in range(20, 401, 20))
        )
    assert 0 < np.mean(found) <= 0.1


def test_the_runs_said_to_be_needed_give_about_four_probabilities_in_five():
    rng = np.random.default_rng(0)
    needed = round(comparisons.runs_needed(rng.normal(0.01, 0.1, 10**6), 1, 0.025))
    settled = [comparisons.is_positive(rng.normal(0.01, 0.1, needed), 1, 0.025) for _ in range(500)]
    assert 0.75 < np.mean(settled) < 0.92


@pytest.mark.parametrize(
    ("rivals", "confidence", "tasks"), [(1, 0.95, 1), (1, 0.99, 3), (2, 0.95, 1)]
)
def test_a_win_needs_the_wealth_of_each_sides_share_of_the_error(rivals, confidence, tasks):
    """Every run costs a rival half the most that it can, so the manual's bet has a known wealth."""
    shares = np.array([0.99, 1 / 2, 1 / 4, 1 / 10, 1 / 30, 1 / 100, 1 / 1000])
    wealths = (1 + shares / 2) ** np.arange(20)[:, None] @ [1 / 2, *[1 / 12] * 6]
    needed = int(np.argmax(wealths >= 2 * rivals / (1 - confidence)))
    good, bad = [1e9, 1], [1, 1e9]
    agents = [{"name": "right", "type": "greedy", "prior": {"per_arm": [good, bad, bad]}}]
    for number in range(rivals):
        agents.append(
            {"name": f"w{number}", "type": "greedy", "prior": {"per_arm": [bad, good, bad]}}
        )
    study = config(*agents, environment=[1, 0.5, 0], confidence=confidence, tasks=tasks)
    assert run(study, runs=needed).verdict.startswith("right wins")
    assert "wins" not in run(study, runs=needed - 1).verdict


@pytest.mark.parametrize("runs", [20, 100])
@pytest.mark.slow
def test_an_agent_with_rare_ruinous_runs_does_not_win(runs):
    """`sharp` is the worse by 1.7, but Student's interval mostly says otherwise."""
    sharp = {"name": "sharp", "type": "thompson", "reshape": 0.2}
    study = config("thompson", sharp, environment=[0.9, 0.6], horizon=3000, runs=runs)
    results = [run(study, seed=seed) for seed in range(40)]
    assert sum("sharp wins" in one.verdict for one in results) <= 2
    misled = [one for one in results if one.comparisons.high[0] < 0]
    assert len(misled) > 5
    hedged = r"sharp is best, barring runs rarer than|Too few runs to be sure: sharp"
    assert all(re.match(hedged, one.verdict) for one in misled)


@pytest.mark.parametrize("rivals", [2, 4])
@pytest.mark.slow
def test_equal_agents_seldom_get_a_winner(rivals):
    """On two arms drawn alike, an agent that always pulls the first is as good as any mixture."""
    sure = [[1e9, 1], [1, 1e9]]
    agents = [
        {"type": "epsilon_greedy", "prior": {"per_arm": order}, "epsilon": epsilon}
        for epsilon in (0, 0.7)
        for order in (sure, sure[::-1])
    ]
    arms = {"type": "bernoulli", "arms": 2}
    study = config(*agents[:rivals], environment=arms, horizon=10, runs=200, confidence=0.9)
    claims = sum("confidence" in run(study, seed=seed).verdict for seed in range(150))
    assert stats.binomtest(claims, 150, 0.1, "greater").pvalue > 0.01


def test_a_close_call_names_a_setting_and_no_count_of_runs():
    study = config("thompson", {"type": "thompson", "prior": "laplace"}, runs=30)
    verdict = run(study).verdict
    assert verdict.startswith("Too close to call")
    assert "`until: settled`" in verdict
    assert "`runs: " not in verdict
    assert "`until: settled` with" not in run(study | {"until": "settled"}).verdict


def test_a_clear_winner_and_too_few_runs():
    study = config("uniform", "thompson", environment=[0.1, 0.9])
    assert run(study).verdict.startswith("thompson wins (95% confidence)")
    for runs in (1, 5):
        assert run(study, runs=runs).verdict.startswith("Too few runs to be sure")
        assert "confidence" not in run(study, runs=runs).verdict


def test_two_close_agents_that_beat_the_rest():
    close = {"name": "laplace", "type": "thompson", "prior": "laplace"}
    verdict = run(config("uniform", "thompson", close, environment=[0.1, 0.9])).verdict
    assert "thompson and laplace both beat uniform (95% confidence)" in verdict


def test_the_same_pulls_in_another_order_are_no_difference():
    agents = (
        {"type": "uniform", "initial_pulls": 99},
        {"type": "explore_then_commit", "initial_pulls": 1},
    )
    study = config(*agents, environment=[0.7, 0.13, 0.29], horizon=30)
    assert run(study, compiled=False).verdict.startswith("No difference")


@pytest.mark.parametrize(
    ("environment", "gap"),
    [
        ([0.2, 0.7, 0.4], 0.5),
        ({"type": "abrupt", "means": [[0, 0.9], [0.5, 0.6]], "changes": 3}, 0.9),
        ({"type": "categorical", "values": [-1, 5], "arms": 2}, 6),
        ({"type": "bernoulli", "arms": 5, "prior": [1, 49]}, 1 - 1e-10 ** (1 / 49)),
        ({"type": "gaussian", "arms": 5}, 2 * stats.norm.isf(1e-10)),
    ],
)
def test_the_bound_on_a_gap(environment, gap):
    bandit = job_of(config(environment=environment)).scenario.bandit
    assert bandit.bounds.gap.gap == pytest.approx(gap)
    assert not bandit.bounds.gap.basis


def test_a_bound_that_is_no_guess_goes_unsaid():
    study = config("thompson", "uniform", environment={"type": "bernoulli", "arms": 3})
    assert "guessed bound" not in run(study, runs=400).verdict
    unbounded = {"environment": {"type": "gaussian", "means": [0, 3], "sd": 1}, "measure": "reward"}
    assert "guessed bound" in run(study | unbounded).verdict


def grouped(first_is_best):
    """Two agents that each keep to one arm, in tests where one or the other arm is best."""
    rows = [
        (test, 9 if first == (arm == 0) else 1, 10)
        for test, first in enumerate(first_is_best)
        for arm in (0, 1)
    ]
    pd.DataFrame(rows, columns=["test", "s", "n"]).to_csv("tests.csv", index=False)
    table = {"type": "table", "file": "tests.csv", "successes": "s", "trials": "n", "group": "test"}
    sure = [[1e9, 1], [1, 1e9]]
    agents = [{"type": "greedy", "prior": {"per_arm": order}} for order in (sure, sure[::-1])]
    return run(config(*agents, environment=table, horizon=5, runs=2000))


@pytest.mark.slow
def test_more_runs_do_not_make_up_for_few_tests():
    rng = np.random.default_rng(0)
    results = [grouped(rng.random(24) < 0.5) for _ in range(50)]
    winners = sum(" wins" in one.verdict for one in results)
    assert stats.binomtest(winners, 50, 0.05, "greater").pvalue > 0.01
    assert " wins" in grouped(np.arange(24) > 2).verdict
    assert "allowing for the choice of 24 tests)" in grouped(np.arange(24) < 3).verdict
    assert "Only more tests would settle it" in grouped([True] * 5).verdict


def test_a_negative_reward_keeps_its_sign():
    rng = np.random.default_rng(0)
    arm = rng.integers(2, size=2000)
    pd.DataFrame({"arm": arm, "r": -1 - arm - rng.random(2000)}).to_csv("log.csv", index=False)
    log = {"type": "replay", "file": "log.csv", "arm": "arm", "reward": "r"}
    results = run(config("thompson", "uniform", environment=log), compiled=False)
    assert results.summary.reward_rate.max() < -1
    assert (
        f"reward per step is {-results.summary.reward_rate.diff()[1]:.3f} higher" in results.verdict
    )


def test_arms_are_called_equal_only_if_they_are():
    """This agent has no regret, and its rule never stops."""
    stop = {"control": 0, "superior": {"prob": 0.99}, "looks": [5]}
    agent = {"type": "greedy", "prior": {"per_arm": [[900, 100], [100, 900]]}}
    for means, is_equal in (([0.5, 0.5], True), ([0.9, 0.1], False)):
        results = run(
            config(agent, environment=means, stop=stop, runs=3, horizon=5), compiled=False
        )
        assert ("Any winner is false" in results.verdict) == is_equal
