"""YAML as plain data that remembers its lines.

Scalars stay text, and each setting reads its own: so `1e3` is a number where a number is due,
and `no` is a name where a name is. Nothing is ever constructed from a tag.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from bandit_sim.base import limits
from bandit_sim.base.errors import InputError, shorten

Place = tuple[str | int, ...]
Mistake = tuple[Place, str]

BACKSLASH_FIX = "in double quotes a backslash starts an escape, so put a path in single quotes"

_ODD_SPACE = re.compile(r"(^ *-?|:)[\u00a0\u202f]", re.MULTILINE)
_NULLS = {"", "~", "null", "Null", "NULL"}
_CORE_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map)")


def keyword(text: object) -> str:
    """A key or a choice, free of differences in case, spacing and typographic quotes."""
    return re.sub(r"[\s-]+", "_", str(text).strip().strip("\u201c\u201d\u2018\u2019").lower())


class _Map(dict[str, Any]):
    lines: dict[str, int]


class _List(list[Any]):
    lines: list[int]


@dataclass
class Document:
    data: Any
    name: str
    folder: Path  # that paths are relative to
    flaws: list[tuple[int, str]] = field(default_factory=list)  # that did not stop the reading

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            with path.open("rb") as file:
                content = file.read(limits.CONFIG_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: cannot read it: {error.strerror}; check the path") from None
        if len(content) > limits.CONFIG_BYTES:
            raise InputError(f"{path}: a config may hold {limits.CONFIG_BYTES:,} bytes at most")
        return cls.parse(content, str(path), path.absolute().parent)

    @classmethod
    def parse(cls, content: bytes | str, name: str, folder: Path) -> "Document":
        reader = _Reader(yaml.parse(content, yaml.CSafeLoader), name)
        try:
            return cls(reader.document(), name, folder, reader.flaws)
        except yaml.MarkedYAMLError as error:
            raise InputError(_odd_space(content, name) or _syntax_message(error, name)) from None
        except (yaml.YAMLError, UnicodeError):
            raise InputError(f"{name}: this is not plain text; save it as UTF-8") from None

    def line(self, place: Place) -> int:
        """The line of a place, or of its nearest parent; 0 if there is none."""
        node, line = self.data, 0
        for step in place:
            if isinstance(node, _Map):
                key = next((key for key in node if keyword(key) == keyword(step)), None)
                if key is None:
                    break
                node, line = node[key], node.lines[key]
            elif isinstance(node, _List) and isinstance(step, int) and step < len(node):
                node, line = node[step], node.lines[step]
        return line


def to_data(value: Any, depth: int = 0) -> Any:
    """A config built in Python (with tuples, arrays or paths) as the data that YAML gives."""
    if depth > limits.CONFIG_DEPTH:
        raise InputError(f"config: nested more than {limits.CONFIG_DEPTH} deep")
    if isinstance(value, Mapping):
        return {str(key): to_data(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [to_data(item, depth + 1) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def given(**values: Any) -> dict[str, Any]:
    """The arguments that were not left at None."""
    return {key: value for key, value in values.items() if value is not None}


def _odd_space(content: bytes | str, name: str) -> str | None:
    """Name a no-break space where YAML needs a plain one. Text pasted from a page has them."""
    text = content if isinstance(content, str) else content.decode(errors="replace")
    if not (found := _ODD_SPACE.search(text)):
        return None
    line = text.count("\n", 0, found.end()) + 1
    return f"{name}:{line}: this has a no-break space, as pasted text may; type a plain space"


def _syntax_message(error: yaml.MarkedYAMLError, name: str) -> str:
    mark = error.problem_mark
    problem, fix = f"{error.problem}", "check the indentation, and the space after each colon"
    if "escape" in problem or "hexdecimal" in problem:
        fix = BACKSLASH_FIX
    elif "flow" in f"{error.context}" or "quoted" in f"{error.context}":
        mark, fix = error.context_mark, "close the bracket or quote, and separate items by commas"
    elif "simple key" in f"{error.context}":
        mark = error.context_mark
    elif "cannot start" in problem or "tab" in problem:
        fix = "indent with spaces, not tabs, and put quotes around text that starts with a sign"
    return f"{name}:{mark.line + 1 if mark else 1}: not valid YAML ({problem}); {fix}"


class _Reader:
    """Builds data from the parser's events, counting what aliases would expand to."""

    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.events, self.name = events, name
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # value, size, height
        self.size = self.deepest = 0
        self.flaws: list[tuple[int, str]] = []

    def document(self) -> Any:
        data = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (value := self.value(event, 0)) is not None:
                if data is not None:
                    raise self.refusal(event, "a second document starts here; remove the `---`")
                data = value
        return data

    def refusal(self, event: Any, message: str) -> InputError:
        return InputError(f"{self.name}:{_line(event)}: {message}")

    def count(self, event: Any, size: int, depth: int) -> None:
        self.size, self.deepest = self.size + size, max(self.deepest, depth)
        if self.size > limits.CONFIG_VALUES:
            raise self.refusal(
                event, f"more than {limits.CONFIG_VALUES:,} values, counting what aliases stand for"
            )
        if depth > limits.CONFIG_DEPTH:
            raise self.refusal(event, f"nested more than {limits.CONFIG_DEPTH} deep")

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refusal(event, f"`*{event.anchor}` needs an earlier `&{event.anchor}`")
            value, size, height = self.anchors[event.anchor]
            self.count(event, size, depth + height)
            return value
        if event.tag and not _CORE_TAG.fullmatch(event.tag):
            raise self.refusal(event, f"a config is plain data; remove the tag {event.tag}")
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        self.count(event, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self.sequence(depth + 1)
        else:
            value = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return value

    def sequence(self, depth: int) -> _List:
        items, events = _List(), []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self.value(event, depth))
            events.append(event)
        items.lines = [_line(event) for event in events]
        self.check_commas(events)
        return items

    def check_commas(self, events: list[Any]) -> None:
        """YAML reads `[0,5, 0,6]` and `[1,000]` as more numbers than their writer meant."""
        if not all(isinstance(event, yaml.ScalarEvent) for event in events):
            return
        tight = [
            (left, right)
            for left, right in pairwise(events)
            if right.start_mark.index - left.end_mark.index == 1
        ]
        for left, right in tight:
            text, spaced = f"{left.value},{right.value}", len(tight) < len(events) - 1
            if re.fullmatch(r"-?\d+,\d+%?" if spaced else r"-?\d+,0\d+", text):
                message = f"in a list, `{text}` is two numbers; write one as 0.5 or 1000, "
                self.flaws.append((_line(left), message + "or put a space after the comma"))
                return

    def mapping(self, depth: int) -> _Map:
        items, merged = _Map(), []
        items.lines = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, value = self.value(event, depth), self.value(next(self.events), depth)
            if isinstance(event, yaml.ScalarEvent) and event.value:  # even `null` is a name here
                key = event.value
            if not isinstance(key, str):
                raise self.refusal(event, "a key must be a word; remove any doubled brackets")
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            elif key in items:
                message = f"`{shorten(key)}` is given twice (first on line {items.lines[key]})"
                self.flaws.append((_line(event), f"{message}; keep one"))
            else:
                items[key], items.lines[key] = value, _line(event)
        for other in merged:
            if not isinstance(other, _Map):
                raise self.refusal(event, "`<<` takes an alias of a mapping, as in `<<: *base`")
            for key in [key for key in other if key not in items]:
                items[key], items.lines[key] = other[key], other.lines[key]
        return items


def _line(event: Any) -> int:
    return event.start_mark.line + 1
