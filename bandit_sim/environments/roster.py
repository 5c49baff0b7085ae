"""Arms that come and go: at stated steps, or by turnover."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.limits import NEVER
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import out_of_line
from bandit_sim.engine.hooks import hook, hooks_of
from bandit_sim.engine.protocols import Environment, Watches, watches_of
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Redrawable

ABSENT = 0  # the identity of an arm that is not there
ABSENT_GAP = 1e300


class _Progress(State):
    next_change: int  # the step after which the schedule next has one
    changes: int
    latest_identity: int
    seed: int  # of the newcomers' streams
    least_gap: float  # in the whole environment, of an arm that is there


@hook
class Roster(NamedTuple):
    """An arm is there from the step after `arrives`, up to the step `leaves`. After each step,
    with the probability `turnover`, one that is there is replaced by a fresh draw. Its own stream
    decides that, so every agent meets the same arms."""

    environment: Environment
    means: Floats
    means_move: bool
    arrives: Ints
    leaves: Ints
    turnover: float
    identities: Ints  # by arm: a number that no earlier arm had, or ABSENT
    progress: _Progress
    rng: Stream

    @classmethod
    def create(
        cls, environment: Environment, arrives: list[int], leaves: list[int | None], turnover: float
    ) -> "Roster":
        return cls(
            environment=environment,
            means=environment.means,
            means_move=bool(hooks_of(environment)),
            arrives=constant(np.array(arrives)),
            leaves=constant(np.array([NEVER if step is None else step for step in leaves])),
            turnover=turnover,
            identities=np.zeros(len(arrives), np.int64),
            progress=_Progress.create(),
            rng=Stream.seeded(),
        )

    def watches(self) -> Watches:
        return watches_of(self.environment) | {"identities": self.identities}

    def first_empty_step(self) -> int:
        """Find the first step at which no arm is there. It is past any horizon if there is none."""
        covered = 0
        for start, end in sorted(zip(self.arrives.tolist(), self.leaves.tolist(), strict=True)):
            if start > covered:
                break
            covered = max(covered, end)
        return covered + 1

    def start(self, rng: Stream) -> None:
        self.environment.start(rng)
        for place in range(len(self.rng.state)):
            self.rng.state[place] = rng.word()
        self.progress.seed = self.rng.integers(1 << 53)
        self._follow_schedule(0)
        self.find_best()

    def gap(self, arm: int) -> float:
        """Give the gap to the best arm that is there."""
        if self.identities[arm] == ABSENT:
            return ABSENT_GAP
        gap = self.environment.gap(arm)
        return gap - self.progress.least_gap if gap > self.progress.least_gap * (1 + 1e-12) else 0.0

    def pull(self, arm: int, rng: Stream) -> float:
        return self.environment.pull(arm, rng)

    def hooks(self) -> list[Any]:
        turnover = [Turnover(self, cast(Redrawable, self.environment))] if self.turnover else []
        return [*hooks_of(self.environment), self, *turnover]

    def between_steps(self, steps: int, rng: Stream) -> None:
        changes = self.progress.changes
        if steps == self.progress.next_change:
            self._follow_schedule(steps)
        if self.means_move or self.progress.changes != changes:
            self.find_best()

    @out_of_line
    def _follow_schedule(self, step: int) -> None:
        next_change = NEVER
        for arm in range(len(self.means)):
            if self.arrives[arm] == step:
                self.admit(arm)
            if self.leaves[arm] == step:
                self.identities[arm] = ABSENT
                self.progress.changes += 1
            upcoming = self.arrives[arm] if self.arrives[arm] > step else self.leaves[arm]
            next_change = min(next_change, upcoming) if upcoming > step else next_change
        self.progress.next_change = next_change

    def admit(self, arm: int) -> None:
        self.identities[arm] = self.progress.latest_identity = self.progress.latest_identity + 1
        self.progress.changes += 1

    def find_best(self) -> None:
        least = math.inf
        for arm in range(len(self.means)):
            if self.identities[arm] != ABSENT:
                least = min(least, self.environment.gap(arm))
        self.progress.least_gap = least


@hook
class Turnover(NamedTuple):
    roster: Roster
    environment: Redrawable  # the roster's

    def between_steps(self, steps: int, rng: Stream) -> None:
        if self.roster.rng.random() < self.roster.turnover:
            self._replace_one()

    @out_of_line
    def _replace_one(self) -> None:
        roster = self.roster
        arm = roster.rng.integers(len(roster.means))
        while roster.identities[arm] == ABSENT:
            arm = roster.rng.integers(len(roster.means))
        self.environment.redraw(arm, roster.rng)
        roster.admit(arm)
        roster.find_best()
