"""The objective of a search, as a smooth function of the place in the unit cube.

A smooth surface through noisy results: a Gaussian process on the unit cube.

A round's candidates share their random numbers, so their noise is partly common. Two with m and n
runs covary by a share of sd * sd / max(m, n); that share is fitted, with the lengths of a Matérn
5/2 kernel, by maximum marginal likelihood (Rasmussen and Williams, 2006).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, special
from scipy.spatial.distance import cdist
from scipy.stats import qmc

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.errors import RunError
from bandit_sim.base.numerics import minimum
from bandit_sim.commands.tuning.space import Space, Values
from bandit_sim.findings.inference.standings import loss_ratios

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


_POOL = 512  # places that a round chooses among; a power of 2


@dataclass(frozen=True)
class Candidate:
    values: Values
    runs: range
    estimates: Floats  # by aim
    errors: Floats


@dataclass(frozen=True)
class Landscape:
    """A measure that is positive is smoothed as its log."""

    space: Space
    surfaces: list[Surface]
    in_logs: bool
    pool: Floats  # places that cover the cube, and crowd round the best

    @classmethod
    def fit(cls, space: Space, tried: list[Candidate], rng: np.random.Generator) -> "Landscape":
        points = np.array([space.point(one.values) for one in tried])
        runs = np.array([len(one.runs) for one in tried], float)
        rounds = np.array([one.runs.start for one in tried])
        estimates, errors = np.transpose([(one.estimates, one.errors) for one in tried], (1, 2, 0))
        if not np.isfinite(estimates).any(axis=1).all():
            raise RunError(f"`{space.measure}` has no value for any candidate; choose another")
        worst = space.signs * np.nanmax(space.signs * estimates, axis=1, keepdims=True)
        estimates, errors = np.where(np.isnan(estimates), worst, estimates), np.nan_to_num(errors)
        estimates, errors, in_logs = cls._heights(space, estimates, errors, runs)
        # Few runs can miss the rare bad ones, and then look far surer than they are.
        least = np.median(errors * np.sqrt(runs), axis=1, keepdims=True) / np.sqrt(runs) / 2
        pairs = zip(estimates, np.maximum(errors, least), strict=True)
        surfaces = [Surface.fit(points, values, own, runs, rounds) for values, own in pairs]
        spread = np.vstack([qmc.Sobol(points.shape[1], rng=rng).random(_POOL // 2), points])
        rough = cls(space, surfaces, in_logs, spread)
        near = rng.normal(size=(_POOL // 2, points.shape[1])) * rng.choice(
            [0.03, 0.15], (_POOL // 2, 1)
        )
        pool = np.unique(np.vstack([spread, (rough.best_of(spread) + near).clip(0, 1)]), axis=0)
        return cls(space, surfaces, in_logs, pool)

    @staticmethod
    def _heights(
        space: Space, estimates: Floats, errors: Floats, runs: Floats
    ) -> tuple[Floats, Floats, bool]:
        """Put the results on the scale on which they are smoothed, and say if that is the log."""
        if (estimates > 0).all() and space.settings.target is None:
            return np.log(estimates), errors / estimates, True
        return estimates, errors, False

    def measures(self, places: Floats) -> Floats:
        """Give the smoothed measure, by scenario and place."""
        return self._natural(np.array([surface.mean(places) for surface in self.surfaces]))

    def _natural(self, heights: Floats) -> Floats:
        return np.exp(heights) if self.in_logs else heights

    @cached_property
    def _least_losses(self) -> Floats:
        return (self.space.signs * self.measures(self.pool)).min(axis=1, keepdims=True)

    def combined(self, measures: Floats, least_losses: Floats | None = None) -> Floats:
        """Combine the scenarios into their mean, their worst value, or their largest ratio."""
        settings = self.space.settings
        if settings.across == "mean":
            return self.space.sign * (self.space.signs * measures).mean(axis=0)
        if settings.target is not None:
            return measures.max(axis=0)
        if settings.across == "worst_value":
            return self.space.sign * (self.space.signs * measures).max(axis=0)
        least = self._least_losses if least_losses is None else least_losses
        return loss_ratios(np.maximum(self.space.signs * measures, least), least).max(axis=0)

    def loss(self, combined: Floats) -> Floats:
        settings = self.space.settings
        if settings.target is not None:
            return np.abs(combined - settings.target)
        return combined if settings.across == "worst" else self.space.sign * combined

    def loss_at(self, places: Floats) -> Floats:
        return self.loss(self.combined(self.measures(places)))

    def best_of(self, places: Floats) -> Floats:
        return places[self.loss_at(places).argmin()]

    def best(self) -> Floats:
        losses = self.loss_at(self.pool)
        starts, least = self.pool[losses.argsort(kind="stable")[:2]], losses.min()
        unit = max(np.median(losses) - least, 1e-9 * abs(least), 1e-100)
        bounds = [(0, 1)] * self.pool.shape[1]
        return minimum(lambda at: (self.loss_at(at[None])[0] - least) / unit, starts, bounds, 1e-6)[
            0
        ]

    def own_bests(self) -> Floats:
        """Give the best place for each scenario by itself."""
        return self.pool[(self.space.signs * self.measures(self.pool)).argmin(axis=1)]

    def promising(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Pick places to try. For the worst case, half seek a scenario's own best, as ratios
        need."""
        draws = self._natural(np.array([one.draws(self.pool, count, rng) for one in self.surfaces]))
        settings, places = self.space.settings, []
        for number, measures in enumerate(draws.swapaxes(0, 1)):
            losses = self.space.signs * measures
            loss = self.loss(self.combined(measures, losses.min(axis=1, keepdims=True)))
            if settings.across == "worst" and settings.target is None and number % 2:
                loss = losses[rng.integers(len(losses))]
            places.append(self.pool[loss.argmin()])
        return places
