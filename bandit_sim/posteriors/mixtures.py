"""The public Mixture. It has the methods of its components, with the same arguments."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bandit_sim.base.arrays import ALPHA, Floats, by_outcome
from bandit_sim.base.numerics import bisect
from bandit_sim.posteriors import density_plots
from bandit_sim.posteriors.distributions import Beta, Dirichlet, Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 3  # components


@dataclass(frozen=True)
class Mixture:
    """One of these beliefs holds, with these probabilities. It may be given as a prior.

    Its components are all Betas, or all Dirichlets of one size.

    >>> coin = Mixture([Beta(9, 1), Beta(1, 9)], [0.5, 0.5]).update(successes=1)
    >>> [round(weight, 9) for weight in coin.weights]
    [0.9, 0.1]
    """

    components: tuple[Beta | Dirichlet, ...]
    weights: tuple[float, ...]
    shared: str = "none"

    def update(self, *observed: Any, **counts: Any) -> "Mixture":
        """The posterior. Each weight is multiplied by the probability that its component gave."""
        components = tuple(one.update(*observed, **counts) for one in self.components)
        seen = _concentration(components[0]) - _concentration(self.components[0])
        evidence = [Dirichlet(row).log_marginal_likelihood(seen) for row in self._concentrations]
        weights = special.softmax(self._log_weights + evidence)
        return replace(self, components=components, weights=tuple(weights.tolist()))

    @property
    def mean(self) -> Any:
        return self._average(lambda one: one.mean)

    @property
    def variance(self) -> Any:
        mean = self.mean
        return self._average(lambda one: one.variance + (one.mean - mean) ** 2)

    @property
    def mode(self) -> Any:
        """The most probable point, found by climbing from many places. Raises ValueError unless
        there is exactly one."""
        is_held = np.isfinite(self._log_weights)
        point = _mode(self._concentrations[is_held], self._log_weights[is_held])
        return float(point[ALPHA]) if self._is_of_betas else point

    @property
    def marginals(self) -> list["Mixture"]:
        """For Dirichlets: the belief about each outcome's probability."""
        by_component = (Dirichlet(row).marginals for row in self._concentrations)
        return [replace(self, components=own) for own in zip(*by_component, strict=True)]

    def density(self, point: ArrayLike) -> Any:
        return self._average(lambda one: one.density(point))

    def cdf(self, probability: ArrayLike) -> Any:
        return self._average(lambda one: one.cdf(probability))

    def quantile(self, level: ArrayLike) -> Any:
        if not self._is_of_betas:
            return np.stack([one.quantile(level) for one in self.marginals], axis=-1)
        own = np.array([one.quantile(level) for one in self.components])
        return bisect(self.cdf, level, own.min(axis=0), own.max(axis=0))

    def interval(self, mass: float = 0.95) -> tuple[Any, Any]:
        """The ends of the central credible interval."""
        if not 0 <= mass <= 1:
            raise ValueError(f"the mass must lie between 0 and 1, not {mass}")
        return self.quantile((1 - mass) / 2), self.quantile((1 + mass) / 2)

    def sample(self, size: int | None = None, rng: Seed = None) -> Any:
        generator, count = np.random.default_rng(rng), 1 if size is None else size
        sizes = generator.multinomial(count, np.exp(self._log_weights))
        draws = [one.sample(n, generator) for one, n in zip(self.components, sizes, strict=True)]
        shuffled = generator.permutation(np.concatenate(draws))
        return shuffled[0] if size is None else shuffled

    def predictive(self, *observed: Any, **counts: float) -> float:
        """The probability that the next trials give these counts, in any order."""
        return float(self._average(lambda one: one.predictive(*observed, **counts)))

    def log_marginal_likelihood(self, *observed: Any, **counts: float) -> float:
        """The log of `marginal_likelihood`."""
        logs = [one.log_marginal_likelihood(*observed, **counts) for one in self.components]
        return float(special.logsumexp(self._log_weights + logs))

    def plot(self, ax: "Axes | None" = None, labels: Iterable[str] = (), **style: Any) -> "Axes":
        """Draw the density, or for Dirichlets each outcome's, which `labels` names."""
        if self._is_of_betas:
            return density_plots.beta(ax, self, style)
        return density_plots.marginals(ax, self, list(labels))

    def _notation(self) -> str:
        if len(self.components) > _MOST_NAMED:
            return f"A mixture of {len(self.components)}"
        terms = zip(np.exp(self._log_weights), self.components, strict=True)
        return " + ".join(f"{weight:.3g} {one._notation()}" for weight, one in terms)

    def _repr_html_(self) -> str:
        return density_plots.as_html(self)

    def _average(self, value: Callable[[Any], Any]) -> Any:
        pairs = zip(np.exp(self._log_weights), self.components, strict=True)
        return sum(weight * value(one) for weight, one in pairs if weight)

    @property
    def _is_of_betas(self) -> bool:
        return isinstance(self.components[0], Beta)

    @property
    def _concentrations(self) -> Floats:
        return np.array([*map(_concentration, self.components)])

    @property
    def _log_weights(self) -> Floats:
        weights = np.asarray(self.weights, float)
        if len(weights) != len(self.components) or not (weights >= 0).all() or not weights.any():
            raise ValueError(f"expected a weight of 0 or more for each component: {self.weights}")
        with np.errstate(divide="ignore"):
            return np.log(weights / weights.sum())


def _concentration(belief: Beta | Dirichlet) -> Floats:
    is_beta = isinstance(belief, Beta)
    return np.array(by_outcome(belief.alpha, belief.beta) if is_beta else belief.concentration)  # type: ignore[union-attr]


def _mode(concentrations: Floats, log_weights: Floats) -> Floats:
    """Each step moves to the mode of the components, weighted by their density at the last point.
    That is an EM step, so it never goes down."""
    excess = concentrations - 1
    if (is_unbounded := (excess < 0).any(axis=0)).any() or not excess.any():
        if is_unbounded.size == 2 and is_unbounded.sum() == 1:
            return (~is_unbounded).astype(float)
        raise ValueError("this mixture has no single mode")
    sloping = excess[excess.any(axis=1)]
    peaks = sloping / sloping.sum(axis=1, keepdims=True)
    points = np.vstack([peaks, (peaks + np.roll(peaks, 1, axis=0)) / 2, peaks.mean(axis=0)])
    scales = log_weights + special.gammaln(concentrations.sum(axis=1))
    scales -= special.gammaln(concentrations).sum(axis=1)
    for _ in range(10_000):
        logs = scales + special.xlogy(excess, points[:, None].clip(1e-300)).sum(axis=-1)
        pulls = special.softmax(np.where(excess.any(axis=1), logs, -np.inf), axis=1) @ excess
        points, before = pulls / pulls.sum(axis=1, keepdims=True), points
        if np.abs(points - before).max() < 1e-13:
            break
    if np.abs(points - before).max() > 1e-7:
        raise ValueError("this mixture is too flat at its top to find a mode")
    heights = special.logsumexp(logs, axis=1)
    if np.ptp(points[heights > heights.max() - 1e-9], axis=0).max() > 1e-3:
        raise ValueError("this mixture has no single mode")
    return points[heights.argmax()]
