"""The lazy sampler has the distribution of the direct one."""

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import special, stats

from bandit_sim import Dirichlet, run
from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import BayesianSettings
from bandit_sim.agents.lazy import LazyThompson, make_lazy
from bandit_sim.agents.lazy.beta_tails import BetaTails
from bandit_sim.agents.lazy.dirichlet_tails import DirichletTails
from bandit_sim.agents.lazy.tails import ABOVE, BELOW
from bandit_sim.engine.compiler import native
from bandit_sim.engine.slots import OneSlot
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.summary import summarise_arms
from bandit_sim.posteriors.families.beta import BetaFamily
from bandit_sim.posteriors.families.dirichlet import DirichletFamily
from bandit_sim.posteriors.models import Model
from bandit_sim.simulation.plan import JobPath
from bandit_sim.simulation.players.streaks import Streaks
from tests.agents.shrunk import Shrunk
from tests.helpers import SIGMAS, by_agent, close_path, config, frequencies_fit, sigmas

DIRECT = {"name": "direct", "type": "thompson", "sampler": "direct"}


def _choose(agent, rng, counts, steps):
    for _ in range(steps):
        counts[agent.select(rng)] += 1


def beta_model(parameters):
    return Model.create(BetaFamily(), np.array(parameters, float)[:, ::-1])


def lazy_alone(model):
    """Without the drawing ahead that comes first on a few Betas."""
    agent = make_lazy(model.start(len(model.prior)), model, OneSlot(0))
    return getattr(agent, "lazy", agent)


def choices(agent, steps=400_000, seed=0):
    counts = np.zeros(len(agent.mean_sleep), np.int64)
    native(_choose, agent, Stream.seeded(seed), counts, steps)
    return counts


@st.composite
def rivals(draw):
    """Arms within a few standard deviations of each other, at any rate and any count."""
    centre, arms = draw(st.floats(-12, 12)), []
    for _ in range(draw(st.integers(2, 7))):
        size = 10 ** draw(st.floats(-1.5, 9))
        spread = min((size * special.expit(centre) * special.expit(-centre)) ** -0.5, 1)
        logit = centre + spread * draw(st.floats(-4, 1))
        arm = tuple(max(size * special.expit(sign * logit), 0.02) for sign in (1, -1))
        arms += [arm] * draw(st.sampled_from([1, 1, 1, 3]))
    return arms


@settings(max_examples=80)
@given(rivals())
@example([(1, 1)] * 5)
@example([(0.01, 0.01), (0.001, 0.002), (0.5, 0.5), (0.2, 3)])
@example([(5e8, 5e8), (5e8 - 4e4, 5e8 + 4e4), (3, 9)])
@example([(3, 1e9), (1, 1e9), (0.5, 2e9)])
@example([(1e9, 3), (1e9, 1), (2e9, 0.5)])
@example([(5100, 4900), (1, 1.2), (1, 1.2), (0.4, 0.5)])  # the highest mean seldom wins
@example([(900, 100)] + [(6, 4)] * 40)
@pytest.mark.slow
def test_choices_match_quadrature(parameters):
    model = beta_model(parameters)
    agent = lazy_alone(model)
    assert frequencies_fit(choices(agent), summarise_arms(model).prob_best, level=1e-6)


def test_an_envelope_5_percent_too_small_is_rejected():
    model = beta_model([(500, 500)] + [(8, 16)] * 4)
    agent, expected = lazy_alone(model), summarise_arms(model).prob_best
    assert frequencies_fit(choices(agent), expected)
    assert agent.mean_sleep[1:].all()
    agent.tails.height[:] *= 0.95
    assert not frequencies_fit(choices(agent, seed=1), expected, level=1e-6)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 4), *[st.floats(0.8, 1.2)] * 3), min_size=2, max_size=6))
@example([(2, 1, 1, 1)] + [(1.3, 1.2, 0.9, 0.3)] * 5 + [(1, 1.5, 1, 0.25)] * 3)
@pytest.mark.slow
def test_dirichlet_choices_match_numpy_draws(arms):
    rows = np.array([0.5 + 10**size * np.array(shares) * [0.5, 0.3, 0.2] for size, *shares in arms])
    model = Model.create(DirichletFamily((0, 0.3, 1)), rows)
    draws = [Dirichlet(row).sample(200_000, arm) @ model.grid for arm, row in enumerate(rows)]
    direct = np.bincount(np.argmax(draws, axis=0), minlength=len(rows))
    lazy = choices(lazy_alone(model), 200_000)
    assert (np.abs(lazy - direct) <= 4.5 * np.sqrt(lazy + direct)).all()


def learn(tails, reward):
    is_fitted = tails.follow(0, reward)
    tails.posterior.update(0, reward)
    if not is_fitted:
        tails.refresh(0)


sizes = st.floats(-2, 7).map(lambda power: 10**power)


@given(sizes, sizes, st.floats(-6, 6))
def test_an_envelope_holds_its_tail(a, b, sds):
    tails = BetaTails.create(beta_model([(a, b)]).start(1))
    tails.aim(a / b * np.exp(sds * min((1 / a + 1 / b) ** 0.5, 1)))
    x, y = tails.x[0], tails.y[0]
    assert tails.mass(0, BELOW) >= special.betainc(a, b, x) * (1 - 1e-6)
    assert tails.mass(0, ABOVE) >= special.betainc(b, a, y) * (1 - 1e-6)


