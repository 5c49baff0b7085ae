"""An environment whose steps play a list of different arms.

Where all the arms pay, a list is worth their sum (Anantharam, Varaiya and Walrand, 1987). In a
cascade they are met in order, up to the first success, so it is worth the probability of one
(Kveton, Szepesvári, Wen and Ashkan, 2015). Either way the best list holds the best arms, in any
order.
"""

from typing import Any, NamedTuple

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.hooks import hook, hooks_of
from bandit_sim.engine.protocols import Environment, Watches, watches_of
from bandit_sim.engine.ranking import Ranking
from bandit_sim.engine.slots import StepShape
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream

_ROUNDING = 1e-13  # of a list's loss, which depends so much on the order of its terms


class _Least(State):
    loss: float


@hook
class Slotted(NamedTuple):
    environment: Environment
    means: Floats
    is_cascade: bool
    best: Ranking
    least: _Least

    @classmethod
    def create(cls, environment: Environment, step: StepShape) -> "Slotted":
        best = Ranking.create(len(environment.means), step.slots)
        return cls(environment, environment.means, step.is_cascade, best, _Least.create())

    def watches(self) -> Watches:
        return watches_of(self.environment)

    def start(self, rng: Stream) -> None:
        self.environment.start(rng)
        self.refresh()

    def hooks(self) -> list[Any]:
        inner = hooks_of(self.environment)
        return [*inner, self] if inner else []

    def between_steps(self, steps: int, rng: Stream) -> None:
        self.refresh()

    def refresh(self) -> None:
        self.best.clear(len(self.best.arms))
        for arm in range(len(self.means)):
            self.best.insert(arm, -self.environment.gap(arm), 0.0)
        self.best.sort()
        self.least.loss = self._loss(self.best.arms)

    def gap(self, arm: int) -> float:
        return self.environment.gap(arm)

    def pull(self, arm: int, rng: Stream) -> float:
        return self.environment.pull(arm, rng)

    def gap_of_list(self, arms: Ints) -> float:
        """Say how much less this list is worth than the best one."""
        gap = self._loss(arms) - self.least.loss
        return gap if gap > _ROUNDING * self.least.loss else 0.0

    def _loss(self, arms: Ints) -> float:
        gaps, probability_of_none = 0.0, 1.0
        for arm in arms:
            gaps += self.environment.gap(arm)
            probability_of_none *= 1 - self.means[arm]
        return probability_of_none if self.is_cascade else gaps
