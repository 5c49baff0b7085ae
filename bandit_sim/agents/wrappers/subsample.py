"""Playing only some of the arms (Bayati, Hamidi, Johari and Khosravi, 2020)."""

from typing import Any, NamedTuple

import numpy as np

from bandit_sim.agents.parts.rounds import Rounds
from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Agent, Watches
from bandit_sim.engine.streams import Stream


@compiled
class Subsampled(NamedTuple):
    agent: Any  # for the fewer arms
    rounds: Rounds  # whose first few are those
    picked: Ints
    places: Ints  # by arm: the agent's number for it, or -1

    @classmethod
    def create(cls, agent: Agent, fewer: int, arms: int) -> "Subsampled":
        return cls(agent, Rounds.create(arms), np.zeros(fewer, np.int64), np.full(arms, -1))

    def watches(self) -> Watches:
        return {"subsample": self.picked}

    @out_of_line
    def pick(self, rng: Stream) -> None:
        for place in range(len(self.picked)):
            self.picked[place] = self.rounds.select(rng)
            self.places[self.picked[place]] = place

    def select(self, rng: Stream) -> int:
        if self.rounds.dealt.pulls == 0:
            self.pick(rng)
        return self.picked[self.agent.select(rng)]

    def update(self, arm: int, reward: float) -> None:
        if self.places[arm] >= 0:
            self.agent.update(self.places[arm], reward)
