"""Forgetting at a steady rate."""

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled


@compiled
def discount(state: Floats, prior: Floats, factor: float) -> None:
    """Move every arm's natural parameters to factor * state + (1 - factor) * prior."""
    for arm in range(state.shape[0]):
        for column in range(state.shape[1]):
            state[arm, column] = factor * state[arm, column] + (1 - factor) * prior[arm, column]
