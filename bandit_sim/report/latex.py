"""Tables as LaTeX that compiles under pdfLaTeX, and fits an article's page.

One that is too wide is set smaller, and its long cells and headings are wrapped. If that is not
enough, it is cut into several, each with the columns that name the rows. One that is too long is
cut likewise.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping
from functools import partial

from bandit_sim.base.text import printable
from bandit_sim.report import latex_text
from bandit_sim.report.formatting import Display
from bandit_sim.studies.naming import Naming

# In points. An article's text is 345 by 550, and a paragraph is indented by 15.
_WIDTH, _WIDEST_CELL, _WIDEST_NAMES = 330, 100, 170
_SMALL = 0.85  # the width of \footnotesize, over that of \normalsize
_MOST_LINES = 40

_Columns = dict[int, float | None]  # with the width of any that must wrap


def document(tables: Mapping[str, Display], naming: Naming) -> str:
    """Set each table under a comment, which is its key. A first line names any packages."""
    text = "\n".join(
        textwrap.fill(printable(about), 100, initial_indent="% ", subsequent_indent="% ")
        + f"\n{latex(table, naming)}"
        for about, table in tables.items()
    )
    return f"% Needs {latex_text.PACKAGES}\n\n{text}" if latex_text.needs_packages(text) else text


def latex(table: Display, naming: Naming) -> str:
    widths = [[_cell_width(cell, naming) for cell in row] for row in (table.header, *table.rows)]
    natural = [max(column) for column in zip(*widths, strict=True)]
    if sum(natural) + 12 * len(natural) <= _WIDTH:
        return "\n".join(_tabulars(table, naming, widths, dict.fromkeys(range(len(natural)))))
    widths = [[_SMALL * one for one in row] for row in widths]
    natural = [_SMALL * one for one in natural]
    pieces = [*_pieces(natural, natural, table.words)]
    if len(pieces) > 1:
        words = [_SMALL * _widest_word(heading, naming) for heading in table.header]
        narrowed = [max(column) for column in zip(words, *widths[1:], strict=True)]
        pieces = min(pieces, [*_pieces(natural, narrowed, table.words)], key=len)
    opening = "{\\footnotesize\\setlength{\\tabcolsep}{3pt}%\n"
    tabulars = (one for columns in pieces for one in _tabulars(table, naming, widths, columns))
    return "\n".join(f"{opening}{one.rstrip()}}}\n" for one in tabulars)


def _widest_word(heading: str, naming: Naming) -> float:
    """A line may end at a space or after `=`, but not within a formula."""
    marked = naming.written(heading, partial(re.sub, r" |(?<==)", "\n"), str)
    return max(_cell_width(word, naming) for word in marked.split("\n")) + 2


def _pieces(natural: list[float], wanted: list[float], words: int) -> Iterator[_Columns]:
    """Share the columns among pieces. One that is wanted narrower than it is must wrap."""
    widths = [*natural[:words], *(min(one, _WIDEST_CELL) for one in wanted[words:])]
    most = min(_WIDEST_CELL, _WIDEST_NAMES / max(words, 1))
    if words <= 2:  # names may have the room that the figures leave
        most = max(most, (_WIDTH - sum(widths[words:]) - 6 * len(widths)) / max(words, 1))
    limits = [most] * words + widths[words:]
    wrapped = [limit if own > limit else None for own, limit in zip(natural, limits, strict=True)]
    columns = list(range(words))
    for column in range(words, len(widths)):
        taken = sum((wrapped[at] or natural[at]) + 6 for at in (*columns, column))
        if taken > _WIDTH + 1e-6 and len(columns) > words:
            yield {at: wrapped[at] for at in columns}
            columns = list(range(words))
        columns.append(column)
    yield {at: wrapped[at] for at in columns}


def _tabulars(
    table: Display, naming: Naming, widths: list[list[float]], columns: _Columns
) -> Iterator[str]:
    def cells(at: int, width: float | None) -> list[str]:
        escape = partial(_escape_breakably, width - 1) if width else latex_text.escape
        written = partial(naming.written, words=escape, math=latex_text.formula)
        column = table.column(at, written, r"\textbf{%s}")
        side = "right" if at < table.words else "left"
        return [f"\\ragged{side} {cell}" for cell in column] if width else column

    rows = zip(*(cells(at, width) for at, width in columns.items()), strict=True)
    end = r"\tabularnewline" if any(columns.values()) else r"\\"  # which a ragged cell redefines
    lines = [f"{' & '.join(row)} {end}\n" for row in rows]
    if table.references:
        lines[-table.references] = "\\hline\n" + lines[-table.references]
    heights = [
        max(math.ceil(1.5 * own[at] / (wide or math.inf)) for at, wide in columns.items())
        for own in widths
    ]
    kinds = "".join(
        f"p{{{math.floor(width)}pt}}" if width else "lr"[at >= table.words]
        for at, width in columns.items()
    )
    pages, used = [""], heights[0]
    for line, height in zip(lines[1:], heights[1:], strict=True):
        if used + max(height, 1) > _MOST_LINES:
            pages, used = [*pages, ""], heights[0]
        pages[-1], used = pages[-1] + line, used + max(height, 1)
    for page in pages:
        head = f"\\begin{{tabular}}{{{kinds}}}\n\\hline\n{lines[0]}\\hline\n"
        yield f"{head}{page}\\hline\n\\end{{tabular}}\n"


def _cell_width(cell: str, naming: Naming) -> float:
    """Guess the width in Computer Modern at 10 points, erring wide."""

    def as_wide(formula: str) -> str:
        plain = naming.plain(formula)
        if not latex_text.formula(formula).startswith("$"):
            return plain
        return re.sub(r"[^\0-\x7f]|[=+<>]", "M", re.sub(r"[_^]", "", plain))

    return sum(map(_width_of_letter, naming.written(cell, str, as_wide)))


def _width_of_letter(letter: str) -> float:
    if not (letter.isascii() or letter in latex_text.SETTABLE or letter in latex_text.SIGNS):
        return 50.0
    if letter in " .,ijlftrs()[]'!:;-/":
        return 4.0
    if letter.isdecimal() or letter in "acegoz_$":
        return 5.3
    return 5.7 if letter in "bdhknpquvxy" else 10.5 if letter in "MW" or ord(letter) > 255 else 8.4


def _escape_breakably(room: float, text: str) -> str:
    """Escape a cell's text. A line may end after `=`, or in a word wider than so many points."""
    escaped, taken = [], 0.0
    for letter in unicodedata.normalize("NFC", text):
        taken = 0 if letter == " " else taken + _SMALL * _width_of_letter(letter)
        if taken > room:
            escaped.append(r"\allowbreak{}")
            taken = _SMALL * _width_of_letter(letter)
        escaped.append(latex_text.escape_letter(letter))
        if letter == "=":
            escaped.append(r"\allowbreak{}")
            taken = 0
    return "".join(escaped)
