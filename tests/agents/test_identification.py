"""Finding the best arm: within a budget, and with a guarantee."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import RunError, make_agent, register_agent, run, trace
from bandit_sim.agents.track_and_stop import optimal_weights
from tests.audit.reference import identification as reference
from tests.helpers import SIGMAS, config, refusal


def weights_of(means):
    weights = np.zeros(len(means))
    optimal_weights(np.array(means, float), weights)
    return weights


def test_the_published_weights():
    assert weights_of([0.5, 0.45, 0.43, 0.4]) == approx([0.417, 0.390, 0.136, 0.057], abs=6e-4)
    five = weights_of([0.3, 0.21, 0.2, 0.19, 0.18])
    assert five == approx([0.336, 0.251, 0.177, 0.132, 0.104], abs=6e-4)


@settings(max_examples=40)
@given(st.lists(st.integers(0, 1000), min_size=1, max_size=8))
@example([1000, 0])
@example([1000, 999, 0, 0])
@example([1, 0, 0, 0, 0, 0])
@example([7, 7, 2])
def test_the_weights_give_the_most_evidence(thousandths):
    means = np.array(thousandths) / 1000
    assert weights_of(means) == approx(reference.optimal_weights(means), abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "pulls"),
    [
        ("sequential_halving", [6, 6, 6 + 11, 6 + 11 + 16, 6 + 11 + 16 + 5]),
        ("successive_rejects", [11, 14, 18, 27, 27 + 3]),
    ],
)
def test_the_schedules(kind, pulls):
    """Of 100 pulls on 5 arms. For rejects, (100 - 5) / c is 53.3."""
    world = {"type": "gaussian", "means": [1, 2, 3, 4, 5], "sd": 0.01}
    arms = trace(config(kind, environment=world, horizon=100), compiled=False).arm
    assert np.bincount(arms).tolist() == pulls


@pytest.mark.parametrize("kind", ["sequential_halving", "successive_rejects"])
def test_on_two_arms_the_error_is_a_binomial_sum(kind):
    each = 20 if kind == "sequential_halving" else 19
    joint = np.outer(*(stats.binom.pmf(range(each + 1), each, rate) for rate in (0.5, 0.4)))
    wrong = np.triu(joint, 1).sum() + np.trace(joint) / 2
    found = run(config(kind, environment=[0.5, 0.4], horizon=40, runs=20_000)).summary
    assert found.wrong_choice_rate[0] == approx(wrong, abs=SIGMAS * 0.5 / np.sqrt(20_000))


@pytest.mark.parametrize(("kind", "least"), [("sequential_halving", 15), ("successive_rejects", 6)])
def test_a_budget_too_small_for_one_round(kind, least):
    study = config(kind, environment=[0.5] * 5)
    assert f"first round on 5 arms; give it at least {least}" in refusal(study, horizon=least - 1)
    assert len({*trace(study, horizon=least, compiled=False).arm}) == 5


def test_a_sweep_of_the_horizon_draws_error_against_budget():
    results = run(config("successive_rejects", runs=300, sweep={"horizon": [30, 300, 3000]}))
    (line,) = results.plot("budget", Figure().subplots()).lines
    assert line.get_ydata().tolist() == results.summary.wrong_choice_rate.tolist()
    assert line.get_ydata()[0] > 0.2 > 0.01 > line.get_ydata()[2]


class Stubborn:
    def __init__(self, names=2):
        self.names = names

    def select(self, rng):
        return 0

    def update(self, arm, reward):
        pass

    def recommend(self):
        return self.names


def test_a_plugins_recommendation_replaces_the_most_pulled_arm():
    register_agent("stubborn")(Stubborn)
    assert run(config("stubborn", environment=[0.1, 0.2, 0.9])).summary.right_choice_rate[0] == 1
    assert make_agent("stubborn", [*"abc"], seed=0).recommend() == "c"
    with pytest.raises(RunError, match="recommend returned an arm outside"):
        run(config({"type": "stubborn", "names": 3}))


@pytest.mark.parametrize("kind", ["sequential_halving", "track_and_stop", "thompson"])
def test_by_hand_it_recommends_and_that_changes_no_choice(kind):
    def play(asks):
        agent, arms = make_agent(kind, [*"abcd"], seed=3, horizon=40), []
        for _ in range(40):
            if asks:
                agent.recommend()
            arms.append(agent.select())
            agent.update(arms[-1], arms[-1] == "c")
        return arms, agent.recommend()

    assert play(asks=True) == (play(asks=False)[0], "c")


@pytest.mark.parametrize(("threshold", "step"), [("proved", 8), ("heuristic", 6)])
def test_when_chernoffs_rule_stops_on_sure_arms(threshold, step):
    """At an even step t the evidence is t ln 2. It must pass ln(20 t), or ln(10 ln t + 10)."""
    stop = {"chernoff": {"error": 0.1, "threshold": threshold}, "every": 2}
    study = config("sequential_halving", environment=[0, 1], stop=stop, runs=2)
    assert run(study, compiled=False).runs.stop_step.tolist() == [step] * 2


@pytest.mark.parametrize(
    "agent",
    [
        "uniform",
        *(pytest.param(one, marks=pytest.mark.slow) for one in ("thompson", "track_and_stop")),
    ],
)
@pytest.mark.parametrize("means", [[0.5, 0.49], [0.5, 0.5, 0.5], [0.1, 0.09, 0.09]], ids=str)
@pytest.mark.slow
def test_the_proved_threshold_keeps_its_error_at_every_step(agent, means):
    study = config(agent, environment=means, stop={"chernoff": 0.1}, horizon=4000, runs=1000)
    assert run(study).summary.false_winner_rate_high[0] < 0.1


def test_the_heuristic_threshold_does_not():
    stop = {"chernoff": {"error": 0.1, "threshold": "heuristic"}}
    study = config("uniform", environment=[0.5, 0.5], stop=stop, horizon=10_000, runs=2000)
    assert run(study).summary.false_winner_rate_low[0] > 0.1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"environment": {"type": "gaussian", "arms": 2}}, "give the environment a `clip`"),
        ({"feedback": {"delay": 3, "pending": "failure"}}, "rewards that are never taken back"),
        ({"stop": {"chernoff": 1.5}}, "chernoff"),
        ({"stop": {"chernoff": {"threshold": "proved"}}}, "error"),
    ],
)
def test_chernoffs_rule_refuses(keys, words):
    assert words in refusal(config(stop={"chernoff": 0.1}) | keys)


@pytest.mark.parametrize(("keep_rewards", "choice"), [(False, 1), (True, 0)])
def test_halving_reads_earlier_rounds_only_if_it_keeps_them(keep_rewards, choice):
    """Arm 0 wins the first round by 1 to 0.5, and loses the second by 0.5 to 0.625."""
    settings = {"type": "sequential_halving", "keep_rewards": keep_rewards}
    agent = make_agent(settings, 4, horizon=16, seed=0, bounds=(0, 1))
    for paid in [[1, 0.5, 0, 0]] * 8 + [[0.5, 0.625]] * 8:
        arm = agent.select()
        agent.update(arm, paid[arm])
    assert agent.recommend() == choice
