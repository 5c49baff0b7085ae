"""The few best of many arms, at a cost for each that is the logarithm of how many are kept."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.state import State


class _Size(State):
    places: int


@compiled
class Ranking(NamedTuple):
    """A heap: place n is no better than places 2n + 1 and 2n + 2. An empty place has the arm -1."""

    arms: Ints  # by place
    scores: Floats
    lots: Floats  # which break ties
    is_held: Ints  # by arm, counting from 1, so that an empty place has an entry too
    size: _Size

    @classmethod
    def create(cls, arms: int, most_places: int) -> "Ranking":
        by_place = np.arange(most_places), np.zeros(most_places), np.zeros(most_places)
        return cls(*by_place, np.zeros(arms + 1, np.int64), _Size.create())

    def clear(self, places: int) -> None:
        for place in range(self.size.places):
            self.is_held[self.arms[place] + 1] = 0
        self.size.places = places
        for place in range(places):
            self._put(place, -1, -math.inf, -1.0)

    def lowest_score(self) -> float:
        return self.scores[0]

    def holds(self, arm: int) -> bool:
        return self.is_held[arm + 1] > 0

    def insert(self, arm: int, score: float, lot: float) -> None:
        """Let an arm take the place of the worst, if it is better."""
        if self._is_worse(0, score, lot):
            self.is_held[self.arms[0] + 1], self.is_held[arm + 1] = 0, 1
            self._sink(arm, score, lot, self.size.places)

    def sort(self) -> int:
        """End the ranking with `arms` in order, best first, and give the best."""
        for last in range(self.size.places - 1, 0, -1):
            arm, score, lot = self.arms[last], self.scores[last], self.lots[last]
            self._put(last, self.arms[0], self.scores[0], self.lots[0])
            self._sink(arm, score, lot, last)
        return self.arms[0]

    def _sink(self, arm: int, score: float, lot: float, places: int) -> None:
        """Put an arm in the first place, and let it pass all that are worse."""
        place = 0
        while 2 * place + 1 < places:
            left, right = 2 * place + 1, min(2 * place + 2, places - 1)
            child = right if self._is_worse(right, self.scores[left], self.lots[left]) else left
            if not self._is_worse(child, score, lot):
                break
            self._put(place, self.arms[child], self.scores[child], self.lots[child])
            place = child
        self._put(place, arm, score, lot)

    def _is_worse(self, place: int, score: float, lot: float) -> bool:
        own = self.scores[place]
        return (own < score) | (own == score) & (self.lots[place] < lot)

    def _put(self, place: int, arm: int, score: float, lot: float) -> None:
        self.arms[place], self.scores[place], self.lots[place] = arm, score, lot
