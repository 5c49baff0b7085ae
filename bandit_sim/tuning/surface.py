"""A smooth surface through noisy results: a Gaussian process on the unit cube.

A round's candidates share their random numbers, so their noise is partly common. Two with m and n
runs covary by a share of sd * sd / max(m, n); that share is fitted, with the lengths of a Matérn
5/2 kernel, by maximum marginal likelihood (Rasmussen and Williams, 2006).
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special
from scipy.spatial.distance import cdist

from bandit_sim.arrays import Floats, Ints
from bandit_sim.numerics import minimum

_LOG_LENGTH, _LOG_SIZE, _LOGIT_SHARED, _LOG_ROUGHNESS = (-3, 1.5), (-2, 2), (-4, 4), (-8, 0)


@dataclass(frozen=True)
class Surface:
    points: Floats
    lengths: Floats
    level: float
    size: float
    root: Floats  # of the results' covariance
    weights: Floats

    @classmethod
    def fit(
        cls, points: Floats, values: Floats, errors: Floats, runs: Floats, rounds: Ints
    ) -> "Surface":
        level, unit = float(values.mean()), max(float(values.std()), 1e-100)
        heights, sds = (values - level) / unit, errors * np.sqrt(runs) / unit
        common = np.outer(sds, sds) / np.maximum.outer(runs, runs) * np.equal.outer(rounds, rounds)

        def factor(settings: Floats) -> Floats:
            *lengths, size, roughness = np.exp(settings[:-1])
            shared = special.expit(settings[-1])
            own = (1 - shared) * common.diagonal() + roughness**2
            signal = size**2 * _matern(points, points, np.array(lengths))
            return linalg.cholesky(
                signal + shared * common + np.diag(own), True, check_finite=False
            )

        def surprise(settings: Floats) -> float:
            root = factor(settings)
            white = linalg.solve_triangular(root, heights, lower=True, check_finite=False)
            return white @ white / 2 + np.log(root.diagonal()).sum()

        bounds = [*[_LOG_LENGTH] * points.shape[1], _LOG_SIZE, _LOG_ROUGHNESS, _LOGIT_SHARED]
        starts = [np.array([*[length] * points.shape[1], 0, -3, 0]) for length in (-0.7, 0.5)]
        best, _ = minimum(surprise, starts, bounds, tolerance=0.05)
        root = unit * factor(best)
        weights = linalg.cho_solve((root, True), values - level)
        return cls(points, np.exp(best[:-3]), level, unit * np.exp(best[-3]), root, weights)

    def mean(self, places: Floats) -> Floats:
        return self.level + self._covariance(places, self.points) @ self.weights

    def draws(self, places: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Surfaces that the results leave plausible, a row each."""
        known = linalg.solve_triangular(
            self.root, self._covariance(self.points, places), lower=True
        )
        doubt = self._covariance(places, places) - known.T @ known
        root = linalg.cholesky(doubt + 1e-8 * self.size**2 * np.eye(len(places)))
        return self.mean(places) + rng.standard_normal((count, len(places))) @ root

    def _covariance(self, one: Floats, other: Floats) -> Floats:
        return self.size**2 * _matern(one, other, self.lengths)


def _matern(one: Floats, other: Floats, lengths: Floats) -> Floats:
    distance = np.sqrt(5) * cdist(one / lengths, other / lengths)
    return (1 + distance + distance**2 / 3) * np.exp(-distance)
