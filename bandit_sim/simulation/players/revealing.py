"""Telling an oracle which component each arm was drawn from."""

import math
from typing import NamedTuple

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Player, Streams
from bandit_sim.engine.protocols import Environment
from bandit_sim.posteriors.wrappers.mixture import LOG_WEIGHT, WEIGHT


@compiled
class Revealing(NamedTuple):
    """Before a task's first step, it puts all of a mixture's weight on the true components."""

    environment: Environment
    player: Player
    streams: Streams
    ledger: Ledger
    components: Ints  # the environment's, by arm
    state: Floats  # the agent's, by arm and component

    def play(self, most: int) -> None:
        if self.ledger.totals.steps == 0:
            self._reveal()
        self.player.play(most)

    def _reveal(self) -> None:
        width = self.state.shape[2]
        for arm in range(len(self.components)):
            for component in range(self.state.shape[1]):
                is_true = component == self.components[arm]
                self.state[arm, component, width + WEIGHT] = 1.0 if is_true else 0.0
                self.state[arm, component, width + LOG_WEIGHT] = 0.0 if is_true else -math.inf
