"""Several arms a step."""

from collections import Counter
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import integrate, stats

from bandit_sim import InputError, load_agent, make_agent, make_environment, run, trace, tune
from bandit_sim.agents.lazy.beta_tails import BetaTails
from bandit_sim.agents.lazy.sampler import LazyThompson
from bandit_sim.engine.open_arms import AllArms
from bandit_sim.engine.slots import Lists, StepShape
from bandit_sim.engine.streams import Stream
from bandit_sim.report.page import page
from tests.helpers import SIGMAS, by_agent, config, frequencies_fit, refusal, sigmas, tables, write

MEANS = [0.6, 0.2, 0.45]
RANKING = [
    *("thompson", "greedy", "uniform", "epsilon_greedy", "bayes_ucb", "nonparametric_thompson"),
    *("knowledge_gradient", "gittins", "ucb1", "ucb_tuned", "moss", "kl_ucb", "imed"),
]
PLUGIN = """
from typing import NamedTuple
from bandit_sim import compiled, register_agent

@register_agent("mine")
@compiled
class Mine(NamedTuple):
    posterior: object

    def score(self, arm, rng):
        return self.posterior.draw(arm, rng)

    def update(self, arm, reward):
        self.posterior.update(arm, reward)
"""


def listed(means=MEANS, slots=2, **keys):
    return {"type": "bernoulli", "means": means, "slots": slots} | keys


@pytest.mark.parametrize("cascade", [False, True])
def test_one_slot_is_the_same_as_none(cascade):
    agents, world = ("thompson", "ucb1", "exp3"), listed(slots=1, cascade=cascade)
    assert tables(run(config(*agents, environment=world))) == tables(
        run(config(*agents, environment=MEANS))
    )


@cache
def probability_of_order(betas):
    """That three Betas' draws fall in this order."""
    high, middle, low = betas

    def density(x):
        return stats.beta.sf(x, *high) * stats.beta.pdf(x, *middle) * stats.beta.cdf(x, *low)

    return integrate.fixed_quad(density, 0, 1, n=20)[0]  # exact, as it is a polynomial


@cache
def exact_regret(betas, steps, cascade):
    """Of Thompson sampling with two slots on `MEANS`, summed over every list and reward."""

    def worth(arms):
        rates = np.take(MEANS, arms)
        return 1 - np.prod(1 - rates) if cascade else rates.sum()

    def after(betas, arms):
        if not arms:
            return exact_regret(betas, steps - 1, cascade)
        arm, (a, b) = arms[0], betas[arms[0]]
        won, lost = ((*betas[:arm], one, *betas[arm + 1 :]) for one in ((a + 1, b), (a, b + 1)))
        rate = MEANS[arm]
        return rate * after(won, () if cascade else arms[1:]) + (1 - rate) * after(lost, arms[1:])

    return sum(
        probability_of_order(tuple(betas[arm] for arm in order))
        * (worth([0, 2]) - worth(order[:2]) + after(betas, order[:2]))
        for order in permutations(range(3) if steps else ())
        if order
    )


@pytest.mark.parametrize("sampler", ["lazy", pytest.param("direct", marks=pytest.mark.slow)])
def test_a_small_list_agrees_with_an_exact_calculation(sampler):
    found = {}
    for cascade in (False, True):
        agent, world = {"type": "thompson", "sampler": sampler}, listed(cascade=cascade)
        (found[cascade],) = by_agent(run(config(agent, environment=world, horizon=5, runs=40_000)))
        assert sigmas(found[cascade], exact_regret(((1, 1),) * 3, 5, cascade)) < SIGMAS


def fixed_lists(steps, sampler="lazy", compiled=True):
    """Lists from posteriors that no reward reaches, where most arms sleep."""
    betas = [[60, 40], [50, 50], [9, 12], [42, 58], [38, 62], [2, 7]]
    agent = {"type": "thompson", "prior": {"per_arm": betas}, "sampler": sampler}
    study = config(agent, environment=listed([0.5] * 6, 3), horizon=steps)
    with pytest.warns(match="agents never learn"):
        lists = trace(study | {"feedback": {"delay": steps}}, compiled=compiled)
    draws = np.random.default_rng(0).beta(*np.transpose(betas), (400_000, 6))
    return lists.filter(like="arm_in_slot").to_numpy(), np.argsort(-draws)[:, :3]


def agree_in_distribution(lists, reference):
    counts = [np.bincount(one @ [36, 6, 1], None, 216) for one in (lists, reference)]
    table = np.array(counts)[:, counts[1] > 500]
    return stats.chi2_contingency(table).pvalue > 1e-5


@pytest.mark.slow
def test_lazy_lists_have_the_distribution_of_the_highest_draws():
    assert agree_in_distribution(*fixed_lists(50_000))


def test_they_have_it_when_the_last_slot_often_falls_below_the_threshold(monkeypatch):
    """Any threshold is exact. The first slot's usually passes this one, and the last's does not."""
    aim = BetaTails.aim
    monkeypatch.setattr(BetaTails, "aim", lambda self, score: aim(self, 1.3))
    assert agree_in_distribution(*fixed_lists(3000, compiled=False))


def test_that_shows_sleepers_that_are_never_drawn(monkeypatch):
    monkeypatch.setattr(LazyThompson, "_wake_sleepers", lambda self, rng: self.slots.clear())
    assert not agree_in_distribution(*fixed_lists(3000, compiled=False))


