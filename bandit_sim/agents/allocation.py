"""Sharing each wave by the chances of being best, as adaptive trials and field experiments do."""

from typing import ClassVar, Literal, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream, from_urn
from bandit_sim.inputs.settings import Choice, NonNegative, Probability, Whole, mistake
from bandit_sim.posteriors.best_arm.methods import best_arm_of
from bandit_sim.posteriors.protocol import BestArmChances, Posterior
from bandit_sim.posteriors.wrappers.masked import open_arms

_LEAST = 1e-9  # chance; quadrature cannot tell smaller ones apart


@compiled
class Shares(NamedTuple):
    """From chances p to shares in proportion to p^power, or to (p (1 - p))^power."""

    is_open: Flags
    explores: bool
    power: float
    floor: float

    def fill(self, shares: Floats, best_arm: BestArmChances, is_even: bool, rng: Stream) -> None:
        is_even, largest = is_even or self.power == 0, 0.0
        if not is_even:
            best_arm.compute(rng)
        for arm in range(len(shares)):
            shares[arm] = self._weight(arm, best_arm.probabilities) if self.is_open[arm] else 0.0
            largest = max(largest, shares[arm])
        for arm in range(len(shares)):
            if self.is_open[arm]:
                shares[arm] = 1.0 if is_even else (shares[arm] / largest) ** self.power
        self._scale_above_floor(shares)

    def _weight(self, arm: int, chances: Floats) -> float:
        rest = 1 - chances[arm] if self.explores else 1.0
        if rest < 0.5:  # then the others' sum has more digits
            rest = _LEAST**2
            for other in range(len(chances)):
                rest += max(chances[other], _LEAST) if self.is_open[other] and other != arm else 0.0
        return max(chances[arm], _LEAST if self.explores else 0.0) * rest

    def _scale_above_floor(self, shares: Floats) -> None:
        """Shares below the floor are raised to it, and the others shrink in proportion."""
        scale, raised = 1e300, -1
        while True:
            free, low = 0.0, 0
            for arm in range(len(shares)):
                if self.is_open[arm] and scale * shares[arm] < self.floor:
                    low += 1
                else:
                    free += shares[arm]
            if low <= raised or free == 0:
                break
            scale, raised = (1 - low * self.floor) / free, low
        for arm in range(len(shares)):
            shares[arm] = max(scale * shares[arm], self.floor) if self.is_open[arm] else 0.0


class _Progress(State):
    pulls: int
    is_current: bool  # whether the shares are
    arms_open: int  # when they were worked out


@compiled
class Allocation(NamedTuple):
    posterior: Posterior
    best_arm: BestArmChances
    rule: Shares
    burn_in: int
    shares: Floats
    progress: _Progress

    def select(self, rng: Stream) -> int:
        self.refresh(rng)
        self.progress.pulls += 1
        return rng.choice(self.shares)

    def refresh(self, rng: Stream) -> None:
        arms_open, progress = 0, self.progress
        for is_open in self.rule.is_open:
            arms_open += is_open
        if (
            not progress.is_current
            or arms_open != progress.arms_open
            or progress.pulls == self.burn_in
        ):
            self._work_out(self.shares, self.best_arm, rng)
            progress.is_current, progress.arms_open = True, arms_open

    @out_of_line
    def _work_out(self, shares: Floats, best_arm: BestArmChances, rng: Stream) -> None:
        self.rule.fill(shares, best_arm, self.progress.pulls < self.burn_in, rng)

    def probabilities(self, chances: Chances) -> bool:
        self._work_out(chances.by_arm, chances.best_arm, chances.rng)
        return True

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.progress.is_current = False


class _Wave(State):
    left: int  # pulls
    next_size: int


@compiled
@forwarding
class ExactSplit(NamedTuple):
    """Each arm gets the whole part of its share of a wave, and one more pull with the chance of
    the fraction that is left. The pulls are made in random order."""

    allocation: Allocation
    batch: int
    quotas: Ints
    wave: _Wave

    def select(self, rng: Stream) -> int:
        if self.wave.left == 0:
            self._deal(rng)
        arm = from_urn(self.quotas, self.wave.left, rng)
        self.quotas[arm] -= 1
        self.wave.left -= 1
        self.allocation.progress.pulls += 1
        return arm

    @out_of_line
    def _deal(self, rng: Stream) -> None:
        self.allocation.refresh(rng)
        size, reach, dealt = self.wave.next_size, rng.random(), 0
        for arm in range(len(self.quotas)):
            reach += size * self.allocation.shares[arm]
            end = size if arm == len(self.quotas) - 1 else min(int(reach), size)
            self.quotas[arm], dealt = end - dealt, end
        self.wave.left, self.wave.next_size = size, self.batch

    def probabilities(self, chances: Chances) -> bool:
        if self.wave.left == 0:
            return self.allocation.probabilities(chances)
        for arm in range(len(self.quotas)):
            chances.by_arm[arm] = self.quotas[arm] / self.wave.left
        return True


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

    needs_chances: ClassVar[bool] = True
    can_drop_arms: ClassVar[bool] = True

    def path_matters(self) -> str:
        return (
            "keeps count of the pulls that it has assigned"
            if self.burn_in or self.split == "exact"
            else ""
        )

    def check_problem(self, problem: Problem) -> None:
        if self.floor * problem.arms > 1 + 1e-12:
            arms = problem.arms
            raise mistake(
                f"{arms} arms cannot each have {self.floor:g}; make it 1/{arms} at most", "floor"
            )

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        power = 0.0 if self.rule == "equal" else self.power
        rule = Shares(open_arms(posterior), self.rule == "exploration", power, self.floor)
        first = self.first_pulls(problem) * problem.arms
        progress, shares = _Progress.create(pulls=first), np.zeros(problem.arms)
        agent = Allocation(posterior, best_arm_of(posterior), rule, self.burn_in, shares, progress)
        if self.split == "random":
            return agent
        wave = _Wave.create(next_size=problem.batch - first % problem.batch)
        return cast(Agent, ExactSplit(agent, problem.batch, np.zeros(problem.arms, np.int64), wave))
