"""Beta posteriors, for rewards of 0 or 1.

Rejection sampling of a draw from Beta(a, b), given that it beats one from Beta(c, d).

With L the lead of the first logit over the second, their joint density times e^(tL) is an envelope
where L > 0. It is a product of two tilted Betas, and its mass is Chernoff's bound. Replace the
wider one's density by its peak, and keep the factor e^(-tL): L is then exponential, and fixes that
logit. This narrows the mass by peak / t, and keeps the cost bounded however clear the leader is.
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import ALPHA, BETA, Floats, alpha_beta
from bandit_sim.base.settings import mistake
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.special import expit, log_beta, logit_density, logit_distribution, logit_of
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.distributions import Beta
from bandit_sim.posteriors.families.base import OutcomeFamily
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.protocol import Conjugate

_FAR = 600.0  # the logit past which odds would soon leave the range of a float


@compiled
class BetaArms(NamedTuple):
    """A Beta for each arm. A `Score` is a rate's odds, and a `Point` is its logit."""

    state: Floats

    def with_state(self, state: Floats) -> "BetaArms":
        return self._replace(state=state)

    def watches(self) -> Watches:
        return {"posterior": self.state}

    def arms(self) -> int:
        return len(self.state)

    def weight(self) -> float:
        return 1.0

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    def add(self, arm: int, reward: float, times: float) -> None:
        self.state[arm, ALPHA] += times * reward
        self.state[arm, BETA] += times * (1 - reward)

    def outcome(self, reward: float) -> int:
        return ALPHA if reward > 0 else BETA

    def parameters(self, arm: int) -> tuple[float, float]:
        return self.state[arm, ALPHA], self.state[arm, BETA]

    def concentration(self, arm: int, outcome: int) -> float:
        return self.state[arm, outcome]

    def mean(self, arm: int) -> float:
        a, b = self.parameters(arm)
        return a / (a + b)

    def mode(self, arm: int) -> float:
        a, b = self.parameters(arm)
        a, b = max(a - 1, 0.0), max(b - 1, 0.0)
        return a / (a + b) if a + b > 0 else self.mean(arm)

    def variance(self, arm: int) -> float:
        a, b = self.parameters(arm)
        return a / (a + b) * (b / (a + b)) / (a + b + 1)

    def sample(self, arm: int, rng: Stream) -> float:
        a, b = self.parameters(arm)
        if a >= 1 and b >= 1:
            successes = rng.large_gamma(a)
            return successes / (successes + rng.large_gamma(b))
        return rng.beta(a, b)

    def draw(self, arm: int, rng: Stream) -> float:
        a, b = self.parameters(arm)
        if a >= 1 and b >= 1:
            return rng.large_gamma(a) / rng.large_gamma(b)
        return score_of_logit(rng.log_gamma(a) - rng.log_gamma(b))

    def score(self, mean: float) -> float:
        return mean / max(1 - mean, 1e-300)

    def expected_rise(self, arm: int, level: float) -> float:
        a, b = self.parameters(arm)
        mean = self.mean(arm)
        if mean <= level:
            return mean * max((a + 1) / (a + b + 1) - level, 0.0)
        return (1 - mean) * max(level - a / (a + b + 1), 0.0)

    def centre(self, arm: int) -> tuple[float, float]:
        a, b = self.parameters(arm)
        return logit_centre(a, b)

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        a, b = self.parameters(arm)
        return logit_distribution(a, b, point)

    def mean_at(self, point: float) -> float:
        return expit(point)

    def point_at(self, mean: float) -> float:
        return logit_of(mean)

    def log_win_bound(self, arm: int, leader: int) -> float:
        """The log of a bound on the probability that `arm` draws higher than `leader`."""
        (a, b), (c, d) = self.parameters(arm), self.parameters(leader)
        return log_win_bound(a, b, c, d)

    def propose_win(self, arm: int, leader: int, rng: Stream) -> float:
        """With probability P(it beats the leader) / bound, give its score in that event, or else
        NaN."""
        (a, b), (c, d) = self.parameters(arm), self.parameters(leader)
        logit = propose_win(a, b, c, d, rng)
        return logit if math.isnan(logit) else score_of_logit(logit)


@compiled
def logit_centre(a: float, b: float) -> tuple[float, float]:
    return math.log(a / b), math.sqrt(1 / a + 1 / b)


@compiled
@out_of_line
def score_of_logit(logit: float) -> float:
    """The odds, continued in increasing order to where they would round to 0 or infinity."""
    if logit < -_FAR:
        return logit
    return math.exp(logit) if logit < _FAR else math.exp(_FAR) * (1 + math.log(logit / _FAR))


