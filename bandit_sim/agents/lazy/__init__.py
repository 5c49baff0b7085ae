"""Thompson sampling that skips the draws that cannot matter. Only the time changes."""

from bandit_sim.agents.lazy.beta_tails import BetaTails
from bandit_sim.agents.lazy.dirichlet_tails import DirichletTails
from bandit_sim.agents.lazy.sampler import LazyThompson
from bandit_sim.posteriors.beta import BetaArms
from bandit_sim.posteriors.dirichlet import DirichletArms
from bandit_sim.posteriors.protocol import Posterior

__all__ = ["LazyThompson", "make_lazy"]


def make_lazy(posterior: Posterior) -> LazyThompson | None:
    """The lazy sampler for this posterior, if there is one."""
    if isinstance(posterior, BetaArms):
        return LazyThompson.create(posterior, BetaTails.create(posterior))
    if isinstance(posterior, DirichletArms) and not posterior.careful:
        return LazyThompson.create(posterior, DirichletTails.create(posterior))
    return None
