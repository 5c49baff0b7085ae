"""Paying many pulls of one arm at once. The rewards come from the same random numbers as they would
one by one."""

from typing import NamedTuple, Protocol

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream


class Counter(Protocol):
    def tally(self, arm: int, pulls: int, rng: Stream, counts: Ints) -> None:
        """Fill in how many of these pulls have each outcome."""


@compiled
class OfRates(NamedTuple):
    means: Floats

    def tally(self, arm: int, pulls: int, rng: Stream, counts: Ints) -> None:
        counts[1] = rng.successes(self.means[arm], pulls)
        counts[0] = pulls - counts[1]


@compiled
class OfRatings(NamedTuple):
    probabilities: Floats  # by arm and outcome

    def tally(self, arm: int, pulls: int, rng: Stream, counts: Ints) -> None:
        rng.choices(self.probabilities[arm], pulls, counts)


@compiled
class Payer(NamedTuple):
    counter: Counter
    payouts: Floats  # by arm and outcome
    counts: Ints  # by outcome, of the latest pulls

    def pay(self, arm: int, pulls: int, rng: Stream) -> float:
        """Fill in `counts`, and give the total reward."""
        self.counter.tally(arm, pulls, rng, self.counts)
        total = 0.0
        for outcome in range(len(self.counts)):
            total += self.counts[outcome] * self.payouts[arm, outcome]
        return total
