"""The forms in which a config gives a prior.

A prior is plain data until it meets a family. Then `parameters` gives its concentrations, in the
order of the family's values, or a Normal's mean and sd.
"""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    WithJsonSchema,
)
from scipy import special

from bandit_sim.base import limits
from bandit_sim.base.abilities import Ability, refuse_clashes
from bandit_sim.base.arrays import Floats, alpha_beta
from bandit_sim.base.digest import digest
from bandit_sim.base.document import keyword
from bandit_sim.base.errors import DataWarning, shorten, suggest
from bandit_sim.base.features import MIXTURE
from bandit_sim.base.numbers import real
from bandit_sim.base.settings import (
    ByArm,
    Choice,
    Count,
    Fraction,
    Listed,
    NonNegative,
    Pair,
    Positive,
    Real,
    Settings,
    listed,
    mistake,
    under,
)
from bandit_sim.posteriors.distributions import NAMED, Beta, Dirichlet
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.student import EXPONENTS
from bandit_sim.posteriors.mixture_model import MixtureModel, OracleModel, Shared
from bandit_sim.posteriors.mixtures import Mixture
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.priors.fitting import fit_counts
from bandit_sim.posteriors.priors.two_levels import fit_levels
from bandit_sim.tables.counts import Counts, read_counts
from bandit_sim.tables.sources import CountSource

# As an agent's prior: the one that the arms are drawn from, and the very component that was drawn.
ENVIRONMENT, ORACLE = "environment", "oracle"
_PRINTED = re.compile(r"(beta|normal) ?\(([^,]+),([^,]+)\)", re.IGNORECASE)

Concentration = Annotated[
    float, Field(ge=1 / limits.MAGNITUDE, le=limits.COUNT), BeforeValidator(real)
]


class Form(Settings):
    def parameters(self, family: Family) -> Floats:
        raise NotImplementedError


class AlphaBeta(Form):
    alpha: Concentration
    beta: Concentration

    def parameters(self, family: Family) -> Floats:
        return family.from_beta(self.alpha, self.beta)


class MeanStrength(Form):
    mean: Fraction
    strength: Concentration

    def parameters(self, family: Family) -> Floats:
        alpha = self.mean * self.strength
        return family.from_beta(alpha, self.strength - alpha)


class Interval(Form):
    interval: Pair[Fraction]
    mass: Fraction = 0.9

    def check(self) -> None:
        if self.interval[0] >= self.interval[1]:
            raise mistake("the first end must be below the second", "interval")

    def parameters(self, family: Family) -> Floats:
        from scipy.optimize import brentq

        (low, high), tail = self.interval, (1 - self.mass) / 2

        def beta_for(alpha: float) -> float:  # that puts the right mass below the lower end
            return np.exp(brentq(lambda b: special.betainc(alpha, np.exp(b), low) - tail, -60, 90))

        def excess(log_alpha: float) -> float:
            return special.betaincc(alpha := np.exp(log_alpha), beta_for(alpha), high) - tail

        with suppress(ValueError, RuntimeError):
            beta = beta_for(alpha := np.exp(brentq(excess, -20, 25)))
            tails = special.betainc(alpha, beta, low), special.betaincc(alpha, beta, high)
            if np.allclose(tails, tail, rtol=1e-4, atol=0):
                return family.from_beta(alpha, beta)
        raise mistake("no usable Beta has this interval; widen it", "interval")


class Concentrations(Form):
    concentration: Annotated[Listed[Concentration], BeforeValidator(listed)]

    def parameters(self, family: Family) -> Floats:
        return family.from_concentrations(self.concentration)


class MeanSd(Form):
    mean: Real
    sd: Positive

    def parameters(self, family: Family) -> Floats:
        return family.from_mean_and_sd(self.mean, self.sd)


