"""The account of one run. Its size depends on the arms, and hardly on the horizon."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Environment, Watches
from bandit_sim.engine.state import State

_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)


def round_down(number: float) -> int:
    """The largest of 1, 2, 5, 10, 20, 50, ... that is at most `number`, or 1."""
    power = 10 ** (len(str(int(number))) - 1)
    return next((factor * power for factor in (5, 2) if factor * power <= number), power)


def late_step(horizon: int) -> int:
    """The step after which the last tenth of a run begins."""
    return horizon * 9 // 10


def checkpoints(horizon: int, wanted: Iterable[int] = ()) -> Ints:
    """100 to 250 evenly spaced steps, 12 in each decade, and any that are wanted."""
    spacing = round_down(horizon / 100)
    steps = {*range(spacing, horizon, spacing), late_step(horizon), horizon, *wanted}
    steps |= {round(factor * 10**power) for factor in _DECADE for power in range(len(str(horizon)))}
    return np.array(sorted(step for step in steps if 0 < step <= horizon), np.int64)


class Totals(State):
    steps: int
    regret: float
    reward: float
    best_pulls: int


class Status(State):
    task: int
    last_arm: int
    ended: bool  # before the horizon, because the environment ran out


@compiled
class Ledger(NamedTuple):
    checkpoints: Ints
    late_step: int
    season_length: int
    totals: Totals
    status: Status
    curves: NDArray[Any]  # the totals at each checkpoint
    pulls: Ints  # by arm
    rewards: Floats  # by arm
    early_pulls: Ints  # up to the late step
    gaps: Floats  # at the end

    @classmethod
    def create(cls, arms: int, checkpoints: Ints, season_length: int) -> "Ledger":
        return cls(
            checkpoints=constant(checkpoints),
            late_step=late_step(int(checkpoints[-1])),
            season_length=season_length,
            totals=Totals.create(),
            status=Status.create(),
            curves=Totals.array_of(len(checkpoints)),
            pulls=np.zeros(arms, np.int64),
            rewards=np.zeros(arms),
            early_pulls=np.zeros(arms, np.int64),
            gaps=np.zeros(arms),
        )

    def watches(self) -> Watches:
        return {
            "curves": self.curves,
            "status": self.status.as_array(),
            "pulls": self.pulls,
            "rewards": self.rewards,
            "early_pulls": self.early_pulls,
            "gaps": self.gaps,
        }

    def add(self, arm: int, pulls: int, reward: float, gap: float) -> None:
        """Enter some pulls of one arm, which paid `reward` in all."""
        self.add_to_arm(arm, pulls, reward)
        self.add_steps(arm, pulls, reward, gap)

    def add_to_arm(self, arm: int, pulls: int, reward: float) -> None:
        self.pulls[arm] += pulls
        self.rewards[arm] += reward

    def add_steps(self, last_arm: int, steps: int, reward: float, gap: float) -> None:
        self.status.last_arm = last_arm
        self.totals.steps += steps
        self.totals.regret += steps * gap
        self.totals.reward += reward
        self.totals.best_pulls += steps if gap == 0 else 0  # a branch would be mispredicted

    def steps_to(self, checkpoint: int) -> int:
        return 0 if self.status.ended else self.checkpoints[checkpoint] - self.totals.steps

    def steps_left_in_season(self) -> int:
        """No more steps than these can be played at once, since the rates may then change."""
        return self.season_length - self.totals.steps % self.season_length

    def mark(self, checkpoint: int) -> None:
        self.curves[checkpoint] = self.totals
        if self.checkpoints[checkpoint] == self.late_step:
            for arm in range(len(self.pulls)):
                self.early_pulls[arm] = self.pulls[arm]

    def close(self, environment: Environment) -> None:
        for arm in range(len(self.gaps)):
            self.gaps[arm] = environment.gap(arm)
