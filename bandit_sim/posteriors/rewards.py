"""What an agent may know about an environment's rewards."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bandit_sim.base import limits
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import mistake
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.beta import BetaFamily
from bandit_sim.posteriors.families.dirichlet import DirichletFamily
from bandit_sim.posteriors.families.normal import NormalFamily
from bandit_sim.posteriors.worth import Worth


class Earlier(NamedTuple):
    """The rewards that a warm start begins with."""

    counts: Floats  # by arm and value
    values: Floats


@dataclass(frozen=True)
class Rewards:
    family: Family  # of the posterior that suits them
    low: float = 0.0
    high: float = 1.0
    on_grid: bool = True  # whether every reward is one of the family's values

    @classmethod
    def among(cls, values: Any, columns: Any = ()) -> "Rewards":
        return cls(DirichletFamily(tuple(values), tuple(columns)), min(values), max(values))

    @classmethod
    def stated(cls, values: Any, bounds: Any, sd: float | None) -> "Rewards":
        """Read what a user states, in just one of these ways."""
        if values is not None and bounds is None and sd is None and len(set(values)) > 1:
            return BINARY if list(values) == [0, 1] else cls.among([*map(float, values)])
        if bounds is not None and values is None and sd is None and bounds[0] < bounds[1]:
            return cls(BetaFamily(), float(bounds[0]), float(bounds[1]), on_grid=False)
        if sd is not None and values is None and bounds is None and sd > 0:
            return cls(NormalFamily(noise=float(sd)), -math.inf, math.inf, on_grid=False)
        raise mistake("say what is paid with one of values=[0, 1], bounds=(0, 1) and sd=1")

    @classmethod
    def of_sample(cls, rewards: Floats, weights: Floats | None = None) -> "Rewards":
        """Take a sample as binary; or as ratings on a short, even scale; or else as Normal."""
        values = np.sort(pd.unique(rewards))
        if np.isin(values, (0, 1)).all():
            return BINARY
        if values[-1] - values[0] < 1 / limits.MAGNITUDE:
            raise mistake("every event has the same reward, so there is nothing to learn", "reward")
        steps = (values - values[0]) / np.diff(values).min()
        if steps[-1] < limits.RATINGS - 0.5 and np.allclose(steps, steps.round(), atol=0.05):
            return cls.among(values.tolist())
        mean = np.average(rewards, weights=weights)
        family = NormalFamily(noise=math.sqrt(np.average((rewards - mean) ** 2, weights=weights)))
        return cls(family, float(values[0]), float(values[-1]), on_grid=False)

    def paid(self, worth: Worth) -> "Rewards":
        """With prices, a success pays more than 1."""
        return Rewards(self.family, 0.0, max(worth.prices)) if worth.prices else self

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    def feature(self, source: str = "") -> Feature:
        """`source` is the type of environment that pays them."""
        holds = {
            Ability.BOUNDED: self.bounded,
            Ability.BINARY: self == BINARY,
            Ability.LISTED: isinstance(self.family, DirichletFamily),
        }
        name = f"the rewards of this `{source}`" if source else "these rewards"
        return Feature.of_part(name, "rewards", {one for one in holds if holds[one]})


BINARY = Rewards(BetaFamily())
