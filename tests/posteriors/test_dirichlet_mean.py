"""The distribution of a Dirichlet's mean reward, and all that reads it."""

from fractions import Fraction
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from bandit_sim import load_agent, make_agent, posterior
from bandit_sim.agents.lazy.dirichlet_duels import DirichletDuels
from bandit_sim.agents.top_two import bound_challengers, draw_challenger
from bandit_sim.engine.compiler import native
from bandit_sim.engine.open_arms import AllArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.interpolation import Interpolated
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.best_arm.summary import compute
from bandit_sim.posteriors.families import dirichlet_mean
from bandit_sim.posteriors.families.dirichlet import DirichletArms, DirichletMarginals
from tests.helpers import config, frequencies_fit, refusal

SKEWED = np.array([[0, 80, 0], [0, 20, 1], [1, 30, 0]])
SIZES = st.floats(-2, 9).map(lambda power: 10**power)


def arms_of(state):
    return DirichletArms.create(np.array(state, float), np.linspace(0, 1, len(state[0])))


def best_of(state):
    quadrature = Quadrature.create(arms_of(state))
    native(compute, quadrature, Stream.seeded())
    return quadrature.probabilities


def closed_form(concentrations, values, x):
    """P(mean > x) is the divided difference of max(t - x, 0)^(n - 1), at each value repeated as
    often as its concentration (Curry and Schoenberg). This works it out in exact fractions."""
    knots, x = [Fraction(one) for one in np.repeat(values, concentrations)], Fraction(x)
    power = len(knots) - 1
    row = [max(knot - x, 0) ** power for knot in knots]
    for order in range(1, power + 1):
        row = [
            (row[at + 1] - row[at]) / (knots[at + order] - knot)
            if knots[at + order] != knot
            else comb(power, order) * (knot - x) ** (power - order) * (knot > x)
            for at, knot in enumerate(knots[:-order])
        ]
    return 1 - float(row[0])


@given(st.lists(st.integers(1, 6), min_size=3, max_size=11), st.integers(1, 127))
def test_it_agrees_with_the_closed_form_for_whole_concentrations(concentrations, place):
    values = np.arange(len(concentrations)) ** 2 - 3.0
    x = values[0] + np.ptp(values) * place / 128
    found = DirichletMarginals(np.array(concentrations, float), values).cdf(np.array(x))
    assert found == pytest.approx(closed_form(concentrations, values, x), abs=1e-9)


@given(SIZES, SIZES, st.floats(0.001, 0.999))
def test_it_agrees_with_the_beta_on_two_values(a, b, level):
    x = special.betaincinv(a, b, level)
    found = DirichletMarginals(np.array([b, a]), np.array([0.0, 1.0])).cdf(np.array(x))
    assert found == pytest.approx(special.betainc(a, b, x), abs=1e-8)


@given(st.lists(SIZES, min_size=3, max_size=11), st.floats(0.001, 0.999))
def test_a_quantile_is_where_the_distribution_function_passes_its_level(concentrations, level):
    beliefs = DirichletMarginals(np.array(concentrations), np.linspace(1, 5, len(concentrations)))
    below, above = beliefs.cdf(beliefs.quantile(level) + np.array([-2e-14, 2e-14]))
    assert below - 1e-8 <= level <= above + 1e-8


@given(st.lists(st.floats(0, 5).map(lambda power: 10**power), min_size=3, max_size=7))
def test_a_series_is_within_its_stated_error(concentrations):
    exact = arms_of([concentrations])
    quick, (centre, spread) = Interpolated.create(exact), exact.centre(0)
    for point in centre + spread * np.array([-8, -4.4, -1.7, -0.3, 0.9, 2.6, 7]):
        assert quick.distribution(0, point)[0] == pytest.approx(
            exact.distribution(0, point)[0], abs=3e-7
        )


def test_a_series_serves_large_counts_and_follows_the_posterior():
    exact = arms_of([[300, 100, 200], [1, 1, 1]])
    quick = Interpolated.create(exact)
    for _ in range(2):
        for arm in range(2):
            assert quick.distribution(arm, -0.3) == pytest.approx(
                exact.distribution(arm, -0.3), 1e-6
            )
        assert (quick.series["terms"] > 0).tolist() == [True, False]
        exact.add(0, 0.5, 30.0)


