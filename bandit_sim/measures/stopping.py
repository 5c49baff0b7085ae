"""What a run's stopping rule did."""

import numpy as np

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.measures.record import Record
from bandit_sim.stopping.decisions import BEST, SUPERIOR
from bandit_sim.storage.blocks import Block


def outcome(record: Record, field: str) -> Floats:
    return record["stop"][field][:, 0]


def stopped(record: Record) -> Flags:
    return outcome(record, "step") > 0


def has_winner(record: Record) -> Flags:
    return np.isin(outcome(record, "decision"), (BEST, SUPERIOR))


def of_kept_arm(record: Record, by_arm: Floats) -> Floats:
    return np.take_along_axis(by_arm, record["stop"]["arm"], axis=1)[:, 0]


def has_true_winner(record: Record) -> Flags:
    """A best arm is no true winner if all the arms are equal."""
    gaps, decision = record["stop_gaps"], outcome(record, "decision")
    gap = of_kept_arm(record, gaps)
    is_superior = gaps[:, record.control] - gap > record.margin + 1e-12 * abs(record.margin)
    is_best = (gap == 0) & gaps.any(axis=1)
    return np.where(decision == SUPERIOR, is_superior, (decision == BEST) & is_best)


def sample_size(record: Record) -> Ints:
    return record["stop_pulls"].sum(axis=1)


def winner_bias(record: Record) -> Floats:
    errors = record.if_learnt(record.beliefs.mean()) - record["stop_means"]
    return np.where(has_winner(record), of_kept_arm(record, errors), np.nan)


def by_arm(record: Record) -> Block:
    """Give each run and arm its pulls, reward, step of being dropped, and whether it was kept."""
    if not record.has("stop"):
        return {}
    is_kept = stopped(record)[:, None] & (
        record["stop"]["arm"] == np.arange(record["pulls"].shape[1])
    )
    fields = record["stop_pulls"], record["stop_rewards"], record["dropped_at"], is_kept
    return {"run.arms_at_stop": np.stack(fields, axis=-1)}
