"""The settings that point at a user's table: which file, which rows, and for a log its columns."""

import codecs
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field

from bandit_sim import limits
from bandit_sim.arrays import Flags, Floats, Ints
from bandit_sim.errors import InputError, shorten
from bandit_sim.inputs import totals
from bandit_sim.inputs.settings import Choice, File, OneOrMore, Settings, Text, mistake
from bandit_sim.inputs.sheets import frame_sheet, open_sheet
from bandit_sim.inputs.table import Column, Table
from bandit_sim.inputs.where import Condition, rows_where

_CURRENCY = re.compile(r"^[^\d.,-]+|[\s$\u20ac\u00a3\u00a5]+$|\s[A-Z]{3}$")


def _condition(text: str) -> str:
    Condition.parse(text)
    return text


def _encoding(name: str) -> str:
    try:
        "".encode(name)
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding `{shorten(name)}`; try cp1252 or utf-16") from None
    return codecs.lookup(name).name


class Events(NamedTuple):
    arms: Ints
    labels: list[str]  # by arm
    rewards: Floats
    table: Table  # a row an event


class TableSource(Settings):
    file: File
    """A CSV or TSV file (which may be .gz or .zip), an .xlsx workbook, or a .parquet file."""
    where: OneOrMore[Annotated[Text, AfterValidator(_condition)]] = Field([])
    """Keep the rows that meet a condition such as `views >= 100`, or all of a list of them."""
    sheet: Text | None = None
    """The worksheet, if several have the columns."""
    decimal: Choice[Literal["point", "comma"]] | None = None
    """The decimal mark, where the file leaves it in doubt."""
    encoding: Annotated[Text, AfterValidator(_encoding)] = "utf-8"
    """The file's text encoding."""
    arm: Text | Annotated[list[Text], Field(min_length=2)] | None = None
    """The column of each row's arm. With `wide`: the arms' columns, by default all."""
    reward: Text | None = None
    """The column of the reward, where a row is an event."""
    wide: bool = False
    """In place of that: a column is an arm, and each of its cells a reward."""

    _frame: Any = None

    def check(self) -> None:
        if self.wide and self.reward:
            raise mistake("with `wide` every cell is a reward; remove this", "reward")
        if isinstance(self.arm, list) and not self.wide:
            raise mistake("name one column or, if a column is an arm, add `wide`", "arm")
        if self.reward and not self.arm:
            raise mistake("`reward` goes with `arm`; add that, or remove this", "reward")

    @property
    def is_log(self) -> bool:
        return self.wide or self.reward is not None

    def of(self, frame: Any) -> Self:
        """These settings for a DataFrame, if there is one. `file` is then only its name."""
        source = self.model_copy()
        source._frame = frame
        return source

    def read(self, columns: Sequence[str]) -> tuple[Table, Flags]:
        """These columns, or if none are named then all; and the rows that `where` keeps."""
        conditions = [Condition.parse(text) for text in self.where]
        filters = [condition.column for condition in conditions]
        decimal = {"point": "..", "comma": ",,", None: None}[self.decimal]
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        opened: Any = open_sheet(self.file, [*columns, *filters], self.sheet, encoding)
        if self._frame is not None:
            opened = nullcontext(frame_sheet(self.file, [*columns, *filters], self._frame))
            decimal = decimal or ".."
        with opened as sheet:
            names = dict.fromkeys([*(columns or filter(None, sheet.header)), *filters])
            table = Table.read(self.file, sheet, list(names), decimal)
        return table, rows_where(table, conditions)

    def read_events(self, *extra: str | None) -> Events:
        if self.wide:
            return self._read_wide()
        arm, reward = str(self.arm), str(self.reward)
        table, rows = self.read([arm, reward, *filter(None, extra)])
        table = keep_arms(table, rows, table.hints == totals.NAMED, arm)
        arms, names = table.categories(arm)
        if len(names) > limits.ARMS:
            raise InputError(f"{self.file}: `{arm}` has over {limits.ARMS:,} different arms")
        order = sorted(range(len(names)), key=lambda one: _natural_order(names[one]))
        labels = [names[one] for one in order]
        return Events(np.argsort(order)[arms], labels, table.numbers(reward)[0], table)

    def read_priced_events(
        self, price: str | None, *extra: str | None
    ) -> tuple[Events, Floats | None]:
        """Read a log and any prices. With prices, a reward is 1 for a sale, and otherwise 0."""
        events = self.read_events(price, *extra)
        if price is None:
            return events, None
        prices = read_prices(events.table, price, events.arms)
        is_sale = np.isclose(events.rewards, prices[events.arms]) | (events.rewards == 1)
        problem = "is not 0, 1 or the arm's price; correct it, or do without `price`"
        events.table.require(str(self.reward), is_sale | (events.rewards == 0), problem)
        return events._replace(rewards=1.0 * is_sale), prices

    def _read_wide(self) -> Events:
        listed = self.arm.split(",") if isinstance(self.arm, str) else self.arm or []
        table, rows = self.read([name.strip() for name in listed])
        table = keep_arms(table, rows, table.hints == totals.NAMED, None)
        filters = {Condition.parse(text).column for text in self.where}
        names = list(table.columns)[: len(listed)] or [
            *filter(lambda n: n not in filters, table.columns)
        ]
        places, rewards = [], []
        for name in names:
            places.append(np.flatnonzero(~table.is_missing(name)))
            own = table.keep(places[-1])
            values = own.readings([name])[0][0]
            counts_rows = len(values) > 3 and (np.diff(values) == 1).all()
            if not len(values) or (not listed and (counts_rows or np.isnan(values).all())):
                raise InputError(
                    f"{self.file}: column `{shorten(name)}` does not hold rewards; "
                    "name the arms' columns with `arm`, as in a,b"
                )
            rewards += own.numbers(name)
        arms = np.repeat(np.arange(len(names)), [*map(len, places)])
        return Events(arms, names, np.concatenate(rewards), table.keep(np.concatenate(places)))


def keep_arms(table: Table, rows: Flags, is_total: Flags, name: str | None) -> Table:
    """These rows, less totals and those with no name. `where` may ask for the totals alone."""
    if (rows & ~is_total).any():
        table.warn(rows & is_total, "left out a row of totals")
        rows = rows & ~is_total
    if name:
        missing = rows & table.is_missing(name)
        table.require(name, ~missing | (rows & ~missing).any(), "names no arm; fill it in")
        table.warn(
            missing, f"left out a row whose `{name}` is blank or NA; if it is an arm, name it"
        )
        rows = rows & ~missing
    return table if rows.all() else table.keep(rows)


def read_prices(table: Table, name: str, arms: Ints) -> Floats:
    """Read each arm's price, from a column that may show a currency. `arms` has each row's."""
    if name not in table.columns:
        raise mistake("with `wide`, no column can hold the prices", "price")
    codes, texts, typed = table.columns[name]
    bare = np.array([_CURRENCY.sub("", text) for text in texts], texts.dtype)
    (prices,) = replace(table, columns={name: Column(codes, bare, typed)}).numbers(name)
    table.require(name, prices >= 1 / limits.MAGNITUDE, "is not above 0, as a price must be")
    by_arm = prices[np.unique(arms, return_index=True)[1]]
    table.require(name, prices == by_arm[arms], "is not the price that this arm has above")
    return by_arm


def _natural_order(name: str) -> tuple[bool, int, str]:
    return not name.isdecimal(), len(name) if name.isdecimal() else 0, name
