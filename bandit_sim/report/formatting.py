"""Numbers and tables as text. Users' words stay words in every format."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pandas as pd
from rich.cells import cell_len

from bandit_sim.base.text import printable
from bandit_sim.studies.naming import Naming

PLOT_FORMATS = ("png", "svg", "pdf")


def format_number(number: float, digits: int = 3) -> str:
    """Write a number to about this many digits, without an exponent where that reads well."""
    if math.isnan(number):
        return ""
    if number == 0 or not 1e-5 <= abs(number) < 1e12:
        return f"{number + 0:.{digits}g}"
    return f"{number:,.{max(digits - 1 - math.floor(math.log10(abs(number))), 0)}f}"


def with_error(value: float, error: float) -> str:
    """The value to the precision of its error."""
    if not 1e-7 < error < 1e12:
        return format_number(value)
    places = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:z,.{places}f} ± {error:,.{places}f}"


def percent(share: float) -> str:
    return "" if math.isnan(share) else f"{100 * share:z.1f}%".replace(".0%", "%")


def count_range(counts: Iterable[int]) -> str:
    ordered = sorted(set(counts))
    return f"{ordered[0]:,}" + (f" to {ordered[-1]:,}" if len(ordered) > 1 else "")


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{format_number(seconds / size, 2)} {unit}"
    return f"{max(seconds, 1):.0f} s"


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""

    def defuse(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    risky = {
        name: column.map(defuse)
        for name, column in table.select_dtypes(exclude=["number", "bool"]).items()
        if any(defuse(cell) is not cell for cell in column.unique())
    }
    return table.assign(**risky).to_csv(index=False, lineterminator="\n")


class Display(NamedTuple):
    """A table for reading. The first `words` columns hold text, and the rest figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1
    bold: frozenset[tuple[int, ...]] = frozenset()  # rows and columns
    references: int = 0  # so many last rows stand apart

    def plain(self, naming: Naming) -> "Display":
        """Give the same table with any formulas in ordinary letters."""
        header, *rows = ([*map(naming.plain, row)] for row in (self.header, *self.rows))
        return self._replace(header=header, rows=rows)

    def column(self, at: int, escape: Callable[[str], str], strong: str) -> list[str]:
        """Give a column's heading and cells in some markup."""
        cells = (escape(printable(row[at])) for row in (self.header, *self.rows))
        return [
            strong % one if (row, at) in self.bold else one for row, one in enumerate(cells, -1)
        ]

    def text(self) -> str:
        lines = [[*map(printable, row)] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(
                _padded(cell, width, place < self.words)
                for place, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        )

    def markdown(self, naming: Naming | None = None) -> str:
        def escape(cell: str) -> str:
            return (naming or Naming()).written(cell, _escape_markdown, _markdown_formula)

        columns = (self.column(at, escape, "**%s**") for at in range(len(self.header)))
        head, *rows = (f"| {' | '.join(row)} |\n" for row in zip(*columns, strict=True))
        rule = "|" + "---|" * self.words + "--:|" * (len(self.header) - self.words) + "\n"
        return head + rule + "".join(rows)


def _padded(cell: str, width: int, is_left: bool) -> str:
    space = " " * (width - cell_len(cell))
    return cell + space if is_left else space + cell


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&~])", r"\\\1", text)


def _markdown_formula(formula: str) -> str:
    """A bar would end the cell, and an angle bracket could open a tag."""
    return formula.translate({ord("|"): r"\vert ", ord("<"): r"\lt ", ord(">"): r"\gt "})
