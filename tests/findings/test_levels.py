"""Each claim of a verdict holds at the level that it states."""

import re
from functools import cache

import numpy as np
import pytest
from scipy import stats

from bandit_sim import run
from bandit_sim.findings.inference import comparisons
from bandit_sim.simulation.measures.criteria import BUILT_IN
from tests.helpers import config

KINDS = [
    "regret_mean",
    "reward_mean",
    "simple_regret_mean",
    "right_choice_rate",
    "sample_size_mean",
]
CLAIM = r"^(\w+) (?:wins|is best, barring runs rarer than 1 in ([\d,]+)) \("


def is_within(count, tries, error):
    return stats.binomtest(count, tries, error, "greater").pvalue > 0.01


@pytest.mark.parametrize("times", [1.01, 1.5, 3, 20, 100])
def test_a_lead_barring_rare_runs_is_seldom_claimed_where_there_is_none(times):
    """Losses come some times as often as the rarest runs that the claim covers. They are so large
    that the rest have a mean of 0, once those rarest are left out."""
    rng, rare = np.random.default_rng(0), 1 / comparisons.rarity(1000, 0.1)
    probability = times * rare
    gain = (probability - rare) / (1 - probability)
    samples = np.where(rng.random((1500, 1000)) < probability, -1, gain)
    bound = max(gain, 1)
    claims = sum(comparisons.is_positive_barring_rare_runs(one, bound, 0.1) for one in samples)
    assert claims <= 0.1 * 1500
    assert claims or times > 1.5  # where no loss was seen


def test_the_wealth_that_such_a_claim_needs():
    """With equal gains and no loss, the manual's stakes have a known wealth."""
    gains = np.geomspace(5e-8, 3e-7, 60)
    wealths = ((1 + gains[:, None] * 2.0 ** np.arange(-5, 19)) ** 200).mean(axis=1)
    found = [
        comparisons.is_positive_barring_rare_runs(np.full(200, gain), 1, 0.025) for gain in gains
    ]
    assert found == (wealths >= 1 / 0.02).tolist()
    assert 0 < sum(found) < 60


def test_an_agent_that_is_nearly_always_ahead_is_said_to_be():
    world = {"type": "bernoulli", "arms": 10}
    study = config("ucb_tuned", "thompson", environment=world, horizon=3000, runs=200)
    verdict = run(study).verdict
    assert verdict.startswith("thompson is best, barring runs rarer than 1 in 37 (95% confidence)")
    assert "wins" not in verdict


@pytest.mark.slow
def test_the_runs_that_it_asks_for_mostly_settle_it():
    study = config("ucb_tuned", "thompson", environment={"type": "bernoulli", "arms": 10})
    settled = []
    for seed in range(30):
        verdict = run(study, horizon=1000, runs=100, seed=seed).verdict
        if asked := re.search(r"`runs: (\d+)` will probably", verdict):
            again = run(study, horizon=1000, runs=int(asked[1]), seed=seed)
            settled.append("thompson wins" in again.verdict)
    assert len(settled) > 20
    assert np.mean(settled) > 0.5


def ruinous(has_rule):
    sharp = {"name": "sharp", "type": "thompson", "reshape": 0.2}
    stop = {"prob_best": 0.99, "looks": [30, 100, 300, 1000]} if has_rule else None
    return config("thompson", sharp, environment=[0.9, 0.6], horizon=3000, stop=stop)


@cache
def many_ruinous_runs(has_rule):
    return run(ruinous(has_rule), runs=50_000, seed=10**6)._study.series


@pytest.mark.slow
@pytest.mark.parametrize("measure", KINDS)
def test_claims_hold_where_an_agent_has_rare_ruinous_runs(measure):
    has_rule, criterion = measure == "sample_size_mean", BUILT_IN.criterion_named(measure)
    study, sign = (
        ruinous(has_rule) | {"measure": measure},
        1 if criterion.best(1) == "lowest" else -1,
    )
    true = {one.label: sign * criterion.by_run(one.block) for one in many_ruinous_runs(has_rule)}
    verdicts = [
        run(study, runs=runs, seed=seed).verdict for seed in range(25) for runs in (40, 400)
    ]
    false = 0
    for claim in filter(None, (re.match(CLAIM, verdict) for verdict in verdicts)):
        leads = np.sort(sum(true.values()) - 2 * true[claim[1]])
        barred = len(leads) // int(claim[2].replace(",", "")) if claim[2] else 0
        false += leads[barred:].mean() <= 0
    assert is_within(false, len(verdicts), 0.05)
    assert measure != "regret_mean" or any("sharp is best, barring" in one for one in verdicts)


@pytest.mark.slow
@pytest.mark.parametrize("until", [None, "settled"])
@pytest.mark.parametrize("measure", KINDS)
def test_equal_agents_seldom_get_any_claim_or_count_of_runs(measure, until):
    """These three have one distribution."""
    agents = (
        "uniform",
        {"type": "epsilon_greedy", "epsilon": 1},
        {"type": "softmax", "temperature": 1e9},
    )
    study = config(*agents, environment=[0.7, 0.4], horizon=12, runs=300, confidence=0.8)
    study |= {"measure": measure, "until": until, "stop": {"prob_best": 0.8, "every": 4}}
    if measure == "regret_mean":
        del study["stop"]
    verdicts = [run(study, seed=seed).verdict for seed in range(40)]
    assert is_within(sum("confidence" in one or "`runs: " in one for one in verdicts), 40, 0.2)
    assert sum(one.startswith("Too close") for one in verdicts) > 20
