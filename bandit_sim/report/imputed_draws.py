"""Draws that could have led to Thompson sampling's choices, where a fast path made none.

Every arm is drawn again and again, until the draws give the choice that was made. So they have
exactly the law that the direct sampler's draws have, given that choice.
"""

import numpy as np

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.posteriors.models import Model

_EFFORT = (
    30_000_000  # parameters drawn from, in all; a choice that is still unexplained then gets NaN
)
_AT_ONCE = 100_000


def imputed_draws(model: Model, states: Floats, chosen: Ints, is_open: Flags) -> Floats:
    """`states` and `is_open` are by row and arm, and `chosen` is by row and slot."""
    rng, found = np.random.default_rng(0), np.full(states.shape[:2], np.nan)
    left, effort = np.arange(len(states)), 0
    while len(left) and effort < _EFFORT:
        rows = np.repeat(left, max(min(_AT_ONCE, 4 * effort) // (len(left) * states[0].size), 1))
        draws = model.draw_means(states[rows], rng) * (model.worth.prices or 1)
        merits = np.where(is_open[rows], model.worth.sign * draws, -np.inf)
        highest = np.sort(merits)[:, ::-1][:, : chosen.shape[1]]
        fits = (np.take_along_axis(merits, chosen[rows], 1) == highest).all(axis=1)
        found[rows[fits]] = np.where(is_open[rows[fits]], draws[fits], np.nan)
        left, effort = np.setdiff1d(left, rows[fits]), effort + len(rows) * states[0].size
    return found
