"""The exact distribution of a Dirichlet's mean reward.

The mean passes x when S, the sum of (value - x) times a Gamma for each value, is positive. With
c = value - x, S has the moment generating function M(t) = the product of (1 - t c)^-concentration.

    P(S > 0) = (1 / 2πi) ∫ M(t) / t dt

along any path that runs upwards, between the pole at 0 and the branch points 1 / c to its right.
The density is minus the derivative in x. Here the path is a hyperbola through the saddle point of
M, where no terms cancel. It leans to the side on which M dies away, and not to that on which it
would grow. On such a path the trapezoidal rule converges exponentially, once the pole's own share
of its error is put back (Trefethen and Weideman, 2014). The absolute error is under 1e-9.
"""

import math
from typing import NamedTuple

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import always_compiled, compiled, out_of_line
from bandit_sim.engine.special import expit

_LEAN = math.pi / 8  # from the vertical. M is small within this of the path, on both sides
_SIN, _COS = math.sin(_LEAN), math.cos(_LEAN)
_WIDTH = 2.5  # the hyperbola's scale, in distances to the nearest branch point
_STEP, _NORMAL_STEP = 0.23, 0.88  # in those distances; and in sds, were S Normal
_NEGLIGIBLE = 1e-11
_LEAST = 0.25  # a concentration counts as this in placing the path, so as to stay off its branch
_FAR = 80.0  # within e to the minus this of a value, the mass is a power of the distance


@compiled
class GammaSum(NamedTuple):
    """S. Its x is held as `end + shift`, where `end` is one of the values, so that x can lie very
    near it."""

    concentrations: Floats
    values: Floats  # increasing, from 0 to 1
    end: float
    shift: float

    def offset(self, outcome: int) -> float:
        return (self.values[outcome] - self.end) - self.shift

    def log_mgf(self, t: float) -> float:
        total = 0.0
        for outcome in range(len(self.values)):
            total -= self.concentrations[outcome] * math.log1p(-t * self.offset(outcome))
        return total

    @out_of_line
    def saddle(self) -> tuple[float, float]:
        """Give a t near which M is least, and the sd of S under that tilt."""
        low, high = 1 / self.offset(0), 1 / self.offset(len(self.values) - 1)
        mean = total = 0.0
        for outcome in range(len(self.values)):
            mean += max(self.concentrations[outcome], _LEAST) * self.offset(outcome)
            total += max(self.concentrations[outcome], _LEAST)
        low, high, t = low * (1 - 1e-9), high * (1 - 1e-9), mean / total * low * high  # a Beta's
        t = min(max(t, low), high)
        for _ in range(100):
            slope = curvature = 0.0
            for outcome in range(len(self.values)):
                ratio = self.offset(outcome) / (1 - t * self.offset(outcome))
                term = max(self.concentrations[outcome], _LEAST) * ratio
                slope, curvature = slope + term, curvature + term * ratio
            if slope * slope < 0.01 * curvature:
                break
            low, high = (t, high) if slope < 0 else (low, t)
            t -= slope / curvature
            t = t if low < t < high else (low + high) / 2
        return t, math.sqrt(curvature)

    @out_of_line
    def tails(self) -> tuple[float, float, float]:
        """Give P(S < 0), P(S > 0) and the density of the mean at x."""
        saddle, sd = self.saddle()
        log_peak = self.log_mgf(saddle)
        if log_peak < -45:  # Daniels's approximation, where the tail is below 1e-19
            peak = math.exp(log_peak) / (sd * math.sqrt(2 * math.pi))
            tail, density = peak / abs(saddle), peak * self._total(0.0)
        else:
            tail, density = self._integrate(saddle, sd, math.exp(log_peak))
        tail, density = min(max(tail, 0.0), 1.0), max(density, 0.0)
        return (tail, 1 - tail, density) if saddle < 0 else (1 - tail, tail, density)

    def _total(self, least_offset: float) -> float:
        total = 0.0
        for outcome in range(len(self.values)):
            total += self.concentrations[outcome] * (abs(self.offset(outcome)) >= least_offset)
        return total

    def _integrate(self, saddle: float, sd: float, peak: float) -> tuple[float, float]:
        """Give the tail on the saddle's side, and the density."""
        nearest, furthest = self._branch_points(saddle)
        sine = _SIN * self._side(saddle, min(nearest, 1 / sd), furthest)
        scale = _WIDTH * nearest
        spacing = 1 / math.hypot(1 / (_STEP * nearest), sd / _NORMAL_STEP)
        step = spacing / (scale * _COS)
        growth, power = math.exp(step), math.exp(step / 2)
        before, log_ratio = complex(saddle, 0.0), 0j
        tail = density = first = 0.0
        while True:
            cosh, sinh = (power + 1 / power) / 2, (power - 1 / power) / 2
            t = complex(saddle + scale * sine * (cosh - 1), scale * _COS * sinh)
            change, factor = self._advance(before, t)
            log_ratio += change
            size = math.exp(log_ratio.real) * scale * step
            turn = complex(math.cos(log_ratio.imag), math.sin(log_ratio.imag))
            weight = size * turn * complex(sine * sinh, _COS * cosh)  # M dt, over the peak
            of_tail, of_density = weight * _inverse(t), weight * factor
            tail, density = tail + of_tail.imag, density + of_density.imag
            first = first if first else _size(of_density)
            is_spent = _size(of_tail) < _NEGLIGIBLE and _size(of_density) < _NEGLIGIBLE * first
            if is_spent or not t.imag < 1e11 * furthest:
                break
            before, power = t, power * growth
        if not is_spent:  # past every branch point, the terms are geometric
            rest = 1 / math.expm1(min(self._total(1e-300) * step, 100.0))
            tail += rest * step * math.exp(log_ratio.real) * turn.imag
            density += rest * of_density.imag
        tail *= peak / math.pi if saddle >= 0 else -peak / math.pi
        pole = abs(math.asin(sine) - math.asin(min(max(sine - saddle / scale, -1.0), 1.0)))
        if pole < _LEAN and abs(saddle) * sd * spacing * sd < 2 * math.pi:
            tail += expit(-2 * math.pi * pole / step)
        return tail, density * peak / math.pi

    def _advance(self, before: complex, t: complex) -> tuple[complex, complex]:
        """Give the change in log M, and the sum of concentration / (1 - t c) for the density. Each
        factor changes so little that the series of atanh gives its log."""
        change = factor = 0j
        for outcome in range(len(self.values)):
            offset, concentration = self.offset(outcome), self.concentrations[outcome]
            ratio = _times(offset, t - before) * _inverse(2 - _times(offset, t + before))
            square = ratio * ratio
            series = 2 + square * (
                2 / 3 + square * (2 / 5 + square * (2 / 7 + _times(2 / 9, square)))
            )
            change += _times(concentration, ratio * series)
            factor += _times(concentration, _inverse(1 - _times(offset, t)))
        return change, factor

    def _branch_points(self, saddle: float) -> tuple[float, float]:
        """Give the distances to the nearest and to the furthest."""
        nearest, furthest = math.inf, 0.0
        for outcome in range(len(self.values)):
            if self.offset(outcome) != 0:
                distance = abs(1 / self.offset(outcome) - saddle)
                nearest, furthest = min(nearest, distance), max(furthest, distance)
        return nearest, furthest

    def _side(self, saddle: float, height: float, furthest: float) -> float:
        """Give 1 to lean right, or -1. Up the vertical, the phase of M turns as fast as M grows to
        the right. This finds where it turns most, before M has died away."""
        decay = strongest = 0.0
        while decay < 25 and height < 10 * furthest:
            turning = 0.0
            for outcome in range(len(self.values)):
                ratio = height * self.offset(outcome) / (1 - saddle * self.offset(outcome))
                term = self.concentrations[outcome] * ratio / (1 + ratio * ratio)
                turning, decay = turning + term, decay + term * ratio
            if abs(turning) > abs(strongest) and decay < 100:
                strongest = turning
            height, decay = 3 * height, decay - 1.1  # the density's terms fall more slowly than M
        return -1.0 if strongest > 0 else 1.0


