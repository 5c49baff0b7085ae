"""From what the loop recorded to what is stored. docs/results.md defines each measure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.blocks import Block, moments
from bandit_sim.engine.recorder import BEST, REGRET, REWARD, STEP, Recorder
from bandit_sim.environments.replay import Replay
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.stopping import CHOSEN, STOP_STEP

_MASS = 0.9  # of the credible interval
_TRACED_ARMS = 6


class Record(NamedTuple):
    """By run, except for the last three, which follow the first run."""

    curves: Floats
    pulls: Ints
    early_pulls: Ints
    last_arm: Ints
    means: Floats
    state: Floats
    stop: Floats
    surprise: Floats
    traced: Ints
    traced_means: Floats
    traced_state: Floats

    @classmethod
    def of(cls, recorder: Recorder) -> "Record":
        means, state, stop, surprise = recorder.watches
        counts = recorder.final_pulls, recorder.early_pulls, recorder.last_arm
        finals = means.final, state.final, stop.final, surprise.final
        return cls(recorder.curves, *counts, *finals, recorder.traced, means.trace, state.trace)

    @classmethod
    def join(cls, records: Sequence["Record"]) -> "Record":
        by_run = (np.concatenate(arrays) for arrays in list(zip(*records, strict=True))[:-3])
        return cls._make([*by_run, *records[0][-3:]])


def measure(job: Job, runs: range, record: Record) -> Block:
    curves = record.curves
    if not np.isfinite(curves[:, REWARD, -1]).all():
        raise ValueError("the environment paid a reward that is not a finite number")
    ranked = np.argsort(-record.means, axis=1, kind="stable") if job.world.redrawn else None

    def sum_by_arm(values: Floats | Ints) -> Floats:
        return (values if ranked is None else np.take_along_axis(values, ranked, 1)).sum(axis=0)

    block: Block = {
        "first.steps": job.steps,
        "run.run": np.array(runs),
        "run.regret": curves[:, REGRET, -1].copy(),
        "run.reward": curves[:, REWARD, -1].copy(),
        "curve.reward": moments(curves[:, REWARD]),
        "sum.means": sum_by_arm(record.means),
        "sum.pulls": sum_by_arm(record.pulls),
        "sum.last": sum_by_arm(record.last_arm[:, None] == np.arange(job.problem.arms)),
    }
    if isinstance(job.world.environment, Replay):
        block |= _replay(job.world.environment, record)
    else:
        block |= _regret(job, record)
    if job.stop:
        block["run.stop_step"] = np.where(
            record.stop[:, STOP_STEP], record.stop[:, STOP_STEP], np.nan
        )
    if runs.start == 0 and job.has_posterior:
        block |= _trace(job, record)
    return block


def _regret(job: Job, record: Record) -> Block:
    """The measures that need the true means."""
    curves, means = record.curves, record.means
    if not np.isfinite(curves[:, REGRET, -1]).all():
        raise ValueError("the environment told a gap that is not a finite number")
    gaps = means.max(axis=1, keepdims=True) - means
    gaps[gaps <= 1e-14 * np.abs(means).max(axis=1, keepdims=True)] = 0
    widths = np.diff(job.steps, prepend=0)
    block: Block = {
        "curve.regret": moments(curves[:, REGRET]),
        "curve.step_regret": moments(np.diff(curves[:, REGRET], prepend=0) / widths),
        "sum.best": curves[:, BEST].sum(axis=0),
        "run.best_arm_rate": curves[:, BEST, -1] / job.problem.horizon,
        "run.stuck": _at_highest(record.pulls - record.early_pulls, gaps > 0),
    }
    merit: Floats | Ints = record.pulls
    if job.has_posterior:
        beliefs = job.problem.model.marginals(record.state.reshape(*means.shape, -1))
        merit = beliefs.mean()
        block["run.bias"] = (merit - means).mean(axis=1)
        block["run.coverage"] = beliefs.covers(means, _MASS).mean(axis=1)
    block["run.simple_regret"] = _at_highest(merit, gaps)
    if job.stop:
        stopped, chosen = record.stop[:, STOP_STEP] > 0, record.stop[:, CHOSEN].astype(int)
        gap = gaps[np.arange(len(gaps)), chosen]
        block["run.simple_regret"] = np.where(stopped, gap, block["run.simple_regret"])
        block["run.wrong"] = stopped & (gap > 0)
    return block


def _at_highest(merit: Floats | Ints, values: Floats) -> Floats:
    """By run, the value of the arm of highest merit, averaged over any that tie."""
    highest = merit == merit.max(axis=1, keepdims=True)
    return (values * highest).sum(axis=1) / highest.sum(axis=1)


def _replay(log: Replay, record: Record) -> Block:
    """The sums from which the report works out how the log's own noise bears on the result."""
    steps = record.curves[:, STEP, -1]
    shares = record.pulls / np.maximum(steps, 1)[:, None]
    expected = (shares * log.means).sum(axis=1, keepdims=True)
    return {
        "first.log": np.array([log.means, log.variances, log.uncertainty]),
        "run.events_used": steps.astype(int),
        "run.reward_rate": record.curves[:, REWARD, -1] / np.maximum(steps, 1),
        "sum.share": shares.sum(axis=0),
        "sum.surprise": record.surprise.sum(axis=0),
        "sum.expected_surprise": (expected * record.surprise).sum(axis=0),
    }


def _trace(job: Job, record: Record) -> Block:
    """Run 0's posteriors over time, for the best arm and the most pulled ones."""
    best = int(record.means[0].argmax())
    most = np.argsort(-record.pulls[0], kind="stable")[:_TRACED_ARMS].tolist()
    arms = sorted(list(dict.fromkeys([best, *most]))[:_TRACED_ARMS])
    state = record.traced_state.reshape(*record.traced_means.shape, -1)[:, arms]
    beliefs = job.problem.model.marginals(state)
    bands = beliefs.quantile((1 - _MASS) / 2), beliefs.quantile((1 + _MASS) / 2)
    return {
        "first.trace_steps": job.steps[record.traced],
        "first.trace_arms": np.array(arms),
        "first.trace": np.array([record.traced_means[:, arms], beliefs.mean(), *bands]),
    }
