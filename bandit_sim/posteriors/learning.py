"""Wrappers that change how a posterior learns: it may go back to the prior for a new arm, be
reshaped, or forget. Each wraps a posterior that has seen nothing yet, and becomes its owner."""

import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple, cast

import numpy as np

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.state import LAST_ARM, STEPS, Saved, State
from bandit_sim.posteriors.protocol import READING, Conjugate, Posterior


@compiled
@forwarding(*READING, "update", "add", "weight", "begin_joint_draw")
class Renewable(NamedTuple):
    posterior: Conjugate
    state: Floats
    prior: Floats
    is_shared: Flags  # by column: whether it holds what all arms have taught, which stays true

    def renew(self, arm: int) -> None:
        for column in range(self.state.shape[1]):
            if not self.is_shared[column]:
                self.state[arm, column] = self.prior[arm, column]


def renewable(prior: Conjugate, is_shared: Flags) -> Conjugate:
    wrapper = Renewable(prior, prior.state, constant(prior.state.copy()), constant(is_shared))
    return cast(Conjugate, wrapper)


@compiled
@forwarding(*READING, "state", "renew")
class Reshaped(NamedTuple):
    posterior: Conjugate
    scale: float

    def weight(self) -> float:
        return self.scale

    def update(self, arm: int, reward: float) -> None:
        self.posterior.add(arm, reward, self.scale)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, self.scale * times)


def reshaped(prior: Conjugate, divisor: float) -> Conjugate:
    """Keep the parameters at the usual ones over `divisor`. The prior's are divided already."""
    return cast(Conjugate, Reshaped(prior, 1 / divisor))


@compiled
@forwarding(*READING, "renew")
class Discounted(NamedTuple):
    """Before each update, each sum moves to factor * state + (1 - factor) * prior."""

    posterior: Conjugate
    state: Floats
    prior: Floats
    factors: Floats  # by column

    def update(self, arm: int, reward: float) -> None:
        self._fade(self.factors)
        self.posterior.update(arm, reward)

    def add(self, arm: int, reward: float, times: float) -> None:
        """Take this many updates at once. Only a live agent does, so it may allocate."""
        factor = self.factors.min()
        self._fade(self.factors**times)
        self.posterior.add(arm, reward, (1 - factor**times) / (1 - factor))

    def _fade(self, factors: Floats) -> None:
        for row in range(self.state.shape[0]):
            for column in range(self.state.shape[1]):
                kept = factors[column] * self.state[row, column]
                self.state[row, column] = kept + (1 - factors[column]) * self.prior[row, column]


def discounted(prior: Conjugate, factor: float, is_sum: Flags) -> Posterior:
    """`is_sum` says which columns of the state fade."""
    factors = constant(np.where(is_sum, factor, 1.0))
    return cast(Posterior, Discounted(prior, prior.state, constant(prior.state.copy()), factors))


class _Seen(State):
    rewards: Annotated[int, Saved("rewards_seen", high=STEPS)]


@compiled
@forwarding(*READING)
class Windowed(NamedTuple):
    """Only the latest rewards count. They are summed apart from the prior, in `recent`, so that
    taking one back cannot round a tiny prior away."""

    posterior: Posterior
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

    def add(self, arm: int, reward: float, times: float) -> None:
        for _ in range(min(int(times), len(self.window_arms))):
            self.update(arm, reward)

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
        posterior=cast(Posterior, prior),
        state=prior.state,
        prior=constant(prior.state.copy()),
        recent=prior.with_state(np.zeros_like(prior.state)),
        scale=prior.weight(),
        window_arms=np.zeros(window, np.int64),
        window_rewards=np.zeros(window),
        seen=_Seen.create(),
    )
    return cast(Posterior, wrapper)


def spread_evenly(
    successes: int, failures: int, discount: float, window: int
) -> Iterator[tuple[int, float]]:
    """Give outcomes, each with how often to add it, so that they are forgotten at equal rates."""
    trials = successes + failures
    if window:
        turns = np.arange(max(trials - window, 0), trials + 1, dtype=object)
        outcomes = np.diff((2 * successes * turns + trials) // max(2 * trials, 1))
        yield from ((outcome, 1.0) for outcome in outcomes)
        return
    last = float(failures)
    if successes and 0 < discount < 1:  # so many last steps hold the failures' share of the weight
        last = math.log1p(failures / trials * (discount**trials - 1)) / math.log(discount)
    yield from ((one, times) for one, times in ((1, trials - last), (0, last)) if times > 0)
