"""The columns in use of a user's table, with the line of every row."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.errors import DataWarning, InputError, shorten
from bandit_sim.tables.account import Account, LeftOut, option
from bandit_sim.tables.columns import MERGED, MISSING, UNSAVED, Column, joined

_SHOWN = 10  # bad cells named in one error


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, Column]
    outcomes: list[str]  # those of the columns that hold counts or rewards
    head: pd.DataFrame  # by line: the first rows' cells in the columns that are not in use
    lines: NDArray[np.int32]
    hints: NDArray[np.int8]  # by row: how much it looks like a total
    decimals: str  # the decimal marks that the file may be using, the likelier first
    account: Account
    as_is: bool  # whether the user wants no questions
    noun: str = "row"  # what each of this table's rows is, in the file

    def __len__(self) -> int:
        return len(self.lines)

    def leave_out(self, rows: Flags, reason: str, advice: str | None = None) -> "Table":
        """Drop these rows, and put them in the account. With `advice`, even empty, also warn.

        The reason follows the word "row", as "of totals" does. No row is dropped in any other way.
        """
        if not rows.any():
            return self
        if advice is not None:
            self.warn(rows, f"left out a {self.noun} {reason}", advice)
        gone = LeftOut(int(rows.sum()), self.noun, reason, int(self.lines[rows].min()))
        return replace(self.view(~rows), account=self.account.less(gone))

    def view(self, rows: Flags | Ints, noun: str | None = None) -> "Table":
        """Look at some of the rows, or at some twice. The account stays as it is."""
        return replace(
            self,
            columns={name: column.keep(rows) for name, column in self.columns.items()},
            lines=self.lines[rows],
            hints=self.hints[rows],
            noun=noun or self.noun,
        )

    def others(self) -> dict[str, Column]:
        """Give the columns that are not in use, for as many of the first rows as were kept."""
        lines = self.lines[: np.searchsorted(self.lines, self.head.index.max(), "right")]
        cells = self.head.loc[lines].items() if len(lines) else ()
        return {name: Column.of_unused(one, False) for name, one in cells}

    def is_missing(self, name: str) -> Flags:
        return self.columns[name].holds(MISSING)

    def text(self, name: str, row: int | np.integer) -> str:
        return self.columns[name].texts[self.columns[name].codes[row]]

    def without(self, name: str, row: int) -> str:
        """Give the option that leaves out the rows which hold what this one does."""
        return option("where", f"{shorten(name, 80)} != {shorten(self.text(name, row), 80)}")

    def categories(self, name: str) -> tuple[Ints, list[str]]:
        """Give a number for each row's text, and the texts in order of first appearance. An
        accent is the same whether it is stored with its letter or after it."""
        codes, texts, _ = self.columns[name]
        merged, names = pd.factorize(texts.astype(object))
        if not joined(names).isascii():
            same = pd.factorize(np.array([normalize("NFC", one) for one in names], object))[0]
            merged, names = same[merged], names[np.unique(same, return_index=True)[1]]
        numbers, used = pd.factorize(merged.astype(np.int32)[codes])
        return numbers, names[used].tolist()

    def groups(self, name: str) -> Ints:
        """Give a number for each row's text, which no row may lack."""
        is_blank = self.columns[name].holds(["", UNSAVED])
        self.require(name, ~is_blank, "names nothing; fill it in, or remove the row")
        return self.categories(name)[0]

    def readings(self, names: Sequence[str], whole: Sequence[str] = ()) -> list[list[Floats]]:
        """Read the columns as numbers or NaN, under each decimal mark that makes the most sense."""

        def read(name: str, mark: str) -> Floats:
            values, (codes, texts, _) = self.columns[name].numbers(mark), self.columns[name]
            if name in whole:
                values[(values % 1 != 0) | np.strings.endswith(texts, "%")[codes]] = math.nan
            return values

        def faults(reading: list[Floats]) -> int:
            return sum(np.isnan(values).sum() for values in reading)

        found = [[read(name, self.decimals[0]) for name in names]]
        if self.decimals in (",.", ".,") or (self.decimals == "." and faults(found[0])):
            found.append([read(name, self.decimals[1:] or ",") for name in names])
        fewest = min(map(faults, found))
        return [one for one in found if faults(one) == fewest][: len(self.decimals)]

    def numbers(self, *names: str, whole: Sequence[str] = (), fix: str = "") -> list[Floats]:
        """Read columns as numbers, all under the one decimal mark that makes sense of every cell.

        `fix` is what else a user might do about a cell that is no number.
        """
        one, *others = self.readings(names, whole)
        faults = []
        for name, values in zip(names, one, strict=True):
            kind = "a count (a whole number, 0 or more)" if name in whole else "a number"
            faults += self.faults(name, ~np.isnan(values), f"is not {kind}; correct it{fix}")
        if faults:
            raise InputError("\n".join(faults))
        for other in others:
            same = np.array([a == b for a, b in zip(one, other, strict=True)])
            if same.any() and not same[np.isin(names, whole)].all():
                return list(np.maximum(one, other))  # beside plain counts, a mark groups thousands
            for name, agree, a, b in zip(names, same, one, other, strict=True):
                if not agree[row := agree.argmin()]:
                    problem = f"could be {a[row]:g} or {b[row]:g}; set `decimal` to point or comma"
                    raise InputError(self.fault(name, row, problem))
        return one

    def fault(self, name: str, row: int | np.integer, problem: str) -> str:
        text = self.text(name, row)
        if text == UNSAVED:
            problem = (
                "a formula has no saved value; open the workbook in a spreadsheet, which works "
                "it out, and save it there"
            )
        elif text.endswith(MERGED):
            problem = "one number is merged over several rows; give each row its own"
        else:
            problem = f"`{shorten(text)}` {problem}" if text else f"the blank cell {problem}"
        return f"{self.path}:{self.lines[row]}: column `{shorten(name)}`: {problem}"

    def faults(self, name: str, sound: Flags, problem: str) -> list[str]:
        rows = np.flatnonzero(~sound)
        messages = [self.fault(name, row, problem) for row in rows[:_SHOWN]]
        if len(rows) > _SHOWN:
            messages[-1] += f" (and {len(rows) - _SHOWN:,} more rows)"
        return messages

    def require(self, name: str, sound: Flags, problem: str) -> None:
        if faults := self.faults(name, sound, problem):
            raise InputError("\n".join(faults))

    def ask(self, line: int, seen: str, reading: str, otherwise: str) -> None:
        """Stop where the file has two readings that give different answers. `reading` says how
        to get the other one, and `otherwise` what taking the rows as they stand would mean."""
        if not self.as_is:
            raise InputError(
                f"{self.path}:{line}: {seen}. If {reading}. If {otherwise}, add {option('as_is')}"
            )

    def warn(self, rows: Flags, problem: str, advice: str = "") -> None:
        if count := rows.sum():
            more = f" (and {count - 1:,} more like it)" if count > 1 else ""
            self.caution(f"{problem}{more}{advice and '; '}{advice}", self.lines[rows].min())

    def caution(self, words: str, line: int = 0) -> None:
        place = f"{self.path}:{line}" if line else self.path
        warnings.warn(f"{place}: {words}", DataWarning, stacklevel=1)
