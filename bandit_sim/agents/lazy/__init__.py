"""Thompson sampling that skips the draws that cannot matter. Only the time changes."""

from typing import Any

from bandit_sim.agents.lazy.beta_tails import BetaTails
from bandit_sim.agents.lazy.dirichlet_tails import DirichletTails
from bandit_sim.agents.lazy.sampler import LazyThompson
from bandit_sim.combinations.abilities import OfPosterior
from bandit_sim.engine.slots import Slots
from bandit_sim.posteriors.models import Model

__all__ = ["LazyThompson", "make_lazy"]


def make_lazy(posterior: Any, model: Model, slots: Slots) -> LazyThompson:
    """The model must have bounds on its tails."""
    tails = BetaTails if model.can(OfPosterior.BETA) else DirichletTails
    return LazyThompson.create(posterior, tails.create(posterior), slots)
