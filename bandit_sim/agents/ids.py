"""Information-directed sampling for Bernoulli arms (Russo and Van Roy, 2014)."""

import math
from collections.abc import Set
from typing import ClassVar, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings
from bandit_sim.agents.parts.chances import EXACT, Chances
from bandit_sim.agents.parts.information_grid import InformationGrid
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.arrays import Floats
from bandit_sim.combinations.abilities import Ability
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import bernoulli_kl
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.protocol import BetaPosterior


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

    def probabilities(self, chances: Chances) -> int:
        safe, bold, share = self._mixture()
        chances.only(-1)
        self._share_among_twins(safe, 1 - share, chances.by_arm)
        self._share_among_twins(bold, share, chances.by_arm)
        return EXACT

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.grid.add(arm, reward, times)

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)
        self.grid.renew(arm)

    def weigh_arms(self) -> None:
        self.grid.integrate(self.open_arms)
        chances, means = self.grid.probabilities, self.grid.means
        for arm in range(len(chances)):
            mean = total = regret = gain = 0.0
            for best in range(len(chances)):
                mean, total = mean + chances[best] * means[best, arm], total + chances[best]
            for best in range(len(chances)):
                regret += chances[best] * (means[best, best] - means[best, arm])
                if chances[best] > 1e-18:
                    gain += chances[best] * _divergence(means[best, arm], mean / total)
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
