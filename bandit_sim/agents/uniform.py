"""The even split of a classical A/B test."""

from typing import ClassVar, NamedTuple

from bandit_sim.agents.base import BayesianSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior


@compiled
class Uniform(NamedTuple):
    posterior: Posterior

    def select(self, rng: Stream) -> int:
        return rng.integers(self.posterior.arms())

    def probabilities(self, chances: Chances) -> bool:
        return chances.explore(1.0)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)


class UniformSettings(BayesianSettings):
    """Pulls an arm at random. Its posterior serves only the final recommendation."""

    can_drop_arms: ClassVar[bool] = True

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        return Uniform(posterior)
