"""Looks that are ruled out without a quadrature would have decided nothing."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from bandit_sim import run
from bandit_sim.agents.stopping import rules, screening
from bandit_sim.agents.stopping.screening import (
    NormalDistance,
    safe_distance_of_mean,
    safe_distance_of_probability,
)
from bandit_sim.engine.arena import copy_parts
from bandit_sim.posteriors.families.beta import BetaArms
from tests.helpers import config

RATES = {"type": "bernoulli", "means": [0.4, 0.5, 0.45]}
GAUSSIAN = {"type": "gaussian", "means": [0, 0.2, 0.1]}
RATINGS = {"type": "categorical", "values": [1, 2, 5], "arms": 3, "prior": {"concentration": 9}}
AGAINST = {"control": 0, "superior": {"prob": 0.97}, "futility": {"margin": 0.02, "prob": 0.9}}
DESIGNS = {
    "prob_best": (RATES, {"prob_best": 0.9}),
    "expected_loss": (RATES, {"expected_loss": 0.01}),
    "drop_below": (RATES | {"prices": [1.2, 1, 1], "best": "lowest"}, {"drop_below": 0.05}),
    "control": (RATES, AGAINST | {"prob_best": 0.95}),
    "futility": (RATES, {"control": 1, "futility": {"prob": 0.93}}),
    "equivalence": (RATES, {"equivalence": {"margin": 0.2, "prob": 0.8}}),
    "normal": (GAUSSIAN, {"prob_best": 0.9, "expected_loss": 0.02}),
    "dirichlet": (RATINGS, {"prob_best": 0.9, "drop_below": 0.03}),
}


def decisions(design, **keys):
    environment, stop = DESIGNS[design]
    experiment = config("uniform", environment=environment, stop=stop, horizon=250, runs=40)
    results = run(experiment, **keys)
    return results.runs.to_csv(), results.stops.to_csv()


def blind(*parts):
    """A screen whose distance is NaN rules out no look, and needs no compiling of its own."""
    screen = screening.screened(*parts)
    beliefs = copy_parts(screen.distance.beliefs)
    beliefs.watches()["posterior"][...] = np.nan
    return screen._replace(distance=screen.distance._replace(beliefs=beliefs))


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_the_decisions_are_the_same(design, monkeypatch):
    screened = decisions(design)
    monkeypatch.setattr(rules, "screened", blind)
    assert screened == decisions(design)


def test_most_looks_are_ruled_out_and_too_much_room_changes_a_decision(monkeypatch):
    def stop_steps():
        keys = {"environment": [0.35, 0.6], "stop": {"prob_best": 0.95}, "horizon": 120}
        return run(config("uniform", runs=8, **keys), compiled=False).runs.sample_size

    looks, look = [], rules.Ranking.look
    monkeypatch.setattr(rules.Ranking, "look", lambda *given: looks.append(1) or look(*given))
    right = stop_steps()
    assert len(looks) < right.sum() / 2
    monkeypatch.setattr(
        rules,
        "safe_distance_of_probability",
        lambda *given: 30 * safe_distance_of_probability(*given),
    )
    assert not stop_steps().equals(right)
    monkeypatch.setattr(screening.Screened, "look", lambda own, *given: own.rule.look(*given))
    assert stop_steps().equals(right)


SIZES, RATIOS = st.floats(-2, 5).map(lambda power: 10**power), st.floats(0.3, 3)


def bound_and_distance(before, now):
    def log_beta(concentrations):
        return special.gammaln(concentrations).sum() - special.gammaln(concentrations.sum())

    exact = (log_beta(before) + log_beta(now)) / 2 - log_beta((before + now) / 2)
    return screening.DirichletDistance(BetaArms(now[None])).since(0, before), exact


@given(st.lists(st.tuples(SIZES, RATIOS), min_size=2, max_size=6))
def test_the_bound_on_the_distance_between_dirichlets_holds(outcomes):
    before, ratios = np.transpose(outcomes)
    bound, exact = bound_and_distance(before, before * ratios)
    assert bound >= exact - 1e-8


@pytest.mark.parametrize("before", [[300.0, 700], [300.0, 100, 600]])
def test_it_is_close_for_one_more_reward(before):
    bound, exact = bound_and_distance(np.array(before), np.add(before, np.eye(len(before))[0]))
    assert bound == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize(("mean", "sd"), [(0.5, 1), (0, 0.8), (-1, 1.2)])
def test_the_bound_on_the_distance_between_normals_holds_and_is_close(mean, sd):
    overlap = integrate.quad(
        lambda x: (stats.norm.pdf(x) * stats.norm.pdf(x, mean, sd)) ** 0.5, -20, 20
    )
    beliefs = SimpleNamespace(parameters=lambda arm: (mean, sd))
    assert 1 - 1e-9 < NormalDistance(beliefs).since(0, [0, 1]) / -np.log(overlap[0]) < 1.02


SHARES = st.lists(st.floats(0.01, 1), min_size=4, max_size=4).map(lambda x: np.divide(x, sum(x)))


@given(SHARES, SHARES, st.lists(st.floats(0, 5), min_size=4, max_size=4))
def test_no_mean_falls_to_its_floor_within_the_room(one, other, values):
    mean, distance = one @ values, -np.log(np.sqrt(one * other).sum())
    sd = np.sqrt(one @ (values - mean) ** 2)
    assert safe_distance_of_mean(mean, sd, other @ values, 1e-9) <= distance + 1e-9


@pytest.mark.parametrize(("probability", "floor"), [(0.5, 0.05), (0.1, 0.05), (0.9, 0.2)])
def test_the_room_of_a_probability_is_all_that_there_is(probability, floor):
    overlap = np.sqrt(probability * floor) + np.sqrt((1 - probability) * (1 - floor))
    assert 0.99 < safe_distance_of_probability(probability, floor) / -np.log(overlap) < 1