class FitSource(CountSource):
    levels: Annotated[Count, Field(le=2)] | None = None
    """With `group`, the fit has two: how tests differ, and how alike a test's arms are. 1 fits
    all the arms as one."""

    ranks_outcomes: ClassVar[bool] = False

    @property
    def has_two_levels(self) -> bool:
        return self.group is not None and self.levels != 1

    def check(self) -> None:
        super().check()
        if self.levels == 2 and not self.group:
            raise mistake("two levels need a `group`", "levels")
        if self.has_two_levels and self.counts:
            raise mistake("two levels are fitted to successes and trials; set `levels: 1`", "group")


class Fitted(Form):
    fit: FitSource

    _found: Any = None
    _read: str = ""
    _data: str = ""  # a digest of what was read

    def _counts(self) -> Counts:
        counts = read_counts(self.fit)
        self._read, self._data = counts.read, digest(counts.counts, counts.values, counts.groups)
        return counts

    @property
    def two_levels(self) -> "Mixed":
        if self._found is None:
            with under("fit"):
                read = self._counts()
                assert read.groups is not None
                fit = fit_levels(read.counts, read.groups, str(self.fit.file))
            self._found = TypeAdapter(Prior).validate_python(fit.mixture)
        return self._found

    def parameters(self, family: Family) -> Floats:
        if self.fit.has_two_levels:
            return self.two_levels.parameters(family)
        if self._found is None:
            with under("fit"):
                counts, values, *_ = self._counts()
                self._found = values, *_fit(counts.tobytes(), counts.shape[1], str(self.fit.file))
        values, concentration, caution = self._found
        if caution:
            warnings.warn(f"{self.fit.file}: {caution}", DataWarning, stacklevel=1)
        if values is None:
            return family.from_beta(*alpha_beta(concentration))
        if Ability.BETA in family.abilities:
            raise mistake("a Beta is fitted to `successes` and `trials`", "fit", "counts")
        names, own_names = [*map(keyword, self.fit.counts or ())], [*map(keyword, family.columns)]
        if names and set(names) == set(own_names):
            concentration = [concentration[names.index(name)] for name in own_names]
        elif self.fit.has_own_values and sorted(values) == sorted(family.values):
            concentration = [concentration[values.index(value)] for value in family.values]
        return family.from_concentrations(concentration)


@lru_cache(maxsize=8)
def _fit(counts: bytes, outcomes: int, name: str) -> tuple[list[float], str | None]:
    fit = fit_counts(np.frombuffer(counts).reshape(-1, outcomes), name)
    return fit.concentration.tolist(), fit.caution


def _parse(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, Beta | Dirichlet):
        value = (
            asdict(value) if isinstance(value, Beta) else {"concentration": [*value.concentration]}
        )
    if isinstance(value, Mixture):
        value = {
            "mixture": [*value.components],
            "weights": [*value.weights],
            "shared": value.shared,
        }
    if isinstance(value, str) and (printed := _PRINTED.fullmatch(value.strip())):
        names = ("alpha", "beta") if printed[1].lower() == "beta" else ("mean", "sd")
        value = dict(zip(names, printed.groups()[1:], strict=True))
    if isinstance(value, str):
        if keyword(value) not in (*NAMED, *EXPONENTS, ENVIRONMENT, ORACLE):
            advice = suggest(value, [*NAMED, ENVIRONMENT, ORACLE, "[alpha, beta]"])
            if value.count("(") > value.count(")"):
                advice = "within braces or brackets, put it in quotes"
            elif value[:1].isdecimal() and "," in value:
                advice = "put a Beta's two numbers in brackets, as in [1, 100]"
            raise mistake(f"unknown prior `{shorten(value)}`; {advice}")
        return keyword(value)
    if isinstance(value, list) and len(value) >= 2:
        return _LISTED.validate_python(value)
    if not isinstance(value, Mapping):
        raise mistake(f"expected a prior such as uniform or [1, 100], but found `{shorten(value)}`")
    keys = {keyword(key) for key in value}
    matches = [form for form in FORMS if keys & form.model_fields.keys()]
    if not matches:
        words = [name for form in FORMS for name in form.model_fields]
        raise mistake(f"unknown form of prior; {suggest(next(iter(keys), ''), words)}")
    form = max(matches, key=lambda form: len(keys & form.model_fields.keys()))
    return form.model_validate(value, context=info.context)


