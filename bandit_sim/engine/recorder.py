"""What the loop writes down. Its size depends on runs and arms, and hardly on the horizon."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled

STEP, REGRET, REWARD, BEST = range(4)  # the running totals in `Recorder.curves`
_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)
_TRACE_CELLS = 2_000_000


def round_down(number: float) -> int:
    """The largest of 1, 2, 5, 10, 20, 50, ... that is at most `number`, or 1."""
    power = 10 ** (len(str(int(number))) - 1)
    return power * (5 if number >= 5 * power else 2 if number >= 2 * power else 1)


def late_step(horizon: int) -> int:
    """The step after which the last tenth of a run begins."""
    return horizon * 9 // 10


def checkpoints(horizon: int, wanted: Iterable[int] = ()) -> Ints:
    """The steps at which curves are kept: 100 to 250 evenly spaced, and 12 in each decade."""
    spacing = round_down(horizon / 100)
    steps = {*range(spacing, horizon, spacing), late_step(horizon), horizon, *wanted}
    steps |= {round(factor * 10**power) for factor in _DECADE for power in range(len(str(horizon)))}
    return np.array(sorted(step for step in steps if 0 < step <= horizon), np.int64)


@compiled
class Watch(NamedTuple):
    """Copies of one of the parts' arrays: after each run, and during the first."""

    source: Floats
    final: Floats  # [run, cell]
    trace: Floats  # [traced checkpoint, cell]


@compiled
class Recorder(NamedTuple):
    steps: Ints  # the checkpoints
    curves: Floats  # [run, total, checkpoint]
    pulls: Ints  # by arm, in the current run
    late_step: int
    early_pulls: Ints  # [run, arm], up to the late step
    final_pulls: Ints  # [run, arm]
    last_arm: Ints  # [run]
    watches: tuple[Watch, ...]
    traced: Ints  # the checkpoints at which the first run's watches are copied
    progress: Ints  # steps done, for another thread to read

    @classmethod
    def create(
        cls, runs: int, steps: Ints, pulls: Ints, watched: Sequence[Floats], progress: Ints
    ) -> "Recorder":
        stride = 1 + len(steps) * sum(array.size for array in watched) // _TRACE_CELLS
        traced = np.arange(len(steps))[::-stride][::-1].copy()
        watches = tuple(
            Watch(
                array.reshape(-1), *(np.zeros((rows, array.size)) for rows in (runs, len(traced)))
            )
            for array in watched
        )
        early, final = np.zeros((2, runs, len(pulls)), np.int64)
        curves, last = np.zeros((runs, 4, len(steps))), np.zeros(runs, np.int64)
        late = late_step(int(steps[-1]))
        return cls(steps, curves, pulls, late, early, final, last, watches, traced, progress)

    def mark(
        self, row: int, checkpoint: int, step: int, regret: float, reward: float, best: int
    ) -> None:
        self.curves[row, STEP, checkpoint] = step
        self.curves[row, REGRET, checkpoint] = regret
        self.curves[row, REWARD, checkpoint] = reward
        self.curves[row, BEST, checkpoint] = best
        self.progress[0] = row * self.steps[-1] + self.steps[checkpoint]
        if self.steps[checkpoint] == self.late_step:
            _copy(self.pulls, self.early_pulls[row])
        if row == 0:
            for slot in range(len(self.traced)):
                if self.traced[slot] == checkpoint:
                    for watch in self.watches:
                        _copy(watch.source, watch.trace[slot])

    def finish(self, row: int, arm: int) -> None:
        self.last_arm[row] = arm
        _copy(self.pulls, self.final_pulls[row])
        for watch in self.watches:
            _copy(watch.source, watch.final[row])


@compiled
def _copy(source: Floats | Ints, target: Floats | Ints) -> None:
    for cell in range(len(source)):
        target[cell] = source[cell]
