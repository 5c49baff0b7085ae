"""Bernoulli arms whose odds all rise and fall together, as with the days of a week."""

from dataclasses import replace
from typing import Annotated, Any, NamedTuple, cast

import numpy as np
from pydantic import Field

from bandit_sim.base import features as known
from bandit_sim.base.abilities import refuse_clashes
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import ByArm, Count, Real, Settings
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import out_of_line
from bandit_sim.engine.hooks import hook, hooks_of
from bandit_sim.engine.protocols import Watches, watches_of
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, GapBound, Gaps, Redrawable, RegretBounds


class _Now(State):
    factor: float
    until: int  # the last step that has it


@hook
class Seasonal(NamedTuple):
    environment: Redrawable
    means: Floats
    gaps: Gaps
    factors: Floats
    length: int
    means_move: bool  # the inner ones
    now: _Now

    def watches(self) -> Watches:
        return watches_of(self.environment)

    def start(self, rng: Stream) -> None:
        self.environment.start(rng)
        self.now.factor, self.now.until = self.factors[0], self.length
        self.refresh()

    def redraw(self, arm: int, rng: Stream) -> None:
        self.environment.redraw(arm, rng)
        self.refresh()

    def hooks(self) -> list[Any]:
        return [*hooks_of(self.environment), self]

    def between_steps(self, steps: int, rng: Stream) -> None:
        if steps == self.now.until:
            self.now.factor = self.factors[steps // self.length % len(self.factors)]
            self.now.until += self.length
            self.refresh()
        elif self.means_move:
            self.refresh()

    @out_of_line
    def refresh(self) -> None:
        for arm in range(len(self.means)):
            rate = self.environment.means[arm]
            self.means[arm] = rate * self.now.factor / (rate * self.now.factor + (1 - rate))
        self.gaps.refresh()

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        """The inner arm pays, at the season's rate, since `drift` follows its own rewards."""
        inner = self.environment.means
        usual, inner[arm] = inner[arm], self.means[arm]
        reward = self.environment.pull(arm, rng)
        inner[arm] = usual
        return reward


class Season(Settings):
    """A pattern over time that all arms share, such as a week's. A trend is one that is too long to
    repeat."""

    odds: ByArm[Annotated[Real, Field(gt=0)]]
    """Factors that multiply every arm's odds of a success, each in turn, and then again."""
    length: Count
    """The steps that each factor lasts."""

    def applied_to(self, bandit: Bandit) -> Bandit:
        refuse_clashes([known.SEASON, *bandit.features], ["season"])
        if set(self.odds) == {1}:
            return bandit
        inner, gaps = cast(Redrawable, bandit.environment), Gaps.create(bandit.arms)
        factors, moves = constant(np.array(self.odds)), bool(hooks_of(inner))
        steepest = max(factors.max(), 1 / factors.min())  # slope of a rate in the usual one
        bound = bandit.bounds.gap
        return replace(
            bandit.using({known.SEASON: True}),
            environment=Seasonal(
                inner, gaps.means, gaps, factors, self.length, moves, _Now.create()
            ),
            bounds=RegretBounds(bound and GapBound(gap=min(steepest * bound.gap, 1.0))),
            sizes=tuple(map(self.applied_to, bandit.sizes)),
            season_length=self.length,
        )
