"""The probabilities of being best for Betas that have seen only a few rewards, from tables.

Every posterior that an arm can reach has its density and distribution function tabulated once, on
nodes evenly spaced in t, where logit = 2 sinh(t). The integrands are analytic and die away doubly
exponentially there, so the trapezoid rule is good to rounding: about 1e-14.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats, Ints, alpha_beta
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.special import LANES, dot, multiply
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.protocol import BetaPosterior

_TAIL = 36.0  # fall in a log density
_TINY = 1e-100  # a floor that keeps products clear of the slow, subnormal floats


def table_nodes(prior: Floats, weight: float, rewards: int) -> range:
    """The numbers of the nodes, which lie `_spacing` apart."""
    a, b = alpha_beta(prior)
    ends = []
    for own, other in ((b, a + weight * rewards), (a, b + weight * rewards)):
        reach = math.sqrt(2 * _TAIL) * np.sqrt(1 / own + 1 / other)
        ends.append(np.max(np.log(other / own) + np.maximum(reach, 0.3 * reach + _TAIL / own)))
    right, left = np.arcsinh(np.array(ends) / 2) / _spacing(prior, weight, rewards)
    count = LANES * math.ceil((left + right + 2) / LANES)
    return range(-math.ceil(left), count - math.ceil(left))


def _spacing(prior: Floats, weight: float, rewards: int) -> float:
    return 0.75 / math.sqrt(prior.sum() + weight * rewards + 8)


class Tables(NamedTuple):
    """The row of n rewards with s successes is first + n (n + 1) / 2 + s."""

    masses: Floats  # [row, node]
    below: Floats
    firsts: Ints  # by arm
    rates: Floats  # by node
    priors: Floats  # [arm, alpha or beta]
    per_weight: float


@lru_cache(maxsize=2)
def _tabulate(prior_bytes: bytes, weight: float, rewards: int) -> Tables:
    prior = np.frombuffer(prior_bytes).reshape(-1, 2)
    t = np.array(table_nodes(prior, weight, rewards)) * _spacing(prior, weight, rewards)
    distinct, which = np.unique(prior, axis=0, return_inverse=True)
    rows = (rewards + 1) * (rewards + 2) // 2
    masses, below = np.empty((2, len(distinct) * rows, len(t)))
    logs, row = (special.log_expit(2 * np.sinh(t)), special.log_expit(-2 * np.sinh(t))), 0
    for alpha, beta in zip(*alpha_beta(distinct), strict=True):
        lower = _lower_tails(np.array([[alpha]]), np.array([[beta]]), t)
        for n in range(rewards + 1):
            wins = weight * np.arange(n + 1)[:, None]
            a, b = alpha + wins, beta + wins[::-1]
            density = special.softmax(a * logs[0] + b * logs[1] + np.log(np.cosh(t)), axis=1)
            masses[row : row + n + 1], below[row : row + n + 1] = density, lower
            row += n + 1
            if weight == 1:  # one more failure adds density / b, and a success takes density / a
                density /= 2 * np.cosh(t) * _spacing(prior, weight, rewards)
                lower = np.vstack([lower + density / b, lower[-1] - density[-1] / a[-1]])
            else:
                wins = weight * np.arange(n + 2)[:, None]
                lower = _lower_tails(alpha + wins, beta + wins[::-1], t)
    return Tables(
        masses=constant(masses.clip(_TINY, out=masses)),
        below=constant(below.clip(_TINY**0.3, out=below)),
        firsts=constant(which.ravel() * rows),
        rates=constant(np.exp(logs[0])),
        priors=constant(np.column_stack(alpha_beta(prior))),
        per_weight=1 / weight,
    )


def _lower_tails(a: Floats, b: Floats, t: Floats) -> Floats:
    """Far out, where the rate would round to 0 or 1, the tail's first term is all of it."""
    logits = -2 * np.sinh(np.abs(t))
    near, far = np.where(t < 0, a, b), np.where(t < 0, b, a)
    first_term = np.exp(np.minimum(near * logits - np.log(near) - special.betaln(a, b), 0))
    tails = np.where(logits < -600, first_term, special.betainc(near, far, special.expit(logits)))
    return np.where(t < 0, tails, 1 - tails)


@compiled
class BetaTables(NamedTuple):
    posterior: BetaPosterior
    tables: Tables
    with_losses: bool
    probabilities: Floats
    losses: Floats
    rows: Ints  # by arm
    scratch: Floats

    @classmethod
    def create(cls, prior: BetaPosterior, rewards: int, with_losses: bool) -> "BetaTables":
        """The Beta posteriors must have seen nothing yet, and will see up to so many rewards."""
        tables, arms = _tabulate(prior.state.tobytes(), prior.weight(), rewards), prior.arms()
        by_arm = np.zeros(arms), np.zeros(arms), np.zeros(arms, np.int64)
        return cls(prior, tables, with_losses, *by_arm, np.zeros(len(tables.rates)))

    def compute(self, rng: Stream) -> None:
        """The leader gets what the others leave, so that their small probabilities keep their
        digits."""
        leader, most, rest = 0, -1.0, 1.0
        for arm in range(len(self.rows)):
            a, b = self.posterior.parameters(arm)
            wins = int((a - self.tables.priors[arm, 0]) * self.tables.per_weight + 0.5)
            n = wins + int((b - self.tables.priors[arm, 1]) * self.tables.per_weight + 0.5)
            self.rows[arm] = self.tables.firsts[arm] + n * (n + 1) // 2 + wins
            leader, most = arm if a / b > most else leader, max(most, a / b)
        for arm in range(len(self.rows)):
            if arm != leader:
                self.probabilities[arm] = self._probability(arm)
                rest -= self.probabilities[arm]
        self.probabilities[leader] = rest
        if self.with_losses:
            best = self.moments_of_best()[0]
            for arm in range(len(self.rows)):
                self.losses[arm] = best - self.posterior.mean(arm)

    def _probability(self, arm: int) -> float:
        masses, below = self.tables.masses[self.rows[arm]], self.tables.below
        if len(self.rows) == 2:
            return dot(masses, below[self.rows[1 - arm]])
        last = len(self.rows) - 1 - (arm == len(self.rows) - 1)
        self._weigh(arm, last)
        return dot(self.scratch, below[self.rows[last]])

    def _weigh(self, arm: int, left_out: int) -> None:
        """The arm's masses, times the probability that the others but one lie below."""
        masses = self.tables.masses[self.rows[arm]]
        for node in range(len(masses)):
            self.scratch[node] = masses[node]
        for other in range(len(self.rows)):
            if other != arm and other != left_out:
                lower = self.tables.below[self.rows[other]]
                for node in range(len(masses)):
                    self.scratch[node] *= lower[node]

    def moments_of_best(self) -> tuple[float, float]:
        """Give the first two moments of the highest rate, for the state of the last `compute`."""
        mean = square = 0.0
        for arm in range(len(self.rows)):
            self._weigh(arm, -1)
            mean += dot(self.scratch, self.tables.rates)
            multiply(self.scratch, self.tables.rates, self.scratch)
            square += dot(self.scratch, self.tables.rates)
        return mean, square
