"""Input past these limits is refused before any work. The manual lists them."""

import os
from pathlib import Path

from bandit_sim.base.errors import InputError

CONFIG_BYTES = 10_000_000
CONFIG_DEPTH = 20
CONFIG_VALUES = 1_000_000  # with every alias expanded
TABLE_BYTES = 4_000_000_000
UNPACKED_BYTES = 1_000_000_000  # of a workbook, a compressed table, or Parquet columns in use
PARQUET_ROWS = 100_000_000
REPLAY_EVENTS = 100_000_000  # that the frequencies of a log may come to
ARMS = 1_000_000
OUTCOMES = 1_000
RATINGS = 11  # a log with more values than this holds amounts
COMPONENTS = 1_000  # of a mixture
AGENTS = 200
HORIZON = 10**12
NEVER = 1 << 61  # a step past any horizon
TASKS = 10_000
STRATIFIED_ARMS = 1_000  # that are compared within periods or batches
PERIOD_CELLS = 50_000_000  # a table's periods times its arms times its outcomes
RUNS = 100_000_000
TRACE_ROWS, TRACE_NUMBERS = 100_000, 10_000_000  # a longer trace is thinned
EXACT_CELLS = 40_000_000  # arms times the states of the last step
SWEEP_CELLS = 10_000
SWEEP_KEYS = 50
COUNT = 10**15
MAGNITUDE = 1e100  # of any number in a config; its inverse bounds positive ones from below
MEMORY_GB = 16  # as estimated
MEMORY_VARIABLE = "BANDIT_SIM_MEMORY_GB"


def memory_bytes() -> float:
    try:
        return 1e9 * float(os.environ.get(MEMORY_VARIABLE, MEMORY_GB))
    except ValueError:
        raise InputError(f"{MEMORY_VARIABLE} must be a number of gigabytes, such as 32") from None


def check_size(path: Path, size: float, most: int, unit: str) -> None:
    if size > most:
        raise InputError(f"{path}: this may hold {most:,} {unit} at most; use a part of it")


def check_unpacked(path: Path, size: int) -> None:
    check_size(path, size, UNPACKED_BYTES, "bytes once unpacked")
