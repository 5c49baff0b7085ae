"""Stopping rules: end the test once the posterior is sure enough, and keep the chosen arm."""

from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, rare
from bandit_sim.engine.loop import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Count, Fraction, Positive, Settings, Whole
from bandit_sim.posteriors.contest import Contest
from bandit_sim.posteriors.protocol import Posterior

STOP_STEP, CHOSEN = range(2)  # in `outcome`; the step is 0 until the rule stops
STEP, NEXT_LOOK = range(2)


@compiled
class Stopping(NamedTuple):
    """After the stop, the chosen arm is pulled up to the horizon, and nothing more is learnt."""

    agent: Agent
    contest: Contest
    by_loss: bool
    threshold: float
    every: int
    clock: Ints
    outcome: Floats
    rng: Stream

    def select(self, rng: Stream) -> int:
        return int(self.outcome[CHOSEN]) if self.outcome[STOP_STEP] else self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        if not self.outcome[STOP_STEP]:
            self.agent.update(arm, reward)
            self.clock[STEP] += 1
            if self.clock[STEP] == self.clock[NEXT_LOOK]:
                self.clock[NEXT_LOOK] += self.every
                chosen = _look(self.contest, self.by_loss, self.threshold, self.rng)
                if chosen >= 0:
                    self.outcome[STOP_STEP], self.outcome[CHOSEN] = self.clock[STEP], chosen


@compiled
@rare
def _look(contest: Contest, by_loss: bool, threshold: float, rng: Stream) -> int:
    """The arm to stop with, or -1."""
    best, merits = contest.settle(), contest.chance
    if by_loss:
        for arm in range(len(merits)):
            merits[arm] = contest.posterior.mean(arm) - best
    chosen = rng.argmax(merits)
    return chosen if merits[chosen] >= (-threshold if by_loss else threshold) else -1


@compiled
class Observed(NamedTuple):
    """Keeps a posterior for the rule to read, beside an agent that has none."""

    agent: Agent
    observer: Agent

    def select(self, rng: Stream) -> int:
        return self.agent.select(rng)

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, reward)
        self.observer.update(arm, reward)


class Stop(Settings):
    """When a run ends its test and chooses an arm. The rule reads the agent's posterior."""

    prob_best: Fraction | None = None
    """Stop when some arm is best with at least this probability."""
    expected_loss: Positive | None = None
    """Or: stop when choosing the leader is expected to lose at most this much reward a step."""
    every: Count = 1
    """Look at the steps that are multiples of this."""
    minimum: Whole = 0
    """Make no look before this step."""

    def check(self) -> None:
        self.need_one("prob_best", "expected_loss")

    @property
    def first_look(self) -> int:
        return max(-(-self.minimum // self.every), 1) * self.every

    def wrap(self, agent: Agent, posterior: Posterior, span: float, rng: Stream) -> Stopping:
        by_loss = self.expected_loss is not None
        threshold = self.prob_best or (self.expected_loss or 0.0) / span
        clock, contest = np.array([0, self.first_look]), Contest.create(posterior)
        return Stopping(agent, contest, by_loss, threshold, self.every, clock, np.zeros(2), rng)
