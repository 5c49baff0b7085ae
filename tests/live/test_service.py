"""The traps of a live service: repeated choices, shared agents, strangers, and late results."""

import copy
import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import Beta, DataWarning, InputError, load_agent, make_agent, register_agent
from tests.simulation.test_meanings import OwnCounts

pytestmark = pytest.mark.filterwarnings("error::bandit_sim.DataWarning")

BANNERS = pd.DataFrame({"ad": ["Waves", "Forest"], "n": 800, "s": [96, 24]})
COLUMNS = {"successes": "s", "trials": "n"}


def choices(agent):
    return [agent.select() for _ in range(60)]


def in_a_fork(agent):
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    child = context.Process(target=lambda: queue.put(choices(agent)))
    child.start(), child.join()
    return queue.get()


AGAIN = {
    "loaded": lambda agent: choices(load_agent(agent.to_json())),
    "unpickled": lambda agent: choices(pickle.loads(pickle.dumps(agent))),
    "copied": lambda agent: choices(copy.copy(agent)),
    "deeply copied": lambda agent: choices(copy.deepcopy(agent)),
    **({"forked": in_a_fork} if sys.platform == "linux" else {}),
}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("way", AGAIN)
@pytest.mark.parametrize("seed", [{}, {"seed": 3}])
def test_only_an_agent_with_a_seed_repeats_itself(way, seed):
    """Fresh choices would agree with a probability of 3^-60."""
    agent = make_agent("thompson", [*"abc"], **seed)
    assert (AGAIN[way](agent) == AGAIN[way](agent) == choices(agent)) == bool(seed)
    assert seed or AGAIN[way](agent) != AGAIN[way](agent)


def test_a_copy_learns_by_itself():
    agent = make_agent({"type": "thompson", "initial_pulls": 1}, [*"ab"])
    agent.update("a", 1)
    twin = copy.copy(agent)
    twin.update("b", 1)
    assert (agent.posteriors["b"], twin.posteriors["b"]) == (Beta(1, 1), Beta(2, 1))
    assert (agent.probabilities()["b"], twin.probabilities()["b"]) == approx((1, 0.5))


def test_threads_may_share_an_agent():
    shelves, interval = [["hat", "cap"], ["boot", "shoe"]], sys.getswitchinterval()
    agent = make_agent("thompson", [*shelves[0], *shelves[1]])

    def serve(offered):
        for _ in range(500):
            agent.update(arm := agent.select(offered), 1)
            assert arm in offered

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(serve, shelves))
    finally:
        sys.setswitchinterval(interval)
    assert sum(one.alpha for one in agent.posteriors.values()) == 1004


def test_counts_find_their_arms_by_name():
    agent = make_agent(
        "thompson", ["Forest", "Desert", "Waves"], data=BANNERS, label="ad", **COLUMNS
    )
    assert agent.posteriors == {
        "Forest": Beta(25, 777),
        "Desert": Beta(1, 1),
        "Waves": Beta(97, 705),
    }
    assert agent.recommend() == "Waves"
    for arms, strangers in ((["Forest", "Desert"], "'Waves'"), (2, "'Waves', 'Forest'")):
        with pytest.raises(InputError, match=f"the table also has {strangers};"):
            make_agent("thompson", arms, data=BANNERS, label="ad", **COLUMNS)
    numbered = make_agent("thompson", 2, data=BANNERS.assign(ad=[1, 0]), label="ad", **COLUMNS)
    assert numbered.posteriors[1] == Beta(97, 705)


def test_and_by_position_only_where_the_table_has_no_names():
    assert make_agent("thompson", [*"xy"], data=BANNERS, **COLUMNS).posteriors["x"] == Beta(97, 705)
    with pytest.raises(InputError, match="2 arms, and no names"):
        make_agent("thompson", [*"xyz"], data=BANNERS, **COLUMNS)


