"""The commands that read a table of real counts."""

import json
import sys
import warnings
from typing import Annotated, Any

from typer import Option

from bandit_sim.cli import options as o
from bandit_sim.cli import table_options as t


@t.reading_a_table
def fit(
    file: t.TableFile,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's test. The fit then has two levels.")
    ] = None,
    levels: Annotated[int | None, Option(metavar="1|2", help="1 fits all arms as one.")] = None,
    tests: Annotated[
        str | None, Option(metavar="earlier|later", help="Use half of the tests, or [0, 0.8].")
    ] = None,
    plot: o.Plot = None,
    as_json: o.Json = False,
    **table: Any,
) -> None:
    """Fit a Beta or Dirichlet prior to past counts."""
    from bandit_sim.commands.fit import fit_table

    of_tests = {"group": group, "levels": levels, "tests": tests and o.read_value(tests, "--tests")}
    fitted = fit_table(file, table | of_tests, plot)
    print(json.dumps(fitted.as_data()) if as_json else f"{fitted.read}\n\n{fitted}")


@t.reading_a_table
def posterior(
    file: t.TableFile,
    values: Annotated[
        str | None, t.option(t.COUNTS, "NUMBER,...", "What --counts pay, or all that a log can.")
    ] = None,
    label: Annotated[
        str | None, t.option(t.COUNTS, "COLUMN", "The arms' names, where a row is an arm.")
    ] = None,
    period: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare the arms within each day or week.")
    ] = None,
    propensity: Annotated[
        str | None, Option(metavar="COLUMN", help="Weigh by 1 over the probability of the arm.")
    ] = None,
    control: Annotated[
        str | None, Option(metavar="ARM", help="Give each arm's lift over this one.")
    ] = None,
    best: Annotated[str, Option(metavar="highest|lowest", help="Which is better.")] = "highest",
    price: Annotated[str | None, Option(metavar="COLUMN", help="What a success pays.")] = None,
    cvar: Annotated[
        str | None, Option(metavar="SHARE", help="Judge by the mean of this worst share.")
    ] = None,
    priors: Annotated[
        list[str] | None,
        Option("--prior", metavar="PRIOR", help="As in a config. Repeat it to compare priors."),
    ] = None,
    mass: Annotated[float, Option(metavar="SHARE", help="Of the credible interval.")] = 0.95,
    draws: Annotated[int | None, Option(metavar="N", help="For Monte Carlo, if needed.")] = None,
    seed: Annotated[int, Option(metavar="S", help="For Monte Carlo.")] = 0,
    plot: o.Plot = None,
    as_json: o.Json = False,
    **table: Any,
) -> None:
    """Say what to believe about each arm, given its counts or a log."""
    from bandit_sim.cli.decision import beliefs_json, describe_beliefs
    from bandit_sim.commands import posterior as command

    if not as_json:  # the text says it
        warnings.simplefilter("ignore", command.PriorDecides)
    forms = [o.read_value(text, "--prior") for text in priors or ()]
    found = command.posterior(
        file,
        values=o.read_list(values),
        label=label,
        period=period,
        propensity=propensity,
        control=control,
        best=best,
        price=price,
        cvar=None if cvar is None else o.read_value(cvar, "--cvar"),
        prior=forms[0] if len(forms) == 1 else None,
        priors=forms if len(forms) > 1 else None,
        mass=mass,
        draws=draws,
        seed=seed,
        plot=plot,
        **table,
    )
    if as_json:
        print(found.attrs["read"], file=sys.stderr)
    print(beliefs_json(found) if as_json else describe_beliefs(found, mass))
    if not (as_json or label or table["arm"] or table["wide"]) and found.label[0] == "arm 0":
        print("Arms are numbered from 0, in the table's order; --label COLUMN names them.")
