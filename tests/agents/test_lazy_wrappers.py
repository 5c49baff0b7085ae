"""The lazy sampler has the direct one's distribution under prices, mixtures and Normal posteriors
too."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_sim import run
from bandit_sim.agents.lazy import make_lazy, tails_of
from bandit_sim.agents.lazy.tails import BELOW
from bandit_sim.engine.slots import OneSlot
from bandit_sim.live.stream import PythonStream
from bandit_sim.posteriors.best_arm.summary import summarise_arms
from bandit_sim.posteriors.families.normal import NormalFamily
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.worth import Worth
from tests.agents.shrunk import Shrunk
from tests.agents.test_lazy import DIRECT, beta_model, choices, same_distribution
from tests.helpers import by_agent, config, frequencies_fit, job_of


def priced(model, prices, lowest=False):
    return replace(model, worth=Worth(lowest, tuple(prices)))


def mixed(first, second, weights=(0.9, 0.1)):
    return MixtureModel.of([beta_model(first), beta_model(second)], np.array(weights), "none")


def normal(arms):
    return Model.create(NormalFamily(), np.array(arms, float))


MODELS = {
    "prices": priced(beta_model([(500, 500)] + [(4, 18)] * 4), [1, 1.4, 1.5, 1.6, 0.3]),
    "lowest": priced(beta_model([(500, 500)] + [(16, 7)] * 4), [1, 1, 0.9, 1.1, 4], lowest=True),
    "mixture": mixed([(500, 500)] + [(8, 16)] * 4, [(500, 500)] + [(9, 8)] * 4),
    "both": priced(mixed([(500, 500)] + [(3, 16)] * 4, [(480, 500)] * 5), [1, 1.5, 1, 0.2, 0.9]),
    "normal": normal([(1, 0.01)] + [(0, 0.6)] * 4),
}


def lazy(model):
    return make_lazy(model.start(len(model.prior)), model, OneSlot(0))


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_choices_match_quadrature_unless_an_envelope_is_5_percent_too_small(name):
    agent, expected = lazy(MODELS[name]), summarise_arms(MODELS[name]).prob_best
    assert frequencies_fit(choices(agent, 10**6), expected)
    assert agent.mean_sleep[1:].any()
    agent = lazy(MODELS[name])
    assert not frequencies_fit(choices(agent._replace(tails=Shrunk(agent.tails)), 10**6), expected)


COUNTS = st.floats(-0.3, 4).map(lambda power: 10**power)
ARM = st.tuples(COUNTS, st.floats(0.8, 1.2), COUNTS, st.floats(0.2, 3), st.floats(0.7, 1.5))


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(ARM, min_size=2, max_size=6), st.booleans())
def test_choices_match_quadrature_for_any_priced_mixture(arms, lowest):
    first, second = ([(arm[at], arm[at] * arm[at + 1]) for arm in arms] for at in (0, 2))
    model = priced(mixed(first, second), [arm[4] for arm in arms], lowest)
    assert frequencies_fit(choices(lazy(model)), summarise_arms(model).prob_best, level=1e-6)


@pytest.mark.parametrize(
    "model",
    [normal([(1, 1e-30)] * 3), priced(beta_model([(1, 1e-9)] * 3), [2, 2, 2])],
    ids=["normal", "prices"],
)
def test_draws_that_round_to_one_number_are_chosen_evenly(model):
    agent, rng = lazy(model), PythonStream.of(0)
    counts = np.bincount([agent.select(rng) for _ in range(1500)], minlength=3)
    assert frequencies_fit(counts, [1 / 3] * 3)


@pytest.mark.parametrize("reward", [0.0, 1.0, -3.0])
def test_the_bound_of_a_streak_holds_for_every_reward_that_it_allows(reward):
    models = [normal([(0.5, 0.02)])]
    if reward >= 0:
        models += [priced(mixed([(900, 800)], [(700, 700)], (0.999, 0.001)), [1])]
    for model in models:
        posterior = model.start(1)
        tails, count = tails_of(posterior, model), 0
        tails.aim(tails.low_score(0, 7))
        rewards, bound = tails.streak(0, 1e-3)
        while count < min(rewards, 3000) and tails.allows(0, reward):
            posterior.update(0, reward)
            tails.refresh(0)
            assert tails.mass(0, BELOW) <= bound <= 1e-3
            count += 1
        assert count > 3


MIXTURE = {"mixture": [[3, 30], "uniform"]}
RATINGS = {"type": "categorical", "values": [1, 2, 3], "arms": 3}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "environment"),
    [
        ({}, {"type": "bernoulli", "means": [0.6, 0.2, 0.5], "prices": [1, 2, 0.5]}),
        ({"prior": MIXTURE}, {"type": "bernoulli", "means": [0.7, 0.1, 0.4], "best": "lowest"}),
        ({"prior": {"mixture": [[9, 1, 1], [1, 1, 1]]}}, RATINGS),
        ({"reshape": 2}, {"type": "gaussian", "means": [1, 0, 0.5], "sd": [1, 2, 0.5]}),
    ],
    ids=["prices", "mixture", "dirichlet mixture", "normal"],
)
def test_final_regret_matches_the_direct_sampler(agent, environment):
    agents = {"type": "thompson"} | agent, DIRECT | agent
    experiment = config(*agents, environment=environment, horizon=2000, runs=6000)
    assert job_of(experiment).plan.shortcut
    assert same_distribution(*by_agent(run(experiment)))
