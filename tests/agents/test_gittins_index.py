"""The induction over a band of states, against one over every state."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import optimize

from bandit_sim.agents import gittins
from bandit_sim.agents.gittins import index_to_depth
from bandit_sim.engine.compiler import native


def over_every_state(a, b, depth, discount):
    """The cost of a pull at which the first one just pays."""

    def gain(cost):
        beyond = 1 / (1 - discount) if discount < 1 else 0
        gains = ((a + np.arange(depth + 1)) / (a + b + depth) - cost) * beyond
        for pulls in reversed(range(depth)):
            p, kept = (a + np.arange(pulls + 1)) / (a + b + pulls), np.maximum(gains, 0)
            gains = p - cost + discount * (p * kept[1:] + (1 - p) * kept[:-1])
        return gains[0]

    return optimize.brentq(gain, 0, 1, xtol=1e-300)


def used_room(depth):
    return np.full(depth + 1, np.nan), np.full(depth + 1, np.nan)


counts = st.floats(-2, 9).map(lambda power: 10**power)


@given(counts, counts, st.integers(1, 80), st.sampled_from([0.3, 0.9, 0.999, 1.0]))
@example(1.0, 1.0, 1, 1.0)
@example(3.0, 20.0, 500, 1.0)
def test_the_band_gives_the_index_of_every_state(a, b, depth, discount):
    index = native(index_to_depth, a, b, depth, discount, *used_room(depth))
    assert index == approx(over_every_state(a, b, depth, discount), rel=1e-9, abs=0)


def test_a_band_that_is_too_narrow_is_rejected(monkeypatch):
    arm = 2.0, 3.0, 8, 1.0
    expected = approx(over_every_state(*arm), rel=1e-9, abs=0)
    assert index_to_depth(*arm, *used_room(8)) == expected
    monkeypatch.setattr(gittins, "int", lambda wins: int(wins) - 2, raising=False)
    assert index_to_depth(*arm, *used_room(8)) != expected
