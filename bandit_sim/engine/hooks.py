"""What happens around the steps of a run: at its start, between two steps, and at its end."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from bandit_sim.engine.compiler import compiled, with_defaults
from bandit_sim.engine.streams import Stream

T = TypeVar("T")


class Hook:
    """The three moments. A part that is marked `@hook` defines those that it needs."""

    def at_start(self, rng: Stream) -> None:
        """The environment has drawn its means. `rng` is the agent's stream."""

    def between_steps(self, steps: int, rng: Stream) -> None:
        """So many steps have been played. This does not follow the last, so whatever is judged at
        the end of a step is judged by the means of that step. `rng` is the stream of the arm last
        pulled."""

    def at_end(self, rng: Stream) -> None:
        """`rng` is the stream for what happens around the agent."""


def hook(kind: T) -> T:
    return with_defaults(kind, Hook)


@hook
class _Nothing(NamedTuple):
    unused: int = 0


@compiled
class _Both(NamedTuple):
    first: Hook
    second: Hook

    def at_start(self, rng: Stream) -> None:
        self.first.at_start(rng)
        self.second.at_start(rng)

    def between_steps(self, steps: int, rng: Stream) -> None:
        self.first.between_steps(steps, rng)
        self.second.between_steps(steps, rng)

    def at_end(self, rng: Stream) -> None:
        self.first.at_end(rng)
        self.second.at_end(rng)


def in_order(hooks: Sequence[Any]) -> Hook:
    """Make one hook of any number."""
    return reduce(_Both, hooks or [_Nothing()])


def hooks_of(environment: object) -> list[Any]:
    """List the hooks by which an environment changes. One that stands still has no `hooks`."""
    return getattr(environment, "hooks", list)()
