"""Choosing how to find the chances of being best, and of leading. docs/performance.md has the
speed of each method, and docs/mathematics.md its error."""

from typing import Any, Protocol, cast

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.combinations.abilities import OfPosterior
from bandit_sim.engine.open_arms import Mask, OpenArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.collocation import BetaCollocation
from bandit_sim.posteriors.best_arm.differences import Differences, SampledDifferences
from bandit_sim.posteriors.best_arm.panels import Panels
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.best_arm.sampling import MonteCarlo
from bandit_sim.posteriors.best_arm.tables import BetaTables
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Beliefs
from bandit_sim.posteriors.wrappers.masked import Masked

PLAIN_BETAS = OfPosterior.BETA, OfPosterior.CONJUGATE, OfPosterior.OF_THE_MEAN


class BestArmChances(Protocol):
    """Each arm's chance of being best, and its expected loss against the best."""

    @property
    def probabilities(self) -> Floats: ...

    @property
    def losses(self) -> Floats: ...

    def compute(self, rng: Stream) -> None:
        """Fill those in, for the posterior as it now is."""


def is_sampled(model: Model) -> bool:
    """Say whether the model is beyond quadrature, so that its chances come from random draws."""
    return not model.can(OfPosterior.INDEPENDENT, OfPosterior.DISTRIBUTION)


def best_arm_of(beliefs: Beliefs, model: Model, among: OpenArms | None = None) -> BestArmChances:
    if isinstance(among, Mask):
        beliefs = cast(Beliefs, Masked(beliefs, among))
    elif model.can(*PLAIN_BETAS):
        return BetaCollocation.create(beliefs)
    if is_sampled(model):
        return MonteCarlo(beliefs, np.zeros(beliefs.arms()), np.zeros(beliefs.arms()))
    return Quadrature.create(beliefs)


def tabulated_best_arm(prior: Beliefs, model: Model, rewards: int, with_losses: bool) -> Any:
    """Serve a caller that will ask about every state within so many rewards. It also has
    `moments_of_best`."""
    if model.can(*PLAIN_BETAS):
        return BetaTables.create(prior, rewards, with_losses)
    return Quadrature.create(prior)


def differences_of(beliefs: Beliefs, model: Model, among: Mask) -> Differences | SampledDifferences:
    if is_sampled(model):
        return SampledDifferences(beliefs, among)
    return Differences(beliefs, among, Panels.create())
