"""Sharing each wave by the probabilities of being best, as adaptive trials and field experiments
do."""

from collections.abc import Set
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings
from bandit_sim.agents.parts.probabilities import EXACT, SAMPLED, ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.settings import (
    Choice,
    NonNegative,
    Probability,
    SameOrEach,
    Whole,
    mapping_or,
    mistake,
)
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.state import Saved, State
from bandit_sim.engine.streams import Stream, from_urn
from bandit_sim.posteriors.best_arm.methods import (
    BestArmProbabilities,
    best_arm_without_losses,
    is_sampled,
)
from bandit_sim.posteriors.protocol import Posterior

_LEAST = 1e-9  # probability; quadrature cannot tell smaller ones apart


@compiled
class Shares(NamedTuple):
    """Turns probabilities p into shares in proportion to p^power, or to (p (1 - p))^power."""

    open_arms: OpenArms
    explores: bool
    floors: Floats  # by arm

    def fill(
        self, shares: Floats, best_arm: BestArmProbabilities, power: float, rng: Stream
    ) -> None:
        largest, is_even = 0.0, power == 0
        if not is_even:
            best_arm.compute(rng)
        for arm in range(len(shares)):
            shares[arm] = (
                self._weight(arm, best_arm.probabilities) if self.open_arms.is_open(arm) else 0.0
            )
            largest = max(largest, shares[arm])
        for arm in range(len(shares)):
            if self.open_arms.is_open(arm):
                shares[arm] = 1.0 if is_even else (shares[arm] / largest) ** power
        self._scale_above_floor(shares)

    def _weight(self, arm: int, probabilities: Floats) -> float:
        rest = 1 - probabilities[arm] if self.explores else 1.0
        if rest < 0.5:  # then the others' sum has more digits
            rest = _LEAST**2
            for other in range(len(probabilities)):
                rest += (
                    max(probabilities[other], _LEAST)
                    if self.open_arms.is_open(other) and other != arm
                    else 0.0
                )
        return max(probabilities[arm], _LEAST if self.explores else 0.0) * rest

    def _scale_above_floor(self, shares: Floats) -> None:
        """Shares below their floor are raised to it, and the others shrink in proportion."""
        scale, raised = 1e300, -1
        while True:
            free, low, fixed = 0.0, 0, 0.0
            for arm in range(len(shares)):
                if self.open_arms.is_open(arm) and scale * shares[arm] < self.floors[arm]:
                    low, fixed = low + 1, fixed + self.floors[arm]
                else:
                    free += shares[arm]
            if low <= raised or free == 0:
                break
            scale, raised = (1 - fixed) / free, low
        for arm in range(len(shares)):
            shares[arm] = (
                max(scale * shares[arm], self.floors[arm]) if self.open_arms.is_open(arm) else 0.0
            )


class _Progress(State):
    pulls: Annotated[int, Saved("pulls_made")]
    is_current: Annotated[bool, Saved("shares_hold", high=1)]
    changes: int  # of the open arms, when the shares were worked out


