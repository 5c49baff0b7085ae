"""How a test ends: its last look, thresholds by look, a rule's own looks, and `stratified`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import run, trace
from bandit_sim.agents.stopping.looks import Looks
from bandit_sim.base.limits import NEVER
from bandit_sim.simulation.assembly import assemble
from bandit_sim.simulation.plan import JobPath
from tests.audit.reference.strata import within_strata
from tests.helpers import SIGMAS, by_agent, close_path, config, job_of, refusal, sigmas

SUPERIOR = {"control": 0, "superior": {"prob": 0.975}}


def undecided(runs=2000, **keys):
    stop = SUPERIOR | {"looks": [28_000]} | keys
    design = {"horizon": 112_000, "feedback": {"batch": 2000}, "stop": stop}
    return run(config("uniform", environment=[0.04, 0.044], runs=runs, **design))


@pytest.mark.parametrize("otherwise", [None, "control", "leader", "continue"])
def test_an_undecided_test_ends_at_its_last_look(otherwise):
    """By the Normal approximation, which is good to half a point here."""
    results, z = undecided(otherwise=otherwise), 0.004 / np.sqrt(4 * 0.042 * 0.958 / 28_000)
    lacks_power, trails = stats.norm.cdf([1.96 - z, -z])
    on_control = {"leader": trails, "continue": lacks_power / 2}.get(otherwise, lacks_power)
    assert (results.runs.sample_size == 28_000).all()
    assert sigmas(results.runs.regret, 0.004 * (14_000 + 84_000 * on_control)) < SIGMAS
    assert sigmas(results.runs.stop_step.isna(), lacks_power) < SIGMAS
    assert results.summary.winner_rate[0] == results.summary.stop_rate[0]
    assert results.stops.groupby("run").pulls.sum().eq(28_000).all()
    assert results.arms.superior_rate.tolist() == [0, results.summary.power[0]]


def test_each_look_has_its_own_threshold():
    def stops(thresholds):
        stop = {"prob_best": thresholds, "looks": [10, 20, 30]}
        return set(run(config("uniform", stop=stop, runs=8), compiled=False).runs.stop_step)

    assert stops([0.3, 0.999999, 0.999999]) == {10}
    assert stops([0.999999, 0.3, 0.999999]) == {20}
    assert stops({"prob": [0.999999, 0.3], "looks": [7, 33]}) == {33}


def test_a_rule_with_its_own_looks_drops_only_then():
    stop = SUPERIOR | {"futility": {"prob": 0.6, "looks": [15]}, "every": 20}
    results = run(config("uniform", stop=stop, runs=12), compiled=False)
    assert set(results.stops.dropped_at.dropna()) == {15}
    dropped = results.stops.dropped_at.notna().groupby(results.stops.arm).mean()
    assert results.arms.dropped_rate.tolist() == approx(dropped.tolist())
    assert set(results.runs.sample_size) <= {15, 20, 40}


def test_every_arm_that_meets_superior_counts():
    stop = SUPERIOR | {"looks": [60]}
    study = config("uniform", environment=[0, 1, 1, 0], horizon=60, stop=stop, runs=3)
    assert run(study, compiled=False).arms.superior_rate.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("final_look", [False, True])
def test_exact_evaluation_ends_as_runs_do(final_look):
    stop = {
        "prob_best": [0.9, 0.8, 0.7][: 2 + final_look],
        "looks": [3, 6],
        "final_look": final_look,
    }
    study = config(environment=[0.3, 0.6], horizon=14, stop=stop, runs=20_000)
    exact, runs = run(study | {"method": "exact"}).summary, run(study).runs
    for name in ("regret", "sample_size", "simple_regret"):
        assert sigmas(runs[name], exact[f"{name}_mean"][0]) < SIGMAS
    assert runs.sample_size.max() == (14 if final_look else 6)


@given(st.sets(st.integers(1, 30)), st.integers(1, 6), st.integers(1, 9), st.integers(1, 32))
def test_the_next_look(listed, every, first, step):
    regular = range(first * every, 31, every)
    expected = min((one for one in {*listed, *regular} if one >= step), default=NEVER)
    assert Looks.create(sorted(listed), regular).next_from(step) == expected


def adaptive_trial(environment, runs):
    agents = [
        {"name": str(one), "type": "allocation", "floor": 0.1}
        | {"stop": {"prob_best": 0.975, "looks": [600], "stratified": one}}
        for one in (False, True)
    ]
    return config(*agents, environment=environment, horizon=600, feedback={"batch": 60}, runs=runs)


def test_a_stratified_rule_keeps_its_error_rate_under_a_trend():
    rates = np.linspace(0.2, 0.5, 10)
    season = {"odds": (4 * rates / (1 - rates)).tolist(), "length": 60}
    study = adaptive_trial({"type": "bernoulli", "means": [0.2, 0.2], "season": season}, 4000)
    assert job_of(study).plan.path is JobPath.BATCHES
    pooled, stratified = run(study).summary.false_winner_rate
    assert stratified <= 0.07
    assert pooled == approx(0.6, abs=0.06)


@pytest.mark.slow
def test_it_keeps_most_of_its_power():
    assert run(adaptive_trial([0.3, 0.42], 8000)).summary.power[1] >= 0.55


@pytest.mark.parametrize(("delay", "path"), [(40, JobPath.BATCHES), (30, JobPath.AFTER_STOP)])
def test_strata_are_batches_of_pulls_however_late_their_rewards(delay, path, monkeypatch):
    stop = {"prob_best": 0.8, "every": 30, "stratified": True, "final_look": True}
    keys = {"horizon": 130, "feedback": {"batch": 20, "delay": delay}, "stop": stop, "runs": 60}
    study = config("uniform", environment=[0.3, 0.5], **keys)
    assert job_of(study).plan.path is path
    (fast,) = by_agent(run(study, compiled=False), "sample_size")
    close_path(monkeypatch, path)
    assert sigmas(fast, by_agent(run(study, compiled=False), "sample_size")[0]) < SIGMAS


@pytest.mark.parametrize(
    ("batch", "delay", "ends"), [(10, 3, [10, 17, 20, 30, 37]), (1, 0, [20, 40])]
)
@np.errstate(all="ignore")
def test_a_stratum_ends_with_each_batch_and_at_each_look(batch, delay, ends):
    stop = {"prob_best": 0.999999, "looks": [20, 40], "stratified": True}
    job = job_of(config(stop=stop, feedback={"batch": batch, "delay": delay}))
    stopping, rng = (
        assemble(job, job.scenario.bandit.environment).player.before.agent,
        np.random.default_rng(0),
    )
    counts = np.zeros((len(ends) + 1, 3, 2))
    for step, (arm, reward) in enumerate(rng.integers([3, 2], size=(40, 2))):
        stopping.update(arm, float(reward))
        counts[np.searchsorted(ends, step, "right"), arm, reward] += 1
    assert stopping.rule.posterior.state == approx(1 + within_strata(counts[:-1], np.arange(2)))


def test_the_last_look_is_made_though_it_finds_nothing_new():
    stop = {"control": 1, "superior": {"prob": 0.999999}, "every": 1013}
    study = config(
        "uniform", environment=[0, 0], stop=stop, horizon=4100, runs=2, feedback={"batch": 3000}
    )
    assert job_of(study).plan.path is JobPath.BATCHES
    assert (run(study, compiled=False).runs.sample_size == 4052).all()
    assert set(trace(study, compiled=False).arm[4052:]) == {1}


STRATIFIED = {"prob_best": 0.9, "every": 10, "stratified": True}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"stop": {"prob_best": [0.99, 0.9], "looks": [9, 20, 30]}}, "2 thresholds for 3 looks"),
        ({"stop": {"prob_best": [0.99, 0.9], "every": 10}}, "2 thresholds for 5 looks"),
        ({"stop": SUPERIOR | {"futility": {"prob": [0.9, 0.8], "looks": 9}}}, "for 1 look;"),
        (
            {"stop": {"prob_best": {"prob": 0.9, "looks": [60]}}},
            "prob_best.looks: step 60 is after",
        ),
        ({"stop": {"prob_best": [0.9, 1.2], "looks": [9, 20]}}, "prob_best[1]: must be below 1"),
        ({"stop": {"prob_best": 0.9, "otherwise": "control"}}, "there is no control"),
        ({"stop": STRATIFIED | {"every": 1}}, "within single steps"),
        ({"stop": STRATIFIED, "feedback": {"delay": {"mean": 3}}}, "in the order of their pulls"),
        ({"stop": STRATIFIED, "feedback": {"batch": 5, "draw": "batch"}}, "more than one arm"),
        ({"stop": STRATIFIED, "environment": {"type": "gaussian", "arms": 2}}, "Beta or Dirichlet"),
    ],
)
def test_refusals(keys, words):
    assert words in refusal(config(**keys))
