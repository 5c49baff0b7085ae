"""Agents that measure evidence by the Bernoulli divergence kl(p, q), which serves any bounded
reward. With p an arm's sample mean, n its pulls and t the step. An untried arm goes first."""

import math
from collections.abc import Set
from typing import ClassVar, NamedTuple

from bandit_sim.agents.base import BY_COUNTS, RANKS, AgentSettings, Shortcut
from bandit_sim.agents.lazy.indices import LAZY_INDICES, by_highest_rising
from bandit_sim.agents.parts.indices import by_highest
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser
from bandit_sim.base.abilities import Ability
from bandit_sim.base.settings import NonNegative
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import bernoulli_kl
from bandit_sim.engine.state import State


@compiled
@forwarding("add", "renew")
class KlUcb(NamedTuple):
    tally: Tally
    constant: float
    plus: bool

    def score(self, arm: int, step: float, floor: float) -> float:
        n = self.tally.pulls[arm]
        if n == 0:
            return math.inf
        p, level = self.tally.mean(arm), self._level(n, step)
        if floor > 1 or (floor > p and n * bernoulli_kl(p, floor) > level + 1e-6):
            return -math.inf
        return kl_upper_bound(p, level / n)

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        n = self.tally.pulls[arm] + pulls
        p = self.tally.total[arm] / n
        return floor < p or (floor < 1 and n * bernoulli_kl(p, floor) < self._level(n, step) - 1e-6)

    def _level(self, n: float, step: float) -> float:
        level = math.log(step / n) if self.plus else math.log(step)
        return level + self.constant * math.log(level) if self.constant and level > 1 else level


@compiled
@out_of_line
def kl_upper_bound(p: float, distance: float) -> float:
    """The largest q with kl(p, q) <= distance, by Newton's method from above, where it is safe."""
    if p >= 1 or distance <= 0:
        return p
    edge = 1 - (1 - p) * math.exp(((p * math.log(p) if p > 0 else 0.0) - distance) / (1 - p))
    q = min(p + math.sqrt(distance / 2), edge)
    while p < q < 1:
        step = (bernoulli_kl(p, q) - distance) * q * (1 - q) / (q - p)
        q -= step
        if step < 1e-7 * min(q - p, 1 - q) + 1e-15:
            break
    return q


class _Best(State):
    sample_mean: float
    is_known: bool
    changes: int  # of the open arms, when it was found


@compiled
class Imed(NamedTuple):
    tally: Tally
    open_arms: OpenArms
    best: _Best

    def score(self, arm: int, step: float, floor: float) -> float:
        n = self.tally.pulls[arm]
        if n == 0:
            return math.inf
        return -(n * bernoulli_kl(self.tally.mean(arm), self._best_mean()) + math.log(n))

    def add(self, arm: int, reward: float, times: float) -> None:
        self.tally.add(arm, reward, times)
        self.best.is_known = False

    def renew(self, arm: int) -> None:
        self.tally.renew(arm)
        self.best.is_known = False

    def _best_mean(self) -> float:
        best = self.best
        if not best.is_known or best.changes != self.open_arms.changes():
            best.sample_mean, best.is_known, best.changes = 0.0, True, self.open_arms.changes()
            for arm in range(len(self.tally.pulls)):
                if self.tally.pulls[arm] and self.open_arms.is_open(arm):
                    best.sample_mean = max(best.sample_mean, self.tally.mean(arm))
        return best.sample_mean


class KlUcbSettings(AgentSettings):
    """The largest q with n kl(p, q) <= ln t + constant ln ln t (Garivier and Cappé, 2011)."""

    constant: NonNegative = 0.0
    """Their analysis has 3, and their experiments 0."""
    plus: bool = False
    """KL-UCB+: use t / n in place of t."""

    abilities: ClassVar[Set[Ability]] = BY_COUNTS | RANKS
    needs: ClassVar[tuple[Ability, ...]] = (Ability.BOUNDED,)
    own_shortcut: ClassVar[Shortcut] = LAZY_INDICES

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        return by_highest_rising(
            KlUcb(Tally.create(problem), self.constant, self.plus), problem, kit
        )


class ImedSettings(AgentSettings):
    """The least n kl(p, best p) + ln n (Honda and Takemura, 2015). For any bounded reward, kl is
    the Bernoulli divergence of the rescaled means, and not their divergence of distributions."""

    abilities: ClassVar[Set[Ability]] = BY_COUNTS | RANKS
    needs: ClassVar[tuple[Ability, ...]] = (Ability.BOUNDED,)

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        return by_highest(Imed(Tally.create(problem), kit.open_arms, _Best.create()), problem, kit)
