"""A log's events, from a table with a row or a cell for each."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.text import LABEL_WIDTH, distinct
from bandit_sim.tables import shapes, totals
from bandit_sim.tables.account import counted, option
from bandit_sim.tables.arms import (
    check_spellings,
    chosen_rows,
    first_of_each,
    named_rows,
    read_prices,
)
from bandit_sim.tables.columns import BLANK, MERGED, MISSING, NO_OUTCOME, UNSAVED
from bandit_sim.tables.periods import NO_ADJUSTMENT, Adjustment
from bandit_sim.tables.sources import TableSource
from bandit_sim.tables.table import Table

_MOST_WORDS, _MOST_ARMS = 12, 6  # that a message lists
_TOP_RATING = 10


class Events(NamedTuple):
    arms: Ints
    labels: list[str]  # by arm
    rewards: Floats
    table: Table  # a row an event
    weights: Floats | None = None  # how many events each stands for, unless it is one
    prices: Floats | None = None  # by arm. A reward is then 1 for a sale, and otherwise 0

    def sums(self, values: Floats | Flags | None = None) -> Floats:
        """Add up these values of the events by arm, or else count the events."""
        if self.weights is not None:
            values = self.weights if values is None else self.weights * values
        return np.bincount(self.arms, values).astype(float)

    def one_by_one(self) -> "Events":
        """Write out each event that a frequency stands for."""
        if self.weights is None:
            return self
        limits.check_size(self.table.path, self.weights.sum(), limits.REPLAY_EVENTS, "events")
        rows = np.repeat(np.arange(len(self.arms)), self.weights.astype(int))
        return self.of_rows(rows)._replace(weights=None)

    def of_rows(self, rows: Ints) -> "Events":
        table = self.table.view(rows, "event")
        return self._replace(arms=self.arms[rows], rewards=self.rewards[rows], table=table)

    @property
    def read(self) -> str:
        """Say in one line what was read."""
        events = counted(self.sums().sum(), "event")
        return self.table.account.words(f"{events} on {counted(len(self.labels), 'arm')}")


def read_log(
    source: TableSource,
    price: str | None = None,
    group: str | None = None,
    by: Adjustment = NO_ADJUSTMENT,
) -> Events:
    others = [source.frequency, source.unit, group, *by]
    events = _read_wide(source, others) if source.wide else _read_long(source, [*others, price])
    if source.frequency:
        events = events._replace(weights=_frequencies(source.frequency, events.table))
    elif not (source.unit or source.wide or source.as_is):
        shapes.ask_of_events(events.table, events.arms, events.rewards, [*filter(None, by)])
    if price:
        events = _as_sales(events, price, str(source.reward))
    elif not source.scores:
        shapes.ask_of_codes(events.table, events.rewards)
    return _by_unit(events, source.unit, group) if source.unit else events


def _read_long(source: TableSource, others: list[str | None]) -> Events:
    arm, reward = str(source.arm), str(source.reward)
    table, kept = source.read([reward], arm, others)
    table = chosen_rows(table, kept, totals.among_events(table, kept, arm, reward))
    table = _scored(source, _with_events(source, named_rows(table, arm)))
    missing = _lacks_outcome(source, table, reward)
    rewards = _rewards(table.view(~missing) if missing.any() else table, reward)
    if missing.any():
        arms, names = table.categories(arm)
        _check_missing(source, table, missing, rewards)
        _warn_of_missing(source, table, arms, names, missing)
        table = table.leave_out(missing, "with no outcome")
    arms, names = table.categories(arm)
    if len(names) > limits.ARMS:
        raise InputError(f"{source.file}: `{arm}` has over {limits.ARMS:,} different arms")
    check_spellings(table, arms, names)
    order = sorted(range(len(names)), key=lambda one: _natural_order(names[one]))
    return Events(np.argsort(order)[arms], [names[one] for one in order], rewards, table)


def _read_wide(source: TableSource, others: list[str | None]) -> Events:
    listed = source.arm.split(",") if isinstance(source.arm, str) else source.arm or []
    table, kept = source.read([*dict.fromkeys(name.strip() for name in listed)], None, others, True)
    table = chosen_rows(table, kept, table.hints == totals.NAMED)
    table, names = _scored(source, _with_events(source, table)), table.outcomes
    missing = np.array([_lacks_outcome(source, table, name) for name in names])
    rewards = []
    for name, lacks in zip(names, missing, strict=True):
        own = table.view(~lacks)
        if not len(own) or (not listed and _is_no_arm(own, name)):
            raise InputError(
                f"{source.file}: column `{shorten(name)}` does not hold rewards; name the arms' "
                "columns with `arm`, as in a,b, or if its words are outcomes, give `scores`"
            )
        rewards.append(_rewards(own, name))
    arms, rows = np.divmod(np.arange(missing.size), len(table))
    cells, lacks = table.view(rows, "cell"), missing.ravel()
    is_blank = np.concatenate([table.columns[name].holds([""]) for name in names])
    _warn_of_missing(source, cells, arms, names, lacks & ~is_blank)  # blanks only pad columns
    cells = cells.leave_out(lacks, "with no outcome")
    return Events(arms[~lacks], names, np.concatenate(rewards), cells)


def _is_no_arm(table: Table, name: str) -> bool:
    """Say whether a column holds words, or numbers the rows."""
    values = table.readings([name])[0][0]
    if table.columns[name].holds([UNSAVED]).any():
        return False
    return bool(np.isnan(values).all() or (len(values) > 3 and (np.diff(values) == 1).all()))


def _frequencies(name: str, table: Table) -> Floats:
    (weights,) = table.numbers(name, whole=[name])
    problem = "is not a count (from 0 to 1e15); correct it"
    table.require(name, (weights >= 0) & (weights <= limits.COUNT), problem)
    return weights


def _with_events(source: TableSource, table: Table) -> Table:
    if source.frequency is None:
        return table
    is_empty = _frequencies(source.frequency, table) == 0
    table.require(source.frequency, ~is_empty | (~is_empty).any(), "leaves no event; correct it")
    return table.leave_out(is_empty, "with a frequency of 0")


def _scored(source: TableSource, table: Table) -> Table:
    if source.scores is None:
        return table
    mark = table.decimals[0]
    scored = {name: table.columns[name].scored(source.scores, mark) for name in table.outcomes}
    return replace(table, columns=table.columns | scored)


def _lacks_outcome(source: TableSource, table: Table, name: str) -> Flags:
    column = table.columns[name]
    missing = column.holds(NO_OUTCOME)
    return (
        missing | column.matches(source.missing, table.decimals[0]) if source.missing else missing
    )


def _rewards(table: Table, name: str) -> Floats:
    """Read a column of rewards. Where words stand in it, the error lists them."""
    try:
        return table.numbers(name, fix=", or if it means no outcome, list it in `missing`")[0]
    except InputError:
        unread = np.flatnonzero(np.isnan(table.readings([name])[0][0]))
        codes, texts, _ = table.columns[name]
        words = [*dict.fromkeys(texts[pd.unique(codes[unread])].tolist())]
        if not words or not all(word[0].isalpha() and not word.endswith(MERGED) for word in words):
            raise
    shown = [shorten(word, 25) for word in words[:_MOST_WORDS]]
    more = f" and {len(words) - len(shown):,} more" if words[_MOST_WORDS:] else ""
    example = option("scores", ",".join(f"{word}=?" for word in shown[:2]))
    problem = (
        f"is not a number. The words there are {', '.join(shown)}{more}; say what each pays, as "
        f"in {example}, or list in `missing` any that mean no outcome"
    )
    raise InputError(table.fault(name, unread[0], problem))


def _check_missing(source: TableSource, table: Table, missing: Flags, rest: Floats) -> None:
    """Refuse a log that marks only one outcome, where a blank must be the other. Ask of one whose
    amounts are mostly blank and never 0, as a list of orders is."""
    row, name = missing.argmax(), str(source.reward)
    if len(rest) and np.ptp(rest) > 0:
        are_amounts = rest.min() > 0 and (rest.max() > _TOP_RATING or (2 * rest % 1).any())
        if are_amounts and missing.mean() >= 0.5 and not source.missing:
            cell = table.text(name, row) or BLANK
            seen = f"`{shorten(name)}` is {cell} in {missing.mean():.0%} of the rows, and never 0"
            reading = f"that means 0, add {option('scores', f'{cell}=0')}"
            table.ask(table.lines[row], seen, reading, "those rows are to be left out")
        return
    if not len(rest):
        raise InputError(table.fault(name, row, "means no outcome, and no row has one"))
    score = option("scores", f"{table.text(name, row) or BLANK}={0 if rest[0] else 1}")
    problem = (
        f"means no outcome, but then every reward is {rest[0]:g}; if it is the other outcome, "
        f"add {score}, and if not, drop such rows with `where`"
    )
    raise InputError(table.fault(name, row, problem))


def _warn_of_missing(
    source: TableSource, table: Table, arms: Ints, names: list[str], missing: Flags
) -> None:
    if not missing.any():
        return
    weights = _frequencies(source.frequency, table) if source.frequency else np.ones(len(table))
    lost, sizes = np.bincount(arms, weights * missing), np.bincount(arms, weights)
    order = np.argsort(-lost / sizes, kind="stable")[: np.count_nonzero(lost)]
    shown = zip(
        order, distinct([names[arm] for arm in order[:_MOST_ARMS]], LABEL_WIDTH), strict=False
    )
    each = [f"{lost[arm]:,.0f} of {sizes[arm]:,.0f} for `{name}`" for arm, name in shown]
    more = f" and {len(order) - len(each):,} more arms" if len(order) > len(each) else ""
    table.caution(
        f"left out {counted(lost.sum(), 'event')} with no outcome: "
        f"{', '.join(each)}{more}; if those are not missing at random, the comparison "
        "is biased, and `scores` can give them a reward",
        table.lines[missing].min(),
    )


def _as_sales(events: Events, price: str, reward: str) -> Events:
    prices = read_prices(events.table, price, events.arms)
    is_sale = np.isclose(events.rewards, prices[events.arms]) | (events.rewards == 1)
    problem = "is not 0, 1 or the arm's price; correct it, or do without `price`"
    events.table.require(reward, is_sale | (events.rewards == 0), problem)
    return events._replace(rewards=1.0 * is_sale, prices=prices)


def _by_unit(events: Events, unit: str, group: str | None) -> Events:
    """Make one event of the rows that a unit has for one arm."""
    table = events.table
    table.require(unit, ~table.columns[unit].holds([UNSAVED]), "")
    is_unknown = table.columns[unit].holds(MISSING)
    table.warn(is_unknown, f"a row has no `{shorten(unit)}`, so it is an event of its own")
    units = np.where(is_unknown, len(table) + np.arange(len(table)), table.categories(unit)[0])
    if group:
        units = pd.factorize(table.groups(group) * 2 * len(table) + units)[0]
    merged = pd.factorize(units * len(events.labels) + events.arms)[0]
    firsts = first_of_each(merged, np.arange(len(table)))
    shared = sum(arms > 1 for arms in Counter(units[firsts].tolist()).values())
    if shared and table.noun == "row":
        table.caution(
            f"`{shorten(unit)}` has {counted(shared, 'value')} under more than one arm, and each "
            "is an event for each of its arms; drop them if a unit should have met only one"
        )
    rewards = np.bincount(merged, events.rewards).astype(float)
    if np.isin(pd.unique(events.rewards), (0, 1)).all():
        rewards = 1.0 * (rewards > 0)
    return events.of_rows(firsts)._replace(rewards=rewards)


def _natural_order(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name
