"""The hooks that serve an oracle, a recommendation and a trace."""

import math
from typing import NamedTuple

from bandit_sim.agents.protocol import Agent
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.hooks import hook
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.wrappers.mixture import LOG_WEIGHT, WEIGHT


@hook
class Revealing(NamedTuple):
    """Tells an oracle each arm's component, by putting all of its mixture's weight there."""

    components: Ints  # the environment's, by arm
    state: Floats  # the agent's, by arm and component

    def at_start(self, rng: Stream) -> None:
        width = self.state.shape[2]
        for arm in range(len(self.components)):
            for component in range(self.state.shape[1]):
                is_true = component == self.components[arm]
                self.state[arm, component, width + WEIGHT] = 1.0 if is_true else 0.0
                self.state[arm, component, width + LOG_WEIGHT] = 0.0 if is_true else -math.inf


@hook
class Recommending(NamedTuple):
    """Asks an agent which arm it recommends, unless a log ran out before the horizon."""

    agent: Agent
    ledger: Ledger
    standing: Floats  # by arm: 1 for the one that is recommended

    def at_end(self, rng: Stream) -> None:
        if self.ledger.totals.steps == self.ledger.checkpoints[-1]:
            self.standing[self.agent.recommend(rng)] = 1.0


@hook
class Clearing(NamedTuple):
    """Blanks the draws and scores before each step, so that a trace shows only that step's."""

    draws: Floats
    scores: Floats

    def at_start(self, rng: Stream) -> None:
        self.between_steps(rng)

    def between_steps(self, rng: Stream) -> None:
        for arm in range(len(self.draws)):
            self.draws[arm] = self.scores[arm] = math.nan
