"""What a table of counts, or a log of events, says about each arm."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field

from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.document import given
from bandit_sim.base.errors import DataWarning, InputError, shorten
from bandit_sim.base.settings import Real, Text, mistake
from bandit_sim.environments.categorical import check_values
from bandit_sim.environments.valued import WorthSettings
from bandit_sim.posteriors.effective_counts import adjusted, ask_of_pooling
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.student import EXPONENTS, StudentFamily
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.checks import PriorCheck
from bandit_sim.posteriors.priors.forms import FitSource, model_of
from bandit_sim.posteriors.rewards import BINARY, Rewards
from bandit_sim.posteriors.worth import Worth
from bandit_sim.tables.counts import Counts, read_counts, refusal_of_amounts
from bandit_sim.tables.logs import Events, read_log
from bandit_sim.tables.periods import NO_ADJUSTMENT, Adjustment
from bandit_sim.tables.sources import ComparedSource

_FEW_EVENTS, _FEW_SALES = 30, 10
_FEW_A_VALUE = 2.5  # so that, for a rate, under 5 successes are few
_LEAST_EVENTS = 4  # of each arm, for Student's posterior under any of its priors


class _Source(FitSource, WorthSettings):
    label: Text | None = None
    price: Text | None = None
    values: Annotated[list[Real], Field(min_length=2, max_length=limits.OUTCOMES)] | None = None

    def check(self) -> None:
        super().check()
        if self.label and (self.arm or self.wide):
            raise mistake("`arm` and `wide` name the arms already; remove this", "label")
        if self.values and not self.is_log:
            raise mistake("goes with a list of `counts`, or with a log", "values")
        for key, values in (("values", self.values), ("counts", (self.counts or {}).values())):
            if values:
                check_values(list(values), key)


class _ComparedSource(ComparedSource, _Source):
    ranks_outcomes: ClassVar[bool] = True


class Evidence(NamedTuple):
    labels: list[str]
    trials: Floats  # which are effective ones, if there are `trials_made`
    family: Family
    sums: Floats  # by arm: the count of each of the family's values, or a Normal's state
    worth: Worth
    account: str  # a line on what was read, and what was left out
    groups: Ints | None = None
    moments: Floats | None = None  # by arm: count, mean and squared deviations, if those suffice
    are_numbers: bool = False  # whether the table itself holds the arms' names as numbers
    has_names: bool = True  # if not, arms go by their numbers
    is_sd_in_doubt: bool = False  # whether some arm has too few amounts to show their spread
    trials_made: Floats | None = None

    @property
    def arms(self) -> list[str] | list[int]:
        """The labels, or the whole numbers that they spell, if the table held those."""
        are_whole = self.are_numbers and all(re.fullmatch("-?[0-9]+", one) for one in self.labels)
        return [*map(int, self.labels)] if are_whole else self.labels

    @classmethod
    def read(
        cls, settings: Mapping[str, Any], frame: pd.DataFrame | None, is_for_fit: bool = False
    ) -> "Evidence":
        """Read a table. For a fit, arms that have no trials are left out."""
        kind = _Source if is_for_fit else _ComparedSource
        source = kind.model_validate(_with_values(given(**settings))).of(frame)
        if source.is_log:
            return _of_log(source)
        read = read_counts(source, source.label, source.price, _adjustment(source))
        if is_for_fit and (has_trials := read.counts.sum(axis=1) > 0).any():
            read = read.leave_out(~has_trials, "with no trials")
        return _of_counts(source, read)

    @property
    def default_prior(self) -> str:
        return "uniform" if self.moments is None else "reference"

    def assumption(self, models: Iterable[Model]) -> str:
        """What a reader could not tell from the posteriors themselves."""
        sentences = dict.fromkeys([*map(self._in_words, models), self.worth.words])
        return " ".join(filter(None, sentences))

    def _in_words(self, model: Model) -> str:
        if isinstance(model.family, StudentFamily):
            return "Student(degrees, centre, scale) takes rewards as Normal, with an unknown sd."
        if not self.family.has_outcomes:
            return (
                "Normal posteriors: an approximation that takes each arm's sd in the log as known."
            )
        if self.family == BINARY.family:
            return ""
        names = [f"{shorten(column)} = " for column in self.family.columns]
        pairs = sorted(
            zip(self.family.values, names or [""] * len(self.family.values), strict=True)
        )
        listed = ", ".join(f"{name}{value:g}" for value, name in pairs)
        return f"Rewards, in the order of each Dirichlet: {shorten(listed, 300)}."

    def update(self, prior: Any) -> Model:
        """The model that starts from this prior's posterior, with a row an arm."""
        if self.moments is not None and isinstance(prior, str) and prior in EXPONENTS:
            model = model_of(prior, StudentFamily(noise=self.family.noise), 1).after(self.moments)
        else:
            sums = self.family.state_of(self.sums) if self.family.has_outcomes else self.sums
            model = model_of(prior, self.family, len(self.labels)).after(sums)
        return replace(model, worth=self.worth)

    def check(self, prior: Any, seed: int) -> PriorCheck:
        if not self.family.has_outcomes:
            return PriorCheck(*np.full((3, len(self.labels)), np.nan))
        model = model_of(prior, self.family, len(self.labels))
        return PriorCheck.of(model, self.family.state_of(self.sums), seed)

    @property
    def has_too_few(self) -> Flags:
        return too_few(self.trials, self.sums if self.family.has_outcomes else None)

    @property
    def observed_merits(self) -> Floats:
        """Each arm's worth by its data alone, signed so that more is better; -inf with none."""
        vanishing = [1e-50] * len(self.family.values) if self.family.has_outcomes else "uniform"
        model = self.update(vanishing)
        return np.where(self.trials > 0, self.worth.sign * model.worths(model.prior), -np.inf)


