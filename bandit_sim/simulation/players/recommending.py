"""Asking an agent which arm it recommends."""

from typing import Any, NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Player, Streams
from bandit_sim.engine.protocols import Environment


@compiled
class Recommending(NamedTuple):
    """It asks once, after the last step."""

    environment: Environment
    player: Player
    streams: Streams
    ledger: Ledger
    agent: Any
    standing: Floats  # by arm: 1 for the one that is recommended

    def play(self, most: int) -> None:
        self.player.play(most)
        if self.ledger.totals.steps == self.ledger.checkpoints[-1]:
            self.standing[self.agent.recommend(self.streams.extra)] = 1.0
