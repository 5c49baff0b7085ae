"""Playing only some of the arms (Bayati, Hamidi, Johari and Khosravi, 2020)."""

from typing import Annotated, NamedTuple

import numpy as np

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.parts.rounds import Rounds
from bandit_sim.agents.protocol import Agent
from bandit_sim.base.arrays import Ints
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.hooks import hook
from bandit_sim.engine.open_arms import AllArms, Mask
from bandit_sim.engine.state import Saved
from bandit_sim.engine.streams import Stream


@hook
class Subsample(NamedTuple):
    """The arms that come first in one round of them all."""

    rounds: Annotated[Rounds, Saved("subsample")]
    picked: Ints  # a view of the start of that round
    mask: Mask  # in which it closes the others

    @classmethod
    def create(cls, size: int, mask: Mask) -> "Subsample":
        rounds = Rounds.create(len(mask.flags), AllArms(len(mask.flags)))
        return cls(rounds, rounds.order[:size], mask)

    def is_picked(self) -> bool:
        return self.rounds.progress.pulled == len(self.picked)

    @out_of_line
    def at_start(self, rng: Stream) -> None:
        for _ in range(len(self.picked)):
            self.rounds.pulled(self.rounds.select(rng))
        self._close_the_others()

    def _close_the_others(self) -> None:
        for place in range(len(self.picked), len(self.rounds.order)):
            self.mask.close(self.rounds.order[place])

    def after_loading(self, steps: int) -> None:
        if not self.is_picked():
            raise ValueError("its subsample has another size")
        self.mask.open_all()
        self._close_the_others()


@compiled
class Renumbered(NamedTuple):
    """A fast path for a subsample of arms that are alike, with no stopping rule.

    The agent is built for just that many arms, and so its cost does not grow with the others. It
    knows nothing of an arm before the first pull, so which one bears which number cannot matter.
    """

    agent: Agent
    subsample: Subsample

    def select(self, rng: Stream) -> int:
        return self.subsample.picked[self.agent.select(rng)]

    def recommend(self, rng: Stream) -> int:
        return self.subsample.picked[self.agent.recommend(rng)]

    def pulled(self, arm: int) -> None:
        self.agent.pulled(self.subsample.rounds.places[arm])

    def update(self, arm: int, reward: float) -> None:
        if self.subsample.mask.is_open(arm):
            self.agent.update(self.subsample.rounds.places[arm], reward)

    def add(self, arm: int, reward: float, times: float) -> None:
        if self.subsample.mask.is_open(arm):
            self.agent.add(self.subsample.rounds.places[arm], reward, times)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        """This method allocates, so compiled code cannot call it."""
        own = np.zeros(len(self.subsample.picked))
        trust = self.agent.probabilities(out._replace(by_arm=own))
        out.copy(np.bincount(self.subsample.picked, own, len(out.by_arm)).astype(float))
        return trust
