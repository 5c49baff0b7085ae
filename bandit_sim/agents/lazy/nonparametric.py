"""Non-parametric Thompson sampling that seldom weighs the rewards of the most pulled arm.

The others are drawn, and the best of them has a shortfall x from the upper bound. The leader loses
if S, the sum of w (shortfall - x) over its rewards, is positive, where the w are exponential. For t
> 0, their density times e^(tS) is an envelope there. It is again a product of exponentials, of mass
m, the product of 1 / (1 - t (shortfall - x)). The leader's sums of shortfalls and of their squares
bound that by some M. So with probability M, propose from the envelope, and let the leader lose with
probability (m / M) e^(-tS) if S > 0. That is exactly the probability that it loses.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.protocol import agent_part
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import out_of_line
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream


class _Seen(State):
    atoms: int
    leader: int  # the most pulled arm


@agent_part
class LazyNonparametric(NamedTuple):
    """The first atoms are those at the upper bound, one an arm."""

    shortfalls: Floats  # by atom
    earlier: Ints  # the same arm's previous atom, or -1
    latest: Ints  # by arm
    counts: Floats
    sums: Floats
    squares: Floats
    largest: Floats
    seen: _Seen
    high: float

    @classmethod
    def create(cls, arms: int, horizon: int, high: float) -> "LazyNonparametric":
        atoms = np.zeros(arms + horizon), np.full(arms + horizon, -1), np.arange(arms)
        sums = np.ones(arms), np.zeros(arms), np.zeros(arms), np.zeros(arms)
        return cls(*atoms, *sums, _Seen.create(atoms=arms), high)

    def select(self, rng: Stream) -> int:
        leader, rival, least, tied = self.seen.leader, self.seen.leader, math.inf, 0
        for arm in range(len(self.latest)):
            shortfall = math.inf if arm == leader else self._draw(arm, rng)
            tied = 1 if shortfall < least else tied + (shortfall == least and arm != leader)
            if shortfall < least or (
                shortfall == least and arm != leader and rng.integers(tied) == 0
            ):
                rival, least = arm, shortfall
        if self.sums[leader] == least == 0:
            return leader if rng.integers(tied + 1) == 0 else rival
        return rival if rival != leader and self._loses(leader, least, rng) else leader

    def update(self, arm: int, reward: float) -> None:
        atom, shortfall = self.seen.atoms, self.high - reward
        self.shortfalls[atom] = shortfall
        self.earlier[atom] = self.latest[arm]
        self.latest[arm] = atom
        self.seen.atoms += 1
        self.counts[arm] += 1
        self.sums[arm] += shortfall
        self.squares[arm] += shortfall * shortfall
        self.largest[arm] = max(self.largest[arm], shortfall)
        if self.counts[arm] > self.counts[self.seen.leader]:
            self.seen.leader = arm

    @out_of_line
    def _draw(self, arm: int, rng: Stream) -> float:
        atom, weighted, total = self.latest[arm], 0.0, 0.0
        while atom >= 0:
            weight = rng.exponential()
            weighted, total = weighted + weight * self.shortfalls[atom], total + weight
            atom = self.earlier[atom]
        return weighted / total

    def _loses(self, arm: int, x: float, rng: Stream) -> bool:
        """For y < 1, -log(1 - y) <= y + y^2 / (2 (1 - max(y, 0)))."""
        lead, reach = self.counts[arm] * x - self.sums[arm], self.largest[arm] - x
        if reach <= 0:
            return False
        spread = self.squares[arm] + x * (lead - self.sums[arm]) + 1e-12 * self.squares[arm]
        tilt = max(lead, 0.0) / (spread + abs(lead) * reach)
        log_bound = -tilt * lead + tilt * tilt * spread / (2 * (1 - tilt * reach))
        if lead <= 0 or log_bound > -0.5:
            return self._draw(arm, rng) > x
        return rng.exponential() > -log_bound and self._propose(arm, x, tilt, log_bound, rng)

    @out_of_line
    def _propose(self, arm: int, x: float, tilt: float, log_bound: float, rng: Stream) -> bool:
        atom, excess, log_mass = self.latest[arm], 0.0, 0.0
        while atom >= 0:
            distance = self.shortfalls[atom] - x
            excess += distance * rng.exponential() / (1 - tilt * distance)
            log_mass -= math.log1p(-tilt * distance)
            atom = self.earlier[atom]
        return excess > 0 and rng.exponential() > log_bound - log_mass + tilt * excess
