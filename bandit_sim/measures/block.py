"""From a record to the block that is stored: each measure by run, and sums for the curves."""

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.measures import log_noise, stopping, table
from bandit_sim.measures.record import Record
from bandit_sim.storage.blocks import Block, moments

_ARMS_FOLLOWED = 6


def make_block(record: Record) -> Block:
    """Measure some runs. Some arrays are left by run, for `finish` to sum up."""
    block: Block = {"run.run": np.array(record.runs), "first.steps": record.checkpoints}
    for measure in table.MEASURES:
        if record.has(*measure.needs):
            block[f"run.{measure.name}"] = np.array(measure.by_run(record))
    curves = record["curves"]
    block["run.reward_curve"] = np.ascontiguousarray(curves["reward"])
    if record.has("gaps"):
        block["run.regret_curve"] = np.ascontiguousarray(curves["regret"])
        block["sum.best"] = curves["best_pulls"].sum(axis=0, dtype=float)
        block["run.ends"] = _ends(record)
    block |= _by_arm(record) | log_noise.sums(record) | stopping.by_arm(record)
    if record.runs[0] == 0 and record.has_learnt[0]:
        block |= _first_run(record)
    return block


def finish(block: Block) -> Block:
    block["curve.reward"] = moments(block.pop("run.reward_curve"))
    if (regret := block.pop("run.regret_curve", None)) is not None:
        widths, worst = np.diff(block["first.steps"], prepend=0), regret[:, -1].argmax()
        block["curve.regret"] = moments(regret)
        block["curve.step_regret"] = moments(np.diff(regret, prepend=0) / widths)
        block["worst.run"] = np.array(block["run.run"][worst])
        block["worst.regret"] = regret[worst].copy()
        if "run.ends" in block:
            block["worst.arms"] = block.pop("run.ends")[worst].copy()
    if (weights := block.pop("run.task_weights", None)) is not None:
        block["first.weights"] = weights[0].copy()
    return block


def _by_arm(record: Record) -> Block:
    """Arms that are drawn afresh for each run are summed by rank, best first."""
    ranked = np.argsort(record["gaps"], axis=1, kind="stable") if record.redrawn else None

    def total(values: Floats | Ints) -> Floats:
        return (values if ranked is None else np.take_along_axis(values, ranked, 1)).sum(axis=0)

    is_last = record["status"]["last_arm"] == np.arange(record["pulls"].shape[1])
    worths = {"sum.merits": total(record.merits)} if record.has("merits") else {}
    return worths | {
        "sum.means": total(record["means"]),
        "sum.pulls": total(record.pulls),
        "sum.last": total(is_last),
    }


def _ends(record: Record) -> Floats:
    """Give the number, pulls, mean and believed mean of each run's most pulled and best arms."""
    most_pulled = record.pulls.argmax(axis=1)
    arms = np.column_stack([most_pulled, record["gaps"].argmin(axis=1)])
    believed = record.if_learnt(
        record.beliefs.mean() if record.has("posterior") else record["means"]
    )
    by_arm = record.pulls, record["means"], believed
    return np.stack([arms, *(np.take_along_axis(one, arms, 1) for one in by_arm)], axis=1)


def _first_run(record: Record) -> Block:
    """Run 0's posteriors over time, for the best arm and the most pulled ones."""
    arms = record.leading_arms(_ARMS_FOLLOWED)
    beliefs = record.model.marginals(record.model.believed(record.history["posterior"][:, arms]))
    tail = (1 - table.CREDIBLE_MASS) / 2
    bands = beliefs.quantile(tail), beliefs.quantile(1 - tail)
    trace = np.array([record.history["means"][:, arms], beliefs.mean(), *bands])
    if record.has("identities"):
        trace[:, record.history["identities"][:, arms] == 0] = np.nan
    return {
        "first.trace_steps": record.history_steps,
        "first.trace_arms": np.array(arms),
        "first.trace": trace,
    }
