"""An environment whose arms are worth something other than their means."""

from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, Protocol, cast

import numpy as np
from pydantic import Field

from bandit_sim.base import features as known
from bandit_sim.base import limits
from bandit_sim.base.abilities import Ability, refuse_clashes
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.digest import digest
from bandit_sim.base.settings import (
    ArmCount,
    ByArm,
    Choice,
    Fraction,
    Positive,
    Settings,
    Text,
    Whole,
    mistake,
)
from bandit_sim.engine.arena import constant, copy_parts
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.hooks import hook, hooks_of
from bandit_sim.engine.protocols import Environment, Watches, watches_of
from bandit_sim.engine.slots import StepShape
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import (
    Bandit,
    EnvironmentSettings,
    GapBound,
    Gaps,
    Redrawable,
    RegretBounds,
    any_gap,
)
from bandit_sim.environments.roster import Roster
from bandit_sim.environments.season import Season
from bandit_sim.environments.slotted import Slotted
from bandit_sim.posteriors.rewards import Rewards
from bandit_sim.posteriors.worth import Worth, lower_tail_mean


class Merit(Protocol):
    def merit(self, arm: int) -> float:
        """The arm's worth, signed so that more is better."""


@compiled
class ByMean(NamedTuple):
    means: Floats
    factors: Floats

    def merit(self, arm: int) -> float:
        return self.factors[arm] * self.means[arm]


@compiled
class ByCvar(NamedTuple):
    table: Floats  # the environment's probabilities
    worst_first: Ints  # its outcomes
    merits: Floats  # of the outcomes, in that order
    share: float
    weights: Floats

    def merit(self, arm: int) -> float:
        for place in range(len(self.weights)):
            self.weights[place] = self.table[arm, self.worst_first[place]]
        return lower_tail_mean(self.merits, self.weights, self.share)


@hook
class Valued(NamedTuple):
    environment: Redrawable
    means: Floats
    merit_of: Merit
    gaps: Gaps  # of the merits
    prices: Floats

    def watches(self) -> Watches:
        return {"merits": self.gaps.means} | watches_of(self.environment)

    def start(self, rng: Stream) -> None:
        self.environment.start(rng)
        self.refresh()

    def redraw(self, arm: int, rng: Stream) -> None:
        self.environment.redraw(arm, rng)
        self.refresh()

    def hooks(self) -> list[Any]:
        inner = hooks_of(self.environment)
        return [*inner, self] if inner else []

    def between_steps(self, steps: int, rng: Stream) -> None:
        self.refresh()

    def refresh(self) -> None:
        for arm in range(len(self.means)):
            self.gaps.means[arm] = self.merit_of.merit(arm)
        self.gaps.refresh()

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        return self.prices[arm] * self.environment.pull(arm, rng)


class WorthSettings(Settings):
    best: Choice[Literal["highest", "lowest"]] = "highest"
    """`lowest` is for deaths, churn and costs. Priors, rates and plots stay in your own terms."""
    prices: ByArm[Positive] | None = None
    """For rewards of 0 or 1: what a success pays. An arm is worth its rate times its price."""
    cvar: Fraction | None = Field(None, ge=1e-6)
    """For listed values: an arm is worth the mean of this share of its rewards, the worst."""

    def worth(self, rewards: Rewards, arms: int, prices: Floats | None = None) -> Worth:
        """`prices` are those that a table gave."""
        if prices is not None and self.prices:
            raise mistake("give `price` or `prices`, not both", "prices")
        listed = tuple(self.prices or ([] if prices is None else prices.tolist()))
        worth = Worth(self.best == "lowest", listed, self.cvar or 0.0)
        refuse_clashes(
            [*worth.features, rewards.feature(getattr(self, "type", ""))], ["prices", "cvar"]
        )
        if listed and len(listed) != arms:
            raise mistake(f"has {len(listed)} prices for {arms} arms; give one each", "prices")
        return worth


