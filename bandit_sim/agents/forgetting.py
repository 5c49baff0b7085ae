"""Two ways for a Bayesian agent to forget, for environments that change."""

from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.discount import discount
from bandit_sim.posteriors.protocol import Posterior


@compiled
class Discounted(NamedTuple):
    """Before each update, every posterior moves a little way back to its prior."""

    agent: Agent
    state: Floats
    prior: Floats
    factor: float

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        discount(self.state, self.prior, self.factor)
        self.agent.update(arm, reward)


@compiled
class Windowed(NamedTuple):
    """Only the latest rewards count. They are summed apart from the prior, in `recent`, so that
    taking one back cannot round a tiny prior away."""

    agent: Agent
    state: Floats
    prior: Floats
    recent: Posterior
    arms: Ints
    rewards: Floats
    seen: Ints

    @classmethod
    def create(cls, agent: Agent, posterior: Posterior, window: int) -> "Windowed":
        state = posterior.state
        recent = posterior._replace(state=np.zeros_like(state))  # type: ignore[attr-defined]
        arms, seen = np.zeros(window, np.int64), np.zeros(1, np.int64)
        return cls(agent, state, state.copy(), recent, arms, np.zeros(window), seen)

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        slot = self.seen[0] % len(self.arms)
        if self.seen[0] >= len(self.arms):
            self._count(self.arms[slot], self.rewards[slot], -1.0)
        self._count(arm, reward, 1.0)
        self.arms[slot], self.rewards[slot] = arm, reward
        self.seen[0] += 1

    def _count(self, arm: int, reward: float, times: float) -> None:
        self.recent.add(arm, reward, times)
        for column in range(self.state.shape[1]):
            evidence = self.recent.weight * self.recent.state[arm, column]
            self.state[arm, column] = self.prior[arm, column] + evidence
