"""Envelopes for the tails of posteriors beyond one threshold.

An arm's *far tail* is the side of the threshold away from its mean. An envelope lies above the
density there, and has a known mass. Proposing from the envelope with a probability equal to that
mass, and accepting with probability density / envelope, yields a draw in the tail with exactly the
tail's probability, and with exactly the right distribution.
"""

import math
from typing import Protocol

import numpy as np

from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream

ABOVE, BELOW = 1.0, -1.0
UNDERFLOW = 1e-200  # below this a mass is computed afresh, so that it can recover from 0
_NAN_OR_ONE = np.array([math.nan, 1.0])


class Tails(Protocol):
    def aim(self, threshold: float) -> float:
        """Fit every envelope to this threshold on the scores, or to one near it. Return the one
        used."""

    def mass(self, arm: int, side: float) -> float:
        """Give the envelope's mass on this side. It bounds the tail, and may be infinite."""

    def propose(self, arm: int, side: float, rng: Stream) -> float:
        """Give a score in the tail on this side, or NaN if the proposal is rejected."""

    def follow(self, arm: int, reward: float) -> bool:
        """Fit the envelope to a reward that the posterior is about to learn. If there is no quick
        way to, give False, and wait for `refresh`."""

    def refresh(self, arm: int) -> None:
        """Fit the envelope to the posterior as it now is."""

    def streak(self, arm: int, risk: float) -> tuple[int, float]:
        """Give a number of rewards, and a bound of at most `risk` that the mass below keeps to
        over that many, as long as `allows` lets each of them pass."""

    def allows(self, arm: int, reward: float) -> bool:
        """Say whether that bound will still hold after this reward."""

    def low_score(self, arm: int, sds: float) -> float:
        """Give roughly the score this many standard deviations below the mean."""


class TailsByArm(Tails, Protocol):
    def aim_at(self, arm: int, threshold: float) -> None:
        """Fit one arm's envelope to a threshold of its own."""


@compiled
def longest_streak(mass: float, span: float, growth: float, risk: float) -> tuple[int, float]:
    """Answer `streak`, if any k <= `span` rewards multiply the mass by exp(k growth) at most."""
    if not mass < risk:
        return 0, risk
    mass = max(mass, 1e-300)
    risk = min(risk, max(growth / 16, 4 * mass))  # any more would end streaks sooner, by coins
    rewards = int(min(span, math.log(risk / mass) / max(growth, 1e-9)))
    return rewards, mass * math.exp(rewards * growth)


@compiled
def offered(score: float, accepted: bool) -> float:
    """The score, or NaN if it is rejected. A branch would be mispredicted too often."""
    return score * _NAN_OR_ONE[int(accepted)]


@compiled
def low_odds(a: float, b: float, sds: float) -> float:
    """Treats the cube roots of the two Gammas as normal (Wilson and Hilferty)."""
    spread = sds / 3 / math.sqrt(1 / a + 1 / b)
    root = max(1 - spread / a, 0.1) / (1 + spread / b)
    return a / b * root * root * root
