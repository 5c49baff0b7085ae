"""Choosing how to find the probabilities of being best, and of leading. docs/performance.md has the
speed of each method, and docs/mathematics.md its error."""

from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.open_arms import CLOSED_SCORE, AllArms, Mask, OpenArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.collocation import Collocation
from bandit_sim.posteriors.best_arm.differences import ByBestOfTwo, Differences, SampledDifferences
from bandit_sim.posteriors.best_arm.interpolation import Interpolated
from bandit_sim.posteriors.best_arm.quadrature import Panels, Quadrature
from bandit_sim.posteriors.best_arm.sampling import MonteCarlo
from bandit_sim.posteriors.best_arm.tables import BetaTables
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Beliefs, BetaPosterior


@compiled
@forwarding("arms", "variance", "centre", "mean_at", "point_at")
class Masked(NamedTuple):
    beliefs: Beliefs
    open_arms: OpenArms

    def mean(self, arm: int) -> float:
        return self.beliefs.mean(arm) if self.open_arms.is_open(arm) else CLOSED_SCORE

    def sample(self, arm: int, rng: Stream) -> float:
        return self.beliefs.sample(arm, rng) if self.open_arms.is_open(arm) else CLOSED_SCORE

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        if self.open_arms.is_open(arm):
            return self.beliefs.distribution(arm, point)
        return 1.0, 0.0, 0.0


BETAS = Ability.BETA, Ability.CONJUGATE
PLAIN_BETAS = *BETAS, Ability.OF_THE_MEAN


class BestArmProbabilities(Protocol):
    """Each arm's probability of being best, and its expected loss against the best."""

    @property
    def probabilities(self) -> Floats: ...

    @property
    def losses(self) -> Floats: ...

    def compute(self, rng: Stream) -> None:
        """Fill those in, for the posterior as it now is."""


def is_sampled(model: Model) -> bool:
    """Say whether the model is beyond quadrature, so that its probabilities come from random
    draws."""
    return not model.can(Ability.INDEPENDENT, Ability.DISTRIBUTION)


def _is_costly(model: Model) -> bool:
    return len(model.grid) > 2 and not is_sampled(model)


def _for_quadrature(beliefs: Beliefs, model: Model) -> Beliefs:
    return cast(Beliefs, Interpolated.create(beliefs)) if _is_costly(model) else beliefs


def best_arm_of(
    beliefs: Beliefs, model: Model, among: OpenArms | None = None
) -> BestArmProbabilities:
    arms, among = beliefs.arms(), among if isinstance(among, Mask) else None
    beliefs = _for_quadrature(beliefs, model)
    masked = cast(Beliefs, Masked(beliefs, among)) if among else beliefs
    if is_sampled(model):
        return MonteCarlo(masked, np.zeros(arms), np.zeros(arms))
    if model.can(*BETAS):
        return Collocation.create(beliefs, Quadrature.create(masked), among or AllArms(arms))
    return Quadrature.create(masked)


@compiled
class EqualIfAlike(NamedTuple):
    """Arms with one posterior are equally likely to be best. That holds as a run begins, which is
    just when a Dirichlet is slowest to integrate."""

    quadrature: BestArmProbabilities
    probabilities: Floats  # its own
    state: Floats  # by arm
    open_arms: OpenArms

    def compute(self, rng: Stream) -> None:
        for arm in range(len(self.state)):
            for column in range(self.state.shape[1]):
                if self.state[arm, column] != self.state[0, column]:
                    self.quadrature.compute(rng)
                    return
        for arm in range(len(self.state)):
            self.probabilities[arm] = self.open_arms.is_open(arm) / self.open_arms.how_many()


def best_arm_without_losses(beliefs: Beliefs, model: Model, among: OpenArms) -> Any:
    method = best_arm_of(beliefs, model, among)
    if not _is_costly(model):
        return method
    return EqualIfAlike(method, method.probabilities, beliefs.watches()["posterior"], among)


def tabulated_best_arm(prior: Beliefs, model: Model, rewards: int, with_losses: bool) -> Any:
    """Choose the method for exact evaluation, which asks about every state within so many rewards.
    The method also has `moments_of_best`."""
    if model.can(*PLAIN_BETAS):
        return BetaTables.create(cast(BetaPosterior, prior), rewards, with_losses)
    return Quadrature.create(prior)


def differences_of(beliefs: Beliefs, model: Model, among: Mask) -> Any:
    if is_sampled(model):
        return SampledDifferences(beliefs, among)
    differences = Differences(_for_quadrature(beliefs, model), among, Panels.create())
    if not model.can(*BETAS):
        return differences
    pair = Mask.create(beliefs.arms())
    return ByBestOfTwo(differences, pair, cast(Collocation, best_arm_of(beliefs, model, pair)))
