"""A run of several tasks. Each is measured as a run would be, and then they are put together."""

import numpy as np

from bandit_sim.measures import table
from bandit_sim.measures.criteria import CRITERIA
from bandit_sim.measures.record import Record
from bandit_sim.posteriors.mixture_model import MixtureModel
from bandit_sim.storage.blocks import Block

_BY_TASK = "run.task_"  # these gain an axis of tasks
_AVERAGED = {f"run.{one.name}" for one in table.MEASURES if not one.is_total}


def by_run(record: Record, block: Block, knows_the_components: bool) -> Block:
    """Give what is kept of this task by itself. A verdict on a grouped table needs to know what
    each test did for any measure that it may judge by."""
    names = ["regret"]
    if record.has("test"):
        names += ["test", *(one.measure.name for one in CRITERIA.values())]
    own = {f"{_BY_TASK}{name}": block[f"run.{name}"] for name in names if f"run.{name}" in block}
    model = record.model
    if isinstance(model, MixtureModel) and model.outlasts_tasks and record.has("posterior"):
        weights = own[f"{_BY_TASK}weights"] = model.weights(record["posterior"][:, 0])
        if knows_the_components and record.has("component"):
            true = np.take_along_axis(weights, record["component"]["component"], axis=1)
            own[f"{_BY_TASK}true_weight"] = true[:, 0]
    return own


def add(total: Block, block: Block, runs: int, tasks: int) -> Block:
    """Add a block that has a row for each run of one task, then of the next, and so on. Totals and
    curves are summed over the tasks, in order. Other measures are summed over the tasks that have a
    value, and `average` then divides them."""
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
                if name in _AVERAGED:
                    counted = total.get(f"tasks.{name}", 0) + (~np.isnan(terms)).sum(axis=0)
                    total[f"tasks.{name}"], terms[np.isnan(terms)] = counted, 0.0
                terms[0] += total.get(name, 0)
                total[name] = terms.cumsum(axis=0)[-1].copy()  # `sum` may add in any order
    return total


def average(total: Block) -> Block:
    for name in [name for name in total if f"tasks.{name}" in total]:
        tasks = total.pop(f"tasks.{name}")
        total[name] = total[name] / np.where(tasks, tasks, np.nan)
    return total
