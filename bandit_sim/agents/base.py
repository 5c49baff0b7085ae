"""What all agents' settings share."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from bandit_sim import limits
from bandit_sim.engine.protocols import Agent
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
from bandit_sim.posteriors.models import Family, FamilyName, Model, Rewards
from bandit_sim.posteriors.priors.forms import Prior, model_of, student_model
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.worth import Worth
from bandit_sim.stopping.settings import Stop

_DEFAULT_GRID = 11

# What an agent chooses by: the rewards themselves; a posterior's draws and estimates; its
# distribution functions too; or arithmetic that holds only for plain, independent posteriors.
Basis = Literal["rewards", "draws", "distributions", "conjugacy"]
_REASONS = {
    "rewards": "goes by the mean of the rewards",
    "distributions": "needs each arm's own distribution function",
    "conjugacy": "is worked out for independent, conjugate posteriors of the mean",
}


@dataclass(frozen=True)
class Problem:
    """All that an agent is told. The true means are not here."""

    arms: int
    horizon: int
    rewards: Rewards
    model: Model
    batch: int = 1  # how many pulls are made between one delivery of rewards and the next
    is_fast: bool = True  # whether to use fast paths, whose state is more than what was learnt

    @property
    def posterior_bounds(self) -> tuple[float, float]:
        """Of the rewards that reach the posterior."""
        low, high = float(self.rewards.low), float(self.rewards.high)
        if self.model.family.name == "normal":
            return (-high, -low) if self.model.worth.lowest else (low, high)
        return (low, high) if self.model.worth.prices else (0.0, 1.0)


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

    needs_bounds: ClassVar[bool] = False
    keeps_posterior: ClassVar[bool] = False
    needs_chances: ClassVar[bool] = False  # of being best, in order to know its own
    can_drop_arms: ClassVar[bool] = False
    is_compiled: ClassVar[bool] = True
    own_keys: ClassVar[tuple[str, ...]] = ()  # of those above, any that a plug-in takes for itself

    def chooses_by(self) -> Basis:
        return "rewards"

    def path_matters(self) -> str:
        """Why its choice depends on more than the counts; empty for a `CountingAgent`."""
        return ""

    def has_probabilities(self) -> bool:
        """Whether a formula gives its chances, where its posterior has distribution functions."""
        return True

    def takes_batches(self) -> bool:
        """Whether a batch's pulls may be drawn at once from those chances."""
        return self.has_probabilities() and not self.path_matters()

    def plans_for_horizon(self, problem: Problem) -> bool:
        return False

    def without_rule(self) -> Self:
        return self if "stop" in self.own_keys else self.model_copy(update={"stop": None})

    def problem(self, arms: int, horizon: int, rewards: Rewards, worth: Worth) -> Problem:
        """Raises `Mistakes` if this agent cannot serve it."""
        model = replace(self.model(rewards, arms), worth=worth)
        self._check_worth(model, rewards)
        problem = Problem(arms, horizon, rewards.paid(worth), model)
        if model.kind and (model.worth.cvar or self.needs_plain_posterior()):
            what = "`cvar`" if model.worth.cvar else f"`{self.type}`, as it is set,"
            raise mistake(
                f"{what} needs a plain conjugate posterior, and cannot serve {model.kind}"
            )
        if model.differs_by_arm and self.played(problem).arms < arms:
            raise mistake("needs arms that are alike, in their prior, price and noise", "subsample")
        self.check_problem(self.played(problem))
        return problem

    def played(self, problem: Problem) -> Problem:
        """The problem that the agent itself meets, within any subsample."""
        if self.subsample is None or "subsample" in self.own_keys:
            return problem
        return replace(problem, arms=min(self.subsample, problem.arms))

    def needs_plain_posterior(self) -> bool:
        return self.chooses_by() == "conjugacy"

    def first_pulls(self, problem: Problem) -> int:
        return max(self.initial_pulls, problem.model.first_pulls)

    def _check_worth(self, model: Model, rewards: Rewards) -> None:
        if model.worth.is_mean:
            return
        key = "prices" if model.worth.prices else "cvar"
        if self.chooses_by() == "conjugacy" or (key == "cvar" and self.chooses_by() != "draws"):
            reason = _REASONS[self.chooses_by()]
            raise mistake(f"`{self.type}` cannot serve `{key}`, since it {reason}; try `thompson`")
        if model.family != rewards.family:
            raise mistake(f"with `{key}`, a posterior must follow the rewards", "posterior")

    def model(self, rewards: Rewards, arms: int) -> Model:
        """The posterior and prior. An agent without them gets the default, for a stopping rule."""
        if self.needs_bounds and not rewards.bounded:
            raise mistake(f"`{self.type}` needs bounded rewards; give the environment a `clip`")
        family = _family(rewards, None, None)
        return model_of("uniform", family, arms)

    def check_problem(self, problem: Problem) -> None:
        """Raise `Mistakes` if this agent cannot serve the problem."""

    def make_beliefs(self, problem: Problem) -> Posterior:
        """The agent's posterior, about what the arms are worth."""
        return problem.model.valued(self.make_posterior(problem))

    def make_posterior(self, problem: Problem) -> Posterior:
        return problem.model.start(problem.arms)

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        """A fresh agent. One that keeps a posterior takes this one, and becomes its owner."""
        raise NotImplementedError

    def users_code(self, problem: Problem) -> object:
        """Whatever decides the agent's behaviour, besides its settings and our own code."""
        return None


