"""A block holds the measurements of some consecutive runs of one job, as named arrays.

The first part of a name says how blocks combine:

    run.*      a value a run            joined end to end
    sum.*      a sum over runs          added
    curve.*    mean and sum of squared deviations, by checkpoint    pooled
    first.*    the same for all, or about run 0     taken from the first block
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_sim.arrays import Floats

Block = dict[str, NDArray[Any]]


def moments(values: Floats) -> Floats:
    """A `curve.*` entry, from values by run and checkpoint."""
    mean = values.mean(axis=0)
    deviations = values - mean
    return np.array([mean, np.einsum("ij,ij->j", deviations, deviations)])


class Pool:
    """Combines a job's blocks, given in order of their runs."""

    def __init__(self) -> None:
        self.totals: Block = {}
        self.by_run: dict[str, list[NDArray[Any]]] = {}
        self.runs = 0

    def add(self, block: Block) -> None:
        runs = len(block["run.run"])
        for name, values in block.items():
            if name.startswith("run."):
                self.by_run.setdefault(name, []).append(values)
            elif name not in self.totals:
                self.totals[name] = values
            elif name.startswith("sum."):
                self.totals[name] = self.totals[name] + values
            elif name.startswith("curve."):  # Chan, Golub and LeVeque's update
                mean, squares = self.totals[name]
                shift, share = values[0] - mean, runs / (self.runs + runs)
                squares = squares + values[1] + shift**2 * self.runs * share
                self.totals[name] = np.array([mean + shift * share, squares])
        self.runs += runs

    def block(self) -> Block:
        return {**self.totals, **{name: np.concatenate(v) for name, v in self.by_run.items()}}
