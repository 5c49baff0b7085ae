"""What environments share: their settings, and the gaps between their arms."""

import math
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.combinations.abilities import Ability, Feature, OfArms
from bandit_sim.combinations.features import (
    CASCADE,
    CHANGING,
    DENOISED,
    SCHEDULE,
    SLOTS,
    TURNOVER,
    WARM_START,
)
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Environment
from bandit_sim.engine.streams import first_uniforms
from bandit_sim.inputs.settings import Settings
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.forms import model_of
from bandit_sim.posteriors.rewards import Earlier, Rewards
from bandit_sim.posteriors.worth import Worth
from bandit_sim.storage.manifest import LOWEST_REGRET, GapBound, Objective


@dataclass(frozen=True)
class Bandit:
    """An environment with its files read, ready to be copied into any run on any machine."""

    environment: Environment
    rewards: Rewards
    redrawn: bool = False  # whether each run has its own means
    labels: tuple[str, ...] = ()
    lai_robbins: float | None = None  # C in the asymptotic lower bound C ln t on regret
    tells_gaps: bool = True  # if not, `gap` means nothing, and no measure reads it
    objective: Objective = LOWEST_REGRET
    gap_bound: GapBound | None = None
    tests: int | None = None  # how many real ones the runs are drawn from
    worth: Worth = Worth()  # noqa: RUF009  (it is frozen)
    caution: str = ""  # why a replay may fall short
    prior: Any = None  # that the arms are drawn from, as a config gives it
    is_denoised: bool = False  # whether they are drawn from that prior given a table
    counts: Floats | None = None  # of that table, by arm and outcome, unless it is grouped
    earlier: Earlier | None = None  # the rewards that agents and rules begin with
    read: str = ""  # a line on what was read from a table, and what was left out
    truth: str = ""  # a sentence on what is taken to be true of a table
    arms_look_alike: bool = False  # whether its table cannot tell them apart
    sizes: tuple["Bandit", ...] = ()  # if tests differ in size, a bandit for each that a run may be
    has_turnover: bool = False
    has_schedule: bool = False  # whether some arm arrives late, or leaves
    first_empty_step: int | None = None  # at which that leaves no arm
    key: str = ""  # a digest of its settings, its data and any plug-in's code
    type: str = ""  # of its environment
    slots: int = 1  # arms a step
    is_cascade: bool = False
    abilities: Set[Ability] = frozenset()
    needs: tuple[Ability, ...] = ()

    @property
    def features(self) -> list[Feature]:
        own = Feature(f"this `{self.type}`", (OfArms,), self.abilities, self.needs)
        in_use = {
            DENOISED: self.is_denoised,
            CHANGING: hasattr(self.environment, "advance") and not self.has_newcomers,
            TURNOVER: self.has_turnover,
            SCHEDULE: self.has_schedule,
            SLOTS: self.slots > 1,
            CASCADE: self.is_cascade,
            WARM_START: self.earlier is not None,
        }
        return [own, self.rewards.feature(self.type), *filter(in_use.get, in_use)]

    @property
    def has_newcomers(self) -> bool:
        """Whether arms may come and go."""
        return self.has_turnover or self.has_schedule

    @property
    def is_ranked(self) -> bool:
        """Whether arms are reported by rank, since an arm's number means nothing across runs."""
        return self.redrawn and self.counts is None

    @property
    def arms(self) -> int:
        return len(self.environment.means)

    @cached_property
    def true_model(self) -> Model | None:
        """The prior that the arms are drawn from, if they are."""
        return None if self.prior is None else model_of(self.prior, self.rewards.family, self.arms)

    @cached_property
    def drawn_model(self) -> Model | None:
        """The same, but updated by any table's counts. It is None if the means are fixed."""
        if self.true_model is None or not self.redrawn:
            return None
        return self.true_model if self.counts is None else self.true_model.after(self.counts)

    def draw_sizes(self, seed: int, runs: Ints) -> Ints:
        """Draw a place among the `sizes` for each run, in proportion to their tests."""
        ends = np.cumsum([one.tests or 0 for one in self.sizes])
        return np.searchsorted(ends, first_uniforms(seed, runs) * ends[-1], "right")


def listed_gaps(means: Floats) -> GapBound:
    """Bound the gaps, given rows of means of which any may hold at a step."""
    return GapBound(gap=np.ptp(means, axis=-1).max())


def any_gap(rewards: Rewards) -> GapBound | None:
    if not rewards.bounded:
        return None
    return GapBound(gap=rewards.high - rewards.low)


def drawn_gaps(prior: Marginals) -> GapBound:
    """Bound the gaps of all but one run in a billion. The prior's own range may be far wider than
    any draw, or endless."""
    tail = 1e-9 / (2 * prior.a.size)
    a, b = np.unique([prior.a.ravel(), prior.b.ravel()], axis=1)
    distinct = prior._replace(a=a, b=b)
    gap = distinct.quantile(1 - tail).max() - distinct.quantile(tail).min()
    return GapBound(gap=gap)


class EnvironmentSettings(Settings):
    type: str

    def build(self) -> Bandit:
        raise NotImplementedError


@compiled
class Gaps(NamedTuple):
    """Gaps from means. A gap within `rounding` of zero is a tie."""

    means: Floats
    by_arm: Floats
    rounding: float = 0.0

    @classmethod
    def create(cls, arms: int, rounding: float = 0.0) -> "Gaps":
        return cls(np.zeros(arms), np.zeros(arms), rounding)

    def refresh(self) -> None:
        """Call after any change to the means."""
        best = -math.inf
        for mean in self.means:
            best = max(best, mean)
        for arm in range(len(self.means)):
            gap = best - self.means[arm]
            self.by_arm[arm] = gap if gap > self.rounding else 0.0
