"""What to believe about each arm, given its counts so far."""

import math
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.base.document import to_data
from bandit_sim.base.errors import DataWarning, shorten
from bandit_sim.base.settings import (
    Count,
    Fraction,
    Seed,
    Settings,
    Text,
    checked,
    find_arm,
    mistake,
    under,
)
from bandit_sim.commands.choice import caution, choose
from bandit_sim.commands.evidence import Data, Evidence, table_of
from bandit_sim.posteriors.best_arm.summary import summarise_arms
from bandit_sim.posteriors.distributions import Dirichlet
from bandit_sim.posteriors.lift import lifts, worth_intervals
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.forms import Prior
from bandit_sim.studies.config.paths import as_yaml


class PriorDecides(DataWarning):
    """Some figures rest on the default prior, which nobody chose."""


class _Options(Settings):
    prior: Prior = None
    priors: Annotated[list[Prior], Field(min_length=1, max_length=20)] | None = None
    mass: Fraction
    draws: Annotated[Count, Field(ge=100, le=10_000_000)] | None = None
    seed: Seed
    control: Text | None = None

    def check(self) -> None:
        if self.prior is not None and self.priors:
            raise mistake("give `prior` or `priors`, not both")


def posterior(
    data: Data,
    *,
    values: Sequence[float] | None = None,
    label: str | None = None,
    best: str = "highest",
    price: str | None = None,
    cvar: float | None = None,
    control: str | int | None = None,
    prior: Any = None,
    priors: Sequence[Any] | None = None,
    mass: float = 0.95,
    draws: int | None = None,
    seed: int = 0,
    plot: str | PathLike[str] | None = None,
    **table: Any,
) -> pd.DataFrame:
    """Each arm's posterior, probability of being best and expected loss: a row for each prior and
    arm.

    The result's `attrs["read"]` says which rows were used, and why any were left out.
    `prior_strength`, `prior_p_value` and `log_evidence` say what each prior is worth, and how well
    it foretold the counts. With no prior stated, an arm that has next to no data is never `chosen`.

    Args:
        data: A file or a DataFrame.
        values: The rewards of a list of `counts` (by default their names if those are numbers,
            or else 1, 2, 3, ...), or all that a log could hold.
        label: The column of the arms' names, where a row is an arm.
        best: "lowest", if fewer is better.
        price: The column of what a success pays. An arm is then worth rate times price.
        cvar: An arm is worth the mean of this share of its rewards, the worst.
        control: An arm's name or number. It adds each arm's lift over that one.
        prior: In any form that a config takes, or a Beta or Dirichlet. By default uniform,
            or `reference` for continuous rewards.
        priors: Or a list of them, to compare.
        mass: Of the central credible interval.
        draws, seed: For Monte Carlo, which only `cvar` and a lift on ratings need.
        plot: A .png, .svg or .pdf file to draw the densities in.
        **table: The settings of a `table` environment that say how to read it, such as `successes`
            and `trials`, or `counts`, or for a log `arm` and `reward`. With `period` or
            `propensity`, the posteriors rest on each arm's `effective_trials`.

    >>> import pandas as pd
    >>> counts = pd.DataFrame({"clicks": [1, 0], "views": [1, 1]})
    >>> posterior(counts, successes="clicks", trials="views").prob_best.round(4).tolist()
    [0.8333, 0.1667]
    """
    of_arms = {"label": label, "values": values, "best": best, "price": price, "cvar": cvar}
    wanted = {"prior": prior, "priors": priors, "mass": mass, "draws": draws, "seed": seed}
    file, frame = table_of(data)
    with checked():
        options = _Options.model_validate(to_data({**wanted, "control": control}))
        if table.keys() & {"group", "levels", "tests"}:
            raise mistake("compares the arms of one test; choose it with `where`", "group")
        evidence = Evidence.read(to_data(table | of_arms | {"file": file}), frame)
        given = options.as_data()
        with under("control"):
            labels = evidence.labels
            base = find_arm(options.control, len(labels), labels) if options.control else None
        names = given.get("priors", [given.get("prior", evidence.default_prior)])
        with under("prior"):
            stated = options.priors or [options.prior or evidence.default_prior]
            forms = dict(zip(map(as_yaml, names), stated, strict=True))
            models = {name: evidence.update(form) for name, form in forms.items()}
            checks = {name: evidence.check(form, options.seed) for name, form in forms.items()}
    tables = {
        name: _table(name, model, evidence, base, options).assign(**checks[name].columns)
        for name, model in models.items()
    }
    is_stated, choices = prior is not None or priors is not None, {}
    for name, own in tables.items():
        summary = own.prob_best.to_numpy(), own.expected_loss.to_numpy()
        choices[name] = choose(
            models[name], evidence, summary, is_stated, options.draws, options.seed
        )
        own["chosen"] = own.arm.isin(choices[name]["arms"])
    if plot is not None:
        from bandit_sim.report.plots import beliefs, style

        panels = [(shorten(name, 80), models[name], tables[name]) for name in models]
        with style.house_style():
            style.save(beliefs.posterior_figure(panels, options.mass), Path(plot))
    found = pd.concat(tables.values(), ignore_index=True)
    assumption = evidence.assumption(models.values())
    found.attrs.update(read=evidence.account, assumption=assumption, choices=choices)
    found.attrs["checks"] = {name: one.overall for name, one in checks.items() if is_stated}
    if not is_stated and (words := caution(choices[evidence.default_prior], evidence.labels)):
        warnings.warn(words, PriorDecides, stacklevel=2)
    return found


def _table(
    prior: str, model: Model, evidence: Evidence, control: int | None, options: _Options
) -> pd.DataFrame:
    means, worths = model.marginals(model.prior).mean(), model.worths(model.prior)
    how = options.mass, options.draws, options.seed
    summary, made = summarise_arms(model, *how), evidence.trials_made
    return pd.DataFrame(
        {
            "prior": prior,
            "arm": range(len(means)),
            "label": evidence.labels,
            "trials": (evidence.trials if made is None else made).round().astype(int),
            **({} if made is None else {"effective_trials": evidence.trials}),
            "posterior": [model.describe(row) for row in model.prior],
            "mean": means,
            "mode": _modes(model) if model.family.has_outcomes else means,
            **({} if model.worth.is_mean else {"worth": worths, **worth_intervals(model, *how)}),
            **summary._asdict(),
            "chosen": False,
            **({} if control is None else lifts(model, control, *how)._asdict()),
        }
    )


def _modes(model: Model) -> list[float]:
    """The mean reward at each posterior's mode, where it has one."""
    if not model.can(Ability.CONJUGATE):
        return [math.nan] * len(model.prior)

    def mode(concentration: Floats) -> float:
        try:
            return float(Dirichlet(concentration).mode @ model.grid)
        except ValueError:
            return math.nan

    return [mode(row) for row in model.prior]
