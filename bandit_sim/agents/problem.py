"""What an agent is given: a description of its problem, and the parts that it plays with."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.open_arms import AllArms, Mask, OpenArms
from bandit_sim.engine.slots import Lists, OneSlot, Slots, StepShape
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.rewards import Earlier, Rewards


class Lineup(NamedTuple):
    """Which of the arms the agent may pull."""

    in_play: int  # how many, at the start; fewer than all in a subsample
    is_masked: bool = False  # whether it will find some closed
    has_newcomers: bool = False  # whether it will be told to `renew` an arm
    vacant: int = 0  # places of arms that were removed from a live agent


@dataclass(frozen=True)
class Problem:
    """All that an agent is told. The true means are not here."""

    arms: int
    horizon: int
    rewards: Rewards
    model: Model
    lineup: Lineup
    step: StepShape = field(default_factory=StepShape)
    batch: int = 1  # how many pulls are made between one delivery of rewards and the next
    earlier: Earlier | None = None  # the rewards that the model already holds

    @property
    def prices(self) -> Floats:
        """By arm: what a success pays."""
        return self.model.worth.price_by_arm(self.arms)

    @property
    def payouts(self) -> Floats:
        """By arm and outcome: the reward, where rewards are listed."""
        return constant(np.outer(self.prices, self.rewards.family.values))

    @property
    def arms_counted(self) -> int:
        """The K of an agent's formula."""
        return self.lineup.in_play - self.lineup.vacant

    @property
    def is_subsampled(self) -> bool:
        return self.lineup.in_play < self.arms

    @property
    def most_pulls(self) -> int:
        return self.horizon * self.step.slots

    def with_newcomers(self, closes_arms: bool) -> "Problem":
        is_masked = self.lineup.is_masked or closes_arms
        return replace(self, lineup=self.lineup._replace(is_masked=is_masked, has_newcomers=True))

    def after(self, earlier: Earlier) -> "Problem":
        """Give the problem that begins with these rewards."""
        model = self.model.after(self.model.family.sums_of(*earlier))
        is_masked = self.lineup.is_masked or self.is_subsampled  # since the arms now differ
        lineup = self.lineup._replace(is_masked=is_masked)
        return replace(self, model=model, earlier=earlier, lineup=lineup)

    @cached_property
    def as_played(self) -> "Problem":
        """A subsample that is not masked meets only its own arms, under new numbers."""
        return self if self.lineup.is_masked else replace(self, arms=self.lineup.in_play)

    @property
    def posterior_bounds(self) -> tuple[float, float]:
        """The least and the greatest reward that can reach the posterior."""
        bounds = float(self.rewards.low), float(self.rewards.high)
        if self.model.family.has_outcomes:
            return bounds if self.model.worth.prices else (0.0, 1.0)
        return self.model.worth.oriented(bounds, lambda ends: (-ends[1], -ends[0]))


class Compared(NamedTuple):
    """Where an agent leaves what it compared at a step, for a trace. Both are by arm."""

    draws: Floats
    scores: Floats


class Kit(NamedTuple):
    """The fresh parts that an agent is built with. Its wrappers share them."""

    posterior: Posterior  # which the agent owns, if it keeps one
    open_arms: OpenArms
    slots: Slots
    takes_shortcut: bool
    shown: Compared | None  # if the run is traced
    own_stream: Stream  # for a plug-in

    @classmethod
    def create(
        cls,
        problem: Problem,
        mask: Mask | None = None,
        takes_shortcut: bool = False,
        is_traced: bool = False,
        own_stream: Stream | None = None,
    ) -> "Kit":
        arms, lineup = problem.arms, problem.lineup
        open_arms = mask if mask and lineup.is_masked else AllArms(arms)
        slots = (
            Lists.create(open_arms, arms, problem.step)
            if problem.step.slots > 1
            else OneSlot(open_arms)
        )
        shown = Compared(np.zeros(arms), np.zeros(arms)) if is_traced else None
        posterior = problem.model.start(arms, lineup.has_newcomers)
        return cls(
            posterior, open_arms, slots, takes_shortcut, shown, own_stream or Stream.seeded()
        )

    @property
    def lists(self) -> Lists | None:
        """The slots, if a step has several."""
        return self.slots if isinstance(self.slots, Lists) else None
