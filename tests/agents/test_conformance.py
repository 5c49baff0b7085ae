"""What every registered agent must do."""

import numpy as np
import pytest

from bandit_sim import run, trace
from bandit_sim.base.abilities import Ability, can
from bandit_sim.engine.streams import Stream
from bandit_sim.simulation.builder import build_agent
from bandit_sim.simulation.plan import JobPath
from tests.helpers import (
    EVERY_AGENT,
    SIGMAS,
    agent_of,
    by_agent,
    config,
    frequencies_fit,
    job_of,
    name_of,
    refusal,
    sigmas,
    tables,
)

pytestmark = pytest.mark.parametrize("agent", EVERY_AGENT, ids=name_of)


def test_same_seed_same_result(agent):
    experiment = config(agent, horizon=20)
    first = tables(run(experiment, workers=1))
    assert tables(run(experiment, workers=2)) == first
    assert tables(run(experiment, seed=1)) != first


def test_compiled_and_plain_python_agree(agent):
    experiment = config(agent, environment=[0.3, 0.7], horizon=45, runs=3)
    assert tables(run(experiment, compiled=False)) == tables(run(experiment))


@pytest.mark.parametrize("horizon", [1, 2, 11])
def test_no_preference_for_a_position(agent, horizon):
    if agent["type"] in ("sequential_halving", "successive_rejects"):
        horizon += 5  # they refuse a smaller budget
    arms = run(config(agent, environment=[0.5] * 3, horizon=horizon, runs=3000)).arms
    assert frequencies_fit((arms.final_share * 3000).round(), [1 / 3] * 3)


def test_beats_uniform_on_an_easy_problem(agent):
    horizon = 30 if agent["type"] == "optimal" else 120
    experiment = config(agent, environment=[0.1, 0.9, 0.1], horizon=horizon, runs=200)
    (regrets,), uniforms = by_agent(run(experiment)), horizon * 0.8 * 2 / 3
    beats = regrets.mean() + SIGMAS * regrets.std() / np.sqrt(200) < uniforms
    assert beats == (agent["type"] != "uniform")


@pytest.mark.slow
def test_a_trace_adds_up_to_its_run(agent):
    """A trace takes seconds to compile, so a few agents stand for the rest in that."""
    experiment = config(agent, horizon=25)
    is_compiled = name_of(agent) in ("thompson", "greedy", "kl_ucb", "allocation", "exp3")
    row, steps = run(experiment).runs.iloc[3], trace(experiment, run=3, compiled=is_compiled)
    assert (steps.regret.sum(), steps.reward.sum()) == pytest.approx((row.regret, row.reward))


@pytest.mark.slow
def test_the_simulator_has_the_exact_regret(agent):
    experiment = config(agent, environment=[0.2, 0.7, 0.5], horizon=9, runs=30_000)
    if not can(job_of(experiment).features, Ability.COUNTS, Ability.PROBABILITIES):
        assert "`method: exact` cannot go with" in refusal(experiment, method="exact")
        return
    expected = run(experiment | {"method": "exact"}).summary.regret_mean[0]
    assert sigmas(by_agent(run(experiment))[0], expected) < SIGMAS


def built(agent, **keys):
    job = job_of(config(agent, horizon=12, **keys))
    return build_agent(job.agent, job.problem, Stream.seeded(), stop=job.stop)


@np.errstate(all="ignore")
def test_choosing_without_pulling_changes_no_probability(agent):
    made, rng = built(agent | {"initial_pulls": 1}), Stream.seeded()
    for step in range(8):
        before, after = made.probabilities(rng), made.probabilities(rng)
        made.agent.probabilities(before)
        arms = [made.agent.select(rng) for _ in range(5)]
        made.agent.probabilities(after)
        assert np.allclose(before.by_arm, after.by_arm)
        made.agent.pulled(arms[-1])
        made.agent.update(arms[-1], step % 2)


@np.errstate(all="ignore")
def test_a_closed_arm_is_never_chosen_however_good(agent):
    made, rng = built(agent, stop={"drop_below": 0.1}), Stream.seeded()
    for step in range(12):
        if step == 5:
            made.mask.close(0)
        arm, probabilities = made.agent.select(rng), made.probabilities(rng)
        made.agent.probabilities(probabilities)
        assert step < 5 or (arm != 0 and probabilities.by_arm[0] == 0)
        made.agent.pulled(arm)
        made.agent.update(arm, float(arm == 0))


def test_it_has_the_methods_of_the_abilities_that_it_declares(agent):
    job = job_of(config(agent, horizon=20 if agent["type"] == "optimal" else 5000))
    part = agent_of(job)
    assert hasattr(part, "add_to_streak") == (job.plan.path is JobPath.STREAKS)
    assert hasattr(built(agent).agent, "add") or not can(job.features, Ability.COUNTS)
