"""Questions for data that plainly have another shape than the one that they are read in."""

import re

import numpy as np
import pandas as pd

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.errors import shorten
from bandit_sim.tables.account import option
from bandit_sim.tables.columns import MISSING, Column, joined
from bandit_sim.tables.table import Table

_COUNTING = re.compile(
    r"(n|no|num|number|total)?[ _.]*(of[ _])?(n|freq|frequency|counts?|cnt|tally|cases|events"
    r"|users|visitors|sessions|people|patients|respondents|responses|customers|total|number)"
    r"|.*[ _](count|freq)|count[ _(].*",
    re.IGNORECASE,
)
_UNITS = re.compile(
    r"(.*[ _.])?(user|visitor|reader|customer|client|account|patient|subject|participant|person"
    r"|member|subscriber|respondent|student|player|recipient|household|session|cookie|uu?id"
    r"|(anonymous|device|distinct|pseudo)[ _.]?id)[ _.]?(id|no|number|key)?|id",
    re.IGNORECASE,
)
_TIMES = re.compile(r"time|date|day|hour|week|step|round|batch|period|\b(t|ts|at)\b", re.IGNORECASE)
_CLOCK = re.compile(r"\d:\d\d|\d[-/]\d+[-/]\d")
_CODES = (9, 77, 88, 97, 98, 99, 777, 888, 998, 999, 9999, 99999, -9, -99, -999, -9999)
_COMPANIONS = (8, -1, -2, -7, -8)  # which are codes only beside one of those


def ask_of_events(table: Table, arms: Ints, rewards: Floats, segments: list[str]) -> None:
    """Ask whether a row is truly one event, if another column shows it to be many, or a part.
    `segments` are the columns in use that tell an arm's rows apart."""
    if others := table.others():
        rows = len(next(iter(others.values())).codes)
        parts = np.column_stack(
            [arms[:rows], *(table.columns[one].codes[:rows] for one in segments)]
        )
        _ask_of_frequencies(table, others, parts, rewards[:rows])
        _ask_of_units(table, others, arms[:rows])


def _ask_of_frequencies(
    table: Table, others: dict[str, Column], parts: Ints, rewards: Floats
) -> None:
    """In a table of frequencies no row repeats another, and most have a twin that differs only in
    its reward and its count. A log with few rewards would have repeats wherever it has twins."""
    rows, mark = len(parts), table.decimals[0]
    numbers = {
        name: column.numbers(mark)
        for name, column in others.items()
        if column.begins_with_number(mark)
    }
    segments = {
        name: column.codes
        for name, column in others.items()
        if len(pd.unique(column.codes)) <= rows * 0.6
        and not (numbers.get(name, 0 * rewards) % 1 > 0).any()
    }
    for name, counts in numbers.items():
        if rows < 3 or not name or not _may_be_counts(counts):
            continue
        is_named = bool(_COUNTING.fullmatch(name))
        keys = [codes for key, codes in segments.items() if key != name]
        frame = pd.DataFrame(dict(enumerate([rewards, *parts.T, *keys])))
        twins = frame.drop(columns=0).duplicated(keep=False).mean()
        are_few = len(np.unique(rewards)) <= rows * (0.8 if is_named else 0.5)
        is_plain = is_named or rows > 4 or counts.max() > 120  # or it might be four people's ages
        has_twins = twins >= (0.5 if is_named else 0.9) and not frame.duplicated().any()
        is_sorted = is_named and rows < len(table) and not np.ptp(rewards)  # so twins come later
        if is_plain and are_few and (has_twins or is_sorted):
            seen = f"`{shorten(name)}` seems to say how many events a row stands for"
            reading = f"it does, add {option('frequency', shorten(name))}"
            table.ask(table.lines[0], seen, reading, "each row is one event")


def _ask_of_units(table: Table, others: dict[str, Column], arms: Ints) -> None:
    """A visitor who was given an arm keeps it, so all that visitor's rows have one arm. A column
    whose name says nothing must show that beyond chance, and be no time or measurement."""
    for name, column in others.items():
        known = np.flatnonzero(~column.holds(MISSING))
        units = pd.Series(arms[known]).groupby(column.codes[known]).agg(["size", "nunique"])
        repeated, repeats = units[units["size"] > 1], len(known) - len(units)
        if repeats < max(3, len(arms) / 20) or len(units) < 3 * len(pd.unique(arms)):
            continue
        in_one_arm = (repeated["nunique"] == 1).mean()
        same_arm = ((np.bincount(arms) / len(arms)) ** 2).sum()  # two rows' probability of one
        if _UNITS.fullmatch(name):
            is_unit = in_one_arm >= 0.9 and same_arm**repeats < 0.1
        else:
            is_time = _TIMES.search(name.replace("_", " ")) or _CLOCK.search(joined(column.texts))
            is_unit = (
                in_one_arm == 1
                and same_arm ** len(repeated) < 1e-4
                and len(known) <= 5 * len(units)
            )
            is_unit = is_unit and not is_time and not (column.numbers(".") % 1 > 0).any()
        if name and is_unit:
            row = known[pd.Series(column.codes[known]).duplicated().argmax()]
            value = shorten(column.texts[column.codes[row]])
            seen = f"`{shorten(name)}` has `{value}` again, and many others twice or more"
            reading = f"each should count once, add {option('unit', shorten(name))}"
            table.ask(table.lines[row], seen, reading, "each row is an event of its own")


def _may_be_counts(numbers: Floats) -> bool:
    is_whole = ((numbers >= 0) & (numbers == np.floor(numbers))).all()
    counts_rows = (np.diff(np.sort(numbers)) == 1).all()
    return bool(is_whole and numbers.max() > 1 and np.ptp(numbers) > 0 and not counts_rows)


def ask_of_running_totals(table: Table, arms: Ints, counts: Floats) -> None:
    """Running totals never fall, in any column, and they grow by much. A few rows may rise by
    chance, so the fewer the rows, the more they must grow."""
    order = np.argsort(arms, kind="stable")
    is_step = np.diff(arms[order]) == 0
    if is_step.sum() < 4 or np.bincount(arms).max() < 3:
        return
    steps = np.diff(counts[order], axis=0)[is_step]
    has_times = any(re.search(r"\d", joined(cells.dropna())) for _, cells in table.head.items())
    if len(table.head.columns) and not has_times and len(steps) < 10:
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
            seen = f"each arm's counts only grow {way} the table, as running totals do"
            reading = f"they are such totals, add {option('cumulative')}"
            table.ask(table.lines[order[1:][is_step].min()], seen, reading, "each row is new data")


def ask_of_codes(table: Table, rewards: Floats) -> None:
    """A code for "no answer", such as 99, lies far from all other rewards. So may the highest of
    a few prices, and those draw no question."""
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
        seen = (
            f"a reward of {listed.replace(',', ' or ')} lies far from the others, which are from "
            f"{rest[0]:g} to {rest[-1]:g}"
        )
        reading = f"it means that there was none, add {option('missing', listed)}"
        table.ask(table.lines[np.isin(rewards, codes)].min(), seen, reading, "it is a reward")
