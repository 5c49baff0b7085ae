"""An agent, put into each state in turn, and asked what it would do there.

A *layer* holds the states after one number of steps. A state is each arm's pulls and successes.
Those that share their pulls make a *slab*, within which the first arm's successes run fastest.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.protocol import Agent
from bandit_sim.agents.stopping.rules import Rule, make_rule
from bandit_sim.agents.stopping.settings import GO_ON
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.arena import Arena, pack
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import tabulated_best_arm
from bandit_sim.posteriors.protocol import Beliefs
from bandit_sim.simulation.builder import build_agent
from bandit_sim.simulation.job import Job

NEGLIGIBLE = 1e-25  # a state this unlikely is dropped; all of them together are below rounding


@compiled
class Slabs(NamedTuple):
    pulls: Ints  # [slab, arm]
    starts: Ints  # the place of each one's first state, and then the number of states
    successes: Ints  # by arm, in the state that a loop has reached

    def count_on(self, slab: int) -> None:
        """Move to the next state, or from the slab's last to the next one's first."""
        for arm in range(len(self.successes)):
            if self.successes[arm] < self.pulls[slab, arm]:
                self.successes[arm] += 1
                return
            self.successes[arm] = 0


@dataclass(frozen=True)
class Layer:
    pulls: Ints

    @cached_property
    def slabs(self) -> Slabs:
        starts = np.concatenate([[0], (self.pulls + 1).prod(axis=1).cumsum()])
        return Slabs(self.pulls, starts, np.zeros(self.pulls.shape[1], np.int64))

    @property
    def states(self) -> int:
        return int(self.slabs.starts[-1])

    def by_slab(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.slabs.starts[:-1])

    def following(self) -> tuple["Layer", Ints]:
        """Give the next layer; and by slab and arm, where the slab starts that a pull leads to."""
        arms = self.pulls.shape[1]
        after = (self.pulls[:, None] + np.eye(arms, dtype=np.int64)).reshape(-1, arms)
        pulls, places = np.unique(after, axis=0, return_inverse=True)
        layer = Layer(np.ascontiguousarray(pulls))
        return layer, layer.slabs.starts[places].reshape(-1, arms)

    def rewards(self, prices: Floats) -> Floats:
        """Give what all the arms have paid, by state."""
        slab = np.repeat(np.arange(len(self.pulls)), np.diff(self.slabs.starts))
        place, total = np.arange(self.states) - self.slabs.starts[slab], np.zeros(self.states)
        for pulls, price in zip(self.pulls.T, prices, strict=True):
            place, own = np.divmod(place, pulls[slab] + 1)
            total += price * own
        return total


@compiled
class Restarting(NamedTuple):
    """An agent that starts afresh for each state, so that no rounding can build up."""

    agent: Agent
    arena: Arena
    prices: Floats  # what a success pays, by arm
    pulls_heard: int  # of each arm; later ones make no difference to it

    def enter(self, slabs: Slabs, slab: int) -> None:
        self.arena.reset()
        for arm in range(len(slabs.successes)):
            pulls, successes = slabs.pulls[slab, arm], slabs.successes[arm]
            for _ in range(min(pulls, self.pulls_heard)):
                self.agent.pulled(arm)
            self.agent.add(arm, self.prices[arm], 1.0 * successes)
            self.agent.add(arm, 0.0, 1.0 * (pulls - successes))


@compiled
class _Unused(NamedTuple):
    """Stands in for a table of the probabilities of being best, and for a rule."""

    probabilities: Floats
    losses: Floats

    def compute(self, rng: Stream) -> None:
        pass

    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        return GO_ON


@compiled
class Policy(NamedTuple):
    learner: Restarting
    probabilities: ChoiceProbabilities
    rule: Rule
    beliefs: Beliefs
    has_posterior: bool  # if not, the most pulled arm is the one recommended

    @classmethod
    def create(cls, job: Job) -> "Policy":
        problem, stop, rng = job.problem, job.stop, Stream.seeded()
        built = build_agent(job.agent, problem, rng, stop=stop)
        (agent, posterior, true), arena = pack((built.agent, built.posterior, built.rule_posterior))
        model, prices = problem.model, problem.model.worth.price_by_arm(problem.arms)
        best_arm: Any = _Unused(*np.zeros((2, problem.arms)))
        rule = best_arm
        if job.agent.uses_best_arm:
            best_arm = tabulated_best_arm(posterior, model, problem.horizon, with_losses=False)
        if stop:
            own = tabulated_best_arm(true, model, problem.horizon, bool(stop.expected_loss))
            rule = make_rule(stop, problem, true, own, built.mask, job.control)
        learner = Restarting(agent, arena, prices, job.agent.first_pulls(problem))
        probabilities = built.probabilities(rng, best_arm)
        return cls(learner, probabilities, rule, posterior, "posterior" in built.watches)


class Rates(NamedTuple):
    """An arm's probability of a success is (alpha + weight successes) / (strength + weight
    pulls)."""

    alpha: Floats
    strength: Floats
    weight: float  # 0 for fixed rates, of which a state tells nothing


@compiled
def rate_of(rates: Rates, slabs: Slabs, slab: int, arm: int) -> float:
    alpha = rates.alpha[arm] + rates.weight * slabs.successes[arm]
    return alpha / (rates.strength[arm] + rates.weight * slabs.pulls[slab, arm])


def push(
    policy: Policy, rates: Rates, slabs: Slabs, targets: Ints, now: Floats, following: Floats
) -> None:
    """Add to `following` where each state's probability goes."""
    shares, successes, arms = policy.probabilities.by_arm, slabs.successes, len(slabs.successes)
    for slab in range(len(slabs.pulls)):
        pulls = slabs.pulls[slab]
        for state in range(slabs.starts[slab], slabs.starts[slab + 1]):
            if now[state] > NEGLIGIBLE:
                policy.learner.enter(slabs, slab)
                policy.learner.agent.probabilities(policy.probabilities)
                stride, earlier = 1, 0  # the part of the state's place that is of earlier arms
                for arm in range(arms):
                    earlier += stride * successes[arm]
                    later = 0
                    for other in range(arms - 1, arm, -1):
                        later = later * (pulls[other] + 1) + successes[other]
                    lost = targets[slab, arm] + earlier + stride * (pulls[arm] + 2) * later
                    rate, flow = rate_of(rates, slabs, slab, arm), now[state] * shares[arm]
                    following[lost] += flow * (1 - rate)
                    following[lost + stride] += flow * rate
                    stride *= pulls[arm] + 1
            slabs.count_on(slab)


def choose(policy: Policy, look: int, slabs: Slabs, now: Floats, chosen: Floats) -> None:
    """Move the probability of each state that ends here to `chosen`, by the arm that is kept.
    `look` is the step of the rule's look, or 0 if every state ends."""
    merits = policy.probabilities.by_arm
    for slab in range(len(slabs.pulls)):
        for state in range(slabs.starts[slab], slabs.starts[slab + 1]):
            if now[state] > NEGLIGIBLE:
                policy.learner.enter(slabs, slab)
                for arm in range(len(merits)):
                    mean = policy.beliefs.mean(arm)
                    merits[arm] = mean if policy.has_posterior else slabs.pulls[slab, arm]
                if not look or policy.rule.look(look, merits, policy.probabilities.rng) != GO_ON:
                    policy.probabilities.among_highest(merits)
                    for arm in range(len(merits)):
                        chosen[arm, state] = now[state] * merits[arm]
                    now[state] = 0.0
            slabs.count_on(slab)
