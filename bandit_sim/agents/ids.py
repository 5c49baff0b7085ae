"""Information-directed sampling for Bernoulli arms (Russo and Van Roy, 2014).

The integrals are approximated on a grid that is even in arcsin(sqrt(rate)), where a posterior's
sd is about 1 / (2 sqrt(n)) at any rate. Its cells are under half of the least such sd.
"""

import math
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, rare
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.special import bernoulli_kl, softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.beta import ALPHA, BETA
from bandit_sim.posteriors.models import FamilyName
from bandit_sim.posteriors.protocol import Posterior

_NEGLIGIBLE = 1e-18


@compiled
class Beliefs(NamedTuple):
    """The arms' posteriors on the grid, and what they imply about the best arm."""

    rates: Floats  # the cells' middles
    log_likelihoods: Floats  # [outcome, cell]
    log_masses: Floats  # [arm, cell]
    below: Floats  # the chance that the arm lies below a cell's middle
    hazards: Floats  # the cell's mass over that
    means_below: Floats  # the arm's mean, given that it does
    stale: Ints  # by arm
    all_below: Floats  # by cell
    chances: Floats  # by arm: of being best
    means: Floats  # [best, arm]: the arm's mean, given which is best

    def update(self, arm: int, reward: float) -> None:
        for cell in range(len(self.rates)):
            self.log_masses[arm, cell] += self.log_likelihoods[int(reward > 0), cell]
        self.stale[arm] = 1

    def _tabulate(self, arm: int) -> None:
        masses, mass, moment = self.hazards[arm], 1e-100, 0.0
        for cell in range(len(masses)):
            masses[cell] = self.log_masses[arm, cell]
        softmax(masses)
        for cell in range(len(masses)):
            half = masses[cell] / 2 if masses[cell] > 1e-100 else 0.0
            self.below[arm, cell] = mass + half
            self.means_below[arm, cell] = (moment + half * self.rates[cell]) / (mass + half)
            self.hazards[arm, cell] = 2 * half / (mass + half)
            mass, moment = mass + 2 * half, moment + 2 * half * self.rates[cell]
        self.stale[arm] = 0

    @rare
    def condition(self) -> None:
        """Fill in `chances` and `means`."""
        arms, first = len(self.chances), len(self.rates)
        for arm in range(arms):
            if self.stale[arm]:
                self._tabulate(arm)
        while first > 0 and (first == len(self.rates) or self.all_below[first] > _NEGLIGIBLE):
            first, product = first - 1, 1.0
            for arm in range(arms):
                product *= self.below[arm, first]
            self.all_below[first] = product
        for best in range(arms):
            means, chance, own = self.means[best], 1e-300, 0.0
            for arm in range(arms):
                means[arm] = 0
            for cell in range(first, len(self.rates)):
                weight = self.hazards[best, cell] * self.all_below[cell]
                if weight > _NEGLIGIBLE:
                    chance, own = chance + weight, own + weight * self.rates[cell]
                    for arm in range(arms):
                        means[arm] += weight * self.means_below[arm, cell]
            self.chances[best], means[best] = chance, own
            for arm in range(arms):
                means[arm] /= chance


@compiled
class Ids(NamedTuple):
    posterior: Posterior
    beliefs: Beliefs
    regrets: Floats  # expected, by arm
    gains: Floats  # of information about the best arm

    def select(self, rng: Stream) -> int:
        self.appraise()
        safe, bold, share, least = 0, 0, 0.0, math.inf
        for one in range(len(self.gains)):
            for other in range(len(self.gains)):
                mix, ratio = self._best_mixture(one, other)
                if ratio < least:
                    safe, bold, share, least = one, other, mix, ratio
        return self._any_twin(bold if rng.random() < share else safe, rng)

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)
        self.beliefs.update(arm, reward)

    def appraise(self) -> None:
        self.beliefs.condition()
        chances, means = self.beliefs.chances, self.beliefs.means
        for arm in range(len(chances)):
            mean = total = regret = gain = 0.0
            for best in range(len(chances)):
                mean, total = mean + chances[best] * means[best, arm], total + chances[best]
            for best in range(len(chances)):
                regret += chances[best] * (means[best, best] - means[best, arm])
                gain += chances[best] * bernoulli_kl(means[best, arm], mean / total)
            self.regrets[arm], self.gains[arm] = regret / total, max(gain / total, 1e-200)

    def _best_mixture(self, one: int, other: int) -> tuple[float, float]:
        """The share of `other` with the least squared regret per gain, and that ratio."""
        regret, gain, share = self.regrets[one], self.gains[one], 0.0
        more_regret, more_gain = self.regrets[other] - regret, self.gains[other] - gain
        if more_regret > 0 and more_gain > 0:
            share = min(max(regret / more_regret - 2 * gain / more_gain, 0.0), 1.0)
        regret += share * more_regret
        return share, regret * regret / (gain + share * more_gain)

    def _any_twin(self, chosen: int, rng: Stream) -> int:
        """Arms with one posterior differ only by rounding, so choose among them at random."""
        state, twin, twins = self.posterior.state, chosen, 0
        for arm in range(len(state)):
            if (
                state[arm, ALPHA] == state[chosen, ALPHA]
                and state[arm, BETA] == state[chosen, BETA]
            ):
                twins += 1
                twin = arm if rng.integers(twins) == 0 else twin
        return twin


class IdsSettings(BayesianSettings):
    """Over mixtures of two arms, the least squared expected regret per information on the best."""

    families: ClassVar[tuple[FamilyName, ...]] = ("beta",)

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        arms, cells = problem.arms, _cells(problem)
        points = np.sin(np.linspace(0, math.pi / 2, 2 * cells + 1)) ** 2
        edges, rates = points[::2], constant(points[1::2])
        a, b = posterior.state[:, [ALPHA]], posterior.state[:, [BETA]]
        lower, upper = special.betainc(a, b, edges), special.betaincc(a, b, edges)
        masses = np.where(lower[:, 1:] < 0.5, np.diff(lower), -np.diff(upper))
        logs = constant(np.log([1 - rates, rates])), np.log(np.maximum(masses, 1e-300))
        below, hazards, means_below = np.zeros((3, arms, cells))
        stale, chances, means = np.ones(arms, np.int64), np.zeros(arms), np.zeros((arms, arms))
        beliefs = Beliefs(
            rates, *logs, below, hazards, means_below, stale, np.zeros(cells), chances, means
        )
        return Ids(posterior, beliefs, np.zeros(arms), np.zeros(arms))

    def cost(self, problem: Problem) -> float:
        return (12 + problem.arms**2 / 5) * _cells(problem) + 25 * problem.arms**2

    def memory(self, problem: Problem) -> float:
        return problem.arms * (96 * _cells(problem) + 24 * problem.arms)


def _cells(problem: Problem) -> int:
    return max(
        128, math.ceil(7 * math.sqrt(problem.horizon + problem.model.prior.sum(axis=1).max()))
    )
