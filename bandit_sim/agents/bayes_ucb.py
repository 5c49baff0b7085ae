"""Bayes-UCB (Kaufmann, Cappé and Garivier, 2012)."""

import math
from typing import Any, ClassVar, NamedTuple, cast

from bandit_sim.agents.base import Basis, BayesianSettings, Problem
from bandit_sim.agents.parts.skipping import RisingIndex, by_highest_rising
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.special import logit_distribution
from bandit_sim.inputs.settings import Fraction
from bandit_sim.posteriors.models import FamilyName
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.quantile import upper_point


@compiled
class BayesUcb(NamedTuple):
    posterior: Posterior
    tail: float  # the mass above the index, or 0 for 1 / step

    @property
    def updates_one_arm(self) -> bool:
        return self.tail > 0 and self.posterior.updates_one_arm

    def score(self, arm: int, step: int, floor: float) -> float:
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


@compiled
@forwarding
class BetaBayesUcb(NamedTuple):
    scorer: Any

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        alpha, beta = self.scorer.posterior.parameters(arm)
        return logit_distribution(alpha, beta + pulls, floor)[1] * step > 1 + 1e-6


class BayesUcbSettings(BayesianSettings):
    """Pulls the arm whose posterior has the highest quantile of order 1 - 1/t at step t."""

    quantile: Fraction | None = None
    """A fixed order, in place of 1 - 1/t."""

    families: ClassVar[tuple[FamilyName, ...]] = ("beta", "normal")

    def chooses_by(self) -> Basis:
        return "distributions"

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        tail = 0.0 if self.quantile is None else 1 - self.quantile
        index = BayesUcb(posterior, tail)
        if posterior.law != "beta" or tail or not problem.is_fast:
            return by_highest_rising(index, problem)
        return by_highest_rising(cast(RisingIndex, BetaBayesUcb(index)), problem)
