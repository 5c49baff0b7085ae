"""The drifting Bernoulli bandit of Russo et al. (2018), A Tutorial on Thompson Sampling."""

from typing import NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import DrawableSettings, Truth, World
from bandit_sim.inputs.settings import Arms, Probability
from bandit_sim.posteriors.beta import BetaArms
from bandit_sim.posteriors.discount import discount
from bandit_sim.posteriors.models import BINARY


@compiled
class Drift(NamedTuple):
    means: Floats
    truth: Truth
    belief: BetaArms
    prior: Floats
    rate: float

    def start(self, rng: Stream) -> None:
        for arm in range(len(self.means)):
            alpha, beta = self.belief.parameters(arm)
            self.means[arm] = rng.beta(alpha, beta)
        self.truth.settle()

    def gap(self, arm: int) -> float:
        return self.truth.gaps[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        reward = rng.bernoulli(self.means[arm])
        discount(self.belief.state, self.prior, 1 - self.rate)
        self.belief.update(arm, reward)
        self.start(rng)
        return reward


class DriftSettings(DrawableSettings):
    """Bernoulli means redrawn each step from Betas that follow the rewards and slowly forget.

    The means depend on the agent's pulls, so agents share only those of the first step.
    """

    arms: Arms
    """The number of arms."""
    rate: Probability = 0.01
    """How far each step moves every Beta back towards the prior."""

    def build(self) -> World:
        truth, prior = Truth.create(self.arms), self.prior_by_arm(BINARY.family)
        environment = Drift(truth.means, truth, BetaArms(prior.copy()), prior, self.rate)
        return World(environment, BINARY, redrawn=True, cost=50 * self.arms)
