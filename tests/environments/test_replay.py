import re

import numpy as np
import pandas as pd
import pytest

from bandit_sim import DataWarning, run
from tests.helpers import (
    SIGMAS,
    by_agent,
    config,
    frequencies_fit,
    plan_of,
    real_data,
    refusal,
    sigmas,
)

MEANS = np.array([0.5, 0.4, 0.3])
LOGGING = {"uniform": [1 / 3] * 3, "uneven": [0.15, 0.25, 0.6]}
LOG = {"type": "replay", "file": "log.csv", "arm": "arm", "reward": "reward"}
AGENT = {"type": "thompson", "sampler": "direct"}

pytestmark = pytest.mark.filterwarnings("ignore:The log is too small")


def write_log(probabilities, events, seed=0):
    rng = np.random.default_rng(seed)
    arm = rng.choice(3, events, p=probabilities)
    columns = {"arm": arm, "reward": 1 * (rng.random(events) < MEANS[arm])}
    pd.DataFrame(columns | {"p": np.array(probabilities)[arm]}).to_csv("log.csv", index=False)
    return LOG | ({"propensity": "p"} if len(set(probabilities)) > 1 else {})


@pytest.mark.parametrize("logging", LOGGING)
@pytest.mark.slow
def test_replay_agrees_with_simulation_and_its_intervals_cover(logging):
    (direct,) = by_agent(
        run(config(AGENT, environment=[*MEANS], horizon=200, runs=20_000)), "reward"
    )
    truth, rows = direct.mean() / 200, []
    for seed in range(150):
        environment = write_log(LOGGING[logging], 3000, seed)
        experiment = config(AGENT, environment=environment, horizon=200, runs=150, confidence=0.9)
        rows.append(run(experiment, seed=seed).summary)
    rows = pd.concat(rows)
    assert (rows.events_used == 200).all()
    assert sigmas(rows.reward_rate, direct / 200) < SIGMAS
    covered = ((rows.reward_rate_low < truth) & (truth < rows.reward_rate_high)).sum()
    assert frequencies_fit([covered, 150 - covered], [0.9, 0.1], level=1e-2)
    agents_noise_alone = ((rows.reward_rate - truth).abs() < 1.645 * rows.reward_se / 200).sum()
    assert agents_noise_alone < 0.6 * 150


def test_a_run_ends_with_the_log_and_reports_no_regret():
    experiment = config("uniform", environment=write_log(LOGGING["uniform"], 900), horizon=10**9)
    results = run(experiment)
    assert (results.runs.events_used == pd.read_csv("log.csv").arm.value_counts().min()).all()
    assert results.summary.regret_mean.isna().all()


def write_bandits_log(events=30_000):
    """The best arm's probability rises to almost 1, as under Thompson sampling."""
    rng = np.random.default_rng(0)
    rest = np.geomspace(1 / 3, 1e-3, events)
    arm = np.where(rng.random(events) < 2 * rest, rng.integers(1, 3, events), 0)
    columns = {"arm": arm, "reward": 1 * (rng.random(events) < MEANS[arm])}
    pd.DataFrame(columns | {"p": np.where(arm, rest, 1 - 2 * rest)}).to_csv("log.csv")
    return LOG | {"propensity": "p"}


@pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")
@pytest.mark.parametrize("where", [[], ["p > 0.05"]])
def test_agents_play_equally_many_steps_in_each_run(where):
    log = write_bandits_log() | {"where": where}
    one, other = by_agent(
        run(config(AGENT, "uniform", environment=log, horizon=10**5)), "events_used"
    )
    assert (one == other).all()
    assert len(set(one)) > 1


def test_a_bandits_log_is_pointed_to_a_table_which_finds_the_true_gain():
    agents, log = ("uniform", AGENT), write_bandits_log()
    with pytest.warns(DataWarning, match="`type: table`") as caught:
        run(config(*agents, environment=log, horizon=500))
    assert "`where`" not in str(caught[0].message)
    table = LOG | {"type": "table"}
    found, true = (
        run(config(*agents, environment=world, horizon=500, runs=500)).comparisons.gain[0]
        for world in (table, [*MEANS])
    )
    assert found == pytest.approx(true, rel=0.25)  # a worse arm has 1,700 events, so 2.5 sds


@pytest.mark.slow
def test_the_interval_of_a_gain_covers():
    study = config("uniform", AGENT, environment=[*MEANS], horizon=200, confidence=0.9)
    truth, covered = run(study, runs=20_000).comparisons.gain[0] / 200, []
    for seed in range(100):
        log = write_log(LOGGING["uniform"], 3000, seed)
        verdict = run(study | {"environment": log}, runs=300, seed=seed).verdict
        if ends := re.search(
            r"higher than uniform's \(by (\S+) to (\S+), allowing for the log", verdict
        ):
            covered.append(float(ends[1]) < truth < float(ends[2]))
    assert len(covered) > 90
    assert frequencies_fit([sum(covered), len(covered) - sum(covered)], [0.9, 0.1], level=1e-2)


def test_an_uneven_log_needs_its_propensities():
    write_log(LOGGING["uneven"], 900)
    assert "name the `propensity` column" in refusal(config(environment=LOG))


def test_propensities_that_contradict_the_log_get_a_warning():
    environment = write_log(LOGGING["uneven"], 900)
    pd.read_csv("log.csv").assign(p=1 / 3).to_csv("log.csv")
    with pytest.warns(DataWarning, match=r"`2` is in the log 1\.\d times as often"):
        plan_of(config(environment=environment))


def test_a_large_log_ranks_agents_without_a_warning(recwarn):
    environment = write_log(LOGGING["uniform"], 60_000)
    results = run(config(AGENT, "uniform", environment=environment, horizon=2000))
    assert results.verdict.startswith("thompson wins")
    assert not recwarn


def test_the_open_bandit_sample_is_too_small():
    columns = {"arm": "item_id", "reward": "click", "propensity": "propensity_score"}
    environment = {"type": "replay", "file": real_data("obd_random_men.csv"), **columns}
    with pytest.warns(DataWarning, match="too small to rank agents"):
        results = run(config(AGENT, "uniform", environment=environment, horizon=10_000))
    assert results.verdict.startswith("No verdict")
