"""Choosing how to find each arm's chance of being best."""

import numpy as np

from bandit_sim.posteriors.best_arm.collocation import BetaCollocation
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.best_arm.sampling import MonteCarlo
from bandit_sim.posteriors.protocol import Beliefs, BestArmChances
from bandit_sim.posteriors.wrappers.masked import OpenArms


def has_quadrature(beliefs: Beliefs) -> bool:
    """Whether the arms are independent, and have distribution functions."""
    return beliefs.law not in ("cvar", "shared")


def has_exact_quadrature(beliefs: Beliefs) -> bool:
    """A Dirichlet's distribution function is an approximation."""
    return has_quadrature(beliefs) and not beliefs.law.startswith("dirichlet")


def best_arm_of(beliefs: Beliefs) -> BestArmChances:
    if beliefs.law == "beta" and not isinstance(beliefs, OpenArms):
        return BetaCollocation.create(beliefs)
    if has_quadrature(beliefs):
        return Quadrature.create(beliefs)
    return MonteCarlo(beliefs, np.zeros(beliefs.arms()), np.zeros(beliefs.arms()))