def too_few(trials: Floats, counts: Floats | None) -> Flags:
    """Find the arms that have next to no data: under a fifth of the largest arm's trials, in which
    they have seen, and would expect, few but the commonest outcome. Amounts have no `counts`."""
    telling, values = trials, 2
    if counts is not None and trials.any():
        rarer = np.delete(counts, counts.sum(axis=0).argmax(), axis=1).sum(axis=1)
        telling, values = np.maximum(rarer, trials * rarer.sum() / trials.sum()), counts.shape[1]
    return (telling < _FEW_A_VALUE * values) & (trials < trials.max() / 5)


def _with_values(settings: dict[str, Any]) -> dict[str, Any]:
    if not (isinstance(columns := settings.get("counts"), list) and "values" in settings):
        return settings
    if np.shape(settings["values"]) != (len(columns),) or len({*map(str, columns)}) < len(columns):
        raise mistake("give one reward for each column of `counts`, and no column twice", "values")
    return settings | {
        "counts": dict(zip(columns, settings["values"], strict=True)),
        "values": None,
    }


def _adjustment(source: _Source) -> Adjustment:
    return source.adjustment if isinstance(source, ComparedSource) else NO_ADJUSTMENT


def _of_counts(source: _Source, read: Counts, rewards: Rewards | None = None) -> Evidence:
    arms = len(read.counts)
    if arms > limits.ARMS:
        raise InputError(f"{source.file}: the limit is {limits.ARMS:,} arms; filter with `where`")
    if isinstance(source, ComparedSource):
        read = adjusted(read, source)
    if rewards is None:
        rewards = Rewards.among(read.values, source.counts or ()) if read.values else BINARY
    names = read.table.columns.get(str(source.label or source.arm))
    return Evidence(
        labels=read.labels or [f"arm {arm}" for arm in range(arms)],
        trials=read.counts.sum(axis=1).round(6),
        trials_made=read.trials if read.cells else None,
        family=rewards.family,
        sums=read.counts,
        worth=source.worth(rewards, arms, read.prices),
        account=read.read,
        groups=read.groups,
        has_names=bool(read.labels),
        are_numbers=names is not None and not np.isnan(names.typed[names.codes]).any(),
    )


