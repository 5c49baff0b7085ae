"""The online knowledge gradient (Ryzhov, Powell and Frazier, 2012)."""

from collections.abc import Set
from typing import ClassVar, NamedTuple

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings
from bandit_sim.agents.parts.indices import by_highest
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser
from bandit_sim.base.abilities import Ability
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import State
from bandit_sim.posteriors.protocol import Posterior


class _TopMeans(State):
    first: float
    second: float
    is_known: bool
    changes: int  # of the open arms, when they were found


@compiled
class KnowledgeGradient(NamedTuple):
    posterior: Posterior
    open_arms: OpenArms
    slots: Slots
    horizon: int
    top: _TopMeans

    def score(self, arm: int, step: float, floor: float) -> float:
        if not self.top.is_known or self.top.changes != self.open_arms.changes():
            self._find_top()
        mean = self.posterior.mean(arm)
        rival = self.top.second if mean == self.top.first else self.top.first
        left = self.horizon - (self.slots.steps_done(step - 1) + 1)
        return mean + left * self.posterior.expected_rise(arm, rival)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.top.is_known = False

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)
        self.top.is_known = False

    def _find_top(self) -> None:
        first = second = -1e150
        for arm in range(self.posterior.arms()):
            if self.open_arms.is_open(arm):
                mean = self.posterior.mean(arm)
                first, second = max(first, mean), max(second, min(first, mean))
        self.top.first, self.top.second = first, second
        self.top.is_known, self.top.changes = True, self.open_arms.changes()


class KnowledgeGradientSettings(BayesianSettings):
    """The posterior mean, plus the steps left times the expected rise in the best mean."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS
    needs: ClassVar[tuple[Ability, ...]] = (Ability.CONJUGATE, Ability.DISTRIBUTION)

    def plans_for_horizon(self, problem: Problem) -> bool:
        return True

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        scorer = KnowledgeGradient(
            kit.posterior, kit.open_arms, kit.slots, problem.horizon, _TopMeans.create()
        )
        return by_highest(scorer, problem, kit)