def count_wins(arms, wins, draws, rng):
    for _ in range(draws):
        best, winner = -1.0, 0
        for arm in range(len(wins)):
            draw = arms.draw(arm, rng)
            best, winner = max(best, draw), arm if draw > best else winner
        wins[winner] += 1


@pytest.mark.parametrize(
    ("state", "draws"),
    [
        (SKEWED + 0.5, 10**7),
        ([[1, 1, 1, 2, 40], [1, 1, 1, 9, 90], [3, 1, 1, 1, 200]], 10**7),
        ([[0.01, 5, 0.03], [0.2, 50, 0.02], [0.05, 1, 0.01]], 10**6),
        ([[1, 1e14, 2], [2, 1e14, 1]], 10**6),
        ([[1e-50] * 3, [1e-50, 1, 1e-50], [1e-50] * 3], 10**5),
    ],
)
def test_the_probabilities_of_being_best_agree_with_draws(state, draws):
    wins, probabilities = np.zeros(len(state)), best_of(state)
    native(count_wins, arms_of(state), wins, draws, Stream.seeded())
    assert frequencies_fit(wins, probabilities)
    assert probabilities.sum() == pytest.approx(1, abs=1e-7)


@pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")
def test_a_live_agent_and_posterior_give_those_probabilities():
    votes = pd.DataFrame(SKEWED, columns=[*"abc"])
    agent = make_agent({"type": "thompson", "prior": "jeffreys"}, 3, values=[1, 2, 3], seed=0)
    for (arm, outcome), times in np.ndenumerate(SKEWED):
        for _ in range(times):
            agent.update(arm, outcome + 1)
    expected = pytest.approx(best_of(SKEWED + 0.5), abs=1e-6)
    assert posterior(votes, counts=[*"abc"], prior="jeffreys").prob_best.tolist() == expected
    assert [*agent.probabilities().values()] == expected


def count_challengers(arms, duels, open_arms, bounds, found, rng):
    bound_challengers(duels, open_arms, 0, bounds)
    for _ in range(40_000):
        found[draw_challenger(arms, duels, open_arms, 0, bounds, rng)] += 1


@pytest.mark.parametrize(
    "state",
    [
        [[2, 3, 4], [3, 2, 5], [4, 4, 1]],
        [[10, 20, 60], [40, 40, 45], [9, 3, 3]],
        [[1, 12, 14], [3, 9, 1], [1, 22, 1]],
        [[0.5, 2.5, 12.5], [4.5, 3.5, 0.5], [9.5, 0.5, 3.5]],
    ],
)
def test_top_two_picks_each_challenger_as_often_as_it_is_best(state):
    arms, found, rivals = arms_of(state), np.zeros(3), best_of(state)[1:]
    parts = arms, DirichletDuels.create(arms), AllArms(3), np.zeros(3)
    native(count_challengers, *parts, found, Stream.seeded())
    assert frequencies_fit(found, [0, *rivals / rivals.sum()])
    assert rivals.min() > 0.02 * rivals.sum()


def test_top_two_refuses_a_prior_that_its_envelopes_cannot_serve():
    agent = {"type": "top_two_thompson", "prior": {"concentration": 0.1}}
    ratings = {"type": "categorical", "values": [1, 2, 3], "arms": 3}
    assert "from 0.5 to 1e9" in refusal(config(agent, environment=ratings))


def test_plain_python_does_not_interpret_the_integral(monkeypatch):
    """That would take seconds for each of a live agent's `probabilities()`."""
    agent = make_agent("thompson", 3, values=[1, 2, 5], seed=0)
    agent.update(0, 2)
    first, again = agent.probabilities(), load_agent(agent.to_json())
    monkeypatch.setattr(dirichlet_mean.GammaSum, "tails", None)
    assert again.probabilities()[0] == first[0]


def test_arms_that_are_alike_need_no_quadrature(monkeypatch):
    agent = make_agent("thompson", 3, values=[1, 2, 5], seed=0)
    with monkeypatch.context() as patch:
        patch.setattr(Quadrature, "compute", None)
        assert [agent.probabilities(arms=[0, 2])[arm] for arm in range(3)] == [0.5, 0, 0.5]
    agent.update(2, 5)
    assert agent.probabilities()[2] > 0.4