def _as_data(prior: Any) -> Any:
    return prior.as_data() if isinstance(prior, Form) else prior


Prior = Annotated[
    Any,
    PlainValidator(_parse),
    PlainSerializer(_as_data),
    WithJsonSchema({"title": "Prior"}),
]


class PerArm(Form):
    per_arm: ByArm[Prior]

    def check(self) -> None:
        for arm, one in enumerate(self.per_arm):
            if isinstance(one, Mixed) and one.shared != "none":
                problem = "one arm's mixture is not shared; remove this, or make it the whole prior"
                raise mistake(problem, "per_arm", arm, "shared")

    def check_arms(self, arms: int) -> None:
        if len(self.per_arm) != arms:
            raise mistake(
                f"has {len(self.per_arm)} priors for {arms} arms; give one each", "per_arm"
            )


class Mixed(Form):
    mixture: Annotated[list[Prior], Field(min_length=1, max_length=limits.COMPONENTS)]
    weights: Listed[NonNegative] | None = None
    shared: Choice[Shared] = "none"

    def check(self) -> None:
        if self.weights is not None and len(self.weights) != len(self.mixture):
            raise mistake(f"give one for each of the {len(self.mixture)} components", "weights")
        if self.weights and abs(sum(self.weights) - 1) > 0.01:
            raise mistake(f"these sum to {sum(self.weights):g}; make that 1", "weights")

    def parameters(self, family: Family) -> Floats:
        raise mistake("a mixture cannot hold another; list all the components in one")

    @property
    def shares(self) -> Floats:
        weights = np.array(self.weights or [1.0] * len(self.mixture))
        return weights / weights.sum()

    def components(self, family: Family, arms: int) -> list[Floats]:
        """Give the parameters of each."""
        refuse_clashes([MIXTURE, family.feature()])
        if arms * len(self.mixture) * len(family.values) > 10 * limits.ARMS:
            raise mistake(f"arms times components times values may be {10 * limits.ARMS:,} at most")
        found = []
        for place, one in enumerate(self.mixture):
            with under("mixture", place):
                found.append(parameters(one, family, arms))
        return found


class _MixedByArm(Mixed):
    """A `per_arm` that holds mixtures. An arm with fewer components than the others is given copies
    of its first, with no weight."""

    @classmethod
    def of(cls, prior: PerArm) -> "_MixedByArm":
        own = [_parts(one) for one in prior.per_arm]
        most = max(len(parts) for parts, _ in own)
        by_place = zip(
            *([*parts, *parts[:1] * (most - len(parts))] for parts, _ in own), strict=True
        )
        mixed = cls.model_construct(
            mixture=[PerArm.model_construct(per_arm=one) for one in by_place]
        )
        mixed._shares = np.array([np.pad(shares, (0, most - len(shares))) for _, shares in own])
        mixed._given = prior
        return mixed

    _shares: Any = None
    _given: Any = None

    @property
    def shares(self) -> Floats:
        """By arm and component."""
        return self._shares

    def components(self, family: Family, arms: int) -> list[Floats]:
        self._given.check_arms(arms)
        for arm, one in enumerate(self._given.per_arm):  # so that a mistake is shown in its place
            with under("per_arm", arm):
                own = _own_mixture(one)
                own.components(family, 1) if own else _row(one, family)
        return super().components(family, arms)


def _parts(prior: Any) -> tuple[list[Any], Floats]:
    mixed = _own_mixture(prior)
    return (mixed.mixture, mixed.shares) if mixed else ([prior], np.ones(1))


class _Revealed(Mixed):
    """An environment's mixture, for an agent that is told each arm's component."""


FORMS = (AlphaBeta, MeanStrength, Interval, Concentrations, MeanSd, Fitted, PerArm, Mixed)
_LISTED = TypeAdapter(Listed[Concentration])


