"""The options that several commands share, and the reading of their values."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bandit_sim.base.errors import InputError, shorten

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


Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw it in a .png, .svg or .pdf file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def default_folder(config: Path) -> Path:
    return Path("results") / (config.stem.strip(".") or "experiment")


def read_value(text: str, option: str) -> Any:
    """An option's value is YAML, as it would be in a config."""
    from bandit_sim.base.document import Document

    document = Document.parse(text, option, Path.cwd())
    if document.flaws:
        raise InputError(f"{option}: {document.flaws[0][1]}")
    return document.data


def read_overrides(assignments: list[str] | None, **named: str | None) -> dict[str, Any]:
    from bandit_sim.base.document import given

    overrides = {}
    for assignment in assignments or ():
        key, sign, text = (part.strip() for part in assignment.partition("="))
        if not (key and sign):
            raise InputError(f"--set {shorten(assignment)}: write KEY=VALUE, as in horizon=500")
        overrides[key] = read_value(text, f"--set {key}")
    return overrides | given(**named)


def read_list(text: str | None) -> Any:
    return None if text is None else [item.strip() for item in text.split(",")]
