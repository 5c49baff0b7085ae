"""The Bayes-optimal policy for Bernoulli arms, by backward induction (Bellman, 1956).

A state is the failures and successes of every arm. Written as running totals T[0] <= T[1] <= ...,
it has the rank sum of C(T[j] + j, j + 1), which numbers the states without gaps, in order of steps.
"""

import math
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.agents.base import Basis, BayesianSettings, Problem
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats, Ints
from bandit_sim.beta_order import ALPHA, BETA
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, native
from bandit_sim.engine.protocols import Agent
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import mistake
from bandit_sim.posteriors.models import FamilyName
from bandit_sim.posteriors.protocol import Posterior, as_beta

_MOST_ARMS, _MOST_STATES = 8, 100_000_000


class Solution(NamedTuple):
    policy: NDArray[np.uint8]  # by rank: a bit for each optimal arm
    ranks: Ints  # [j, total]: that total's term of the rank
    value: float  # the expected successes, under the prior


def solve(prior: Floats, horizon: int) -> Solution:
    """`prior` is the state of Beta posteriors."""
    size = 2 * len(prior)
    ranks = np.array([[math.comb(t + j, j + 1) for t in range(horizon + 2)] for j in range(size)])
    policy = np.zeros(ranks[-1, horizon], np.uint8)
    ahead = np.zeros(1 << int(2 * math.comb(horizon + size - 1, size - 1)).bit_length())
    totals, values = np.full(size, horizon - 1), np.zeros(len(prior))
    native(_induct, np.array(prior), ranks, totals, policy, ahead, values)
    return Solution(constant(policy), constant(ranks), ahead[0])


def _induct(
    prior: Floats,
    ranks: Ints,
    totals: Ints,
    policy: NDArray[np.uint8],
    ahead: Floats,  # the successes still to come, by rank, in a ring that holds two steps' states
    values: Floats,  # the same by arm, from the current state
) -> None:
    ring = len(ahead) - 1
    for rank in range(len(policy) - 1, -1, -1):
        child, best = rank, 0.0
        for arm in range(len(prior) - 1, -1, -1):
            j = 2 * arm
            child += ranks[j + 1, totals[j + 1] + 1] - ranks[j + 1, totals[j + 1]]
            won = ahead[child & ring]
            child += ranks[j, totals[j] + 1] - ranks[j, totals[j]]
            lost = ahead[child & ring]
            a = prior[arm, ALPHA] + (totals[j + 1] - totals[j])
            b = prior[arm, BETA] + (totals[j] - (totals[j - 1] if arm else 0))
            values[arm] = (a * (1 + won) + b * lost) / (a + b)
            best = max(best, values[arm])
        for arm in range(len(prior)):
            if values[arm] >= best * (1 - 1e-14):
                policy[rank] |= 1 << arm
        ahead[rank & ring] = best
        first = 0  # the state before this one lowers its first total that is above 0
        while first < len(totals) - 1 and totals[first] == 0:
            first += 1
        for j in range(first + 1):
            totals[j] = totals[first] - 1


@compiled
class Optimal(NamedTuple):
    posterior: Posterior
    policy: NDArray[np.uint8]
    ranks: Ints
    totals: Ints
    is_optimal: Floats

    def select(self, rng: Stream) -> int:
        self._look_up()
        return rng.argmax(self.is_optimal)

    def _look_up(self) -> None:
        rank = 0
        for j in range(len(self.totals)):
            rank += self.ranks[j, self.totals[j]]
        for arm in range(len(self.is_optimal)):
            self.is_optimal[arm] = (self.policy[rank] >> arm) & 1

    def probabilities(self, chances: Chances) -> bool:
        self._look_up()
        return chances.among_highest(self.is_optimal)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        for j in range(2 * arm + int(reward > 0), len(self.totals)):
            self.totals[j] += int(times)


@lru_cache(maxsize=4)
def _solve_once(prior: bytes, horizon: int) -> Solution:
    return solve(np.frombuffer(prior).reshape(-1, 2), horizon)


class OptimalSettings(BayesianSettings):
    """The policy with the highest expected reward under its prior. For small problems only."""

    families: ClassVar[tuple[FamilyName, ...]] = ("beta",)

    def chooses_by(self) -> Basis:
        return "conjugacy"

    def check_problem(self, problem: Problem) -> None:
        if problem.arms > _MOST_ARMS:
            raise mistake(f"`optimal` serves up to {_MOST_ARMS} arms; try `gittins`")
        if count_states(problem.arms, problem.horizon) > _MOST_STATES:
            longest = 1
            while count_states(problem.arms, longest + 1) <= _MOST_STATES:
                longest += 1
            raise mistake(
                f"too large for `optimal`: with {problem.arms} arms the horizon may be "
                f"{longest:,} at most; shorten it, or try `gittins`"
            )

    def plans_for_horizon(self, problem: Problem) -> bool:
        return True

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        solution = _solve_once(as_beta(posterior).state.tobytes(), problem.horizon)
        totals = np.zeros(2 * problem.arms, np.int64)
        return Optimal(posterior, solution.policy, solution.ranks, totals, np.zeros(problem.arms))


def count_states(arms: int, horizon: int) -> int:
    return math.comb(horizon + 2 * arms, 2 * arms)
