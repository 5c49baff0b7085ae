"""A block holds the measurements of some consecutive runs of one job, as named arrays.

The first part of a name says how blocks combine:

    run.*      a value a run            joined end to end
    sum.*      a sum over runs          added
    curve.*    mean and sum of squared deviations, by checkpoint    pooled
    first.*    the same for all, or about run 0     taken from the first block
    exact.*    a column of the summary, where `method` is exact     there is only one block
    worst.*    about the run of highest regret      taken from the block that has it
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Floats

Block = dict[str, NDArray[Any]]

# The columns of arms.csv that are shares of the runs, with the names of their sums.
SHARES_BY_ARM = {"final_share": "last", "dropped_rate": "dropped", "superior_rate": "superior"}
_BY_ARM = "sum.means", "sum.merits", "sum.pulls", "sum.last", "sum.dropped", "sum.superior"


def is_exact(block: Block) -> bool:
    return "exact.regret_sd" in block


def moments(values: Floats) -> Floats:
    """A `curve.*` entry, from values by run and checkpoint."""
    mean = values.mean(axis=0)
    deviations = values - mean
    return np.array([mean, np.einsum("ij,ij->j", deviations, deviations)])


def pool(blocks: Iterable[Block]) -> Block:
    """Join several of a job's blocks, which are given in order of their runs."""
    totals: Block = {}
    by_run: dict[str, list[NDArray[Any]]] = {}
    earlier = 0
    for block in blocks:
        runs = len(block["run.run"])
        is_worse = "worst.run" in totals and _badness(block) > _badness(totals)
        for name, values in block.items():
            if name.startswith("run."):
                by_run.setdefault(name, []).append(values)
            elif name not in totals or (is_worse and name.startswith("worst.")):
                totals[name] = values
            elif name.startswith("sum."):
                totals[name] = totals[name] + values
            elif name.startswith("curve."):  # Chan, Golub and LeVeque's update
                mean, squares = totals[name]
                shift, share = values[0] - mean, runs / (earlier + runs)
                squares = squares + values[1] + shift**2 * earlier * share
                totals[name] = np.array([mean + shift * share, squares])
        earlier += runs
    return totals | {name: np.concatenate(pieces) for name, pieces in by_run.items()}


def _badness(block: Block) -> tuple[float, int]:
    return block["worst.regret"][-1], -int(block["worst.run"])


def interleave(blocks: Sequence[Block], arms: int) -> Block:
    """Join several blocks whose runs are intermingled, and have up to this many arms."""
    widened = []
    for block in blocks:
        present = np.full(len(block["sum.pulls"]), len(block["run.run"]))
        by_arm = {name: block[name] for name in _BY_ARM if name in block} | {"sum.present": present}
        padding = 0, arms - len(present)
        widened.append(block | {name: np.pad(sums, padding) for name, sums in by_arm.items()})
        if (stops := block.get("run.arms_at_stop")) is not None:
            widened[-1]["run.arms_at_stop"] = np.pad(stops, ((0, 0), padding, (0, 0)))
    pooled = pool(widened)
    order = np.argsort(pooled["run.run"])
    return pooled | {name: pooled[name][order] for name in pooled if name.startswith("run.")}
