"""Sharing each wave by the chances of being best, as adaptive trials and field experiments do."""

from collections.abc import Set
from typing import Annotated, ClassVar, Literal, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings, Problem
from bandit_sim.agents.parts.chances import EXACT, SAMPLED, Chances
from bandit_sim.arrays import Floats, Ints
from bandit_sim.combinations import features as known
from bandit_sim.combinations.abilities import Ability, Feature
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.saved import Saved
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream, from_urn
from bandit_sim.inputs.settings import Choice, NonNegative, Probability, Whole, mistake
from bandit_sim.posteriors.best_arm.methods import (
    BestArmChances,
    best_arm_of,
    is_sampled,
)
from bandit_sim.posteriors.protocol import Posterior

_LEAST = 1e-9  # chance; quadrature cannot tell smaller ones apart


@compiled
class Shares(NamedTuple):
    """Turns chances p into shares in proportion to p^power, or to (p (1 - p))^power."""

    open_arms: OpenArms
    explores: bool
    power: float
    floor: float

    def fill(self, shares: Floats, best_arm: BestArmChances, is_even: bool, rng: Stream) -> None:
        largest = 0.0
        if not is_even:
            best_arm.compute(rng)
        for arm in range(len(shares)):
            shares[arm] = (
                self._weight(arm, best_arm.probabilities) if self.open_arms.is_open(arm) else 0.0
            )
            largest = max(largest, shares[arm])
        for arm in range(len(shares)):
            if self.open_arms.is_open(arm):
                shares[arm] = 1.0 if is_even else (shares[arm] / largest) ** self.power
        self._scale_above_floor(shares)

    def _weight(self, arm: int, chances: Floats) -> float:
        rest = 1 - chances[arm] if self.explores else 1.0
        if rest < 0.5:  # then the others' sum has more digits
            rest = _LEAST**2
            for other in range(len(chances)):
                rest += (
                    max(chances[other], _LEAST)
                    if self.open_arms.is_open(other) and other != arm
                    else 0.0
                )
        return max(chances[arm], _LEAST if self.explores else 0.0) * rest

    def _scale_above_floor(self, shares: Floats) -> None:
        """Shares below the floor are raised to it, and the others shrink in proportion."""
        scale, raised = 1e300, -1
        while True:
            free, low = 0.0, 0
            for arm in range(len(shares)):
                if self.open_arms.is_open(arm) and scale * shares[arm] < self.floor:
                    low += 1
                else:
                    free += shares[arm]
            if low <= raised or free == 0:
                break
            scale, raised = (1 - low * self.floor) / free, low
        for arm in range(len(shares)):
            shares[arm] = (
                max(scale * shares[arm], self.floor) if self.open_arms.is_open(arm) else 0.0
            )


class _Progress(State):
    pulls: Annotated[int, Saved("pulls_made")]
    is_current: Annotated[bool, Saved("shares_hold", high=1)]
    changes: int  # of the open arms, when the shares were worked out


@compiled
class Allocation(NamedTuple):
    posterior: Posterior
    best_arm: BestArmChances
    is_sampled: bool  # whether those chances are, and so the shares
    rule: Shares
    burn_in: int
    shares: Annotated[Floats, Saved("shares", high=1.000001)]
    progress: _Progress

    def select(self, rng: Stream) -> int:
        self.refresh(rng)
        return rng.choice(self.shares)

    def refresh(self, rng: Stream) -> None:
        if not self.is_current():
            self._work_out(self.shares, self.best_arm, rng)
            self.progress.is_current, self.progress.changes = True, self.rule.open_arms.changes()

    def is_current(self) -> bool:
        return self.progress.is_current and self.progress.changes == self.rule.open_arms.changes()

    @out_of_line
    def _work_out(self, shares: Floats, best_arm: BestArmChances, rng: Stream) -> None:
        self.rule.fill(shares, best_arm, self._is_even(), rng)

    def _is_even(self) -> bool:
        return self.progress.pulls < self.burn_in or self.rule.power == 0

    def probabilities(self, chances: Chances) -> int:
        if self.is_current():
            return chances.copy(self.shares)
        self._work_out(chances.by_arm, chances.best_arm, chances.rng)
        return SAMPLED if self.is_sampled and not self._is_even() else EXACT

    def pulled(self, arm: int) -> None:
        self.progress.pulls += 1
        if self.progress.pulls == self.burn_in:
            self.progress.is_current = False

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.progress.is_current = False

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)
        self.progress.is_current = False

    def before_saving(self) -> None:
        self.progress.is_current = self.is_current()

    def after_loading(self, steps: int) -> None:
        self.progress.changes = self.rule.open_arms.changes()
        if self.progress.is_current and not np.isclose(self.shares.sum(), 1):
            raise ValueError("the shares do not add up to 1")


