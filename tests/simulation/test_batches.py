"""A batch that is played at once has the distribution of its steps, whatever goes with it."""

from itertools import product

import numpy as np
import pytest

from bandit_sim import run, trace
from bandit_sim.agents.feedback.fixed import DelayedCounts
from bandit_sim.simulation.plan import JobPath
from bandit_sim.simulation.players.batches import Batches
from tests.helpers import SIGMAS, by_agent, close_path, config, job_of, sigmas, write

ARMS = {"type": "bernoulli", "means": [0.5, 0.42]}
THREE = {"type": "bernoulli", "means": [0.5, 0.45, 0.35]}
WARM = {"type": "table", "file": "a.csv", "successes": "s", "trials": "n", "warm_start": True}
WARM |= {"prior": "uniform"}
STARS = {"type": "categorical", "values": [5, 1, 2]}
STARS |= {"probabilities": [[0.3, 0.3, 0.4], [0.27, 0.33, 0.4]]}
RULE = {"prob_best": 0.97, "drop_below": 0.05, "every": 130, "final_look": True}
DESIGNS = {
    "chances": {"feedback": {"batch": 300}},
    "draws": {"feedback": {"batch": 30, "delay": 70}},
    "one choice": {"feedback": {"batch": 30, "draw": "batch"}},
    "delay, warm start": {"feedback": {"batch": 200, "delay": 250}, "environment": WARM},
    "lowest, prices": {
        "feedback": {"batch": 200},
        "environment": ARMS | {"best": "lowest", "prices": [1, 1.4]},
    },
    "ratings": {"feedback": {"batch": 1200, "delay": 100}, "environment": STARS, "horizon": 3700},
    "ratings, by draws": {"feedback": {"batch": 40}, "environment": STARS | {"best": "lowest"}},
    "rule": {"feedback": {"batch": 300, "delay": 40}, "environment": THREE, "stop": RULE},
}


def study(design, *agents, **keys):
    write("a.csv", "s,n\n10,20\n8,19\n")
    return config(*agents, **{"environment": ARMS, "horizon": 1000} | DESIGNS[design] | keys)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")
@pytest.mark.parametrize("design", DESIGNS)
def test_a_batch_at_once_has_the_distribution_of_its_steps(design):
    direct, planted = {"sampler": "direct"}, {"reshape": 0.7}
    agents = [{"type": "thompson"} | keys for keys in ({}, direct, planted)]
    experiment = study(design, *agents, runs=15_000)
    assert job_of(experiment).plan.path is JobPath.BATCHES
    results = run(experiment)
    fast, plain, biased = by_agent(results)
    assert sigmas(fast, plain) < SIGMAS < sigmas(biased, plain)
    assert sigmas(fast**2, plain**2) < SIGMAS
    shares = results.arms.final_share.to_numpy().reshape(3, -1)[:2, 0]
    assert np.ptp(shares) < SIGMAS * np.sqrt(2 * shares[0] * (1 - shares[0]) / 15_000)
    if "stop" in experiment:
        assert sigmas(*by_agent(results, "sample_size")[:2]) < SIGMAS


@pytest.mark.parametrize("design", DESIGNS)
def test_a_trace_is_the_run_that_was_played_at_once(design):
    experiment = study(design, horizon=650, runs=2)
    row, steps = (
        run(experiment, compiled=False).runs.iloc[1],
        trace(experiment, run=1, compiled=False),
    )
    assert (steps.regret.sum(), steps.reward.sum()) == pytest.approx((row.regret, row.reward))


LOOKS = [{}, {"every": 7}, {"minimum": 45}, {"looks": [3, 41, 44, 61, 190]}]


def by_one_arm_a_batch(delay, looks):
    """A greedy agent with no ties pulls one arm a batch, so that every run can be compared."""
    agent = {"type": "greedy", "prior": {"per_arm": [[5.1, 5], [5.01, 5.3], [4.9, 5.7]]}}
    rule = {"control": 0, "futility": {"prob": 0.85}, "prob_best": 0.85, "final_look": True}
    keys = {"feedback": {"batch": 20, "delay": delay}, "stop": rule | looks, "horizon": 190}
    arms = {"type": "bernoulli", "means": [0.3, 0.45, 0.2], "prices": [1, 1.01, 1.02]}
    results = run(config(agent, environment=arms, runs=6, **keys), compiled=False)
    assert results.runs.sample_size.max() > 60
    return results.runs.round(9).to_csv(), results.stops.round(9).to_csv()


@pytest.mark.filterwarnings("ignore:.*agents never learn")
@pytest.mark.parametrize(("delay", "looks"), [*product([13], LOOKS), (0, {}), (40, {}), (999, {})])
def test_deliveries_and_looks_fall_on_the_same_steps(delay, looks, monkeypatch):
    at_once = by_one_arm_a_batch(delay, looks)
    close_path(monkeypatch, JobPath.BATCHES)
    assert at_once == by_one_arm_a_batch(delay, looks)


def test_a_delay_that_is_out_by_a_step_is_seen(monkeypatch):
    right, create = by_one_arm_a_batch(13, {}), DelayedCounts.create
    monkeypatch.setattr(
        DelayedCounts, "create", lambda *given: create(*given[:3], given[3] + 1, *given[4:])
    )
    assert by_one_arm_a_batch(13, {}) != right


def test_a_look_at_every_step_does_not_break_a_batch_up(monkeypatch):
    plays, play = [], Batches.play
    monkeypatch.setattr(Batches, "play", lambda *given: plays.append(play(*given)))
    keys = {"feedback": {"batch": 1000}, "stop": {"prob_best": 0.999999}, "horizon": 10_000}
    run(config(environment=[0.5, 0.5], runs=1, **keys), compiled=False)
    assert len(plays) < 200


def test_ratings_that_are_paid_at_once_are_those_of_single_steps(monkeypatch):
    def runs():
        priors = {"per_arm": [[2.13, 2, 2], [2, 2, 2]]}
        keys = {"feedback": {"batch": 20, "delay": 7}, "stop": {"prob_best": 0.8, "every": 30}}
        study = config({"type": "greedy", "prior": priors}, environment=STARS, **keys)
        return run(study, horizon=130, runs=5, compiled=False).runs.round(9).to_csv()

    at_once = runs()
    close_path(monkeypatch, JobPath.BATCHES)
    close_path(monkeypatch, JobPath.AFTER_STOP)
    assert at_once == runs()
