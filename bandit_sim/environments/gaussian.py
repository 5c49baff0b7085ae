"""Rewards with Normal noise, clipped or not."""

import math
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats, alpha_beta
from bandit_sim.base.settings import ByArm, Pair, Positive, Real, SameOrEach, mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import normal_cdf, normal_density
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import (
    Bandit,
    Drawn,
    Gaps,
    RegretBounds,
    any_gap,
    drawn_gaps,
    listed_gaps,
)
from bandit_sim.environments.drawn import RedrawableSettings
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.families.normal import NormalFamily
from bandit_sim.posteriors.priors.forms import AlphaBeta, Interval, MeanSd, MeanStrength, Prior
from bandit_sim.posteriors.rewards import BINARY, Rewards


@compiled
class Gaussian(NamedTuple):
    means: Floats  # after clipping
    gaps: Gaps
    prior: Floats  # of each arm's centre: mean and sd (0 if it is fixed), or else alpha and beta
    is_beta: bool
    centres: Floats
    sds: Floats
    low: float
    high: float

    @out_of_line
    def start(self, rng: Stream) -> None:
        for arm in range(len(self.means)):
            self._draw(arm, rng)
        self.gaps.refresh()

    def redraw(self, arm: int, rng: Stream) -> None:
        self._draw(arm, rng)
        self.gaps.refresh()

    def _draw(self, arm: int, rng: Stream) -> None:
        a, b = self.prior[arm, 0], self.prior[arm, 1]
        centre = self.centres[arm] = rng.beta(a, b) if self.is_beta else a + b * rng.normal()
        raised = self.sds[arm] * _tail_mean((centre - self.low) / self.sds[arm])
        lowered = self.sds[arm] * _tail_mean((self.high - centre) / self.sds[arm])
        self.means[arm] = min(max(centre, self.low), self.high) + raised - lowered

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        return min(max(self.centres[arm] + self.sds[arm] * rng.normal(), self.low), self.high)


@compiled
def _tail_mean(z: float) -> float:
    """E max(Z - |z|, 0) for a standard normal Z."""
    return normal_density(z) - abs(z) * normal_cdf(-abs(z)) if abs(z) < 40 else 0.0


class GaussianSettings(RedrawableSettings):
    """Each arm pays its mean plus Normal noise. With `clip`, gaps use the clipped means."""

    prior: Prior = None
    """What they are drawn from, as {mean: 0, sd: 1} (the default) or a Beta such as [1, 1]."""
    means: ByArm[Real] | None = None
    """Each arm's mean, before any clipping."""
    sd: SameOrEach[Positive] = 1.0
    """The standard deviation of the noise, or a list with each arm's. Normal posteriors know it
    (up to half the `clip`)."""
    clip: Pair[Real] | None = None
    """Bounds that rewards are cut to."""

    def check(self) -> None:
        self.check_listed("means")
        if self.clip and self.clip[0] >= self.clip[1]:
            raise mistake("the first bound must be below the second", "clip")
        if isinstance(self.sd, list) and len(self.sd) != (self.arms or len(self.means or ())):
            raise mistake("give one number, or one for each arm", "sd")
        if isinstance(self.prior, str):
            raise mistake("write the prior of Gaussian arms as {mean: 0, sd: 1} or [1, 1]", "prior")

    @property
    def default_prior(self) -> MeanSd:
        return MeanSd(mean=0, sd=1)

    @property
    def stated_prior(self) -> Any:
        """No Normal posterior can start from a Beta."""
        return None if self._is_beta else super().stated_prior

    @property
    def _is_beta(self) -> bool:
        return isinstance(self.prior, list | AlphaBeta | MeanStrength | Interval)

    def family_of_prior(self, bandit: Bandit) -> Family:
        return BINARY.family if self._is_beta else NormalFamily()

    def plain(self) -> Bandit:
        is_beta = self._is_beta
        if self.means is not None:
            prior = np.column_stack([self.means, np.zeros(len(self.means))])
        elif is_beta:
            prior = np.column_stack(alpha_beta(self.prior_by_arm(BINARY.family)))
        else:
            prior = self.prior_by_arm(NormalFamily())
        gaps, centres = Gaps.create(len(prior)), np.zeros(len(prior))
        low, high = self.clip or (-math.inf, math.inf)
        means, sds = map(constant, prior.T)
        noises = constant(np.full(len(prior), self.sd))
        environment = Gaussian(
            gaps.means, gaps, constant(prior), is_beta, centres, noises, low, high
        )
        shortfalls, bound = means.max() - means, None
        if self.means and not self.clip:
            bound = float((2 * noises**2 / np.where(shortfalls > 1e-100, shortfalls, np.inf)).sum())
        known = noises.clip(0, (high - low) / 2).tolist()  # clipped rewards can vary no more
        family = NormalFamily(noise=max(known), noises=tuple(known) if np.ptp(known) else ())
        rewards = Rewards(family, low, high, on_grid=False)
        drawn = Marginals(means, sds, 0.0, 1.0) if is_beta else Marginals(means, sds)
        gap_bound = listed_gaps(means) if self.means else drawn_gaps(drawn)
        if gap_bound.gap > high - low:
            gap_bound = any_gap(rewards) or gap_bound
        return Bandit(
            environment, rewards, RegretBounds(gap_bound, bound), None if self.means else Drawn()
        )
