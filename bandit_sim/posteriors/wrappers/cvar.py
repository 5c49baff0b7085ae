"""Beliefs about what arms are worth, where that is the mean of their worst rewards (CVaR)."""

from typing import NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import OutcomeBeliefs


@compiled
def lower_tail_mean(values: Floats, weights: Floats, share: float) -> float:
    """CVaR: the mean of the lowest `share` of the weight. The values must be increasing."""
    left = 0.0
    for weight in weights:
        left += share * weight
    whole, total = left, 0.0
    for outcome in range(len(values)):
        taken = min(weights[outcome], left)
        total, left = total + taken * values[outcome], left - taken
    return total / whole


@compiled
@forwarding("watches", "arms", "update", "add", "renew", "begin_joint_draw")
class Cvar(NamedTuple):
    """Beliefs about outcomes, read as beliefs about their CVaR. With this, Thompson sampling is the
    M-CVTS of Baudry, Gautron, Kaufmann and Maillard (2021). The "mean" is the CVaR of the mean
    probabilities, and the "mode" that of their mode. There is no distribution function."""

    posterior: OutcomeBeliefs
    values: Floats
    share: float
    weights: Floats

    def mean(self, arm: int) -> float:
        self.posterior.weigh_by_mean(arm, self.weights)
        return lower_tail_mean(self.values, self.weights, self.share)

    def mode(self, arm: int) -> float:
        self.posterior.weigh_by_mode(arm, self.weights)
        return lower_tail_mean(self.values, self.weights, self.share)

    def sample(self, arm: int, rng: Stream) -> float:
        self.posterior.weigh_by_draw(arm, self.weights, rng)
        return lower_tail_mean(self.values, self.weights, self.share)

    def score(self, mean: float) -> float:
        return self.posterior.score(mean)

    def draw(self, arm: int, rng: Stream) -> float:
        """Draws tie whenever the worst outcome fills the whole tail. A speck breaks the ties."""
        return self.sample(arm, rng) + 1e-12 * rng.random()
