"""Telling the totals and subtotals of an export from its arms. A name alone is never enough
where it is an arm's own, since a product may be called Total."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.inputs.tables.columns import joined
from bandit_sim.inputs.tables.table import Table

# How much a row looks like a total: it lacks a name that most rows have; it has a name such as
# "All"; it has the word "total" in some cell; it is called "Total".
GAP, ALL, MENTION, NAMED = 1, 2, 3, 4

_TOTALS = "total", "sum", "gesamt", "average", "avg", "mean", "median"
_WORDS = *_TOTALS, "all", "combined"
_NAME = re.compile(
    r"(grand |sub-?)?(totals?|sum|gesamt|summe|average|avg|mean|median)\s*(:.*)?", re.IGNORECASE
)
_MENTION = re.compile(r"\b(sub)?(totals?|sum|summe)\b|gesamt", re.IGNORECASE)
_ALL = re.compile(
    r"\(?(all( (arms|variants|variations|groups|users|visitors|devices))?|overall|combined)\)?",
    re.IGNORECASE,
)
_DOUBT = "this row may be a total, but is kept", "if it is one, drop it with `where`"


def hints(chunk: pd.DataFrame, naming: Collection[int]) -> NDArray[np.int8]:
    """Say how much each row looks like a total. Only the `naming` columns can call it one."""
    found = np.zeros(len(chunk), np.int8)
    words = chunk.select_dtypes(exclude=["number", "bool"])
    for place, cells in words.items() if len(chunk) else ():
        codes, distinct = pd.factorize(cells)
        texts = np.append(distinct.to_numpy(object), "")
        if (blank := (texts == "")[codes]).sum() < len(codes) / 2:
            found[blank] = found[blank].clip(GAP)
        text = joined(texts).lower()
        if np.ptp(codes) > 0 and any(word in text for word in _WORDS):
            own = np.array([_hint(str(one).strip(), place in naming) for one in texts], np.int8)
            found = np.maximum(found, own[codes])
    return found


def hints_in_log(chunk: pd.DataFrame, naming: Collection[int]) -> NDArray[np.int8]:
    """Give the same for a log, where only a row's name matters, and nearly no row has one."""
    words = chunk[[place for place in chunk if place in naming]].select_dtypes(exclude="number")
    texts = {place: joined(cells).lower() for place, cells in words.items()}
    telling = [place for place, text in texts.items() if any(word in text for word in _TOTALS)]
    return hints(chunk[telling], naming)


def _hint(text: str, can_name: bool) -> int:
    if can_name and _NAME.fullmatch(text):
        return NAMED
    if _MENTION.search(text):
        return MENTION
    return ALL if _ALL.fullmatch(text) else 0


def among_counts(table: Table, rows: Flags, names: list[str], arm: str | None) -> Flags:
    """Find the totals, given the columns that add up. Warn of any of these `rows` in doubt.

    A total is a sum that has some hint, or a row that is called one and can be no arm.
    """
    counts = np.column_stack(table.readings(names, names[1:])[0])
    is_unread, counts = np.isnan(counts).any(axis=1), np.nan_to_num(counts).clip(0, 1e15)
    by_chance = counts[:, :4].prod(axis=1) < 10 * len(counts) ** 2
    hinted, is_own = table.hints, np.ones(len(table), bool)
    least = np.where(hinted >= MENTION, 1, 2)  # rows that a total is the sum of
    share = np.zeros(len(table))
    if arm:
        arms, is_plain = table.categories(arm)[0], hinted < NAMED
        is_own = ~table.is_missing(arm) & (np.bincount(arms, is_plain)[arms] <= is_plain)
        hinted = np.where(is_own & (hinted == GAP), 0, hinted)
        least[is_own & is_plain] = 2
        share = _share_of_own_arm(counts.sum(axis=1), arms, hinted == ALL)
    is_named = hinted == NAMED
    is_certain = is_named & (is_unread | ~is_own | _is_large(counts, is_named))
    block = np.cumsum(~is_named)  # totals that stand together vouch for each other
    is_sum = is_named & (np.bincount(block, is_certain)[block] > 0) | (share == 1)
    if hinted.any() or not by_chance.all():  # or else no sum would tell, and they are slow
        is_sum = _sums(counts, hinted > 0, least, is_sum)
    is_total = is_sum & (hinted > 0)
    doubtful = (hinted >= MENTION) | (abs(share - 1) < 0.2) | is_sum & ~by_chance & (len(names) > 1)
    table.warn(rows & doubtful & ~is_total, *_DOUBT)
    return is_total


def _share_of_own_arm(sizes: Floats, arms: Ints, marked: Flags) -> Floats:
    """For each marked row, give the size of its arm's marked rows over that of its others."""
    own, others = np.bincount(arms, sizes * marked), np.bincount(arms, sizes * ~marked)
    return np.divide(own, others, out=np.zeros(len(own)), where=others > 0)[arms] * marked


def _is_large(counts: Floats, is_named: Flags) -> Flags:
    """Find the rows, above or below all others, that are nearer their sum than the largest. An
    export's total may count what its rows leave out, or count once a visitor whom two rows do."""
    sizes, others = counts.sum(axis=1), np.flatnonzero(~is_named)
    if len(others) < 2:
        return np.zeros(len(sizes), bool)
    is_large = sizes >= (sizes[others].max() + sizes[others].sum()) / 2
    is_large[others[0] : others[-1]] = False
    return is_large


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
    has_events = np.bincount(arms, ~is_named)[arms] > 0
    usual_rows = np.bincount(arms, is_usual)[arms]
    is_an_arm = (usual_rows >= 2) & (2 * usual_rows > np.bincount(arms)[arms])
    is_event = np.where(has_events, is_usual, is_an_arm) & ~table.is_missing(arm)
    is_total = is_named & ~is_event
    table.warn(rows & is_named & ~is_total, *_DOUBT)
    return is_total
