"""Top-two Thompson sampling (Russo, 2016), which seeks the best arm rather than low regret."""

import math
from collections.abc import Set
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from bandit_sim.agents.base import BY_POSTERIOR, BayesianSettings
from bandit_sim.agents.lazy.dirichlet_duels import DirichletDuels
from bandit_sim.agents.parts.probabilities import EXACT, UNKNOWN, ChoiceProbabilities
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import LEARNING, Chooser, agent_part
from bandit_sim.agents.thompson import Thompson
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.base.settings import Probability, mistake
from bandit_sim.engine.arena import Memo
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.special import softmax
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.dirichlet import DirichletFamily
from bandit_sim.posteriors.protocol import Beliefs

_REDRAWS, _LIKELY = 3, 0.25  # plain redraws are tried first where a bound is above this
_RESOLVED = 1e-4  # below this, quadrature cannot tell how the challengers share their probability


class Duels(Protocol):
    """Rejection sampling of an arm's draw, given that it beats the leader's."""

    def log_win_bound(self, arm: int, leader: int) -> float:
        """Give the log of a bound on the probability of that."""

    def propose_win(self, arm: int, leader: int, rng: Stream) -> float:
        """With that probability over the latest bound, give the arm's score, or else NaN."""


class _Known(State):
    """The log of a bound, with the parameters of the arm and of the leader that gave it."""

    log_bound: float
    a: float
    b: float
    leader_a: float
    leader_b: float


@compiled
@forwarding("propose_win")
class RememberedDuels(NamedTuple):
    """Those of Betas or Normals, whose bounds are kept until an arm's two parameters change."""

    posterior: Any
    known: Memo  # by arm

    def log_win_bound(self, arm: int, leader: int) -> float:
        own = self.known[arm]
        both = self.posterior.parameters(arm) + self.posterior.parameters(leader)
        if both != (own.a, own.b, own.leader_a, own.leader_b):
            own.log_bound = self.posterior.log_win_bound(arm, leader)
            own.a, own.b, own.leader_a, own.leader_b = both
        return own.log_bound


@agent_part
@forwarding(*LEARNING)
class TopTwo(NamedTuple):
    thompson: Thompson
    leader_share: float
    bounds: Floats
    duels: Duels

    def select(self, rng: Stream) -> int:
        leader = self._draw(rng)
        open_arms = self.thompson.open_arms
        if open_arms.how_many() == 1 or rng.random() < self.leader_share:
            return leader
        if bound_challengers(self.duels, open_arms, leader, self.bounds) > _LIKELY:
            for _ in range(_REDRAWS):
                challenger = self._draw(rng)
                if challenger != leader:
                    return challenger
        posterior = self.thompson.posterior
        return draw_challenger(posterior, self.duels, open_arms, leader, self.bounds, rng)

    def probabilities(self, out: ChoiceProbabilities) -> int:
        """With p the probabilities of being best, j challenges i with probability p[j] / (1 -
        p[i])."""
        trust = out.of_being_best()
        if trust != EXACT or out.open_arms.how_many() == 1:
            return trust
        best, first = out.best_arm.probabilities, 0
        for arm in range(len(best)):
            first = arm if best[arm] > best[first] else first
        rest = odds = 0.0  # of the arms but the first, whose 1 - p would lose its digits
        for arm in range(len(best)):
            if arm != first:
                rest, odds = rest + best[arm], odds + best[arm] / (1 - best[arm])
        if rest == 0:
            return UNKNOWN
        for arm in range(len(best)):
            own = 0.0 if arm == first else best[first] / rest - best[arm] / (1 - best[arm])
            out.by_arm[arm] *= self.leader_share + (1 - self.leader_share) * (odds + own)
        return EXACT if rest > _RESOLVED else UNKNOWN

    @out_of_line
    def _draw(self, rng: Stream) -> int:
        return self.thompson.select(rng)


@compiled
def bound_challengers(duels: Duels, open_arms: OpenArms, leader: int, bounds: Floats) -> float:
    """Fill in each arm's share of the bounds on beating the leader, and give the largest bound."""
    largest = -math.inf
    for arm in range(len(bounds)):
        is_rival = arm != leader and open_arms.is_open(arm)
        bounds[arm] = duels.log_win_bound(arm, leader) if is_rival else -math.inf
        largest = max(largest, bounds[arm])
    softmax(bounds)
    return math.exp(largest)


@compiled
@out_of_line
def draw_challenger(
    posterior: Beliefs, duels: Duels, open_arms: OpenArms, leader: int, bounds: Floats, rng: Stream
) -> int:
    """Give the winner of a draw, given that it is not the leader.

    Redrawing until that happens takes exponentially long once the leader is clear. Instead, pick an
    arm in proportion to a bound on its probability of beating the leader, thin that to the true
    probability, and keep it if it beats the other arms too. An arm is then returned in proportion
    to its probability of being best, which is the same distribution.
    """
    while True:
        challenger = rng.choice(bounds)
        score = duels.propose_win(challenger, leader, rng)
        wins = challenger != leader and not math.isnan(score)
        for arm in range(len(bounds)):
            if wins and arm not in (leader, challenger) and open_arms.is_open(arm):
                wins = posterior.draw(arm, rng) <= score
        if wins:
            return challenger


class TopTwoSettings(BayesianSettings):
    """Pulls the winner of a Thompson draw, or else the first other arm to win a redraw."""

    leader_share: Probability = 0.5
    """How often the first winner is pulled; the paper's beta."""

    # Quadrature cannot tell the challengers of a clear leader apart, as a batch would need.
    abilities: ClassVar[Set[Ability]] = BY_POSTERIOR - {Ability.BATCHES}
    needs: ClassVar[tuple[Ability, ...]] = (
        Ability.OF_THE_MEAN,
        Ability.CONJUGATE,
    )
    uses_best_arm: ClassVar[bool] = True

    def check_problem(self, problem: Problem) -> None:
        prior = problem.model.prior  # past these ends, rounding would upset the bounds
        if problem.model.can(Ability.BETA) and not 1e-6 <= prior.min() <= prior.max() <= 1e12:
            raise mistake("top-two sampling needs concentrations from 1e-6 to 1e12", "prior")
        if _has_dirichlets(problem) and not problem.model.can(Ability.TAIL_BOUNDS):
            raise mistake(
                "top-two sampling on ratings needs concentrations from 0.5 to 1e9", "prior"
            )

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        thompson = Thompson.create(kit)
        duels: Any = RememberedDuels(kit.posterior, _Known.array_of(problem.arms).view(Memo))
        if _has_dirichlets(problem):
            duels = DirichletDuels.create(kit.posterior)
        return TopTwo(thompson, self.leader_share, np.zeros(problem.arms), duels)


def _has_dirichlets(problem: Problem) -> bool:
    return isinstance(problem.model.family, DirichletFamily)
