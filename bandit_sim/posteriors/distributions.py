"""The public Beta and Dirichlet: immutable values with conjugate updates."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bandit_sim.base.arrays import ALPHA, Floats, alpha_beta, by_outcome
from bandit_sim.base.errors import suggest
from bandit_sim.base.numerics import beta_quantile
from bandit_sim.posteriors import density_plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMED = {"uniform": 1.0, "jeffreys": 0.5, "laplace": 2.0}  # priors, by their concentration

Seed = np.random.Generator | int | None


@dataclass(frozen=True, init=False)
class Dirichlet:
    """A belief about the probabilities of several outcomes.

    >>> Dirichlet([1, 1, 1]).update([5, 0, 2]).mean.tolist()
    [0.6, 0.1, 0.3]
    """

    concentration: tuple[float, ...]

    def __init__(self, concentration: Iterable[float]) -> None:
        values = tuple(float(value) for value in concentration)
        if len(values) < 2 or not all(0 < value < np.inf for value in values):
            raise ValueError(f"expected two or more positive, finite concentrations: {values}")
        object.__setattr__(self, "concentration", values)

    @classmethod
    def named(cls, name: str, outcomes: int) -> "Dirichlet":
        """The `uniform`, `jeffreys` or `laplace` prior."""
        if name.lower() not in NAMED:
            raise ValueError(f"no prior is called `{name}`; {suggest(name, NAMED)}")
        return cls([NAMED[name.lower()]] * outcomes)

    def update(self, observed: int | ArrayLike) -> "Dirichlet":
        """The posterior after one outcome, given by its index, or after a count of each."""
        return Dirichlet(self._array + self._counts(observed))

    @property
    def mean(self) -> Floats:
        return self._array / self._array.sum()

    @property
    def mode(self) -> Floats:
        """The most probable point. Raises ValueError unless there is exactly one."""
        excess = self._array - 1
        if excess.min() >= 0 and excess.sum() > 0:
            return excess / excess.sum()
        if len(excess) == 2 and excess.min() < 0 <= excess.max():  # unbounded at one end only
            return (excess >= 0).astype(float)
        raise ValueError(f"concentrations {self.concentration} have no single mode")

    @property
    def variance(self) -> Floats:
        """The variance of each outcome's probability."""
        total = self._array.sum()
        return self.mean * (self._others / total) / (total + 1)

    @property
    def marginals(self) -> list["Beta"]:
        """The belief about each outcome's probability."""
        return list(map(Beta, self.concentration, self._others.tolist()))

    def cdf(self, probability: ArrayLike) -> Floats:
        """For each outcome, the probability that its probability is at most this."""
        return special.betainc(self._array, self._others, np.clip(probability, 0, 1)[..., None])

    def plot(self, ax: "Axes | None" = None, labels: Iterable[str] = ()) -> "Axes":
        """Draw each outcome's marginal density."""
        return density_plots.marginals(ax, self, list(labels))

    def plot_simplex(self, ax: "Axes | None" = None, labels: Iterable[str] = ()) -> "Axes":
        """For three outcomes: draw the density over the triangle of their probabilities."""
        if len(self.concentration) != 3:
            raise ValueError("a simplex can be drawn for three outcomes only; use `plot`")
        return density_plots.simplex(ax, self, list(labels))

    def density(self, point: ArrayLike) -> Any:
        """The density at a point, or at each along the last axis; 0 off the simplex."""
        x, a = np.asarray(point, float), self._array
        inside = (x >= 0).all(axis=-1) & np.isclose(x.sum(axis=-1), 1, rtol=1e-9)
        with np.errstate(invalid="ignore", over="ignore"):
            log = special.xlogy(a - 1, x).sum(axis=-1) - _log_normaliser(a)
            return np.where(inside, np.exp(log), 0.0)[()]

    def sample(self, size: int | None = None, rng: Seed = None) -> Floats:
        """Draws, made on the log scale so that tiny concentrations cannot give 0/0."""
        generator, a = np.random.default_rng(rng), self._array
        shape = a.shape if size is None else (size, len(a))
        logs = np.log(generator.standard_gamma(a + 1, shape)) - generator.exponential(1 / a, shape)
        return special.softmax(logs, axis=-1)

    def quantile(self, level: ArrayLike) -> Floats:
        """The quantile of each outcome's probability."""
        levels = np.asarray(level, float)
        if not ((levels >= 0) & (levels <= 1)).all():
            raise ValueError(f"a level must lie between 0 and 1, not {level!r}")
        return beta_quantile(self._array, self._others, levels[..., None])

    def interval(self, mass: float = 0.95) -> tuple[Floats, Floats]:
        """The ends of each outcome's central credible interval."""
        if not 0 <= mass <= 1:
            raise ValueError(f"the mass must lie between 0 and 1, not {mass}")
        return self.quantile((1 - mass) / 2), self.quantile((1 + mass) / 2)

    def predictive(self, observed: int | ArrayLike) -> float:
        """The probability that the next trials give this outcome, or these counts in any order."""
        return float(np.exp(self.log_marginal_likelihood(observed)))

    def log_marginal_likelihood(self, observed: int | ArrayLike) -> float:
        """The Dirichlet-multinomial log probability of the counts, in any order."""
        counts = self._counts(observed)
        together = log_ways(self._array.sum(), counts.sum())
        return float(log_ways(self._array, counts).sum() - together)

    def _notation(self) -> str:
        return f"Dirichlet({', '.join(f'{one:.4g}' for one in self.concentration)})"

    def _repr_html_(self) -> str:
        return density_plots.as_html(self)

    @property
    def _array(self) -> Floats:
        return np.array(self.concentration)

    @property
    def _others(self) -> Floats:
        return np.array([np.delete(self._array, i).sum() for i in range(len(self._array))])

    def _counts(self, observed: int | ArrayLike) -> Floats:
        counts, outcomes = np.asarray(observed, float), np.arange(len(self.concentration))
        if counts.ndim == 0 and counts in outcomes:
            return (outcomes == counts).astype(float)
        if counts.shape != outcomes.shape or not ((counts >= 0) & np.isfinite(counts)).all():
            raise ValueError(
                f"expected an outcome from 0 to {outcomes[-1]}, "
                f"or {len(outcomes)} counts of 0 or more, not {observed!r}"
            )
        return counts


