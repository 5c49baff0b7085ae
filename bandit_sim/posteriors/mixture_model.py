"""A model whose prior is a mixture. A row of its state has, for each component, the
concentrations, the weight and the log of that."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bandit_sim.base import features as known
from bandit_sim.base.abilities import Feature
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.posteriors.distributions import log_evidence
from bandit_sim.posteriors.families.marginals import Marginals, MixedMarginals
from bandit_sim.posteriors.learning import renewable
from bandit_sim.posteriors.mixture_arms import LOG_WEIGHT, WEIGHT, MixtureArms, RenewableMixture
from bandit_sim.posteriors.mixtures import Mixture
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Conjugate, Posterior

Shared = Literal["none", "arms", "tasks"]

_MOST_NAMED = 3  # components


@dataclass(frozen=True)
class MixtureModel(Model):
    shared: Shared = field(default="none", kw_only=True)

    @classmethod
    def of(cls, components: list[Model], weights: Floats, shared: Shared) -> Self:
        concentrations = np.stack(np.broadcast_arrays(*(one.prior for one in components)), axis=1)
        with np.errstate(divide="ignore"):
            state = _state(concentrations, np.log(weights))
        return cls(components[0].family, state, shared=shared)

    def _features_of_prior(self) -> list[Feature]:
        mixture = known.MIXTURE if self.shared == "none" else known.SHARED_MIXTURE
        return [mixture, self.family.feature(self.concentrations(self.prior))]

    def split(self, state: NDArray[Any]) -> NDArray[Any]:
        """Give a view of the state with an axis of components."""
        return state.reshape(*state.shape[:-1], -1, len(self.grid) + 2)

    def concentrations(self, state: Floats) -> Floats:
        return self.split(state)[..., :WEIGHT]

    def weights(self, state: Floats) -> Floats:
        return self.split(state)[..., WEIGHT]

    def component(self, concentrations: Floats) -> Model:
        return Model(self.family, concentrations, self.worth)

    def _mirror_image(self, state: Floats) -> Floats:
        parts = self.split(state).copy()
        parts[..., :WEIGHT] = self.family.mirror(self.concentrations(state))
        return parts.reshape(state.shape)

    def _posterior_of(self, state: Floats) -> Conjugate:
        plain = super()._posterior_of
        return cast(
            Conjugate, MixtureArms.create(state, len(self.grid), plain, self.shared != "none")
        )

    def unpulled(self, state: Floats, arms: int) -> Floats:
        fresh = super().unpulled(state, arms)
        if self.shared != "none":
            self.split(fresh)[..., WEIGHT:] = self.split(state)[..., :1, :, WEIGHT:]
        return fresh

    @property
    def outlasts_tasks(self) -> bool:
        return self.shared == "tasks"

    @property
    def least_concentration(self) -> float:
        return float(self.concentrations(self.prior).min())

    def _renewable(self, posterior: Conjugate) -> Conjugate:
        is_shared = np.zeros(self.prior.shape[-1], bool)
        self.split(is_shared)[..., WEIGHT:] = self.shared != "none"
        inner = cast(Posterior, renewable(posterior, is_shared))
        return cast(Conjugate, RenewableMixture(inner, cast(MixtureArms, posterior)))

    def after(self, sums: Floats) -> Self:
        before, counts = self.concentrations(self.prior), sums[:, None]
        evidence = log_evidence(before, counts)
        if self.shared != "none":
            evidence = evidence.sum(axis=0)
        logs = self.split(self.prior)[..., LOG_WEIGHT] + evidence
        return replace(self, prior=_state(before + counts, logs))

    def marginals(self, state: Floats) -> Marginals:
        parts = super().marginals(self.concentrations(state))
        return cast(Marginals, MixedMarginals(parts, self.weights(state)))

    def draw_means(self, state: Floats, rng: np.random.Generator) -> Floats:
        picked = rng.multinomial(1, self.weights(state))
        return super().draw_means((picked[..., None] * self.concentrations(state)).sum(-2), rng)

    def _probabilities(self, state: Floats) -> Floats:
        by_component = super()._probabilities(self.concentrations(state))
        return (self.weights(state)[..., None] * by_component).sum(axis=-2)

    def _without_padding(self, state: Floats) -> Floats:
        """Drop one arm's components that have no weight, and only copy its first."""
        parts, concentrations = self.split(state), self.concentrations(state)
        is_copy = (concentrations == concentrations[0]).all(axis=1) & (np.arange(len(parts)) > 0)
        return parts[~(is_copy & (parts[:, LOG_WEIGHT] == -np.inf))].ravel()

    def describe(self, state: Floats) -> str:
        weights = self.weights(state := self._without_padding(state))
        if len(weights) == 1:
            return self.family.describe(self.concentrations(state)[0])
        if len(weights) > _MOST_NAMED:
            return f"a mixture of {len(weights)}, with mean {self.marginals(state).mean():.4g}"
        terms = zip(weights, map(self.family.describe, self.concentrations(state)), strict=True)
        return " + ".join(f"{weight:.3g} {name}" for weight, name in terms)

    def distribution(self, state: Floats) -> Any:
        state = self._without_padding(state)
        components = tuple(map(super().distribution, self.concentrations(state)))
        return Mixture(components, tuple(self.weights(state).tolist()), self.shared)

    def traced(self, state: Floats) -> dict[str, Floats]:
        by_component = np.moveaxis(self.weights(state), -1, 0)
        return {f"weight_of_{place}": weights for place, weights in enumerate(by_component)}

    def statistics(self, state: Floats) -> dict[str, Floats]:
        log_weights = {"log_weights": self.split(state)[..., LOG_WEIGHT]}
        return self.family.statistics(self.concentrations(state)) | log_weights

    def is_sound(self, state: Floats) -> bool:
        logs = self.split(state)[..., LOG_WEIGHT]
        is_shared_alike = self.shared == "none" or (logs == logs[0]).all()
        return is_shared_alike and self.family.is_sound(self.concentrations(state))


class OracleModel(MixtureModel):
    """A mixture whose weights are set, as each task begins, to the component that was drawn."""

    def _features_of_prior(self) -> list[Feature]:
        return [known.ORACLE, self.family.feature()]

    @property
    def differs_by_arm(self) -> bool:
        return True

    def told(self, state: Floats, components: Ints) -> Floats:
        """Give this state with each arm's weight on its own component."""
        is_true = np.arange(self.split(state).shape[1]) == components[:, None]
        return _state(self.concentrations(state), np.where(is_true, 0, -np.inf))


def _state(concentrations: Floats, log_weights: Floats) -> Floats:
    logs = np.broadcast_to(special.log_softmax(log_weights, axis=-1), concentrations.shape[:-1])
    parts = np.dstack([concentrations, np.exp(logs), logs])
    return parts.reshape(len(parts), -1)


def weights_of(model: Model) -> Floats:
    """Give each arm's weights of its components. A plain prior has one."""
    if isinstance(model, MixtureModel):
        return model.weights(model.prior)
    return np.ones((len(model.prior), 1))


def components_of(model: Model) -> Floats:
    """Give the state by arm and component."""
    return (
        model.concentrations(model.prior)
        if isinstance(model, MixtureModel)
        else model.prior[:, None]
    )


def shares_a_component(model: Model) -> bool:
    return isinstance(model, MixtureModel) and model.shared != "none"
