"""Playing a list of arms at each step."""

import math
from typing import NamedTuple

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Streams
from bandit_sim.engine.protocols import SteppingAgent, Watches
from bandit_sim.engine.slots import Lists
from bandit_sim.environments.slotted import Slotted


@compiled
class ByLists(NamedTuple):
    """Plays one list a step. In a cascade, the arms below the first success are not pulled."""

    environment: Slotted
    agent: SteppingAgent
    lists: Lists
    streams: Streams
    ledger: Ledger
    rewards: Floats  # by slot, at the latest step; NaN where there was no pull

    def watches(self) -> Watches:
        return {"list": self.lists.arms, "list_rewards": self.rewards}

    def play(self, most: int) -> None:
        self.agent.select(self.streams.agent)
        arms, total, is_over = self.lists.arms, 0.0, False
        for slot in range(len(arms)):
            self.rewards[slot] = math.nan
            if not is_over:
                reward = self.environment.pull(arms[slot], self.streams.of_arm(arms[slot]))
                is_over = slot == len(arms) - 1 or (self.lists.is_cascade and reward > 0)
                self.lists.begin_pull(slot, is_over)
                self.agent.pulled(arms[slot])
                self.agent.update(arms[slot], reward)
                self.ledger.add_to_arm(arms[slot], 1, reward)
                self.rewards[slot], total = reward, total + reward
        self.ledger.add_steps(arms[0], 1, total, self.environment.gap_of_list(arms))
