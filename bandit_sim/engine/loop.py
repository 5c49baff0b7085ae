"""The one loop in which every agent meets every environment."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Ints, Words
from bandit_sim.engine.arena import Arena
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.hooks import Hook
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.protocols import EXHAUSTED, Environment, SteppingAgent, Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream

_OWN = 1 << 31  # this purpose and the next lie between those of the arms and of their delays


@compiled
class Recorder(NamedTuple):
    sources: tuple[Words, ...]
    copies: Words  # a row for each time, with the sources end to end

    @classmethod
    def create(cls, watches: Watches, times: int) -> "Recorder":
        """Each watch must be contiguous, and fill whole 8-byte words."""
        sources = tuple(array.reshape(-1, copy=False).view(np.uint64) for array in watches.values())
        return cls(sources, np.zeros((times, sum(map(len, sources))), np.uint64))

    @out_of_line
    def copy(self, time: int) -> None:
        start = 0
        for source in self.sources:
            for word in range(len(source)):
                self.copies[time, start + word] = source[word]
            start += len(source)

    @out_of_line
    def restore(self, time: int) -> None:
        start = 0
        for source in self.sources:
            for word in range(len(source)):
                source[word] = self.copies[time, start + word]
            start += len(source)

    def emptied(self, times: int) -> "Recorder":
        return Recorder(self.sources, np.zeros((times, self.copies.shape[1]), np.uint64))

    def read(self, watches: Watches) -> Watches:
        """Give the copies of each watch, in its own shape and type, along a new first axis."""
        return {name: self.read_one(watches, name, self.copies) for name in watches}

    def read_one(self, watches: Watches, name: str, copies: Words) -> NDArray[Any]:
        place, array = list(watches).index(name), watches[name]
        start = sum(map(len, self.sources[:place]))
        words = copies[:, start : start + len(self.sources[place])]
        return words.view(array.dtype).reshape(len(words), *array.shape)


@compiled
class Streams(NamedTuple):
    """A run's streams. Each has one purpose, so that no agent can disturb another's rewards."""

    environment: Stream
    agent: Stream
    extra: Stream  # for what happens around an agent: rounding, and a stopping rule's ties
    own: Stream  # a plug-in's, for use outside `select`
    arms: Words
    delays: Words  # by arm, if delays are random

    @classmethod
    def create(cls, arms: int, has_delays: bool = False) -> "Streams":
        environment, agent, extra, own = (Stream(np.zeros(4, np.uint64)) for _ in range(4))
        delays = np.zeros((arms if has_delays else 0, 4), np.uint64)
        return cls(environment, agent, extra, own, np.zeros((arms, 4), np.uint64), delays)

    def seed(self, seed: int, run: int, task: int) -> None:
        first = task << 32
        self.environment.seed(seed, run, first)
        self.agent.seed(seed, run, first + 1)
        self.extra.seed(seed, run, first + 2)
        self.own.seed(seed, run, first + _OWN)
        for arm in range(len(self.arms)):
            self.seed_arm(arm, seed, run, first + 3 + arm)

    def seed_for_building(self, seed: int, run: int, task: int) -> None:
        """A plug-in's constructor may draw too, before its run begins."""
        self.own.state[:] = Stream.seeded(seed, run, (task << 32) + _OWN + 1).state

    def seed_arm(self, arm: int, seed: int, run: int, purpose: int) -> None:
        self.of_arm(arm).seed(seed, run, purpose)
        if len(self.delays):
            Stream(self.delays[arm]).seed(seed, run, purpose + (1 << 31))

    def of_arm(self, arm: int) -> Stream:
        return Stream(self.arms[arm])


class Player(Protocol):
    """Makes an agent and an environment take turns. Fast paths play many steps at once."""

    @property
    def environment(self) -> Environment: ...

    @property
    def streams(self) -> Streams: ...

    @property
    def ledger(self) -> Ledger: ...

    def play(self, most: int) -> None:
        """Play from one step to `most`, and enter them in the ledger."""


@compiled
class Stepwise(NamedTuple):
    environment: Environment
    agent: SteppingAgent
    streams: Streams
    ledger: Ledger

    def play(self, most: int) -> None:
        arm = self.agent.select(self.streams.agent)
        gap = self.environment.gap(arm)
        reward = self.environment.pull(arm, self.streams.of_arm(arm))
        if reward == EXHAUSTED:
            self.ledger.status.ended = True
        else:
            self.agent.pulled(arm)
            self.agent.update(arm, reward)
            self.ledger.add(arm, 1, reward, gap)


class Control(State):
    """How another thread follows the loop, and calls it off."""

    runs_done: int
    steps_done: int  # of the current run
    cancelled: bool


@compiled
class Records(NamedTuple):
    starts: Recorder  # what each run brings from its earlier tasks
    finals: Recorder  # after each run
    history: Recorder  # during the first run
    history_at: Ints  # by checkpoint: its row of the history, or -1


def play_runs(
    player: Player,
    hooks: Hook,
    arena: Arena,
    records: Records,
    control: Control,
    seed: int,
    runs: Ints,
) -> None:
    ledger, streams = player.ledger, player.streams
    for row in range(len(runs)):
        arena.reset()
        records.starts.restore(row)
        streams.seed(seed, int(runs[row]), ledger.status.task)
        player.environment.start(streams.environment)
        hooks.at_start(streams.agent)
        for checkpoint in range(len(ledger.checkpoints)):
            while ledger.steps_to(checkpoint) > 0:
                if control.cancelled:
                    return
                if ledger.totals.steps > 0:
                    hooks.between_steps(ledger.totals.steps, streams.of_arm(ledger.status.last_arm))
                player.play(ledger.steps_to(checkpoint))
            ledger.mark(checkpoint)
            control.steps_done = ledger.totals.steps
            if row == 0 and records.history_at[checkpoint] >= 0:
                records.history.copy(records.history_at[checkpoint])
        hooks.at_end(streams.extra)
        ledger.close(player.environment)
        records.finals.copy(row)
        control.runs_done, control.steps_done = control.runs_done + 1, 0