@agent_part
class Allocation(NamedTuple):
    posterior: Posterior
    best_arm: BestArmProbabilities
    is_sampled: bool  # whether those probabilities are, and so the shares
    rule: Shares
    burn_in: int
    first_power: float
    rise: float  # of the power, with each pull
    batch: int  # the power moves only between batches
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
    def _work_out(self, shares: Floats, best_arm: BestArmProbabilities, rng: Stream) -> None:
        self.rule.fill(shares, best_arm, self._power(), rng)

    def _power(self) -> float:
        pulls = self.progress.pulls
        if pulls < self.burn_in:
            return 0.0
        return max(self.first_power + self.rise * (pulls - pulls % self.batch), 0.0)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if self.is_current():
            return out.copy(self.shares)
        self._work_out(out.by_arm, out.best_arm, out.rng)
        return SAMPLED if self.is_sampled and self._power() else EXACT

    def pulled(self, arm: int) -> None:
        self.progress.pulls += 1
        if self.progress.pulls == self.burn_in or (
            self.rise and self.progress.pulls % self.batch == 0
        ):
            self.progress.is_current = False

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.progress.is_current = False

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)
        self.progress.is_current = False

    def count_results(self, by_arm: Floats) -> None:
        self.progress.pulls = max(self.progress.pulls, round(by_arm.sum()))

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
@forwarding("update", "add")
class ExactSplit(NamedTuple):
    """Each arm gets the whole part of its share of a batch, and one more pull with the probability
    of the fraction that is left. The pulls are made in random order. If the arms change, the rest
    of the batch is split afresh."""

    allocation: Allocation
    batch: int
    quotas: Annotated[Ints, Saved("quotas")]
    wave: _Wave

    def select(self, rng: Stream) -> int:
        if not self._is_split():
            self._split(rng)
        return from_urn(self.quotas, self.wave.left, rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if not self._is_split():
            return self.allocation.probabilities(out)
        for arm in range(len(self.quotas)):
            out.by_arm[arm] = self.quotas[arm] / self.wave.left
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


def _both_ends(ends: dict[str, float]) -> dict[str, float]:
    if len(ends) < 2:
        raise mistake("give both ends, as in {from: 0, to: 0.5}")
    return ends


_Ends = Annotated[dict[Choice[Literal["from", "to"]], NonNegative], AfterValidator(_both_ends)]
_Power = Annotated[Any, *mapping_or(_Ends, NonNegative)]


class AllocationSettings(BayesianSettings):
    """Turns the probabilities of being best into shares of the pulls, whenever rewards arrive. It
    is meant for `feedback: {batch: N}`, since each time costs a quadrature."""

    rule: Choice[Literal["thompson", "exploration", "equal"]] = "thompson"
    """Shares in proportion to the probabilities p, to p (1 - p) (Kasy and Sautmann, 2021), or
    equal."""
    power: _Power = 1.0
    """Raise them to this power first. Below 1 they are more even. The posterior is not altered.
    With {from: 0, to: 0.5}, it moves in a line over the horizon, a batch at a time."""
    floor: SameOrEach[Probability] = 0.0
    """The least share of an arm, or a list with that of each. The others shrink in proportion."""
    split: Choice[Literal["random", "exact"]] = "random"
    """Assign each pull at random, or give each arm its share of every batch, to within one."""
    burn_in: Whole = 0
    """Keep the shares equal for this many pulls."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR
    uses_best_arm: ClassVar[bool] = True

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        flags = {known.BURN_IN: self.burn_in, known.EXACT_SPLIT: self.split == "exact"}
        return {**flags, known.MOVING_POWER: self._power_moves}

    @property
    def _powers(self) -> tuple[float, float]:
        """The power at the start, and at the horizon."""
        if self.rule == "equal":
            return 0.0, 0.0
        return (
            (self.power["from"], self.power["to"])
            if isinstance(self.power, dict)
            else (self.power,) * 2
        )

    @property
    def _power_moves(self) -> bool:
        return self._powers[0] != self._powers[1]

    def plans_for_horizon(self, problem: Problem) -> bool:
        return self._power_moves

    def differs_by_arm(self) -> bool:
        return isinstance(self.floor, list)

    def check_problem(self, problem: Problem) -> None:
        if isinstance(self.floor, list):
            if len(self.floor) != problem.arms:
                raise mistake(
                    f"has {len(self.floor)} for {problem.arms} arms; give one each", "floor"
                )
            if (total := sum(self.floor)) > 1 + 1e-12:
                raise mistake(f"these add up to {total:g}; make that 1 at most", "floor")
        elif self.floor * (arms := problem.arms_counted) > 1 + 1e-12:
            raise mistake(
                f"{arms} arms cannot each have {self.floor:g}; make it 1/{arms} at most", "floor"
            )

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        first, last = self._powers
        floors = constant(np.full(problem.arms, self.floor, float))
        agent = Allocation(
            posterior=kit.posterior,
            best_arm=best_arm_without_losses(kit.posterior, problem.model, kit.open_arms),
            is_sampled=is_sampled(problem.model),
            rule=Shares(kit.open_arms, self.rule == "exploration", floors),
            burn_in=self.burn_in,
            first_power=first,
            rise=(last - first) / problem.horizon,
            batch=problem.batch,
            shares=np.zeros(problem.arms),
            progress=_Progress.create(),
        )
        if self.split == "random":
            return agent
        quotas = np.zeros(problem.arms, np.int64)
        return ExactSplit(agent, problem.batch, quotas, _Wave.create())
