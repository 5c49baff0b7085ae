"""An agent in a live service: arms that change, rewards in bulk, and fresh randomness."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bandit_sim import Beta, InputError, load_agent, make_agent
from bandit_sim.agents import AGENTS
from bandit_sim.base.abilities import Ability
from tests.helpers import EVERY_AGENT, name_of, write

pytestmark = pytest.mark.filterwarnings("error::bandit_sim.DataWarning")

MIXTURE = {"mixture": [[1, 4], [4, 1]], "shared": "arms"}
LIVE = [
    *(one for one in EVERY_AGENT if Ability.NEWCOMERS in AGENTS[one["type"]].abilities),
    {"type": "thompson", "prior": MIXTURE},
    {"type": "greedy", "initial_pulls": 2},
    {"type": "allocation", "split": "exact"},
    {"type": "explore_then_commit", "pulls": 2},
]


def serve(settings, reloads):
    """Go through a service's day, and give every choice and probability."""
    agent = make_agent(settings, ["a", "b", 3], seed=1, horizon=200, batch=5)
    rng, log = np.random.default_rng(0), []
    for step in range(36):
        if step in (6, 20):
            agent.add_arm(f"new {step}")
        if step in (14, 28):
            agent.remove_arm(agent.arms[1])
        offered = agent.arms[step % 2 :: 2] if step % 5 > 2 else None
        agent = load_agent(agent.to_json()) if reloads else agent
        probabilities, arm = agent.probabilities(20, arms=offered), agent.select(offered)
        assert [*probabilities] == agent.arms
        assert sum(probabilities[one] for one in offered or agent.arms) == pytest.approx(1)
        assert arm in (offered or agent.arms)
        assert probabilities[arm] > 0 or probabilities.standard_error
        log.append(
            (arm, pytest.approx(dict(probabilities), abs=1e-9) if reloads else dict(probabilities))
        )
        if step % 4:
            agent.update(arm, rng.integers(2))
    return log, agent.arms


@pytest.mark.parametrize("settings", LIVE, ids=name_of)
@pytest.mark.slow
def test_changes_of_arms_survive_saving(settings):
    log, arms = serve(settings, reloads=False)
    assert arms == ["a", "new 6", "new 20"]
    assert (log, arms) == serve(settings, reloads=True)


@pytest.mark.parametrize("settings", LIVE, ids=name_of)
def test_adding_and_removing_keep_what_was_learnt_of_the_others(settings):
    changed = make_agent(settings, ["a", "b"], seed=0, horizon=50)
    fixed = make_agent(settings, ["a", "b", "c"], seed=0, horizon=50)
    for agent in (changed, fixed):
        agent.update_many([*"aabab"], [1, 0, 1, 1, 0])
    changed.add_arm("x"), changed.remove_arm("x"), changed.add_arm("c")
    ours, theirs = changed.probabilities(), fixed.probabilities()
    assert ours == pytest.approx(theirs, abs=1e-6 + 6 * ours.standard_error)


@pytest.mark.parametrize("settings", LIVE, ids=name_of)
def test_an_arm_in_the_place_of_a_removed_one_inherits_nothing(settings):
    states = []
    for reward in (0, 1):
        agent = make_agent(settings, ["a", "b"], seed=0, horizon=50)
        agent.update_many([*"abbb"], [1, *[reward] * 3])
        agent.remove_arm("b"), agent.add_arm("c")
        state = json.loads(agent.to_json())["state"]
        unused = "window_rewards", "atom_shortfalls", "log_weights"  # or else taught of all arms
        states.append({name: state[name] for name in state if name not in unused})
    assert states[0] == states[1]


def test_shares_that_were_worked_out_for_other_arms_are_not_saved_as_current():
    agent = make_agent({"type": "allocation", "initial_pulls": 1}, [*"abc"], seed=0)
    assert [agent.select(["a"]), agent.select(["a"]), agent.select(["a", "b"])] == [*"aab"]
    assert load_agent(agent.to_json()).probabilities(arms=["a", "b"])["b"] == pytest.approx(0.5)


def test_a_newcomer_has_its_own_prior_or_the_agents_and_none_of_an_earlier_arms_rewards():
    agent = make_agent({"type": "thompson", "prior": [2, 8], "window": 5}, ["a", "b"], seed=0)
    agent.update_many([*"abb"], [1, 1, 1])
    agent.remove_arm("b"), agent.add_arm("c", prior=Beta(5, 5))
    agent = load_agent(agent.to_json())
    agent.add_arm("b"), agent.update("a", 0)
    assert agent.posteriors == {"a": Beta(3, 9), "c": Beta(5, 5), "b": Beta(2, 8)}
    agent.update_many(["a"] * 5, [1] * 5)
    assert agent.posteriors == {"a": Beta(7, 8), "c": Beta(5, 5), "b": Beta(2, 8)}


def test_arms_that_share_a_component_are_drawn_from_one_whatever_was_offered_before():
    prior = {"mixture": [[10, 990], [990, 10]], "shared": "arms"}
    agent = make_agent({"type": "thompson", "prior": prior}, [*"ab"], seed=0)
    for _ in range(30):
        agent.select(["b"]), agent.select()
        draws = agent._built.watches["draws"]
        assert len({*(agent._problem.model.worth_of_score(draws) > 0.5)}) == 1


def test_a_newcomer_has_its_price_under_the_lowest():
    agent = make_agent("greedy", ["a"], prices=[2], best="lowest", seed=0)
    agent.update("a", successes=1, failures=3)
    with pytest.raises(InputError, match="price: give it if the other arms have prices"):
        agent.add_arm("b")
    agent.add_arm("b", price=9), agent.add_arm("c", [1, 3], price=2)
    assert (agent.select(), agent.select(["a", "b"])) == ("c", "a")
    assert agent.posteriors["a"] == Beta(2, 4)


