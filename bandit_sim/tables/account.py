"""What became of each row of a table, in one line."""

from collections.abc import Sequence
from typing import NamedTuple

from bandit_sim.base.errors import shorten

_MOST_COLUMNS = 8  # that are listed


class LeftOut(NamedTuple):
    number: int
    noun: str  # "row", or "cell" or "event" where an event is not a row
    reason: str  # that follows the noun, as in "of totals"
    line: int  # of the first

    def __str__(self) -> str:
        place = "line" if self.number == 1 else "from line"
        return f"{counted(self.number, self.noun)} {self.reason} ({place} {self.line:,})"


class Account(NamedTuple):
    file: str
    rows: int  # all but the header and empty lines
    used: int  # rows
    left_out: tuple[LeftOut, ...]
    unused_columns: Sequence[str]

    def less(self, gone: LeftOut) -> "Account":
        used = self.used - gone.number if gone.noun == "row" else self.used
        return self._replace(used=used, left_out=(*self.left_out, gone))

    def words(self, amount: str) -> str:
        """Say what was read. `amount` is what the rows in use came to."""
        used = "" if self.used == self.rows else f" and used {self.used:,}"
        parts = [f"Read {counted(self.rows, 'row')} of {shorten(self.file, 80)}{used}: {amount}."]
        if self.left_out:
            parts.append(f"Left out: {'; '.join(map(str, self.left_out))}.")
        if names := self.unused_columns:
            more = f" and {len(names) - _MOST_COLUMNS:,} more" if names[_MOST_COLUMNS:] else ""
            listed = ", ".join(map(shorten, names[:_MOST_COLUMNS]))
            parts.append(f"Columns not used: {listed}{more}.")
        return " ".join(parts)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def option(key: str, value: object = None) -> str:
    """Name a setting as both a config and the command line spell it."""
    if value is None:
        return f"`{key}: true` (--{key.replace('_', '-')})"
    typed = f"'{value}'" if " " in str(value) else value
    return f"`{key}: {value}` (--{key} {typed})"
