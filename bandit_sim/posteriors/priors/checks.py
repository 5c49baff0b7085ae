"""What a prior is worth, and how well it foretold the counts.

A mixture's strength is the expected ratio of its information to one trial's, on the logit scale
(Neuenschwander, Weber, Schmidli and O'Hagan, 2020). The p-value is Box's (1980): the probability,
under the prior, of counts that are no likelier than those seen.
"""

import math
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats
from bandit_sim.base.numerics import beta_quantile
from bandit_sim.posteriors.distributions import log_evidence
from bandit_sim.posteriors.mixture_model import components_of, shares_a_component, weights_of
from bandit_sim.posteriors.models import Model

CONFLICT_LEVEL = 0.05  # over all the arms
_POINTS = 2**14  # of the integral for a mixture's strength
_TERMS = 20_000_000  # counts times components times outcomes, for all the p-values of a table
_FEWEST, _MOST = 500, 200_000  # counts that one p-value weighs
_TIE = 1e-7  # between the logs of two probabilities


class ArmPrior(NamedTuple):
    """One arm's mixture of Dirichlets. A plain prior has one component."""

    concentrations: Floats  # by component and outcome
    weights: Floats

    @classmethod
    def all_of(cls, model: Model) -> list["ArmPrior"]:
        """Give one for each row of the prior."""
        pairs = zip(components_of(model), weights_of(model), strict=True)
        return [cls(parts[weights > 0], weights[weights > 0]) for parts, weights in pairs]

    @property
    def strength(self) -> float:
        """In trials. It is NaN for a mixture whose expected information is infinite."""
        if len(self.weights) == 1:
            return float(self.concentrations.sum())
        return _mixture_strength(self.concentrations.tobytes(), self.weights.tobytes())

    def log_evidence(self, counts: Floats) -> Floats:
        by_component = log_evidence(self.concentrations, counts[..., None, :])
        return np.logaddexp.reduce(by_component + np.log(self.weights), axis=-1)

    def p_value(self, counts: Floats, most: int, seed: int) -> float:
        """It is exact if there are at most so many ways to share the trials among the outcomes."""
        if (self.concentrations == 1).all():  # every way is as likely
            return 1.0
        trials, outcomes = int(counts.sum()), len(counts)
        seen, ways = (
            float(self.log_evidence(counts)) + _TIE,
            math.comb(trials + outcomes - 1, trials),
        )
        if ways <= most:
            logs = self.log_evidence(_all_counts(trials, outcomes))
            return min(float(np.exp(logs[logs <= seen]).sum()), 1.0)
        if outcomes == 2:
            return min(self._interpolated(counts, seen, most), 1.0)
        rng = np.random.default_rng(seed)
        picked = zip(self.concentrations, rng.multinomial(most, self.weights), strict=True)
        drawn = rng.multinomial(trials, np.vstack([rng.dirichlet(*pair) for pair in picked]))
        share = (1 + (self.log_evidence(drawn.astype(float)) <= seen).sum()) / (1 + most)
        return min(float(share), math.exp(min(seen + math.log(ways), 0)))

    def _interpolated(self, counts: Floats, seen: float, most: int) -> float:
        """Sum over the counts of one outcome, taking the log probability as linear between
        nodes."""
        trials, each = counts.sum(), max(most // (4 + len(self.weights)), 20)
        totals = self.concentrations.sum(axis=1, keepdims=True)
        means = self.concentrations[:, :1] / totals
        sds = np.sqrt(trials * means * (1 - means) * (totals + trials) / (totals + 1))
        bulks = trials * means + sds * np.sinh(np.linspace(-4, 4, each))
        steps = np.geomspace(1, trials, each)
        nodes = np.r_[0, counts[0], steps, trials - steps, counts[0] + steps, counts[0] - steps]
        nodes = np.unique(np.r_[nodes, bulks.ravel()].clip(0, trials).round())
        logs = self.log_evidence(np.column_stack([nodes, trials - nodes]))
        gaps, low = np.diff(nodes), np.minimum(logs[:-1], logs[1:])
        rise = np.maximum(np.abs(np.diff(logs)) / gaps, 1e-200)  # a count, from the lower node
        between = np.floor((seen - low) / rise).clip(0, gaps - 1)  # that are no likelier
        sums = np.exp(low + rise * between) * np.expm1(-rise * between) / np.expm1(-rise)
        return float(np.exp(logs[logs <= seen]).sum() + sums.sum())


def _all_counts(trials: int, outcomes: int) -> Floats:
    """List the ways to share the trials, by where the bars fall among the stars."""
    places = trials + outcomes - 1
    bars = np.array([*combinations(range(places), outcomes - 1)], float)
    return np.diff(bars, axis=1, prepend=-1, append=places) - 1


@lru_cache(maxsize=256)
def _mixture_strength(concentrations: bytes, weights: bytes) -> float:
    """The ratio is the components' mean strength, less the variance of their scores over one
    trial's information. That is averaged at Sobol points of the components, and of wider ones."""
    shares = np.frombuffer(weights)
    parts = np.frombuffer(concentrations).reshape(len(shares), -1)
    if any((own := np.unique(column)).size > 1 and own[1] <= 1 for column in parts.T):
        return math.nan
    sources, totals = np.vstack([parts, parts / 4]), parts.sum(axis=1)
    points, lost = _sobol_points(sources, max(_POINTS // len(sources), 4)), 0.0
    for some in np.array_split(points, 1 + points.size * len(sources) // 4_000_000):
        logs = _log_densities(sources, some)
        own = logs[:, : len(parts)] + np.log(shares)
        ratio = np.exp(special.logsumexp(own, axis=1) - special.logsumexp(logs, axis=1))
        likely = special.softmax(own, axis=1)[..., None]
        scores = parts - totals[:, None] * some[:, None]
        scores -= np.take_along_axis(scores, likely.argmax(axis=1)[..., None], axis=1)
        variance = (likely * scores**2).sum(axis=1) - (likely * scores).sum(axis=1) ** 2
        lost += (ratio * (variance / some).sum(axis=1)).sum() * len(sources) / len(points)
    return float(shares @ totals - lost / (parts.shape[1] - 1))


def _sobol_points(dirichlets: Floats, each: int) -> Floats:
    """Give about so many even points of each Dirichlet, by breaking a stick."""
    from scipy.stats import qmc

    levels = qmc.Sobol(dirichlets.shape[1] - 1, rng=0).random_base2(each.bit_length() - 1)
    own, rest = dirichlets[:, None, :-1], dirichlets[:, None, :0:-1].cumsum(axis=-1)[..., ::-1]
    taken, left = beta_quantile(own, rest, levels), beta_quantile(rest, own, 1 - levels)
    ones = np.ones((*taken.shape[:2], 1))
    points = np.dstack([taken, ones]) * np.dstack([ones, left.cumprod(axis=-1)])
    return points.reshape(-1, dirichlets.shape[1]).clip(1e-200)


def _log_densities(dirichlets: Floats, points: Floats) -> Floats:
    """By point and Dirichlet, for the logits."""
    scales = special.gammaln(dirichlets.sum(axis=1)) - special.gammaln(dirichlets).sum(axis=1)
    return np.log(points) @ dirichlets.T + scales


class PriorCheck(NamedTuple):
    """The first three are by arm. They are NaN where the prior is no Beta or Dirichlet, and the
    last two of them also for an arm with no data."""

    prior_strength: Floats
    prior_p_value: Floats
    log_evidence: Floats
    joint_log_evidence: float = math.nan
    conflicts: tuple[int, ...] = ()  # the arms whose counts contradict the prior

    @property
    def columns(self) -> dict[str, Floats]:
        return dict(zip(self._fields[:3], self[:3], strict=True))

    @property
    def overall(self) -> dict[str, Any]:
        return {"log_evidence": self.joint_log_evidence, "conflicts": list(self.conflicts)}

    @classmethod
    def of(cls, model: Model, counts: Floats, seed: int = 0) -> "PriorCheck":
        """`counts` are by arm and outcome."""
        strengths, p_values, logs = np.full((3, len(counts)), math.nan)
        priors, whole = ArmPrior.all_of(model), counts.round()
        strengths[:] = [prior.strength for prior in priors]
        by_component = log_evidence(components_of(model), counts[:, None])
        has_data, weights = whole.any(axis=1), weights_of(model)
        logs[has_data] = special.logsumexp(by_component, axis=1, b=weights)[has_data]
        joint = np.nansum(logs)
        if shares_a_component(model):
            joint = special.logsumexp(by_component.sum(axis=0), b=weights[0])
        places = np.arange(len(counts)) % len(priors)
        cases, case_of = np.unique(np.c_[places, whole][has_data], axis=0, return_inverse=True)
        terms = max(len(cases), 1) * components_of(model)[0].size
        most = int(np.clip(_TERMS // terms, _FEWEST, _MOST))
        found = [priors[int(case[0])].p_value(case[1:], most, seed) for case in cases]
        p_values[has_data] = np.array(found)[case_of.ravel()]
        has_peak = np.array([prior.concentrations.max() > 1 for prior in priors])
        conflicts = np.flatnonzero((p_values * has_data.sum() <= CONFLICT_LEVEL) & has_peak)
        return cls(strengths, p_values, logs, float(joint), tuple(conflicts.tolist()))
