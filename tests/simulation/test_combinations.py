"""Pairs of features, each with a result that can be worked out by hand."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure

from bandit_sim import InputError, run, trace, tune
from bandit_sim.simulation.assembly import assemble
from tests.helpers import SIGMAS, by_agent, config, job_of, refusal, sigmas

HELD = {"horizon": 400, "feedback": {"batch": 20, "draw": "batch"}}


def test_an_arm_outside_the_subsample_is_never_recommended():
    world = {"type": "gaussian", "means": [5, 6, 7, 8], "sd": 0.1, "best": "lowest"}
    agent = {"type": "thompson", "posterior": "student", "subsample": 3}
    results = run(config(agent, environment=world, horizon=20, runs=200), compiled=False)
    assert set(results.runs.simple_regret) == {0, 1}
    assert sigmas(results.runs.simple_regret == 0, 0.75) < SIGMAS
    assert abs(results.summary.bias_mean[0]) < 0.02


def test_an_arm_with_a_flat_belief_is_not_recommended():
    world = {"type": "gaussian", "means": [-5, -6, -7], "sd": 0.1}
    runs = run(config(environment=world, horizon=1, runs=20), compiled=False).runs
    assert runs.simple_regret.tolist() == runs.regret.tolist()


def test_the_lai_robbins_bound_is_summed_over_the_tasks():
    results = run(config(environment=[0.2, 0.8], horizon=200, runs=4, tasks=10))
    lines = results.plot("regret_log", Figure().subplots()).lines
    (bound,) = (line for line in lines if "Lai-Robbins" in line.get_label())
    assert bound.get_ydata()[-1] == pytest.approx(10 * math.log(200) / math.log(4))


@pytest.mark.parametrize("across", ["mean", "worst"])
@pytest.mark.slow
def test_a_search_takes_each_scenario_in_its_own_direction(across):
    """Exploring more does harm in both, which shows as more reward in one and less in the other."""
    search = {"agents.0.epsilon": {"low": 0.3, "high": 0.98}}
    source = config("epsilon_greedy", environment=[0.1, 0.8, 0.9], runs=200)
    source["agents"] = [{"type": "epsilon_greedy", "epsilon": 0.9}]
    source["tune"] = {"search": search, "measure": "reward_mean", "budget": 900, "across": across}
    for order in (["lowest", "highest"], ["highest", "lowest"]):
        results = tune(source | {"sweep": {"environment.best": order}})
        assert results.best["agents.0.epsilon"] < 0.35
        assert results.verdict.startswith("For epsilon_greedy, set")
        if across == "worst":
            continue
        gain = float(results.verdict.split("its mean regret is ")[1].split()[0])
        regrets = results.summary.groupby("agent").regret_mean.mean()
        assert gain == pytest.approx(regrets["epsilon_greedy"] - regrets["tuned"], abs=0.5)


def test_a_trace_of_too_many_tasks_is_refused():
    source = config(environment={"type": "bernoulli", "arms": 10_000}, horizon=5, tasks=10_000)
    with pytest.raises(InputError, match="setting tasks=200 or fewer"):
        trace(source)


def test_a_batch_keeps_its_arm_past_a_checkpoint():
    source = config("uniform", **HELD)
    assert (trace(source).arm.to_numpy().reshape(-1, 20).std(axis=1) == 0).all()


@pytest.mark.slow
def test_burn_in_counts_pulls_when_batches_are_held():
    """The first batch has even shares in any case."""
    agents = "allocation", {"type": "allocation", "burn_in": 20}
    plain, burnt = by_agent(run(config(*agents, environment=[0.1, 0.9], **HELD)))
    assert burnt.mean() < 2 * plain.mean()  # ten times, if the burn-in counted batches


def test_an_exact_split_of_a_held_batch_is_refused():
    source = config({"type": "allocation", "split": "exact"}, **HELD)
    assert "`split: exact` cannot go with `draw: batch`" in refusal(source)


def test_a_held_batch_has_one_arm_after_a_drop():
    agent, stop = {"type": "uniform", "initial_pulls": 20}, {"drop_below": 0.001, "looks": [60]}
    source = config(agent, environment=[0.02, 0.9, 0.9], stop=stop, **HELD)
    batches = trace(source, compiled=False).arm.to_numpy()[60:].reshape(-1, 20)
    assert batches.min() > 0
    assert (batches.std(axis=1) == 0).all()


def test_a_held_arm_is_given_up_when_it_is_dropped():
    agent = {"type": "uniform", "prior": {"per_arm": [[1, 500], [9, 9], [9, 9]]}}
    source = config(agent, stop={"drop_below": 0.001, "looks": [5]}, **HELD)
    arms = np.array([trace(source, run=at, compiled=False).arm[:20] for at in range(8)])
    assert (arms[:, 0] == 0).any()
    assert arms[:, 5:].min() > 0


def test_arms_outside_a_subsample_have_the_prior():
    agent = {"type": "thompson", "reshape": 0.1, "subsample": 2}
    first = trace(config(agent, environment=[0, 0, 0]), compiled=False).iloc[0]
    assert np.allclose(first.filter(like="alpha"), 1)


def test_a_mixture_of_normals_is_refused_for_the_true_reason():
    mixture = {"mixture": [{"mean": -0.5, "sd": 0.1}, {"mean": 0.5, "sd": 0.1}]}
    message = refusal(config(environment={"type": "gaussian", "arms": 2, "prior": mixture}))
    assert "whole prior" not in message
    assert "Normal" in message


@pytest.mark.parametrize("renewed", [0, 1])
def test_a_hold_ends_only_when_its_own_arm_is_replaced(renewed):
    world = {"type": "bernoulli", "arms": 2, "turnover": 0.1}
    job = job_of(config(environment=world, **HELD))
    held = assemble(job, job.scenario.bandit.environment, None).player.agent
    held.hold.arm, held.hold.chosen = 0, True
    held.renew(renewed)
    assert held.hold.chosen == (renewed == 1)
