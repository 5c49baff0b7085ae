"""A choice that is held for a batch."""

from typing import NamedTuple

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.protocol import Agent
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class Hold(State):
    chosen: bool
    arm: int
    steps_left: int  # in this batch


@compiled
@forwarding("update", "recommend", "deliver_all")
class Held(NamedTuple):
    """Asks the agent once a batch, and keeps to its arm or list. If that is gone, it asks again."""

    agent: Agent
    open_arms: OpenArms
    slots: Slots
    hold: Hold
    batch: int

    def select(self, rng: Stream) -> int:
        if not self._is_holding():
            self.hold.arm, self.hold.chosen = self.agent.select(rng), True
        return self.hold.arm

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if self._is_holding():
            return out.only(self.hold.arm)
        return self.agent.probabilities(out)

    def pulled(self, arm: int) -> None:
        self.hold.steps_left -= self.slots.ends_step()
        if self.hold.steps_left == 0:
            self.hold.chosen, self.hold.steps_left = False, self.batch
        self.agent.pulled(arm)

    def renew(self, arm: int) -> None:
        self.hold.chosen = self.hold.chosen and self.hold.arm != arm
        self.agent.renew(arm)

    def _is_holding(self) -> bool:
        return self.hold.chosen and self.open_arms.is_open(self.hold.arm)
