"""What all agents' settings share."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, cast

import numpy as np
from pydantic import Field

from bandit_sim import limits
from bandit_sim.arrays import Floats
from bandit_sim.combinations import features as known
from bandit_sim.combinations.abilities import Ability, Feature, OfAgent, OfChoice, OfMemory
from bandit_sim.combinations.decide import refuse_clashes
from bandit_sim.engine.open_arms import AllArms, Mask, OpenArms
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.slots import Lists, OneSlot, Slots
from bandit_sim.inputs.settings import (
    ArmCount,
    Choice,
    Count,
    Settings,
    Text,
    Whole,
    mistake,
    under,
)
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.beta import BetaFamily
from bandit_sim.posteriors.families.dirichlet import DirichletFamily
from bandit_sim.posteriors.families.normal import NormalFamily
from bandit_sim.posteriors.families.student import StudentFamily
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.forms import Prior, identity_of, model_of
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.rewards import Earlier, Rewards
from bandit_sim.posteriors.worth import Worth
from bandit_sim.stopping.settings import Stop

_DEFAULT_GRID = 11

# What most built-in agents can do. The first are those that keep no posterior.
BY_COUNTS: frozenset[Ability] = frozenset(
    {OfAgent.OPEN_ARMS, OfAgent.CHANCES, OfAgent.COUNTS, OfAgent.BATCHES, *OfMemory}
)
BY_POSTERIOR = BY_COUNTS | {OfAgent.BY_POSTERIOR}
RANKS = {OfChoice.RANKS}


class Shown(NamedTuple):
    """Where an agent leaves what it compared at a step, for a trace. Both are by arm."""

    draws: Floats
    scores: Floats


@dataclass(frozen=True)
class Problem:
    """All that an agent is told. The true means are not here."""

    arms: int
    in_play: int  # of those, at the start; fewer in a subsample
    horizon: int
    rewards: Rewards
    model: Model
    vacant: int = 0  # places of arms that were removed from a live agent
    batch: int = 1  # how many pulls are made between one delivery of rewards and the next
    is_masked: bool = False  # whether the agent will find some arms closed
    is_fast: bool = True  # whether to use fast paths, whose state is more than what was learnt
    is_in_bulk: bool = False  # whether pulls will come by `add`, many at a time
    is_lazy: bool = False  # whether the job's features allow lazy draws
    has_newcomers: bool = False  # whether it will be told to `renew` an arm
    earlier: Earlier | None = None  # the rewards that the model already holds
    list_size: int = 1  # arms a step
    is_cascade: bool = False
    is_traced: bool = False  # whether to show what it compares at each step
    mask: Mask | None = None  # the run's, which the builder fills in
    lists: Lists | None = None  # likewise, if a step has several arms
    shown: Shown | None = None  # and if it is traced

    @property
    def open_arms(self) -> OpenArms:
        if self.lists:
            return cast(OpenArms, self.lists)
        return self.mask if self.is_masked and self.mask else AllArms(self.arms)

    @property
    def slots(self) -> Slots:
        return self.lists or OneSlot(self.arms)

    @property
    def has_plain_choice(self) -> bool:
        """Whether a step takes one arm from them all, which some quick ways to choose rely on."""
        return not self.is_masked and self.list_size == 1

    @property
    def prices(self) -> Floats:
        """By arm: what a success pays."""
        return self.model.worth.price_by_arm(self.arms)

    @property
    def arms_counted(self) -> int:
        """The K of an agent's formula."""
        return self.in_play - self.vacant

    @property
    def most_pulls(self) -> int:
        return self.horizon * self.list_size

    def after(self, earlier: Earlier) -> "Problem":
        """Give the problem that begins with these rewards."""
        model = self.model.after(self.model.family.sums_of(*earlier))
        is_masked = self.is_masked or self.in_play < self.arms  # since the arms now differ
        return replace(self, model=model, earlier=earlier, is_masked=is_masked)

    @cached_property
    def as_played(self) -> "Problem":
        """A subsample that is not masked meets only its own arms, under new numbers."""
        return self if self.is_masked else replace(self, arms=self.in_play)

    @property
    def posterior_bounds(self) -> tuple[float, float]:
        """The least and the greatest reward that can reach the posterior."""
        bounds = float(self.rewards.low), float(self.rewards.high)
        if self.model.family.has_outcomes:
            return bounds if self.model.worth.prices else (0.0, 1.0)
        return self.model.worth.oriented(bounds, lambda ends: (-ends[1], -ends[0]))


