"""Envelopes for the tails of posteriors beyond one threshold.

An arm's *far tail* is the side of the threshold away from its mean. An envelope lies above the
density there, and has a known mass. Proposing from the envelope with a chance equal to that
mass, and accepting with chance density / envelope, yields a draw in the tail with exactly the
tail's probability, and with exactly the right law.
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
        """Fit every envelope to a threshold on the scores, or to one near it, and return that."""

    def mass(self, arm: int, side: float) -> float:
        """The envelope's mass on this side: a bound on the tail, and infinite on the near side."""

    def propose(self, arm: int, rng: Stream) -> float:
        """A score in the far tail, or NaN if the proposal is rejected."""

    def update(self, arm: int, reward: float) -> None:
        """Update the posterior, and the envelope with it."""

    def refresh(self, arm: int) -> None:
        """Bring the envelope up to date, after updates that went straight to the posterior."""

    def growth(self, arm: int) -> tuple[float, float]:
        """(n, g) such that any k <= n rewards multiply the mass below by exp(k g) at most."""

    def low_score(self, arm: int, sds: float) -> float:
        """Give roughly the score this many standard deviations below the mean."""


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
