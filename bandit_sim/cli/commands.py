"""The commands. Each imports what it needs, which keeps `--help` quick."""

import json
import sys
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from bandit_sim.base.errors import InputError
from bandit_sim.cli import options as o
from bandit_sim.cli import table_commands
from bandit_sim.cli.table_options import GroupedHelp
from bandit_sim.version import __version__

FAILED = 1

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"bandit-sim {__version__}")
        raise Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Simulate Thompson sampling and its rivals on multi-armed bandits."""


@app.command()
def run(
    config: o.ConfigFile,
    out: o.Out = None,
    runs: o.Runs = None,
    horizon: o.Horizon = None,
    seed: o.Seed = None,
    assignments: o.Assignments = None,
    workers: o.Workers = None,
    cluster: o.Cluster = None,
    plugins: o.Plugins = None,
    formats: o.Formats = None,
    overwrite: o.Overwrite = False,
    plain: Annotated[bool, Option("--no-compile", help="Run as plain Python, to debug.")] = False,
) -> None:
    """Run an experiment, or go on with one that was stopped."""
    from bandit_sim.commands.run import Execution, run_and_show

    out = out or o.default_folder(config)
    overrides = o.read_overrides(assignments, runs=runs, horizon=horizon, seed=seed)
    how = Execution(plugins or (), overwrite, workers, cluster, compiled=not plain)
    run_and_show(config, overrides, out, formats or (), how, partial(print, flush=True))
    say(f"\nPlots and tables: {out / 'report.html'}")


@app.command()
def tune(
    config: o.ConfigFile,
    out: o.Out = None,
    runs: o.Runs = None,
    horizon: o.Horizon = None,
    seed: o.Seed = None,
    assignments: o.Assignments = None,
    workers: o.Workers = None,
    cluster: o.Cluster = None,
    plugins: o.Plugins = None,
    formats: o.Formats = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Search for the best prior or other settings, and check the answer on fresh runs."""
    from bandit_sim.commands.tuning import tune as tuning

    out = out or o.default_folder(config)
    results = tuning.tune(
        config,
        out=out,
        overrides=o.read_overrides(assignments, runs=runs, horizon=horizon, seed=seed),
        workers=workers,
        executor=cluster,
        plugins=plugins or (),
        overwrite=overwrite,
        formats=formats or (),
    )
    summary = json.loads(results.summary.to_json(orient="records"))
    answer = {"best": results.best, "verdict": results.verdict, "summary": summary}
    print(json.dumps(answer) if as_json else results, flush=True)
    say(f"\nThe tuned config: {out / 'best.yaml'}\nPlots and tables: {out / 'report.html'}")


@app.command()
def trace(
    config: Annotated[Path, Argument(metavar="CONFIG", help="A YAML file, or a results folder.")],
    agent: Annotated[str | None, Option(metavar="NAME", help="By default the first.")] = None,
    run: Annotated[int, Option(metavar="N", help="As in runs.csv.")] = 0,
    scenario: Annotated[int, Option(metavar="N", help="Of a sweep, counting from 0.")] = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default results/NAME-trace.")
    ] = None,
    steps: Annotated[str | None, Option(metavar="N,...", help="The steps to draw.")] = None,
    animate: Annotated[bool, Option("--animate", help="Also write trace.gif.")] = False,
    horizon: o.Horizon = None,
    seed: o.Seed = None,
    assignments: o.Assignments = None,
    plugins: o.Plugins = None,
    formats: o.Formats = None,
) -> None:
    """Play one run again, and show it step by step."""
    from bandit_sim.commands.trace import trace

    out = out or Path(f"{o.default_folder(config)}-trace")
    table = trace(
        config,
        agent=agent,
        run=run,
        scenario=scenario,
        overrides=o.read_overrides(assignments, horizon=horizon, seed=seed),
        plugins=plugins or (),
        out=out,
        steps=o.read_list(steps),
        animate=animate,
        formats=formats or (),
    )
    totals = (f"{name} {table[name].sum():,.6g}" for name in ("reward", "regret") if name in table)
    print(f"Run {run}: {', '.join(totals)}.")
    if table.step[0] > 1:
        print(f"It is thinned: a row sums the reward and regret of {table.step[0]:,} steps.")
    say(f"Steps and picture: {out / 'trace.csv'}, {out / 'trace.png'}")


