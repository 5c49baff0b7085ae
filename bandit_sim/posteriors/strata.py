"""Comparing arms within strata, such as days or batches, by way of *effective counts*.

Each outcome's share is fitted by least squares to an effect of the arm plus an effect of the
stratum. For two arms that weighs a stratum's difference by n1 n2 / (n1 + n2), as Mantel and
Haenszel's test does. But a bandit starves an arm just when it looks bad, and its bad luck would
then stay in the estimate. So a starved arm's trials get more weight, by Hadad and others' (2021)
square root. An arm's effective trials are as many as would give the variance of its estimate.
docs/mathematics.md has the error rates.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import dot

_STARVED, _LEAST = (
    0.1,
    0.01,
)  # of the largest arm's trials: where the weight begins to rise, and ends
_RIDGE = 1e-12  # so that arms which never met have next to no effective trials


@compiled
class Strata(NamedTuple):
    values: Floats  # of the outcomes
    current: Floats  # [arm, outcome]: the counts of the stratum that is still open
    effective: Floats  # [arm, outcome]: the answer
    totals: Floats  # [arm, outcome], of the closed strata
    excess: Floats  # [arm, outcome]: those counts, less what equal arms would have had
    information: Floats  # [arm, arm]: the normal equations, with the strata's effects taken out
    # [2, arm, arm]: the covariance of the excess rewards, if every stratum's have a variance of 1,
    # and if each has its own. The larger will count, since rare outcomes may show no variance.
    noises: Floats
    trials: Floats  # this and the rest are scratch
    weights: Floats
    inverse: Floats
    covariances: Floats

    @classmethod
    def create(cls, arms: int, values: Floats) -> "Strata":
        counts = (np.zeros((arms, len(values))) for _ in range(4))
        sums = np.zeros((arms, arms)), np.zeros((2, arms, arms))
        scratch = np.zeros(arms), np.zeros(arms), np.zeros((arms, arms)), np.zeros((2, arms, arms))
        return cls._make([constant(values), *counts, *sums, *scratch])

    @out_of_line
    def close(self) -> None:
        """End the current stratum, and begin another."""
        size, variance = self._moments(self.current)
        if size == 0:
            return
        trials, weights, variance = self.trials, self.weights, variance * size / max(size - 1, 1.0)
        squares = self._weigh()
        mass = dot(weights, trials)
        for outcome in range(len(self.values)):
            share = dot(weights, self.current[:, outcome]) / mass
            for arm in range(len(trials)):
                count, self.current[arm, outcome] = self.current[arm, outcome], 0.0
                self.excess[arm, outcome] += weights[arm] * (count - trials[arm] * share)
                self.totals[arm, outcome] += count
        for arm in range(len(trials)):
            for other in range(len(trials)):
                own, share = weights[arm] * trials[arm], weights[other] * trials[other] / mass
                self.information[arm, other] += own * ((arm == other) - share)
                cross = weights[arm] + weights[other] - squares / mass
                noise = own * ((arm == other) * weights[arm] - share * cross)
                self.noises[0, arm, other] += noise
                self.noises[1, arm, other] += noise * variance

    def _weigh(self) -> float:
        """Fill in the weight of each arm's trials. Give the sum of its square over all trials."""
        most = squares = 0.0
        for trials in self.trials:
            most = max(most, trials)
        for arm in range(len(self.trials)):
            share = min(max(self.trials[arm] / most, _LEAST), _STARVED)
            self.weights[arm] = math.sqrt(_STARVED / share)
            squares += self.trials[arm] * _STARVED / share
        return squares

    @out_of_line
    def estimate(self) -> None:
        """Fill in `effective`, from the closed strata."""
        size, variance = self._moments(self.totals)
        if size == 0:
            return
        self._invert(size)
        self._fill_covariance(0, 1.0, size)
        self._fill_covariance(1, 1 / variance if variance else 0.0, size)
        for arm in range(len(self.trials)):
            total = 0.0
            for outcome in range(len(self.values)):
                share = _column_sum(self.totals, outcome) / size
                for other in range(len(self.trials)):
                    share += self.inverse[arm, other] * self.excess[other, outcome]
                self.effective[arm, outcome] = max(share, 0.0)
                total += max(share, 0.0)
            trials = self._effective_trials(arm) if self.trials[arm] else 0.0
            for outcome in range(len(self.values)):
                self.effective[arm, outcome] *= trials / total

    def _moments(self, counts: Floats) -> tuple[float, float]:
        """Fill in each arm's `trials`. Give their sum, and the variance of all the rewards."""
        size = total = squares = 0.0
        for arm in range(len(counts)):
            self.trials[arm] = 0.0
            for outcome in range(len(self.values)):
                self.trials[arm] += counts[arm, outcome]
                total += counts[arm, outcome] * self.values[outcome]
            size += self.trials[arm]
        if size == 0:
            return 0.0, 0.0
        for outcome in range(len(self.values)):
            squares += _column_sum(counts, outcome) * (self.values[outcome] - total / size) ** 2
        return size, squares / size

    def _invert(self, size: float) -> None:
        """Add the equation that the arms' shares average to the pooled one, and invert by Gauss and
        Jordan's method. The matrix is positive definite, so no rows need be swapped."""
        matrix, trials = self.inverse, self.trials
        for arm in range(len(trials)):
            for other in range(len(trials)):
                matrix[arm, other] = (
                    self.information[arm, other] + trials[arm] * trials[other] / size
                )
            matrix[arm, arm] += _RIDGE * trials[arm] if trials[arm] else 1.0
        for pivot in range(len(trials)):
            scale, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
            for column in range(len(trials)):
                matrix[pivot, column] *= scale
            for row in range(len(trials)):
                if row != pivot:
                    factor, matrix[row, pivot] = matrix[row, pivot], 0.0
                    for column in range(len(trials)):
                        matrix[row, column] -= factor * matrix[pivot, column]

    @out_of_line
    def _fill_covariance(self, kind: int, scale: float, size: float) -> None:
        """Find that of the estimates by the sandwich formula, in units of the pooled variance."""
        inverse, covariance = self.inverse, self.covariances[kind]
        for arm in range(len(inverse)):
            for other in range(len(inverse)):
                covariance[arm, other] = 1 / size
            for middle in range(len(inverse)):
                left = scale * dot(inverse[arm], self.noises[kind, middle])
                left += inverse[arm, middle] * _RIDGE * self.trials[middle]
                for other in range(len(inverse)):
                    covariance[arm, other] += left * inverse[middle, other]

    def _effective_trials(self, arm: int) -> float:
        """The arms' posteriors will be independent, but their estimates are not. So an arm's
        variance is widened until its sum with any other's covers that of their difference."""
        own, widening = self._variance(arm), 1.0
        for other in range(len(self.trials)):
            if self.trials[other]:
                difference = max(
                    _of_difference(self.covariances[0], arm, other),
                    _of_difference(self.covariances[1], arm, other),
                )
                widening = max(widening, difference / (own + self._variance(other)))
        return 1 / (own * widening)

    def _variance(self, arm: int) -> float:
        return max(self.covariances[0, arm, arm], self.covariances[1, arm, arm])


@compiled
def _column_sum(counts: Floats, outcome: int) -> float:
    total = 0.0
    for arm in range(len(counts)):
        total += counts[arm, outcome]
    return total


@compiled
def _of_difference(covariance: Floats, arm: int, other: int) -> float:
    return covariance[arm, arm] + covariance[other, other] - 2 * covariance[arm, other]


def compare_within(strata: Strata, counts: Floats) -> None:
    """Fill in `strata.effective`, from counts by stratum, arm and outcome."""
    for stratum in range(len(counts)):
        for arm in range(counts.shape[1]):
            for outcome in range(counts.shape[2]):
                strata.current[arm, outcome] = counts[stratum, arm, outcome]
        strata.close()
    strata.estimate()
