"""The drifting Bernoulli bandit of Russo et al. (2018), A Tutorial on Thompson Sampling."""

from typing import Any, NamedTuple, cast

from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import ArmCount, Probability
from bandit_sim.engine.hooks import hook
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, Drawn, Gaps, RegretBounds, any_gap
from bandit_sim.environments.drawn import DrawableSettings
from bandit_sim.posteriors.families.beta import BetaArms
from bandit_sim.posteriors.learning import discounted
from bandit_sim.posteriors.protocol import BetaPosterior
from bandit_sim.posteriors.rewards import BINARY


@hook
class Drift(NamedTuple):
    means: Floats
    gaps: Gaps
    belief: BetaPosterior  # discounted

    def start(self, rng: Stream) -> None:
        for arm in range(len(self.means)):
            alpha, beta = self.belief.parameters(arm)
            self.means[arm] = rng.beta(alpha, beta)
        self.gaps.refresh()

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        reward = rng.bernoulli(self.means[arm])
        self.belief.update(arm, reward)
        return reward

    def hooks(self) -> list[Any]:
        return [self]

    def between_steps(self, steps: int, rng: Stream) -> None:
        self.start(rng)


class DriftSettings(DrawableSettings):
    """Bernoulli means redrawn each step from Betas that follow the rewards and slowly forget.

    The means depend on the agent's pulls, so agents share only those of the first step.
    """

    arms: ArmCount
    """The number of arms."""
    rate: Probability = 0.01
    """How far each step moves every Beta back towards the prior."""

    def plain(self) -> Bandit:
        gaps, prior = Gaps.create(self.arms), self.prior_by_arm(BINARY.family)
        fading = discounted(BetaArms(prior.copy()), 1 - self.rate, BINARY.family.fading(prior))
        belief = cast(BetaPosterior, fading)
        drift, bounds = Drift(gaps.means, gaps, belief), RegretBounds(any_gap(BINARY))
        bandit = Bandit(drift, BINARY, bounds, Drawn(), abilities={Ability.BERNOULLI})
        return bandit.using({known.CHANGING: True, known.DRIFT: True})
