"""`register_measure`. The audit checks what a measure is given, under every feature."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from bandit_sim import DataWarning, InputError, RunError, load, register_measure, run, tune
from bandit_sim.studies.plugins.measures import USERS_MEASURES
from tests.helpers import ROOT, by_agent, config, refusal, sigmas, store, write

PLUGIN = """from bandit_sim import register_measure


@register_measure("imbalance", best="lowest")
def imbalance(runs):
    return BODY
"""
IMBALANCE = "runs.pulls.max(axis=1) - runs.pulls.min(axis=1)"
STUDY = config("thompson", "uniform", environment=[0.8, 0.2], horizon=40, runs=250)


def plugin(body=IMBALANCE):
    return [write("mine.py", PLUGIN.replace("BODY", body))]


def imbalance(runs):
    return np.ptp(runs.pulls, axis=1)


def test_it_is_a_column_and_a_folder_opens_without_it():
    made = store(STUDY, plugins=plugin())
    USERS_MEASURES.clear()
    results = load("out")
    assert results.summary.equals(made.summary)
    runs = results.runs
    assert np.allclose(runs.imbalance, abs(40 - 2 * runs.regret / 0.6))
    by_hand = runs.groupby("agent").imbalance.agg(["mean", "sem"])
    assert np.allclose(results.summary[["imbalance_mean", "imbalance_se"]], by_hand)
    assert "imbalance ± SE" in repr(results)
    assert "% own:" in results.to_latex("own")


@pytest.mark.parametrize(("best", "winner"), [("lowest", "uniform"), ("highest", "thompson")])
@pytest.mark.parametrize("bounds", [(0, 40), None])
def test_agents_are_judged_by_it_in_no_unit_of_ours(best, winner, bounds):
    register_measure("reward_gap", best=best, bounds=bounds)(imbalance)
    results = run(STUDY | {"measure": "reward_gap", "units": {"reward": "clicks"}})
    thompson, uniform = by_agent(results, "reward_gap")
    lead = f"{(thompson - uniform).mean():.1f} {'lower' if best == 'lowest' else 'higher'}"
    assert results.verdict.startswith(f"{winner} wins")
    assert f"its mean reward gap is {lead}" in results.verdict
    assert ("guessed bound" in results.verdict) == (bounds is None)
    assert results.comparisons.difference[0] == pytest.approx((uniform - thompson).mean())
    assert (
        "clicks"
        not in results.verdict.splitlines()[0] + results.plot("answer", Figure().gca()).get_xlabel()
    )


def test_wide_bounds_keep_a_verdict_open():
    register_measure("imbalance", best="lowest", bounds=(0, 1e6))(imbalance)
    assert " wins" not in run(STUDY | {"measure": "imbalance_mean"}).verdict


def test_it_is_swept_tuned_for_and_checked_against_a_paper():
    register_measure("imbalance", best="lowest")(imbalance)
    study = config("epsilon_greedy", environment=[0.8, 0.2], horizon=40, runs=250)
    study["measure"], key = "imbalance", "agents.epsilon_greedy.epsilon"
    results = run(study | {"sweep": {key: [0.1, 0.5, 0.9]}})
    (line,) = results.plot("sweep", Figure().gca()).lines
    assert line.get_ydata() == pytest.approx(results.summary.imbalance_mean)
    assert tune(study | {"tune": {"search": {key: {"low": 0.05, "high": 1}}}}).best[key] > 0.85
    values = [{"measure": "imbalance", "printed": one} for one in ("5.01", "9.00")]
    paper = {"citation": "The mean of |2 Binomial(40, 1/2) - 40|", "published": values}
    checked = run(STUDY | {"agents": ["uniform"], "paper": paper}).published
    assert checked.verdict.tolist() == ["agrees", "FAILS"]


def test_its_code_is_in_the_key_and_no_stored_run_is_lost_to_a_change():
    first = store(STUDY, plugins=plugin())
    assert store(STUDY, plugins=plugin(IMBALANCE + "  # a note")).runs.equals(first.runs)
    with pytest.raises(InputError, match="a measure of your own is new, changed or missing"):
        store(STUDY, plugins=plugin("1 / 0"))
    assert load("out").runs.equals(first.runs)


def test_runs_before_a_failure_are_kept():
    plugins = plugin("runs.pulls[:, 0] * (1 // (len(runs.pulls) - 50))")
    with pytest.raises(RunError, match="ZeroDivisionError"):
        store(STUDY | {"agents": ["thompson"]}, plugins=plugins, workers=1)
    with pytest.warns(DataWarning, match="unfinished: 200 of 250"):
        assert len(load("out").runs) == 200


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("runs.pulls[:, 5]", "mine.py:6: the measure `imbalance` broke: IndexError"),
        ("runs.pulls", r"mine.py:4: .* gave the shape \(3, 2\) for 3 runs; return one number"),
        ("None", "mine.py:4: .* gave nothing for 3 runs"),
        ("['a'] * 3", "mine.py:4: .* broke: ValueError"),
        ("runs.pulls[:, 0] * 0 / 0", "mine.py:4: .* gave NaN in run 0; a measure with a `best`"),
        ("(1 + runs.pulls[:, 0]) / 0", "mine.py:4: .* gave inf in run 0; return a finite"),
    ],
)
def test_a_faulty_measure_is_an_error_at_its_line(body, message):
    with pytest.raises(RunError, match=message):
        run(STUDY, runs=3, plugins=plugin(body))


def test_a_value_outside_its_bounds_is_an_error():
    register_measure("imbalance", bounds=(0, 1))(imbalance)
    with pytest.raises(RunError, match="its `bounds` are 0 and 1"):
        run(STUDY)


def test_with_no_best_nan_is_a_run_without_a_value():
    register_measure("rate")(lambda runs: runs.rewards[:, 0] / runs.pulls[:, 0])
    results = run(STUDY | {"agents": ["uniform"], "horizon": 1})
    assert 0 < results.runs.rate.isna().sum() < 250
    assert results.summary.rate_mean[0] == pytest.approx(results.runs.rate.mean())
    assert "register it with best=" in refusal(STUDY | {"measure": "rate"})


@pytest.mark.parametrize("name", ["regret", "Regret SE", "pending", "runs", "task_regret", "test"])
def test_a_built_in_name_is_refused_at_its_line(name):
    path = write("mine.py", PLUGIN.replace('"imbalance"', repr(name)))
    with pytest.raises(InputError, match=r"mine\.py:4: .* is built in"):
        run(STUDY, plugins=[path])


def test_a_measure_that_changes_what_it_is_given_spoils_nothing():
    plain = run(STUDY)
    register_measure("vandal")(lambda runs: [one.fill(0) for one in runs] and runs.pulls[:, 0])
    assert run(STUDY).arms.equals(plain.arms)


def test_exact_evaluation_has_none():
    register_measure("imbalance", best="lowest")(imbalance)
    exact = STUDY | {"method": "exact", "horizon": 4}
    assert run(exact).summary.imbalance_mean.isna().all()
    assert "`imbalance` needs a simulation" in refusal(exact | {"measure": "imbalance"})


@pytest.mark.slow
def test_it_travels_to_workers_that_lack_its_file():
    here = run(STUDY, plugins=plugin())
    Path("mine.py").unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert run(STUDY, executor=pool).runs.equals(here.runs)


@pytest.mark.slow
def test_the_recipes_false_positives_agree_with_numpy():
    path = ROOT / "configs" / "wald"
    changes = {"sweep": None, "agents": ["thompson", "uniform"], "figures": None, "tune": None}
    results = run(path.with_suffix(".yaml"), plugins=path.with_suffix(".py"), overrides=changes)
    rng, rows, counts = np.random.default_rng(0), np.arange(5000), np.zeros((2, 5000, 2))
    for _ in range(785):
        counts[rng.integers(2, size=5000), rows, rng.beta(*(counts + 1)).argmax(axis=1)] += 1
    rates = counts[0] / counts.sum(axis=0)
    variance = (rates * (1 - rates) / counts.sum(axis=0)).sum(axis=1)
    thompson, uniform = by_agent(results, "rejection_rate")
    assert sigmas(thompson, np.diff(rates)[:, 0] ** 2 > 1.96**2 * variance) < 4
    assert sigmas(uniform, 0.05) < 4 < sigmas(thompson, 0.1)


def test_results_can_be_pickled_as_they_are_for_the_process_that_draws():
    register_measure("imbalance", best="lowest")(imbalance)
    results = run(STUDY | {"measure": "imbalance"})
    assert repr(results) == repr(pickle.loads(pickle.dumps(results)))
