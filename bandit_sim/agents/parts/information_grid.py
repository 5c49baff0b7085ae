"""Every Beta arm's mean given that another is best, approximated on a grid.

Information-directed sampling needs these at every step, and here a reward changes only one arm's
table. The grid is even in arcsin(sqrt(rate)), where a posterior's
sd is about 1 / (2 sqrt(n)) at any rate. Its cells are under half of the least such sd.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bandit_sim.arrays import Floats
from bandit_sim.beta_order import alpha_beta, by_outcome
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, in_vector_lanes, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import LANES, dot, multiply

_NEGLIGIBLE, _FAR = 1e-18, 50.0  # a chance, and a fall in a log mass


def count_cells(prior: Floats, horizon: int) -> int:
    return max(128, LANES * math.ceil(7 * math.sqrt(horizon + prior.sum(axis=1).max()) / LANES))


@compiled
class InformationGrid(NamedTuple):
    """The arms' posteriors on the grid, and what they imply about the best arm."""

    prior: Floats
    rates: Floats  # the cells' middles
    log_likelihoods: Floats  # [outcome, cell]
    log_priors: Floats  # [arm, cell]
    log_masses: Floats
    below: Floats  # the chance that the arm lies below a cell's middle
    hazards: Floats  # the cell's mass over that
    means_below: Floats  # the arm's mean, given that it does
    stale: NDArray[np.bool_]  # by arm
    all_below: Floats  # by cell
    weights: Floats
    ones: Floats
    probabilities: Floats  # by arm: of being best
    means: Floats  # [best, arm]: the arm's mean, given which is best

    @classmethod
    def create(cls, prior: Floats, horizon: int) -> "InformationGrid":
        """`prior` is the state of Beta posteriors."""
        arms, cells = len(prior), count_cells(prior, horizon)
        points = np.sin(np.linspace(0, math.pi / 2, 2 * cells + 1)) ** 2
        edges, rates = points[::2], constant(points[1::2])
        a, b = alpha_beta(prior[:, None])
        lower, upper = special.betainc(a, b, edges), special.betaincc(a, b, edges)
        masses = np.where(lower[:, 1:] < 0.5, np.diff(lower), -np.diff(upper))
        log_masses = np.log(np.maximum(masses, 1e-300))
        return cls(
            prior=constant(prior.copy()),
            rates=rates,
            log_likelihoods=constant(np.log(by_outcome(rates, 1 - rates).T)),
            log_priors=constant(log_masses.copy()),
            log_masses=log_masses,
            below=np.zeros((arms, cells)),
            hazards=np.zeros((arms, cells)),
            means_below=np.zeros((arms, cells)),
            stale=np.ones(arms, bool),
            all_below=np.zeros(cells),
            weights=np.zeros(cells),
            ones=constant(np.ones(cells)),
            probabilities=np.zeros(arms),
            means=np.zeros((arms, arms)),
        )

    def add(self, arm: int, reward: float, times: float) -> None:
        for cell in range(len(self.rates)):
            self.log_masses[arm, cell] += times * self.log_likelihoods[int(reward > 0), cell]
        self.stale[arm] = True

    def renew(self, arm: int) -> None:
        for cell in range(len(self.rates)):
            self.log_masses[arm, cell] = self.log_priors[arm, cell]
        self.stale[arm] = True

    def _tabulate(self, arm: int) -> None:
        logs, masses, peak = self.log_masses[arm], self.hazards[arm], -math.inf
        for log in logs:
            peak = max(peak, log)
        mass, moment = 1e-100, 0.0
        for cell in range(len(masses)):
            masses[cell] = math.exp(logs[cell] - peak) if logs[cell] > peak - _FAR else 0.0
            self.below[arm, cell] = mass + masses[cell] / 2
            self.means_below[arm, cell] = moment + masses[cell] / 2 * self.rates[cell]
            mass, moment = mass + masses[cell], moment + masses[cell] * self.rates[cell]
        self._normalise(masses, self.below[arm], self.means_below[arm], 1 / mass)
        self.stale[arm] = False

    @in_vector_lanes
    def _normalise(self, masses: Floats, below: Floats, means: Floats, scale: float) -> None:
        for cell in range(len(masses)):
            inverse = 1 / below[cell]
            masses[cell] *= inverse
            means[cell] *= inverse
            below[cell] *= scale

    @out_of_line
    def integrate(self, open_arms: OpenArms) -> None:
        """Fill in `probabilities` and `means`, among the open arms."""
        arms, first = len(self.probabilities), 0
        for arm in range(arms):
            if self.stale[arm]:
                self._tabulate(arm)
            while open_arms.is_open(arm) and self.below[arm, first + LANES - 1] < _NEGLIGIBLE:
                first += LANES
        all_below, weights = self.all_below[first:], self.weights[first:]
        multiply(self.ones[first:], self.ones[first:], all_below)
        for arm in range(arms):
            if open_arms.is_open(arm):
                multiply(self.below[arm, first:], all_below, all_below)
        for best in range(arms):
            if not open_arms.is_open(best):
                self.probabilities[best] = 0.0
                continue
            multiply(self.hazards[best, first:], all_below, weights)
            chance = self.probabilities[best] = dot(weights, self.ones[first:]) + 1e-300
            for arm in range(arms):
                self.means[best, arm] = dot(weights, self.means_below[arm, first:]) / chance
            self.means[best, best] = dot(weights, self.rates[first:]) / chance
