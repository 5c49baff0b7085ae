"""The one loop in which every agent meets every environment."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from bandit_sim.arrays import Floats, Ints, Words
from bandit_sim.engine.arena import Arena
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.recorder import Recorder
from bandit_sim.engine.streams import Stream

EXHAUSTED = -math.inf  # what an environment pays once it has nothing left; the run ends there


class Agent(Protocol):
    def select(self, rng: Stream) -> int:
        """The arm to pull."""

    def update(self, arm: int, reward: float) -> None:
        """Learn what a pull paid."""


class Environment(Protocol):
    @property
    def means(self) -> Floats:
        """The arms' true means."""

    def start(self, rng: Stream) -> None:
        """Draw whatever is fresh in each run."""

    def gap(self, arm: int) -> float:
        """The best true mean less this arm's."""

    def pull(self, arm: int, rng: Stream) -> float:
        """Pay a reward. `rng` is the arm's own stream."""


class Streaks(Protocol):
    """Steps on which the agent is sure to repeat its arm, and which can be played at once."""

    def length(self) -> int: ...

    def play(self, arm: int, steps: int, rng: Stream) -> float:
        """Do all that the agent and the environment would do, and return the total reward."""


@compiled
class Streams(NamedTuple):
    """A run's streams. Each has one purpose, so that no agent can disturb another's rewards."""

    environment: Stream
    agent: Stream
    extra: Stream  # for what happens around an agent: rounding, and a stopping rule's ties
    arms: Words

    @classmethod
    def create(cls, arms: int) -> "Streams":
        environment, agent, extra = (Stream(np.zeros(4, np.uint64)) for _ in range(3))
        return cls(environment, agent, extra, np.zeros((arms, 4), np.uint64))

    def seed(self, seed: int, run: int) -> None:
        self.environment.seed(seed, run, 0)
        self.agent.seed(seed, run, 1)
        self.extra.seed(seed, run, 2)
        for arm in range(len(self.arms)):
            Stream(self.arms[arm]).seed(seed, run, 3 + arm)


def play(
    environment: Environment,
    agent: Agent,
    streaks: Streaks,
    streams: Streams,
    arena: Arena,
    recorder: Recorder,
    cancelled: Ints,
    seed: int,
    first_run: int,
) -> None:
    """Play one run for each row of the recorder, unless another thread sets `cancelled`."""
    arms = len(streams.arms)
    for row in range(len(recorder.curves)):
        arena.reset()
        streams.seed(seed, first_run + row)
        environment.start(streams.environment)
        step, arm, regret, earned, best, exhausted = 0, 0, 0.0, 0.0, 0, False
        for checkpoint in range(len(recorder.steps)):
            until = step if exhausted else recorder.steps[checkpoint]
            while step < until:
                if cancelled[0]:
                    return
                arm = agent.select(streams.agent)
                if not 0 <= arm < arms:
                    raise ValueError("select returned an arm outside 0 to arms - 1")
                gap = environment.gap(arm)
                reward = environment.pull(arm, Stream(streams.arms[arm]))
                if reward == EXHAUSTED:
                    exhausted = True
                    break
                agent.update(arm, reward)
                steps = 1 + min(streaks.length(), until - step - 1)
                if steps > 1:
                    reward += streaks.play(arm, steps - 1, Stream(streams.arms[arm]))
                recorder.pulls[arm] += steps
                step += steps
                regret += steps * gap
                earned += reward
                best += steps * (gap == 0)
            recorder.mark(row, checkpoint, step, regret, earned, best)
        recorder.finish(row, arm)
