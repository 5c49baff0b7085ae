"""Going on from a live test's counts: how much longer, and which arm wins."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import run, trace
from bandit_sim.report.formatting import percent
from tests.helpers import SIGMAS, by_agent, config, probability_of_best, refusal, sigmas, write

WINS, TRIALS = np.array([3, 5, 1]), np.array([12, 14, 3])
PER_ARM = {"per_arm": np.column_stack([WINS + 2, TRIALS - WINS + 3]).tolist()}


def live(**keys):
    rows = zip(["red", "green", "blue"], WINS, TRIALS, strict=True)
    file = write("t.csv", "ad,s,n\n" + "".join(f"{ad},{s},{n}\n" for ad, s, n in rows))
    columns = {"successes": "s", "trials": "n", "label": "ad"}
    return {
        "type": "table",
        "file": file,
        **columns,
        "warm_start": True,
        "truth": "observed",
    } | keys


@pytest.mark.parametrize("kind", ["thompson", "greedy", "allocation", "bayes_ucb"])
def test_it_is_the_same_as_the_posteriors_written_out(kind):
    keys = {"stop": {"prob_best": 0.9, "every": 10}, "runs": 6}
    world = live(truth="posterior", prior=[2, 3])
    warm, written = (
        run(config({"type": kind, "prior": prior}, environment=arms, **keys), compiled=False)
        for prior, arms in (([2, 3], world), (PER_ARM, world | {"warm_start": False}))
    )
    assert warm.runs.to_csv() == written.runs.to_csv()


def test_it_agrees_with_exact_evaluation_and_with_a_sum_by_hand():
    def regret(horizon, **keys):
        agent = {"type": "thompson", "prior": [2, 3]}
        return run(config(agent, environment=live(), horizon=horizon, **keys))

    (sampled,) = by_agent(regret(12, runs=40_000))
    assert sigmas(sampled, regret(12, method="exact").summary.regret_mean[0]) < SIGMAS
    gaps = (WINS / TRIALS).max() - WINS / TRIALS
    first = probability_of_best(PER_ARM["per_arm"]) @ gaps
    assert regret(1, method="exact").summary.regret_mean[0] == approx(first)


def test_an_index_agent_begins_with_the_counts():
    wins, pulls = WINS.astype(float), TRIALS.astype(float)
    for step in trace(config("ucb1", environment=live()), compiled=False).itertuples():
        indices = wins / pulls + np.sqrt(2 * np.log(pulls.sum() + 1) / pulls)
        assert indices[step.arm] == approx(indices.max())
        wins[step.arm] += step.reward
        pulls[step.arm] += 1


@pytest.mark.parametrize(
    "agent",
    [
        "exp3",
        {"type": "thompson", "window": 9},
        {"type": "greedy", "estimate": "mle"},
        {"type": "thompson", "posterior": "dirichlet", "grid": 3},
    ],
    ids=str,
)
def test_agents_that_cannot_start_from_counts_are_refused(agent):
    assert "`warm_start`" in refusal(config(agent, environment=live()))


@pytest.mark.parametrize("horizon", [30, 1000])
def test_the_verdict_and_the_first_plot_say_how_much_longer(horizon):
    keys = {"stop": {"prob_best": 0.9, "every": 10}, "horizon": horizon, "runs": 300}
    results = run(
        config("uniform", "thompson", environment=live(truth="posterior", prior="uniform"), **keys)
    )
    waits = results.runs.fillna({"stop_step": np.inf}).groupby("agent").stop_step
    paces = {agent: (np.sort(steps)[239], np.isinf(steps).mean()) for agent, steps in waits}
    advised = re.search(r"under (\w+), the quickest", results.verdict)[1]
    wait, undecided = paces[advised]
    assert (wait, undecided) == min(paces.values())
    assert (wait <= horizon) == (horizon == 1000)
    said = (
        f"Plan for {wait:,.0f} more steps" if horizon == 1000 else f"only {percent(1 - undecided)}"
    )
    assert said in results.verdict
    stops = results.stops[(results.stops.agent == advised) & (results.stops.chosen == 1)]
    for name, count in stops.label.value_counts().items():
        assert f"{name} in {percent(count / 300)}" in results.verdict
    assert results.figures[:2] == ["answer", "waiting"]
    assert results.plot("waiting", Figure().subplots()).get_xlabel() == "more steps"


def test_true_rates_are_drawn_from_the_counts_that_the_agent_starts_with():
    """Then the agent's beliefs are true, so a winner at 0.9 is right at least that often."""
    stop = {"prob_best": 0.9, "every": 10}
    study = config(
        "uniform", environment=live(truth="posterior", prior="uniform"), stop=stop, horizon=300
    )
    row = run(study, runs=1000).summary.iloc[0]
    winners = round(1000 * (row.power + row.false_winner_rate))
    assert stats.binom.sf(round(1000 * row.false_winner_rate) - 1, winners, 0.1) > 1e-4


def test_only_a_live_test_under_a_rule_is_told_how_much_longer():
    for study in (config(environment=live()), config(stop={"prob_best": 0.9, "every": 25})):
        assert "reach a decision" not in run(study, runs=3, compiled=False).verdict
