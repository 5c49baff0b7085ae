"""Two ways for a posterior to forget, for environments that change. Each wraps a posterior that
has seen nothing yet, and becomes its owner."""

from typing import NamedTuple, cast

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.state import State
from bandit_sim.posteriors.protocol import Conjugate, Posterior


@compiled
@forwarding
class Discounted(NamedTuple):
    """Before each update, all parameters move to factor * state + (1 - factor) * prior."""

    posterior: Conjugate
    state: Floats
    prior: Floats
    factor: float

    @property
    def updates_one_arm(self) -> bool:
        return False

    def update(self, arm: int, reward: float) -> None:
        for row in range(self.state.shape[0]):
            for column in range(self.state.shape[1]):
                kept = self.factor * self.state[row, column]
                self.state[row, column] = kept + (1 - self.factor) * self.prior[row, column]
        self.posterior.update(arm, reward)

    def add(self, arm: int, reward: float, times: float) -> None:
        for _ in range(int(times)):
            self.update(arm, reward)


def discounted(prior: Conjugate, factor: float) -> Posterior:
    return cast(Posterior, Discounted(prior, prior.state, constant(prior.state.copy()), factor))


class _Seen(State):
    rewards: int


@compiled
@forwarding
class Windowed(NamedTuple):
    """Only the latest rewards count. They are summed apart from the prior, in `recent`, so that
    taking one back cannot round a tiny prior away."""

    posterior: Conjugate
    state: Floats
    prior: Floats
    recent: Conjugate
    scale: float  # how many observations a reward counts for
    window_arms: Ints
    window_rewards: Floats
    seen: _Seen

    @property
    def updates_one_arm(self) -> bool:
        return False

    def update(self, arm: int, reward: float) -> None:
        slot = self.seen.rewards % len(self.window_arms)
        if self.seen.rewards >= len(self.window_arms):
            self._count(self.window_arms[slot], self.window_rewards[slot], -1.0)
        self._count(arm, reward, 1.0)
        self.window_arms[slot], self.window_rewards[slot] = arm, reward
        self.seen.rewards += 1

    def add(self, arm: int, reward: float, times: float) -> None:
        for _ in range(int(times)):
            self.update(arm, reward)

    def _count(self, arm: int, reward: float, times: float) -> None:
        self.recent.add(arm, reward, times)
        for column in range(self.state.shape[1]):
            evidence = self.scale * self.recent.state[arm, column]
            self.state[arm, column] = self.prior[arm, column] + evidence


def windowed(prior: Conjugate, window: int) -> Posterior:
    wrapper = Windowed(
        posterior=prior,
        state=prior.state,
        prior=constant(prior.state.copy()),
        recent=prior.with_state(np.zeros_like(prior.state)),
        scale=prior.weight(),
        window_arms=np.zeros(window, np.int64),
        window_rewards=np.zeros(window),
        seen=_Seen.create(),
    )
    return cast(Posterior, wrapper)
