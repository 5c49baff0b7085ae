"""Telling an agent of the arms that come and go, and timing how soon it finds a good newcomer."""

from typing import NamedTuple, cast

import numpy as np

from bandit_sim.arrays import Ints
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.ledger import Ledger
from bandit_sim.engine.loop import Stepwise, Streams
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.protocols import RenewingAgent, Watches
from bandit_sim.engine.state import State
from bandit_sim.environments.roster import ABSENT, Roster
from bandit_sim.measures.newcomers import FOUND_PULLS, FOUND_WITHIN


class _Finds(State):
    good: int  # newcomers that were best when they came
    found: int
    waited: int  # steps, in all, from the coming of each that was found


@compiled
class Search(NamedTuple):
    finds: _Finds
    sought_since: Ints  # by arm: the step after which it came, if it is yet to be found; or 0
    latest_pulls: Ints  # [arm, pull]: a ring of the steps of its latest pulls
    earlier_pulls: Ints  # by arm: of those that had its number before it

    def begin(self, arm: int, is_good: bool, ledger: Ledger) -> None:
        self.earlier_pulls[arm] = ledger.pulls[arm]
        self.sought_since[arm] = ledger.totals.steps if is_good else 0
        self.finds.good += is_good

    def note_pull(self, arm: int, gap: float, ledger: Ledger) -> None:
        step, pulls = ledger.totals.steps, ledger.pulls[arm] - self.earlier_pulls[arm]
        self.latest_pulls[arm, pulls % FOUND_PULLS] = step
        first = self.latest_pulls[arm, (pulls + 1) % FOUND_PULLS]
        if pulls >= FOUND_PULLS and step - first < FOUND_WITHIN and gap == 0:
            self.finds.found += 1
            self.finds.waited += step - self.sought_since[arm]
            self.sought_since[arm] = 0


class _Known(State):
    changes: int


@compiled
class ComingAndGoing(NamedTuple):
    """Changes the arms between steps, and not after the last."""

    environment: Roster
    player: Stepwise
    agent: RenewingAgent
    mask: Mask
    streams: Streams
    ledger: Ledger
    known: _Known
    identities: Ints  # as the agent knows them
    search: Search

    @classmethod
    def create(cls, player: Stepwise, environment: Roster, mask: Mask) -> "ComingAndGoing":
        def by_arm(*shape: int) -> Ints:
            return np.zeros((len(mask.flags), *shape), np.int64)

        search = Search(_Finds.create(), by_arm(), by_arm(FOUND_PULLS), by_arm())
        parts = cast(RenewingAgent, player.agent), mask, player.streams, player.ledger
        return cls(environment, player, *parts, _Known.create(), by_arm(), search)

    def watches(self) -> Watches:
        return {"finds": self.search.finds.as_array(), "earlier_pulls": self.search.earlier_pulls}

    def play(self, most: int) -> None:
        if self.ledger.totals.steps > 0:
            self.environment.advance(self.streams.of_arm(self.ledger.status.last_arm))
        if self.known.changes != self.environment.progress.changes:
            self._catch_up()
        self.player.play(1)
        arm = self.ledger.status.last_arm
        if self.search.sought_since[arm]:
            self.search.note_pull(arm, self.environment.gap(arm), self.ledger)

    @out_of_line
    def _catch_up(self) -> None:
        identities = self.environment.identities
        for arm in range(len(identities)):
            if identities[arm] == ABSENT:
                self.mask.close(arm)
        for arm in range(len(identities)):
            is_new = identities[arm] != ABSENT and identities[arm] != self.identities[arm]
            if is_new and self.ledger.totals.steps > 0:
                self._welcome(arm)
            self.identities[arm] = identities[arm]
        self.known.changes = self.environment.progress.changes

    def _welcome(self, arm: int) -> None:
        """A newcomer gets fresh streams, so its rewards are the same under every agent."""
        self.mask.open(arm)
        self.agent.renew(arm)
        self.streams.seed_arm(
            arm, self.environment.progress.seed, self.environment.identities[arm], 0
        )
        self.search.begin(arm, self.environment.gap(arm) == 0, self.ledger)
