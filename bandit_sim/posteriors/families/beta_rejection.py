"""Rejection sampling of a draw from Beta(a, b), given that it beats one from Beta(c, d).

With L the lead of the first logit over the second, their joint density times e^(tL) is an envelope
where L > 0. It is a product of two tilted Betas, and its mass is Chernoff's bound. Replace the
wider one's density by its peak, and keep the factor e^(-tL): L is then exponential, and fixes that
logit. This narrows the mass by peak / t, and keeps the cost bounded however clear the leader is.
"""

import math

from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import log_beta, logit_density
from bandit_sim.engine.streams import Stream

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
    """With chance P(the first wins) / bound, give its logit in that event, or else NaN."""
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
