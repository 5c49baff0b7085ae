"""`season` moves every arm's odds together, whichever way a job is played."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import make_environment, run, trace
from bandit_sim.engine.ledger import Ledger
from bandit_sim.simulation.plan import JobPath
from tests.helpers import SIGMAS, close_path, config, job_of, refusal, sigmas, tables

WEEK = {"odds": [0.5, 1, 3], "length": 70}
ARMS = {"type": "bernoulli", "means": [0.2, 0.6], "season": WEEK}
RATES = np.array([[1 / 9, 3 / 7], [0.2, 0.6], [3 / 7, 9 / 11]])


def test_the_odds_follow_the_factors_and_start_again():
    steps = trace(config("uniform", environment=ARMS, horizon=300), compiled=False)
    expected = RATES[np.arange(300) // 70 % 3]
    assert steps[["true_mean_0", "true_mean_1"]].to_numpy() == approx(expected)
    assert steps.regret.to_numpy() == approx(np.ptp(expected, axis=1) * (steps.arm == 0))


def test_a_live_environment_follows_it():
    arms, seen = make_environment(ARMS), []
    for _ in range(300):
        arms.pull(0)
        seen.append(arms.means)
    assert np.array(seen) == approx(RATES[np.arange(300) // 70 % 3])


@pytest.mark.parametrize("keys", [{}, {"feedback": {"batch": 25}}, {"stop": {"prob_best": 0.9}}])
def test_one_factor_of_1_gives_the_same_runs_as_none(keys):
    plain, level = (
        config(environment=ARMS | {"season": season}, runs=3, **keys)
        for season in (None, {"odds": [1], "length": 7})
    )
    assert tables(run(level, compiled=False)) == tables(run(plain, compiled=False))


PATHS = {
    JobPath.STREAKS: {},
    JobPath.AFTER_STOP: {"stop": {"prob_best": 0.9, "looks": [40]}},
}


@pytest.mark.parametrize("path", PATHS)
def test_steps_that_are_played_at_once_stop_at_each_change(path, monkeypatch):
    study = config(environment=ARMS | {"means": [0.05, 0.6]}, horizon=3000, runs=2, **PATHS[path])
    assert job_of(study).plan.path is path
    fast = run(study, compiled=False).runs
    with monkeypatch.context() as planted:
        planted.setattr(Ledger, "steps_left_in_season", lambda ledger: 10**9)
        assert not run(study, compiled=False).runs.reward.equals(fast.reward)
    close_path(monkeypatch, path)
    plain = run(study, compiled=False).runs
    assert fast[["reward", "regret"]].to_numpy() == approx(plain[["reward", "regret"]].to_numpy())


def test_a_batch_is_still_played_at_once_and_cut_at_each_change():
    study = config("uniform", environment=ARMS, horizon=21_000, runs=20, feedback={"batch": 300})
    assert job_of(study).plan.path is JobPath.BATCHES
    runs = run(study, compiled=False).runs
    assert sigmas(runs.reward, 21_000 * RATES.mean()) < SIGMAS
    assert sigmas(runs.regret, 21_000 * np.ptp(RATES, axis=1).mean() / 2) < SIGMAS


def test_the_verdicts_bound_holds_every_gap():
    bound = job_of(config(environment=ARMS | {"means": [0.01, 0.02]})).scenario.bandit.bounds
    assert bound.gap.gap >= 0.06 / 1.04 - 0.03 / 1.02
    assert bound.lai_robbins is None


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"environment": ARMS | {"season": WEEK | {"odds": [1, 0]}}}, "odds[1]: must be above 0"),
        ({"environment": ARMS | {"season": WEEK | {"odds": [-2]}}}, "odds[0]: must be above 0"),
        ({"environment": ARMS | {"season": {"odds": [1, 2]}}}, "add `length: ...`"),
        ({"environment": ARMS | {"type": "beta"}}, "since it needs Bernoulli arms"),
        ({"environment": ARMS, "method": "exact"}, "`method: exact` cannot go with `season`"),
        ({"environment": ARMS, "stop": {"chernoff": 0.05}}, "true means that stand still"),
    ],
)
def test_refusals(keys, words):
    assert words in refusal(config(**keys))
