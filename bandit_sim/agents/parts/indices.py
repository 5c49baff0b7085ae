"""Pulling the arm with the highest index, or listing the highest few, with ties at random."""

import math
from typing import Annotated, Any, NamedTuple, Protocol, cast

import numpy as np

from bandit_sim.agents.parts.probabilities import EXACT, ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import SKIPPING, Agent, Chooser, agent_part
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.slots import Lists, Slots
from bandit_sim.engine.state import LAST_ARM, STEPS, Saved, State
from bandit_sim.engine.streams import Stream


class _Seen(State):
    rewards: Annotated[float, Saved("rewards_seen", high=STEPS)]


class Scorer(Protocol):
    def score(self, arm: int, step: float, floor: float) -> float:
        """Give the arm's index. `step` is one more than the number of rewards seen. An index that
        is costly may return -inf as soon as it is known to lie below `floor`."""


@compiled
@forwarding("pulled", "renew", "add_to_streak", *SKIPPING)
class Showing(NamedTuple):
    agent: Agent
    scorer: Scorer
    open_arms: OpenArms
    slots: Slots
    scores: Floats
    seen: _Seen

    def select(self, rng: Stream) -> int:
        self._score()
        return self.agent.select(rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self._score()
        return self.agent.probabilities(out)

    def update(self, arm: int, reward: float) -> None:
        self.seen.rewards += 1
        self.agent.update(arm, reward)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.seen.rewards += times
        self.agent.add(arm, reward, times)

    def _score(self) -> None:
        step = self.slots.time(self.seen.rewards)
        for arm in range(len(self.scores)):
            if self.open_arms.is_open(arm):
                self.scores[arm] = self.scorer.score(arm, step, -math.inf)


def showing(agent: Any, scorer: Scorer, kit: Kit) -> Any:
    """Wrap an agent that pulls the highest index, if its run is being traced. The scorer must
    change nothing that a later choice depends on."""
    if kit.shown is None:
        return agent
    choosing = kit.open_arms, kit.slots
    return Showing(agent, scorer, *choosing, kit.shown.scores, _Seen.create())


class Index(Scorer, Protocol):
    def add(self, arm: int, reward: float, times: float) -> None: ...

    def renew(self, arm: int) -> None: ...


def by_highest(
    index: Scorer, problem: Problem, kit: Kit, is_local: bool = False, shown: Scorer | None = None
) -> Chooser:
    """An index `is_local` if it changes only with its own arm's rewards, whatever the step. A trace
    shows its scores, or else those of `shown`."""
    return showing(_ranking(cast(Index, index), problem, kit, is_local), shown or index, kit)


def _ranking(index: Index, problem: Problem, kit: Kit, is_local: bool) -> Chooser:
    if kit.lists:
        return Listing(index, kit.lists, np.zeros(problem.arms), _Seen.create())
    if is_local and not problem.lineup.is_masked:
        return Tournament.create(index, problem.arms)
    return Scan(index, kit.open_arms, np.zeros(problem.arms, np.int64), _ScanState.create())


class _ScanState(State):
    seen: Annotated[float, Saved("rewards_seen", high=STEPS)]
    leader: Annotated[int, Saved("last_leader", high=LAST_ARM)]  # it decides the order of ties
    changes: int  # of the open arms, when the winners were found
    tied: int  # how many winners there are; 0 if they are out of date


@agent_part
class Scan(NamedTuple):
    """Scores every open arm after each reward, starting with the last winner."""

    scorer: Index
    open_arms: OpenArms
    winners: Ints
    state: _ScanState

    def select(self, rng: Stream) -> int:
        self._find_winners()
        return self.winners[rng.integers(self.state.tied) if self.state.tied > 1 else 0]

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self._find_winners()
        out.only(-1)
        for place in range(self.state.tied):
            out.by_arm[self.winners[place]] = 1 / self.state.tied
        return EXACT

    def add(self, arm: int, reward: float, times: float) -> None:
        self.scorer.add(arm, reward, times)
        self.state.seen += times
        self.state.tied = 0

    def renew(self, arm: int) -> None:
        self.scorer.renew(arm)
        self.state.tied = 0

    def _find_winners(self) -> None:
        state = self.state
        if state.tied and state.changes == self.open_arms.changes():
            return
        arm, step, best, tied = state.leader, state.seen + 1, -math.inf, 0
        for _ in range(len(self.winners)):
            if self.open_arms.is_open(arm):
                score = self.scorer.score(arm, step, best)
                if score >= best:
                    tied = tied + 1 if score == best else 1
                    self.winners[tied - 1], best = arm, score
            arm = arm + 1 if arm + 1 < len(self.winners) else 0
        state.tied, state.leader, state.changes = tied, self.winners[0], self.open_arms.changes()


@agent_part
class Listing(NamedTuple):
    """Fills several slots. It scores the last list first, as no arm below all of that matters."""

    scorer: Index
    lists: Lists
    scores: Floats
    seen: _Seen

    def select(self, rng: Stream) -> int:
        step, floor, open_arms = self.lists.time(self.seen.rewards), math.inf, self.lists.open_arms
        for arm in range(len(self.scores)):
            self.scores[arm] = math.nan
        for arm in self.lists.arms:
            is_open = open_arms.is_open(arm)
            self.scores[arm] = self.scorer.score(arm, step, -math.inf) if is_open else -math.inf
            floor = min(floor, self.scores[arm])
        for arm in range(len(self.scores)):
            if math.isnan(self.scores[arm]) and open_arms.is_open(arm):
                self.scores[arm] = self.scorer.score(arm, step, floor)
        return self.lists.fill_with_highest(self.scores, rng)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.scorer.add(arm, reward, times)
        self.seen.rewards += times


class _TournamentState(State):
    filled: bool


@agent_part
class Tournament(NamedTuple):
    """Finds the highest index in log(arms) time, if an index changes only when its arm is pulled.

    Node n has children 2n and 2n + 1, and holds the best score below it and how many arms have
    that score. The leaves, from node `arms` on, are the arms.
    """

    scorer: Index
    best: Floats
    tied: Ints
    state: _TournamentState

    @classmethod
    def create(cls, scorer: Index, arms: int) -> "Tournament":
        best, tied = np.full(2 * arms, -math.inf), np.zeros(2 * arms, np.int64)
        return cls(scorer, best, tied, _TournamentState.create())

    def select(self, rng: Stream) -> int:
        arms = len(self.best) // 2
        if not self.state.filled:
            self._enter_all()
        node, pick = 1, rng.integers(self.tied[1]) if self.tied[1] > 1 else 0
        while node < arms:
            node *= 2
            on_left = self.tied[node] if self.best[node] == self.best[1] else 0
            if pick >= on_left:
                node, pick = node + 1, pick - on_left
        return node - arms

    def probabilities(self, out: ChoiceProbabilities) -> int:
        if not self.state.filled:
            self._enter_all()
        return out.among_highest(self.best[len(self.best) // 2 :])

    def add(self, arm: int, reward: float, times: float) -> None:
        self.scorer.add(arm, reward, times)
        self._enter(arm)

    def renew(self, arm: int) -> None:
        self.scorer.renew(arm)
        self._enter(arm)

    @out_of_line
    def _enter_all(self) -> None:
        self.state.filled = True
        for arm in range(len(self.best) // 2):
            self._enter(arm)

    def _enter(self, arm: int) -> None:
        node, best, tied = len(self.best) // 2 + arm, self.scorer.score(arm, 0, -math.inf), 1
        while node > 1:
            self.best[node], self.tied[node] = best, tied
            rival = self.best[node ^ 1]
            tied = tied * (best >= rival) + self.tied[node ^ 1] * (rival >= best)
            node, best = node >> 1, max(best, rival)
        self.best[1], self.tied[1] = best, tied
