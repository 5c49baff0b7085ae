"""Non-parametric Thompson sampling (Riou and Honda, 2020)."""

from collections.abc import Set
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np

from bandit_sim.agents.base import ANY_MEMORY, RANKS, AgentSettings, Shortcut
from bandit_sim.agents.lazy.nonparametric import LazyNonparametric
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.settings import Choice
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.state import LAST_ARM, STEPS, Saved, State
from bandit_sim.engine.streams import Stream


class _InUse(State):
    atoms: Annotated[int, Saved("atoms", high=STEPS)]


@agent_part
class Nonparametric(NamedTuple):
    """Equal rewards of an arm are one atom, whose weight is a Gamma: the sum of their flat ones."""

    slots: Slots
    owners: Annotated[Ints, Saved("atom_arms", high=LAST_ARM)]
    shortfalls: Annotated[Floats, Saved("atom_shortfalls")]  # below the upper bound
    repeats: Annotated[Floats, Saved("atom_repeats", high=STEPS)]
    in_use: _InUse
    high: float
    totals: Floats  # by arm
    weights: Floats

    def select(self, rng: Stream) -> int:
        for arm in range(len(self.totals)):
            self.totals[arm], self.weights[arm] = 0.0, rng.exponential()  # the upper bound's
        for atom in range(self.in_use.atoms):
            arm, repeats = self.owners[atom], self.repeats[atom]
            weight = rng.exponential() if repeats == 1 else rng.gamma(repeats)
            self.totals[arm] += weight * self.shortfalls[atom]
            self.weights[arm] += weight
        for arm in range(len(self.totals)):
            self.totals[arm] /= -self.weights[arm]
        return self.slots.fill_with_highest(self.totals, rng)

    def add(self, arm: int, reward: float, times: float) -> None:
        atom, shortfall = 0, self.high - reward
        while atom < self.in_use.atoms:
            if self.shortfalls[atom] == shortfall and self.owners[atom] == arm:
                break
            atom += 1
        self.owners[atom], self.shortfalls[atom] = arm, shortfall
        self.repeats[atom] += times
        self.in_use.atoms = max(self.in_use.atoms, atom + 1)

    def renew(self, arm: int) -> None:
        for atom in range(self.in_use.atoms - 1, -1, -1):
            if self.owners[atom] == arm:
                last = self.in_use.atoms = self.in_use.atoms - 1
                self.owners[atom], self.shortfalls[atom] = self.owners[last], self.shortfalls[last]
                self.repeats[atom] = self.repeats[last]
                self.repeats[last] = 0.0

    def after_loading(self, steps: int) -> None:
        if self.in_use.atoms > len(self.repeats) or self.repeats[self.in_use.atoms :].any():
            raise ValueError("`atoms` is not the number in use")


class NonparametricSettings(AgentSettings):
    """Averages each arm's rewards, and one at the upper bound, with flat Dirichlet weights."""

    sampler: Choice[Literal["lazy", "direct"]] = "lazy"
    """On continuous rewards, `lazy` seldom weighs those of the most pulled arm. The distribution is
    the same."""

    abilities: ClassVar[Set[Ability]] = {Ability.OPEN_ARMS, Ability.COUNTS, *ANY_MEMORY, *RANKS}
    needs: ClassVar[tuple[Ability, ...]] = (Ability.BOUNDED,)
    own_shortcut: ClassVar[Shortcut] = Shortcut("lazy draws", (Ability.ONE_ARM_A_STEP,), None)

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        return {known.DIRECT: self.sampler == "direct", known.FEW_VALUES: problem.rewards.on_grid}

    def plans_for_horizon(self, problem: Problem) -> bool:
        return not problem.rewards.on_grid

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        if kit.takes_shortcut:
            return LazyNonparametric.create(
                problem.arms, problem.horizon, float(problem.rewards.high)
            )
        atoms, arms = most_atoms(problem), problem.arms
        return Nonparametric(
            slots=kit.slots,
            owners=np.zeros(atoms, np.int64),
            shortfalls=np.zeros(atoms),
            repeats=np.zeros(atoms),
            in_use=_InUse.create(),
            high=float(problem.rewards.high),
            totals=np.zeros(arms),
            weights=np.zeros(arms),
        )


def most_atoms(problem: Problem) -> int:
    distinct = problem.arms * len(problem.rewards.family.values)
    rewards = problem.most_pulls + (
        np.count_nonzero(problem.earlier.counts) if problem.earlier else 0
    )
    return int(min(distinct, rewards) if problem.rewards.on_grid else rewards)
