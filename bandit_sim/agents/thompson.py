"""Thompson sampling (Thompson, 1933): draw from every posterior, and pull the highest draw."""

from collections.abc import Set
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings, Shortcut
from bandit_sim.agents.lazy import make_lazy
from bandit_sim.agents.parts.probabilities import UNKNOWN, ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import LEARNING, Chooser, agent_part
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import Choice, Count, Probability, Real
from bandit_sim.engine.compiler import forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.rewards import Rewards


@agent_part
@forwarding(*LEARNING)
class Thompson(NamedTuple):
    posterior: Posterior
    open_arms: OpenArms
    slots: Slots
    draws: Floats
    optimistic: bool

    @classmethod
    def create(cls, kit: Kit, optimistic: bool = False) -> "Thompson":
        return cls(
            kit.posterior, kit.open_arms, kit.slots, np.zeros(kit.posterior.arms()), optimistic
        )

    def select(self, rng: Stream) -> int:
        for arm in range(len(self.draws)):
            if self.open_arms.is_open(arm):
                self.draws[arm] = self.posterior.draw(arm, rng)
                if self.optimistic:
                    mean = self.posterior.score(self.posterior.mean(arm))
                    self.draws[arm] = max(self.draws[arm], mean)
        return self.slots.fill_with_highest(self.draws, rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        return UNKNOWN if self.optimistic else out.of_being_best()

    def watches(self) -> Watches:
        return {"draws": self.draws}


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
    apply. The distribution is the same."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS
    # The lazy sampler knows the length of a streak ahead, if rewards are bounded.
    own_shortcut: ClassVar[Shortcut] = Shortcut(
        "lazy draws", (Ability.TAIL_BOUNDS,), (Ability.OUTCOMES,)
    )
    uses_best_arm: ClassVar[bool] = True

    def settings_in_use(self, problem: Problem) -> dict[Feature, object]:
        return {known.OPTIMISTIC: self.optimistic, known.DIRECT: self.sampler == "direct"}

    def model(self, rewards: Rewards, arms: int, horizon: int) -> Model:
        model, window = super().model(rewards, arms, horizon), min(self.window or 0, horizon)
        return replace(model, reshape=self.reshape, discount=self.discount, window=window)

    def follows_bayes_rule(self) -> bool:
        return self.reshape == 1

    def compares(self) -> str:
        return "draw"

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        if kit.takes_shortcut:
            return make_lazy(kit.posterior, problem.model, kit.slots)
        return Thompson.create(kit, self.optimistic)