@app.command()
def init(
    file: Annotated[Path, Argument(metavar="FILE")] = Path("experiment.yaml"),
    overwrite: o.Overwrite = False,
) -> None:
    """Write a commented config to start from."""
    starter = files("bandit_sim.cli").joinpath("starter.yaml").read_bytes()
    if file.exists() and file.read_bytes() != starter:
        raise InputError(f"{file}: this file is yours; move it, or choose another name")
    if file.exists() and not overwrite:
        raise InputError(f"{file}: this exists; choose another name, or pass --overwrite")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(starter)
    say(f"Wrote {file}. Next: bandit-sim run {file}")


@app.command()
def check(
    config: o.ConfigFile,
    runs: o.Runs = None,
    horizon: o.Horizon = None,
    seed: o.Seed = None,
    assignments: o.Assignments = None,
    workers: o.Workers = None,
    plugins: o.Plugins = None,
) -> None:
    """Validate a config, and say what would run."""
    from bandit_sim.cli.outline import outline
    from bandit_sim.commands.run import count_workers, read_config
    from bandit_sim.commands.tuning.tune import checked_space
    from bandit_sim.studies.config.paths import get
    from bandit_sim.studies.config.plan import make_plan

    overrides = o.read_overrides(assignments, runs=runs, horizon=horizon, seed=seed)
    read = read_config(config, plugins or (), overrides)
    plan = make_plan(read) if get(read.data, ("tune",)) is None else checked_space(read).own_plan
    plan.check_paper()
    print(outline(plan, count_workers(plan, workers)))


@app.command("list")
def list_kinds(
    name: Annotated[str | None, Argument(metavar="[TYPE]", help="Show only this one.")] = None,
    plugins: o.Plugins = None,
) -> None:
    """Show the agents and environments, with their settings."""
    from bandit_sim.cli.catalogue import catalogue_lines
    from bandit_sim.studies.plugins.register import load_plugin

    for path in plugins or ():
        load_plugin(path)
    print("\n".join(catalogue_lines(name)).rstrip())


@app.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR")],
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Take `figures` and `units` from this config.")
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="As in figures.width=3.25.")
    ] = None,
    formats: o.Formats = None,
) -> None:
    """Redraw the tables, plots and page from stored results."""
    from bandit_sim.commands.run import redraw

    print(redraw(folder, formats or (), config, o.read_overrides(assignments)), flush=True)
    say(f"\nPlots and tables: {folder / 'report.html'}")


@app.command()
def reproduce(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME]...",
            help="Names, their beginnings, configs or results folders. By default all.",
        ),
    ] = None,
    only_list: Annotated[bool, Option("--list", help="Show them, and run nothing.")] = False,
    quick: Annotated[bool, Option("--quick", help="Less work, wider tolerances.")] = False,
    power: Annotated[bool, Option("--power", help="Show which wrong agents each catches.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Each gets a folder here.")] = Path(
        "results/papers"
    ),
    workers: o.Workers = None,
    plugins: o.Plugins = None,
    formats: o.Formats = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Set papers' published values beside measured ones."""
    from bandit_sim.commands.reproduction import bundled, wording
    from bandit_sim.commands.reproduction.power import FAULTS, catches
    from bandit_sim.commands.reproduction.reproduce import Reproduction
    from bandit_sim.findings.inference.checks import FAILS

    paths = bundled.find(names or ())
    if only_list:
        print(wording.listing(paths))
        return
    reproductions = [Reproduction.read(path, quick, plugins or []) for path in paths]
    if power:
        caught = {
            one.name: [catches(one, fault, workers) for fault in FAULTS] for one in reproductions
        }
        print(wording.power_table(caught).text())
        return
    outcomes = []
    for reproduction in reproductions:
        outcomes.append(reproduction.run(out, workers, overwrite, formats or ()))
        print(wording.outcome_text(outcomes[-1]), end="\n\n", flush=True)
    print(wording.tally(outcomes, quick), flush=True)
    say(f"Figures and tables: {out}")
    if any(check.verdict == FAILS for outcome in outcomes for check in outcome.checks):
        raise Exit(FAILED)


app.command(cls=GroupedHelp)(table_commands.fit)
app.command(cls=GroupedHelp)(table_commands.posterior)


@app.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from bandit_sim.cli.schema import config_schema

    print(json.dumps(config_schema(), indent=1))


def say(message: object) -> None:
    print(message, file=sys.stderr, flush=True)
