"""Posteriors, always worked out afresh from the prior and the list of rewards that have arrived.

All is in the user's own terms. A *merit* is an arm's worth, signed so that more is better.
"""

from functools import cached_property

import numpy as np
from scipy import special, stats

from tests.audit.reference.world import cvar

NAMED = {"uniform": 1.0, "jeffreys": 0.5, "laplace": 2.0}
FLAT = 1e50


def start(world, agent, arms):
    """The beliefs before any reward."""
    natural = "normal" if world.kind == "gaussian" or world.has_amounts else "dirichlet"
    kind = {"normal": Normal, "student": Student}.get(agent.get("posterior", natural), Dirichlet)
    is_thompson = agent["type"] == "thompson"  # the `discount` of `gittins` is of later rewards
    return kind(world, agent if is_thompson else agent | {"discount": 1.0}, arms)


def retired(seen, arm, number):
    """Give an arm's rewards to a number that is no arm's."""
    return [(number if own == arm else own, *rest) for own, *rest in seen]


def _by_arm(prior, arms):
    return prior["per_arm"] if isinstance(prior, dict) and "per_arm" in prior else [prior] * arms


class Beliefs:
    def __init__(self, world, agent, arms, seen=(), weights=None):
        self.world, self.agent, self.arms = world, agent, arms
        self.seen, self.earlier_weights = seen, weights  # an arm, a reward and its weight
        self.prior = agent.get("prior", "uniform")
        is_told = self.prior == "oracle" and "mixture" in world.settings["prior"]
        if self.prior in ("environment", "oracle"):
            self.prior = world.settings["prior"]
        if is_told:  # its `weights` are then those of the components that were drawn
            self.prior = self.prior | {"shared": "none"}
        self.factors = world.sign * np.array(world.prices or [1.0] * arms)

    def after(self, arm, reward):
        """All the beliefs that one more reward may lead to."""
        seen = [(*self.seen, (arm, value, 1.0)) for value in self.roundings(reward)]
        return [*map(self.having_seen, seen)]

    def having_seen(self, seen):
        return type(self)(self.world, self.agent, self.arms, tuple(seen), self.earlier_weights)

    def roundings(self, reward):
        return [reward]

    def reshaped(self, divisor):
        """What Thompson sampling draws from."""
        if divisor == 1:
            return self
        other = self.having_seen(self.seen)
        if isinstance(self, Dirichlet):
            other.concentration = self.concentration / divisor
        else:
            other.law = Law(stats.norm, self.mean(), self.law.std() * np.sqrt(divisor))
        return other

    @cached_property
    def evidence(self):
        """By reward: its value; and by reward and arm, how much it counts."""
        pulled, values, times = np.reshape(self.seen, (-1, 3)).T
        ages = np.arange(len(pulled))[::-1]
        kept = self.agent.get("discount", 1.0) ** ages * (ages < self.agent.get("window", np.inf))
        kept = kept * times
        return values, kept[:, None] * (pulled[:, None] == np.arange(self.arms))

    @cached_property
    def identity(self):
        """Beliefs that share it cannot be told apart, now or later."""
        forgets = "window" in self.agent or self.agent.get("discount", 1) < 1
        return self.seen[-self.agent.get("window", 0) :] if forgets else tuple(sorted(self.seen))

    @cached_property
    def traced(self):
        return self.columns()

    def merit(self):
        return self.factors * self.mean()

    def mode_merit(self):
        return self.merit()

    def sd_of_merit(self):
        return np.abs(self.factors) * self.law.std()

    def draws(self, count, rng):
        return self.factors * self.law.rvs((count, self.arms), rng)

    def cdf(self, means):
        return self.law.cdf(means)

    def merit_quantile(self, level):
        return self.factors * self.law.ppf(level if self.world.sign > 0 else 1 - level)

    is_sampled, weights = False, None


class Normal(Beliefs):
    first_pulls = 0

    @cached_property
    def noise(self):
        own = self.world.noise
        return np.broadcast_to((self.world.high - self.world.low) / 2 if own is None else own, 3)

    @cached_property
    def all_evidence(self):
        """With the counts of a warm start."""
        values, counts = self.evidence
        if not np.ndim(self.world.warm):
            return values, counts
        return np.append(values, self.world.values), np.vstack([counts, self.world.warm.T])

    @cached_property
    def law(self):
        values, counts = self.all_evidence
        flat = {"mean": 0, "sd": FLAT * self.noise.max()}
        priors = [flat if isinstance(one, str) else one for one in _by_arm(self.prior, self.arms)]
        means, sds = np.transpose([(one["mean"], one["sd"]) for one in priors])
        precision = sds**-2.0 + counts.sum(axis=0) / self.noise[: self.arms] ** 2
        mean = (means / sds**2 + values @ counts / self.noise[: self.arms] ** 2) / precision
        return Law(stats.norm, mean, np.sqrt(1 / precision))

    def mean(self):
        return self.law.parameters[0]

    def has_mean(self):
        return self.law.parameters[1] < 1e40

    def columns(self):
        return {"posterior_mean": self.mean(), "sd": self.law.parameters[1]}

    def expected_rise(self, levels):
        variance = self.law.parameters[1] ** 2
        move = variance / np.sqrt(variance + self.noise[: self.arms] ** 2)
        z = -np.abs(self.merit() - levels) / move
        return move * (z * special.ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))


