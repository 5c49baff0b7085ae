"""An agent under a rule. Once the test has ended on an arm, that is pulled up to the horizon, and
nothing more is learnt."""

from typing import NamedTuple

import numpy as np

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.protocol import CHOOSING, SKIPPING, Agent, LateAgent, Learner
from bandit_sim.agents.stopping.looks import Looks
from bandit_sim.agents.stopping.rules import Rule
from bandit_sim.agents.stopping.settings import GO_ON, Stop
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.protocols import Environment, Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class _Clock(State):
    step: int
    next_look: int
    last_look_without_drop: int  # the step of the latest look that dropped no arm


class Outcome(State):
    step: int  # 0 until the test ends on an arm
    decision: int
    arm: int


@compiled
@forwarding("recommend", *SKIPPING)
class Stopping(NamedTuple):
    agent: LateAgent
    rule: Rule
    environment: Environment  # which is read only to record the truth at the stop
    looks: Looks
    last_look: int
    is_same_at_every_look: bool
    mask: Mask
    merits: Floats
    pulls: Ints  # by arm, up to the end of the test
    rewards: Floats
    dropped_at: Ints
    gaps: Floats  # by arm, at the stop
    means: Floats  # at the end of the test
    clock: _Clock
    outcome: Outcome
    rng: Stream

    @classmethod
    def create(
        cls,
        agent: LateAgent,
        stop: Stop,
        horizon: int,
        rule: Rule,
        environment: Environment,
        mask: Mask,
        rng: Stream,
    ) -> "Stopping":
        arms, looks = len(mask.flags), Looks.create(*stop.all_steps(horizon))
        return cls(
            agent=agent,
            rule=rule,
            environment=environment,
            looks=looks,
            last_look=stop.last_look(horizon),
            is_same_at_every_look=stop.is_same_at_every_look,
            mask=mask,
            merits=np.zeros(arms),
            pulls=np.zeros(arms, np.int64),
            rewards=np.zeros(arms),
            dropped_at=np.zeros(arms, np.int64),
            gaps=np.zeros(arms),
            means=np.zeros(arms),
            clock=_Clock.create(next_look=looks.next_from(1), last_look_without_drop=-1),
            outcome=Outcome.create(),
            rng=rng,
        )

    def watches(self) -> Watches:
        return {
            "stop": self.outcome.as_array(),
            "stop_pulls": self.pulls,
            "stop_rewards": self.rewards,
            "dropped_at": self.dropped_at,
            "stop_merits": self.merits,
            "stop_gaps": self.gaps,
            "stop_means": self.means,
        }

    def select(self, rng: Stream) -> int:
        return self.outcome.arm if self.outcome.step else self.agent.select(rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if self.outcome.step:
            return out.only(self.outcome.arm)
        return self.agent.probabilities(out)

    def pulled(self, arm: int) -> None:
        if not self.outcome.step:
            self.agent.pulled(arm)

    def update(self, arm: int, reward: float) -> None:
        if not self.outcome.step:
            self.agent.update(arm, reward)
            self._count(arm, reward, 1)

    def add(self, arm: int, reward: float, times: float) -> None:
        """Take many steps at once, within what `steps_at_once` allows."""
        self.agent.add(arm, reward, times)
        self._count(arm, reward, int(times))

    def steps_at_once(self, learnt_at: int) -> int:
        """The last look must be made. So must any other, unless the same one has left all as it was
        since the last rewards came."""
        clock, until = self.clock, self.clock.next_look
        if self.is_same_at_every_look and clock.last_look_without_drop >= learnt_at:
            until = max(until, self.last_look)
        return min(self.agent.steps_at_once(learnt_at), until - clock.step)

    def _count(self, arm: int, reward: float, steps: int) -> None:
        clock = self.clock
        if clock.step < self.last_look:
            self.pulls[arm] += steps
            self.rewards[arm] += steps * reward
        clock.step += steps
        if clock.step > clock.next_look:
            clock.next_look = self.looks.next_from(clock.step)
        if clock.step == clock.next_look:
            clock.next_look = self.looks.next_from(clock.step + 1)
            self.look(clock.step)

    def look(self, step: int) -> None:
        changes = self.mask.changes()
        self._set_drop_step(self.clock.step)
        decision = self.rule.look(step, self.merits, self.rng)
        self._set_drop_step(0)  # so that only those just dropped keep this step
        if self.mask.changes() == changes:
            self.clock.last_look_without_drop = self.clock.step
        if decision != GO_ON:
            outcome, kept = self.outcome, self.mask.highest(self.merits, self.rng)
            outcome.step, outcome.decision, outcome.arm = self.clock.step, decision, kept
            for arm in range(len(self.gaps)):
                self.gaps[arm] = self.environment.gap(arm)
        if decision != GO_ON or step >= self.last_look:
            for arm in range(len(self.means)):
                self.means[arm] = self.environment.means[arm]

    def _set_drop_step(self, step: int) -> None:
        for arm in range(len(self.dropped_at)):
            if self.mask.is_open(arm):
                self.dropped_at[arm] = step


@compiled
@forwarding(*CHOOSING, "outcome", "steps_at_once", *SKIPPING)
class FinalLook(NamedTuple):
    stopping: Stopping
    late: LateAgent  # the agent within, which holds the late rewards
    horizon: int

    def update(self, arm: int, reward: float) -> None:
        self.stopping.update(arm, reward)
        self._look_at_the_end()

    def add(self, arm: int, reward: float, times: float) -> None:
        self.stopping.add(arm, reward, times)
        self._look_at_the_end()

    def _look_at_the_end(self) -> None:
        if self.stopping.clock.step == self.horizon and not self.stopping.outcome.step:
            self.late.deliver_all()
            self.stopping.look(self.horizon + 1)


@compiled
@forwarding(*CHOOSING, *SKIPPING)
class Observed(NamedTuple):
    """Keeps what a rule reads beside the agent: the true posterior, or a tally."""

    agent: Agent
    observer: Learner

    def add(self, arm: int, reward: float, times: float) -> None:
        self.agent.add(arm, reward, times)
        self.observer.add(arm, reward, times)

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, reward)
        self.observer.update(arm, reward)
