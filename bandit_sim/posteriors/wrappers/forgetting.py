"""Two ways for a posterior to forget, for environments that change. Each wraps a posterior that
has seen nothing yet, and becomes its owner."""

from typing import Annotated, Any, NamedTuple, cast

import numpy as np

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.saved import LAST_ARM, STEPS, Saved
from bandit_sim.engine.state import State
from bandit_sim.posteriors.protocol import Conjugate, Posterior


@compiled
@forwarding
class Discounted(NamedTuple):
    """Before each update, each sum moves to factor * state + (1 - factor) * prior."""

    posterior: Conjugate
    state: Floats
    prior: Floats
    factors: Floats  # by column

    def update(self, arm: int, reward: float) -> None:
        for row in range(self.state.shape[0]):
            for column in range(self.state.shape[1]):
                kept = self.factors[column] * self.state[row, column]
                faded = (1 - self.factors[column]) * self.prior[row, column]
                self.state[row, column] = kept + faded
        self.posterior.update(arm, reward)


def discounted(prior: Conjugate, factor: float, is_sum: Flags) -> Posterior:
    """`is_sum` says which columns of the state fade."""
    factors = constant(np.where(is_sum, factor, 1.0))
    return cast(Posterior, Discounted(prior, prior.state, constant(prior.state.copy()), factors))


class _Seen(State):
    rewards: Annotated[int, Saved("rewards_seen", high=STEPS)]


@compiled
@forwarding
class Windowed(NamedTuple):
    """Only the latest rewards count. They are summed apart from the prior, in `recent`, so that
    taking one back cannot round a tiny prior away."""

    posterior: Any
    state: Floats
    prior: Floats
    recent: Conjugate
    scale: float  # how many observations a reward counts for
    window_arms: Annotated[Ints, Saved("window_arms", low=-1, high=LAST_ARM)]  # -1 if it is gone
    window_rewards: Annotated[Floats, Saved("window_rewards", low=-1e300)]
    seen: _Seen

    def update(self, arm: int, reward: float) -> None:
        slot = self.seen.rewards % len(self.window_arms)
        if self.seen.rewards >= len(self.window_arms):
            self._count(self.window_arms[slot], self.window_rewards[slot], -1.0)
        self._count(arm, reward, 1.0)
        self.window_arms[slot], self.window_rewards[slot] = arm, reward
        self.seen.rewards += 1

    def renew(self, arm: int) -> None:
        for slot in range(min(self.seen.rewards, len(self.window_arms))):
            if self.window_arms[slot] == arm:
                self.window_arms[slot] = -1
        for column in range(self.state.shape[1]):
            self.recent.state[arm, column] = 0.0
        self.posterior.renew(arm)

    def after_loading(self, steps: int) -> None:
        """Sum the window again. That must give the posterior that was loaded beside it."""
        loaded = self.state.copy()
        self.state[...] = self.prior
        for slot in range(min(self.seen.rewards, len(self.window_arms))):
            self._count(self.window_arms[slot], self.window_rewards[slot], 1.0)
        if not np.allclose(self.state, loaded, atol=1e-6 * (1 + np.abs(loaded).max())):
            raise ValueError("the window does not add up to the posterior")

    def _count(self, arm: int, reward: float, times: float) -> None:
        if arm < 0:
            return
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
