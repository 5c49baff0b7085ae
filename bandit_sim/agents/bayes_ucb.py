"""Bayes-UCB (Kaufmann, Cappé and Garivier, 2012)."""

import math
from collections.abc import Set
from typing import Any, ClassVar, NamedTuple, cast

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings, Shortcut
from bandit_sim.agents.lazy.indices import LAZY_INDICES, by_highest_rising
from bandit_sim.agents.parts.indices import by_highest
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.settings import Fraction
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.special import logit_distribution
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.protocol import BetaPosterior, Posterior, upper_point


@compiled
@forwarding("add", "renew")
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


@compiled
@forwarding("score", "add", "renew")
class BetaBayesUcb(NamedTuple):
    scorer: BayesUcb
    betas: BetaPosterior  # its posterior

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        alpha, beta = self.betas.parameters(arm)
        return logit_distribution(alpha, beta + pulls, floor)[1] * step > 1 + 1e-6


@compiled
class _Quantiles(NamedTuple):
    """The index as a mean reward, for a trace. The agent compares logits, which keep more
    digits."""

    points: BayesUcb

    def score(self, arm: int, step: float, floor: float) -> float:
        return self.points.posterior.mean_at(self.points.score(arm, step, floor))


class BayesUcbSettings(BayesianSettings):
    """Pulls the arm whose posterior has the highest quantile of order 1 - 1/t at step t."""

    quantile: Fraction | None = None
    """A fixed order, in place of 1 - 1/t."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS
    needs: ClassVar[tuple[Ability, ...]] = (Ability.DISTRIBUTION,)
    own_shortcut: ClassVar[Shortcut] = LAZY_INDICES

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        return {known.FIXED_QUANTILE: self.quantile}

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        tail = 0.0 if self.quantile is None else 1 - self.quantile
        index = BayesUcb(kit.posterior, tail)
        if not kit.takes_shortcut:
            is_local = tail > 0 and problem.model.can(Ability.LOCAL_UPDATES)
            return by_highest(index, problem, kit, is_local, _Quantiles(index))
        rising: Any = index
        if problem.model.can(*PLAIN_BETAS):
            rising = BetaBayesUcb(index, cast(BetaPosterior, kit.posterior))
        return by_highest_rising(rising, problem, kit, _Quantiles(index))
