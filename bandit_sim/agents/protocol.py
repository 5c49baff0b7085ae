"""What may be asked of an agent, and the names by which wrappers forward it."""

from typing import Any, Protocol, TypeVar

from bandit_sim.agents.parts.probabilities import UNKNOWN, ChoiceProbabilities
from bandit_sim.engine.compiler import with_defaults
from bandit_sim.engine.protocols import SteppingAgent
from bandit_sim.engine.streams import Stream

T = TypeVar("T")

CHOOSING = "select", "pulled", "probabilities", "recommend"
LEARNING = "update", "add", "renew"
SKIPPING = "streak_left", "skip"  # within a batch, where nothing is learnt


class Chooser(Protocol):
    """An agent's own class. Its other methods may be forwarded, or be those of `agent_part`."""

    def select(self, rng: Stream) -> int: ...


class Learner(Protocol):
    def update(self, arm: int, reward: float) -> None: ...

    def add(self, arm: int, reward: float, times: float) -> None:
        """Learn of a reward that was paid this many times."""


class Agent(SteppingAgent, Learner, Protocol):
    """An agent within its wrappers. Each method is called only if the job has the ability that it
    serves."""

    def probabilities(self, out: ChoiceProbabilities) -> int:
        """Fill in each arm's probability at the next `select`, and change no later choice."""

    def renew(self, arm: int) -> None:
        """Hear that a new arm has this number, and forget what was learnt of any earlier one."""

    def recommend(self, rng: Stream) -> int:
        """Name the arm that it takes for the best, if it has a rule of its own for that."""

    def streak_left(self) -> int:
        """Count the further steps on which `select` gives the leader, if rewards come at once."""

    def skip(self, steps: int) -> None:
        """Select the leader on this many steps of a streak, with no rewards."""

    def add_to_streak(self, reward: float, times: int) -> None:
        """Select the leader and learn this reward, on this many steps of a streak."""


class LateAgent(Agent, Protocol):
    """An agent whose rewards wait in a wrapper."""

    def deliver_all(self) -> None: ...

    def steps_at_once(self, learnt_at: int) -> int:
        """Count the most steps that may now be added in any order. The agent has learnt nothing
        since the step `learnt_at`."""


class _Defaults:
    def update(self: Any, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def pulled(self, arm: int) -> None:
        pass

    def probabilities(self, out: ChoiceProbabilities) -> int:
        return UNKNOWN


def agent_part(kind: T) -> T:
    """Compile an agent's class. Unless that says otherwise, `update` is `add` once, `pulled` does
    nothing, and no formula gives its `probabilities`."""
    return with_defaults(kind, _Defaults)