class ValuedSettings(WorthSettings, EnvironmentSettings):
    """The settings of an environment whose arms may have any worth."""

    names: Annotated[list[Text], Field(min_length=1, max_length=limits.ARMS)] | None = None
    """Of the arms."""
    arrives: ByArm[Whole] | None = None
    """For each arm, the step after which it is there; 0 for one that is there from the start."""
    leaves: ByArm[Whole | None] | None = None
    """For each arm, the last step at which it is there; `null` for one that stays."""
    season: Season | None = None
    """For Bernoulli arms: a pattern over time, as in {odds: [1, 1.3], length: 1000}."""
    slots: ArmCount = 1
    """Play a list of this many different arms at each step. Regret is against the best list."""
    cascade: bool = False
    """Meet a list's arms in order, up to the first success, which is the step's reward."""

    @property
    def probability_of_turnover(self) -> float:
        return 0.0

    def plain(self) -> Bandit:
        """The bandit whose best arm has the highest mean. Its `worth` may hold a table's prices,
        and its `key` is a digest of any data."""
        raise NotImplementedError

    def key_settings(self, bandit: Bandit) -> dict[str, Any]:
        """Give the settings that decide the numbers, for a job's key."""
        return self.model_dump(mode="json", exclude={"names", "arms"}, exclude_defaults=True)

    def build(self) -> Bandit:
        bandit = self._as_simulated(self.plain())
        bandit = self.season.applied_to(bandit) if self.season else bandit
        bandit = self._with_slots(self._with_roster(self._with_worth(bandit)))
        bandit = replace(bandit, key=digest(self.key_settings(bandit), bandit.arms, bandit.key))
        if self.names is None:
            return bandit
        if len(self.names) != bandit.arms or len(set(self.names)) < bandit.arms or bandit.sizes:
            raise mistake(f"give each of the {bandit.arms} arms a name of its own", "names")
        return replace(bandit, labels=tuple(self.names))

    def _with_slots(self, bandit: Bandit) -> Bandit:
        if self.cascade and "slots" not in self.model_fields_set:
            raise mistake("needs a list of arms; add its length, as in `slots: 3`", "cascade")
        if self.slots == 1:
            return bandit
        if self.slots > (arms := min(one.arms for one in (bandit, *bandit.sizes))):
            whose = "the smallest test has" if bandit.sizes else "there are"
            problem = f"a list of {self.slots:,} needs as many arms, but {whose} {arms:,}; lower it"
            raise mistake(problem, "slots")
        step = StepShape(self.slots, self.cascade)
        bound = bandit.bounds.gap
        return replace(
            bandit.using({known.SLOTS: True, known.CASCADE: self.cascade}),
            environment=Slotted.create(bandit.environment, step),
            step=step,
            sizes=tuple(map(self._with_slots, bandit.sizes)),
            bounds=RegretBounds(bound and replace(bound, gap=self.slots * bound.gap)),
        )

    def _with_roster(self, bandit: Bandit) -> Bandit:
        arrives, leaves = self.arrives or [0] * bandit.arms, self.leaves or [None] * bandit.arms
        for key, steps in (("arrives", arrives), ("leaves", leaves)):
            if len(steps) != bandit.arms or (bandit.sizes and getattr(self, key)):
                raise mistake(f"give each of the {bandit.arms} arms a step, in every run", key)
        for arm, (start, end) in enumerate(zip(arrives, leaves, strict=True)):
            if end is not None and end <= start:
                problem = f"this arm would leave at step {end:,}, before its first, {start + 1:,}"
                raise mistake(f"{problem}; give a later step, or `null` if it stays", "leaves", arm)
        has_schedule, turnover = any(arrives) or any(leaves), self.probability_of_turnover
        if not (has_schedule or turnover):
            return bandit
        bound = any_gap(bandit.rewards.paid(bandit.worth)) if turnover else None
        return replace(
            bandit.using({known.TURNOVER: turnover, known.SCHEDULE: has_schedule}),
            environment=Roster.create(bandit.environment, arrives, leaves, turnover),
            bounds=RegretBounds(bound or bandit.bounds.gap),
        )

    def _as_simulated(self, bandit: Bandit) -> Bandit:
        sizes = tuple(map(self._as_simulated, bandit.sizes))
        abilities = {*bandit.abilities, Ability.SIMULATED}
        return replace(bandit, sizes=sizes, type=self.type, abilities=abilities)

    def _with_worth(self, bandit: Bandit) -> Bandit:
        bandit = replace(bandit, sizes=tuple(map(self._with_worth, bandit.sizes)))
        prices = np.array(bandit.worth.prices) if bandit.worth.prices else None
        worth = self.worth(bandit.rewards, bandit.arms, prices)
        if worth == Worth():
            return bandit
        environment = _valued(bandit, worth)
        bound = _gap_bound(bandit, environment, worth)
        return replace(bandit, environment=environment, worth=worth, bounds=RegretBounds(bound))


def _valued(bandit: Bandit, worth: Worth) -> Environment:
    inner, values = bandit.environment, worth.sign * np.array(bandit.rewards.family.values)
    prices = worth.price_by_arm(bandit.arms)
    merit_of: Merit = ByMean(inner.means, constant(worth.sign * prices))
    if worth.cvar:
        order, table = constant(np.argsort(values)), inner.probabilities.table  # type: ignore[attr-defined]
        merit_of = ByCvar(table, order, constant(values[order]), worth.cvar, np.zeros(len(order)))
    rounding = 1e-14 * prices.max() * np.abs(values).max()
    gaps = Gaps.create(bandit.arms, rounding)
    return Valued(cast(Redrawable, inner), inner.means, merit_of, gaps, prices)


def _gap_bound(bandit: Bandit, environment: Environment, worth: Worth) -> GapBound | None:
    if worth.is_mean:
        return bandit.bounds.gap
    if bandit.drawn or hooks_of(environment):
        return any_gap(bandit.rewards.paid(worth))
    started = copy_parts(environment)
    started.start(Stream.seeded())
    return GapBound(gap=max(map(started.gap, range(bandit.arms))))
