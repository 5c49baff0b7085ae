"""The online knowledge gradient (Ryzhov, Powell and Frazier, 2012)."""

from typing import NamedTuple

from bandit_sim.agents.base import Basis, BayesianSettings, Problem
from bandit_sim.agents.parts.ranking import by_highest
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.state import State
from bandit_sim.posteriors.protocol import Posterior


class _TopMeans(State):
    first: float
    second: float
    known: bool


@compiled
class KnowledgeGradient(NamedTuple):
    posterior: Posterior
    horizon: int
    top: _TopMeans

    @property
    def updates_one_arm(self) -> bool:
        return False

    def score(self, arm: int, step: int, floor: float) -> float:
        if not self.top.known:
            self._find_top()
        mean = self.posterior.mean(arm)
        rival = self.top.second if mean == self.top.first else self.top.first
        return mean + (self.horizon - step) * self.posterior.expected_rise(arm, rival)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.top.known = False

    def _find_top(self) -> None:
        first = second = -1e150
        for arm in range(self.posterior.arms()):
            mean = self.posterior.mean(arm)
            first, second = max(first, mean), max(second, min(first, mean))
        self.top.first, self.top.second, self.top.known = first, second, True


class KnowledgeGradientSettings(BayesianSettings):
    """The posterior mean, plus the steps left times the expected rise in the best mean."""

    def chooses_by(self) -> Basis:
        return "distributions"

    def needs_plain_posterior(self) -> bool:
        return True

    def plans_for_horizon(self, problem: Problem) -> bool:
        return True

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        scorer = KnowledgeGradient(posterior, problem.horizon, _TopMeans.create())
        return by_highest(scorer, problem.arms)
