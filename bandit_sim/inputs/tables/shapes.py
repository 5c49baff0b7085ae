"""Warnings for data that plainly have another shape than the one that they are read in."""

import re

import numpy as np
import pandas as pd

from bandit_sim.arrays import Floats, Ints
from bandit_sim.errors import shorten
from bandit_sim.inputs.tables.account import option
from bandit_sim.inputs.tables.columns import joined
from bandit_sim.inputs.tables.table import Table

_COUNTING = re.compile(
    r"(n|no|num|number|total)?[ _.]*(of[ _])?(n|freq|frequency|counts?|cnt|tally|cases|events"
    r"|users|visitors|sessions|people|patients|respondents|responses|customers|total|number)"
    r"|.*[ _](count|freq)|count[ _(].*",
    re.IGNORECASE,
)
_CODES = (9, 77, 88, 97, 98, 99, 777, 888, 998, 999, 9999, 99999, -9, -99, -999, -9999)
_COMPANIONS = (8, -1, -2, -7, -8)  # which are codes only beside one of those


def warn_of_frequencies(table: Table, arms: Ints, rewards: Floats) -> None:
    """In a table of frequencies no row repeats another, and most have a twin that differs only in
    its reward and its count. A log with few rewards would have repeats wherever it has twins."""
    rows = len(table)
    segments = {
        name: column.codes
        for name, column in table.others.items()
        if len({*column.codes}) <= rows / 2
        and not (column.numbers(table.decimals[0]) % 1 > 0).any()
    }
    for name, column in table.others.items():
        counts = column.numbers(table.decimals[0])
        if rows < 3 or not name or not _may_be_counts(counts):
            continue
        is_named = bool(_COUNTING.fullmatch(name))
        keys = [codes for key, codes in segments.items() if key != name]
        frame = pd.DataFrame(dict(enumerate([rewards, arms, *keys])))
        twins = frame.drop(columns=0).duplicated(keep=False).mean()
        are_few = len(np.unique(rewards)) <= rows * (0.8 if is_named else 0.5)
        is_plain = is_named or rows > 4 or counts.max() > 120  # or it might be four people's ages
        if (
            is_plain
            and are_few
            and twins >= (0.5 if is_named else 0.9)
            and not frame.duplicated().any()
        ):
            table.caution(
                f"each row is counted as one event, but `{shorten(name)}` seems to say how many "
                f"it stands for; if so, add {option('frequency', shorten(name))}"
            )
            return


def _may_be_counts(numbers: Floats) -> bool:
    is_whole = ((numbers >= 0) & (numbers == np.floor(numbers))).all()
    counts_rows = (np.diff(np.sort(numbers)) == 1).all()
    return bool(is_whole and numbers.max() > 1 and np.ptp(numbers) > 0 and not counts_rows)


def warn_of_running_totals(table: Table, arms: Ints, counts: Floats) -> None:
    """Running totals never fall, in any column, and they grow by much. A few rows may rise by
    chance, so the fewer the rows, the more they must grow."""
    order = np.argsort(arms, kind="stable")
    is_step = np.diff(arms[order]) == 0
    if is_step.sum() < 4 or np.bincount(arms).max() < 3:
        return
    steps = np.diff(counts[order], axis=0)[is_step]
    has_times = any(re.search(r"\d", joined(one.texts)) for one in table.others.values())
    if table.others and not has_times and len(steps) < 10:
        return  # these may be segments, in order of size
    trials = pd.Series(counts.sum(axis=1)).groupby(arms)
    growth = trials.max().sum() / max(trials.min().sum(), 1)
    for sign, way in ((1, "down"), (-1, "up")):
        rises = sign * steps.sum(axis=1)
        never_falls = (rises >= 0).all() and (sign * steps[:, -1] >= 0).all()
        if (
            never_falls
            and (rises > 0).mean() >= 0.7
            and growth >= (1.2 if len(steps) >= 10 else 1.8)
        ):
            table.caution(
                f"each arm's counts only grow {way} the table, as running totals do; "
                f"if they are, add {option('cumulative')}, so that only its latest row counts"
            )
            return


def warn_of_codes(table: Table, rewards: Floats) -> None:
    """A code for "no answer", such as 99, lies far from all other rewards. So may the highest of
    a few prices, and those get no warning."""
    values = np.sort(pd.unique(rewards))
    rest = values[~np.isin(values, _CODES + _COMPANIONS)]
    is_scale = len(rest) > 1 and (np.diff(rest) == 1).all()
    if len(rest) < 5 and not is_scale:
        return
    outside = values[(values < rest[0] - 1) | (values > rest[-1] + 1)]
    distances = np.maximum(outside - rest[-1], rest[0] - outside) / (rest[-1] - rest[0])
    is_far = distances >= (1 if np.isin(rewards, outside).sum() > 1 else 5)
    if np.isin(outside[is_far], _CODES).any():
        codes = outside[is_far | is_scale]
        listed = ",".join(f"{code:g}" for code in codes)
        table.warn(
            np.isin(rewards, codes),
            f"{listed.replace(',', ' or ')} is counted as a reward, though the others lie from "
            f"{rest[0]:g} to {rest[-1]:g}",
            f"if it means that there was none, add {option('missing', listed)}",
        )
