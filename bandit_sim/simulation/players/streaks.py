"""Playing at once the pulls that are sure to go to one arm.

During a streak the agent draws nothing, and needs only the counts. The rewards come from the same
random numbers as they would one by one, so every run is the same to the last pull.
"""

from typing import NamedTuple

from bandit_sim.agents.protocol import Agent
from bandit_sim.agents.stopping.wrappers import Outcome
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Player, Streams
from bandit_sim.engine.protocols import Environment
from bandit_sim.simulation.players.payers import Payer

_LONGEST = 10**8  # pulls at once, so that Ctrl-C is heard


@compiled
class Streaks(NamedTuple):
    environment: Environment
    agent: Agent
    streams: Streams
    ledger: Ledger
    prices: Floats

    def play(self, most: int) -> None:
        arm = self.agent.select(self.streams.agent)
        rng = self.streams.of_arm(arm)
        reward = self.environment.pull(arm, rng)
        self.agent.pulled(arm)
        self.agent.update(arm, reward)
        repeats = min(self.agent.streak_left(), most - 1)
        if repeats > 0:
            repeats = min(repeats, self.ledger.steps_left_in_season() - 1)
            successes = rng.successes(self.environment.means[arm], repeats)
            self.agent.add_to_streak(self.prices[arm], successes)
            self.agent.add_to_streak(0.0, repeats - successes)
            reward += successes * self.prices[arm]
        self.ledger.add(arm, 1 + repeats, reward, self.environment.gap(arm))


@compiled
class AfterStop(NamedTuple):
    """Once a test has ended on an arm, the rest of the run is one streak."""

    environment: Environment
    before: Player
    outcome: Outcome
    streams: Streams
    ledger: Ledger
    payer: Payer

    def play(self, most: int) -> None:
        if not self.outcome.step:
            self.before.play(most)
            return
        arm, pulls = self.outcome.arm, min(most, self.ledger.steps_left_in_season(), _LONGEST)
        reward = self.payer.pay(arm, pulls, self.streams.of_arm(arm))
        self.ledger.add(arm, pulls, reward, self.environment.gap(arm))