def _of_log(source: _Source) -> Evidence:
    by = _adjustment(source)
    log = read_log(source, source.price, by=by)
    if source.values and not (is_listed := np.isin(log.rewards, source.values)).all():
        column = source.reward or log.labels[log.arms[is_listed.argmin()]]
        is_elsewhere = source.wide & (log.arms != log.arms[is_listed.argmin()])
        log.table.require(column, is_listed | is_elsewhere, "is not one of the `values`")
    listed = sorted(set(source.values or ()))
    rewards = Rewards.among(listed) if listed else Rewards.of_sample(log.rewards, log.weights)
    if rewards.family.has_outcomes:
        read = Counts.of_events(log, rewards.family.values, by)
        return _of_counts(source, read.of_tests(source.shares), rewards)
    if any(by):
        raise refusal_of_amounts(by)
    if isinstance(source, ComparedSource):
        ask_of_pooling(source, log.table, log.arms)
    trials, worth = log.sums(), source.worth(rewards, len(log.labels))
    means = log.sums(log.rewards) / trials
    squares = log.sums((log.rewards - means[log.arms]) ** 2)
    moments = np.column_stack([trials, means, squares * (squares > 1e-25 * trials * means**2)])
    has_spread = trials.min() >= _LEAST_EVENTS and moments[:, 2].min() > 0
    is_sd_in_doubt = _check_spread(source, log, trials, has_spread)
    state = _normal_state(moments, rewards.family.noise)
    return Evidence(
        log.labels,
        trials,
        rewards.family,
        state,
        worth,
        log.read,
        None,
        moments if has_spread else None,
        is_sd_in_doubt=is_sd_in_doubt,
    )


def _check_spread(source: _Source, log: Events, trials: Floats, has_spread: bool) -> bool:
    """A Normal posterior is only as wide as the spread that an arm has shown so far. Say whether
    that is in doubt."""
    sales = log.sums(log.rewards != 0)
    sales = np.where(sales < trials, sales, _FEW_SALES)
    name, advice = shorten(log.labels[sales.argmin()]), "if each arm has a price, use --price"
    if sales.min() == 0:
        raise InputError(
            f"{source.file}: `{name}` has only rewards of 0, so the log cannot tell what it might "
            f"pay; {advice}, or else list the possible rewards with --values"
        )
    if sales.min() < _FEW_SALES:
        few = f"`{name}` has under {_FEW_SALES} rewards that are not 0 ({advice})"
    elif trials.min() < _FEW_EVENTS and not has_spread:
        few = f"`{shorten(log.labels[trials.argmin()])}` has under {_FEW_EVENTS} events"
    else:
        return False
    warnings.warn(
        f"{source.file}: {few}, too few to know its sd, so its posterior may be too narrow",
        DataWarning,
        stacklevel=1,
    )
    return True


def _normal_state(moments: Floats, noise: float) -> Floats:
    """Each arm's events, weighted by its own variance. That counts one more event at the pooled
    variance within arms, so an arm whose rewards are all alike does not seem certain."""
    trials, means, squares = moments.T
    spare = trials.sum() - len(trials)
    pooled = max(squares.sum() / spare, 1e-12 * noise**2) if spare else noise**2
    weights = noise**2 * trials / (squares + pooled)
    return np.column_stack([weights * trials, weights * trials * means])


Data: TypeAlias = str | PathLike[str] | pd.DataFrame


def table_of(data: Data) -> tuple[Path, pd.DataFrame | None]:
    """What messages call the data, and the data themselves unless they are in that file."""
    if isinstance(data, str | PathLike):
        return Path(data), None
    return Path("DataFrame"), pd.DataFrame(data)
