"""An agent under a rule. After the stop, the chosen arm is pulled up to the horizon, and nothing
more is learnt."""

from typing import Any, NamedTuple

import numpy as np

from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.protocols import Agent, Environment, Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.stopping.decisions import GO_ON
from bandit_sim.stopping.rules import Rule
from bandit_sim.stopping.settings import Stop


class _Clock(State):
    step: int
    next_look: int
    looks: int  # so far


class Outcome(State):
    step: int  # 0 until the rule stops
    decision: int
    arm: int


@compiled
class Stopping(NamedTuple):
    agent: Any
    rule: Rule
    environment: Environment  # which is read only to record the truth at the stop
    look_steps: Ints
    every: int  # after the last of those; 0 for no more
    mask: Mask
    merits: Floats
    pulls: Ints  # by arm, up to the stop
    rewards: Floats
    dropped_at: Ints
    gaps: Floats  # by arm, at the stop
    means: Floats
    clock: _Clock
    outcome: Outcome
    rng: Stream

    @classmethod
    def create(
        cls, agent: Agent, stop: Stop, rule: Rule, environment: Environment, mask: Mask, rng: Stream
    ) -> "Stopping":
        arms = len(mask.flags)
        return cls(
            agent=agent,
            rule=rule,
            environment=environment,
            look_steps=constant(stop.look_steps),
            every=0 if stop.looks else stop.every,
            mask=mask,
            merits=np.zeros(arms),
            pulls=np.zeros(arms, np.int64),
            rewards=np.zeros(arms),
            dropped_at=np.zeros(arms, np.int64),
            gaps=np.zeros(arms),
            means=np.zeros(arms),
            clock=_Clock.create(next_look=stop.look_steps[0]),
            outcome=Outcome.create(),
            rng=rng,
        )

    def watches(self) -> Watches:
        return {
            "stop": self.outcome.as_array(),
            "stop_pulls": self.pulls,
            "stop_rewards": self.rewards,
            "dropped_at": self.dropped_at,
            "stop_gaps": self.gaps,
            "stop_means": self.means,
        }

    def select(self, rng: Stream) -> int:
        return self.outcome.arm if self.outcome.step else self.agent.select(rng)

    def probabilities(self, chances: Chances) -> int:
        if self.outcome.step:
            return chances.only(self.outcome.arm)
        return self.agent.probabilities(chances)

    def recommend(self, rng: Stream) -> int:
        return self.agent.recommend(rng)

    def pulled(self, arm: int) -> None:
        if not self.outcome.step:
            self.agent.pulled(arm)

    def update(self, arm: int, reward: float) -> None:
        if not self.outcome.step:
            self.agent.update(arm, reward)
            self.pulls[arm] += 1
            self.rewards[arm] += reward
            self._tick()

    def _tick(self) -> None:
        clock = self.clock
        clock.step += 1
        if clock.step == clock.next_look:
            clock.looks += 1
            is_listed = clock.looks < len(self.look_steps)
            clock.next_look = self.look_steps[clock.looks] if is_listed else clock.step + self.every
            self.look()

    @out_of_line
    def look(self) -> None:
        self._date_the_open_arms(self.clock.step)
        decision = self.rule.look(self.merits, self.rng)
        self._date_the_open_arms(0)  # so that only those just dropped keep this step
        if decision != GO_ON:
            outcome, kept = self.outcome, self.mask.highest(self.merits, self.rng)
            outcome.step, outcome.decision, outcome.arm = self.clock.step, decision, kept
            for arm in range(len(self.gaps)):
                self.gaps[arm] = self.environment.gap(arm)
                self.means[arm] = self.environment.means[arm]

    def _date_the_open_arms(self, step: int) -> None:
        for arm in range(len(self.dropped_at)):
            if self.mask.is_open(arm):
                self.dropped_at[arm] = step


@compiled
@forwarding
class FinalLook(NamedTuple):
    stopping: Stopping
    late: Any  # the agent within, which holds the late rewards
    horizon: int

    def update(self, arm: int, reward: float) -> None:
        self.stopping.update(arm, reward)
        if self.stopping.clock.step == self.horizon and not self.stopping.outcome.step:
            self.late.deliver_all()
            self.stopping.look()


@compiled
@forwarding
class Observed(NamedTuple):
    """Keeps what a rule reads beside the agent: a posterior if that has none, or a tally."""

    agent: Any
    observer: Any

    def add(self, arm: int, reward: float, times: float) -> None:
        self.agent.add(arm, reward, times)
        self.observer.add(arm, reward, times)

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, reward)
        self.observer.update(arm, reward)
