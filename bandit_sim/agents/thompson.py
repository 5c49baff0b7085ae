"""Thompson sampling (Thompson, 1933): draw from every posterior, and pull the highest draw."""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.forgetting import Discounted, Windowed
from bandit_sim.agents.lazy import make_lazy
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Choice, Count, Probability, Real, mistake
from bandit_sim.posteriors.protocol import Posterior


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
    """`lazy` skips the draws that cannot matter, where it applies. The law is the same."""

    def check(self) -> None:
        if self.window and self.discount < 1:
            raise mistake("give `discount` or `window`, not both", "window")

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        posterior.state[:] /= self.reshape
        posterior = posterior.weighted(1 / self.reshape)
        agent = Thompson(posterior, np.zeros(problem.arms), self.optimistic)
        if self.window:
            return Windowed.create(agent, posterior, min(self.window, problem.horizon))
        if self.discount < 1:
            return Discounted(agent, posterior.state, posterior.state.copy(), self.discount)
        return make_lazy(posterior) or agent if self._may_be_lazy else agent

    @property
    def _may_be_lazy(self) -> bool:
        forgets = self.window or self.discount < 1
        return self.sampler == "lazy" and not (forgets or self.optimistic)

    def cost(self, problem: Problem) -> float:
        outcomes = len(problem.model.grid)
        direct = 10 + 10 * outcomes * problem.arms
        if not self._may_be_lazy or problem.model.family.name == "normal":
            return direct
        unsettled = min(1.0, 300 * problem.arms / problem.horizon)
        each = 12 * math.log2(problem.arms) ** 1.5 * (1 if outcomes == 2 else outcomes)
        return 8 + min(direct, each) * unsettled

    def memory(self, problem: Problem) -> float:
        return 32 * min(self.window or 0, problem.horizon)
