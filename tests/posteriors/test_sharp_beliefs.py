"""The quadratures end, and are right, where a belief is too sharp for floats to resolve."""

import numpy as np
import pytest

from bandit_sim.engine.open_arms import Mask
from bandit_sim.posteriors.best_arm.differences import Differences
from bandit_sim.posteriors.best_arm.quadrature import Panels, Quadrature
from bandit_sim.posteriors.families.beta import BetaArms
from bandit_sim.posteriors.families.student import StudentArms
from bandit_sim.posteriors.worth import Priced

DRAWS = 10**6


def priced_betas(rng):
    """Much of each one's mass lies within rounding of its price."""
    state, prices = np.array([[0.1, 2.1], [1.1, 0.1], [0.1, 0.1]]), np.array([1, 4, 1.5])
    draws = prices * rng.beta(state[:, 1], state[:, 0], (DRAWS, 3))
    return Priced(BetaArms(state), 0 * prices, prices, 4.0), draws


def students_of_identical_rewards(rng):
    state = np.array([[5, 1001, 0, 4], [5, 1001, 0, 4], [6, 1000.8, 1, 5]])
    draws = state[:, 1] + [1e-9, 1e-9, 30**-0.5] * rng.standard_t(state[:, 3], (DRAWS, 3))
    return StudentArms(state, 0.5), draws


@pytest.mark.parametrize("case", [priced_betas, students_of_identical_rewards])
@pytest.mark.slow
def test_probabilities_and_margins_are_those_of_draws(case):
    beliefs, draws = case(np.random.default_rng(0))
    best_arm, margins = (
        Quadrature.create(beliefs),
        Differences(beliefs, Mask.create(3), Panels.create()),
    )
    with np.errstate(all="ignore"):
        best_arm.compute(None)
        found = [*best_arm.probabilities, margins.lead(1, 0, 0.0, None), margins.within(0.3, None)]
    events = [draws.argmax(axis=1) == arm for arm in range(3)]
    events += [draws[:, 1] > draws[:, 0], np.ptp(draws, axis=1) < 0.3]
    assert found == pytest.approx(np.mean(events, axis=1), abs=2 / DRAWS**0.5)
    assert best_arm.probabilities.sum() == pytest.approx(1, abs=1e-7)
    assert best_arm.losses == pytest.approx(draws.max(axis=1).mean() - draws.mean(axis=0), abs=5e-3)


@pytest.mark.parametrize("spread", [1e-13, 1.0])
def test_a_panel_is_halved_only_while_floats_can_tell_its_ends_apart(spread):
    panels = Panels.create()
    panels.begin(1.0, spread)
    while panels.halve():
        pass
    assert panels.point(0.0) < panels.point(1.0)
