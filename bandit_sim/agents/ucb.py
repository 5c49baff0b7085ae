"""Upper confidence bounds in closed form. With p an arm's sample mean, n its pulls, t the step
and K the number of arms. An untried arm goes first."""

import math
from collections.abc import Set
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np

from bandit_sim.agents.base import BY_COUNTS, RANKS, AgentSettings, Shortcut
from bandit_sim.agents.lazy.indices import LAZY_INDICES, by_highest_rising
from bandit_sim.agents.parts.indices import by_highest
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import Choice, NonNegative
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.state import Saved

_WORTH_SKIPPING = 5000  # steps; `ucb1` is so cheap that skipping arms pays only over a long run


@compiled
@forwarding("add", "renew")
class Ucb1(NamedTuple):
    tally: Tally
    constant: float
    chapelle_li: bool

    def score(self, arm: int, step: float, floor: float) -> float:
        n = self.tally.pulls[arm]
        return self._index(self.tally.mean(arm), n, step) if n else math.inf

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        n = self.tally.pulls[arm] + pulls
        is_known = self.tally.is_bounded or pulls == 0
        return is_known and self._index(self.tally.total[arm] / n, n, step) > floor

    def _index(self, p: float, n: float, step: float) -> float:
        level = self.constant * math.log(step)
        if self.chapelle_li:
            return p + (math.sqrt(p * level / n) + level / n)
        return p + math.sqrt(level / n)


@compiled
class UcbTuned(NamedTuple):
    tally: Tally
    squares: Annotated[Floats, Saved("squared_rewards")]

    def score(self, arm: int, step: float, floor: float) -> float:
        n, level = self.tally.pulls[arm], math.log(step)
        if n == 0:
            return math.inf
        p = self.tally.mean(arm)
        variance = max(self.squares[arm] / n - p * p, 0.0) + math.sqrt(2 * level / n)
        return p + math.sqrt(level / n * min(0.25, variance))

    def stays_above(self, arm: int, step: int, pulls: int, floor: float) -> bool:
        n, level = self.tally.pulls[arm] + pulls, math.log(step)
        highest_mean = (self.tally.total[arm] + pulls) / n
        variance = max(self.squares[arm] / n - highest_mean * highest_mean, 0.0)
        variance += math.sqrt(2 * level / n)
        return self.tally.total[arm] / n + math.sqrt(level / n * min(0.25, variance)) > floor

    def add(self, arm: int, reward: float, times: float) -> None:
        self.tally.add(arm, reward, times)
        self.squares[arm] += times * self.tally.rescale(reward) * self.tally.rescale(reward)

    def renew(self, arm: int) -> None:
        self.tally.renew(arm)
        self.squares[arm] = 0.0


@compiled
@forwarding("add", "renew")
class Moss(NamedTuple):
    tally: Tally
    arms: int
    horizon: int  # or 0, to use the step

    def score(self, arm: int, step: float, floor: float) -> float:
        n = self.tally.pulls[arm]
        if n == 0:
            return math.inf
        share = (self.horizon if self.horizon else step) / (self.arms * n)
        return self.tally.mean(arm) + (math.sqrt(math.log(share) / n) if share > 1 else 0.0)


class Ucb1Settings(AgentSettings):
    """p + sqrt(constant ln t / n) (Auer, Cesa-Bianchi and Fischer, 2002)."""

    constant: NonNegative | None = None
    """By default 2, or 1 in Chapelle and Li's form. Several papers use 0.5."""
    form: Choice[Literal["hoeffding", "chapelle_li"]] = "hoeffding"
    """`chapelle_li` is p + sqrt(p L / n) + L / n, with L = constant ln t, as in their paper."""

    abilities: ClassVar[Set[Ability]] = BY_COUNTS | RANKS
    own_shortcut: ClassVar[Shortcut] = LAZY_INDICES

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        is_short = problem.horizon < _WORTH_SKIPPING
        return {known.CHAPELLE_LI: self.form == "chapelle_li", known.SHORT_RUN: is_short}

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        chapelle_li = self.form == "chapelle_li"
        usual = 1.0 if chapelle_li else 2.0
        constant = usual if self.constant is None else self.constant
        index = Ucb1(Tally.create(problem), constant, chapelle_li)
        return by_highest_rising(index, problem, kit)


class UcbTunedSettings(AgentSettings):
    """p + sqrt(ln t / n * min(1/4, variance + sqrt(2 ln t / n))) (Auer et al., 2002)."""

    abilities: ClassVar[Set[Ability]] = BY_COUNTS | RANKS
    needs: ClassVar[tuple[Ability, ...]] = (Ability.BOUNDED,)
    own_shortcut: ClassVar[Shortcut] = LAZY_INDICES

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        return by_highest_rising(
            UcbTuned(Tally.create(problem), np.zeros(problem.arms)), problem, kit
        )


class MossSettings(AgentSettings):
    """p + sqrt(max(0, ln(horizon / (K n))) / n) (Audibert and Bubeck, 2009)."""

    anytime: bool = False
    """Use the step in place of the horizon."""

    abilities: ClassVar[Set[Ability]] = BY_COUNTS | RANKS

    def plans_for_horizon(self, problem: Problem) -> bool:
        return not self.anytime

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        last = problem.horizon if problem.step.is_cascade else problem.most_pulls
        horizon = 0 if self.anytime else last
        index = Moss(Tally.create(problem), problem.arms_counted, horizon)
        return by_highest(index, problem, kit, is_local=not self.anytime)
