"""Which rows belong to some arm, and what each arm is called and costs."""

import re
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.errors import shorten
from bandit_sim.base.settings import mistake
from bandit_sim.base.text import LABEL_WIDTH, distinct
from bandit_sim.tables import totals
from bandit_sim.tables.columns import UNSAVED, Column
from bandit_sim.tables.table import Table

_CURRENCY = re.compile(r"^[^\d.,-]+|[\s$\u20ac\u00a3\u00a5]+$|\s[A-Z]{3}$")
_ABBREVIATION = re.compile("[A-Z]{2,5}")
_FEW_NAMES = 50


def chosen_rows(table: Table, kept: Flags, is_total: Flags) -> Table:
    """Give the rows that `where` has `kept`, less totals. It may ask for the totals alone."""
    table = table.leave_out(~kept, "outside `where`")
    if (is_total[kept] | (table.hints == totals.NAMED)).all():
        return table
    return table.leave_out(is_total[kept], "of totals", "")


def named_rows(table: Table, name: str) -> Table:
    """Leave out the rows that name no arm, where an arm has many rows. NA is an arm among codes
    such as EU. Such a word may be one if it is about as common as the others, and the only sign."""
    table.require(name, ~table.columns[name].holds([UNSAVED]), "")
    if not (missing := table.is_missing(name)).any():
        return table
    table.require(name, ~missing | (~missing).any(), "names no arm; fill it in")
    _ask_of_names_above(table, name, "those rows have no arm")
    arms, names = table.categories(name)
    sizes, lacking = np.bincount(arms), np.unique(arms[missing])
    others = np.delete(np.arange(len(names)), lacking)
    among_codes = all(_ABBREVIATION.fullmatch(names[arm]) for arm in others)
    for arm in lacking:
        if names[arm] == "NA" and among_codes:
            missing &= arms != arm
        elif names[arm] and len(lacking) == 1 and sizes[arm] > max(np.median(sizes[others]) / 2, 1):
            row = int(np.argmax(arms == arm))
            seen = f"`{shorten(name)}` is `{names[arm]}` in {sizes[arm]:,} rows"
            reading = f"that means no arm, add {table.without(name, row)}"
            table.ask(table.lines[row], seen, reading, "it is an arm's name")
            missing &= arms != arm
    reason = f"whose `{shorten(name)}` is blank or NA"
    return table.leave_out(missing, reason, "if it has an arm, fill that in")


def _ask_of_names_above(table: Table, name: str, otherwise: str) -> None:
    """A pivot table names an arm in its first row only."""
    is_blank = table.columns[name].holds([""])
    named = table.categories(name)[0][~is_blank]
    if not is_blank[0] and is_blank.sum() >= len(named) == len(np.unique(named)) > 1:
        seen = f"each name in `{shorten(name)}` stands once, with blanks under it"
        reading = "they belong to the name above, fill it down and add up by `arm`"
        table.ask(table.lines[is_blank.argmax()], seen, reading, otherwise)


def check_spellings(table: Table, arms: Ints, names: list[str]) -> None:
    """Point out two arms whose names differ only as one name might by a slip. Among many names,
    such as headlines, that is no strong sign."""
    firsts: dict[str, str] = {}
    for arm, own in enumerate(names):
        first = firsts.setdefault(" ".join(normalize("NFKC", own).lower().split()).strip("."), own)
        if first != own:
            line = table.lines[np.argmax(arms == arm)]
            seen = "`{}` and `{}` are spelt almost alike".format(
                *distinct([first, own], LABEL_WIDTH)
            )
            if len(names) > _FEW_NAMES:
                table.caution(f"{seen}, but are two arms; if they are one, spell them alike", line)
            else:
                table.ask(line, seen, "they are one arm, spell them alike", "they are two")
            return


def labelled_rows(table: Table, name: str) -> Table:
    """Keep every row that has counts, where a row is an arm, whatever its name."""
    table.require(name, ~table.columns[name].holds([UNSAVED]), "")
    lacks_counts = np.all([table.is_missing(column) for column in table.outcomes], axis=0)
    is_void = table.is_missing(name) & lacks_counts
    return table if is_void.all() else table.leave_out(is_void, "with no name and no counts", "")


def labels_of(table: Table, name: str | None) -> list[str]:
    """Give each row's name, from this column or else from a first one with no heading."""
    if name is None:
        return _row_names(table)
    _ask_of_names_above(table, name, "each row is an arm")
    arms, names = table.categories(name)
    problem = f"a row has no `{shorten(name)}`, so its arm goes by its number"
    table.warn(
        table.columns[name].holds([""]),
        problem,
        "if it is part of the arm above, fill the names down",
    )
    return [names[arm] or f"arm {row}" for row, arm in enumerate(arms.tolist())]


def _row_names(table: Table) -> list[str]:
    """Numbers name the rows too, unless they merely count them, or repeat."""
    if "" not in table.head or table.lines[-1] > table.head.index[-1]:
        return []
    column = Column.of(table.head[""][table.lines], False)
    numbers = Column.of(table.head[""], False).numbers(".")
    numbers = numbers[~np.isnan(numbers)]
    counts_rows = (
        len(numbers) > len(table) / 2 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    )
    if counts_rows or len(np.unique(numbers)) < len(numbers) or column.holds([""]).any():
        return []
    return column.texts[column.codes].tolist()


def first_of_each(arms: Ints, values: NDArray[Any]) -> NDArray[Any]:
    """Give each arm the value of its first row."""
    firsts = np.full(arms.max() + 1, len(arms))
    np.minimum.at(firsts, arms, np.arange(len(arms)))
    return values[firsts]


def read_prices(table: Table, name: str, arms: Ints) -> Floats:
    """Read each arm's price, from a column that may show a currency. `arms` has each row's."""
    if name not in table.columns:
        raise mistake("with `wide`, no column can hold the prices", "price")
    column = table.columns[name]
    table.require(name, ~column.holds([UNSAVED]), "")
    bare = np.array([_CURRENCY.sub("", text) for text in column.texts], column.texts.dtype)
    (prices,) = replace(table, columns={name: column._replace(texts=bare)}).numbers(name)
    table.require(name, prices >= 1 / limits.MAGNITUDE, "is not above 0, as a price must be")
    by_arm = first_of_each(arms, prices)
    table.require(name, prices == by_arm[arms], "is not the price that this arm has above")
    return by_arm