class Student(Normal):
    @property
    def first_pulls(self):
        earlier = self.world.warm.sum(axis=1).min() if np.ndim(self.world.warm) else 0
        return max(self.least_rewards - earlier, 0)

    @property
    def least_rewards(self):
        return {"uniform": 4, "reference": 3, "jeffreys": 2}[self.prior]

    @cached_property
    def law(self):
        values, counts = self.all_evidence
        n = counts.sum(axis=0)
        mean = values @ counts / np.maximum(n, 1e-300)
        squares = (counts * (values[:, None] - mean) ** 2).sum(axis=0)
        degrees, unit = n + 2 - self.least_rewards, self.noise.max()
        scale = np.maximum(np.sqrt(squares / np.maximum(n * degrees, 1)), 1e-12 * unit)
        return Law(stats.t, np.maximum(degrees, 2), mean, np.where(degrees < 2, FLAT * unit, scale))

    def mean(self):
        return self.law.parameters[1]

    def has_mean(self):
        return self.all_evidence[1].sum(axis=0) > 0

    def columns(self):
        return dict(zip(("degrees", "posterior_mean", "scale"), self.law.parameters, strict=True))


class Law:
    """One of SciPy's distributions with its parameters. Freezing one is slow."""

    def __init__(self, family, *parameters):
        self.parameters = parameters
        self.cdf = lambda x: family.cdf(x, *parameters)
        self.ppf = lambda level: family.ppf(level, *parameters)
        self.std = lambda: family.std(*parameters)
        self.rvs = lambda size, rng: family.rvs(*parameters, size=size, random_state=rng)


