"""The true rates, fixed or drawn from a prior, and what a state tells of them.

Where the lowest is best, all this is of the mirror image, in which a success is a reward of 0.
"""

from typing import Any, NamedTuple

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.beta_order import ALPHA
from bandit_sim.engine.arena import pack
from bandit_sim.engine.compiler import native
from bandit_sim.engine.streams import Stream
from bandit_sim.exact.layers import NEGLIGIBLE, Layer, Slabs
from bandit_sim.exact.policy import Learner, Rates
from bandit_sim.posteriors.best_arm.tables import BetaTables
from bandit_sim.posteriors.families.beta import BetaArms
from bandit_sim.simulation.job import Job


class Sums(NamedTuple):
    """By slab: expectations, each over only the probability that it was given."""

    mass: Floats
    is_best: Floats  # [slab, arm]
    means: Floats
    gaps: Floats
    gap_products: Floats  # [slab, arm, arm]


def true_outcomes(job: Job) -> Floats:
    """By arm: the probabilities of a failure and a success, or their prior's concentrations."""
    environment: Any = job.scenario.bandit.environment
    probabilities = getattr(environment, "environment", environment).probabilities
    table = probabilities.concentration if job.scenario.bandit.redrawn else probabilities.table
    return np.array(table[:, ::-1] if job.scenario.bandit.worth.lowest else table)


class Fixed:
    def __init__(self, outcomes: Floats) -> None:
        self.means = outcomes[:, ALPHA]
        self.gaps = self.means.max() - self.means
        self.rates = Rates(self.means, np.ones_like(self.means), 0.0)

    def sums(self, layer: Layer, masses: Floats, with_products: bool) -> Sums:
        mass = layer.by_slab(masses)
        by_arm = self.gaps == 0, self.means, self.gaps, np.outer(self.gaps, self.gaps)
        return Sums(mass, *(np.multiply.outer(mass, one) for one in by_arm))


class Drawn:
    def __init__(self, outcomes: Floats, horizon: int) -> None:
        strengths = outcomes.sum(axis=1)
        self.means = outcomes[:, ALPHA] / strengths
        self.rates = Rates(outcomes[:, ALPHA], strengths, 1.0)
        posterior, arena = pack(BetaArms(outcomes))
        self.learner = Learner(posterior, arena)
        self.table = BetaTables.create(posterior, horizon + 1, True)

    def sums(self, layer: Layer, masses: Floats, with_products: bool) -> Sums:
        shape = layer.pulls.shape
        is_best, means, gaps = np.zeros((3, *shape))
        sums = Sums(layer.by_slab(masses), is_best, means, gaps, np.zeros((*shape, shape[1])))
        scratch, rng = np.zeros(shape[1]), Stream.seeded()
        native(
            _add_up,
            self.learner,
            self.table,
            layer.slabs,
            masses,
            with_products,
            sums,
            scratch,
            rng,
        )
        return sums


def _add_up(
    learner: Learner,
    table: BetaTables,
    slabs: Slabs,
    masses: Floats,
    with_products: bool,
    sums: Sums,
    with_best: Floats,
    rng: Stream,
) -> None:
    """An arm's rate times the best rate has the mean of the one, times that of the other after
    one more success on that arm."""
    posterior, arms = learner.part, len(with_best)
    for slab in range(len(slabs.pulls)):
        for state in range(slabs.starts[slab], slabs.starts[slab + 1]):
            mass = masses[state]
            if mass > NEGLIGIBLE:
                learner.enter(slabs, slab)
                table.compute(rng)
                for arm in range(arms):
                    sums.is_best[slab, arm] += mass * table.probabilities[arm]
                    sums.means[slab, arm] += mass * posterior.mean(arm)
                    sums.gaps[slab, arm] += mass * table.losses[arm]
                square = table.moments_of_best()[1] if with_products else 0.0
                for arm in range(arms if with_products else 0):
                    row = table.rows[arm]
                    table.rows[arm] += slabs.pulls[slab, arm] + 2
                    with_best[arm] = posterior.mean(arm) * table.moments_of_best()[0]
                    table.rows[arm] = row
                    for other in range(arm + 1):
                        product = posterior.mean(arm) * posterior.mean(other)
                        product += posterior.variance(arm) if other == arm else 0.0
                        product += square - with_best[arm] - with_best[other]
                        sums.gap_products[slab, arm, other] += mass * product
                        sums.gap_products[slab, other, arm] = sums.gap_products[slab, arm, other]
            slabs.count_on(slab)
