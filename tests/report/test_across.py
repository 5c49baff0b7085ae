import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import load, run
from tests.helpers import SIGMAS, config, frequencies_fit, plan_of, refusal, sigmas, store, tables

WORLDS = {"environment.prior": {"rare": [1, 9], "flat": [1, 1]}}
DRAWN = {"type": "bernoulli", "arms": 3}
DIRECT = {"type": "thompson", "sampler": "direct"}


def test_across_is_the_mean_and_the_worst_ratio():
    oracle = DIRECT | {"name": "oracle", "prior": "environment"}
    results = store(config(DIRECT, oracle, "uniform", environment=DRAWN, sweep=WORLDS, runs=400))
    grid = results.summary.pivot(index="agent", columns="environment.prior", values="regret_mean")
    across = results.across.set_index("agent")
    assert across.regret_mean.to_dict() == approx(grid.mean(axis=1).to_dict())
    assert across.worst_ratio.to_dict() == approx((grid / grid.min()).max(axis=1).to_dict())
    assert grid.flat.oracle == grid.flat.thompson
    assert grid.rare.oracle < grid.rare.thompson
    assert results.verdict.startswith("Averaged over the 2 scenarios, oracle is best")
    assert "| **" in results.to_markdown()
    cells = results.to_markdown("across").splitlines()[-1].split("|")[2:4]
    shown = [float(cell.partition("±")[0]) for cell in cells]
    assert shown == approx([grid.rare.uniform, grid.flat.uniform], rel=0.01)
    assert tables(run("out/config.yaml")) == tables(results)
    assert "only if the environment has one" in refusal(config(oracle))


@pytest.mark.slow
def test_its_intervals_cover():
    experiment = config(
        DIRECT, "greedy", "uniform", environment=DRAWN, sweep=WORLDS, confidence=0.8
    )
    truth = run(experiment, runs=50_000, seed=999).across.iloc[2]
    rows = pd.DataFrame([run(experiment, runs=150, seed=seed).across.iloc[2] for seed in range(80)])
    for name, stem in (("regret_mean", "regret"), ("worst_ratio", "worst_ratio")):
        covered = ((rows[f"{stem}_low"] < truth[name]) & (truth[name] < rows[f"{stem}_high"])).sum()
        assert frequencies_fit([covered, 80 - covered], [0.8, 0.2], level=1e-2)


def test_ranges_and_a_swept_baseline():
    sweep = {
        "agents.epsilon_greedy.epsilon": {"low": 0, "high": 0.3, "step": 0.1},
        "horizon": {"low": 10, "high": 100, "count": 3, "scale": "log", "whole": True},
    }
    experiment = config("epsilon_greedy", sweep=sweep, baseline="Epsilon_greedy(epsilon=0.2)")
    assert [[*axis.values()] for axis in plan_of(experiment).axes] == [
        [[0, 0.1, 0.2, 0.3]],
        [[10, 32, 100]],
    ]
    assert set(run(experiment).comparisons.baseline_label) == {"epsilon_greedy (epsilon=0.2)"}
    assert "did you mean" in refusal(experiment | {"baseline": "epsilon_greedy (epsilon=0.7)"})
    assert "joined by dots" in refusal(config(sweep={"environment": {"arms": [2, 3]}}))


def test_until_settled_spends_least_on_clear_losers():
    close = {"type": "epsilon_greedy", "epsilon": 0.6}
    experiment = config(
        DIRECT, close, "uniform", environment=[0.8, 0.4], until="settled", runs=10**5
    )
    experiment["agents"].append(DIRECT | {"name": "near", "reshape": 1.3})
    results = store(experiment, workers=1)
    runs = results.summary.runs.tolist()
    assert runs[2] == 200 < runs[3] == runs[0] < 10**5
    assert results.verdict.startswith("thompson wins")
    assert load("out").finished
    assert tables(store(experiment)) == tables(results) == tables(run(experiment, workers=2))


@pytest.mark.slow
def test_until_settled_holds_its_error_rate_among_equal_agents():
    """Two agents of one distribution. Short runs with large gaps make the bound as tight as it
    gets."""
    agents = {"type": "uniform"}, {"type": "epsilon_greedy", "epsilon": 1}
    experiment = config(
        *agents, environment=[1, 0], horizon=1, runs=2000, until="settled", confidence=0.8
    )
    wins = sum("wins" in run(experiment, seed=seed).verdict for seed in range(100))
    assert wins <= 20


def test_tests_of_mixed_sizes_and_their_halves():
    rates = {"a": [0.9, 0.1], "b": [0.5, 0.3, 0.1], "lone": [0.5], "c": [0.2] * 4, "d": [0.7, 0.6]}
    rows = [(test, 10 * rate, 10) for test, own in rates.items() for rate in own]
    pd.DataFrame(rows, columns=[*"tsn"]).round().to_csv("t.csv")
    table = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n", "group": "t"}
    table["truth"] = "observed"
    results = run(config("uniform", environment=table, runs=4000))
    assert results.runs.run.tolist() == [*range(4000)]
    assert frequencies_fit(np.bincount(results.runs.test), [0.25] * 4)
    for test, gap in enumerate([0.4, 0.05, 0.2]):
        assert sigmas(results.runs.regret[results.runs.test == test], 50 * gap) < SIGMAS
    assert results.arms.true_mean[2:].tolist() == approx([0.15, 0.2], abs=0.005)
    assert results.curves.regret_mean.iloc[-1] == approx(results.runs.regret.mean())
    for tests, count in (("earlier", 2), ("later", 2), ([0.8, 1], 1)):
        assert (
            plan_of(config(environment=table | {"tests": tests})).scenarios[0].scenario.bandit.tests
            == count
        )


def test_a_fitted_prior_is_printed():
    pd.DataFrame({"s": [1, 9, 30, 4], "n": 50}).to_csv("t.csv")
    prior = {"fit": {"file": "t.csv", "successes": "s", "trials": "n"}}
    assert "thompson  Beta(" in str(run(config(DIRECT | {"prior": prior})))
