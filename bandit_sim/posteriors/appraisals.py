"""Choosing how to find each arm's chance of being best."""

import numpy as np

from bandit_sim.posteriors.best_arm import BestArm
from bandit_sim.posteriors.beta_sweep import BetaSweep
from bandit_sim.posteriors.open_arms import OpenArms
from bandit_sim.posteriors.protocol import Appraisal, Beliefs
from bandit_sim.posteriors.sampled_best_arm import SampledBestArm


def has_quadrature(beliefs: Beliefs) -> bool:
    """Whether the arms are independent, and have distribution functions."""
    return beliefs.law not in ("cvar", "shared")


def has_exact_quadrature(beliefs: Beliefs) -> bool:
    """A Dirichlet's distribution function is an approximation."""
    return has_quadrature(beliefs) and not beliefs.law.startswith("dirichlet")


def best_arm_of(beliefs: Beliefs) -> Appraisal:
    if beliefs.law == "beta" and not isinstance(beliefs, OpenArms):
        return BetaSweep.create(beliefs)
    if has_quadrature(beliefs):
        return BestArm.create(beliefs)
    return SampledBestArm(beliefs, np.zeros(beliefs.arms()), np.zeros(beliefs.arms()))
