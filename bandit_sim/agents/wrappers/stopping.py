"""An agent under a rule. After the stop, the chosen arm is pulled up to the horizon, and nothing
more is learnt."""

from typing import Any, NamedTuple

import numpy as np

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.protocols import Agent, Environment, Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.stopping.rules import BEST, GO_ON, SUPERIOR, Rule
from bandit_sim.stopping.settings import Stop


class _Clock(State):
    step: int
    next_look: int
    looks: int  # so far


class Outcome(State):
    step: int  # 0 until the rule stops
    decision: int
    arm: int
    gap: float  # of that arm, at that step
    true_mean: float
    is_true: bool  # whether a winner was declared, and rightly


@compiled
class Judge(NamedTuple):
    """Only this part sees the truth. A best arm is no true winner if all arms are equal."""

    environment: Environment
    control: int
    margin: float

    def is_true(self, decision: int, arm: int) -> bool:
        gap, worst = self.environment.gap(arm), 0.0
        if decision == SUPERIOR:
            return self.environment.gap(self.control) - gap > self.margin + 1e-12 * abs(self.margin)
        for other in range(len(self.environment.means)):
            worst = max(worst, self.environment.gap(other))
        return decision == BEST and gap == 0 and worst > 0


@compiled
class Stopping(NamedTuple):
    agent: Agent
    rule: Rule
    judge: Judge
    look_steps: Ints
    every: int  # after the last of those; 0 for no more
    is_open: Flags
    merits: Floats
    pulls: Ints  # by arm, up to the stop
    rewards: Floats
    dropped_at: Ints
    clock: _Clock
    outcome: Outcome
    rng: Stream

    @classmethod
    def create(
        cls, agent: Agent, stop: Stop, rule: Rule, judge: Judge, is_open: Flags, rng: Stream
    ) -> "Stopping":
        arms = len(is_open)
        return cls(
            agent=agent,
            rule=rule,
            judge=judge,
            look_steps=constant(stop.look_steps),
            every=0 if stop.looks else stop.every,
            is_open=is_open,
            merits=np.zeros(arms),
            pulls=np.zeros(arms, np.int64),
            rewards=np.zeros(arms),
            dropped_at=np.zeros(arms, np.int64),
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
        }

    def select(self, rng: Stream) -> int:
        """A pull of an arm that was dropped goes to an open one at random."""
        if self.outcome.step:
            return self.outcome.arm
        arm = self.agent.select(rng)
        while not self.is_open[arm]:
            arm = rng.integers(len(self.is_open))
        return arm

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
        decision = self.rule.look(self.merits, self.rng)
        for arm in range(len(self.is_open)):
            if not (self.is_open[arm] or self.dropped_at[arm]):
                self.dropped_at[arm] = self.clock.step
        if decision != GO_ON:
            outcome, arm = self.outcome, self.rng.argmax(self.merits)
            outcome.step, outcome.decision, outcome.arm = self.clock.step, decision, arm
            outcome.gap = self.judge.environment.gap(arm)
            outcome.true_mean = self.judge.environment.means[arm]
            outcome.is_true = self.judge.is_true(decision, arm)


@compiled
@forwarding
class FinalLook(NamedTuple):
    stopping: Stopping
    post: Any  # which holds the late rewards
    horizon: int

    def update(self, arm: int, reward: float) -> None:
        self.stopping.update(arm, reward)
        if self.stopping.clock.step == self.horizon and not self.stopping.outcome.step:
            self.post.deliver_all()
            self.stopping.look()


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