@given(sizes, sizes, st.floats(2, 8), st.floats(0, 1))
def test_the_bound_of_a_streak_holds_whatever_the_rewards(a, b, sds, luck):
    tails = BetaTails.create(beta_model([(a + 2, b + 2)]).start(1))
    tails.aim(tails.low_score(0, sds))
    start, (span, growth) = tails.mass(0, BELOW), tails.growth(0)
    for count, probability in enumerate(np.random.default_rng(0).random(int(min(span, 300))), 1):
        learn(tails, float(probability < luck))
        assert (
            tails.mass(0, BELOW) <= start * np.exp(min(count * growth, 700)) * (1 + 1e-9) + 1e-300
        )


@given(st.tuples(sizes, sizes, sizes), st.floats(2, 8), st.sampled_from([0.0, 0.3, 1.0, None]))
def test_the_bound_of_a_dirichlets_streak_holds_whatever_the_rewards(sizes, sds, reward):
    model = Model.create(DirichletFamily((0, 0.3, 1)), np.array([sizes]) + 2)
    tails, rng = DirichletTails.create(model.start(1)), np.random.default_rng(0)
    tails.aim(tails.low_score(0, sds))
    start, (_, growth) = tails.mass(0, BELOW), tails.growth(0)
    assume(1e-150 < start < np.inf)
    for count in range(1, 100):
        learn(tails, rng.choice(model.grid) if reward is None else reward)
        tails.refresh(0)
        if (bound := start * np.exp(count * growth)) > 1e30:
            break
        assert tails.mass(0, BELOW) <= bound * (1 + 1e-6)
        assert reward != 0 or tails.mass(0, BELOW) == pytest.approx(bound, rel=1e-6)


def same_distribution(one, other):
    one, other = one.round(6), other.round(6)
    return sigmas(one, other) < SIGMAS and stats.ks_2samp(one, other).pvalue > 1e-4


RATINGS = [[0.2, 0.3, 0.5], [0.4, 0.3, 0.3], [0.6, 0.3, 0.1]]
MANY = {"environment": [0.8] + [0.2] * 9, "horizon": 100, "runs": 100_000}


@pytest.mark.parametrize(
    ("settings", "keys"),
    [
        ({}, {"environment": [0.7, 0.4], "horizon": 5000, "runs": 8000}),  # mostly streaks
        ({"prior": "jeffreys"}, {"environment": [0.03, 0.01, 0.002], "horizon": 1500}),
        ({"reshape": 0.5}, {"horizon": 500}),
        ({}, {"feedback": {"delay": 7, "batch": 20}, "environment": [0.8, 0.5], "horizon": 1500}),
        (
            {},
            {
                "environment": {
                    "type": "categorical",
                    "values": [1, 2, 3],
                    "probabilities": RATINGS,
                },
                "horizon": 1000,
            },
        ),
    ],
    ids=["long", "rare", "reshaped", "late", "dirichlet"],
)
@pytest.mark.slow
def test_final_regret_matches_the_direct_sampler(settings, keys):
    agents = {"type": "thompson"} | settings, DIRECT | settings
    assert same_distribution(*by_agent(run(config(*agents, **({"runs": 10_000} | keys)))))


@pytest.mark.parametrize(
    ("agent", "worth"),
    [
        ("thompson", {}),
        ("thompson", {"best": "lowest", "prices": [3, 2]}),
        ({"type": "thompson", "prior": {"mixture": [[3, 10], "uniform"]}}, {"prices": [2, 3]}),
        ("kl_ucb", {"best": "lowest", "prices": [3, 2]}),
    ],
    ids=["plain", "lowest, prices", "mixture, prices", "an index"],
)
def test_playing_streaks_at_once_changes_no_run(agent, worth, monkeypatch):
    arms = {"type": "bernoulli", "means": [0.9, 0.2], **worth}
    experiment, plays, play = (
        config(agent, environment=arms, horizon=3000, runs=2),
        [],
        Streaks.play,
    )
    monkeypatch.setattr(Streaks, "play", lambda *given: plays.append(play(*given)))
    at_once = run(experiment, compiled=False).runs
    assert 0 < len(plays) < 3000
    close_path(monkeypatch, JobPath.STREAKS)
    assert_frame_equal(run(experiment, compiled=False).runs, at_once, rtol=1e-9)


class BiasedSettings(BayesianSettings):
    def build(self, problem, kit):
        posterior = kit.posterior
        return LazyThompson.create(posterior, Shrunk(BetaTails.create(posterior)), kit.slots)


@pytest.mark.slow
def test_final_regret_shows_an_envelope_5_percent_too_small():
    AGENTS["biased"] = BiasedSettings
    lazy, biased, direct = by_agent(run(config("thompson", "biased", DIRECT, **MANY)))
    assert same_distribution(lazy, direct)
    assert not same_distribution(biased, direct)
