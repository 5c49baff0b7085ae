"""A model whose prior is a mixture. A row of its state has, for each component, the
concentrations, the weight and the log of that."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, cast

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats
from bandit_sim.posteriors.distributions import Mixture, log_ways
from bandit_sim.posteriors.families.marginals import Marginals, MixedMarginals
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Conjugate
from bandit_sim.posteriors.wrappers.mixture import LOG_WEIGHT, WEIGHT, MixtureArms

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
        return cls(components[0].family, components[0].grid, state, shared=shared)

    @property
    def kind(self) -> str:
        return "a mixture"

    def split(self, state: Floats) -> Floats:
        """With an axis of components."""
        return state.reshape(*state.shape[:-1], -1, len(self.grid) + 2)

    def concentrations(self, state: Floats) -> Floats:
        return self.split(state)[..., :WEIGHT]

    def weights(self, state: Floats) -> Floats:
        return self.split(state)[..., WEIGHT]

    def component(self, concentrations: Floats) -> Model:
        return Model(self.family, self.grid, concentrations, self.worth)

    def mirror(self, state: Floats) -> Floats:
        if not self.worth.lowest:
            return state
        parts = self.split(state).copy()
        parts[..., :WEIGHT] = self.concentrations(state)[..., ::-1]
        return parts.reshape(state.shape)

    def posterior_of(self, state: Floats) -> Conjugate:
        plain = super().posterior_of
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

    def after(self, sums: Floats) -> Self:
        before, counts = self.concentrations(self.prior), sums[:, None]
        evidence = log_ways(before, counts).sum(-1) - log_ways(before.sum(-1), counts.sum(-1))
        if self.shared != "none":
            evidence = evidence.sum(axis=0)
        logs = self.split(self.prior)[..., LOG_WEIGHT] + evidence
        return replace(self, prior=_state(before + counts, logs))

    def marginals(self, state: Floats) -> Marginals:
        parts = super().marginals(self.concentrations(state))
        return cast(Marginals, MixedMarginals(parts, self.weights(state)))

    def name(self, state: Floats) -> str:
        weights, plain = self.weights(state), self.component(self.concentrations(state))
        if len(weights) > _MOST_NAMED:
            return f"a mixture of {len(weights)}, with mean {self.marginals(state).mean():.4g}"
        terms = zip(weights, map(plain.name, plain.prior), strict=True)
        return " + ".join(f"{weight:.3g} {name}" for weight, name in terms)

    def distribution(self, state: Floats) -> Any:
        components = tuple(map(super().distribution, self.concentrations(state)))
        return Mixture(components, tuple(self.weights(state).tolist()), self.shared)

    def parameters(self, state: Floats) -> dict[str, Floats]:
        by_component = np.moveaxis(self.weights(state), -1, 0)
        return {f"weight_of_{place}": weights for place, weights in enumerate(by_component)}


def _state(concentrations: Floats, log_weights: Floats) -> Floats:
    logs = np.broadcast_to(special.log_softmax(log_weights, axis=-1), concentrations.shape[:-1])
    parts = np.dstack([concentrations, np.exp(logs), logs])
    return parts.reshape(len(parts), -1)
