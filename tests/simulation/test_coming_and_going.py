"""Arms that come and go. The audit follows single runs; here whole studies are held to plain
simulations."""

from pathlib import Path

import numpy as np
import pytest

from bandit_sim import InputError, make_environment, run, trace, tune
from tests.helpers import SIGMAS, config, refusal

TURNOVER = {"type": "bernoulli", "arms": 4, "prior": [2, 8], "turnover": 0.03}
LISTED = {"type": "bernoulli", "means": [0.3, 0.5, 0.7]}
WORLDS = {
    "turnover": TURNOVER,
    "arrives": LISTED | {"arrives": [0, 0, 120]},
    "leaves": LISTED | {"leaves": [None, None, 120]},
    "all three": TURNOVER | {"arrives": [0, 0, 50, 100], "leaves": [100, None, 200, None]},
}


def plain_regrets(world, prior, horizon=300, runs=6000):
    rng, rows, arms = np.random.default_rng(0), np.arange(runs), world.get("arms", 3)
    means = np.tile(world["means"], (runs, 1)) if "means" in world else rng.beta(2, 8, (runs, arms))
    arrives = np.array(world.get("arrives", [0] * arms))
    leaves = np.array([step or horizon for step in world.get("leaves", [None] * arms)])
    counts, regrets = np.tile(prior, (runs, arms, 1)).astype(float), np.zeros(runs)
    for step in range(1, horizon + 1):
        there = np.flatnonzero((arrives < step) & (step <= leaves))
        if step > 1:
            changed = np.flatnonzero(rng.random(runs) < world.get("turnover", 0))
            new = changed, rng.choice(there, len(changed))
            means[new], counts[new] = rng.beta(2, 8, len(changed)), prior
        pulled = there[rng.beta(counts[:, there, 0], counts[:, there, 1]).argmax(axis=1)]
        regrets += means[:, there].max(axis=1) - means[rows, pulled]
        counts[rows, pulled, 1 * (rng.random(runs) >= means[rows, pulled])] += 1
    return regrets


@pytest.mark.parametrize("prior", [[1, 1], [2, 8]])
@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.slow
def test_each_way_agrees_with_a_plain_simulation(name, prior):
    agent = {"type": "thompson", "prior": prior}
    ours = run(config(agent, environment=WORLDS[name], horizon=300, runs=20_000)).summary
    plain = plain_regrets(WORLDS[name], prior)
    error = np.hypot(ours.regret_se[0], plain.std() / np.sqrt(len(plain)))
    assert abs(ours.regret_mean[0] - plain.mean()) < SIGMAS * error


def test_every_agent_meets_the_same_newcomers_with_the_same_rewards():
    source = config("thompson", "uniform", environment=TURNOVER | {"turnover": 0.2}, horizon=200)
    steps = [trace(source, agent=name, compiled=False) for name in source["agents"]]
    assert steps[0].filter(like="true_mean").equals(steps[1].filter(like="true_mean"))
    paid = [
        one.reward.groupby(one.filter(like="identity").to_numpy()[one.index, one.arm]).agg(list)
        for one in steps
    ]
    both = paid[0].index.intersection(paid[1].index)
    assert len(both) > 15
    assert all(a == b for new in both for a, b in zip(paid[0][new], paid[1][new], strict=False))


def test_how_soon_a_good_newcomer_is_found_and_how_often_never():
    world = {"type": "bernoulli", "means": [0.5, 0, 1], "arrives": [0, 20, 60]}
    agents = {"type": "explore_then_commit", "pulls": 2}, {"type": "greedy", "estimate": "mle"}
    results = run(config(*agents, environment=world, horizon=100, runs=3), compiled=False)
    assert results.summary.good_newcomers_mean.tolist() == [1, 1]
    assert results.summary.never_found_rate.tolist() == [1, 0]
    assert results.summary.stuck_rate.tolist() == [1, 0]
    assert results.summary.newcomer_wait_mean[1] == 15
    assert "steps to find one" in str(results)


def test_an_arm_that_has_left_is_no_longer_best():
    world = {"type": "bernoulli", "means": [0, 1], "leaves": [None, 48]}
    row = run(config("greedy", environment=world, runs=2), compiled=False).runs.iloc[0]
    assert (row.stuck, row.simple_regret) == (0, 0)
    assert row.regret <= 1


@pytest.mark.slow
def test_the_report_and_a_trace_are_drawn():
    source = config(environment=WORLDS["all three"], horizon=300, feedback={"delay": {"mean": 5}})
    run(source, out="out"), trace(source, out="trace")
    assert all(
        title in Path("out/report.html").read_text() for title in ("New arms", "Late rewards")
    )
    assert Path("trace/trace.png").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "key", "ends"),
    [
        ({"environment": TURNOVER}, "agents.0.prior.mean", (0.02, 0.9)),
        ({"feedback": {"delay": {"mean": 30}}}, "feedback.delay.mean", (1, 200)),
    ],
)
def test_tune_works_with_both(keys, key, ends):
    agent = {"type": "thompson", "prior": {"mean": 0.9, "strength": 20}}
    search = {"search": {key: {"low": ends[0], "high": ends[1]}}}
    found = tune(config(agent, horizon=300, runs=300, tune=search, **keys))
    assert found.best[key] < np.mean(ends)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"arrives": [0, 0, 30], "leaves": [None, None, 30]}, "leaves[2]: this arm would leave"),
        ({"arrives": [0, 21, 30], "leaves": [20, None, None]}, "no arm is there at step 21"),
        ({"arrives": [1, 1, 1]}, "no arm is there at step 1"),
        ({"leaves": [49, 9, 9]}, "no arm is there at step 50"),
        ({"arrives": [0, 0]}, "give each of the 3 arms a step"),
        ({"turnover": 0.1}, "give `arms` and a `prior` in place of `means`"),
    ],
)
def test_mistakes(keys, words):
    assert words in refusal(config(environment=LISTED | keys))


def test_all_arms_may_leave_at_the_horizon():
    assert len(
        run(config(environment=LISTED | {"leaves": [50, 9, 9]}, runs=1), compiled=False).runs
    )


@pytest.mark.parametrize(
    ("agent", "keys", "words"),
    [
        ("optimal", {"horizon": 9}, "an agent that can meet a new arm"),
        ({"type": "thompson", "subsample": 2}, {}, "the same arms throughout"),
        ("thompson", {"stop": {"prob_best": 0.9}}, "the same arms throughout"),
        (
            "thompson",
            {"method": "exact", "horizon": 5},
            "`method: exact` cannot go with `turnover`",
        ),
    ],
)
def test_what_cannot_serve_them_is_refused(agent, keys, words):
    assert words in refusal(config(agent, environment=TURNOVER, **keys))


def test_an_environment_by_hand_keeps_its_arms():
    with pytest.raises(InputError, match="arms come and go only in a study"):
        make_environment(TURNOVER)