@compiled
def _times(factor: float, number: complex) -> complex:
    return complex(factor * number.real, factor * number.imag)


@compiled
def _inverse(number: complex) -> complex:
    return _times(1 / (number.real**2 + number.imag**2), number.conjugate())


@compiled
def _size(number: complex) -> float:
    return abs(number.real) + abs(number.imag)


@compiled
def gamma_sum(concentrations: Floats, values: Floats, x: float) -> GammaSum:
    """x must lie between 0 and 1."""
    end = 1.0 * (x > 0.5)
    return GammaSum(concentrations, values, end, x - end)


@always_compiled
@out_of_line
def distribution_near(
    concentrations: Floats, values: Floats, value: float, side: float, depth: float
) -> tuple[float, float, float]:
    """Give the two tails at value + side * exp(-depth), and the density of the depth."""
    distance = math.exp(-min(depth, _FAR))
    lower, upper, density = GammaSum(concentrations, values, value, side * distance).tails()
    if depth <= _FAR:
        return lower, upper, density * distance
    below, above, power = value, 1 - value, 0.0  # as they are at either end
    if 0 < value < 1:
        below, above, _ = GammaSum(concentrations, values, value, 0.0).tails()
    for outcome in range(len(values)):
        power += concentrations[outcome] * (values[outcome] != value)
    between = max(lower - below if side > 0 else upper - above, 0.0)
    between *= math.exp(-power * (depth - _FAR))
    return below + side * between, above - side * between, power * between


@compiled
def mean_distribution(
    concentrations: Floats, values: Floats, logit: float
) -> tuple[float, float, float]:
    """Give the lower tail, the upper tail and the density of the logit of the mean reward."""
    end, odds = 1.0 * (logit > 0), math.exp(-abs(logit))
    depth = abs(logit) + math.log1p(odds)
    lower, upper, density = distribution_near(concentrations, values, end, 1 - 2 * end, depth)
    return lower, upper, density / (1 + odds)
