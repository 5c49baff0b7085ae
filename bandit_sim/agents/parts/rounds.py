"""Pulling every arm in turn."""

from typing import NamedTuple, cast

import numpy as np

from bandit_sim.agents.parts.chances import Chances, CountingAgent
from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class _Dealt(State):
    pulls: int


@compiled
class Rounds(NamedTuple):
    """Each round is in a fresh random order, so a round cut short favours no position."""

    order: Ints
    dealt: _Dealt

    @classmethod
    def create(cls, arms: int) -> "Rounds":
        return cls(np.arange(arms), _Dealt.create())

    def select(self, rng: Stream) -> int:
        place = self.dealt.pulls % len(self.order)
        other = place + rng.integers(len(self.order) - place)
        self.order[place], self.order[other] = self.order[other], self.order[place]
        self.dealt.pulls += 1
        return self.order[place]

    def probabilities(self, chances: Chances) -> bool:
        chances.only(-1)
        first = self.dealt.pulls % len(self.order)
        for place in range(first, len(self.order)):
            chances.by_arm[self.order[place]] = 1 / (len(self.order) - first)
        return True


@compiled
@forwarding
class InitialPulls(NamedTuple):
    agent: CountingAgent
    rounds: Rounds
    steps: int

    def select(self, rng: Stream) -> int:
        if self.rounds.dealt.pulls < self.steps:
            return self.rounds.select(rng)
        return self.agent.select(rng)

    def probabilities(self, chances: Chances) -> bool:
        if self.rounds.dealt.pulls < self.steps:
            return self.rounds.probabilities(chances)
        return self.agent.probabilities(chances)

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, reward)


def with_initial_pulls(agent: Agent, pulls: int, arms: int) -> Agent:
    if not pulls:
        return agent
    return InitialPulls(cast(CountingAgent, agent), Rounds.create(arms), pulls * arms)
