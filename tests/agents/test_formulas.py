"""Each agent's rule, on a state worked out by hand or by SciPy."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import optimize, special, stats

from bandit_sim import run
from bandit_sim.agents.problem import Kit
from bandit_sim.agents.top_two import bound_challengers, draw_challenger
from bandit_sim.engine.compiler import forwarding
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import READING
from tests.helpers import agent_of, config, frequencies_fit, job_of, probability_of_best, refusal

HISTORY = [(0, 1.0)] * 6 + [(0, 0.0)] * 4 + [(1, 1.0)] * 2 + [(1, 0.0)] * 3 + [(2, 0.0)] * 4
POSTERIORS = [(7, 5), (3, 4), (1, 5)]
STEP, LOG = 20, math.log(20)

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered:RuntimeWarning")


def taught(history=HISTORY, horizon=100, **settings):
    job = job_of(config(settings, horizon=horizon))
    agent = agent_of(job)
    for arm, reward in history:
        agent.update(arm, reward)
    return agent


def counts(choose, times=4000):
    rng = Stream.seeded()
    return np.bincount([choose(rng) for _ in range(times)], minlength=3)


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def kl_bound(level):
    return optimize.brentq(lambda q: 5 * kl(0.4, q) - level, 0.4, 1 - 1e-12)


@pytest.mark.parametrize(
    ("settings", "index"),
    [
        ({"type": "greedy"}, 3 / 7),
        ({"type": "greedy", "estimate": "mode", "prior": "jeffreys"}, 1.5 / 4),
        ({"type": "greedy", "estimate": "mle"}, 0.4),
        ({"type": "ucb1"}, 0.4 + math.sqrt(2 * LOG / 5)),
        ({"type": "ucb1", "constant": 0.5}, 0.4 + math.sqrt(LOG / 10)),
        ({"type": "ucb1", "form": "chapelle_li"}, 0.4 + math.sqrt(0.4 * LOG / 5) + LOG / 5),
        ({"type": "ucb_tuned"}, 0.4 + math.sqrt(LOG / 5 / 4)),
        ({"type": "moss"}, 0.4 + math.sqrt(math.log(100 / 15) / 5)),
        ({"type": "moss", "anytime": True}, 0.4 + math.sqrt(math.log(20 / 15) / 5)),
        ({"type": "kl_ucb"}, kl_bound(LOG)),
        ({"type": "kl_ucb", "constant": 3}, kl_bound(LOG + 3 * math.log(LOG))),
        ({"type": "kl_ucb", "plus": True}, kl_bound(math.log(4))),
        ({"type": "imed"}, -(5 * kl(0.4, 0.6) + math.log(5))),
        ({"type": "bayes_ucb"}, special.logit(stats.beta.ppf(0.95, 3, 4))),
        ({"type": "bayes_ucb", "quantile": 0.3}, special.logit(stats.beta.ppf(0.3, 3, 4))),
    ],
)
def test_index_of_an_arm_with_2_successes_in_5(settings, index):
    assert taught(**settings).scorer.score(1, STEP, -math.inf) == approx(index)


def test_ucb_tuned_uses_the_variance_once_that_is_below_a_quarter():
    scorer = taught([(0, 1.0)] * 100 + [(0, 0.0)] * 1900, type="ucb_tuned").scorer
    level = math.log(2001) / 2000
    variance = 0.05 * 0.95 + math.sqrt(2 * level)
    assert variance < 0.25
    assert scorer.score(0, 2001, -math.inf) == approx(0.05 + math.sqrt(level * variance))


def gittins_by_calibration(alpha, beta, steps, discount):
    """The sure reward a step at which retiring now is as good as one more pull."""

    def advantage(sure):
        @cache
        def pull(a, b, left):
            p = a / (a + b)
            if left == 1:
                return p - sure
            won, lost = max(pull(a + 1, b, left - 1), 0), max(pull(a, b + 1, left - 1), 0)
            return p - sure + discount * (p * won + (1 - p) * lost)

        return pull(alpha, beta, steps)

    return optimize.brentq(advantage, 0, 1, xtol=1e-10)


@pytest.mark.parametrize("discount", [None, 0.7])
def test_gittins_pulls_an_arm_of_highest_index_at_every_step(discount):
    rng, rewards, explored = Stream.seeded(), np.random.default_rng(0), 0
    prior = [[5, 4], [1, 1], [2, 2]]
    for _ in range(3):
        agent = taught([], 25, type="gittins", discount=discount, prior={"per_arm": prior})
        beliefs = np.array(prior)
        for left in range(25, 0, -1):
            depth = 35 if discount else left
            indices = [gittins_by_calibration(*own, depth, discount or 1) for own in beliefs]
            arm, means = agent.select(rng), beliefs[:, 0] / beliefs.sum(axis=1)
            assert indices[arm] == approx(max(indices), abs=1e-5)
            explored += means[arm] < means.max()
            reward = int(rewards.random() < 0.5)
            agent.update(arm, float(reward))
            beliefs[arm, 1 - reward] += 1
    assert explored > 0


def test_knowledge_gradient():
    scorer = taught([(0, 1.0), (0, 1.0), (0, 0.0)], type="knowledge_gradient").scorer
    assert scorer.score(1, 4, -math.inf) == approx(1 / 2 + 96 * 1 / 2 * (2 / 3 - 3 / 5))


def test_softmax():
    expected = special.softmax([a / (a + b) / 0.2 for a, b in POSTERIORS])
    assert frequencies_fit(counts(taught(type="softmax", temperature=0.2).select), expected)


def test_epsilon_decays():
    agent = taught(type="epsilon_greedy", epsilon=6, decay=1)
    assert frequencies_fit(counts(agent.select), [0.8, 0.1, 0.1])


def test_exp3_weighs_a_reward_by_its_probability():
    weights = special.softmax([0.3 * 3 / 3, 0, 0])
    agent = taught([(0, 1.0)], type="exp3", gamma=0.3)
    assert frequencies_fit(counts(agent.select), 0.7 * weights + 0.1)


@pytest.mark.parametrize(
    "settings", [{"type": "thompson", "sampler": "direct"}, {"type": "nonparametric_thompson"}]
)
def test_sampling_agents_choose_by_the_probability_of_being_best(settings):
    unseen = settings["type"] == "nonparametric_thompson"  # it adds a success, and no failure
    expected = probability_of_best([(a, b - unseen) for a, b in POSTERIORS])
    assert frequencies_fit(counts(taught(**settings).select), expected)


def test_optimism_never_draws_below_the_mean():
    sample = np.random.default_rng(0).beta(*np.transpose(POSTERIORS), (1_000_000, 3))
    winners = np.maximum(sample, [a / (a + b) for a, b in POSTERIORS]).argmax(axis=1)
    agent = taught(type="thompson", optimistic=True)
    assert frequencies_fit(counts(agent.select), np.bincount(winners) / 1e6)


def test_reshaping_discounting_and_the_window():
    history = [(0, 1.0), (1, 0.0), (0, 1.0)]
    assert taught(history, type="thompson", reshape=0.5).posterior.state[0].tolist() == [2, 6]
    discounted = taught(history, type="thompson", discount=0.5).posterior
    assert [discounted.parameters(arm) for arm in (0, 1)] == [(2.25, 1), (1, 1.5)]
    windowed = taught(history, type="thompson", window=2).posterior
    assert [windowed.parameters(arm) for arm in (0, 1)] == [(2, 1), (1, 2)]


@pytest.mark.parametrize("kind", ["thompson", "greedy"])
def test_an_agent_follows_a_posterior_whose_update_moves_other_arms(kind):
    """The lazy sampler and the tournament would keep to what they knew of arm 1."""
    job = job_of(config({"type": kind, "prior": {"per_arm": [[900, 100], [10, 990], [1, 999]]}}))
    kit, rng = Kit.create(job.problem), Stream.seeded()
    forgetful = job_of(config({"type": "thompson", "window": 5})).problem
    agent = job.agent.build(forgetful, kit._replace(posterior=Shared(kit.posterior)))
    assert {agent.select(rng) for _ in range(500)} == {0}
    agent.update(0, 1.0)
    assert {agent.select(rng) for _ in range(20)} == {1}


@forwarding(*READING)
class Shared(NamedTuple):
    posterior: object

    def update(self, arm, reward):
        self.add(arm, reward, 1)

    def add(self, arm, reward, times):
        self.posterior.add(1, reward, 1e6)


def test_top_two():
    best, agent = probability_of_best(POSTERIORS), taught(type="top_two_thompson", leader_share=0.3)
    odds = best / (1 - best)
    assert frequencies_fit(counts(agent.select), best * (0.3 + 0.7 * (odds.sum() - odds)))
    posterior, arms = agent.thompson.posterior, agent.thompson.open_arms
    bound_challengers(agent.duels, arms, 0, agent.bounds)
    found = counts(lambda rng: draw_challenger(posterior, agent.duels, arms, 0, agent.bounds, rng))
    assert frequencies_fit(found, [0, *best[1:] / best[1:].sum()])


def test_ids_regrets_and_gains_match_sampling():
    sample = np.random.default_rng(0).beta(*np.transpose(POSTERIORS), (2_000_000, 3))
    best, means = sample.argmax(axis=1), sample.mean(axis=0)
    gains = sum((best == arm).mean() * kl(sample[best == arm].mean(0), means) for arm in range(3))
    agent = taught(type="ids")
    agent.weigh_arms()
    assert agent.regrets == approx(sample.max(axis=1).mean() - means, abs=5e-4)
    assert agent.gains == approx(gains, rel=0.02)


def test_the_grid_of_ids_agrees_with_quadrature():
    agent = taught(type="ids")
    agent.weigh_arms()
    assert agent.grid.probabilities == approx(probability_of_best(POSTERIORS), abs=2e-4)


def test_ids_finds_the_mixture_of_least_information_ratio():
    agent, rng, shares = taught(type="ids"), np.random.default_rng(0), np.linspace(0, 1, 20_001)
    pairs, inside = list(np.ndindex(3, 3)), 0
    for _ in range(50):
        agent.regrets[:], agent.gains[:] = rng.random(3), rng.random(3) ** 3
        searched = []
        for one, other in pairs:
            regret, gain = (
                (1 - shares) * values[one] + shares * values[other]
                for values in (agent.regrets, agent.gains)
            )
            searched.append((regret**2 / gain).min())
        ratio, share = min(agent.best_mixture(*pair)[::-1] for pair in pairs)
        assert ratio == approx(min(searched), rel=1e-6)
        inside += 0 < share < 1
    assert inside > 3


def test_optimal_earns_what_its_programme_promises():
    row = run(config("optimal", environment=[0.3, 0.5], horizon=60, runs=20_000)).summary.iloc[0]
    assert abs(row.reward_mean - 27.66778) < 4 * row.reward_se


def test_explore_then_commit_and_initial_pulls():
    agents = {"type": "explore_then_commit", "pulls": 4}, {"type": "greedy", "initial_pulls": 4}
    arms = run(config(*agents, environment=[0, 1, 0], horizon=30, runs=5), compiled=False).arms
    assert arms.pulls_mean.tolist() == [4, 22, 4] * 2


@pytest.mark.parametrize(
    ("agent", "environment", "words"),
    [
        ("kl_ucb", {"type": "gaussian", "arms": 2}, "needs bounded rewards"),
        ("ids", {"type": "categorical", "values": [1, 2, 3], "arms": 2}, "set `posterior: beta`"),
        ("optimal", [0.1] * 5, "horizon may be 23 at most"),
        ({"type": "thompson", "posterior": "beta"}, {"type": "gaussian", "arms": 2}, "`clip`"),
    ],
)
def test_an_agent_that_cannot_serve_says_so(agent, environment, words):
    assert words in refusal(config(agent, environment=environment))
