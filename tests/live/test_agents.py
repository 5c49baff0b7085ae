import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bandit_sim import (
    Beta,
    Dirichlet,
    InputError,
    load_agent,
    make_agent,
    make_environment,
    register_agent,
    trace,
)
from bandit_sim.engine import compiler
from tests.helpers import EVERY_AGENT, ROOT, config, frequencies_fit, name_of, write

pytestmark = pytest.mark.filterwarnings("error")
SAVED = json.loads(Path(__file__).with_name("saved_1.json").read_text())


def play(agent, steps, seed=0):
    rng, choices = np.random.default_rng(seed), []
    for _ in range(steps):
        choices.append(arm := agent.select())
        agent.update(arm, int(rng.random() < {"a": 0.4, "b": 0.5}[arm]))
    return "".join(choices)


def held(settings, steps=7):
    agent = make_agent(
        settings, ["a", "b"], horizon=30 if "discount" not in settings else None, seed=0
    )
    play(agent, steps)
    return agent


@pytest.mark.parametrize("settings", EVERY_AGENT, ids=name_of)
def test_a_loaded_agent_makes_the_same_choices(settings):
    steps = 20 if settings["type"] in ("optimal", "gittins", "ids") else 200  # which are slow
    agent = make_agent(settings, ["a", "b"], horizon=7 + steps, seed=0)
    play(agent, 7)
    again = load_agent(agent.to_json())
    agent.probabilities(draws=5)
    assert play(again, steps) == play(agent, steps)


@pytest.mark.parametrize("text", SAVED)
def test_agents_that_a_release_saved_go_on_as_they_did(text):
    """Never regenerate this file: it stands for agents that users have stored."""
    assert play(load_agent(json.dumps(SAVED[text]["saved"])), 20) == SAVED[text]["next"]


@pytest.mark.parametrize("settings", EVERY_AGENT, ids=name_of)
def test_choices_come_at_the_stated_probabilities(settings):
    def taught(seed):
        agent = make_agent(settings, 3, horizon=12, seed=seed)
        for arm, reward in ((0, 1), (1, 0), (1, 1), (2, 1), (2, 0)):
            agent.update(arm, reward)
        return agent

    agent = taught(0)
    probabilities, draws = agent.probabilities(), 150 if settings["type"] == "ids" else 1500
    takes_turns = settings["type"] in ("sequential_halving", "successive_rejects")
    arms = [(taught(n) if takes_turns else agent).select() for n in range(draws)]
    counts = np.bincount(arms, minlength=3)
    if probabilities.standard_error:
        error = probabilities.standard_error * np.sqrt(1 + 4000 / draws)
        assert counts / draws == pytest.approx([*probabilities.values()], abs=4 * error)
    else:
        assert frequencies_fit(counts, [*probabilities.values()])
    is_estimated = "optimistic" in settings or settings["type"] == "nonparametric_thompson"
    assert bool(probabilities.standard_error) == (is_estimated or takes_turns)


def test_first_pulls_have_their_probabilities():
    agent = make_agent({"type": "greedy", "initial_pulls": 1}, 3, seed=0)
    first = agent.select()
    assert agent.probabilities() == {arm: 0.5 * (arm != first) for arm in range(3)}


def test_it_compiles_nothing_and_shows_its_posteriors(monkeypatch):
    monkeypatch.setattr(compiler, "_compile", None)
    agent = make_agent(
        {"type": "thompson", "prior": [1, 3]}, ["red", "blue"], best="lowest", seed=0
    )
    agent.update("red", 1)
    assert agent.posteriors == {"red": Beta(2, 3), "blue": Beta(1, 3)}
    assert agent.probabilities()["blue"] == pytest.approx(5 / 7)
    ratings = make_agent("thompson", 2, values=[1, 2, 5], seed=0)
    ratings.update(1, 5)
    assert ratings.posteriors[1] == Dirichlet([1, 1, 2])
    normal = make_agent("thompson", 2, sd=2, seed=0)
    normal.update(0, -7.5)
    assert (normal.posteriors[0].mean(), normal.posteriors[0].std()) == pytest.approx((-7.5, 2))


@pytest.mark.parametrize("kind", ["thompson", "ucb1", "softmax"])
def test_a_table_of_counts_is_the_same_as_its_rewards(kind):
    table = pd.DataFrame({"ad": ["x", "y"], "s": [3, 1], "n": [9, 2]})
    agent = make_agent(kind, data=table, successes="s", trials="n", label="ad", seed=0)
    other = make_agent(kind, ["x", "y"], seed=0)
    for ad, successes, trials in table.values:
        for trial in range(trials):
            other.update(ad, trial < successes)
    assert agent.probabilities() == pytest.approx(other.probabilities())
    with pytest.raises(InputError, match="`data` cannot go with `exp3`"):
        make_agent("exp3", data=table, successes="s", trials="n", horizon=99, seed=0)