@dataclass(frozen=True)
class Beta:
    """A belief about a success rate; `alpha` counts successes. It is a two-outcome Dirichlet.

    >>> belief = Beta(1, 1).update(successes=7, failures=3)
    >>> belief, belief.mode
    (Beta(alpha=8.0, beta=4.0), 0.7)
    """

    alpha: float
    beta: float

    def __post_init__(self) -> None:
        if not (0 < self.alpha < np.inf and 0 < self.beta < np.inf):
            raise ValueError(f"alpha and beta must be positive and finite: {self}")

    @classmethod
    def named(cls, name: str) -> "Beta":
        """The `uniform`, `jeffreys` or `laplace` prior."""
        return cls(*Dirichlet.named(name, 2).concentration)

    def update(
        self, outcome: int | None = None, *, successes: float = 0, failures: float = 0
    ) -> "Beta":
        """The posterior after one outcome, 0 or 1, or after counts of each."""
        if outcome is not None and np.ndim(outcome):
            raise ValueError(
                "an outcome is one 0 or 1, and not a list; name the counts, as in "
                "update(successes=7, failures=3)"
            )
        posterior = self._dirichlet.update(by_outcome(successes, failures))
        if outcome is not None:
            posterior = posterior.update(outcome)
        return Beta(*map(float, alpha_beta(posterior.concentration)))

    @property
    def mean(self) -> float:
        return float(self._dirichlet.mean[ALPHA])

    @property
    def mode(self) -> float:
        """The most probable rate. Raises ValueError unless there is exactly one."""
        return float(self._dirichlet.mode[ALPHA])

    @property
    def variance(self) -> float:
        return float(self._dirichlet.variance[ALPHA])

    def cdf(self, rate: ArrayLike) -> Any:
        return self._dirichlet.cdf(rate)[..., ALPHA][()]

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the density. Other arguments go to Matplotlib's `plot`."""
        return density_plots.beta(ax, self, style)

    def density(self, rate: ArrayLike) -> Any:
        x = np.asarray(rate, float)
        return self._dirichlet.density(by_outcome(x, 1 - x))

    def sample(self, size: int | None = None, rng: Seed = None) -> Any:
        return self._dirichlet.sample(size, rng)[..., ALPHA][()]

    def quantile(self, level: ArrayLike) -> Any:
        return self._dirichlet.quantile(level)[..., ALPHA][()]

    def interval(self, mass: float = 0.95) -> tuple[float, float]:
        """The ends of the central credible interval."""
        low, high = self._dirichlet.interval(mass)
        return float(low[ALPHA]), float(high[ALPHA])

    def predictive(self, successes: float = 1, failures: float = 0) -> float:
        """The probability that the next trials give these counts, in any order."""
        return self._dirichlet.predictive(by_outcome(successes, failures))

    def log_marginal_likelihood(self, successes: float, failures: float) -> float:
        """The beta-binomial log probability of the counts, in any order."""
        return self._dirichlet.log_marginal_likelihood(by_outcome(successes, failures))

    def _notation(self) -> str:
        return f"Beta({self.alpha:.4g}, {self.beta:.4g})"

    def _repr_html_(self) -> str:
        return density_plots.as_html(self)

    @property
    def _dirichlet(self) -> Dirichlet:
        return Dirichlet(by_outcome(self.alpha, self.beta))


def log_ways(concentration: Any, count: Any) -> Any:
    """log(Γ(concentration + count) / (Γ(concentration) count!)), free of cancellation."""
    return -special.betaln(concentration, count + 1) - np.log(concentration + count)


def log_evidence(concentration: Floats, counts: Floats) -> Floats:
    """Give the log of the probability of some counts under a Dirichlet. Outcomes are the last
    axis."""
    together = log_ways(concentration.sum(axis=-1), counts.sum(axis=-1))
    return log_ways(concentration, counts).sum(axis=-1) - together


def _log_normaliser(concentration: Floats) -> float:
    return special.betaln(np.cumsum(concentration)[:-1], concentration[1:]).sum()