def as_mixture(prior: Any) -> Mixed | None:
    if isinstance(prior, PerArm) and any(map(_own_mixture, prior.per_arm)):
        return _MixedByArm.of(prior)
    return _own_mixture(prior)


def _own_mixture(prior: Any) -> Mixed | None:
    if isinstance(prior, Fitted) and prior.fit.has_two_levels:
        return prior.two_levels
    return prior if isinstance(prior, Mixed) else None


def tables_read(prior: Any) -> list[str]:
    """Say what was read from each table that a prior has been fitted to."""
    if isinstance(prior, PerArm | Mixed):
        parts = prior.per_arm if isinstance(prior, PerArm) else prior.mixture
        return [line for part in parts for line in tables_read(part)]
    return [prior._read] if isinstance(prior, Fitted) and prior._read else []


def as_oracle(prior: Any) -> Any:
    """Give the prior of an agent that knows all that arms of this prior are drawn from."""
    mixed = as_mixture(prior)
    return (
        _Revealed.model_construct(mixture=mixed.mixture, weights=mixed.weights) if mixed else prior
    )


def model_of(prior: Any, family: Family, arms: int) -> Model:
    if mixed := as_mixture(prior):
        components = [Model.create(family, one) for one in mixed.components(family, arms)]
        kind = OracleModel if isinstance(mixed, _Revealed) else MixtureModel
        return kind.of(components, mixed.shares, mixed.shared)
    return Model.create(family, parameters(prior, family, arms))


def parameters(prior: Any, family: Family, arms: int) -> Floats:
    """A prior's parameters: one row for all arms, or a row for each."""
    if not isinstance(prior, PerArm):
        return _row(prior, family)[None]
    prior.check_arms(arms)
    rows = []
    for arm, one in enumerate(prior.per_arm):
        with under("per_arm", arm):
            rows.append(_row(one, family))
    return np.array(rows)


def without_files(prior: Any, family: Family) -> Any:
    """The prior as a config would give it, with each fit replaced by what it found."""
    if isinstance(prior, PerArm):
        return {"per_arm": [without_files(one, family) for one in prior.per_arm]}
    if isinstance(prior, Mixed):
        return prior.as_data() | {"mixture": [without_files(one, family) for one in prior.mixture]}
    if not isinstance(prior, Fitted):
        return _as_data(prior)
    if prior.fit.has_two_levels:
        return prior.two_levels.as_data()
    found = prior.parameters(family)
    if Ability.BETA in family.abilities:
        return [*alpha_beta(found)]
    return {"concentration": found.tolist()}


def identity_of(prior: Any, family: Family) -> Any:
    """Give what stands for a prior in a job's key, once its parameters have been found. Spellings
    of one prior are alike. Where a solver finds the parameters, its input counts instead, since
    its last digits differ between machines."""
    if isinstance(prior, PerArm):
        return [identity_of(one, family) for one in prior.per_arm]
    if isinstance(prior, Mixed):
        return [[identity_of(one, family) for one in prior.mixture], prior.shares, prior.shared]
    if isinstance(prior, Fitted):
        fit = prior.fit
        return [prior._data, fit.has_two_levels, fit.counts, fit.has_own_values, family.columns]
    if isinstance(prior, Interval):
        return prior.as_data()
    if prior in (None, ENVIRONMENT, ORACLE) or (isinstance(prior, str) and not family.has_outcomes):
        return prior
    return _row(prior, family)


def _row(prior: Any, family: Family) -> Floats:
    if isinstance(prior, PerArm):
        raise mistake("`per_arm` cannot hold another `per_arm`")
    if prior in (ENVIRONMENT, ORACLE):
        raise mistake(
            f"only an agent's whole prior can be `{prior}`, and only if the environment has one"
        )
    if isinstance(prior, Form):
        return prior.parameters(family)
    if isinstance(prior, list):
        return family.from_beta(*prior) if len(prior) == 2 else family.from_concentrations(prior)
    return family.from_name(prior)
