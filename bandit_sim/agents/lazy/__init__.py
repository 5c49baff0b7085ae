"""Thompson sampling that skips the draws that cannot matter. Only the time changes."""

from typing import Any, cast

from bandit_sim.agents.lazy.ahead import ARMS, LEAST_SHAPE, AheadThenLazy
from bandit_sim.agents.lazy.beta_tails import BetaTails
from bandit_sim.agents.lazy.dirichlet_tails import DirichletTails
from bandit_sim.agents.lazy.mixture_tails import MixtureTails
from bandit_sim.agents.lazy.normal_tails import NormalTails
from bandit_sim.agents.lazy.priced_tails import PricedTails
from bandit_sim.agents.lazy.sampler import FairTies, LazyThompson
from bandit_sim.base.abilities import Ability
from bandit_sim.engine.slots import Slots
from bandit_sim.posteriors.families.beta import BetaArms
from bandit_sim.posteriors.mixture_arms import MixtureArms
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.worth import Priced

__all__ = ["LazyThompson", "make_lazy"]


def make_lazy(posterior: Any, model: Model, slots: Slots) -> LazyThompson | AheadThenLazy:
    """The model must have bounds on its tails."""
    if slots.size() == 1 and not model.can(Ability.OUTCOMES, Ability.OF_THE_MEAN):
        slots = cast(Slots, FairTies.create(slots))
    lazy = LazyThompson.create(posterior, tails_of(posterior, model), slots)
    is_plain = isinstance(posterior, BetaArms) and slots.size() == 1
    if is_plain and posterior.arms() in ARMS and posterior.state.min() >= LEAST_SHAPE:
        return AheadThenLazy.create(lazy, posterior)
    return lazy


def tails_of(posterior: Any, model: Model) -> Any:
    """Make envelopes, which are wrapped as the posterior is."""
    if isinstance(posterior, Priced):
        return PricedTails.create(tails_of(posterior.posterior, model), posterior)
    if isinstance(posterior, MixtureArms):
        return MixtureTails.create(tails_of(posterior.components, model), posterior)
    if model.can(Ability.BETA):
        return BetaTails.create(posterior)
    if model.can(Ability.OUTCOMES):
        return DirichletTails.create(posterior)
    return NormalTails.create(posterior)
