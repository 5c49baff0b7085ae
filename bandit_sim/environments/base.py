"""What environments share: their settings, and the gaps between their arms."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from bandit_sim.base.abilities import Ability, Feature, can, in_use
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.limits import NEVER
from bandit_sim.base.settings import Settings
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Environment
from bandit_sim.engine.slots import StepShape
from bandit_sim.engine.streams import Stream, first_uniforms
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.forms import model_of
from bandit_sim.posteriors.rewards import Earlier, Rewards
from bandit_sim.posteriors.worth import Worth


@dataclass(frozen=True)
class GapBound:
    """The most that one step can cost, which a verdict needs in order to rule out rare runs."""

    gap: float
    basis: str = ""  # where it comes from, if it is a guess


class RegretBounds(NamedTuple):
    """What is known of regret in advance."""

    gap: GapBound | None = None
    lai_robbins: float | None = None  # C in the asymptotic lower bound C ln t


class Drawn(NamedTuple):
    """How each run draws its true means."""

    prior: Any = None  # as a config gives it, if one could
    counts: Floats | None = None  # by arm and outcome, of an ungrouped table that updates the prior
    tests: int | None = None  # how many real ones the runs are drawn from


class Waste(NamedTuple):
    """How a rare event makes a replay throw away most of its log."""

    least_propensity: float
    line: int
    steps: float  # that are left
    events: int


class TableFacts(NamedTuple):
    """What a reader should know of the table or the log behind an environment."""

    account: str  # the reader's line on what it read, and what it left out
    truth: Literal["observed", "stated prior", "learnt prior", "resampled"] | None = None
    noise_share: float = math.nan  # of the variance between the arms of a test
    arms_look_alike: bool = False  # whether the table cannot tell them apart
    prior_strength: float = math.nan  # if it is learnt
    waste: Waste | None = None


@dataclass(frozen=True)
class Bandit:
    """An environment with its files read, ready to be copied into any run on any machine."""

    environment: Environment
    rewards: Rewards
    bounds: RegretBounds = RegretBounds()  # noqa: RUF009  (these defaults are frozen)
    drawn: Drawn | None = None  # if each run has its own means
    worth: Worth = Worth()  # noqa: RUF009
    step: StepShape = StepShape()  # noqa: RUF009
    season_length: int = NEVER
    labels: tuple[str, ...] = ()
    table: TableFacts | None = None
    earlier: Earlier | None = None  # the rewards that agents and rules begin with
    sizes: tuple["Bandit", ...] = ()  # if tests differ in size, a bandit for each that a run may be
    type: str = ""
    abilities: Set[Ability] = frozenset()  # of that type
    settings: tuple[Feature, ...] = ()  # that are in use
    key: str = ""  # a digest of its settings, its data and any plug-in's code

    @property
    def features(self) -> list[Feature]:
        own = Feature.of_part(f"this `{self.type}`", "environment", self.abilities)
        return [own, self.rewards.feature(self.type), *self.settings]

    def using(self, flags: Mapping[Feature, object]) -> "Bandit":
        """Give this bandit with those of these settings that are in use."""
        return replace(self, settings=(*self.settings, *in_use(flags)))

    @property
    def arms(self) -> int:
        return len(self.environment.means)

    @property
    def tells_gaps(self) -> bool:
        """If it does not, `gap` means nothing, and no measure reads it."""
        return Ability.SIMULATED in self.abilities

    @property
    def has_newcomers(self) -> bool:
        """Whether arms may come and go."""
        return not can(self.settings, Ability.SAME_ARMS)

    @property
    def is_ranked(self) -> bool:
        """Whether arms are reported by rank, since an arm's number means nothing across runs."""
        return self.drawn is not None and self.drawn.counts is None

    @property
    def prior(self) -> Any:
        return self.drawn.prior if self.drawn else None

    @property
    def tests(self) -> int | None:
        return self.drawn.tests if self.drawn else None

    @cached_property
    def true_model(self) -> Model | None:
        """The prior that the arms are drawn from, if they are."""
        return None if self.prior is None else model_of(self.prior, self.rewards.family, self.arms)

    @cached_property
    def drawn_model(self) -> Model | None:
        """The distribution of the true means: their prior, updated by any table's counts."""
        if self.true_model and self.drawn and self.drawn.counts is not None:
            return self.true_model.after(self.drawn.counts)
        return self.true_model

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


class Redrawable(Environment, Protocol):
    """An environment that allows `turnover`."""

    def redraw(self, arm: int, rng: Stream) -> None:
        """Replace one arm by a fresh draw."""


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
