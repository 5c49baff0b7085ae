"""The settings that point at a user's table: which file, which rows, and for a log its columns."""

import codecs
import math
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.numbers import read_number
from bandit_sim.base.settings import (
    Choice,
    Count,
    File,
    OneOrMore,
    Pair,
    Probability,
    Real,
    Settings,
    Text,
    mistake,
    text,
)
from bandit_sim.tables.account import option
from bandit_sim.tables.columns import BLANK, NO_OUTCOME
from bandit_sim.tables.files import open_sheet
from bandit_sim.tables.frames import frame_sheet
from bandit_sim.tables.periods import Adjustment
from bandit_sim.tables.reading import TableRequest, read_table
from bandit_sim.tables.sheets import Sheet, Wanted
from bandit_sim.tables.table import Table
from bandit_sim.tables.where import Condition, rows_where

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


_HALVES = {"earlier": (0.0, 0.5), "later": (0.5, 1.0)}


def _numbers_of(columns: list[Any]) -> list[float]:
    """Give the numbers that name the columns, if all are so named."""
    numbers = [read_number(re.sub(r"(?<=\d)[ _]?[^\W\d]+$", "", text(name))) for name in columns]
    return [] if any(map(math.isnan, numbers)) else numbers


def _with_rewards(columns: Any) -> Any:
    """Columns named by numbers, such as `5` or `5 stars`, pay those. Others pay 1, 2, 3, ..."""
    if not isinstance(columns, list):
        return columns
    names = [text(column) for column in columns]
    if len(set(names)) < len(names):
        raise ValueError("the same column is named twice; name different ones")
    return dict(zip(names, _numbers_of(names) or range(1, len(names) + 1), strict=True))


CountColumns = Annotated[
    dict[Text, Real],
    Field(min_length=2, max_length=limits.OUTCOMES),
    BeforeValidator(_with_rewards),
    WithJsonSchema({"type": ["object", "array"]}),
]


class CountSource(TableSource):
    successes: Text | None = None
    """The column of successes. Beside `arm`, an arm's rows are added up."""
    rate: Text | None = None
    """Or the column of the rate of success."""
    trials: Text | None = None
    """The column of trials."""
    failures: Text | None = None
    """Or, beside `successes`, the column of failures."""
    counts: CountColumns | None = None
    """In place of those: each column of counts, with the reward that it stands for. In a list,
    columns named by numbers are worth those, and others 1, 2, 3 and so on."""
    cumulative: bool = False
    """The counts are running totals, so an arm's last row is its total."""

    group: Text | None = None
    """A column that names real tests."""
    tests: Choice[Literal["earlier", "later"]] | Pair[Probability] | None = None
    """Use the first or the last half of the tests, in the file's order, or those between two shares
    such as [0, 0.8]. Without `group`, each arm counts as a test."""

    can_group_events: ClassVar[bool] = False
    ranks_outcomes: ClassVar[bool] = True  # unlike a fit, to which their rewards are nothing

    @field_validator("counts", mode="before")
    @classmethod
    def _ask_of_a_pair(cls, columns: Any, info: ValidationInfo) -> Any:
        """Two columns with no rewards are as likely to have the better outcome first."""
        is_pair = isinstance(columns, list) and len(columns) == 2
        if (
            is_pair
            and cls.ranks_outcomes
            and not info.data.get("as_is")
            and not _numbers_of(columns)
        ):
            first, second = map(shorten, columns)
            raise ValueError(
                f"either of `{first}` and `{second}` may be the better. If they are successes and "
                "failures, name them as `successes` and `failures` (--successes, --failures), or "
                f"give their rewards, as in `counts: {{{first}: 1, {second}: 0}}` (--values 1,0). "
                f"If `{first}` pays 1 and `{second}` 2, add {option('as_is')}"
            )
        return columns

    def check(self) -> None:
        super().check()
        if isinstance(self.tests, list) and self.tests[0] >= self.tests[1]:
            raise mistake("the first share must be below the second", "tests")
        if self.group and self.is_log and (self.wide or not self.can_group_events):
            raise mistake("`group` needs counts; add up each test's events first", "group")
        shapes = [
            key for key in ("successes", "rate", "counts", "reward", "wide") if getattr(self, key)
        ]
        if len(shapes) != 1:
            raise mistake(
                "name the columns in one way: `successes` or `rate`, with `trials`; `successes` "
                "and `failures`; `counts`; or for a log, `arm` and `reward`, or `wide`",
                *shapes[1:2],
            )
        if self.failures:
            self.need_together("failures", "successes")
            self.need_one("trials", "failures")
        elif shapes[0] in ("successes", "rate"):
            self.need_together(shapes[0], "trials")
        elif self.trials:
            raise mistake("`trials` goes with `successes`; add that, or remove this", "trials")
        if self.cumulative and self.is_log:
            raise mistake("goes with counts, such as `successes` and `trials`", "cumulative")
        if len({column.lower() for column in self.count_columns}) < len(self.count_columns):
            raise mistake("the same column is named twice; name different ones")

    @property
    def count_columns(self) -> list[str]:
        named = self.successes, self.rate, self.trials, self.failures
        return [*filter(None, self.counts or named)]

    @property
    def has_own_values(self) -> bool:
        """Whether the outcomes' rewards are more than their places in a list."""
        values = list((self.counts or {}).values())
        return (
            self.is_log or values != list(range(1, len(values) + 1)) or "1" in (self.counts or ())
        )

    @property
    def shares(self) -> tuple[float, ...] | None:
        """Give the shares of the tests between which to use them, unless all are used."""
        if isinstance(self.tests, str):
            return _HALVES[self.tests]
        return None if self.tests is None else tuple(self.tests)


class ComparedSource(CountSource):
    """The counts of arms that are to be compared with each other."""

    period: Text | None = None
    """The column of the day, week or other period. Arms are then compared within each."""
    propensity: Text | None = None
    """The column of the probability that the row's arm had of being shown. Its events are weighted
    by 1 over that."""

    def check(self) -> None:
        super().check()
        named = [str(one).lower() for one in (self.arm, self.reward, *self.count_columns)]
        for key, column in self.adjustment._asdict().items():
            if column and (self.wide or not self.arm):
                raise mistake("needs `arm`, the column that says whose a row is", key)
            if column and column.lower() in named:
                raise mistake("the same column is named twice; name different ones", key)

    @property
    def adjustment(self) -> Adjustment:
        return Adjustment(self.period, self.propensity)
