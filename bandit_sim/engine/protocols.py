"""What the loop asks of agents and environments."""

import math
from typing import Any, Protocol

from numpy.typing import NDArray

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.streams import Stream

EXHAUSTED = -math.inf  # what an environment pays once it has nothing left; the run ends there

Watches = dict[str, NDArray[Any]]  # by name, a part's arrays that measures may read after a run


class SteppingAgent(Protocol):
    """A step is three events: a choice, a pull, and the arrival of a reward, which may be late."""

    def select(self, rng: Stream) -> int:
        """Choose an open arm. It may first act on what it has learnt, as by ending a round. It must
        not count the choice as a pull, since a wrapper may ask once for many pulls."""

    def pulled(self, arm: int) -> None:
        """Hear that an arm was pulled, before its reward is known."""

    def update(self, arm: int, reward: float) -> None:
        """Learn what a pull paid."""


class Environment(Protocol):
    @property
    def means(self) -> Floats:
        """The arms' true means."""

    def start(self, rng: Stream) -> None:
        """Draw whatever is fresh in each run."""

    def gap(self, arm: int) -> float:
        """How much less this arm is worth than the best one."""

    def pull(self, arm: int, rng: Stream) -> float:
        """Pay a reward. `rng` is the arm's own stream."""


def watches_of(*parts: Any) -> Watches:
    """All that these parts declare, by a method `watches`. A part with none declares nothing."""
    declaring = [part for part in parts if hasattr(part, "watches")]
    return {name: array for part in declaring for name, array in part.watches().items()}