@pytest.mark.parametrize("kind", ["ucb1", "ucb_tuned", "moss", "kl_ucb", "nonparametric_thompson"])
def test_a_dearer_arm_is_on_the_scale_of_the_others(kind):
    agent = make_agent(kind, ["a"], prices=[1], seed=0, horizon=9999)
    agent.update("a", successes=500, failures=500)
    agent.add_arm("b", price=10)
    agent.update("b", successes=200, failures=800)
    assert agent.select() == "b"


@pytest.mark.parametrize("kind", ["thompson", "explore_then_commit"])
def test_an_arm_is_not_recommended_for_want_of_data(kind):
    agent = make_agent(kind, [*"abc"], sd=1, best="lowest")
    agent.update_many([*"ab"], [5, 6])
    assert agent.recommend() == "a"
    for prior, best in (("uniform", "b"), ([1, 1], "c")):
        agent = make_agent({"type": kind, "prior": prior}, [*"abc"])
        for arm, successes, failures in (("a", 20, 980), ("b", 40, 960), ("c", 0, 3)):
            agent.update(arm, successes=successes, failures=failures)
        assert agent.recommend() == best


def test_a_plugin_recommends_by_no_posterior_that_it_never_updated():
    register_agent("own")(OwnCounts)
    agent = make_agent("own", 2)
    agent.update(1, 1)
    with pytest.raises(InputError, match="has not updated its posterior"):
        agent.recommend()


@pytest.mark.parametrize("keys", [{"burn_in": 120}, {"initial_pulls": 60}])
def test_results_count_as_pulls_but_not_twice(keys):
    agent = make_agent({"type": "allocation", **keys}, [*"ab"], seed=0)
    for _ in range(100):
        agent.update(arm := agent.select(), arm == "b")
    assert agent.probabilities() == approx({"a": 0.5, "b": 0.5})
    agent.update("a", successes=250, failures=750), agent.update("b", successes=400, failures=600)
    assert load_agent(agent.to_json()).probabilities()["b"] > 0.999


def test_a_late_result_of_a_removed_arm_is_left_out_and_a_strangers_is_refused():
    agent = make_agent("thompson", [*"abc"])
    agent.remove_arm("a")
    agent = load_agent(agent.to_json())
    with pytest.warns(DataWarning, match="arms that were removed: 'a'"):
        agent.update_many([*"bac"], [1, 0, 0])
    with pytest.warns(DataWarning, match="arms that were removed: 'a'"):
        agent.update("a", successes=3, failures=1)
    with pytest.raises(InputError, match="there is no arm 'z'"):
        agent.update_many([*"baz"], [1, 0, 0])
    assert agent.posteriors == {"b": Beta(2, 1), "c": Beta(1, 2)}


@pytest.mark.parametrize("keys", [{}, {"best": "lowest", "prices": [3, 2]}])
@pytest.mark.parametrize(("successes", "failures"), [(30, 470), (0, 9), (9, 0), (10**9, 10**10)])
def test_a_days_totals_are_forgotten_as_if_spread_evenly(keys, successes, failures):
    agent = make_agent({"type": "thompson", "discount": 0.999}, [*"ab"], **keys)
    agent.update("b", 1), agent.update("a", successes=successes, failures=failures)
    kept = 0.999 ** (trials := successes + failures)
    weight, own = (1 - kept) / 0.001 / trials, agent.posteriors["a"]
    assert (own.alpha, own.beta) == approx((1 + successes * weight, 1 + failures * weight))
    assert agent.posteriors["b"].alpha == approx(1 + kept)


def test_so_they_are_in_a_window():
    agent = make_agent({"type": "thompson", "window": 100}, [*"ab"])
    agent.update("a", successes=30_000, failures=470_000)
    assert agent.posteriors["a"] == Beta(7, 95)
    agent.update("b", successes=25, failures=25)
    assert load_agent(agent.to_json()).posteriors == {"a": Beta(4, 48), "b": Beta(26, 26)}
