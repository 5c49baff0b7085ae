"""Keeping a trace from showing one step's draws or scores at the next."""

import math
from typing import NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Player, Streams
from bandit_sim.engine.protocols import Environment


@compiled
class Clearing(NamedTuple):
    """Whatever the agent does not work out at a step is then NaN."""

    environment: Environment
    player: Player
    streams: Streams
    ledger: Ledger
    draws: Floats
    scores: Floats

    def play(self, most: int) -> None:
        for arm in range(len(self.draws)):
            self.draws[arm] = self.scores[arm] = math.nan
        self.player.play(most)
