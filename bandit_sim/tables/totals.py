"""Telling the totals and subtotals of an export from its arms. It takes both a name and a sum,
since a product may be called Total, and a row may be a sum by luck."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.errors import shorten
from bandit_sim.tables.account import option
from bandit_sim.tables.columns import Column, joined
from bandit_sim.tables.table import Table

# How much a row sounds like a total: it has a name such as "All channels"; it has the word
# "total" in some cell; it is called "Total".
ALL, MENTION, NAMED = 1, 2, 3

_TOTALS = "tota", "sum", "gesamt", "average", "avg", "mean", "median"
_WORDS = *_TOTALS, "all", "combined", "both", "every"
_NAME = re.compile(
    r"(grand |sub-?)?(tota+l[est]?s?|sum|gesamt|summe|average|avg|mean|median)\s*(:.*)?",
    re.IGNORECASE,
)
_MENTION = re.compile(r"\b(sub)?(totals?|sum|summe)\b|gesamt", re.IGNORECASE)
_ALL = re.compile(r"\(?((all|both)([ _]\w+){0,2}|overall|combined|everyone)\)?", re.IGNORECASE)
_FEW = 3  # rows of an arm in a log, that may be its summaries


def hints(chunk: pd.DataFrame, naming: Collection[int]) -> NDArray[np.int8]:
    """Say how much each row sounds like a total. Only the `naming` columns can call it one."""
    found = np.zeros(len(chunk), np.int8)
    for place, cells in chunk.select_dtypes(exclude=["number", "bool"]).items():
        if _mentions(cells, _WORDS) and cells.nunique(dropna=False) > 1:
            found = np.maximum(found, _hints(cells, place in naming))
    return found


def hints_in_log(
    chunk: pd.DataFrame, naming: Collection[int], columns: Mapping[int, Column]
) -> NDArray[np.int8]:
    """Give the same for a log, where only a row's name matters, and nearly no row has one."""
    found = np.zeros(len(chunk), np.int8)
    for place, cells in chunk.items():
        can_name = place in naming and cells.dtype.kind == "O"
        if can_name and _mentions(columns[place].texts if place in columns else cells, _TOTALS):
            found = np.maximum(found, _hints(cells, True))
    return found


def _mentions(cells: Any, words: Collection[str]) -> bool:
    text = joined(cells).lower()
    return any(word[0] in text and word in text for word in words)  # a letter is found faster


def _hints(cells: pd.Series, can_name: bool) -> NDArray[np.int8]:
    codes, distinct = pd.factorize(cells)
    return np.array([_hint(str(one).strip(), can_name) for one in (*distinct, "")], np.int8)[codes]


def _hint(text: str, can_name: bool) -> int:
    if can_name and _NAME.fullmatch(text):
        return NAMED
    if _MENTION.search(text):
        return MENTION
    return ALL if _ALL.fullmatch(text) else 0


def among_counts(table: Table, rows: Flags, names: list[str], arm: str | None) -> Flags:
    """Find the totals, given the columns that add up. Ask of any of these `rows` in doubt.

    A total is a sum that sounds like one, or a row that is called one and can be no arm.
    """
    counts = np.column_stack(table.readings(names, names[1:])[0])
    is_unread, counts = np.isnan(counts).any(axis=1), np.nan_to_num(counts).clip(0, 1e15)
    hinted, is_named = table.hints, table.hints == NAMED
    is_own, is_nameless = np.ones(len(table), bool), np.zeros(len(table), bool)
    least = np.where(hinted >= MENTION, 1, 2)  # rows that a total is the sum of
    share = np.zeros(len(table))
    if arm:
        arms, is_nameless = table.categories(arm)[0], table.is_missing(arm)
        is_own = ~is_nameless & (np.bincount(arms, ~is_named)[arms] <= ~is_named)
        least[is_own & ~is_named] = 2
        share = _share_of_own_arm(counts.sum(axis=1), arms, hinted == ALL)
    is_sum = is_named & (is_unread | ~is_own) | (share == 1)
    if (is_marked := (hinted > 0) | is_nameless).any():  # or else no sum tells, and they are slow
        is_sum = _sums(counts, is_marked, least, is_sum)
    block = np.cumsum(~is_named)  # totals that stand together vouch for each other
    is_total = is_sum & (hinted > 0) | is_named & (np.bincount(block, is_sum & is_named)[block] > 0)
    is_rare = counts[:, :4].prod(axis=1) >= 10 * len(counts) ** 2  # as a sum, by luck
    is_whole = _is_sum_of_all(counts, ~is_total) & (is_own | is_nameless) & (len(names) > 1)
    doubts = {
        "has no name, and is the sum of the rows beside it": is_sum & is_nameless & is_rare,
        "is the sum of all the others": is_whole & is_rare,
        "sounds like a total, but is not the sum of the others": (abs(share - 1) < 0.2)
        | _may_sum_up(counts, hinted, ~is_total),
    }
    for seen, found in doubts.items():
        if (found := found & rows & ~is_total).any() and (rows & ~is_total & ~found).any():
            row = int(found.argmax())
            name = arm if arm and is_own[row] else names[-1]
            reading = f"it is a total, add {_by_its_name(table, row) or table.without(name, row)}"
            table.ask(table.lines[row], f"this row {seen}", reading, "it is an arm's own data")
    return is_total


