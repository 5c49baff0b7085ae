"""Showing a trace each arm's index. The quick ways to choose work out few of them."""

import math
from typing import Any, NamedTuple, Protocol

from bandit_sim.agents.base import Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class Scorer(Protocol):
    def score(self, arm: int, step: float, floor: float) -> float:
        """Give the arm's index, and change nothing that a later choice depends on."""


class _Seen(State):
    rewards: float


@compiled
@forwarding
class Showing(NamedTuple):
    agent: Any
    scorer: Scorer
    open_arms: OpenArms
    slots: Slots
    scores: Floats
    seen: _Seen

    def select(self, rng: Stream) -> int:
        self._score()
        return self.agent.select(rng)

    def probabilities(self, chances: Chances) -> int:
        self._score()
        return self.agent.probabilities(chances)

    def update(self, arm: int, reward: float) -> None:
        self.seen.rewards += 1
        self.agent.update(arm, reward)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.seen.rewards += times
        self.agent.add(arm, reward, times)

    def _score(self) -> None:
        step = self.slots.time(self.seen.rewards)
        for arm in range(len(self.scores)):
            if self.open_arms.is_open(arm):
                self.scores[arm] = self.scorer.score(arm, step, -math.inf)


def showing(agent: Any, scorer: Scorer, problem: Problem) -> Any:
    """Wrap an agent that pulls the highest index, if its run is being traced."""
    if problem.shown is None:
        return agent
    choosing = problem.open_arms, problem.slots
    return Showing(agent, scorer, *choosing, problem.shown.scores, _Seen.create())
