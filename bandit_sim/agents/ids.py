"""Information-directed sampling for Bernoulli arms (Russo and Van Roy, 2014).

Every Beta arm's mean given that another is best, approximated on a grid.

Information-directed sampling needs these at every step, and here a reward changes only one arm's
table. The grid is even in arcsin(sqrt(rate)), where a posterior's
sd is about 1 / (2 sqrt(n)) at any rate. Its cells are under half of the least such sd.
"""

import math
from collections.abc import Set
from typing import ClassVar, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings
from bandit_sim.agents.parts.probabilities import EXACT, ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, alpha_beta, by_outcome
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, in_vector_lanes, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import LANES, bernoulli_kl, dot, multiply
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.protocol import BetaPosterior

_NEGLIGIBLE, _FAR = 1e-18, 50.0  # a probability, and a fall in a log mass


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
    below: Floats  # the probability that the arm lies below a cell's middle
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
            probability = self.probabilities[best] = dot(weights, self.ones[first:]) + 1e-300
            for arm in range(arms):
                self.means[best, arm] = dot(weights, self.means_below[arm, first:]) / probability
            self.means[best, best] = dot(weights, self.rates[first:]) / probability


@agent_part
class Ids(NamedTuple):
    posterior: BetaPosterior
    open_arms: OpenArms
    grid: InformationGrid
    regrets: Floats  # expected, by arm
    gains: Floats  # of information about the best arm

    def select(self, rng: Stream) -> int:
        safe, bold, share = self._mixture()
        return self._any_twin(bold if rng.random() < share else safe, rng)

    def _mixture(self) -> tuple[int, int, float]:
        """Give two arms, and the share of the second."""
        self.weigh_arms()
        safe, bold, share, least = 0, 0, 0.0, math.inf
        for one in range(len(self.gains)):
            for other in range(len(self.gains)):
                mix, ratio = self.best_mixture(one, other)
                if ratio < least and self.open_arms.is_open(one) and self.open_arms.is_open(other):
                    safe, bold, share, least = one, other, mix, ratio
        return safe, bold, share

    def probabilities(self, out: ChoiceProbabilities) -> int:
        safe, bold, share = self._mixture()
        out.only(-1)
        self._share_among_twins(safe, 1 - share, out.by_arm)
        self._share_among_twins(bold, share, out.by_arm)
        return EXACT

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.grid.add(arm, reward, times)

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)
        self.grid.renew(arm)

    def weigh_arms(self) -> None:
        self.grid.integrate(self.open_arms)
        probabilities, means = self.grid.probabilities, self.grid.means
        for arm in range(len(probabilities)):
            mean = total = regret = gain = 0.0
            for best in range(len(probabilities)):
                mean, total = (
                    mean + probabilities[best] * means[best, arm],
                    total + probabilities[best],
                )
            for best in range(len(probabilities)):
                regret += probabilities[best] * (means[best, best] - means[best, arm])
                if probabilities[best] > 1e-18:
                    gain += probabilities[best] * _divergence(means[best, arm], mean / total)
            self.regrets[arm], self.gains[arm] = regret / total, max(gain / total, 1e-200)

    def best_mixture(self, one: int, other: int) -> tuple[float, float]:
        """The share of `other` with the least squared regret per gain, and that ratio."""
        regret, gain, share = self.regrets[one], self.gains[one], 0.0
        more_regret, more_gain = self.regrets[other] - regret, self.gains[other] - gain
        if more_regret > 0 and more_gain > 0:
            share = min(max(regret / more_regret - 2 * gain / more_gain, 0.0), 1.0)
        regret += share * more_regret
        return share, regret * regret / (gain + share * more_gain)

    def _any_twin(self, chosen: int, rng: Stream) -> int:
        """Arms with one posterior differ only by rounding, so choose among them at random."""
        twin, twins = chosen, 0
        for arm in range(len(self.gains)):
            if self._are_twins(arm, chosen):
                twins += 1
                if rng.integers(twins) == 0:
                    twin = arm
        return twin

    def _share_among_twins(self, chosen: int, share: float, by_arm: Floats) -> None:
        twins = 0
        for arm in range(len(by_arm)):
            twins += self._are_twins(arm, chosen)
        for arm in range(len(by_arm)):
            by_arm[arm] += share / twins if self._are_twins(arm, chosen) else 0.0

    def _are_twins(self, arm: int, chosen: int) -> bool:
        is_alike = self.posterior.parameters(arm) == self.posterior.parameters(chosen)
        return is_alike and self.open_arms.is_open(arm)

    def after_loading(self, steps: int) -> None:
        for (arm, outcome), times in np.ndenumerate(self.posterior.state - self.grid.prior):
            self.grid.add(arm, float(outcome), times)


@compiled
def _divergence(p: float, q: float) -> float:
    """Most pairs are close. For those, a series is quicker than logs, and keeps ten digits."""
    if abs(p - q) > 0.05 * min(q, 1 - q):
        return bernoulli_kl(p, q)
    return q * _excess((p - q) / q) + (1 - q) * _excess((q - p) / (1 - q))


@compiled
def _excess(u: float) -> float:
    """(1 + u) log(1 + u) - u"""
    tail = 1 / 20 - u * (1 / 30 - u * (1 / 42 - u / 56))
    return u * u * (1 / 2 - u * (1 / 6 - u * (1 / 12 - u * tail)))


class IdsSettings(BayesianSettings):
    """Over mixtures of two arms, the least squared expected regret per information on the best."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR
    needs: ClassVar[tuple[Ability, ...]] = PLAIN_BETAS

    def plans_for_horizon(self, problem: Problem) -> bool:
        return True

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        betas = cast(BetaPosterior, kit.posterior)
        grid = InformationGrid.create(betas.state, problem.horizon)
        return Ids(betas, kit.open_arms, grid, np.zeros(problem.arms), np.zeros(problem.arms))