def _by_its_name(table: Table, row: int) -> str | None:
    """Give the option that leaves out a row by its word for a total, in a column not in use."""
    for name, cells in table.head.items():
        if name and _hint(text := str(cells.get(table.lines[row], "")).strip(), True):
            return option("where", f"{name} != {shorten(text, 80)}")
    return None


def _share_of_own_arm(sizes: Floats, arms: Ints, marked: Flags) -> Floats:
    """For each marked row, give the size of its arm's marked rows over that of its others."""
    own, others = np.bincount(arms, sizes * marked), np.bincount(arms, sizes * ~marked)
    return np.divide(own, others, out=np.zeros(len(own)), where=others > 0)[arms] * marked


def _is_sum_of_all(counts: Floats, is_left: Flags) -> Flags:
    """Find such a row at the top or the foot. A control as large as two equal arms is not one."""
    found, left = np.zeros(len(counts), bool), np.flatnonzero(is_left)
    if len(left) > 2:
        for row, others in ((left[0], left[1:]), (left[-1], left[:-1])):
            is_control = len(others) == 2 and not np.ptp(counts[others, -1])
            found[row] = (
                np.allclose(counts[row], counts[others].sum(axis=0), 1e-12) and not is_control
            )
    return found


def _may_sum_up(counts: Floats, hinted: NDArray[np.int8], is_left: Flags) -> Flags:
    """Find the rows that sound like totals, and are near the sum of the others: an export's total
    may count what its rows leave out, or count once a visitor whom two rows do. One that is
    called a total need only be the largest, or the others' mean or median."""
    others = counts[is_left & (hinted == 0)]
    if len(others) < 2:
        return np.zeros(len(counts), bool)
    most, total = others.max(axis=0), others.sum(axis=0)
    is_near = ((counts >= (most + total) / 2) & (counts <= 1.5 * total)).all(axis=1)
    is_largest = (counts >= most).all(axis=1) & (counts > most).any(axis=1)
    middles = others.mean(axis=0), np.median(others, axis=0)
    is_middle = np.any([(abs(counts - one) <= 0.5).all(axis=1) for one in middles], axis=0)
    return (hinted > 0) & is_near & is_largest | (hinted == NAMED) & (is_largest | is_middle)


def _sums(counts: Floats, has_hint: Flags, least: Ints, known: Flags) -> Flags:
    """Add to the `known` totals the rows that are the sum of a stretch of rows just above or
    below them, totals apart."""
    cents = np.rint(counts * 100).astype(np.int64).astype(object)
    keys = (cents @ [1 << 80 * column for column in range(counts.shape[1])]).tolist()
    found = known.copy()
    for order in (range(len(keys)), range(len(keys))[::-1]):
        running, starts = 0, {0: 0}  # each sum so far, with how many rows it is of
        for row in order:
            stretch = len(starts) - 1 - starts.get(running - keys[row], len(starts))
            found[row] |= stretch >= least[row]
            if not (found[row] and has_hint[row]):
                running += keys[row]
                starts.setdefault(running, len(starts))
    return found


def among_events(table: Table, rows: Flags, arm: str, reward: str) -> Flags:
    """Find the rows of a log that are called totals, unless they look like its other events."""
    is_named = table.hints == NAMED
    if not is_named.any() or is_named.all():
        return np.zeros(len(table), bool)
    arms: Ints = table.categories(arm)[0]
    rewards = table.readings([reward])[0][0]
    usual = rewards[~is_named & ~np.isnan(rewards)]
    is_usual = (rewards >= usual.min(initial=np.inf)) & (rewards <= usual.max(initial=-np.inf))
    has_events = (np.bincount(arms, ~is_named)[arms] > 0) & ~table.is_missing(arm)
    named, usual_rows = (np.bincount(arms, one)[arms] for one in (is_named, is_named & is_usual))
    are_events = (usual_rows >= np.where(has_events, _FEW + 1, 2)) & (2 * usual_rows > named)
    is_total = is_named & (table.is_missing(arm) | ~are_events)
    in_doubt = is_total & has_events & (is_usual | (named > _FEW))
    if (asked := in_doubt & rows).any() and (rows & ~is_named).any():
        row, seen = (
            int(asked.argmax()),
            "this row is called a total or an average, but could be an event",
        )
        reading = f"it is none, add {_by_its_name(table, row) or '`where` to leave it out'}"
        table.ask(table.lines[row], seen, reading, "it is one")
    return is_total & ~in_doubt
