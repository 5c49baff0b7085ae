"""The Bayes-optimal policy for Bernoulli arms, by backward induction (Bellman, 1956).

A state is the failures and successes of every arm. Written as running totals T[0] <= T[1] <= ...,
it has the rank sum of C(T[j] + j, j + 1), which numbers the states without gaps, in order of steps.

If arms can be closed, each set of open arms has its own policy. Its states have one more count in
front: the steps that were spent on closed arms.
"""

import math
from collections.abc import Set
from functools import lru_cache
from typing import Annotated, ClassVar, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser, agent_part
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import ALPHA, BETA, Floats, Ints
from bandit_sim.base.settings import mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import native
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.state import STEPS, Saved
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import PLAIN_BETAS
from bandit_sim.posteriors.protocol import BetaPosterior, Posterior

_MOST_ARMS, _MOST_STATES = 8, 100_000_000


class Solution(NamedTuple):
    policy: NDArray[np.uint8]  # by rank: a bit for each optimal arm
    value: float  # the expected successes, under the prior


def _rank_terms(counts: int, horizon: int) -> Ints:
    """Tabulate, by j and by total, that total's term of the rank."""
    terms = [[math.comb(t + j, j + 1) for t in range(horizon + 2)] for j in range(counts)]
    return constant(np.array(terms))


def solve(prior: Floats, horizon: int, has_closed_arms: bool = False) -> Solution:
    """`prior` is the state of the open arms' Beta posteriors."""
    size = 2 * len(prior) + has_closed_arms
    ranks = _rank_terms(size, horizon)
    policy = np.zeros(ranks[-1, horizon], np.uint8)
    ahead = np.zeros(1 << int(2 * math.comb(horizon + size - 1, size - 1)).bit_length())
    totals, values = np.full(size, horizon - 1), np.zeros(len(prior))
    native(_induct, np.array(prior), ranks, totals, policy, ahead, values)
    return Solution(constant(policy), ahead[0])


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
            j = 2 * arm + len(totals) % 2
            child += ranks[j + 1, totals[j + 1] + 1] - ranks[j + 1, totals[j + 1]]
            won = ahead[child & ring]
            child += ranks[j, totals[j] + 1] - ranks[j, totals[j]]
            lost = ahead[child & ring]
            a = prior[arm, ALPHA] + (totals[j + 1] - totals[j])
            b = prior[arm, BETA] + (totals[j] - (totals[j - 1] if j else 0))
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


@agent_part
class Optimal(NamedTuple):
    posterior: Posterior
    open_arms: OpenArms
    policies: NDArray[np.uint8]  # end to end
    starts: Ints  # by the bits of the open arms: where their policy starts
    ranks: Ints
    counts: Annotated[Ints, Saved("outcome_counts", high=STEPS)]  # [arm, outcome]
    is_optimal: Floats

    def select(self, rng: Stream) -> int:
        self._look_up()
        return self.open_arms.highest(self.is_optimal, rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        self._look_up()
        return out.among_highest(self.is_optimal)

    def _look_up(self) -> None:
        arms, bits, total = len(self.counts), 0, 0
        for arm in range(arms):
            if self.open_arms.is_open(arm):
                bits |= 1 << arm
            else:
                total += self.counts[arm, BETA] + self.counts[arm, ALPHA]
        rank, j = total, 1 if self.open_arms.how_many() < arms else 0
        for arm in range(arms):
            if self.open_arms.is_open(arm):
                for count in self.counts[arm]:
                    total += count
                    rank, j = rank + self.ranks[j, total], j + 1
        choices = 0 + self.policies[self.starts[bits] + rank]
        for arm in range(arms):
            if self.open_arms.is_open(arm):
                self.is_optimal[arm], choices = choices & 1, choices >> 1

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.counts[arm, ALPHA if reward > 0 else BETA] += int(times)

    def after_loading(self, steps: int) -> None:
        if self.counts.sum() > steps:
            raise ValueError("there are more outcomes than steps")


@lru_cache(maxsize=4)
def _policies(prior_bytes: bytes, horizon: int, is_masked: bool) -> tuple[NDArray[np.uint8], Ints]:
    """Solve for each set of arms that may be open. Give the policies, and where each starts."""
    prior = np.frombuffer(prior_bytes).reshape(-1, 2)
    starts, policies = np.zeros(1 << len(prior), np.int64), list[NDArray[np.uint8]]()
    for bits in range(1 if is_masked else len(starts) - 1, len(starts)):
        is_open = (bits >> np.arange(len(prior))) % 2 == 1
        starts[bits] = sum(map(len, policies))
        policies.append(solve(prior[is_open], horizon, not is_open.all()).policy)
    return constant(np.concatenate(policies)), constant(starts)


class OptimalSettings(BayesianSettings):
    """The policy with the highest expected reward under its prior. For small problems only."""

    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR - {Ability.CORRECTIONS, Ability.NEWCOMERS}
    needs: ClassVar[tuple[Ability, ...]] = PLAIN_BETAS

    def check_problem(self, problem: Problem) -> None:
        if problem.arms > _MOST_ARMS:
            raise mistake(f"`optimal` serves up to {_MOST_ARMS} arms; try `gittins`")
        if count_states(problem.arms, problem.horizon, problem.lineup.is_masked) > _MOST_STATES:
            longest = 1
            while count_states(problem.arms, longest + 1, problem.lineup.is_masked) <= _MOST_STATES:
                longest += 1
            raise mistake(
                f"too large for `optimal`: with {problem.arms} arms the horizon may be "
                f"{longest:,} at most; shorten it, or try `gittins`"
            )

    def plans_for_horizon(self, problem: Problem) -> bool:
        return True

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        arms, prior = problem.arms, cast(BetaPosterior, kit.posterior).state.tobytes()
        policies, starts = _policies(prior, problem.horizon, problem.lineup.is_masked)
        ranks, counts = _rank_terms(2 * arms, problem.horizon), np.zeros((arms, 2), np.int64)
        return Optimal(
            kit.posterior, kit.open_arms, policies, starts, ranks, counts, np.zeros(arms)
        )


def count_states(arms: int, horizon: int, is_masked: bool = False) -> int:
    states = math.comb(horizon + 2 * arms, 2 * arms)
    if is_masked:
        for left in range(1, arms):
            states += math.comb(arms, left) * math.comb(horizon + 2 * left + 1, 2 * left + 1)
    return states
