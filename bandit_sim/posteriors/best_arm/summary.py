"""Each arm's probability of being best, its expected loss, and its credible interval."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import native
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.worth import Worth

_GAMMAS = 1.5e8  # that the default number of draws may cost
_CHUNK = 2_000_000  # draws held at a time


class ArmSummary(NamedTuple):
    """Each field has a value for each arm. The standard errors are Monte Carlo's, and 0 for
    quadrature."""

    low: Floats
    high: Floats
    prob_best: Floats
    expected_loss: Floats
    interval_se: Floats
    prob_best_se: Floats
    expected_loss_se: Floats


def summarise_arms(
    model: Model, mass: float = 0.95, draws: int | None = None, seed: int = 0
) -> ArmSummary:
    """Summarise the arms whose beliefs are the rows of `model.prior`. The interval is of the mean
    reward, or with prices of the rate. The rest goes by the worth."""
    if isinstance(model, MixtureModel) and model.shared != "none":
        return _by_component(model, mass, draws, seed)
    if not model.worth.cvar:
        return _by_quadrature(model, mass)
    means = _by_quadrature(replace(model, worth=Worth()), mass)
    sampled = _by_sampling(model, draws or default_draws(model), seed)
    return means._replace(**sampled)


def default_draws(model: Model) -> int:
    return int(np.clip(_GAMMAS / model.prior.size, 1000, 1_000_000))


def _by_component(model: MixtureModel, mass: float, draws: int | None, seed: int) -> ArmSummary:
    """Given the component that they share, the arms are independent."""
    weights, parts = model.weights(model.prior)[0], model.concentrations(model.prior)
    likely = np.flatnonzero(weights > 1e-10)
    each = [summarise_arms(model.component(parts[:, at]), mass, draws, seed) for at in likely]
    mean, beliefs = ArmSummary(*np.average(each, 0, weights[likely])), model.marginals(model.prior)
    low, high = beliefs.quantile((1 - mass) / 2), beliefs.quantile((1 + mass) / 2)
    return mean._replace(low=low, high=high)


def _by_quadrature(model: Model, mass: float) -> ArmSummary:
    best_arm = Quadrature.create(model.start(len(model.prior)))
    native(compute, best_arm, Stream.seeded())
    beliefs, loss = model.marginals(model.prior), model.span * best_arm.losses.clip(0)
    ends = beliefs.quantile((1 - mass) / 2), beliefs.quantile((1 + mass) / 2)
    return ArmSummary(*ends, best_arm.probabilities.clip(0, 1), loss, *np.zeros((3, len(loss))))


def compute(best_arm: Quadrature, rng: Stream) -> None:
    best_arm.compute(rng)


def _by_sampling(model: Model, draws: int, seed: int) -> dict[str, Floats]:
    """Give the fields that go by the worth. A CVaR has no distribution function."""
    arms, rng = len(model.prior), Stream.seeded(seed)
    posterior, leader = model.start(arms), (model.worth.sign * model.worths(model.prior)).argmax()
    best, winner, step = np.full(draws, -np.inf), np.zeros(draws, int), max(_CHUNK // draws, 1)
    means, variances = np.zeros((2, arms))
    for first in range(0, arms, step):
        sample = np.empty((min(step, arms - first), draws))
        native(_draw, posterior, first, sample, rng)
        for arm, own in enumerate(sample, first):
            winner[own > best] = arm
            np.maximum(best, own, out=best)
            means[arm], variances[arm] = model.span * own.mean(), model.span**2 * own.var()
        if first <= leader < first + step:
            leaders = sample[leader - first]
    shortfall, shares = model.span * (best - leaders), np.bincount(winner, minlength=arms) / draws
    smoothed = (shares * draws + 1) / (draws + 2)  # so that a share of 0 does not look certain
    return {
        "prob_best": shares,
        "expected_loss": means[leader] - means + shortfall.mean(),
        "prob_best_se": np.sqrt(smoothed * (1 - smoothed) / draws),
        "expected_loss_se": np.sqrt((shortfall.var() + variances + variances[leader]) / draws),
    }


def _draw(posterior: Posterior, first: int, sample: Floats, rng: Stream) -> None:
    for row in range(sample.shape[0]):
        for column in range(sample.shape[1]):
            sample[row, column] = posterior.draw(first + row, rng)
