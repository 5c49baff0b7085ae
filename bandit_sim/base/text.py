"""Users' words as a terminal or a plot can show them: printable, told apart, and lined up."""

import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from itertools import takewhile

# Control characters, those that XML forbids, and those that reorder or hide in a line.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u200b\u202a-\u202e\u2066-\u2069\ufeff]"
)
LABEL_WIDTH = 40  # letters of an arm's name, in a terminal
_CONTEXT = 12  # letters of what names share that are kept before they part


def printable(value: object) -> str:
    """Put a value on one line, with any control character shown as its escape."""
    line = re.sub(r"[^\S\x1c-\x1f]+", " ", str(value)).strip(" ")
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)


def distinct(names: Sequence[str], width: int) -> list[str]:
    """Make names printable, and cut long ones to about this width, so that they still differ."""
    shown = {name: printable(name) for name in names}
    if len({*shown.values()}) < len(shown):  # they differ in spaces, or one spells an escape
        shown = {name: _spelled_out(name) for name in names}
    cut = _cut(sorted({*shown.values()}), width)
    return [cut[shown[name]] for name in names]


def _spelled_out(name: str) -> str:
    return printable(
        re.sub(r"[^\S ]|(?<= ) |^ | $|\\", lambda match: f"\\u{ord(match[0]):04x}", name)
    )


def _cut(texts: list[str], width: int) -> dict[str, str]:
    """Cut each text at its end. Those that would then be alike lose what they share instead."""
    alike: dict[str, list[str]] = {}
    for text in texts:
        alike.setdefault(text if len(text) <= width else text[: width - 1] + "…", []).append(text)
    found: dict[str, str] = {}
    for short, group in alike.items():
        if len(group) == 1:
            found[group[0]] = short
            continue
        shared = len([*takewhile(lambda letters: len({*letters}) == 1, zip(*group, strict=False))])
        head, longest = width // 3, max(map(len, group))
        start = max(min(shared - min(_CONTEXT, width // 4), longest - (width - head - 1)), head + 1)
        tails = _cut([text[start:] for text in group], max(width - head - 1, _CONTEXT))
        found |= {text: f"{text[:head]}…{tails[text[start:]]}" for text in group}
    return found if len({*found.values()}) == len(found) else {text: text for text in texts}


def image_tag(png: bytes, description: str, width: int) -> str:
    """`width` is in CSS pixels; a narrower page shrinks the picture."""
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return (
        f'<img alt="{escape(description)}" width="{width}" style="max-width: 100%" src="{source}">'
    )
