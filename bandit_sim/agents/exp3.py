"""Exp3 (Auer, Cesa-Bianchi, Freund and Schapire, 2002)."""

import math
from collections.abc import Set
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from bandit_sim.agents.base import AgentSettings
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import Probability
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import softmax
from bandit_sim.engine.state import Saved, State
from bandit_sim.engine.streams import Stream


class _Choice(State):
    probability: float  # that the arm last selected had


@agent_part
class Exp3(NamedTuple):
    open_arms: OpenArms
    arms: int  # in play
    gamma: float
    low: float  # of the rewards
    span: float
    log_weights: Annotated[Floats, Saved("arm_log_weights")]
    weighted_pulls: Annotated[Floats, Saved("arm_weighted_pulls")]  # the same for rewards of 1
    # That of the arm's latest pull, which matters if feedback is late.
    probability_when_pulled: Annotated[
        Floats, Saved("chances_when_pulled", low=1e-300, high=1.000001)
    ]
    weights: Floats
    choice: _Choice

    def select(self, rng: Stream) -> int:
        self._weigh(self.weights)
        explores = rng.random() < self.gamma
        arm = self.open_arms.at_random(rng) if explores else rng.choice(self.weights)
        even = self.gamma / self.open_arms.how_many()
        self.choice.probability = (1 - self.gamma) * self.weights[arm] + even
        return arm

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self._weigh(out.by_arm)
        return out.explore(self.gamma)

    def _weigh(self, weights: Floats) -> None:
        for arm in range(len(weights)):
            weights[arm] = self.log_weights[arm] if self.open_arms.is_open(arm) else -math.inf
        softmax(weights)

    def pulled(self, arm: int) -> None:
        self.probability_when_pulled[arm] = self.choice.probability

    def update(self, arm: int, reward: float) -> None:
        estimate = (reward - self.low) / self.span / self.probability_when_pulled[arm]
        self.log_weights[arm] += self.gamma * estimate / self.arms
        self.weighted_pulls[arm] += self.gamma / (self.probability_when_pulled[arm] * self.arms)

    def renew(self, arm: int) -> None:
        """Give a newcomer the mean weight of the other open arms."""
        largest, total, others = -math.inf, 0.0, 0
        for other in range(len(self.weights)):
            if other != arm and self.open_arms.is_open(other):
                largest, others = max(largest, self.log_weights[other]), others + 1
        for other in range(len(self.weights)):
            if other != arm and self.open_arms.is_open(other):
                total += math.exp(self.log_weights[other] - largest)
        self.log_weights[arm] = largest + math.log(total / others) if others else 0.0

    def take_over(self, old: "Exp3", blank: int | None) -> None:
        """For a live agent whose number of arms has changed, and so perhaps its `gamma`."""
        for sums in (self.log_weights, self.weighted_pulls):
            sums *= self.gamma / old.gamma if old.gamma else 1.0
            sums[[] if blank is None else blank] = 0.0
        self.probability_when_pulled[self.probability_when_pulled == 1 / old.arms] = 1 / self.arms


class Exp3Settings(AgentSettings):
    """Exponential weights on importance-weighted rewards, mixed with uniform exploration."""

    gamma: Probability | None = None
    """The share of exploration. By default min(1, sqrt(K ln K / ((e - 1) horizon)))."""

    abilities: ClassVar[Set[Ability]] = {
        Ability.OPEN_ARMS,
        Ability.PROBABILITIES,
        Ability.NEWCOMERS,
    }
    needs: ClassVar[tuple[Ability, ...]] = (Ability.BOUNDED,)

    def plans_for_horizon(self, problem: Problem) -> bool:
        return self.gamma is None

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        arms, rewards = problem.arms_counted, problem.rewards
        tuned = min(
            1.0, math.sqrt(arms * math.log(max(arms, 2)) / ((math.e - 1) * problem.horizon))
        )
        return Exp3(
            open_arms=kit.open_arms,
            arms=arms,
            gamma=tuned if self.gamma is None else self.gamma,
            low=float(rewards.low),
            span=float(rewards.high - rewards.low),
            log_weights=np.zeros(problem.arms),
            weighted_pulls=np.zeros(problem.arms),
            probability_when_pulled=np.full(problem.arms, 1 / arms),
            weights=np.zeros(problem.arms),
            choice=_Choice.create(probability=1 / arms),
        )
