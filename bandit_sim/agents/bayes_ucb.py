"""Bayes-UCB (Kaufmann, Cappé and Garivier, 2012)."""

import math
from collections.abc import Set
from typing import Any, ClassVar, NamedTuple, cast

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings, Problem
from bandit_sim.agents.parts.ranking import by_highest
from bandit_sim.agents.parts.skipping import RisingIndex, by_highest_rising, can_skip
from bandit_sim.combinations.abilities import Ability, OfPosterior
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.special import logit_distribution
from bandit_sim.inputs.settings import Fraction
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.quantile import upper_point


@compiled
class BayesUcb(NamedTuple):
    posterior: Posterior
    tail: float  # the mass above the index, or 0 for 1 / step

    def score(self, arm: int, step: float, floor: float) -> float:
        tail = self.tail if self.tail else 1 / step
        if tail >= 1:
            return 0.0
        if floor > -math.inf and self.posterior.distribution(arm, floor)[1] < tail * (1 - 1e-6):
            return -math.inf
        return upper_point(self.posterior, arm, tail)

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        return False

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)


@compiled
@forwarding
class BetaBayesUcb(NamedTuple):
    scorer: Any

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        alpha, beta = self.scorer.posterior.parameters(arm)
        return logit_distribution(alpha, beta + pulls, floor)[1] * step > 1 + 1e-6


@compiled
class _Quantiles(NamedTuple):
    """The index as a mean reward. Choices compare points on the line, which keep more digits."""

    points: BayesUcb

    def score(self, arm: int, step: float, floor: float) -> float:
        return self.points.posterior.mean_at(self.points.score(arm, step, floor))


class BayesUcbSettings(BayesianSettings):
    """Pulls the arm whose posterior has the highest quantile of order 1 - 1/t at step t."""

    quantile: Fraction | None = None
    """A fixed order, in place of 1 - 1/t."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS
    needs: ClassVar[tuple[Ability, ...]] = (OfPosterior.EXACT_DISTRIBUTION,)

    def has_streaks(self, problem: Problem) -> bool:
        return self.quantile is None and can_skip(problem)

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        tail = 0.0 if self.quantile is None else 1 - self.quantile
        index = BayesUcb(posterior, tail)
        if not self.has_streaks(problem):
            is_local = tail > 0 and problem.model.can(OfPosterior.ONE_ARM)
            return by_highest(index, problem, is_local, _Quantiles(index))
        if problem.model.can(*PLAIN_BETAS):
            return by_highest_rising(
                cast(RisingIndex, BetaBayesUcb(index)), problem, _Quantiles(index)
            )
        return by_highest_rising(index, problem, _Quantiles(index))
