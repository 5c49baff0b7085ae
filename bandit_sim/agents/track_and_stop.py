"""The sampling rule of Track-and-Stop (Garivier and Kaufmann, 2016), which they call D-tracking."""

import math
from collections.abc import Set
from typing import ClassVar, NamedTuple

import numpy as np

from bandit_sim.agents.base import ANY_MEMORY, AgentSettings
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.agents.parts.optimal_weights import CLOSED, optimal_weights
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.arrays import Floats
from bandit_sim.combinations.abilities import Ability
from bandit_sim.engine.compiler import forwarding
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.streams import Stream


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

    def probabilities(self, chances: Chances) -> int:
        self._score()
        return chances.among_highest(self.scores)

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
