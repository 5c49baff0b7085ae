"""Thompson sampling (Thompson, 1933): draw from every posterior, and pull the highest draw."""

from collections.abc import Set
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings, Problem
from bandit_sim.agents.lazy import make_lazy
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats
from bandit_sim.combinations import features as known
from bandit_sim.combinations.abilities import Ability, Feature, OfAgent, OfPosterior
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Agent, Watches
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, Probability, Real
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.rewards import Rewards


@compiled
class Thompson(NamedTuple):
    posterior: Posterior
    open_arms: OpenArms
    draws: Floats
    optimistic: bool

    @classmethod
    def create(cls, problem: Problem, posterior: Posterior, optimistic: bool = False) -> "Thompson":
        return cls(posterior, problem.open_arms, np.zeros(problem.arms), optimistic)

    def select(self, rng: Stream) -> int:
        for arm in range(len(self.draws)):
            if self.open_arms.is_open(arm):
                self.draws[arm] = self.posterior.draw(arm, rng)
                if self.optimistic:
                    mean = self.posterior.score(self.posterior.mean(arm))
                    self.draws[arm] = max(self.draws[arm], mean)
        return self.open_arms.highest(self.draws, rng)

    def probabilities(self, chances: Chances) -> int:
        return chances.of_being_best()

    def watches(self) -> Watches:
        return {"draws": self.draws}

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)


class ThompsonSettings(BayesianSettings):
    """Draws from every arm's posterior, and pulls the highest draw."""

    reshape: Annotated[Real, Field(ge=1e-6, le=1e6)] = 1.0
    """Draw from the posterior with its parameters divided by this; below 1 explores less (Chapelle
    and Li, 2011). Only the draws change."""
    optimistic: bool = False
    """Raise each draw to at least the posterior mean (May et al., 2012)."""
    discount: Probability = 1.0
    """With each reward, every posterior keeps this share of its distance from the prior."""
    window: Count | None = None
    """Remember only this many of the latest rewards."""
    sampler: Choice[Literal["lazy", "direct"]] = "lazy"
    """`lazy` skips the draws that cannot matter, and plays a large batch at once, where those
    apply. The law is the same."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS | {OfAgent.LAZY_DRAWS}
    uses_best_arm: ClassVar[bool] = True

    def settings_in_use(self) -> dict[Feature, object]:
        return {known.OPTIMISTIC: self.optimistic, known.DIRECT: self.sampler == "direct"}

    def model(self, rewards: Rewards, arms: int, horizon: int) -> Model:
        model, window = super().model(rewards, arms, horizon), min(self.window or 0, horizon)
        return replace(model, reshape=self.reshape, discount=self.discount, window=window)

    def follows_bayes_rule(self) -> bool:
        return self.reshape == 1

    def compares(self) -> str:
        return "draw"

    def has_streaks(self, problem: Problem) -> bool:
        """The lazy sampler knows their length ahead, if rewards are bounded."""
        return problem.is_fast and problem.is_lazy and problem.model.can(OfPosterior.OUTCOMES)

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        if problem.is_fast and problem.is_lazy:
            return make_lazy(posterior, problem.model, problem.slots)
        return Thompson.create(problem, posterior, self.optimistic)
