"""The measures that have a meaning of their own where a step plays a list of arms."""

import numpy as np

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.engine.checkpoints import late_step
from bandit_sim.engine.streams import first_uniforms
from bandit_sim.measures.record import Record


def is_stuck(record: Record) -> Flags:
    """Say whether most steps of the last tenth had a worse list than the best."""
    late = late_step(record.horizon)
    earlier = record["curves"]["best_pulls"][:, record.checkpoints == late].sum(axis=1)
    return 2 * (record.total("best_pulls") - earlier) < record.horizon - late


def recommended_gap(record: Record) -> Floats:
    """Give the gap of the list of highest standing, with ties broken at random."""
    standing, slots = record.standing, record["list"].shape[1]
    runs, arms = np.indices(standing.shape)
    lots = first_uniforms(0, (record.runs[runs] * standing.shape[1] + arms).ravel())
    chosen = np.lexsort((lots.reshape(standing.shape), -standing))[:, :slots]
    loss, least = _loss(record, chosen), _loss(record, record["gaps"].argsort()[:, :slots])
    return np.where(np.isclose(loss, least, rtol=1e-13, atol=0), 0.0, loss - least)


def _loss(record: Record, arms: Ints) -> Floats:
    if record.is_cascade:
        return np.take_along_axis(1 - record["means"], arms, 1).prod(axis=1)
    return np.take_along_axis(record["gaps"], arms, 1).sum(axis=1)
