"""The options that several commands share, and the reading of their values."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bandit_sim.errors import InputError, shorten


def _column(text: str) -> Any:
    return Option(metavar="COLUMN", help=text)


ConfigFile = Annotated[Path, Argument(metavar="CONFIG", help="A YAML file.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="By default results/ and the config's name.")
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")]
Runs = Annotated[str | None, Option(metavar="N", help="In place of the config's.")]
Horizon = Annotated[str | None, Option(metavar="T", help="In place of the config's.")]
Seed = Annotated[str | None, Option(metavar="S", help="In place of the config's.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any value, as in 'agents.thompson.prior=[1, 9]'."),
]
Workers = Annotated[int | None, Option(metavar="W", help="Threads. By default one a core.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="Python code with your own agents or environments."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is there.")]
Formats = Annotated[
    list[str] | None, Option("--format", metavar="svg|pdf", help="Write plots in this besides PNG.")
]

TableFile = Annotated[
    Path, Argument(metavar="FILE", help="CSV, TSV, .xlsx, .gz, .zip or .parquet.")
]
Successes = Annotated[str | None, _column("Each row's successes.")]
Rate = Annotated[str | None, _column("Or each row's rate of success.")]
Trials = Annotated[str | None, _column("Each row's trials.")]
Failures = Annotated[str | None, _column("Or each row's failures.")]
Counts = Annotated[
    str | None, Option(metavar="COLUMN,...", help="Or each row's count of each outcome.")
]
Label = Annotated[str | None, _column("The arms' names.")]
Arm = Annotated[str | None, _column("Each row's arm; an arm's counts are added up.")]
Reward = Annotated[str | None, _column("For a log with one row an event: the reward.")]
Wide = Annotated[bool, Option("--wide", help="A column is an arm. --arm a,b names the columns.")]
Where = Annotated[
    list[str] | None, Option(metavar="CONDITION", help="Keep only rows such as 'views >= 100'.")
]
SheetName = Annotated[str | None, Option(metavar="NAME", help="The worksheet, if several fit.")]
Decimal = Annotated[
    str | None, Option(metavar="point|comma", help="The decimal mark, if in doubt.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw it in a .png, .svg or .pdf file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def default_folder(config: Path) -> Path:
    return Path("results") / (config.stem.strip(".") or "experiment")


def read_value(text: str, option: str) -> Any:
    """An option's value is YAML, as it would be in a config."""
    from bandit_sim.inputs.document import Document

    document = Document.parse(text, option, Path.cwd())
    if document.flaws:
        raise InputError(f"{option}: {document.flaws[0][1]}")
    return document.data


def read_overrides(assignments: list[str] | None, **named: str | None) -> dict[str, Any]:
    from bandit_sim.inputs.document import given

    overrides = {}
    for assignment in assignments or ():
        key, sign, text = (part.strip() for part in assignment.partition("="))
        if not (key and sign):
            raise InputError(f"--set {shorten(assignment)}: write KEY=VALUE, as in horizon=500")
        overrides[key] = read_value(text, f"--set {key}")
    return overrides | given(**named)


def read_list(text: str | None) -> Any:
    return None if text is None else [item.strip() for item in text.split(",")]
