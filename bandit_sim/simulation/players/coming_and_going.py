"""Telling an agent of the arms that come and go, and timing how soon it finds a good newcomer."""

from typing import NamedTuple

import numpy as np

from bandit_sim.agents.protocol import Agent
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import out_of_line
from bandit_sim.engine.hooks import hook
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Streams
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.roster import ABSENT, Roster
from bandit_sim.simulation.measures.of_runs import FOUND_PULLS, FOUND_WITHIN


class _Finds(State):
    good: int  # newcomers that were best when they came
    found: int
    waited: int  # steps, in all, from the coming of each that was found


@hook
class Search(NamedTuple):
    """Notes each pull of a good newcomer. It must come before the hooks that change the arms."""

    roster: Roster
    ledger: Ledger
    finds: _Finds
    sought_since: Ints  # by arm: the step after which it came, if it is yet to be found; or 0
    latest_pulls: Ints  # [arm, pull]: a ring of the steps of its latest pulls
    earlier_pulls: Ints  # by arm: of those that had its number before it
    earlier_rewards: Floats

    @classmethod
    def create(cls, roster: Roster, ledger: Ledger) -> "Search":
        since, earlier = (np.zeros(len(roster.means), np.int64) for _ in range(2))
        latest = np.zeros((len(roster.means), FOUND_PULLS), np.int64)
        return cls(roster, ledger, _Finds.create(), since, latest, earlier, np.zeros(len(earlier)))

    def watches(self) -> Watches:
        return {
            "finds": self.finds.as_array(),
            "earlier_pulls": self.earlier_pulls,
            "earlier_rewards": self.earlier_rewards,
        }

    def begin(self, arm: int) -> None:
        is_good = self.roster.gap(arm) == 0
        self.earlier_pulls[arm] = self.ledger.pulls[arm]
        self.earlier_rewards[arm] = self.ledger.rewards[arm]
        self.sought_since[arm] = self.ledger.totals.steps if is_good else 0
        self.finds.good += is_good

    def between_steps(self, steps: int, rng: Stream) -> None:
        if self.sought_since[self.ledger.status.last_arm]:
            self._note_pull(self.ledger.status.last_arm)

    def at_end(self, rng: Stream) -> None:
        self.between_steps(self.ledger.totals.steps, rng)

    def _note_pull(self, arm: int) -> None:
        step, pulls = self.ledger.totals.steps, self.ledger.pulls[arm] - self.earlier_pulls[arm]
        self.latest_pulls[arm, pulls % FOUND_PULLS] = step
        first = self.latest_pulls[arm, (pulls + 1) % FOUND_PULLS]
        if pulls >= FOUND_PULLS and step - first < FOUND_WITHIN and self.roster.gap(arm) == 0:
            self.finds.found += 1
            self.finds.waited += step - self.sought_since[arm]
            self.sought_since[arm] = 0


class _Known(State):
    changes: int


@hook
class ComingAndGoing(NamedTuple):
    """Passes each change in the roster on to the agent and the mask."""

    roster: Roster
    agent: Agent
    mask: Mask
    streams: Streams
    search: Search
    known: _Known
    identities: Ints  # as the agent knows them

    @classmethod
    def create(cls, agent: Agent, mask: Mask, streams: Streams, search: Search) -> "ComingAndGoing":
        identities = np.zeros(len(mask.flags), np.int64)
        return cls(search.roster, agent, mask, streams, search, _Known.create(), identities)

    def at_start(self, rng: Stream) -> None:
        self._catch_up(False)

    def between_steps(self, steps: int, rng: Stream) -> None:
        if self.known.changes != self.roster.progress.changes:
            self._catch_up(True)

    @out_of_line
    def _catch_up(self, has_begun: bool) -> None:
        identities = self.roster.identities
        for arm in range(len(identities)):
            if identities[arm] == ABSENT:
                self.mask.close(arm)
        for arm in range(len(identities)):
            is_new = identities[arm] != ABSENT and identities[arm] != self.identities[arm]
            if is_new and has_begun:
                self._welcome(arm)
            self.identities[arm] = identities[arm]
        self.known.changes = self.roster.progress.changes

    def _welcome(self, arm: int) -> None:
        """A newcomer gets fresh streams, so its rewards are the same under every agent."""
        self.mask.open(arm)
        self.agent.renew(arm)
        self.streams.seed_arm(arm, self.roster.progress.seed, self.roster.identities[arm], 0)
        self.search.begin(arm)
