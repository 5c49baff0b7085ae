"""Normal and exponential draws in vector lanes.

A loop over `lanes` has no branch, so LLVM makes vector code of it, and plain Python runs its body
once, on whole arrays. Both give the same bits, since every operation is rounded as IEEE 754 says.

Each draw is made in single precision from 24 random bits. That is an approximation: its
distribution function is within 3e-7 of the true one.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from bandit_sim.base.arrays import Words
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream, U, advance

Single, Int = np.float32, np.int32

_ONE, _TWO, _LOG_2 = Single(1), Single(2), Single(math.log(2))
_ROOT_HALF = Single(math.sqrt(0.5)).view(Int)
_HALF_ANGLE = Single(math.pi * 2.0**-24)
# Taylor's series in x squared, from the highest power down
_ARTANH = tuple(Single(1 / power) for power in (9, 7, 5, 3, 1))
_SINE = tuple(Single((-1) ** n / math.factorial(2 * n + 1)) for n in range(5, -1, -1))
_COSINE = tuple(Single((-1) ** n / math.factorial(2 * n)) for n in range(6, -1, -1))


def lanes(count: int) -> Any:
    """Compiled, this is `range`. In plain Python it gives all the indices at once."""
    return [slice(count)]


@overload(lanes, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _lanes(count: Any) -> Callable[..., range]:
    def compiled_lanes(count: Any) -> range:
        return range(count)

    return compiled_lanes


@compiled
def fill(words: Words, states: Words, calls: int, rng: Stream) -> None:
    """Take one word from each of many generators. `rng` seeds them at the first call."""
    for row in range(3 if calls == 1 else 0):
        for lane in range(len(words)):
            states[row, lane] = rng.word()
    for lane in lanes(len(words)):
        words[lane], state = advance((states[0, lane], states[1, lane], states[2, lane], U(calls)))
        states[0, lane], states[1, lane], states[2, lane], _ = state


@compiled
def exponential(bits: Any) -> Any:
    """Give -log(u), with u from the high 24 of 32 random bits."""
    whole = Single(Int(((bits >> 8) & 0xFFFFFF) | 1)).view(Int)  # u * 2**24
    power = Int(Int(whole - _ROOT_HALF) >> 23)
    rest = Int(whole - Int(power << 23)).view(Single)  # from the root of 1/2 to that of 2
    ratio = (rest - _ONE) / (rest + _ONE)
    return Single(Int(24 - power)) * _LOG_2 - _TWO * ratio * _series(_ARTANH, ratio * ratio)


@compiled
def two_normals(bits: Any, other_bits: Any) -> tuple[Any, Any]:
    """Box and Muller's pair, from the high 24 of each 32 random bits."""
    radius = np.sqrt(_TWO * exponential(bits))
    half = Single(Int(other_bits >> 8)) * _HALF_ANGLE
    sine, cosine = half * _series(_SINE, half * half), _series(_COSINE, half * half)
    return radius * _TWO * sine * cosine, radius * (cosine - sine) * (cosine + sine)


@compiled
def _series(coefficients: tuple[Any, ...], x: Any) -> Any:
    total = coefficients[0]
    for place in range(1, len(coefficients)):
        total = total * x + coefficients[place]
    return total
