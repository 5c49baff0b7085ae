import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from bandit_sim.engine.ledger import checkpoints
from bandit_sim.engine.special import logit_distribution

concentrations = st.floats(-1, 8).map(lambda power: 10**power)


@given(concentrations, concentrations, st.floats(-5, 5))
def test_beta_tails_and_density_agree_with_scipy(a, b, sds):
    logit = np.log(a / b) + sds * min(np.sqrt(1 / a + 1 / b), 2)
    lower, upper, density = logit_distribution(a, b, logit)
    if logit > 0:  # SciPy takes the rate, which is only accurate near 0
        a, b, logit, lower, upper = b, a, -logit, upper, lower
    x = special.expit(logit)
    expected = special.betainc(a, b, x), special.betaincc(a, b, x)
    assert (lower, upper) == pytest.approx(expected, rel=1e-6, abs=1e-200)
    assert density == pytest.approx(stats.beta.pdf(x, a, b) * x * (1 - x), rel=1e-6, abs=1e-200)


@given(st.integers(1, 10**12))
def test_checkpoints_are_few_and_suit_both_axes(horizon):
    steps = checkpoints(horizon)
    assert (steps[0], steps[-1]) == (1, horizon)
    assert len(steps) < 400
    assert (np.diff(steps) <= max(horizon / 100, 1)).all()
    assert (steps[1:] <= np.maximum(1.34 * steps[:-1], steps[:-1] + 1)).all()
