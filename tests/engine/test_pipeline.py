import math

import numba
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numba.core.errors import TypingError

from bandit_sim.engine.shortcuts import PIPELINE, TRIED

pytestmark = pytest.mark.skipif(numba.__version__ not in TRIED, reason="needs a tried Numba")
lean = numba.njit(**PIPELINE.entry)


def extremes(x, y, count):
    return min(x, y), max(x, y), min(x, y, count), max(count, 3)


lean_extremes, plain_extremes = lean(extremes), numba.njit(extremes)


@given(st.floats(), st.floats(), st.integers(-1000, 1000))
@example(math.nan, 1.0, 0)
@example(1.0, math.nan, 0)
def test_min_and_max_in_place_are_numbas_own(x, y, count):
    assert repr(lean_extremes(x, y, count)) == repr(plain_extremes(x, y, count))


def test_int_in_place_rounds_toward_zero():
    whole = lean(lambda x: int(x))
    assert [whole(x) for x in (-2.7, -0.2, 0.9, 2.7)] == [-2, 0, 0, 2]


def test_min_in_place_refuses_what_is_not_a_number():
    with pytest.raises(TypingError):
        lean(lambda pair: min(pair))((1.0, 2.0))
