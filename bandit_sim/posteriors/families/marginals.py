"""Beliefs about mean rewards, as arrays, for measuring and plotting."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats
from bandit_sim.base.numerics import beta_quantile, bisect, normal_quantile, student_quantile


class Marginals(NamedTuple):
    """low + span * Beta(a, b), or Normal(a, b)."""

    a: Floats
    b: Floats
    low: float = math.nan
    span: float = math.nan  # NaN for a Normal

    @property
    def is_normal(self) -> bool:
        return math.isnan(self.span)

    @property
    def support(self) -> tuple[float, float]:
        return (-math.inf, math.inf) if self.is_normal else (self.low, self.low + self.span)

    def mean(self) -> Floats:
        return self.a if self.is_normal else self.low + self.span * self.a / (self.a + self.b)

    def cdf(self, x: Floats) -> Floats:
        if self.is_normal:
            return special.ndtr((x - self.a) / self.b)
        return special.betainc(self.a, self.b, np.clip((x - self.low) / self.span, 0, 1))

    def quantile(self, level: float) -> Floats:
        if self.is_normal:
            return self.a + self.b * normal_quantile(level)
        return self.low + self.span * beta_quantile(self.a, self.b, level)


class MixedMarginals(NamedTuple):
    """The `Marginals` of mixtures, whose components lie along a last axis."""

    parts: Marginals
    weights: Floats

    @property
    def support(self) -> tuple[float, float]:
        return self.parts.support

    def mean(self) -> Floats:
        return (self.weights * self.parts.mean()).sum(axis=-1)

    def cdf(self, x: Floats) -> Floats:
        return (self.weights * self.parts.cdf(np.asarray(x)[..., None])).sum(axis=-1)

    def quantile(self, level: float) -> Floats:
        own = self.parts.quantile(level)
        return bisect(self.cdf, level, own.min(axis=-1), own.max(axis=-1))


class StudentMarginals(NamedTuple):
    """The belief that a mean is centre + scale * t, where t is Student's."""

    degrees: Floats
    centre: Floats
    scale: Floats

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    def mean(self) -> Floats:
        return self.centre

    def cdf(self, x: Floats) -> Floats:
        return special.stdtr(self.degrees, (x - self.centre) / self.scale)

    def quantile(self, level: float) -> Floats:
        return self.centre + self.scale * student_quantile(self.degrees, level)