class AgentSettings(Settings):
    type: str
    name: Text | None = None
    """What tables and plots call it. By default its type, with any settings that set it apart."""
    initial_pulls: Whole = 0
    """Pull every arm this many times first, in random order."""
    subsample: ArmCount | None = None
    """Play only this many of the arms, picked at random in each run."""
    stop: Stop | None = None
    """A stopping rule of its own, in place of the config's."""
    reference: bool | None = None
    """It only marks a level: it is shown, but never ranked. That is the default for an oracle."""

    abilities: ClassVar[Set[Ability]] = frozenset()
    needs: ClassVar[tuple[Ability, ...]] = ()
    keeps_posterior: ClassVar[bool] = False
    uses_best_arm: ClassVar[bool] = False  # whether its chances follow from those of being best
    is_compiled: ClassVar[bool] = True

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        """Make a fresh agent. One that keeps a posterior takes this one, and becomes its owner."""
        raise NotImplementedError

    def check_problem(self, problem: Problem) -> None:
        """Raise `Mistakes` if the problem's numbers are beyond this agent."""

    def plans_for_horizon(self, problem: Problem) -> bool:
        return False

    def differs_by_arm(self) -> bool:
        """Say whether its own settings treat some arms differently from others."""
        return False

    def follows_bayes_rule(self) -> bool:
        """Say whether it keeps the true posterior, so that a stopping rule may read that."""
        return self.keeps_posterior

    def has_streaks(self, problem: Problem) -> bool:
        """Say whether the agent that `build` makes has `streak_left` and `add_to_streak`."""
        return False

    def settings_in_use(self) -> dict[Feature, object]:
        """Give the features of this type's own settings, each with whether it is in use."""
        return {}

    def compares(self) -> str:
        """Name the point of each posterior by which it chooses, if there is one, for a trace."""
        return ""

    def identity(self, family: Family) -> dict[str, Any]:
        """Give the settings that decide the numbers, for a job's key. That has its rule apart."""
        apart = {"name", "reference", "stop"}
        return self.model_dump(mode="json", exclude=apart, exclude_defaults=True)

    def users_code(self, problem: Problem) -> str:
        """Give a digest of the user's code that decides how the agent behaves, if any does."""
        return ""

    def model(self, rewards: Rewards, arms: int, horizon: int) -> Model:
        """An agent that keeps no posterior gets the default, for a stopping rule to read."""
        return model_of("uniform", _family(rewards, None, None), arms)

    def first_pulls(self, problem: Problem) -> int:
        return max(self.initial_pulls, problem.model.first_pulls)

    def problem(
        self, arms: int, horizon: int, rewards: Rewards, worth: Worth, stop: Stop | None = None
    ) -> Problem:
        model = replace(self.model(rewards, arms, horizon), worth=worth)
        in_play = min(self.subsample or arms, arms)
        is_masked = in_play < arms and bool(stop or model.differs_by_arm or self.differs_by_arm())
        is_masked |= bool(stop and stop.drops_arms)
        return Problem(arms, in_play, horizon, rewards.paid(worth), model, is_masked=is_masked)

    def features(self, problem: Problem) -> Sequence[Feature]:
        """List all that this agent brings to a job."""
        abilities = {*self.abilities, *([OfAgent.STREAKS] if self.has_streaks(problem) else [])}
        family, natural = problem.model.family, problem.rewards.family
        in_use = self.settings_in_use() | {
            known.OTHER_FAMILY: family.has_outcomes and family != natural,
            known.INITIAL_PULLS: self.first_pulls(problem),
            known.SUBSAMPLE: problem.in_play < problem.arms,
            known.MASKED_SUBSAMPLE: problem.in_play < problem.arms and problem.is_masked,
        }
        own = Feature(f"`{self.type}`", (OfAgent, OfMemory, OfChoice), abilities, self.needs)
        return [own, *(feature for feature in in_use if in_use[feature]), *problem.model.features]


class BayesianSettings(AgentSettings):
    """The settings of any agent that keeps a posterior."""

    prior: Prior = "uniform"
    """The prior of every arm."""
    posterior: Choice[Literal["beta", "dirichlet", "normal", "student"]] | None = None
    """By default it follows the rewards. For `beta` or `dirichlet`, any other bounded reward is
    rounded at random to the grid, with its mean kept. For `normal`, bounded rewards have a noise of
    half their range. `student` is a Normal of unknown variance, with the prior `uniform`,
    `reference` or `jeffreys`; it first pulls each arm 4, 3 or 2 times."""
    grid: Annotated[Count, Field(ge=2, le=limits.OUTCOMES)] | None = None
    """For a Dirichlet: round to this many evenly spaced values (11 for continuous rewards)."""

    keeps_posterior: ClassVar[bool] = True

    def model(self, rewards: Rewards, arms: int, horizon: int) -> Model:
        family = _family(rewards, self.posterior, self.grid)
        with under("prior"):
            return model_of(self.prior, family, arms)

    def identity(self, family: Family) -> dict[str, Any]:
        settings = super().identity(family)
        own = {key: settings[key] for key in settings if key not in ("prior", "posterior", "grid")}
        return own | {"posterior": [family.name, family.values, identity_of(self.prior, family)]}


def _family(rewards: Rewards, name: str | None, grid: int | None) -> Family:
    natural = rewards.family
    name = name or natural.name
    if grid and name != "dirichlet":
        raise mistake("`grid` is for a Dirichlet; add `posterior: dirichlet`", "grid")
    if name in ("normal", "student"):
        most_noise = (rewards.high - rewards.low) / 2
        noise = most_noise if natural.has_outcomes else natural.noise
        kind = NormalFamily if name == "normal" else StudentFamily
        return kind(noise=noise, noises=natural.noises)
    if name == natural.name == "dirichlet" and not grid:
        return natural
    refuse_clashes([known.OTHER_FAMILY, rewards.feature()], ["posterior"])
    points = grid or (2 if name == "beta" or rewards.on_grid else _DEFAULT_GRID)
    values = tuple(np.linspace(rewards.low, rewards.high, points).tolist())
    return BetaFamily(values) if name == "beta" else DirichletFamily(values)
