"""From a record to the block that is stored: each measure by run, and sums for the curves."""

import numpy as np

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.simulation.measures import log_noise, of_runs, table
from bandit_sim.simulation.measures.blocks import Block, moments
from bandit_sim.simulation.measures.criteria import Measures
from bandit_sim.simulation.measures.record import Record

_ARMS_FOLLOWED = 6


def make_block(record: Record, measures: Measures) -> Block:
    """Measure some runs. Some arrays are left by run, for `finish` to sum up."""
    block: Block = {"run.run": np.array(record.runs), "first.steps": record.checkpoints}
    for measure in measures.all:
        if record.has(*measure.needs):
            block[f"run.{measure.name}"] = np.array(measure.by_run(record))
    curves = record["curves"]
    block["run.reward_curve"] = np.ascontiguousarray(curves["reward"])
    if record.has("gaps"):
        block["run.regret_curve"] = np.ascontiguousarray(curves["regret"])
        block["sum.best"] = curves["best_pulls"].sum(axis=0, dtype=float)
        block["run.ends"] = _ends(record)
    block |= _by_arm(record) | log_noise.sums(record) | of_runs.arms_at_stop(record)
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

    def total(values: Floats | Ints | Flags) -> Floats:
        return (values if ranked is None else np.take_along_axis(values, ranked, 1)).sum(axis=0)

    is_last = record["status"]["last_arm"] == np.arange(record["pulls"].shape[1])
    sums = {"sum.merits": total(record.merits)} if record.has("merits") else {}
    if record.has("stop"):
        sums["sum.dropped"] = total(record["dropped_at"] > 0)
        sums["sum.superior"] = total(of_runs.is_superior(record))
    return sums | {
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


_BY_TASK = "run.task_"  # these gain an axis of tasks


def of_tasks(record: Record, block: Block, measures: Measures, knows_the_components: bool) -> Block:
    """Give what is kept of this task by itself. A verdict on a grouped table needs to know what
    each test did for any measure that it may judge by."""
    names = ["regret"]
    if record.has("test"):
        names += ["test", *(one.measure.name for one in measures.criteria.values())]
    own = {f"{_BY_TASK}{name}": block[f"run.{name}"] for name in names if f"run.{name}" in block}
    model = record.model
    if isinstance(model, MixtureModel) and model.outlasts_tasks and record.has("posterior"):
        weights = own[f"{_BY_TASK}weights"] = model.weights(record["posterior"][:, 0])
        if knows_the_components and record.has("component"):
            true = np.take_along_axis(weights, record["component"]["component"], axis=1)
            own[f"{_BY_TASK}true_weight"] = true[:, 0]
    return own


def add_tasks(total: Block, block: Block, measures: Measures, runs: int, tasks: int) -> Block:
    """Add a block that has a row for each run of one task, then of the next, and so on. Totals and
    curves are summed over the tasks, in order. Other measures are summed over the tasks that have a
    value, and `average` then divides them."""
    averaged = {f"run.{one.name}" for one in measures.all if not one.is_total}
    for name, values in block.items():
        if name.startswith("first."):
            total.setdefault(name, values)
        elif name.startswith("sum."):
            total[name] = total.get(name, 0) + values / tasks
        elif name == "run.run":
            total.setdefault(name, values[:runs])
        elif name not in ("run.test", "run.ends"):
            by_task = values.reshape(-1, runs, *values.shape[1:])
            if name.startswith(_BY_TASK):
                earlier = [total[name]] if name in total else []
                total[name] = np.concatenate([*earlier, by_task.swapaxes(0, 1)], axis=1)
            else:
                terms = by_task.astype(float)
                if name in averaged:
                    counted = total.get(f"tasks.{name}", 0) + (~np.isnan(terms)).sum(axis=0)
                    total[f"tasks.{name}"], terms[np.isnan(terms)] = counted, 0.0
                terms[0] += total.get(name, 0)
                total[name] = terms.cumsum(axis=0)[-1].copy()  # `sum` may add in any order
    return total


def average_tasks(total: Block) -> Block:
    for name in [name for name in total if f"tasks.{name}" in total]:
        tasks = total.pop(f"tasks.{name}")
        total[name] = total[name] / np.where(tasks, tasks, np.nan)
    return total
