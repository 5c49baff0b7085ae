"""An agent, put into each state in turn, and asked what it would do there."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.agents.parts.chances import Chances
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import Arena, pack
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream
from bandit_sim.exact.layers import NEGLIGIBLE, Slabs
from bandit_sim.posteriors.best_arm.tables import BetaTables
from bandit_sim.simulation.job import Job
from bandit_sim.stopping.rules import GO_ON, Rule, make_rule


@compiled
class Learner(NamedTuple):
    """Anything with `add`. It starts afresh for each state, so no rounding can build up."""

    part: Any
    arena: Arena

    def enter(self, slabs: Slabs, slab: int) -> None:
        self.arena.reset()
        for arm in range(len(slabs.successes)):
            successes = slabs.successes[arm]
            self.part.add(arm, 1.0, 1.0 * successes)
            self.part.add(arm, 0.0, 1.0 * (slabs.pulls[slab, arm] - successes))


@compiled
class _NoAppraisal(NamedTuple):
    probabilities: Floats
    losses: Floats

    def compute(self, rng: Stream) -> None:
        pass


def _appraisal(posterior: Any, job: Job, is_needed: bool, with_losses: bool) -> Any:
    if is_needed:
        return BetaTables.create(posterior, job.problem.horizon, with_losses)
    return _NoAppraisal(*np.zeros((2, job.problem.arms)))


@compiled
class Policy(NamedTuple):
    agent: Learner
    chances: Chances
    first_pulls: int  # of each arm

    @classmethod
    def create(cls, job: Job) -> "Policy":
        problem = replace(job.problem, is_fast=False)
        posterior = job.agent.make_beliefs(problem)
        (agent, posterior), arena = pack((job.agent.build(problem, posterior), posterior))
        best_arm = _appraisal(posterior, job, job.agent.needs_chances, False)
        chances = Chances.create(best_arm, True, Stream.seeded())
        return cls(Learner(agent, arena), chances, job.agent.first_pulls(problem))


class Rates(NamedTuple):
    """An arm's chance of a success is (alpha + weight successes) / (strength + weight pulls)."""

    alpha: Floats
    strength: Floats
    weight: float  # 0 for fixed rates, of which a state tells nothing


def push(
    policy: Policy, rates: Rates, slabs: Slabs, targets: Ints, now: Floats, following: Floats
) -> None:
    """Add to `following` where each state's probability goes."""
    shares, successes, arms = policy.chances.by_arm, slabs.successes, len(slabs.successes)
    for slab in range(len(slabs.pulls)):
        pulls, start, least = slabs.pulls[slab], slabs.starts[slab], slabs.pulls[slab, 0]
        for arm in range(arms):
            least, shares[arm] = min(least, pulls[arm]), -pulls[arm]
        policy.chances.among_highest(shares)
        for state in range(start, slabs.starts[slab + 1]):
            if now[state] > NEGLIGIBLE:
                if least >= policy.first_pulls:
                    policy.agent.enter(slabs, slab)
                    policy.agent.part.probabilities(policy.chances)
                stride, earlier = 1, 0  # the part of the state's place that is of earlier arms
                for arm in range(arms):
                    earlier += stride * successes[arm]
                    later = 0
                    for other in range(arms - 1, arm, -1):
                        later = later * (pulls[other] + 1) + successes[other]
                    lost = targets[slab, arm] + earlier + stride * (pulls[arm] + 2) * later
                    alpha = rates.alpha[arm] + rates.weight * successes[arm]
                    rate = alpha / (rates.strength[arm] + rates.weight * pulls[arm])
                    flow = now[state] * shares[arm]
                    following[lost] += flow * (1 - rate)
                    following[lost + stride] += flow * rate
                    stride *= pulls[arm] + 1
            slabs.count_on(slab)


@compiled
class Chooser(NamedTuple):
    """What ends a test: a rule's look, or at the horizon the highest posterior mean."""

    beliefs: Learner
    rule: Rule
    chances: Chances
    has_posterior: bool  # if not, the most pulled arm is the one recommended

    @classmethod
    def create(cls, job: Job) -> "Chooser":
        posterior, arena = pack(job.agent.make_beliefs(job.problem))
        stop = job.stop
        best_arm = _appraisal(posterior, job, bool(stop), bool(stop and stop.expected_loss))
        rule = make_rule(stop, posterior, best_arm, 1.0, -1) if stop else _NoRule()
        chances = Chances.create(best_arm, True, Stream.seeded())
        return cls(
            Learner(posterior, arena), rule, chances, bool(stop) or job.agent.keeps_posterior
        )


@compiled
class _NoRule(NamedTuple):
    decision: int = GO_ON

    def look(self, merits: Floats, rng: Stream) -> int:
        return self.decision


def choose(chooser: Chooser, by_rule: bool, slabs: Slabs, now: Floats, chosen: Floats) -> None:
    """Move the probability of each state that ends here to `chosen`, by the arm that is kept."""
    merits = chooser.chances.by_arm
    for slab in range(len(slabs.pulls)):
        for state in range(slabs.starts[slab], slabs.starts[slab + 1]):
            if now[state] > NEGLIGIBLE:
                chooser.beliefs.enter(slabs, slab)
                for arm in range(len(merits)):
                    mean = chooser.beliefs.part.mean(arm)
                    merits[arm] = mean if chooser.has_posterior else slabs.pulls[slab, arm]
                if not by_rule or chooser.rule.look(merits, chooser.chances.rng) != GO_ON:
                    chooser.chances.among_highest(merits)
                    for arm in range(len(merits)):
                        chosen[arm, state] = now[state] * merits[arm]
                    now[state] = 0.0
            slabs.count_on(slab)