class BetaFamily(OutcomeFamily):
    name = "beta"
    abilities: ClassVar[set[Ability]] = {
        *(Ability.BETA, Ability.OUTCOMES, Ability.CONJUGATE, Ability.SUMS),
        *(Ability.OF_THE_MEAN, Ability.DISTRIBUTION),
        *(Ability.INDEPENDENT, Ability.LOCAL_UPDATES, Ability.TAIL_BOUNDS),
        Ability.DISTANCE,
    }

    def from_concentrations(self, concentrations: list[float]) -> Floats:
        if len(concentrations) == 2:
            raise mistake("for a Beta, write {alpha: ..., beta: ...}; alpha counts successes")
        return super().from_concentrations(concentrations)

    def posterior_of(self, state: Floats, values: Floats) -> Conjugate:
        return BetaArms(state)

    def marginals(self, state: Floats) -> Marginals:
        return Marginals(*alpha_beta(state), float(self.grid[0]), float(np.ptp(self.grid)))

    def mean_of_score(self, scores: Floats) -> Floats:
        return scores.clip(0) / (1 + scores.clip(0))

    def describe(self, state: Floats) -> str:
        return self._notation(alpha_beta(state))

    def distribution(self, state: Floats) -> Any:
        return Beta(*map(float, alpha_beta(state)))

    def traced(self, state: Floats) -> dict[str, Floats]:
        return self.statistics(state)

    def statistics(self, state: Floats) -> dict[str, Floats]:
        return {"alpha": state[..., ALPHA], "beta": state[..., BETA]}


_MOST_SLACK = 1.0


@compiled
@out_of_line
def log_win_bound(a: float, b: float, c: float, d: float) -> float:
    """A little above the envelope's mass, and much quicker to find."""
    tilt = _meeting_tilt(a, b, c, d)
    rough, slack = _by_stirling(a, b, c, d, tilt)
    return rough if slack < _MOST_SLACK else _log_mass(a, b, c, d, tilt)


@compiled
def _by_stirling(a: float, b: float, c: float, d: float, tilt: float) -> tuple[float, float]:
    """A bound on the log mass, and how far above it that may be. Stirling's formula for log Γ(z)
    is too low by less than 1 / 12z."""
    if tilt == 0:
        return 0.0, 0.0
    e, f, g, h = a + tilt, b - tilt, c - tilt, d + tilt
    one = (a - 0.5) * math.log(e / a) + (b - 0.5) * math.log(f / b)
    other = (c - 0.5) * math.log(g / c) + (d - 0.5) * math.log(h / d)
    peak = min(_peak(e, f), _peak(g, h))
    raised = ((e + f) / (e * f) + (g + h) / (g * h)) / 12 + 1e-15 * (a + b + c + d)
    slack = raised + ((a + b) / (a * b) + (c + d) / (c * d)) / 12 + 1e-15 * (a + b + c + d)
    return one + other + raised + (math.log(peak / tilt) if peak < tilt else 0.0), slack


@compiled
@out_of_line
def _log_mass(a: float, b: float, c: float, d: float, tilt: float) -> float:
    raised = log_beta(a + tilt, b - tilt) - log_beta(a, b)
    chernoff = raised + log_beta(c - tilt, d + tilt) - log_beta(c, d)
    peak = min(_peak(a + tilt, b - tilt), _peak(c - tilt, d + tilt))
    return chernoff + math.log(peak / tilt) if peak < tilt else chernoff


@compiled
@out_of_line
def propose_win(a: float, b: float, c: float, d: float, rng: Stream) -> float:
    """With probability P(the first wins) / bound, give its logit in that event, or else NaN."""
    tilt = _meeting_tilt(a, b, c, d)
    (rough, slack), coin = _by_stirling(a, b, c, d, tilt), rng.exponential()
    if coin < slack < _MOST_SLACK and coin < rough - _log_mass(a, b, c, d, tilt):
        return math.nan
    a, b, c, d = a + tilt, b - tilt, c - tilt, d + tilt
    own_peak, leaders_peak = _peak(a, b), _peak(c, d)
    if tilt <= min(own_peak, leaders_peak):
        logit = _draw_logit(a, b, rng)
        lead = logit - _draw_logit(c, d, rng)
        is_kept = lead > 0 and tilt * lead < rng.exponential()
    elif own_peak < leaders_peak:
        logit = _draw_logit(c, d, rng) + rng.exponential() / tilt
        is_kept = rng.random() * own_peak < logit_density(a, b, logit)
    else:
        logit = _draw_logit(a, b, rng)
        leaders = logit - rng.exponential() / tilt
        is_kept = rng.random() * leaders_peak < logit_density(c, d, leaders)
    return logit if is_kept else math.nan


@compiled
def _meeting_tilt(a: float, b: float, c: float, d: float) -> float:
    """The t at which Beta(a + t, b - t) and Beta(c - t, d + t) share a mean, if positive."""
    return min(max((c * b - a * d) / (a + b + c + d), 0.0), min(b, c) * (1 - 1e-12))


@compiled
def _peak(a: float, b: float) -> float:
    """A bound on the density of the logit, by Stirling's formula."""
    return math.sqrt(a * b / (2 * math.pi * (a + b)))


@compiled
def _draw_logit(a: float, b: float, rng: Stream) -> float:
    return rng.log_gamma(a) - rng.log_gamma(b)
