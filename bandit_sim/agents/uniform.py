"""The even split of a classical A/B test."""

from collections.abc import Set
from typing import ClassVar, NamedTuple

from bandit_sim.agents.base import BY_POSTERIOR, RANKS, BayesianSettings
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import LEARNING, Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.engine.compiler import forwarding
from bandit_sim.engine.slots import Slots
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior


@agent_part
@forwarding(*LEARNING)
class Uniform(NamedTuple):
    posterior: Posterior
    slots: Slots

    def select(self, rng: Stream) -> int:
        return self.slots.fill_at_random(rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        return out.explore(1.0)


class UniformSettings(BayesianSettings):
    """Pulls an arm at random. Its posterior serves only the final recommendation."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR | RANKS

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        return Uniform(kit.posterior, kit.slots)
