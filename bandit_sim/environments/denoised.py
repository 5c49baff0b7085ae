"""Drawing a table's true probabilities from their posterior, given its counts.

Each sampler here wraps the source of a run's counts, which is one table or a draw of one test.
"""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Watches, watches_of
from bandit_sim.engine.special import softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.drawn import TrueProbabilities

_METROPOLIS_STEPS = 50
_METROPOLIS_WORK = 20_000  # steps times arms times outcomes, at most
_LEAST = 1e-300  # keeps a concentration above 0


@compiled
def _log_evidence(concentration: Floats, counts: Floats) -> float:
    """Give the log of the probability of one sequence with these counts, under a Dirichlet."""
    log, strength, trials = 0.0, 0.0, 0.0
    for outcome in range(len(counts)):
        own = concentration[outcome]
        log += math.lgamma(own + counts[outcome]) - math.lgamma(own)
        strength, trials = strength + own, trials + counts[outcome]
    return log - math.lgamma(strength + trials) + math.lgamma(strength)


@compiled
def _draw_posterior(prior: Floats, counts: Floats, probabilities: Floats, rng: Stream) -> None:
    for outcome in range(len(counts)):
        probabilities[outcome] = prior[outcome] + counts[outcome]
    rng.dirichlet(probabilities, probabilities)


@compiled
class UnderMixture(NamedTuple):
    """The exact posterior under a mixture of Dirichlets. A plain prior is a mixture of one."""

    table: Floats
    counts: TrueProbabilities
    components: Floats  # [component, arm, outcome]
    weights: Floats  # [arm, component]
    sharing: int  # how many arms share a component: 1, or all
    probabilities: Floats  # by component

    @classmethod
    def create(
        cls, counts: TrueProbabilities, components: Floats, weights: Floats, is_shared: bool
    ) -> "UnderMixture":
        shape, count = counts.table.shape, len(components)
        components = constant(np.broadcast_to(components, (count, *shape)))
        weights = np.broadcast_to(weights, (shape[0], count))
        sharing, probabilities = shape[0] if is_shared else 1, np.zeros(count)
        return cls(np.zeros(shape), counts, components, constant(weights), sharing, probabilities)

    def watches(self) -> Watches:
        return watches_of(self.counts)

    @out_of_line
    def draw(self, rng: Stream) -> None:
        self.counts.draw(rng)
        for first in range(0, len(self.table), self.sharing):
            picked = self._pick(first, rng) if len(self.components) > 1 else 0
            for arm in range(first, first + self.sharing):
                prior = self.components[picked, arm]
                _draw_posterior(prior, self.counts.table[arm], self.table[arm], rng)

    def _pick(self, first: int, rng: Stream) -> int:
        for one in range(len(self.components)):
            weight = self.weights[first, one]
            self.probabilities[one] = math.log(weight) if weight else -math.inf
            for arm in range(first, first + self.sharing):
                self.probabilities[one] += _log_evidence(
                    self.components[one, arm], self.counts.table[arm]
                )
        softmax(self.probabilities)
        return rng.choice(self.probabilities)


@compiled
class UnderTwoLevels(NamedTuple):
    """A test's mean m has a Dirichlet prior, and its arms are Dirichlet(strength times m).

    A run draws the strength, then m, and then the arms exactly. m is approximate: it is drawn from
    a Dirichlet that is close to its posterior, and then takes some steps of Metropolis's random
    walk in its logs. Many arms get fewer steps, since they leave little doubt about m.
    """

    table: Floats
    counts: TrueProbabilities
    means: Floats  # the prior of m
    strengths: Floats  # equally likely
    steps: int
    weighted: Floats  # the counts that the first Dirichlet adds to that prior
    proposed: Floats
    centre: Floats  # m, and once it is scaled the strength times m

    @classmethod
    def create(
        cls, counts: TrueProbabilities, means: Floats, strengths: Floats
    ) -> "UnderTwoLevels":
        steps = min(_METROPOLIS_STEPS, _METROPOLIS_WORK // counts.table.size)
        prior, rows = map(constant, (means, strengths)), np.zeros((3, len(means)))
        return cls._make([np.zeros(counts.table.shape), counts, *prior, steps, *rows])

    def watches(self) -> Watches:
        return watches_of(self.counts)

    @out_of_line
    def draw(self, rng: Stream) -> None:
        self.counts.draw(rng)
        strength = self.strengths[rng.integers(len(self.strengths))]
        self._weigh_counts(strength)
        _draw_posterior(self.means, self.weighted, self.centre, rng)
        _scale(self.centre, strength)
        held = self._log_density(self.centre)
        for _ in range(self.steps):
            self._propose(rng)
            _scale(self.proposed, strength)
            log_density = self._log_density(self.proposed)
            if log_density + rng.exponential() > held:
                held = log_density
                _copy(self.proposed, self.centre)
        for arm in range(len(self.table)):
            _draw_posterior(self.centre, self.counts.table[arm], self.table[arm], rng)

    def _weigh_counts(self, strength: float) -> None:
        """Weigh the arms as the fit does, in `counts_of_tests`."""
        for outcome in range(len(self.weighted)):
            self.weighted[outcome] = 0.0
        for arm in range(len(self.table)):
            counts, trials = self.counts.table[arm], 0.0
            for count in counts:
                trials += count
            for outcome in range(len(counts)):
                self.weighted[outcome] += counts[outcome] * (strength + 1) / (strength + trials)

    def _propose(self, rng: Stream) -> None:
        """The log of a Gamma of shape c has a variance of about 1 / c."""
        for outcome in range(len(self.centre)):
            shape = max(self.means[outcome] + self.weighted[outcome], 0.1)
            stride = 2.4 / math.sqrt(shape * (len(self.centre) - 1))
            self.proposed[outcome] = self.centre[outcome] * math.exp(stride * rng.normal())

    def _log_density(self, centre: Floats) -> float:
        """Give the log of the posterior density of m's logs, less a constant."""
        log = 0.0
        for outcome in range(len(centre)):
            log += self.means[outcome] * math.log(centre[outcome])
        for arm in range(len(self.table)):
            log += _log_evidence(centre, self.counts.table[arm])
        return log


@compiled
def _scale(centre: Floats, strength: float) -> None:
    total = 0.0
    for part in centre:
        total += part
    for outcome in range(len(centre)):
        centre[outcome] = max(centre[outcome] * strength / total, _LEAST)


@compiled
def _copy(source: Floats, target: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]
