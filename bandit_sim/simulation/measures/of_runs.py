"""Each run's value of the measures of lists, of newcomers and of stopping rules."""

import numpy as np

from bandit_sim.agents.stopping.settings import BEST, SUPERIOR, UNDECIDED
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.engine.ledger import late_step
from bandit_sim.engine.streams import first_uniforms
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.simulation.measures.record import Record


def is_stuck_on_lists(record: Record) -> Flags:
    """Say whether most steps of the last tenth had a worse list than the best."""
    late = late_step(record.horizon)
    earlier = record["curves"]["best_pulls"][:, record.checkpoints == late].sum(axis=1)
    return 2 * (record.total("best_pulls") - earlier) < record.horizon - late


def gap_of_recommended_list(record: Record) -> Floats:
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


# A newcomer is found once it has had this many pulls within this many steps, and is still best.
FOUND_PULLS, FOUND_WITHIN = 15, 20


def good_newcomers(record: Record) -> Floats:
    return _finds(record, "good")


def _finds(record: Record, name: str) -> Floats:
    return record["finds"][name][:, 0].astype(float)


def newcomer_wait(record: Record) -> Floats:
    return _ratio(_finds(record, "waited"), _finds(record, "found"))


def never_found(record: Record) -> Floats:
    return 1 - _ratio(_finds(record, "found"), good_newcomers(record))


def _ratio(tops: Floats, bottoms: Floats) -> Floats:
    return tops / np.where(bottoms > 0, bottoms, np.nan)


def outcome(record: Record, field: str) -> Floats:
    return record["stop"][field][:, 0]


def keeps_an_arm(record: Record) -> Flags:
    """Say whether the test ended on one, by a decision or for want of one."""
    return outcome(record, "step") > 0


def stopped(record: Record) -> Flags:
    """Say whether the rule decided."""
    return keeps_an_arm(record) & (outcome(record, "decision") != UNDECIDED)


def is_superior(record: Record) -> Flags:
    """Say, by run and arm, whether it met that rule."""
    return (outcome(record, "decision") == SUPERIOR)[:, None] & (record["stop_merits"] > 0)


def has_winner(record: Record) -> Flags:
    return np.isin(outcome(record, "decision"), (BEST, SUPERIOR))


def of_kept_arm(record: Record, by_arm: Floats) -> Floats:
    return np.take_along_axis(by_arm, record["stop"]["arm"], axis=1)[:, 0]


def has_true_winner(record: Record) -> Flags:
    """A best arm is no true winner if all the arms are equal."""
    gaps, decision = record["stop_gaps"], outcome(record, "decision")
    gap = of_kept_arm(record, gaps)
    is_ahead = gaps[:, record.control] - gap > record.margin + 1e-12 * abs(record.margin)
    is_best = (gap == 0) & gaps.any(axis=1)
    return np.where(decision == SUPERIOR, is_ahead, (decision == BEST) & is_best)


def sample_size(record: Record) -> Ints:
    return record["stop_pulls"].sum(axis=1)


def winner_bias(record: Record) -> Floats:
    errors = record.if_learnt(record.beliefs.mean()) - record["stop_means"]
    return np.where(has_winner(record), of_kept_arm(record, errors), np.nan)


def arms_at_stop(record: Record) -> Block:
    """Give each run and arm its pulls, reward, step of being dropped, and whether it was chosen."""
    if not record.has("stop"):
        return {}
    is_kept = stopped(record)[:, None] & (
        record["stop"]["arm"] == np.arange(record["pulls"].shape[1])
    )
    fields = record["stop_pulls"], record["stop_rewards"], record["dropped_at"], is_kept
    return {"run.arms_at_stop": np.stack(fields, axis=-1)}
