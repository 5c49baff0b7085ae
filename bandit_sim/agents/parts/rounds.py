"""Pulling every open arm in turn."""

from typing import Annotated, NamedTuple

import numpy as np

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.base.arrays import Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.state import LAST_ARM, Saved, State
from bandit_sim.engine.streams import Stream


class _Round(State):
    pulled: Annotated[int, Saved("pulled")]  # arms


@compiled
class Rounds(NamedTuple):
    """Each round is in a fresh random order, so a round cut short favours no position. A round
    begins when an arm is asked for, and no pull before that counts."""

    order: Annotated[Ints, Saved("order", high=LAST_ARM)]  # the arms pulled this round come first
    places: Ints  # by arm, in that order
    progress: _Round
    open_arms: OpenArms

    @classmethod
    def create(cls, arms: int, open_arms: OpenArms) -> "Rounds":
        return cls(np.arange(arms), np.arange(arms), _Round.create(pulled=arms), open_arms)

    def select(self, rng: Stream) -> int:
        first = self.progress.pulled = self.first_due()
        while True:
            arm = self.order[first + rng.integers(len(self.order) - first)]
            if self.open_arms.is_open(arm):
                return arm

    def pulled(self, arm: int) -> None:
        first, place = self.progress.pulled, self.places[arm]
        if place >= first:
            other = self.order[first]
            self.order[first], self.order[place] = arm, other
            self.places[other], self.places[arm] = place, first
            self.progress.pulled += 1

    def probabilities(self, out: ChoiceProbabilities) -> int:
        first = self.first_due()
        for arm in range(len(self.order)):
            out.by_arm[arm] = self.places[arm] >= first
        return out.among_highest(out.by_arm)

    def first_due(self) -> int:
        """Give the place from which arms are still due, or 0 if it is time for a new round."""
        for place in range(self.progress.pulled, len(self.order)):
            if self.open_arms.is_open(self.order[place]):
                return self.progress.pulled
        return 0

    def after_loading(self, steps: int) -> None:
        if len(set(self.order)) < len(self.order) or self.progress.pulled > len(self.order):
            raise ValueError("a round must list each arm once")
        self.places[self.order] = np.arange(len(self.order))
