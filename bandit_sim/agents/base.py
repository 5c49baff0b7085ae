"""What all agents' settings share."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.agents.problem import Kit, Lineup, Problem
from bandit_sim.agents.protocol import Chooser
from bandit_sim.agents.stopping.settings import Stop
from bandit_sim.base import features as known
from bandit_sim.base import limits
from bandit_sim.base.abilities import Ability, Feature, in_use, refuse_clashes
from bandit_sim.base.settings import (
    ArmCount,
    Choice,
    Count,
    Settings,
    Text,
    Whole,
    mistake,
    under,
)
from bandit_sim.engine.slots import StepShape
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.beta import BetaFamily
from bandit_sim.posteriors.families.dirichlet import DirichletFamily
from bandit_sim.posteriors.families.normal import NormalFamily
from bandit_sim.posteriors.families.student import StudentFamily
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.forms import Prior, identity_of, model_of
from bandit_sim.posteriors.rewards import Rewards
from bandit_sim.posteriors.worth import Worth

_DEFAULT_GRID = 11

ANY_MEMORY = {Ability.TOTALS, Ability.CORRECTIONS, Ability.WARM_START, Ability.NEWCOMERS}
# What most built-in agents can do. The first are those that keep no posterior.
BY_COUNTS = frozenset(
    {Ability.OPEN_ARMS, Ability.PROBABILITIES, Ability.COUNTS, Ability.BATCHES, *ANY_MEMORY}
)
BY_POSTERIOR = BY_COUNTS | {Ability.BY_POSTERIOR}
RANKS = {Ability.RANKS}


class Shortcut(NamedTuple):
    """An agent's way to skip the arms that cannot win. The job's plan says whether to take it."""

    name: str
    needs: tuple[Ability, ...]
    streaks_need: tuple[Ability, ...] | None = ()  # besides; None if it finds no streaks

    @property
    def all_needs(self) -> tuple[Ability, ...]:
        return Ability.SHORTCUT, Ability.SAME_ARMS, *self.needs

    @property
    def abilities(self) -> set[Ability]:
        return {Ability.SHORTCUT, *([] if self.streaks_need is None else [Ability.STREAKS])}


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
    own_shortcut: ClassVar[Shortcut | None] = None
    keeps_posterior: ClassVar[bool] = False
    uses_best_arm: ClassVar[bool] = (
        False  # whether its probabilities follow from those of being best
    )
    is_compiled: ClassVar[bool] = True

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        """Make a fresh agent."""
        raise NotImplementedError

    def check_problem(self, problem: Problem) -> None:
        """Raise `Mistakes` if the problem's numbers are beyond this agent."""

    def plans_for_horizon(self, problem: Problem) -> bool:
        return False

    def differs_by_arm(self) -> bool:
        """Say whether its own settings treat some arms differently from others."""
        return False

    def follows_bayes_rule(self) -> bool:
        """Say whether the agent keeps the true posterior, which a stopping rule may then read."""
        return self.keeps_posterior

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        """Give the features of this type's own settings, each with whether it is in use."""
        return {}

    def compares(self) -> str:
        """Say what the agent compares among the arms: a draw, the mean, the mode, or something else
        ("")."""
        return ""

    def key_settings(self, family: Family) -> dict[str, Any]:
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
        self,
        arms: int,
        horizon: int,
        rewards: Rewards,
        worth: Worth,
        step: StepShape = StepShape(),  # noqa: B008  (it is a tuple)
        batch: int = 1,
        stop: Stop | None = None,
    ) -> Problem:
        model = replace(self.model(rewards, arms, horizon * step.slots), worth=worth)
        in_play = min(self.subsample or arms, arms)
        is_masked = in_play < arms and bool(stop or model.differs_by_arm or self.differs_by_arm())
        lineup = Lineup(in_play, is_masked or bool(stop and stop.drops_arms))
        return Problem(arms, horizon, rewards.paid(worth), model, lineup, step, batch)

    @classmethod
    def feature_of_type(cls, name: str) -> Feature:
        """Give the feature of this type of agent."""
        abilities = {*cls.abilities, *(cls.own_shortcut.abilities if cls.own_shortcut else ())}
        return Feature.of_part(name, "agent", abilities, cls.needs)

    def features(self, problem: Problem) -> Sequence[Feature]:
        """List all that this agent brings to a job."""
        family, natural = problem.model.family, problem.rewards.family
        flags = self.settings_in_use(problem) | {
            known.OTHER_FAMILY: family.has_outcomes and family != natural,
            known.INITIAL_PULLS: self.first_pulls(problem),
            known.SUBSAMPLE: problem.is_subsampled,
            known.MASKED_SUBSAMPLE: problem.is_subsampled and problem.lineup.is_masked,
            known.WARM_TALLY: problem.earlier and not self.keeps_posterior,
        }
        return [self.feature_of_type(f"`{self.type}`"), *in_use(flags), *problem.model.features]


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

    def key_settings(self, family: Family) -> dict[str, Any]:
        settings = super().key_settings(family)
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