class Dirichlet(Beliefs):
    """A Beta is one on two values, and a plain prior is a mixture of one component."""

    first_pulls = 0

    @cached_property
    def grid(self):
        world, points = self.world, self.agent.get("grid", 2)
        if "posterior" not in self.agent and world.values is not None:
            return world.values
        return np.linspace(world.low, world.high, points)

    def roundings(self, reward):
        if (matches := np.abs(self.grid - reward) <= 1e-11).any():
            return self.grid[matches].tolist()
        above = np.searchsorted(self.grid, reward)
        return self.grid[above - 1 : above + 1].tolist()

    @cached_property
    def mixture(self):
        is_mixture = isinstance(self.prior, dict) and "mixture" in self.prior
        if is_mixture or "mixture" not in str(self.prior):
            return self.prior if is_mixture else {"mixture": [self.prior]}
        alone = {"weights": [1, 0]}
        own = [
            one if "mixture" in one else alone | {"mixture": [one, one]}
            for one in self.prior["per_arm"]
        ]
        parts = [{"per_arm": [one["mixture"][place] for one in own]} for place in range(2)]
        return {"mixture": parts, "weights": [one["weights"] for one in own]}

    @property
    def is_shared(self):
        return self.mixture.get("shared", "none") != "none"

    @property
    def is_sampled(self):
        return self.is_shared or bool(self.world.cvar)

    @cached_property
    def before(self):
        """The prior's concentrations, by arm, component and value."""

        def row(prior):
            if isinstance(prior, str):
                return [NAMED[prior]] * len(self.grid)
            return prior[::-1] if len(prior) == 2 else prior

        parts = [[row(one) for one in _by_arm(part, self.arms)] for part in self.mixture["mixture"]]
        return np.array(parts, float).swapaxes(0, 1)

    @cached_property
    def concentration(self):
        values, counts = self.evidence
        counts = counts.T @ (values[:, None] == self.grid) + self.world.warm
        return self.before + counts[:, None]

    @cached_property
    def weights(self):
        """By arm and component."""

        def log_beta(concentration):
            return special.gammaln(concentration).sum(-1) - special.gammaln(concentration.sum(-1))

        evidence = log_beta(self.concentration) - log_beta(self.before)
        if self.earlier_weights is not None and np.ndim(self.world.warm):  # they hold its evidence
            evidence = log_beta(self.concentration) - log_beta(
                self.before + self.world.warm[:, None]
            )
        if self.is_shared:
            evidence[:] = evidence.sum(axis=0)
            pulled, values, times = np.reshape(self.seen, (-1, 3)).T
            for gone in set(pulled[pulled >= self.arms]):  # what they taught of the world stays
                before = self.before[int(gone) % self.arms]
                counts = (times * (pulled == gone)) @ (values[:, None] == self.grid)
                evidence += log_beta(before + counts) - log_beta(before)
        earlier = self.earlier_weights
        earlier = self.mixture.get("weights", 1.0) if earlier is None else earlier
        return special.softmax(special.xlogy(1, earlier) + evidence, axis=1)

    @cached_property
    def shares(self):
        return self.concentration / self.concentration.sum(axis=-1, keepdims=True)

    def _merit_of(self, shares):
        if self.world.cvar:
            return cvar(shares, self.world.sign * self.grid, self.world.cvar)
        return self.factors * (shares @ self.grid)

    def mean(self):
        return (self.weights * (self.shares @ self.grid)).sum(axis=1)

    def has_mean(self):
        return np.ones(self.arms, bool)

    def merit(self):
        return self._merit_of((self.weights[..., None] * self.shares).sum(axis=1))

    def mode_merit(self):
        likeliest = self.concentration[np.arange(self.arms), self.weights.argmax(axis=1)]
        excess = np.maximum(likeliest - 1, 0)
        excess = np.where(excess.any(axis=1, keepdims=True), excess, likeliest)
        return self._merit_of(excess / excess.sum(axis=1, keepdims=True))

    @cached_property
    def moments(self):
        """Of each component's mean reward, as a share of the way up the grid."""
        unit = (self.grid - self.grid[0]) / np.ptp(self.grid)
        mean = self.shares @ unit
        return mean, (self.shares @ unit**2 - mean**2) / (self.concentration.sum(axis=-1) + 1)

    def sd_of_merit(self):
        means, variances = self.moments
        square = (self.weights * (variances + means**2)).sum(axis=1)
        variance = square - (self.weights * means).sum(axis=1) ** 2
        return np.abs(self.factors) * np.ptp(self.grid) * np.sqrt(variance)

    def cdf(self, means):
        if len(self.grid) == 2:
            unit = np.clip((means - self.grid[0]) / np.ptp(self.grid), 0, 1)
            own = special.betainc(*self.concentration.T[::-1], unit).T
        else:
            own = by_imhof(
                self.concentration, (self.grid - means[:, None, None]) / np.ptp(self.grid)
            )
        return (self.weights * own).sum(axis=1)

    def merit_quantile(self, level):
        level = level if self.world.sign > 0 else 1 - level
        low, high = np.full(self.arms, self.grid[0]), np.full(self.arms, self.grid[-1])
        while (high - low).max() > 1e-9:
            is_below = self.cdf(middle := (low + high) / 2) < level
            low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
        return self.factors * low

    def draws(self, count, rng):
        levels = rng.random((count, 1 if self.is_shared else self.arms, 1))
        picked = np.arange(self.arms), (levels > self.weights.cumsum(axis=1)[:, :-1]).sum(axis=-1)
        gammas = rng.gamma(self.concentration[picked])
        return self._merit_of(gammas / gammas.sum(axis=-1, keepdims=True))

    def expected_rise(self, levels):
        own = self.concentration[:, 0]
        after = (own @ self.grid)[:, None] + self.grid
        after = self.factors[:, None] * after / (own.sum(axis=1, keepdims=True) + 1)
        best = (self.shares[:, 0] * np.maximum(after, levels[:, None])).sum(axis=1)
        return best - np.maximum(self.merit(), levels)

    def wins_and_losses(self):
        """A plain Beta's parameters, with the better outcome first."""
        return self.concentration[:, 0, :: -self.world.sign]

    def columns(self):
        own = self.concentration[:, 0].T
        if len(self.mixture["mixture"]) > 1:
            named = {f"weight_of_{at}": weights for at, weights in enumerate(self.weights.T)}
        elif len(self.grid) == 2:
            named = {"alpha": own[1], "beta": own[0]}
        else:
            named = {f"concentration_of_{value:g}": own[at] for at, value in enumerate(self.grid)}
        return named | {"posterior_mean": self.mean()}


def by_imhof(concentrations, offsets):
    """The probability that the sum of offset times Gamma is negative, by Imhof's (1961) integral
    along the real line."""
    angles = np.exp(np.arange(-22, 16, 0.04))[:, None, None, None] * offsets
    phase = (concentrations * np.arctan(angles)).sum(axis=-1)
    size = np.exp(-(concentrations * np.log1p(angles**2)).sum(axis=-1) / 2)
    return 0.5 - 0.04 / np.pi * (size * np.sin(phase)).sum(axis=0)
