"""Rewards from a fixed list of values, such as ratings."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.base import limits
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.base.document import Mistake
from bandit_sim.base.settings import ByArm, Listed, Mistakes, Probability, Real, mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches, watches_of
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, Drawn, Gaps, RegretBounds, any_gap, listed_gaps
from bandit_sim.environments.drawn import (
    FixedProbabilities,
    RedrawableSettings,
    TrueProbabilities,
)
from bandit_sim.posteriors.rewards import Rewards

OF_RATINGS = frozenset({Ability.STEADY_RATES})  # the abilities


@compiled
class Categorical(NamedTuple):
    means: Floats
    gaps: Gaps
    probabilities: TrueProbabilities
    values: Floats

    @classmethod
    def create(cls, probabilities: TrueProbabilities, values: Sequence[float]) -> "Categorical":
        gaps = Gaps.create(len(probabilities.table), rounding=1e-14 * max(map(abs, values)))
        return cls(gaps.means, gaps, probabilities, constant(np.array(values, float)))

    def watches(self) -> Watches:
        return watches_of(self.probabilities)

    def start(self, rng: Stream) -> None:
        self.probabilities.draw(rng)
        for arm in range(len(self.means)):
            self._work_out_mean(arm)
        self.gaps.refresh()

    def redraw(self, arm: int, rng: Stream) -> None:
        self.probabilities.redraw(arm, rng)  # type: ignore[attr-defined]
        self._work_out_mean(arm)
        self.gaps.refresh()

    def _work_out_mean(self, arm: int) -> None:
        self.means[arm] = 0
        for outcome in range(len(self.values)):
            self.means[arm] += self.probabilities.table[arm, outcome] * self.values[outcome]

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        return self.values[rng.choice(self.probabilities.table[arm])]


def check_values(values: Sequence[float], key: str) -> None:
    if max(values) - min(values) < 1 / limits.MAGNITUDE:
        raise mistake("the values must not all be equal", key)


class CategoricalSettings(RedrawableSettings):
    """Each arm pays one of the `values`, with its own probabilities."""

    values: Annotated[list[Real], Field(min_length=2, max_length=limits.OUTCOMES)]
    """The possible rewards."""
    probabilities: ByArm[Listed[Probability]] | None = None
    """A row an arm, in the order of `values`."""

    def check(self) -> None:
        self.check_listed("probabilities")
        check_values(self.values, "values")
        if (self.arms or 0) * len(self.values) > 10 * limits.ARMS:
            raise mistake(f"arms times values may be {10 * limits.ARMS:,} at most", "arms")
        found: list[Mistake] = []
        for arm, row in enumerate(self.probabilities or []):
            if len(row) != len(self.values):
                problem = f"has {len(row)} probabilities for {len(self.values)} values"
                found.append((("probabilities", arm), f"{problem}; give one each"))
            elif abs(sum(row) - 1) > 1e-6:
                problem = f"sums to {sum(row):.7g}; make it 1 (a third may be written 1/3)"
                found.append((("probabilities", arm), problem))
        if found:
            raise Mistakes(found)

    def plain(self) -> Bandit:
        rewards = Rewards.among(self.values)
        if self.probabilities is None:
            environment = Categorical.create(self.drawn(rewards.family), self.values)
            return Bandit(
                environment, rewards, RegretBounds(any_gap(rewards)), Drawn(), abilities=OF_RATINGS
            )
        table = np.array(self.probabilities)
        fixed = FixedProbabilities(constant(table / table.sum(axis=1, keepdims=True)))
        environment = Categorical.create(fixed, self.values)
        bounds = RegretBounds(listed_gaps(fixed.table @ self.values))
        return Bandit(environment, rewards, bounds, abilities=OF_RATINGS)
