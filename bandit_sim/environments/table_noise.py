"""How much of the spread between a table's observed means is chance."""

from typing import NamedTuple

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats, Ints

_LEVEL = 0.01  # of the test that arms differ


class Noise(NamedTuple):
    share: float  # of the variance between the arms of a test; NaN if there is none
    arms_look_alike: bool

    @classmethod
    def of(cls, counts: Floats, groups: Ints | None, values: Floats) -> "Noise":
        """`counts` has a row for each arm, and `groups` the test of each."""
        has_trials = counts.any(axis=1)
        tests = np.zeros(len(counts), int) if groups is None else groups
        counts, tests = counts[has_trials], np.unique(tests[has_trials], return_inverse=True)[1]
        trials, arms = counts.sum(axis=1), np.bincount(tests)
        means = counts @ values / trials
        within = (counts * (values - means[:, None]) ** 2).sum(axis=1)
        total = np.bincount(tests, trials)
        between = trials * (means - (np.bincount(tests, trials * means) / total)[tests]) ** 2
        pooled = np.bincount(tests, within + between) / np.maximum(total - 1, 1)

        variances = np.where(trials >= 2, within / np.maximum(trials - 1, 1), pooled[tests])
        expected = (variances / trials) @ (1 - 1 / arms[tests])
        seen = ((means - (np.bincount(tests, means) / arms)[tests]) ** 2).sum()
        varies = pooled > 1e-24 * np.ptp(values) ** 2
        share = min(expected / seen, 1.0) if seen > 0 and varies.any() else np.nan

        cochrans_q = (np.bincount(tests, between)[varies] / pooled[varies]).sum()
        return cls(share, not special.chdtrc((arms[varies] - 1).sum(), cochrans_q) < _LEVEL)

    @property
    def words(self) -> str:
        """Say what it means to take such rates as the truth."""
        if np.isnan(self.share):
            return ""
        start = "The table's observed rates are taken as true"
        if self.share < 0.01:
            return f"{start}; under 1% of the variance between its arms is noise."
        harm = "agents gain from it as if it were real"
        if self.arms_look_alike:
            harm = "its arms differ no more than chance would make them"
        return (
            f"{start}, but about {self.share:.0%} of the variance between its arms is noise: "
            f"{harm}. Set `truth: posterior` to take the noise out."
        )
