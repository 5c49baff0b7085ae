"""The options of the commands that read a table, in the groups that their help shows."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from bandit_sim.cli.options import read_list

_FIRST = "Name the columns, of counts or of a log"
COUNTS, _LOGS = "Other tables of counts", "Other logs"
_FILE = "Finding the rows"
QUESTION = "The question and the answer"


class GroupedHelp(TyperCommand):
    """Lists options under headings, so that the four that most tables need come first."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[Any]] = {
            title: [] for title in ("Arguments", _FIRST, COUNTS, _LOGS, _FILE, QUESTION)
        }
        for param in self.get_params(ctx):
            usual = "Arguments" if param.param_type_name == "argument" else QUESTION
            title = getattr(param, "rich_help_panel", None) or usual
            groups[title].append(param.get_help_record(ctx))
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def option(group: str, metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel=group)


TableFile = Annotated[
    Path, Argument(metavar="FILE", help="CSV, TSV, .xlsx, .jsonl, .parquet, .gz or .zip.")
]
_OF_TEXT = {  # by the setting of a `table` environment: its group, its metavar and its help
    "successes": (_FIRST, "COLUMN", "In a table of counts: the successes."),
    "trials": (_FIRST, "COLUMN", "And the trials."),
    "arm": (_FIRST, "COLUMN", "Each row's arm. An arm's counts are added up."),
    "reward": (_FIRST, "COLUMN", "In a log, with a row an event: the reward."),
    "rate": (COUNTS, "COLUMN", "A rate, in place of --successes."),
    "failures": (COUNTS, "COLUMN", "The failures, in place of --trials."),
    "counts": (COUNTS, "COLUMN,...", "The count of each outcome."),
    "frequency": (_LOGS, "COLUMN", "How many events a row stands for."),
    "unit": (_LOGS, "COLUMN", "One event for each visitor or account."),
    "scores": (_LOGS, "WORD=N,...", "What each word pays."),
    "missing": (_LOGS, "CODE,...", "Codes for no outcome, such as 99."),
    "where": (_FILE, "CONDITION", "Keep only rows such as 'views >= 100'."),
    "sheet": (_FILE, "NAME", "The worksheet, if several fit."),
    "table": (_FILE, "N", "Which table of several, from 1."),
    "decimal": (_FILE, "point|comma", "The decimal mark, if in doubt."),
    "encoding": (_FILE, "NAME", "The text encoding, if not UTF-8."),
}
_FLAGS = {
    "cumulative": (COUNTS, "The counts are running totals."),
    "wide": (_LOGS, "A column is an arm. --arm a,b names the columns."),
    "no_header": (_FILE, "Columns go by position, from 1."),
    "as_is": (_FILE, "Take every row as it stands, and do not ask."),
}


def reading_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how to read a table. The command gets them as its `**table`, in the
    form of settings."""

    @wraps(command)
    def run(no_header: bool, counts: str | None, **others: Any) -> None:
        command(header=not no_header, counts=read_list(counts), **others)

    parameters = [*signature(command).parameters.values()][:-1]
    for name, (group, metavar, text) in _OF_TEXT.items():
        kind = list[str] | None if name == "where" else str | None
        parameters.append(_parameter(name, None, kind, option(group, metavar, text)))
    for name, (group, text) in _FLAGS.items():
        flag = Option(f"--{name.replace('_', '-')}", help=text, rich_help_panel=group)
        parameters.append(_parameter(name, False, bool, flag))
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


def _parameter(name: str, default: object, kind: Any, option: Any) -> Parameter:
    hint = Annotated[kind, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=hint)