def test_the_probabilities_among_some_arms_are_those_of_these_arms_alone():
    agent, pair = make_agent("thompson", [*"abc"], seed=0), make_agent("thompson", [*"ab"], seed=0)
    for one in (agent, pair):
        one.update("a", successes=3, failures=4)
    before = agent.to_json()
    assert agent.probabilities(arms=["a", "b"]) == pytest.approx({**pair.probabilities(), "c": 0})
    assert agent.to_json() == before


@pytest.mark.parametrize("kind", ["thompson", "ucb_tuned", "explore_then_commit", "ids"])
def test_rewards_in_bulk_are_the_rewards_one_by_one(kind):
    counted, listed, single = (make_agent(kind, 2, seed=0, horizon=99) for _ in range(3))
    counted.update(1, successes=np.int64(4), failures=9), counted.update(0, failures=2)
    arms, rewards = np.array([1] * 13 + [0] * 2), pd.Series([1] * 4 + [0] * 11)
    listed.update_many(arms, rewards)
    for arm, reward in zip(arms, rewards, strict=True):
        single.update(arm, reward)
    assert counted.to_json() == listed.to_json() == single.to_json()


@pytest.mark.parametrize(
    ("settings", "call", "words"),
    [
        ("thompson", lambda one: one.update_many([0, 1], [1, 2]), "the reward 2 is not one of"),
        ("thompson", lambda one: one.update_many([0, 9], [1, 1]), "there is no arm 9"),
        ("thompson", lambda one: one.update_many([0], [1, 1]), "1 arms, but 2 rewards"),
        ("thompson", lambda one: one.update(0, successes=-1), "successes: must be at least 0"),
        ("thompson", lambda one: one.update(0, 1, failures=2), "not both"),
        ("thompson", lambda one: one.select([]), "there is no arm to choose"),
        ("thompson", lambda one: one.probabilities(arms=[5]), "there is no arm 5"),
        ("thompson", lambda one: one.add_arm(1), "there is already an arm 1"),
        ("thompson", lambda one: one.add_arm(2.5), "text, or a whole number"),
        ("thompson", lambda one: one.add_arm(2, [1, -1]), "must be at least"),
        ("ucb1", lambda one: one.add_arm(2, [1, 1]), "keeps no posterior"),
        ("moss", lambda one: one.update(0, successes=10), "made for 9 steps, and has had 0"),
        ("exp3", lambda one: one.update(0, successes=1), "the order of the rewards does not"),
        ("optimal", lambda one: one.add_arm(2), "an agent that can meet a new arm"),
        ({"type": "greedy", "subsample": 1}, lambda one: one.remove_arm(0), "the same arms"),
    ],
)
def test_a_refusal_changes_nothing(settings, call, words):
    agent = make_agent(settings, 2, seed=0, horizon=9)
    before = agent.to_json()
    with pytest.raises(InputError, match=words):
        call(agent)
    assert agent.to_json() == before


def test_the_last_arm_stays():
    agent = make_agent("thompson", ["a", "b"], seed=0)
    agent.remove_arm("a")
    with pytest.raises(InputError, match="'b' is the last arm"):
        agent.remove_arm("b")
    with pytest.raises(InputError, match="there is no arm 'a'"):
        agent.select(["a"])


@pytest.mark.parametrize(
    "damage",
    [{"order": ["b", "b"]}, {"offered": [1, 1, 1]}, {"offered": [0, 0, 0]}, {"offered": [0, 1]}],
)
def test_damage_to_the_arms_is_found(damage):
    agent = make_agent("thompson", [*"abc"], seed=0)
    agent.remove_arm("a")
    with pytest.raises(InputError):
        load_agent(json.dumps(json.loads(agent.to_json()) | damage))


def test_whole_numbers_stay_numbers():
    log, keys = pd.DataFrame({"ad": [7, 9, 7, 9], "click": [1, 0, 0, 0]}), {"reward": "click"}
    agent = load_agent(make_agent("thompson", data=log, arm="ad", **keys, seed=0).to_json())
    agent.update(7, 1), agent.update("7", 1)
    assert agent.arms == [7, 9]
    assert agent.posteriors[7] == agent.posteriors["7"] == Beta(4, 2)
    for text in (log.astype({"ad": str}), write("t.csv", log.to_csv())):
        agent = make_agent("thompson", data=text, arm="ad", **keys, seed=0)
        agent.update(7, 1)
        assert agent.arms == ["7", "9"]


@pytest.mark.parametrize(
    ("seed", "loads"), [pytest.param(None, 10_000, marks=pytest.mark.slow), (None, 300), (5, 300)]
)
def test_the_choices_of_an_agent_loaded_afresh_match_its_probabilities(seed, loads, monkeypatch):
    entropy, real = np.random.SeedSequence(0), np.random.SFC64  # so that the test repeats

    def generator(seed):
        return real(entropy.spawn(1)[0] if seed is None else seed)

    monkeypatch.setattr(np.random, "SFC64", generator)
    agent = make_agent("thompson", ["calm", "bold"], seed=seed)
    (
        agent.update("calm", successes=14, failures=186),
        agent.update("bold", successes=15, failures=185),
    )
    text, probability = agent.to_json(), agent.probabilities()["calm"]
    choices = Counter(load_agent(text, reseed=seed is not None).select() for _ in range(loads))
    assert stats.binomtest(choices["calm"], loads, probability).pvalue > 1e-4
    assert json.loads(load_agent(text, reseed=True).to_json())["stream"] is None
