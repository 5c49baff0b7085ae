"""Showing a trace each arm's index. The quick ways to choose work out few of them."""

import math
from typing import Any, NamedTuple, Protocol

from bandit_sim.agents.parts.chances import Chances
from bandit_sim.agents.problem import Kit
from bandit_sim.agents.protocol import SKIPPING, Agent
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class Scorer(Protocol):
    def score(self, arm: int, step: float, floor: float) -> float:
        """Give the arm's index. `step` is one more than the number of rewards seen. An index that
        is costly may return -inf as soon as it is known to lie below `floor`."""


class _Seen(State):
    rewards: float


@compiled
@forwarding("pulled", "renew", "add_to_streak", *SKIPPING)
class Showing(NamedTuple):
    agent: Agent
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


def showing(agent: Any, scorer: Scorer, kit: Kit) -> Any:
    """Wrap an agent that pulls the highest index, if its run is being traced. The scorer must
    change nothing that a later choice depends on."""
    if kit.shown is None:
        return agent
    choosing = kit.open_arms, kit.slots
    return Showing(agent, scorer, *choosing, kit.shown.scores, _Seen.create())
