"""The even split of a classical A/B test."""

from collections.abc import Set
from typing import ClassVar, NamedTuple

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.combinations.abilities import Ability
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior


@compiled
class Uniform(NamedTuple):
    posterior: Posterior
    open_arms: OpenArms

    def select(self, rng: Stream) -> int:
        return self.open_arms.at_random(rng)

    def probabilities(self, chances: Chances) -> int:
        return chances.explore(1.0)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)

    def renew(self, arm: int) -> None:
        self.posterior.renew(arm)


class UniformSettings(BayesianSettings):
    """Pulls an arm at random. Its posterior serves only the final recommendation."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        return Uniform(posterior, problem.open_arms)
