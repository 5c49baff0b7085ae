"""Drawing how long a reward takes."""

import math
from typing import NamedTuple

from bandit_sim.arrays import Floats, Ints, Words
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream

NEVER = 1 << 61  # a step, or a delay
LISTED, GEOMETRIC, PARETO = range(3)

_LONGEST = 1e15  # delay, which is far past any horizon


@compiled
class Delays(NamedTuple):
    """Each arm has its own stream, so that its n-th pull has the same delay under any agent."""

    streams: Words  # by the environment's number for an arm
    numbers: Ints  # those numbers, by the agent's, which differ in a subsample
    laws: Ints  # by the environment's number: the arm's row in what follows
    kinds: Ints
    rates: Floats  # a geometric's -log(1 - p), or a Pareto's exponent
    values: Ints  # [law, place]
    probabilities: Floats

    def law_of(self, arm: int) -> int:
        return self.laws[self.numbers[arm]]

    def draw(self, arm: int) -> int:
        law, rng = self.law_of(arm), Stream(self.streams[self.numbers[arm]])
        if self.kinds[law] == LISTED:
            return self.values[law, rng.choice(self.probabilities[law])]
        wait = rng.exponential() / self.rates[law]
        return int(
            min(math.expm1(min(wait, 50.0)) if self.kinds[law] == PARETO else wait, _LONGEST)
        )
