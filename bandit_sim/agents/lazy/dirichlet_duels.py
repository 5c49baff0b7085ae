"""Rejection sampling of one Dirichlet's mean reward, given that it beats a leader's.

Let A and B be the totals of their concentrations. Divide each of the leader's Gammas by 1 + (L /
B)(value - x), and let y be the mean reward that they give. Against the posterior, such a draw has
the weight M (1 + (L / B)(y - x))^B, where M is Chernoff's bound. Then propose the rival above y
from `DirichletTails`, with its Gammas divided in proportion to 1 - (L / A)(value - x). That
envelope has the mass M' (1 - (L / A)(y - x))^A, times any narrowing. The product of those two
powers is 1 at y = x, and less elsewhere. So M M' bounds the probability of a win, for any L >= 0
and x.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.lazy.dirichlet_tails import DirichletTails
from bandit_sim.agents.lazy.tails import ABOVE
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.dirichlet import DirichletArms
from bandit_sim.posteriors.protocol import Posterior


class _Duel(State):
    x: float
    tilt: float  # L / A
    leaders_tilt: float  # L / B
    total: float  # A
    leaders_total: float  # B
    narrowing: float  # a bound, over y, on the two powers times the rival's narrowing


@compiled
class DirichletDuels(NamedTuple):
    posterior: DirichletArms
    tails: DirichletTails
    duels: np.ndarray  # by arm, as `log_win_bound` left them

    @classmethod
    def create(cls, posterior: Posterior) -> "DirichletDuels":
        tails = DirichletTails.create(posterior)
        return cls(tails.posterior, tails, _Duel.array_of(posterior.arms()))

    @out_of_line
    def log_win_bound(self, arm: int, leader: int) -> float:
        duel, log_bound = self.duels[arm], 0.0
        duel.total = self.posterior.sums(arm, 0.0)[1]
        duel.leaders_total = self.posterior.sums(leader, 0.0)[1]
        slope, level = self._best_line(arm, leader)
        if not 0 < level < slope:
            duel.tilt = 0.0
            return 0.0
        duel.x = level / slope
        duel.tilt, duel.leaders_tilt = slope / duel.total, slope / duel.leaders_total
        for outcome in range(len(self.tails.values)):
            offset = self.tails.values[outcome] - duel.x
            own = self.posterior.concentration(arm, outcome)
            theirs = self.posterior.concentration(leader, outcome)
            log_bound -= own * math.log1p(-duel.tilt * offset)
            log_bound -= theirs * math.log1p(duel.leaders_tilt * offset)
        halfway = (1 + duel.x) / 2  # the narrowing rises with y, and past x the powers fall
        duel.narrowing = max(self._aim(arm, halfway), self._powers(arm, halfway))
        return log_bound + math.log(duel.narrowing)

    @out_of_line
    def propose_win(self, arm: int, leader: int, rng: Stream) -> float:
        duel, weighted, total = self.duels[arm], 0.0, 0.0
        if duel.tilt == 0:
            mean = self.posterior.draw(arm, rng)
            return mean if mean > self.posterior.draw(leader, rng) else math.nan
        for outcome in range(len(self.tails.values)):
            value = self.tails.values[outcome]
            gamma = rng.gamma(self.posterior.concentration(leader, outcome))
            gamma /= 1 + duel.leaders_tilt * (value - duel.x)
            weighted, total = weighted + gamma * value, total + gamma
        y = min(weighted / total, 1 - 1e-16)
        coin, powers = rng.random() * duel.narrowing, self._powers(arm, y)
        if coin < powers and coin < powers * self._aim(arm, y):
            return self.tails.propose(arm, ABOVE, rng)
        return math.nan

    def _powers(self, arm: int, y: float) -> float:
        duel = self.duels[arm]
        own = duel.total * math.log1p(-duel.tilt * (y - duel.x))
        return math.exp(own + duel.leaders_total * math.log1p(duel.leaders_tilt * (y - duel.x)))

    @out_of_line
    def _aim(self, arm: int, y: float) -> float:
        """Make the rival's envelope above y, and give its narrowing."""
        duel, tails = self.duels[arm], self.tails
        tails.threshold.x, tails.tilt[arm] = y, duel.tilt / (1 - duel.tilt * (y - duel.x))
        tails.refresh(arm)
        return tails.narrowing[arm]

    def _best_line(self, arm: int, leader: int) -> tuple[float, float]:
        """Give the L and L x at which M M' is about least, by Newton's method. Its log is convex in
        them. No step takes a divisor more than 9/10 of the way to 0."""
        total, leaders_total = self.duels[arm].total, self.duels[arm].leaders_total
        slope = level = 0.0
        for _ in range(50):
            pull = moment = weight = first = second = 0.0
            for outcome in range(len(self.tails.values)):
                value = self.tails.values[outcome]
                line = slope * value - level
                up, down = 1 / (total - line), 1 / (leaders_total + line)
                own = self.posterior.concentration(arm, outcome) * up
                theirs = self.posterior.concentration(leader, outcome) * down
                pull, moment = pull + (theirs - own), moment + (theirs - own) * value
                curve = own * up + theirs * down
                weight, first = weight + curve, first + curve * value
                second += curve * value * value
            middle = first / weight
            more_slope = (moment - pull * middle) / (second - first * middle)
            more_level = more_slope * middle - pull / weight
            share = 1.0
            for end in (0.0, 1.0):
                line, change = slope * end - level, more_slope * end - more_level
                room = total - line if change > 0 else leaders_total + line
                share = min(share, 0.9 * room / max(abs(change), 1e-300))
            slope, level = slope + share * more_slope, level + share * more_level
            if moment * more_slope - pull * more_level < 0.1:
                break
        return slope, level
