"""The options of the commands that read a table, in the groups that their help shows."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

_FIRST = "Name the columns, of counts or of a log"
_COUNTS, _LOGS = "Other tables of counts", "Other logs"
_FILE = "Finding the rows"
QUESTION = "The question and the answer"


class GroupedHelp(TyperCommand):
    """Lists options under headings, so that the four that most tables need come first."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[Any]] = {
            title: [] for title in ("Arguments", _FIRST, _COUNTS, _LOGS, _FILE, QUESTION)
        }
        for param in self.get_params(ctx):
            usual = "Arguments" if param.param_type_name == "argument" else QUESTION
            title = getattr(param, "rich_help_panel", None) or usual
            groups[title].append(param.get_help_record(ctx))
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _option(group: str, metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel=group)


def _flag(group: str, name: str, text: str) -> Any:
    return Option(name, help=text, rich_help_panel=group)


TableFile = Annotated[
    Path, Argument(metavar="FILE", help="CSV, TSV, .xlsx, .jsonl, .parquet, .gz or .zip.")
]
Successes = Annotated[str | None, _option(_FIRST, "COLUMN", "In a table of counts: the successes.")]
Trials = Annotated[str | None, _option(_FIRST, "COLUMN", "And the trials.")]
Arm = Annotated[
    str | None, _option(_FIRST, "COLUMN", "Each row's arm. An arm's counts are added up.")
]
Reward = Annotated[
    str | None, _option(_FIRST, "COLUMN", "In a log, with a row an event: the reward.")
]

Label = Annotated[str | None, _option(_COUNTS, "COLUMN", "The arms' names, where a row is an arm.")]
Rate = Annotated[str | None, _option(_COUNTS, "COLUMN", "A rate, in place of --successes.")]
Failures = Annotated[str | None, _option(_COUNTS, "COLUMN", "The failures, in place of --trials.")]
Counts = Annotated[str | None, _option(_COUNTS, "COLUMN,...", "The count of each outcome.")]
Values = Annotated[
    str | None, _option(_COUNTS, "NUMBER,...", "What those columns pay, or all that a log can.")
]
Cumulative = Annotated[bool, _flag(_COUNTS, "--cumulative", "The counts are running totals.")]

Wide = Annotated[bool, _flag(_LOGS, "--wide", "A column is an arm. --arm a,b names the columns.")]
Frequency = Annotated[str | None, _option(_LOGS, "COLUMN", "How many events a row stands for.")]
Unit = Annotated[str | None, _option(_LOGS, "COLUMN", "One event for each visitor or account.")]
Scores = Annotated[str | None, _option(_LOGS, "WORD=N,...", "What each word pays.")]
Missing = Annotated[str | None, _option(_LOGS, "CODE,...", "Codes for no outcome, such as 99.")]

Where = Annotated[
    list[str] | None, _option(_FILE, "CONDITION", "Keep only rows such as 'views >= 100'.")
]
SheetName = Annotated[str | None, _option(_FILE, "NAME", "The worksheet, if several fit.")]
TableNumber = Annotated[int | None, _option(_FILE, "N", "Which table of several, from 1.")]
NoHeader = Annotated[bool, _flag(_FILE, "--no-header", "Columns go by position, from 1.")]
AsIs = Annotated[bool, _flag(_FILE, "--as-is", "Take every row as it stands, and do not ask.")]
Decimal = Annotated[str | None, _option(_FILE, "point|comma", "The decimal mark, if in doubt.")]
Encoding = Annotated[str | None, _option(_FILE, "NAME", "The text encoding, if not UTF-8.")]
