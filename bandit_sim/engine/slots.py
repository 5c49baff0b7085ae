"""How many arms a step plays: one, or a list that fills several *slots*.

All of a run's parts share its slots. An agent fills them with its choice, and a wrapper asks them
which pull ends a step.
"""

import math
from typing import NamedTuple, Protocol

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.ranking import Ranking
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream

Leaders = tuple[int, float]  # the best arm, if there is one slot; and the score in the last


class StepShape(NamedTuple):
    slots: int = 1
    is_cascade: bool = False  # whether a list's arms are pulled only up to the first success


class Slots(Protocol):
    def size(self) -> int: ...

    def fill_with_highest(self, scores: Floats, rng: Stream) -> int:
        """Fill the slots with the open arms of highest score, and return the arm in the first."""

    def fill_at_random(self, rng: Stream) -> int:
        """Fill the slots with different open arms at random, and return the arm in the first."""

    def clear(self) -> Leaders:
        """Begin a ranking."""

    def offer(self, leaders: Leaders, arm: int, score: float, rng: Stream) -> Leaders:
        """Give an arm a slot, if its score earns one. A score of NaN never does."""

    def finish(self, leaders: Leaders) -> int:
        """End a ranking, and return the arm in the first slot."""

    def holds(self, arm: int) -> bool:
        """Say whether an arm has a slot, in a ranking whose last slot may yet change hands."""

    def slot(self) -> int:
        """Give the slot of the pull that is being made."""

    def ends_step(self) -> bool:
        """Say whether that pull is the step's last."""

    def steps_done(self, rewards_seen: float) -> float:
        """Count the steps so far, for an agent that plans for those that are left."""

    def time(self, rewards_seen: float) -> float:
        """Give the t of an agent's formula."""


@compiled
class OneSlot(NamedTuple):
    """One arm per step. Every method is inlined away."""

    open_arms: OpenArms

    def size(self) -> int:
        return 1

    def fill_with_highest(self, scores: Floats, rng: Stream) -> int:
        return self.open_arms.highest(scores, rng)

    def fill_at_random(self, rng: Stream) -> int:
        return self.open_arms.at_random(rng)

    def clear(self) -> Leaders:
        return -1, -math.inf

    def offer(self, leaders: Leaders, arm: int, score: float, rng: Stream) -> Leaders:
        winner, best = leaders
        return arm if score > best else winner, max(best, score)

    def finish(self, leaders: Leaders) -> int:
        return leaders[0]

    def holds(self, arm: int) -> bool:
        return False

    def slot(self) -> int:
        return 0

    def ends_step(self) -> bool:
        return True

    def steps_done(self, rewards_seen: float) -> float:
        return rewards_seen

    def time(self, rewards_seen: float) -> float:
        return rewards_seen + 1


class _Progress(State):
    steps: int
    slot: int
    ends_step: bool


@compiled
class Lists(NamedTuple):
    """Several arms per step. After the agent's choice, `arms` holds the list."""

    open_arms: OpenArms
    is_cascade: bool
    arms: Ints  # by slot, best first
    ranking: Ranking  # which shares that array
    progress: _Progress

    @classmethod
    def create(cls, open_arms: OpenArms, arms: int, step: StepShape) -> "Lists":
        ranking = Ranking.create(arms, step.slots)
        return cls(open_arms, step.is_cascade, ranking.arms, ranking, _Progress.create())

    def size(self) -> int:
        return len(self.arms)

    def fill_with_highest(self, scores: Floats, rng: Stream) -> int:
        leaders = self.clear()
        for arm in range(len(scores)):
            if self.open_arms.is_open(arm):
                leaders = self.offer(leaders, arm, scores[arm], rng)
        return self.finish(leaders)

    def fill_at_random(self, rng: Stream) -> int:
        leaders = self.clear()
        for slot in range(len(self.arms)):
            arm = self.open_arms.at_random(rng)
            while self.holds(arm):
                arm = self.open_arms.at_random(rng)
            self.ranking.insert(arm, -1.0 * slot, 0.0)
        return self.finish(leaders)

    def clear(self) -> Leaders:
        self.ranking.clear(len(self.arms))
        return -1, -math.inf

    def offer(self, leaders: Leaders, arm: int, score: float, rng: Stream) -> Leaders:
        if not score >= leaders[1]:
            return leaders
        self.ranking.insert(arm, score, rng.random())
        return -1, self.ranking.lowest_score()

    def finish(self, leaders: Leaders) -> int:
        return self.ranking.sort()

    def holds(self, arm: int) -> bool:
        return self.ranking.holds(arm)

    def begin_pull(self, slot: int, ends_step: bool) -> None:
        self.progress.slot, self.progress.ends_step = slot, ends_step
        self.progress.steps += ends_step

    def slot(self) -> int:
        return self.progress.slot

    def ends_step(self) -> bool:
        return self.progress.ends_step

    def steps_done(self, rewards_seen: float) -> float:
        return 1.0 * self.progress.steps

    def time(self, rewards_seen: float) -> float:
        """A cascade's step has one reward, however many arms are seen."""
        return (self.progress.steps if self.is_cascade else rewards_seen) + 1.0
