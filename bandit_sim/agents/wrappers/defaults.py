"""Standing in for the methods that an agent may leave out."""

from typing import Any, NamedTuple

from bandit_sim.agents.parts.chances import UNKNOWN, Chances
from bandit_sim.engine.compiler import compiled, forwarding


@compiled
@forwarding
class IgnoringPulls(NamedTuple):
    agent: Any

    def pulled(self, arm: int) -> None:
        pass


@compiled
@forwarding
class WithoutFormula(NamedTuple):
    agent: Any

    def probabilities(self, chances: Chances) -> int:
        return UNKNOWN