def test_a_saved_agent_needs_no_file():
    file = write("past.csv", (ROOT / "configs/data/past_ads.csv").read_bytes())
    prior = {"fit": {"file": file, "successes": "clicks", "trials": "views"}}
    agent = make_agent({"type": "thompson", "prior": prior}, 2, seed=0)
    text = agent.to_json()
    file.unlink()
    assert load_agent(text).posteriors == agent.posteriors


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda agent: agent.update("c", 1), "there is no arm 'c'; "),
        (lambda agent: agent.update(0, 1), "there is no arm 0; choose from 'a', 'b'"),
        (lambda agent: agent.update("a", 0.5), "0.5 is not one of 0, 1"),
        (lambda agent: agent.update("a", "1"), "'1' is not one of"),
        (lambda agent: agent.update("a", np.nan), "nan is not one of"),
        (lambda agent: play(agent, 24), "made for 30 steps"),
        (lambda agent: load_agent(agent.to_json()[:-9]), "not the text"),
        (lambda agent: load_agent('{"format": 9}'), "upgrade"),
        (lambda agent: make_agent("moss", 2, seed=0), "horizon: `moss` plans for"),
        (lambda agent: make_agent("thompson", ["a", "a"], seed=0), "arms: two arms have one name"),
        (lambda agent: make_agent("thompson", seed=0), "arms: missing"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(InputError, match=words):
        call(held({"type": "moss"}))


def test_a_plain_plugin_works_by_hand():
    @register_agent("stay")
    class Stay:
        def __init__(self, arms):
            self.arms, self.wins = arms, {}

        def select(self, rng):
            self.asked = True
            return max(self.wins, key=self.wins.get) if self.wins else rng.integers(self.arms)

        def update(self, arm, reward):
            if reward:
                self.wins[arm] = self.wins.get(arm, 0) + 1

    agent = held({"type": "stay"})
    assert play(load_agent(agent.to_json()), 50) == play(agent, 50)
    assert max(agent.probabilities(draws=50).values()) == 1


def test_what_a_plugin_may_ask_of_its_posterior():
    seen = []

    @register_agent("asks")
    class Asks:
        def __init__(self, posterior):
            self.posterior = posterior

        def select(self, rng):
            own = self.posterior
            seen.extend([*own.parameters(0), own.variance(0), own.quantile(0, 0.05)])
            seen.extend([own.probability(0, 1), own.values[1], own.prob_best(0, rng)])
            seen.append(np.mean([own.sample(0, rng) for _ in range(4000)]))
            return 0

        def update(self, arm, reward):
            self.posterior.update(arm, reward)

    agent, beta = make_agent("asks", 2, seed=0), Beta(2, 1)
    agent.select()
    agent.update(0, 1)
    agent.select()
    assert seen[8:15] == pytest.approx([2, 1, beta.variance, beta.quantile(0.05), 2 / 3, 1, 2 / 3])
    assert seen[15] == pytest.approx(2 / 3, abs=0.015)


def test_an_environment_is_that_of_a_run():
    settings = {"type": "drift", "arms": 3}
    environment = make_environment(settings, seed=4, run=2)
    steps = trace(config("uniform", environment=settings, seed=4), run=2, compiled=False)
    assert [environment.pull(arm) for arm in steps.arm] == steps.reward.tolist()
    assert environment.means.tolist() == steps.filter(like="true_mean").iloc[-1].tolist()
    with pytest.raises(InputError, match="no arm 3"):
        environment.pull(3)


@pytest.mark.parametrize("kind", ["thompson", "ucb1"])
def test_a_success_may_be_given_as_1_or_as_its_price(kind):
    agents = [make_agent(kind, 2, prices=[10, 8], seed=0) for _ in range(2)]
    for agent, success in zip(agents, (1, 10), strict=True):
        agent.update(0, success)
        agent.update(1, 8)
    assert agents[0].probabilities() == agents[1].probabilities()
    assert agents[0].probabilities()[0] > 0.6


def test_arms_in_another_order_than_the_table_keep_their_own_counts_priors_and_prices():
    table = pd.DataFrame({"ad": ["x", "y"], "s": [3, 1], "n": [9, 2]})
    columns = {"data": table, "successes": "s", "trials": "n", "label": "ad"}
    agent = make_agent("thompson", ["y", "x"], **columns, seed=0)
    assert agent.posteriors == {"x": Beta(4, 7), "y": Beta(2, 2)}
    priors = {"type": "greedy", "prior": {"per_arm": [[1, 10], [2, 1]]}}
    agent = make_agent(priors, ["y", "x"], prices=[100, 1], **columns, seed=0)
    assert agent.posteriors == {"x": Beta(5, 7), "y": Beta(2, 11)}
    assert agent.select() == "y"
    agent = make_agent(
        "greedy", ["y", "x"], **columns | {"data": table.assign(p=[9, 1])}, price="p", seed=0
    )
    assert agent.select() == "x"


def test_sampled_probabilities_carry_their_error():
    agent = make_agent("allocation", 2, values=[0, 1, 5], cvar=0.5, seed=0)
    probabilities = agent.probabilities()
    assert probabilities.standard_error == pytest.approx(0.5 / 40_000**0.5, rel=0.6)
    assert abs(probabilities[0] - 0.5) < 4 * 0.5 / 40_000**0.5
    agent.select()  # which fixes the shares until the next reward
    assert agent.probabilities().standard_error == 0
