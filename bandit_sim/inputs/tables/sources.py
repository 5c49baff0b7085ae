"""The settings that point at a user's table: which file, which rows, and for a log its columns."""

import codecs
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from bandit_sim import limits
from bandit_sim.arrays import Flags
from bandit_sim.errors import InputError, shorten
from bandit_sim.inputs.settings import (
    Choice,
    Count,
    File,
    OneOrMore,
    Real,
    Settings,
    Text,
    mistake,
)
from bandit_sim.inputs.tables.columns import BLANK, NO_OUTCOME
from bandit_sim.inputs.tables.files import open_sheet
from bandit_sim.inputs.tables.frames import frame_sheet
from bandit_sim.inputs.tables.reading import TableRequest, read_table
from bandit_sim.inputs.tables.sheets import Sheet, Wanted
from bandit_sim.inputs.tables.table import Table
from bandit_sim.inputs.tables.where import Condition, rows_where

_SCORE = re.compile(r"([^=]+)=([^=,]+)(?:,|$)")


def _condition(text: str) -> str:
    Condition.parse(text)
    return text


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding `{shorten(name)}`; try cp1252 or utf-16") from None


def _split_codes(codes: Any) -> Any:
    return codes.split(",") if isinstance(codes, str) else codes


def _split_scores(scores: Any) -> Any:
    if isinstance(scores, str):
        if _SCORE.sub("", scores).strip():
            raise ValueError(f"expected pairs such as No=0,Yes=1, but found `{shorten(scores)}`")
        pairs = _SCORE.findall(scores)
    elif isinstance(scores, dict):
        pairs = [*scores.items()]
    else:
        return scores
    if len({str(word).strip().lower() for word, _ in pairs}) < len(pairs):
        raise ValueError("a word is given twice; keep one")
    return dict(pairs)


Scores = Annotated[
    dict[Text, Real],
    Field(min_length=1, max_length=limits.OUTCOMES),
    BeforeValidator(_split_scores),
    WithJsonSchema({"type": ["object", "string"]}),
]


class TableSource(Settings):
    file: File
    """CSV, TSV or JSON Lines (which may be .gz or .zip), an .xlsx workbook, or Parquet files."""
    where: OneOrMore[Annotated[Text, AfterValidator(_condition)]] = Field([])
    """Keep the rows that meet a condition such as `views >= 100`, or all of a list of them."""
    sheet: Text | None = None
    """The worksheet, if several have the columns."""
    table: Count | None = None
    """Which table of several in the file or sheet, from 1."""
    header: bool = True
    """If false, columns go by position, from 1."""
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
    frequency: Text | None = None
    """The column of how many events a row stands for."""
    unit: Text | None = None
    """The column of the visitor or account, each of which is one event: a success if any of its
    rows is, or else the sum of its rewards."""
    scores: Scores | None = None
    """What each word pays, as in {Lapsed: 0, Renewed: 1}."""
    missing: Annotated[OneOrMore[Text], BeforeValidator(_split_codes)] | None = None
    """Codes that mean no outcome, such as 99, beside a blank and NA."""
    as_is: bool = False
    """Take every row as it stands, where the reader would otherwise stop and ask."""

    _frame: Any = None

    def check(self) -> None:
        if self.wide and self.reward:
            raise mistake("with `wide` every cell is a reward; remove this", "reward")
        if isinstance(self.arm, list) and not self.wide:
            raise mistake("name one column or, if a column is an arm, add `wide`", "arm")
        if self.reward and not self.arm:
            raise mistake("`reward` goes with `arm`; add that, or remove this", "reward")
        for key in ("frequency", "unit", "scores"):
            if getattr(self, key) and not self.is_log:
                raise mistake("goes with a log: `arm` and `reward`, or `wide`", key)
        if self.frequency and self.unit:
            raise mistake("a row of many events has no one `unit`; remove one", "frequency")
        for key, column in (("frequency", self.frequency), ("unit", self.unit)):
            if column and column.lower() in (str(self.arm).lower(), str(self.reward).lower()):
                raise mistake("the same column is named twice; name different ones", key)
        if both := {*map(str.lower, self.scores or ())} & {*map(str.lower, self.missing or ())}:
            raise mistake(f"`{shorten(both.pop())}` has a score too; keep one", "missing")

    @property
    def is_log(self) -> bool:
        return self.wide or self.reward is not None

    def of(self, frame: Any) -> Self:
        """Give these settings for a DataFrame, if there is one. `file` is then only its name."""
        source = self.model_copy()
        source._frame = frame
        return source

    def read(
        self,
        outcomes: Sequence[str],
        arm: str | None,
        others: Sequence[str | None],
        are_numbered: bool = False,
    ) -> tuple[Table, Flags]:
        """Read these columns, and find the rows that `where` keeps. If no `outcomes` are named,
        they are all the columns left. `are_numbered` says that they may be called 1, 2, 3."""
        conditions = [Condition.parse(text) for text in self.where]
        names = [*filter(None, [arm, *others]), *(condition.column for condition in conditions)]
        mark = {"point": "..", "comma": ",,", None: None}[self.decimal]
        request = TableRequest(
            path=self.file,
            wanted=Wanted(names, outcomes, self.header, are_numbered),
            arm=arm,
            is_log=self.is_log,
            words=[*(self.scores or ()), *(self.missing or ())],
            decimals=mark if self._frame is None else mark or "..",
            number=self.table,
            where=conditions,
            as_is=self.as_is,
        )
        table = read_table(request, self._open)
        for key, words in (("scores", self.scores), ("missing", self.missing)):
            for word in words or ():
                _check_is_found(table, key, word)
        return table, rows_where(table, conditions)

    def _open(self, wanted: Wanted) -> AbstractContextManager[Sheet]:
        if self._frame is not None:
            if self.sheet is not None:
                raise mistake("only a workbook has sheets; remove this", "sheet")
            return nullcontext(frame_sheet(self.file, self._frame, wanted))
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return open_sheet(self.file, wanted, self.sheet, encoding)


def _check_is_found(table: Table, key: str, word: str) -> None:
    """A frame holds NA and its kin as blanks."""
    spellings = [word, BLANK] if key == "missing" and word in NO_OUTCOME else [word]
    columns = (table.columns[name] for name in table.outcomes)
    if not any(column.matches(spellings, table.decimals[0]).any() for column in columns):
        names = shorten("`, `".join(table.outcomes), 80)
        raise InputError(
            f"{table.path}: `{key}` has `{shorten(word)}`, but no cell of `{names}` holds that; "
            "write it as the cells do, or remove it"
        )
