"""The true rates, fixed or drawn from a prior, and what a state tells of them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.agents.protocol import Learner, agent_part
from bandit_sim.agents.wrappers.rewards import on_the_posteriors_scale
from bandit_sim.base.arrays import ALPHA, Floats
from bandit_sim.engine.arena import copy_parts, pack
from bandit_sim.engine.compiler import compiled, forwarding, native
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import tabulated_best_arm
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.best_arm.tables import BetaTables
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Beliefs
from bandit_sim.simulation.exact.policy import NEGLIGIBLE, Layer, Rates, Restarting, Slabs, rate_of
from bandit_sim.simulation.job import Job


class Sums(NamedTuple):
    """Expectations by slab. Each is over only the probability that it was given."""

    mass: Floats
    is_best: Floats  # [slab, arm]
    paid: Floats  # by one pull
    gaps: Floats
    gap_products: Floats  # [slab, arm, arm]


class Fixed:
    def __init__(self, job: Job) -> None:
        environment, arms = copy_parts(job.scenario.bandit.environment), job.problem.arms
        environment.start(Stream.seeded())
        self.means, self.gaps = environment.means, np.array([*map(environment.gap, range(arms))])
        self.paid = self.means * job.problem.model.worth.price_by_arm(arms)
        self.rates = Rates(self.means, np.ones(arms), 0.0)

    def sums(self, layer: Layer, masses: Floats, with_products: bool) -> Sums:
        mass = layer.by_slab(masses)
        by_arm = self.gaps == 0, self.paid, self.gaps, np.outer(self.gaps, self.gaps)
        return Sums(mass, *(np.multiply.outer(mass, one) for one in by_arm))

    def cases(self, sums: Sums) -> tuple[Floats, Floats]:
        """Give the masses by slab and case, and the gaps by slab, case and arm."""
        return sums.mass[:, None], np.broadcast_to(self.gaps, sums.gaps[:, None].shape)


@agent_part
@forwarding("add")
class _Watching(NamedTuple):
    """Learns as an agent does, but makes no choice."""

    beliefs: Learner


class _Observer(NamedTuple):
    """What someone who knew the prior that the arms are drawn from would believe."""

    learner: Restarting
    beliefs: Beliefs
    best_arm: BetaTables | Quadrature
    rates: Rates
    factors: Floats  # by arm: how much its merit rises with its rate
    with_best: Floats  # by arm: the mean of its merit times the best one


class DrawnRates:
    def __init__(self, job: Job, prior: Model) -> None:
        problem = replace(job.problem, model=replace(prior, worth=job.problem.model.worth))
        model, state = problem.model, np.broadcast_to(prior.prior, (problem.arms, 2))
        strengths, prices = state.sum(axis=1), model.worth.price_by_arm(problem.arms)
        self.means = state[:, ALPHA] / strengths
        self.rates = Rates(state[:, ALPHA].copy(), strengths, 1.0)
        beliefs = model.start(problem.arms)
        agent: Any = _Watching(on_the_posteriors_scale(beliefs, problem, Stream.seeded()))
        (agent, beliefs), arena = pack((agent, beliefs))
        self.observer = _Observer(
            learner=Restarting(agent, arena, prices, 0),
            beliefs=beliefs,
            best_arm=tabulated_best_arm(beliefs, model, problem.horizon + 1, with_losses=True),
            rates=self.rates,
            factors=model.worth.sign * prices,
            with_best=np.zeros(problem.arms),
        )

    def sums(self, layer: Layer, masses: Floats, with_products: bool) -> Sums:
        shape = layer.pulls.shape
        is_best, paid, gaps = np.zeros((3, *shape))
        sums = Sums(layer.by_slab(masses), is_best, paid, gaps, np.zeros((*shape, shape[1])))
        native(_add_up, self.observer, layer.slabs, masses, with_products, sums, Stream.seeded())
        return sums

    def cases(self, sums: Sums) -> tuple[Floats, Floats]:
        """There is a case for each arm's being best. In it, each other arm has the mean gap that
        it has when it is not best. So a measure has the right mean if it is linear in the gaps, or
        in whether they are 0."""
        others = 1 - np.eye(sums.gaps.shape[1])
        masses = sums.is_best.clip(0)
        gaps = sums.gaps / np.maximum(masses @ others, 1e-300)
        return masses, others * gaps.clip(1e-300, self.observer.learner.prices.max())[:, None]


def truth_of(job: Job) -> Fixed | DrawnRates:
    prior = job.scenario.bandit.drawn_model
    return DrawnRates(job, prior) if prior else Fixed(job)


def _add_up(
    observer: _Observer, slabs: Slabs, masses: Floats, with_products: bool, sums: Sums, rng: Stream
) -> None:
    for slab in range(len(slabs.pulls)):
        for state in range(slabs.starts[slab], slabs.starts[slab + 1]):
            mass = masses[state]
            if mass > NEGLIGIBLE:
                observer.learner.enter(slabs, slab)
                observer.best_arm.compute(rng)
                for arm in range(len(observer.factors)):
                    paid = observer.learner.prices[arm] * rate_of(observer.rates, slabs, slab, arm)
                    sums.is_best[slab, arm] += mass * observer.best_arm.probabilities[arm]
                    sums.paid[slab, arm] += mass * paid
                    sums.gaps[slab, arm] += mass * observer.best_arm.losses[arm]
                if with_products:
                    _add_gap_products(observer, slabs, slab, mass, sums.gap_products[slab], rng)
            slabs.count_on(slab)


@compiled
def _add_gap_products(
    observer: _Observer, slabs: Slabs, slab: int, mass: float, products: Floats, rng: Stream
) -> None:
    """An arm's rate times the best merit has the mean of the one, times the mean of the other
    after one more success on that arm."""
    learner, beliefs, with_best = observer.learner, observer.beliefs, observer.with_best
    best, square = observer.best_arm.moments_of_best()
    for arm in range(len(with_best)):
        learner.agent.add(arm, learner.prices[arm], 1.0)
        observer.best_arm.compute(rng)
        rise = observer.best_arm.losses[arm] + beliefs.mean(arm) - best
        learner.enter(slabs, slab)
        from_rate = observer.factors[arm] * rate_of(observer.rates, slabs, slab, arm)
        with_best[arm] = beliefs.mean(arm) * best + from_rate * rise
    for arm in range(len(with_best)):
        products[arm, arm] += mass * beliefs.variance(arm)
        for other in range(len(with_best)):
            product = beliefs.mean(arm) * beliefs.mean(other)
            products[arm, other] += mass * (product + square - with_best[arm] - with_best[other])