class BayesianSettings(AgentSettings):
    """For an agent that keeps a posterior."""

    prior: Prior = "uniform"
    """The prior of every arm."""
    posterior: Choice[Literal[FamilyName, "student"]] | None = None
    """By default it follows the rewards. For `beta` or `dirichlet`, any other bounded reward is
    rounded at random to the grid, with its mean kept. For `normal`, bounded rewards have a noise of
    half their range. `student` is a Normal of unknown variance, with the prior `uniform`,
    `reference` or `jeffreys`; it first pulls each arm 4, 3 or 2 times."""
    grid: Annotated[Count, Field(ge=2, le=limits.OUTCOMES)] | None = None
    """For a Dirichlet: round to this many evenly spaced values (11 for continuous rewards)."""

    keeps_posterior: ClassVar[bool] = True
    families: ClassVar[tuple[FamilyName, ...]] = ("beta", "dirichlet", "normal")

    def chooses_by(self) -> Basis:
        return "draws"

    def model(self, rewards: Rewards, arms: int) -> Model:
        family = _family(
            rewards, "normal" if self.posterior == "student" else self.posterior, self.grid
        )
        if family.name not in self.families:
            fix = "set `posterior: beta`" if rewards.bounded else "`clip` the rewards, and use that"
            needed = " or ".join(name.title() for name in self.families)
            raise mistake(
                f"`{self.type}` needs a {needed} posterior, not a {family.name.title()}; {fix}"
            )
        with under("prior"):
            if self.posterior == "student":
                return student_model(self.prior, family)
            return model_of(self.prior, family, arms)


def _family(rewards: Rewards, name: FamilyName | None, grid: int | None) -> Family:
    name = name or rewards.family.name
    if grid and name != "dirichlet":
        raise mistake("`grid` is for a Dirichlet; add `posterior: dirichlet`", "grid")
    if name == rewards.family.name != "beta" and not grid:
        return rewards.family
    if not rewards.bounded:
        raise mistake(f"a {name.title()} needs bounded rewards; `clip` them", "posterior")
    if name == "normal":  # with the most noise that bounded rewards can have
        return Family(name, noise=(rewards.high - rewards.low) / 2)
    points = 2 if name == "beta" or rewards.on_grid else _DEFAULT_GRID
    return Family(name, tuple(np.linspace(rewards.low, rewards.high, grid or points).tolist()))