@pytest.mark.slow
@pytest.mark.parametrize(
    "world",
    [
        listed([0.3, 0.25, 0.2, "27 x 0.1"], 3, cascade=True),
        {"type": "categorical", "values": [1, 2, 5], "arms": 20, "slots": 4},
    ],
)
def test_lazy_and_direct_lists_have_one_regret(world):
    agents = [{"type": "thompson", "sampler": one} for one in ("lazy", "direct")]
    lazy, direct = by_agent(run(config(*agents, environment=world, horizon=2000, runs=1500)))
    assert sigmas(lazy - direct, 0) < SIGMAS


@np.errstate(all="ignore")
def test_ties_fall_in_every_order():
    lists, rng, seen = Lists.create(AllArms(5), 5, StepShape(3)), Stream.seeded(), Counter()
    for _ in range(1200):
        lists.fill_with_highest(np.array([1, -np.inf, 2, 1, 1]), rng)
        seen[tuple(lists.arms)] += 1
    assert {*seen} == {(2, *rest) for rest in permutations([0, 3, 4], 2)}
    assert frequencies_fit([*seen.values()], [1 / 6] * 6)


@pytest.mark.slow
@pytest.mark.parametrize("agent", RANKING)
def test_every_ranking_agent_fills_a_list_compiled_or_not(agent):
    study = config(agent, environment=listed([0.1, 0.9, 0.1, 0.8], cascade=True), horizon=150)
    assert tables(run(study, runs=2, compiled=False)) == tables(run(study, runs=2))
    assert (run(study).summary.regret_mean[0] < 12) == (agent != "uniform")


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_plugin_that_gives_scores_is_the_direct_sampler(compiled):
    agents = "mine", {"type": "thompson", "sampler": "direct"}
    for world in (listed(), MEANS):
        study, plugins = config(*agents, environment=world, runs=4), [write("mine.py", PLUGIN)]
        mine, ours = by_agent(run(study, plugins=plugins, compiled=compiled))
        assert mine.tolist() == ours.tolist()


def test_words_and_plots_speak_of_lists(cli):
    study = config(
        "thompson", environment=listed(cascade=True), sweep={"environment.slots": [2, 3]}
    )
    results = run(study)
    assert "a list of 2 to 3 arms, which are met in order" in page(results._study, {}, {})
    assert "best list" in results.to_markdown("summary")
    assert results.summary.regret_mean[0] > results.summary.regret_mean[1] == 0
    assert results.plot("best_arm", Figure().subplots()).get_ylabel().endswith("a best list")
    assert "times seen" in results.plot("pulls", Figure().subplots()).get_ylabel()
    assert len(trace(study, out="trace")) == 50


def test_a_search_over_lists():
    search = {"search": {"agents.thompson.prior.mean": {"low": 0.01, "high": 0.99}}, "budget": 1500}
    agent = {"type": "thompson", "prior": {"mean": 0.5, "strength": 100}}
    world = listed([0.3, 0.3, "8 x 0.05"], cascade=True)
    assert tune(config(agent, environment=world, horizon=300, tune=search)).best.popitem()[1] < 0.5


@pytest.mark.parametrize(
    ("agent", "world", "keys", "words"),
    [
        ("thompson", listed(slots=4), {}, "a list of 4 needs as many arms, but there are 3"),
        ("thompson", {"type": "bernoulli", "arms": 3, "cascade": True}, {}, "as in `slots: 3`"),
        ("exp3", listed(), {}, "needs an agent that ranks the arms"),
        ("thompson", listed(), {"stop": {"prob_best": 0.9}}, "needs one arm a step"),
        ("thompson", listed(), {"method": "exact"}, "needs one arm a step"),
        ("thompson", listed(cascade=True, best="lowest"), {}, "`cascade` cannot go with `best"),
    ],
)
def test_refusals(agent, world, keys, words):
    assert words in refusal(config(agent, environment=world, **keys))


def test_an_environment_by_hand_has_no_lists():
    with pytest.raises(InputError, match="`pull` each arm of a list"):
        make_environment(listed())


def served(kind):
    agent = make_agent(kind, [*"abcd"], seed=0, horizon=2000)
    for arm, wins in zip("abcd", [40, 360, 150, 260], strict=True):
        agent.update(arm, successes=wins, failures=400 - wins)
    return agent


@pytest.mark.parametrize(
    "kind", [one for one in RANKING if one not in ("uniform", "epsilon_greedy")]
)
def test_select_many_gives_the_best_first(kind):
    agent = served(kind)
    assert agent.select_many(3) == load_agent(agent.to_json()).select_many(3) == [*"bdc"]
    assert agent.select_many(2, arms=[*"acd"]) == [*"dc"]
    assert agent.select_many(1) == ["b"]


def test_select_many_ranks_one_draw_and_counts_its_pulls():
    betas = (2, 1), (1, 1), (1, 3)
    agent = make_agent({"type": "thompson", "prior": {"per_arm": betas}}, 3, seed=0)
    seen, orders = (
        Counter(tuple(agent.select_many(3)) for _ in range(600)),
        [*permutations(range(3))],
    )
    probabilities = [probability_of_order(tuple(betas[arm] for arm in order)) for order in orders]
    assert sum(probabilities) == approx(1)
    assert frequencies_fit([seen[order] for order in orders], probabilities)
    first = make_agent({"type": "greedy", "initial_pulls": 1}, 6, seed=0)
    assert sorted(arm for _ in range(3) for arm in first.select_many(2)) == [*range(6)]


@pytest.mark.parametrize(
    ("kind", "count", "words"),
    [("thompson", 4, "only 3 arms are available"), ("thompson", 0, "count"), ("exp3", 2, "ranks")],
)
def test_select_many_refuses(kind, count, words):
    with pytest.raises(InputError, match=words):
        make_agent(kind, 3, seed=0, horizon=9).select_many(count)
