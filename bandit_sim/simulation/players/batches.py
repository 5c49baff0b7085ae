"""Playing a batch at once, on rates or ratings.

Within a batch the agent learns nothing, whatever the delay, so only the number of pulls of each arm
matters. A *splitter* draws those numbers, each arm's stream pays its rewards as ever, and the
agent's wrappers are given the counts.

A batch is split in *stretches*, within which the order of the pulls matters to nothing. A stretch
ends at each checkpoint, at each change of season, and wherever a wrapper needs it to: at a look,
and where rewards begin to wait for a later delivery. Its pulls are in random order, which is drawn
only for a trace, and from a stream that nothing else then uses.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.protocol import Agent, LateAgent
from bandit_sim.base.arrays import Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Streams
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.protocols import Environment
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream, from_urn
from bandit_sim.simulation.players.payers import Payer


class Splitter(Protocol):
    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        """Add that many pulls to the counts."""


class _Choice(State):
    changes: int  # of the open arms, when it was made
    arm: int


@compiled
class ByProbabilities(NamedTuple):
    """The pulls are multinomial in the agent's probabilities."""

    agent: Agent
    probabilities: ChoiceProbabilities
    choice: _Choice

    @classmethod
    def create(cls, agent: Any, probabilities: ChoiceProbabilities) -> "ByProbabilities":
        return cls(agent, probabilities, _Choice.create())

    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        if is_new_batch or self.choice.changes != self.probabilities.open_arms.changes():
            self.agent.probabilities(self.probabilities)
            self.choice.changes = self.probabilities.open_arms.changes()
        shares, rest, last = self.probabilities.by_arm, 0.0, 0
        for arm in range(len(shares)):
            rest += shares[arm]
            last = arm if shares[arm] > 0 else last
        for arm in range(last + 1):
            is_last = arm == last or shares[arm] >= rest
            counts[arm] = pulls if is_last else rng.binomial(shares[arm] / rest, pulls)
            pulls, rest = pulls - counts[arm], rest - shares[arm]


@compiled
class ByDraws(NamedTuple):
    """Makes a choice for each pull. For a small batch that is quicker than a quadrature."""

    agent: Agent

    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        for _ in range(pulls):
            counts[self.agent.select(rng)] += 1


@compiled
class ByLazyDraws(NamedTuple):
    """Makes a choice for each pull, but takes the lazy sampler's streaks at once."""

    agent: Agent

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

    agent: Agent
    open_arms: OpenArms
    choice: _Choice

    @classmethod
    def create(cls, agent: Any, open_arms: OpenArms) -> "ByOneChoice":
        return cls(agent, open_arms, _Choice.create())

    def split(self, counts: Ints, pulls: int, is_new_batch: bool, rng: Stream) -> None:
        if is_new_batch or not self.open_arms.is_open(self.choice.arm):
            self.choice.arm = self.agent.select(rng)
        counts[self.choice.arm] = pulls


class _Stretch(State):
    left: int  # pulls that are planned, and not yet played
    last_arm: int
    checkpoint: int  # the next one


@compiled
class Batches(NamedTuple):
    environment: Environment
    agent: LateAgent
    splitter: Splitter
    streams: Streams
    ledger: Ledger
    payer: Payer
    size: int
    checkpoints: Ints
    stretch: _Stretch
    planned: Ints  # by arm

    @classmethod
    def create(
        cls,
        environment: Environment,
        agent: Any,
        splitter: Splitter,
        streams: Streams,
        ledger: Ledger,
        payer: Payer,
        size: int,
        checkpoints: Ints,
    ) -> "Batches":
        plan = size, constant(checkpoints), _Stretch.create()
        planned = np.zeros(len(payer.payouts), np.int64)
        return cls(environment, agent, splitter, streams, ledger, payer, *plan, planned)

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
            arm = from_urn(self.planned, stretch.left - 1, self.streams.environment)
            self.planned[stretch.last_arm] += 1
            self._pull(arm, 1)

    def _split(self) -> None:
        stretch, steps = self.stretch, self.ledger.totals.steps
        stretch.checkpoint += self.checkpoints[stretch.checkpoint] == steps
        within = steps % self.size
        stretch.left = min(self.size - within, self.checkpoints[stretch.checkpoint] - steps)
        stretch.left = min(stretch.left, self.agent.steps_at_once(steps - within))
        stretch.left = min(stretch.left, self.ledger.steps_left_in_season())
        self.splitter.split(self.planned, stretch.left, within == 0, self.streams.agent)
        stretch.last_arm = from_urn(self.planned, stretch.left, self.streams.agent)

    def _pull(self, arm: int, pulls: int) -> None:
        payer = self.payer
        reward = payer.pay(arm, pulls, self.streams.of_arm(arm))
        self.ledger.add(arm, pulls, reward, self.environment.gap(arm))
        self.stretch.left -= pulls
        self.planned[arm] -= pulls
        for outcome in range(len(payer.counts)):
            if payer.counts[outcome]:
                self.agent.add(arm, payer.payouts[arm, outcome], 1.0 * payer.counts[outcome])
