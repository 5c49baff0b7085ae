"""Simulated regret against a dynamic programme that shares no code with the simulator."""

from functools import cache

import pytest
from scipy import stats

from bandit_sim import run
from tests.helpers import SIGMAS, by_agent, config, sigmas

MEANS, HORIZON, RUNS = (0.35, 0.65), 12, 100_000
ENVIRONMENTS = {
    "beta": list(MEANS),
    "dirichlet": {
        "type": "categorical",
        "values": [0, 1],
        "probabilities": [[1 - p, p] for p in MEANS],
    },
}


def thompson(first, second):
    """The probability that the first arm draws higher, as a beta-binomial tail."""
    (a, b), (c, d) = ((s + 1, f + 1) for s, f in (first, second))
    return stats.betabinom.sf(c - 1, c + d - 1, a, b)


def greedy(estimate, tie=0.5):
    def probability(first, second):
        one, other = estimate(*first), estimate(*second)
        return tie if one == other else float(one > other)

    return probability


def mean(s, f):
    return (s + 1) / (s + f + 2)


def mode(s, f):
    return s / (s + f) if s + f else 0.5


def exact_regret(probability_of_first):
    @cache
    def ahead(first, second):
        if sum(first + second) == HORIZON:
            return 0
        (s, f), (t, g), (p, q) = first, second, MEANS
        worse = q - p + p * ahead((s + 1, f), second) + (1 - p) * ahead((s, f + 1), second)
        better = q * ahead(first, (t + 1, g)) + (1 - q) * ahead(first, (t, g + 1))
        probability = probability_of_first(first, second)
        return probability * worse + (1 - probability) * better

    return ahead((0, 0), (0, 0))


def simulated(agent, family="beta"):
    experiment = config(agent, environment=ENVIRONMENTS[family], horizon=HORIZON, runs=RUNS)
    return by_agent(run(experiment))[0]


@pytest.mark.parametrize("family", ENVIRONMENTS)
@pytest.mark.parametrize(
    ("agent", "policy"),
    [
        ({"type": "thompson"}, thompson),
        ({"type": "thompson", "sampler": "direct"}, thompson),
        ({"type": "greedy", "estimate": "mean"}, greedy(mean)),
        ({"type": "greedy", "estimate": "mode"}, greedy(mode)),
    ],
    ids=["lazy", "direct", "mean", "mode"],
)
@pytest.mark.slow
def test_regret_is_exact(agent, policy, family):
    assert sigmas(simulated(agent, family), exact_regret(policy)) < SIGMAS


@pytest.mark.parametrize(
    ("agent", "policy"),
    [
        ({"type": "thompson", "prior": [1.3, 1.3]}, thompson),
        ({"type": "thompson", "reshape": 0.9}, thompson),
        ({"type": "greedy"}, greedy(mean, tie=0.55)),
    ],
    ids=["prior", "sharper draws", "uneven ties"],
)
@pytest.mark.slow
def test_a_planted_bias_is_rejected(agent, policy):
    assert sigmas(simulated(agent), exact_regret(policy)) > SIGMAS


@pytest.mark.parametrize("environment", [[0.3, 0.5, 0.45], ENVIRONMENTS["dirichlet"]])
def test_mode_under_laplace_is_mean_under_uniform(environment):
    agents = {"type": "greedy", "estimate": "mode", "prior": "laplace"}, {"type": "greedy"}
    by_mode, by_mean = by_agent(run(config(*agents, environment=environment, runs=500)))
    assert (by_mode == by_mean).all()
    assert len(set(by_mean)) > 5


def test_thompson_matches_russo_and_van_roys_table():
    environment = {"type": "bernoulli", "arms": 10, "prior": "uniform"}
    row = run(config(environment=environment, horizon=1000, runs=4000)).summary.iloc[0]
    assert abs(row.regret_mean - 28.504) < 3 * (0.46**2 + row.regret_se**2) ** 0.5
