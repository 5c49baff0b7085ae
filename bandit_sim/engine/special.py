"""Special functions for compiled code, accurate for concentrations from 1e-100 to 1e15."""

import math

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, in_vector_lanes, out_of_line

LANES = 16  # a `dot` whose length is a multiple of this is far quicker
_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


@compiled
def expit(logit: float) -> float:
    odds = math.exp(-abs(logit))
    return (1.0 if logit > 0 else odds) / (1 + odds)


@compiled
def logit_of(share: float) -> float:
    """Give the logit, which is kept finite at 0 and 1 and beyond."""
    return math.log(share / (1 - share)) if 0 < share < 1 else math.copysign(1e200, share - 0.5)


@compiled
def softmax(logs: Floats) -> None:
    """Turn log weights into probabilities, in place."""
    largest, total = -math.inf, 0.0
    for log in logs:
        largest = max(largest, log)
    for place in range(len(logs)):
        logs[place] = math.exp(logs[place] - largest)
        total += logs[place]
    for place in range(len(logs)):
        logs[place] /= total


@compiled
@in_vector_lanes
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for place in range(len(one)):
        total += one[place] * other[place]
    return total


@compiled
def multiply(one: Floats, other: Floats, product: Floats) -> None:
    for place in range(len(product)):
        product[place] = one[place] * other[place]


@compiled
def normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


@compiled
def normal_density(z: float) -> float:
    return math.exp(-z * z / 2 - _LOG_ROOT_TWO_PI)


@compiled
def bernoulli_kl(p: float, q: float) -> float:
    """The Kullback-Leibler divergence of Bernoulli(q) from Bernoulli(p)."""
    if (q <= 0 and p > 0) or (q >= 1 and p < 1):
        return math.inf
    successes = p * math.log(p / q) if p > 0 else 0.0
    return successes + ((1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0)


@compiled
def log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@compiled
@out_of_line
def logit_density(a: float, b: float, logit: float) -> float:
    """The density of the logit of Beta(a, b): x^a (1 - x)^b / B(a, b) at x = expit(logit).

    It is written around the mean, with Stirling's series for B, so that no large terms cancel.
    """
    if logit > 0:
        a, b, logit = b, a, -logit
    n, odds = a + b, math.exp(logit)
    excess = (b * odds - a) / (1 + odds)  # n x - a
    if abs(excess) < min(a, b) / 2:
        shape = a * math.log1p(excess / a) + b * math.log1p(-excess / b)
    else:
        shape = a * (logit + math.log1p(b / a)) + b * math.log1p(a / b) - n * math.log1p(odds)
    stirling = _stirling_error(n) - _stirling_error(a) - _stirling_error(b)
    return math.sqrt(a / n * b) * math.exp(shape + stirling - _LOG_ROOT_TWO_PI)


@compiled
def gamma_peak(mode: float) -> float:
    """The highest density of a Gamma of shape mode + 1."""
    return math.exp(-_stirling_error(mode) - _LOG_ROOT_TWO_PI) / math.sqrt(mode) if mode else 1.0


@compiled
@out_of_line
def _stirling_error(z: float) -> float:
    if z < 12:
        return math.lgamma(z) - (z - 0.5) * math.log(z) + z - _LOG_ROOT_TWO_PI
    r = 1 / (z * z)
    return (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / z


@compiled
@out_of_line
def logit_distribution(a: float, b: float, logit: float) -> tuple[float, float, float]:
    """The lower tail, the upper tail and the density of the logit of Beta(a, b)."""
    density, x, y = logit_density(a, b, logit), expit(logit), expit(-logit)
    if x * (b + 1) < y * (a + 1):
        lower = density / _beta_fraction(a, b, x, y)
        return lower, 1 - lower, density
    upper = density / _beta_fraction(b, a, y, x)
    return 1 - upper, upper, density


@compiled
@out_of_line
def _beta_fraction(a: float, b: float, x: float, y: float) -> float:
    """Density over lower tail: the even part of the incomplete beta function's continued
    fraction (DiDonato and Morris, 1992), evaluated by Lentz's method."""
    shortfall = a * y - b * x + 1
    value = c = a * shortfall / (a + 1)
    d, m = 0.0, 0.0
    while True:
        m += 1
        odd = a + (2 * m - 1)
        weight = m * (b - m) * x / odd
        numerator = (a + (m - 1)) * (a + b + (m - 1)) * x * weight / odd
        denominator = m + weight + (a + m) * (shortfall + m * (1 + y)) / (odd + 2)
        d = 1 / (denominator + numerator * d)
        c = denominator + numerator / c
        value *= c * d
        if not abs(c * d - 1) > 1e-14:
            return value
