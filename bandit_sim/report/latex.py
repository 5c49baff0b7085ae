"""A table as LaTeX that needs no package, compiles under pdfLaTeX, and fits an article's page.

One that is too wide is set smaller, and its long cells are wrapped. If that is not enough, it is
cut into several, each with the columns that name the rows. One that is too long is cut likewise.
"""

import math
import unicodedata
from collections.abc import Iterator
from functools import partial

from pylatexenc.latexencode import unicode_to_latex

from bandit_sim.report.formatting import Display
from bandit_sim.studies.naming import Naming

# In points. An article's text is 345 by 550, and a paragraph is indented by 15.
_WIDTH, _WIDEST_CELL, _WIDEST_NAMES = 330, 100, 170
_SMALL = 0.85  # the width of \footnotesize, over that of \normalsize
_MOST_LINES = 40

_SIGNS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "…": r"\ldots{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
}
# The other characters that LaTeX's own fonts have
SETTABLE = frozenset(
    {*map(chr, (*range(0xBF, 0x17F), *range(0x391, 0x3AA), *range(0x3B1, 0x3CA), 0x3D5, 0x3F5))}
    - {*"ÐÞðþĄąĐđĘęĮįŉŊŋŲų\u03a2"}
    | {*"¡£§©®°²³µ·¹€™†•←→↑↓∞≈≠≤≥√∑∆\u2013\u2014\u2018\u2019\u201c\u201d\u2212"}
)


def latex(table: Display, naming: Naming) -> str:
    widths = [[_width(naming.plain(cell)) for cell in row] for row in (table.header, *table.rows)]
    natural = [max(column) for column in zip(*widths, strict=True)]
    if sum(natural) + 12 * len(natural) <= _WIDTH:
        return "\n".join(_tabulars(table, naming, widths, dict.fromkeys(range(len(natural)))))
    widths = [[_SMALL * one for one in row] for row in widths]
    pieces = (
        piece
        for columns in _pieces([_SMALL * one for one in natural], table.words)
        for piece in _tabulars(table, naming, widths, columns)
    )
    opening = "{\\footnotesize\\setlength{\\tabcolsep}{3pt}%\n"
    return "\n".join(f"{opening}{piece.rstrip()}}}\n" for piece in pieces)


def _pieces(widths: list[float], words: int) -> Iterator[dict[int, float | None]]:
    """Yield the columns of each piece, with the width of any that must wrap."""
    most = min(_WIDEST_CELL, _WIDEST_NAMES / max(words, 1))
    if words <= 2:  # names may have the room that the figures leave
        most = max(most, (_WIDTH - sum(widths[words:]) - 6 * len(widths)) / max(words, 1))
    limits = [most] * words + [_WIDEST_CELL] * (len(widths) - words)
    wrapped = [limit if own > limit else None for own, limit in zip(widths, limits, strict=True)]
    columns = list(range(words))
    for column in range(words, len(widths)):
        taken = sum((wrapped[at] or widths[at]) + 6 for at in (*columns, column))
        if taken > _WIDTH + 1e-6 and len(columns) > words:
            yield {at: wrapped[at] for at in columns}
            columns = list(range(words))
        columns.append(column)
    yield {at: wrapped[at] for at in columns}


def _tabulars(
    table: Display, naming: Naming, widths: list[list[float]], columns: dict[int, float | None]
) -> Iterator[str]:
    room = min(filter(None, columns.values()), default=math.inf) - 1
    whole, breakable = (
        table.marked(partial(naming.written, words=escape, math=str), r"\textbf{%s}")
        for escape in (_escape, partial(_escape_breakably, room))
    )
    lines, heights = [], []
    for row, own in enumerate(widths):
        cells = (
            f"{{\\raggedright {breakable[row][at]}\\par}}" if width else whole[row][at]
            for at, width in columns.items()
        )
        lines.append(" & ".join(cells) + " \\\\\n")
        heights.append(
            max(math.ceil(1.5 * own[at] / (wide or math.inf)) for at, wide in columns.items())
        )
    kinds = "".join(
        f"p{{{math.floor(width)}pt}}" if width else "lr"[at >= table.words]
        for at, width in columns.items()
    )
    pages, used = [""], heights[0]
    for line, height in zip(lines[1:], heights[1:], strict=True):
        if used + max(height, 1) > _MOST_LINES:
            pages, used = [*pages, ""], heights[0]
        pages[-1], used = pages[-1] + line, used + max(height, 1)
    for rows in pages:
        head = f"\\begin{{tabular}}{{{kinds}}}\n\\hline\n{lines[0]}\\hline\n"
        yield f"{head}{rows}\\hline\n\\end{{tabular}}\n"


def _width(text: str) -> float:
    """Guess the width in Computer Modern at 10 points, erring wide."""
    return sum(map(_width_of_letter, text))


def _width_of_letter(letter: str) -> float:
    if not (letter.isascii() or letter in SETTABLE or letter in _SIGNS):
        return 50.0
    if letter in " .,ijlftrs()[]'!:;-/":
        return 4.0
    if letter.isdecimal() or letter in "acegoz_$":
        return 5.3
    return 5.7 if letter in "bdhknpquvxy" else 10.5 if letter in "MW" or ord(letter) > 255 else 8.4


def _escape(text: str) -> str:
    return "".join(map(_escape_letter, unicodedata.normalize("NFC", text)))


def _escape_breakably(room: float, text: str) -> str:
    """Escape a cell's text, and let any word break that is wider than so many points."""
    escaped, taken = [], 0.0
    for letter in unicodedata.normalize("NFC", text):
        taken = 0 if letter == " " else taken + _SMALL * _width_of_letter(letter)
        if taken > room:
            escaped.append(r"\allowbreak{}")
            taken = _SMALL * _width_of_letter(letter)
        escaped.append(_escape_letter(letter))
    return "".join(escaped)


def _escape_letter(letter: str) -> str:
    if letter.isascii() or letter in _SIGNS:
        return _SIGNS.get(letter, letter)
    if letter in SETTABLE:
        return unicode_to_latex(letter, replacement_latex_protection="braces-all")
    # XeLaTeX and LuaLaTeX, which have \Umathchar, take any letter. pdfLaTeX shows its number.
    return rf"\ifdefined\Umathchar {letter}\else{{[}}U+{ord(letter):04X}{{]}}\fi{{}}"
