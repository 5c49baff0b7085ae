"""Breaking ties between draws. A Beta's or a Dirichlet's own scores never tie, but a sharp belief
about a price or a Normal mean can round them to the same number."""

from typing import NamedTuple

from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.slots import Leaders, Slots
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class _Tie(State):
    score: float
    arms: int  # that have had it in this ranking, if more than one has


@compiled
@forwarding("size", "holds")
class FairTies(NamedTuple):
    """Wraps a single slot. A list breaks its own ties."""

    slots: Slots
    tie: _Tie

    @classmethod
    def create(cls, slots: Slots) -> "FairTies":
        return cls(slots, _Tie.create())

    def clear(self) -> Leaders:
        self.tie.arms = 0
        return self.slots.clear()

    def offer(self, leaders: Leaders, arm: int, score: float, rng: Stream) -> Leaders:
        if score != leaders[1]:
            return self.slots.offer(leaders, arm, score, rng)
        tie = self.tie
        tie.arms = tie.arms + 1 if tie.arms > 0 and tie.score == score else 2
        tie.score = score
        return arm if rng.integers(tie.arms) == 0 else leaders[0], score
