"""A prior from past counts."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from bandit_sim.base.arrays import Floats, alpha_beta
from bandit_sim.base.document import to_data
from bandit_sim.base.errors import DataWarning, InputError, suggest
from bandit_sim.base.settings import checked, mistake
from bandit_sim.commands.evidence import Data, Evidence, table_of
from bandit_sim.posteriors.distributions import Beta, Dirichlet
from bandit_sim.posteriors.mixtures import Mixture
from bandit_sim.posteriors.priors.fitting import Fit, fit_counts
from bandit_sim.posteriors.priors.forms import FitSource
from bandit_sim.posteriors.priors.two_levels import Levels, fit_levels
from bandit_sim.posteriors.rewards import BINARY
from bandit_sim.report.formatting import format_number
from bandit_sim.studies.config.paths import as_yaml


def fit(
    data: Data,
    *,
    group: str | None = None,
    levels: int | None = None,
    plot: str | PathLike[str] | None = None,
    **table: Any,
) -> Beta | Dirichlet | Mixture:
    """The prior of highest marginal likelihood for a file or a DataFrame.

    A nearly flat likelihood gives a DataWarning, and one with no finite maximum an InputError.

    Args:
        group: The column that names real tests. The fit then has two levels, and is a `Mixture`
            that a test's arms share, unless `levels` is 1.
        plot: A .png, .svg or .pdf file to draw the fit in.
        **table: The settings of a `table` environment that say how to read it. `successes` and
            `trials` give a Beta, and `counts` a Dirichlet. In a log of `arm` and `reward`, 0 and 1
            give a Beta, and ratings a Dirichlet, in order of rising reward.

    >>> import pandas as pd
    >>> past = pd.DataFrame({"clicks": [5, 20, 35, 10, 30], "views": 100})
    >>> round(fit(past, successes="clicks", trials="views").mean, 2)
    0.2
    """
    if others := sorted(table.keys() - FitSource.model_fields.keys()):
        raise InputError(f"{others[0]}: unknown key; {suggest(others[0], FitSource.model_fields)}")
    return fit_table(data, table | {"group": group, "levels": levels}, plot).prior


def _rounded(number: float) -> float:
    """Keep four digits. The likelihood is so flat at its peak that later ones vary by processor."""
    return float(f"{number:.4g}")


def _listed(numbers: Sequence[float]) -> str:
    return ", ".join(f"{_rounded(number):g}" for number in numbers)


class FittedTable(NamedTuple):
    fit: Fit
    counts: Floats
    columns: list[str] | None  # None for successes and trials
    read: str  # a line on what was read

    @property
    def prior(self) -> Beta | Dirichlet:
        concentration = self.fit.concentration.tolist()
        return (
            Dirichlet(concentration)
            if self.columns
            else Beta(*map(float, alpha_beta(concentration)))
        )

    def as_data(self) -> dict[str, Any]:
        prior, fit = self.prior, self.fit
        if isinstance(prior, Beta):
            own: dict[str, Any] = {"alpha": prior.alpha, "beta": prior.beta, "mean": prior.mean}
        else:
            own = {"concentration": prior.concentration, "mean": prior.mean.tolist()}
        return own | {
            "strength": fit.concentration.sum(),
            "rows": len(self.counts),
            "log_likelihood": fit.log_likelihood,
            "gain_over_pooled": fit.gain,
            "flat": fit.caution is not None,
            "read": self.read,
        }

    def __str__(self) -> str:
        prior, fit = self.prior, self.fit
        if isinstance(prior, Beta):
            numbers, (low, high) = _listed([prior.alpha, prior.beta]), prior.interval(0.9)
            meaning = f"Mean {prior.mean:.4g}, with 90% of rates from {low:.4g} to {high:.4g}"
            setting = f"[{numbers}]"
        else:
            numbers = _listed(prior.concentration)
            shares = zip(self.columns or (), prior.mean, strict=True)
            meaning = "Mean shares: " + ", ".join(f"{name} {share:.4g}" for name, share in shares)
            setting = (
                f"{{concentration: [{numbers}]}}  # for {', '.join(self.columns or ())}, in order"
            )
        return (
            f"{type(prior).__name__}({numbers}), fitted to {len(self.counts):,} rows.\n"
            f"{meaning}. It is worth {fit.concentration.sum():.4g} trials.\n"
            f"Its log-likelihood beats that of one pooled rate by {format_number(fit.gain)}.\n"
            f"In a config:  prior: {setting}"
        )


class FittedLevels(NamedTuple):
    levels: Levels
    read: str

    @property
    def prior(self) -> Mixture:
        return self.levels.mixture

    def _setting(self) -> dict[str, Any]:
        pairs = ([*asdict(one).values()] for one in self.prior.components)
        return {
            "mixture": [[_rounded(number) for number in pair] for pair in pairs],
            "weights": [_rounded(weight) for weight in self.prior.weights],
            "shared": self.prior.shared,
        }

    def as_data(self) -> dict[str, Any]:
        levels = self.levels
        return asdict(levels.means) | {
            "mean": levels.means.mean,
            "within_strength": levels.strength,
            "tests": levels.tests,
            "log_likelihood": levels.log_likelihood,
            "gain_over_one_level": levels.log_likelihood - levels.one_level.log_likelihood,
            "prior": self._setting(),
            "read": self.read,
        }

    def __str__(self) -> str:
        found = self.as_data()
        return (
            f"The means of {found['tests']:,} tests follow "
            f"Beta({found['alpha']:.4g}, {found['beta']:.4g}), with mean {found['mean']:.4g}.\n"
            f"A test's arms lie around its mean with a strength of "
            f"{format_number(found['within_strength'])} trials.\n"
            "Its log-likelihood beats that of one level by "
            f"{format_number(round(found['gain_over_one_level'], 2))}.\n"
            f"In a config, approximated on a grid of means:  prior: {as_yaml(found['prior'])}"
        )


def fit_table(
    data: Data, settings: dict[str, Any], plot: str | PathLike[str] | None
) -> FittedTable | FittedLevels:
    file, frame = table_of(data)
    with checked():
        has_two_levels = settings.get("group") is not None and settings.get("levels") != 1
        source = to_data({"file": file, **settings})
        evidence = Evidence.read(source, frame, is_for_fit=not has_two_levels)
        if not (family := evidence.family).has_outcomes:
            raise mistake(
                "is not on a short, even scale, as a Dirichlet needs; round it first", "reward"
            )
        if evidence.groups is not None and has_two_levels:
            if plot is not None:
                raise mistake("is for a fit of one level; add `levels` 1, or drop it", "plot")
            return FittedLevels(
                fit_levels(evidence.sums, evidence.groups, str(file)), evidence.account
            )
        counts = evidence.sums[evidence.trials > 0]
        best = fit_counts(counts, str(file))
    columns = [*family.columns] or [f"{value:g}" for value in family.values]
    names = None if family == BINARY.family else columns
    table = FittedTable(best, counts, names, evidence.account)
    if table.fit.caution:
        warnings.warn(f"{file}: {table.fit.caution}", DataWarning, stacklevel=3)
    if plot is not None:
        from bandit_sim.report.plots import fits, style

        with style.house_style():
            style.save(fits.fit_figure(best, counts, names), Path(plot))
    return table
