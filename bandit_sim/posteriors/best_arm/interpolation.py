"""A quick copy of costly distribution functions, for quadratures that read each hundreds of times.

An arm's F is the Normal's distribution function of some z(point). With a few dozen rewards, z is
all but a straight line, and a Chebyshev series through its value and slope at 5, 9 or 17 points
gives it. The series is used only if its last terms put the error of F near 1e-7, and if it spans
all but 1e-8 of each tail.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.special import normal_cdf, normal_density
from bandit_sim.engine.state import State
from bandit_sim.posteriors.protocol import Beliefs

_NODES, _STRIDES = chebyshev.chebpts2(17), (4, 2, 1)  # a series takes every fourth, second or each


def _fit_matrix(stride: int) -> Floats:
    """By term, node, and value or slope: its part in the term's coefficient."""
    nodes, matrix = _NODES[::stride], np.zeros((2 * len(_NODES), len(_NODES), 2))
    terms = np.eye(2 * len(nodes))
    data = np.dstack([chebyshev.chebval(nodes, chebyshev.chebder(terms, m)) for m in (0, 1)])
    inverse = np.linalg.inv(data.reshape(len(terms), -1).T)
    matrix[: len(terms), ::stride] = inverse.reshape(data.shape)
    return matrix


_FITS = np.array([*map(_fit_matrix, _STRIDES)])
_SDS, _LEAST_SDS = 6.1, 5.6  # on each side: that a series aims to span, and that it must
_TOLERANCE = 2e-7  # for the sum of its last few terms


class _Series(State):
    terms: int  # 0 if none serves
    middle: float
    half_width: float


@compiled
@forwarding("arms", "mean", "variance", "sample", "centre", "mean_at", "point_at")
class Interpolated(NamedTuple):
    beliefs: Beliefs
    state: Floats  # theirs
    fitted: Floats  # the state that each arm's series was made for
    series: np.ndarray  # by arm
    coefficients: Floats  # by arm and term
    z: Floats  # by node: its value, and its slope

    @classmethod
    def create(cls, beliefs: Beliefs) -> "Interpolated":
        state, nodes = beliefs.watches()["posterior"], len(_NODES)
        series, coefficients = _Series.array_of(len(state)), np.zeros((len(state), 2 * nodes))
        return cls(
            beliefs, state, np.zeros(state.shape), series, coefficients, np.zeros((nodes, 2))
        )

    @out_of_line
    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        for column in range(self.state.shape[1]):
            if self.fitted[arm, column] != self.state[arm, column]:
                self._fit(arm)
        series = self.series[arm]
        if not series.terms:
            return self.beliefs.distribution(arm, point)
        place = (point - series.middle) / series.half_width
        x = min(max(place, -1.0), 1.0)
        last = before = last_slope = slope_before = 0.0
        for term in range(series.terms - 1, 0, -1):  # Clenshaw's recurrence, and its derivative
            last_slope, slope_before = 2 * last + 2 * x * last_slope - slope_before, last_slope
            last, before = self.coefficients[arm, term] + 2 * x * last - before, last
        slope = last + x * last_slope - slope_before
        z = self.coefficients[arm, 0] + x * last - before + slope * (place - x)
        if abs(z) > 12:
            return 1.0 * (z > 0), 1.0 * (z < 0), 0.0
        tail, density = normal_cdf(-abs(z)), normal_density(z) * slope / series.half_width
        return (tail, 1 - tail, density) if z < 0 else (1 - tail, tail, density)

    @out_of_line
    def _fit(self, arm: int) -> None:
        for column in range(self.state.shape[1]):
            self.fitted[arm, column] = self.state[arm, column]
        series, (centre, spread) = self.series[arm], self.beliefs.centre(arm)
        low, high = self._end(arm, centre, -_SDS * spread), self._end(arm, centre, _SDS * spread)
        series.terms, series.middle, series.half_width = 0, (low + high) / 2, (high - low) / 2
        for level, stride in enumerate(_STRIDES):
            for node in range(stride if level else 0, len(_NODES), 2 * stride if level else stride):
                z, slope = self._z(arm, series.middle + series.half_width * _NODES[node])
                self.z[node, 0], self.z[node, 1] = z, slope * series.half_width
            if not min(-self.z[0, 0], self.z[len(_NODES) - 1, 0]) > _LEAST_SDS:
                return
            terms, own = 2 * ((len(_NODES) - 1) // stride + 1), self.coefficients[arm]
            for term in range(terms):
                own[term] = 0.0
                for node in range(0, len(_NODES), stride):
                    for order in range(2):
                        own[term] += _FITS[level, term, node, order] * self.z[node, order]
            left_out = 0.0
            for term in range(terms - 1 - terms // 8, terms):
                left_out += abs(own[term])
            if left_out < _TOLERANCE:
                series.terms = terms
                return

    def _end(self, arm: int, centre: float, reach: float) -> float:
        """Correct a guess at the end of a series by the z that is found there."""
        return (
            centre + reach * min(_SDS / (abs(self._z(arm, centre + reach)[0]) + 1e-9), 2.0) ** 1.3
        )

    @out_of_line
    def _z(self, arm: int, point: float) -> tuple[float, float]:
        """Give z and its slope. This inverts the Normal's tail, by Newton's method on its log."""
        lower, upper, density = self.beliefs.distribution(arm, point)
        tail = min(lower, upper) if min(lower, upper) > 1e-100 else 1e-100
        z, change = math.sqrt(-2 * math.log(2 * min(tail, 0.5))), 1.0
        while abs(change) > 1e-6:
            own = normal_cdf(-z)
            change = math.log(own / tail) * own / normal_density(z)
            z += change
        return z if upper < lower else -z, density / normal_density(z)
