"""Playing a batch at once, on Bernoulli arms.

Within a batch the agent learns nothing, so only the number of pulls of each arm matters. A
*splitter* draws those numbers, each arm's stream pays its rewards as ever, and the agent is told
the counts at the end. A batch is split in stretches that end at the scenario's checkpoints. A
stretch's pulls are in random order, which is drawn only for a trace, and from a stream that nothing
else then uses.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Streams
from bandit_sim.engine.protocols import Environment
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream, from_urn


class Splitter(Protocol):
    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        """Add that many pulls to the counts."""


@compiled
class ByChances(NamedTuple):
    """The pulls are multinomial in the agent's chances."""

    agent: Any
    chances: Chances

    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        if is_new_batch:
            self.agent.probabilities(self.chances)
        shares, rest = self.chances.by_arm, 0.0
        for share in shares:
            rest += share
        for arm in range(len(counts)):
            is_last = arm == len(counts) - 1 or shares[arm] >= rest
            counts[arm] = pulls if is_last else rng.binomial(shares[arm] / rest, pulls)
            pulls, rest = pulls - counts[arm], rest - shares[arm]


@compiled
class ByLazyDraws(NamedTuple):
    """Makes a choice for each pull, but for the sampler's streaks. For a small batch it is the
    quicker."""

    agent: Any

    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        while pulls > 0:
            arm = self.agent.select(rng)
            repeats = min(self.agent.streak_left(), pulls - 1)
            self.agent.skip(repeats)
            counts[arm] += 1 + repeats
            pulls -= 1 + repeats


@compiled
class ByOneChoice(NamedTuple):
    """The agent chooses once for the whole batch, as `draw: batch` asks."""

    agent: Any
    chosen: Ints

    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        if is_new_batch:
            self.chosen[0] = self.agent.select(rng)
        counts[self.chosen[0]] = pulls


class _Stretch(State):
    left: int  # pulls that are planned, and not yet played
    last_arm: int
    checkpoint: int  # the next one


@compiled
class Batches(NamedTuple):
    environment: Environment
    agent: Any
    splitter: Splitter
    streams: Streams
    ledger: Ledger
    size: int
    checkpoints: Ints
    stretch: _Stretch
    planned: Ints  # by arm
    pulls: Ints  # in this batch
    successes: Ints

    @classmethod
    def create(
        cls,
        environment: Environment,
        agent: Any,
        splitter: Splitter,
        streams: Streams,
        ledger: Ledger,
        size: int,
        checkpoints: Ints,
    ) -> "Batches":
        by_arm = (np.zeros(len(ledger.pulls), np.int64) for _ in range(3))
        plan = size, constant(checkpoints), _Stretch.create()
        return cls(environment, agent, splitter, streams, ledger, *plan, *by_arm)

    def play(self, most: int) -> None:
        stretch = self.stretch
        if stretch.left == 0:
            self._split()
        if most >= stretch.left:
            for arm in range(len(self.planned)):
                if self.planned[arm]:
                    self._pull(arm, self.planned[arm])
            self.ledger.status.last_arm = stretch.last_arm
        else:
            self.planned[stretch.last_arm] -= 1
            arm = from_urn(self.planned, stretch.left - 1, self.streams.extra)
            self.planned[stretch.last_arm] += 1
            self._pull(arm, 1)
        if self.ledger.totals.steps % self.size == 0:
            self._deliver()

    def _split(self) -> None:
        stretch, steps = self.stretch, self.ledger.totals.steps
        stretch.checkpoint += self.checkpoints[stretch.checkpoint] == steps
        within = steps % self.size
        stretch.left = min(self.size - within, self.checkpoints[stretch.checkpoint] - steps)
        self.splitter.split(self.planned, stretch.left, within == 0, self.streams.agent)
        stretch.last_arm = from_urn(self.planned, stretch.left, self.streams.agent)

    def _pull(self, arm: int, pulls: int) -> None:
        successes = self.streams.of_arm(arm).successes(self.environment.means[arm], pulls)
        self.ledger.add(arm, pulls, 1.0 * successes, self.environment.gap(arm))
        self.stretch.left -= pulls
        self.planned[arm] -= pulls
        self.pulls[arm] += pulls
        self.successes[arm] += successes

    def _deliver(self) -> None:
        for arm in range(len(self.pulls)):
            if self.pulls[arm]:
                for reward in range(2):
                    times = self.successes[arm] if reward else self.pulls[arm] - self.successes[arm]
                    self.agent.add(arm, 1.0 * reward, 1.0 * times)
            self.pulls[arm] = self.successes[arm] = 0
