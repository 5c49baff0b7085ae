"""The sampling rule of Track-and-Stop (Garivier and Kaufmann, 2016), which they call D-tracking.

The shares of the pulls that tell the best of some Bernoulli arms soonest (Garivier and Kaufmann,
2016, Theorem 5).

Give a rival x pulls for each of the leader's, and let h be their pooled mean. The evidence against
it is then g(x) = kl(p1, h) + x kl(p, h), which is concave and rises with the slope kl(p, h). The
optimal shares make g the same for every rival, and the sum of kl(p1, h) / kl(p, h) equal to 1.
"""

import math
from collections.abc import Set
from typing import ClassVar, NamedTuple

import numpy as np

from bandit_sim.agents.base import ANY_MEMORY, AgentSettings
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import bernoulli_kl
from bandit_sim.engine.streams import Stream

CLOSED = -1.0  # stands for the mean of an arm that is to have no share
_TIED = 1e-6  # means that are nearer than this, whose divergence would be lost to rounding
_PRECISION, _MOST_TRIES = 1e-7, 40


@compiled
@out_of_line
def optimal_weights(means: Floats, weights: Floats) -> None:
    """Fill in `weights`. Leaders that are tied share them equally."""
    best = second = CLOSED
    for mean in means:
        best, second = max(best, mean), max(second, min(best, mean))
    if second == CLOSED or best - second < _TIED:
        for arm in range(len(means)):
            weights[arm] = best - means[arm] < _TIED
    else:
        _solve(means, best, second, weights)
    total = 0.0
    for weight in weights:
        total += weight
    for arm in range(len(weights)):
        weights[arm] /= total


@compiled
def _solve(means: Floats, best: float, second: float, ratios: Floats) -> None:
    """Find the runner-up's x by the secant method. On log scales the sum is nearly a line in it."""
    for arm in range(len(means)):
        ratios[arm] = 0.0 if means[arm] == CLOSED else 1.0
        if CLOSED < means[arm] < best:
            ratios[arm] = ((best - second) / (best - means[arm])) ** 2
    place, slope = 0.0, 2.0
    height = _log_sum(means, best, second, 1.0, ratios)
    for _ in range(_MOST_TRIES):
        if abs(height) < _PRECISION:
            return
        step, earlier = -height / slope, height
        place += step
        height = _log_sum(means, best, second, math.exp(place), ratios)
        slope = min(max((height - earlier) / step, 0.5), 4.0)


@compiled
def _log_sum(means: Floats, best: float, second: float, x: float, ratios: Floats) -> float:
    """Give every rival the evidence that the runner-up has at this x, by Newton's method."""
    of_leader, of_rival = _divergences(best, second, x)
    wanted, total = of_leader + x * of_rival, 0.0
    for arm in range(len(means)):
        if CLOSED < means[arm] < best:
            own = min(ratios[arm], x)
            for _ in range(_MOST_TRIES):
                of_leader, of_rival = _divergences(best, means[arm], own)
                step = (wanted - of_leader) / of_rival - own
                own = max(own + step, own / 8)
                if abs(step) < _PRECISION * own:
                    break
            ratios[arm], total = own, total + of_leader / of_rival
    return math.log(total)


@compiled
def _divergences(best: float, mean: float, x: float) -> tuple[float, float]:
    pooled = min(max((best + x * mean) / (1 + x), 1e-300), 1 - 1e-16)
    return max(bernoulli_kl(best, pooled), 1e-300), max(bernoulli_kl(mean, pooled), 1e-300)


@agent_part
@forwarding("add", "renew")
class Tracking(NamedTuple):
    tally: Tally
    open_arms: OpenArms
    means: Floats
    scores: Floats

    def select(self, rng: Stream) -> int:
        self._score()
        return self.open_arms.highest(self.scores, rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self._score()
        return out.among_highest(self.scores)

    def _score(self) -> None:
        pulls, t, least = self.tally.pulls, 0.0, math.inf
        for arm in range(len(pulls)):
            self.means[arm] = CLOSED
            if self.open_arms.is_open(arm):
                self.means[arm] = min(max(self.tally.estimate(arm, 0.0), 0.0), 1.0)
                t, least = t + pulls[arm], min(least, pulls[arm])
        must_explore = least <= max(math.sqrt(t) - self.open_arms.how_many() / 2, 0.0)
        if not must_explore:
            optimal_weights(self.means, self.scores)
        for arm in range(len(pulls)):
            self.scores[arm] = (0.0 if must_explore else t * self.scores[arm]) - pulls[arm]

    def recommend(self, rng: Stream) -> int:
        for arm in range(len(self.scores)):
            self.scores[arm] = self.tally.estimate(arm, -1.0)
        return self.open_arms.highest(self.scores, rng)


class TrackAndStopSettings(AgentSettings):
    """Pulls the arm that is furthest behind its optimal share at the sample means, or the least
    pulled if that has had at most sqrt(t) - K / 2. To stop, add `stop: {chernoff: 0.05}`."""

    abilities: ClassVar[Set[Ability]] = {Ability.OPEN_ARMS, Ability.PROBABILITIES, *ANY_MEMORY}
    needs: ClassVar[tuple[Ability, ...]] = (Ability.BOUNDED,)

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        by_arm = np.zeros(problem.arms), np.zeros(problem.arms)
        return Tracking(Tally.create(problem), kit.open_arms, *by_arm)
