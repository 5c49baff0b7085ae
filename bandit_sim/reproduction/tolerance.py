"""The one rule by which a measured value agrees with a published one.

    tolerance = t * sqrt(published SE^2 + measured SE^2) + rounding + reading error

t is Student's two-sided 99.9% point, about 3.3, so that of a hundred sound values all are likely
to pass. An SE that the source does not give is ours, scaled to its number of runs. Rounding is
half a unit of the last published digit, and at least 1e-12 of the value, which is what floating
point keeps through a long calculation. A value read off a figure may be out by 1% of its axis.
"""

import math
from typing import NamedTuple

from scipy import special

from bandit_sim.reproduction.measures import Estimate
from bandit_sim.reproduction.paper import Paper, Published

_LEVEL, _READING, _FLOATING_POINT = 0.999, 0.01, 1e-12


class Check(NamedTuple):
    published: Published
    agent: str
    setting: str
    published_se: float
    measured: Estimate
    tolerance: float

    @classmethod
    def make(
        cls, paper: Paper, published: Published, agent: str, setting: str, ours: Estimate, runs: int
    ) -> "Check":
        """`runs` is how many the source made."""
        deviation = ours.se * math.sqrt(ours.runs) if published.sd is None else published.sd
        error = deviation / math.sqrt(runs) if published.se is None else published.se
        critical = special.stdtrit(ours.runs - 1, (1 + _LEVEL) / 2) if ours.runs else 0.0
        last_digit = 10.0 ** int(published.digits.as_tuple().exponent)
        tolerance = critical * math.hypot(error, ours.se)
        tolerance += max(last_digit / 2, _FLOATING_POINT * abs(ours.value))
        if published.read is not None:
            alike = [one.read for one in paper.published if one.scenario == published.scenario]
            tolerance += _READING * (paper.axis or max(abs(float(one or 0)) for one in alike))
        return cls(published, agent, setting, error, ours, tolerance)

    @property
    def agrees(self) -> bool:
        return abs(self.measured.value - float(self.published.digits)) <= self.tolerance

    @property
    def failed(self) -> bool:
        return not (self.agrees or self.published.differs)

    @property
    def verdict(self) -> str:
        return "agrees" if self.agrees else "FAILS" if self.failed else "known difference"
