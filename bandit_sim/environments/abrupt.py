"""Bernoulli arms whose means jump at given steps."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.settings import ByArm, Count, OneOrMore, Probability, mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.hooks import hook
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, Gaps, RegretBounds, listed_gaps
from bandit_sim.environments.valued import ValuedSettings
from bandit_sim.posteriors.rewards import BINARY


class _Now(State):
    period: int


@hook
class Abrupt(NamedTuple):
    means: Floats
    gaps: Gaps
    periods: Floats  # [period, arm]
    last_steps: Ints  # of each period; the final one has none
    now: _Now

    def start(self, rng: Stream) -> None:
        for arm in range(len(self.means)):
            self.means[arm] = self.periods[self.now.period, arm]
        self.gaps.refresh()

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        return rng.bernoulli(self.means[arm])

    def hooks(self) -> list[Any]:
        return [self]

    def between_steps(self, steps: int, rng: Stream) -> None:
        if steps == self.last_steps[self.now.period]:
            self.now.period += 1
            self.start(rng)


class AbruptSettings(ValuedSettings):
    """Bernoulli arms whose means jump. Regret is against the best arm of the moment."""

    means: Annotated[list[ByArm[Probability]], Field(min_length=2)]
    """A row of means for each period."""
    changes: OneOrMore[Count]
    """The steps after which the next row applies."""

    def check(self) -> None:
        if len({len(row) for row in self.means}) > 1:
            raise mistake("every row needs the same number of arms", "means")
        if len(self.changes) != len(self.means) - 1 or self.changes != sorted(set(self.changes)):
            raise mistake(f"give {len(self.means) - 1} increasing steps, one a change", "changes")

    def plain(self) -> Bandit:
        gaps = Gaps.create(len(self.means[0]))
        periods = constant(np.array(self.means))
        last_steps = constant(np.array([*self.changes, -1]))
        bounds = RegretBounds(listed_gaps(periods))
        environment = Abrupt(gaps.means, gaps, periods, last_steps, _Now.create())
        bandit = Bandit(environment, BINARY, bounds, abilities={Ability.BERNOULLI})
        return bandit.using({known.CHANGING: np.ptp(periods, axis=0).any()})
