"""A rule that compares the arms within strata, so that a trend cannot make a winner.

A stratum ends with each batch of pulls, and at each look. Rewards arrive in the order of their
pulls, so it is enough to count them.
"""

from dataclasses import replace
from typing import NamedTuple

from bandit_sim.agents.problem import Problem
from bandit_sim.agents.protocol import Learner
from bandit_sim.agents.stopping.rules import Rule
from bandit_sim.base.arrays import Floats
from bandit_sim.base.limits import NEVER
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.strata import Strata
from bandit_sim.posteriors.worth import Worth


class _Batch(State):
    rewards: int  # that have arrived


@compiled
class StratifiedPosterior(NamedTuple):
    """Takes rewards as a posterior does. After `refresh`, `beliefs` are the prior's, updated by the
    effective counts."""

    beliefs: Posterior  # about the arms' worth
    of_rewards: Posterior  # within those
    state: Floats  # within that
    prior: Floats
    strata: Strata
    counter: Learner  # a posterior with no prior, whose state is the current stratum's counts
    batch: int
    arrived: _Batch

    @classmethod
    def create(cls, problem: Problem) -> "StratifiedPosterior":
        """It is never reshaped, and never forgets."""
        model, worth, grid = problem.model, problem.model.worth, problem.model.seen_grid
        plain = replace(model, worth=Worth(worth.lowest), reshape=1.0, discount=1.0, window=0)
        of_rewards, strata = plain.start(problem.arms), Strata.create(problem.arms, grid)
        state = of_rewards.watches()["posterior"]
        return cls(
            beliefs=worth.beliefs(of_rewards, grid),
            of_rewards=of_rewards,
            state=state,
            prior=constant(state.copy()),
            strata=strata,
            counter=worth.beliefs(model.family.posterior_of(strata.current, grid), grid),
            batch=problem.batch if problem.batch > 1 else NEVER,
            arrived=_Batch.create(),
        )

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.counter.add(arm, reward, times)
        self.arrived.rewards += int(times)
        if self.arrived.rewards == self.batch:
            self.arrived.rewards = 0
            self.strata.close()

    @out_of_line
    def refresh(self) -> None:
        strata = self.strata
        strata.close()
        strata.estimate()
        for arm in range(len(self.state)):
            for column in range(self.state.shape[1]):
                self.state[arm, column] = self.prior[arm, column]
        for arm in range(len(self.state)):
            for outcome in range(len(strata.values)):
                self.of_rewards.add(arm, strata.values[outcome], strata.effective[arm, outcome])


@compiled
class Stratified(NamedTuple):
    rule: Rule  # which reads the posterior's beliefs
    posterior: StratifiedPosterior

    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        self.posterior.refresh()
        return self.rule.look(step, merits, rng)
