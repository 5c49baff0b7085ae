"""Draws that could have led to Thompson sampling's choices, where a fast path made none.

Every arm is drawn again and again, until the draws give the choice that was made. So they have
exactly the law that the direct sampler's draws have, given that choice.
"""

import numpy as np

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.posteriors.models import Model

_EFFORT = 30_000_000  # Gamma draws in all; a choice that is still unexplained then gets NaN
_AT_ONCE = 100_000


def imputed_draws(model: Model, states: Floats, chosen: Ints, in_play: Flags) -> Floats:
    """`states` are Beta or Dirichlet posteriors by row and arm, and `chosen` is by row and slot."""
    rng, found = np.random.default_rng(0), np.full(states.shape[:2], np.nan)
    left, effort = np.arange(len(states)), 0
    while len(left) and effort < _EFFORT:
        rows = np.repeat(left, max(min(_AT_ONCE, 4 * effort) // (len(left) * states[0].size), 1))
        shares = rng.gamma(states[rows]) + 1e-300
        draws = shares @ model.grid / shares.sum(axis=-1)
        merits = np.where(in_play, model.worth.sign * draws, -np.inf)
        highest = np.sort(merits)[:, ::-1][:, : chosen.shape[1]]
        fits = (np.take_along_axis(merits, chosen[rows], 1) == highest).all(axis=1)
        found[rows[fits]] = np.where(in_play, draws[fits], np.nan)
        left, effort = np.setdiff1d(left, rows[fits]), effort + shares.size
    return found
