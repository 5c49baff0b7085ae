"""A model ties a family and its prior to one environment's rewards, and to what arms are worth.

Inside the loop, Beta and Dirichlet posteriors see rewards rescaled to [0, 1], and any posterior
sees them mirrored where the lowest is best. The model knows the way there and back. Its methods
take states in the user's terms, unless they say otherwise.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature, can, in_use
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.learning import discounted, renewable, reshaped, windowed
from bandit_sim.posteriors.protocol import Conjugate, Posterior
from bandit_sim.posteriors.worth import Worth


@dataclass(frozen=True)
class Model:
    family: Family
    prior: Floats  # a state of one row, or of one for each arm
    worth: Worth = Worth()  # noqa: RUF009  (it is frozen)
    reshape: float = 1.0  # divides the parameters that the agent draws from
    discount: float = 1.0
    window: int = 0  # how many rewards are remembered; 0 for all

    @classmethod
    def create(cls, family: Family, parameters: Floats) -> "Model":
        return cls(family, family.state_of(parameters))

    @cached_property
    def features(self) -> list[Feature]:
        flags = {
            known.RESHAPE: self.reshape != 1,
            known.WINDOW: self.window,
            known.DISCOUNT: self.discount < 1,
        }
        return [*self.worth.features, *self._features_of_prior(), *in_use(flags)]

    def _features_of_prior(self) -> list[Feature]:
        return [self.family.feature(self.prior / self.reshape)]

    def can(self, *abilities: Ability) -> bool:
        return can(self.features, *abilities)

    @property
    def grid(self) -> Floats:
        return self.family.grid

    @property
    def low(self) -> float:
        return float(self.grid[0])

    @property
    def span(self) -> float:
        """The reward that 1 on the loop's scale stands for."""
        return float(self.grid[-1] - self.grid[0])

    @property
    def unit_grid(self) -> Floats:
        return constant((self.grid - self.low) / self.span)

    @property
    def seen_grid(self) -> Floats:
        """The rewards that a Beta or Dirichlet is given in the loop, increasing."""
        return constant(self.worth.oriented(self.unit_grid, lambda grid: 1 - grid[::-1]))

    @property
    def first_pulls(self) -> int:
        return self.family.first_pulls(self.prior)

    @property
    def outlasts_tasks(self) -> bool:
        return False

    @property
    def least_concentration(self) -> float:
        return float(self.prior.min())

    @property
    def differs_by_arm(self) -> bool:
        return len(self.prior) > 1 or bool(self.worth.prices or self.family.noises)

    def mirror(self, state: Floats) -> Floats:
        """Take a state from the user's terms to the loop's, or back."""
        return self.worth.oriented(state, self._mirror_image)

    def believed(self, state: Floats) -> Floats:
        """Give the true posterior, in the user's terms, from the loop's state."""
        return self.mirror(state) * self.reshape

    def _mirror_image(self, state: Floats) -> Floats:
        return self.family.mirror(state)

    def unpulled(self, state: Floats, arms: int) -> Floats:
        """Give the state of fresh arms, beside arms in this one. Both are in the loop's terms."""
        shape = *state.shape[:-2], arms, state.shape[-1]
        return np.broadcast_to(self.mirror(self.prior) / self.reshape, shape).copy()

    def widened(self, state: Floats, picked: Ints, arms: int) -> Floats:
        """Give the state of all the arms, from that of the picked ones, in the loop's terms."""
        whole = self.unpulled(state, arms)
        np.put_along_axis(whole, picked[..., None], state, axis=-2)
        return whole

    def start(self, arms: int, has_newcomers: bool = False) -> Posterior:
        """Make the posterior that an agent begins with, about what the arms are worth."""
        posterior: Any = self._posterior_of(Model.unpulled(self, self.prior, arms))
        if has_newcomers:
            posterior = self._renewable(posterior)
        if self.reshape != 1:
            posterior = reshaped(posterior, self.reshape)
        if self.window:
            posterior = windowed(posterior, self.window)
        if self.discount < 1:
            posterior = discounted(posterior, self.discount, self.family.fading(self.prior))
        return self.worth.beliefs(posterior, self.seen_grid)

    def _posterior_of(self, state: Floats) -> Conjugate:
        return self.family.posterior_of(state, self.seen_grid)

    def _renewable(self, posterior: Conjugate) -> Conjugate:
        return renewable(posterior, np.zeros(self.prior.shape[-1], bool))

    def after(self, sums: Floats) -> Self:
        """Give the model whose prior is the posterior, from each arm's sufficient statistics."""
        return replace(self, prior=self.family.after(self.prior, sums))

    def worths(self, state: Floats) -> Floats:
        """Give each arm's worth, if its outcomes had the probabilities that this state expects."""
        if self.worth.cvar:
            return self.worth.cvar_of(self._probabilities(state), self.grid)
        return self.marginals(state).mean() * (self.worth.prices or 1)

    def _probabilities(self, state: Floats) -> Floats:
        return state / state.sum(axis=-1, keepdims=True)

    def worth_of_score(self, scores: Floats) -> Floats:
        """Give the worths that a posterior's draws stand for."""
        if self.worth.prices:
            return self.worth.oriented(scores, lambda scores: max(self.worth.prices) - scores)
        pivot = float(self.family.has_outcomes)
        means = scores if self.worth.cvar else self.family.mean_of_score(scores)
        return self.low + self.span * self.worth.oriented(means, lambda means: pivot - means)

    # A mixture has its own answers to the rest. For a plain prior, they are the family's.

    def marginals(self, state: Floats) -> Marginals:
        return self.family.marginals(state)

    def draw_means(self, state: Floats, rng: np.random.Generator) -> Floats:
        """Draw each arm's mean reward, as if the arms were independent."""
        return self.family.draw_means(state, rng)

    def has_mean(self, state: Floats) -> Flags:
        return self.family.has_mean(state)

    def describe(self, state: Floats) -> str:
        return self.family.describe(state)

    def distribution(self, state: Floats) -> Any:
        return self.family.distribution(state)

    def traced(self, state: Floats) -> dict[str, Floats]:
        return self.family.traced(state)

    def statistics(self, state: Floats) -> dict[str, Floats]:
        return self.family.statistics(state)

    def is_sound(self, state: Floats) -> bool:
        return self.family.is_sound(state)
