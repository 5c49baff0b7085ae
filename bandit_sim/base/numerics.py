"""SciPy's inverses and optimisers, with their answers checked.

Both can be wrong in silence. SciPy 1.17's inverse of the incomplete beta function is far out in
narrow bands where a parameter is 1,000, and an optimiser may give back the place where it began.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bandit_sim.base.arrays import Floats
from bandit_sim.base.errors import RunError

Bounds = Sequence[tuple[float, float]]

_SLACK = 1e-8  # in a quantile's level, as a share of the smaller tail
_MAGNITUDE = np.int64(2**63 - 1)  # all of a float's bits but its sign


def beta_quantile(a: ArrayLike, b: ArrayLike, level: ArrayLike) -> Any:
    return _checked(special.betainc, special.betaincinv, (a, b), level, 0.0, 1.0)


def normal_quantile(level: ArrayLike) -> Any:
    return _checked(special.ndtr, special.ndtri, (), level, -np.inf, np.inf)


def student_quantile(degrees: ArrayLike, level: ArrayLike) -> Any:
    return _checked(special.stdtr, special.stdtrit, (degrees,), level, -np.inf, np.inf)


def _checked(
    cdf: Any, inverse: Any, parameters: Any, level: ArrayLike, low: float, high: float
) -> Any:
    """Hold each quantile to the distribution function, and find afresh any that fails."""
    *parameters, levels = np.broadcast_arrays(*parameters, np.asarray(level, float))
    found = np.where(levels == 0, low, np.where(levels == 1, high, inverse(*parameters, levels)))
    slack = _SLACK * np.minimum(levels, 1 - levels) + 1e-15 * levels
    is_wrong = ~(np.abs(cdf(*parameters, found) - levels) <= slack)
    if is_wrong.any():  # between two floats, the distribution function may jump past the level
        step = np.spacing(np.abs(np.nan_to_num(found)).clip(max=1e300)) + 1e-307
        below, above = (cdf(*parameters, (found + one).clip(low, high)) for one in (-step, step))
        is_wrong &= ~((below <= levels + slack) & (above >= levels - slack))
        is_wrong &= (levels > 0) & (levels < 1) & ~np.isnan(cdf(*parameters, 0.5))
    if is_wrong.any():
        own = [one[is_wrong] for one in parameters]
        found[is_wrong] = bisect(lambda x: cdf(*own, x), levels[is_wrong], low, high)
    return found[()]


def bisect(cdf: Callable[[Floats], Any], level: ArrayLike, low: ArrayLike, high: ArrayLike) -> Any:
    """Find the least float at which a distribution function reaches the level. Each step halves
    the number of floats that are left, so that 64 steps serve at any scale."""
    _, *ends = np.broadcast_arrays(level, np.asarray(low, float), np.asarray(high, float))
    below, above = (_mirror_negatives(np.array(end).view(np.int64)) for end in ends)
    for _ in range(64):
        middle = (below >> 1) + (above >> 1) + (below & above & 1)
        is_short = cdf(_mirror_negatives(middle).view(float)) < level
        below, above = np.where(is_short, middle, below), np.where(is_short, above, middle)
    return _mirror_negatives(above).view(float)[()]


def _mirror_negatives(bits: Any) -> Any:
    """Turn the bits of floats into integers in the same order, or back."""
    return np.asarray(bits ^ ((bits >> 63) & _MAGNITUDE))


def minimum(
    function: Callable[[Floats], Any],
    starts: Iterable[Floats],
    bounds: Bounds,
    tolerance: float,
    has_gradient: bool = False,
) -> tuple[Floats, float]:
    """Give the place and the value of the lowest point that searches from two or more starts find.

    It counts if two searches that report success agree on its value, within the tolerance.
    Otherwise Nelder and Mead's search, which needs no gradient, must confirm or improve it.
    """
    from scipy.optimize import minimize

    options = {"ftol": tolerance * 1e-3}
    searches = [
        minimize(function, start, jac=has_gradient or None, bounds=bounds, options=options)
        for start in starts
    ]
    best, second, *_ = sorted(searches, key=lambda one: np.nan_to_num(one.fun, nan=np.inf))
    if not (best.success and second.success and second.fun - best.fun <= tolerance):
        lows, highs = np.transpose(bounds)
        steps = np.diag(np.where(best.x < (lows + highs) / 2, 1, -1) * (highs - lows) / 50)
        simplex = {"initial_simplex": [best.x, *(best.x + steps)], "maxfev": 2000 * len(bounds)}
        best = minimize(
            (lambda place: function(place)[0]) if has_gradient else function,
            best.x,
            method="Nelder-Mead",
            bounds=bounds,
            options={**simplex, "xatol": 1e-3, "fatol": tolerance},
        )
    if not (best.success and np.isfinite(best.fun)):
        raise RunError(f"a numerical search failed, so there is no result: {best.message}")
    return best.x, float(best.fun)
