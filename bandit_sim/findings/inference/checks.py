"""When a measured value agrees with a published one. docs/reproducing.md gives the rule."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from bandit_sim.base.numerics import student_quantile
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.simulation.measures.blocks import SHARES_BY_ARM
from bandit_sim.studies.storage.manifest import Claim

AGREES, LOOSE, DIFFERS, FAILS = "agrees", "too loose", "known difference", "FAILS"

_LEVEL, _FLOATING_POINT = 0.999, 1e-12
_NOISIER = 2  # how many times the expected standard error ours may count for


class Measured(NamedTuple):
    """A value with its standard error, from which a tolerance follows."""

    value: float
    se: float = 0.0
    runs: int = 0


def measure(claim: Claim, series: Series) -> Measured:
    name, block, runs = claim.measure, series.block, series.simulated_runs
    if claim.exact is not None:
        return Measured(claim.exact)
    if f"curve.{name}" in block:
        steps, last = list(block["first.steps"]), claim.step or series.scenario.horizon
        mean, error = series.curve(name)
        earlier = mean[steps.index(claim.since)] if claim.since else 0.0  # its error is left out
        scale = last - (claim.since or 0) if claim.per_step else 1
        return Measured(
            (mean[steps.index(last)] - earlier) / scale, error[steps.index(last)] / scale, runs
        )
    if name in SHARES_BY_ARM:
        share = series.by_arm(SHARES_BY_ARM[name])[claim.arm or 0]
        return Measured(share, math.sqrt(share * (1 - share) / runs) if runs else 0.0, runs)
    if name == "stop_step":  # a run that never stops counts as stopping at its last look
        name = "sample_size"
    of, column = series.measures.nameable[name]
    sample = series.sample(of, 0.95)
    return Measured(column.estimate(sample), column.error(sample), runs)


@dataclass(frozen=True)
class Check:
    claim: Claim
    measured: Measured
    rival: Measured | None = None

    @classmethod
    def make(cls, claim: Claim, series: Series, rival: Series | None) -> "Check":
        return cls(claim, measure(claim, series), measure(claim, rival) if rival else None)

    @property
    def _expected_sd(self) -> float:
        """The sd of one run, as the source gives it, or as we recorded it, or as it is now."""
        claim = self.claim
        if claim.sd is not None:
            return claim.sd
        if claim.se is not None:
            return claim.se * math.sqrt(claim.runs)
        if claim.our_se is not None:
            return claim.our_se * math.sqrt(claim.our_runs)
        return self.measured.se * math.sqrt(self.measured.runs)

    @property
    def published_se(self) -> float:
        return math.nan if self.rival else self._expected_sd / math.sqrt(self.claim.runs)

    def _room(self, other_se: float, digits: Decimal | None) -> float:
        """How far the measured value may lie from a number with this error and these digits."""
        value, se, runs = self.measured
        critical = student_quantile(runs - 1, (1 + _LEVEL) / 2) if runs else 0.0
        if runs and self._expected_sd:
            se = min(se, _NOISIER * self._expected_sd / math.sqrt(runs))
        rounding = max(_last_digit(digits) / 2, _FLOATING_POINT * abs(value))
        return critical * math.hypot(other_se, se) + rounding

    @property
    def tolerance(self) -> float:
        if self.rival:
            return self._room(self.rival.se, None)
        return self._room(self.published_se, self.claim.digits) + self.claim.reading_error

    @property
    def has_moved(self) -> bool:
        """Whether the measured value has left the one that it is pinned to."""
        if (ours := self.claim.ours) is None:
            return False
        error = self._expected_sd / math.sqrt(self.claim.our_runs)
        return not abs(self.measured.value - float(ours)) <= self._room(error, ours)

    @property
    def verdict(self) -> str:
        if self.has_moved:
            return FAILS
        found = self._of_order(self.rival) if self.rival else self._of_value()
        return DIFFERS if found == FAILS and self.claim.differs else found

    def _of_value(self) -> str:
        published = float(self.claim.digits or 0)
        if not abs(self.measured.value - published) <= self.tolerance:
            return FAILS
        is_loose = self.tolerance > max(abs(published) / 2, _last_digit(self.claim.digits))
        return LOOSE if is_loose else AGREES

    def _of_order(self, rival: Measured) -> str:
        lead = rival.value - self.measured.value
        if lead > self.tolerance:
            return AGREES
        return LOOSE if lead != 0 and lead >= -self.tolerance else FAILS


def _last_digit(digits: Decimal | None) -> float:
    return 0.0 if digits is None else 10.0 ** int(digits.as_tuple().exponent)


def checks(study: Study) -> list[Check]:
    """Check each published value. There are no checks until the study is finished."""
    if not study.manifest.paper or study.shortfall:
        return []
    series = study.series
    return [
        Check.make(claim, series[claim.entry], None if claim.rival is None else series[claim.rival])
        for claim in study.manifest.paper.claims
    ]
