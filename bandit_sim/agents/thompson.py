"""Thompson sampling (Thompson, 1933): draw from every posterior, and pull the highest draw."""

from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.lazy import can_be_lazy, make_lazy
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent, Watches
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, Probability, Real, mistake
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.wrappers.forgetting import discounted, windowed
from bandit_sim.posteriors.wrappers.reshaped import reshaped


@compiled
class Thompson(NamedTuple):
    posterior: Posterior
    draws: Floats
    optimistic: bool = False

    def select(self, rng: Stream) -> int:
        for arm in range(len(self.draws)):
            self.draws[arm] = self.posterior.draw(arm, rng)
            if self.optimistic:
                mean = self.posterior.score(self.posterior.mean(arm))
                self.draws[arm] = max(self.draws[arm], mean)
        return rng.argmax(self.draws)

    def probabilities(self, chances: Chances) -> bool:
        return not self.optimistic and chances.of_being_best()

    def watches(self) -> Watches:
        return {"draws": self.draws}

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)


class ThompsonSettings(BayesianSettings):
    """Draws from every arm's posterior, and pulls the highest draw."""

    reshape: Annotated[Real, Field(ge=1e-6, le=1e6)] = 1.0
    """Divide the posterior's parameters by this; below 1 explores less (Chapelle and Li, 2011).
    A stopping rule and the coverage read the reshaped posterior too."""
    optimistic: bool = False
    """Raise each draw to at least the posterior mean (May et al., 2012)."""
    discount: Probability = 1.0
    """With each reward, every posterior keeps this share of its distance from the prior."""
    window: Count | None = None
    """Remember only this many of the latest rewards."""
    sampler: Choice[Literal["lazy", "direct"]] = "lazy"
    """`lazy` skips the draws that cannot matter, and plays a large batch at once, where those
    apply. The law is the same."""

    needs_chances: ClassVar[bool] = True
    can_drop_arms: ClassVar[bool] = True

    def check(self) -> None:
        if self.window and self.discount < 1:
            raise mistake("give `discount` or `window`, not both", "window")

    def path_matters(self) -> str:
        return "forgets old rewards" if self.window or self.discount < 1 else ""

    def has_probabilities(self) -> bool:
        return not self.optimistic

    def takes_batches(self) -> bool:
        return self.sampler == "lazy" and super().takes_batches()

    def needs_plain_posterior(self) -> bool:
        return self.reshape != 1 or bool(self.path_matters())

    def make_posterior(self, problem: Problem) -> Posterior:
        prior = problem.model.start(problem.arms)
        if self.reshape != 1:
            prior = reshaped(prior, self.reshape)
        if self.window:
            return windowed(prior, min(self.window, problem.horizon))
        if self.discount < 1:
            return discounted(prior, self.discount)
        return prior

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        if (
            self.sampler == "lazy"
            and problem.is_fast
            and not self.optimistic
            and can_be_lazy(posterior)
        ):
            return make_lazy(posterior)
        return Thompson(posterior, np.zeros(problem.arms), self.optimistic)