class _Wave(State):
    left: int  # pulls
    changes: int  # of the open arms, when it was split


@compiled
@forwarding
class ExactSplit(NamedTuple):
    """Each arm gets the whole part of its share of a batch, and one more pull with the chance of
    the fraction that is left. The pulls are made in random order. If the arms change, the rest of
    the batch is split afresh."""

    allocation: Allocation
    batch: int
    quotas: Annotated[Ints, Saved("quotas")]
    wave: _Wave

    def select(self, rng: Stream) -> int:
        if not self._is_split():
            self._split(rng)
        return from_urn(self.quotas, self.wave.left, rng)

    def probabilities(self, chances: Chances) -> int:
        if not self._is_split():
            return self.allocation.probabilities(chances)
        for arm in range(len(self.quotas)):
            chances.by_arm[arm] = self.quotas[arm] / self.wave.left
        return EXACT

    def pulled(self, arm: int) -> None:
        self.allocation.pulled(arm)
        if self.quotas[arm] > 0:
            self.quotas[arm] -= 1
            self.wave.left -= 1

    def renew(self, arm: int) -> None:
        self.allocation.renew(arm)
        self._drop_quotas()

    def _drop_quotas(self) -> None:
        for arm in range(len(self.quotas)):
            self.quotas[arm] = 0
        self.wave.left = 0

    def _is_split(self) -> bool:
        return self.wave.left > 0 and self.wave.changes == self.allocation.rule.open_arms.changes()

    @out_of_line
    def _split(self, rng: Stream) -> None:
        self.allocation.refresh(rng)
        size = self.batch - self.allocation.progress.pulls % self.batch
        reach, given = rng.random(), 0
        for arm in range(len(self.quotas)):
            reach += size * self.allocation.shares[arm]
            end = size if arm == len(self.quotas) - 1 else min(int(reach), size)
            self.quotas[arm], given = end - given, end
        self.wave.left, self.wave.changes = size, self.allocation.rule.open_arms.changes()

    def before_saving(self) -> None:
        if not self._is_split():
            self._drop_quotas()

    def after_loading(self, steps: int) -> None:
        self.wave.left = self.quotas.sum()
        self.wave.changes = self.allocation.rule.open_arms.changes()
        if self.wave.left > self.batch:
            raise ValueError("the quotas add up to more than a batch")


class AllocationSettings(BayesianSettings):
    """Turns the chances of being best into shares of the pulls, whenever rewards arrive. It is
    meant for `feedback: {batch: N}`, since each time costs a quadrature."""

    rule: Choice[Literal["thompson", "exploration", "equal"]] = "thompson"
    """Shares in proportion to the chances p, to p (1 - p) (Kasy and Sautmann, 2021), or equal."""
    power: NonNegative = 1.0
    """Raise them to this power first. Below 1 they are more even. The posterior is not altered."""
    floor: Probability = 0.0
    """The least share of an arm. The others shrink in proportion."""
    split: Choice[Literal["random", "exact"]] = "random"
    """Assign each pull at random, or give each arm its share of every batch, to within one."""
    burn_in: Whole = 0
    """Keep the shares equal for this many pulls."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR
    uses_best_arm: ClassVar[bool] = True

    def settings_in_use(self) -> dict[Feature, object]:
        return {known.BURN_IN: self.burn_in, known.EXACT_SPLIT: self.split == "exact"}

    def check_problem(self, problem: Problem) -> None:
        if self.floor * (arms := problem.in_play) > 1 + 1e-12:
            raise mistake(
                f"{arms} arms cannot each have {self.floor:g}; make it 1/{arms} at most", "floor"
            )

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        power = 0.0 if self.rule == "equal" else self.power
        agent = Allocation(
            posterior=posterior,
            best_arm=best_arm_of(posterior, problem.model, problem.open_arms),
            is_sampled=is_sampled(problem.model),
            rule=Shares(problem.open_arms, self.rule == "exploration", power, self.floor),
            burn_in=self.burn_in,
            shares=np.zeros(problem.arms),
            progress=_Progress.create(),
        )
        if self.split == "random":
            return agent
        quotas = np.zeros(problem.arms, np.int64)
        return cast(Agent, ExactSplit(agent, problem.batch, quotas, _Wave.create()))
