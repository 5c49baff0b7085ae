"""A model's arms as mixtures, of which a plain prior is one with one component."""

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.posteriors.models import Model

# If the control is worth 0 or less with this chance, a lift relative to it means nothing.
MAY_BE_NEGATIVE = 1e-3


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
