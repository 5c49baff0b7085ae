"""The objective of a search for several targets at once: how far it is from meeting them all."""

import numpy as np
from scipy import special

from bandit_sim.arrays import Flags, Floats
from bandit_sim.measures.table import nameable_columns
from bandit_sim.numerics import normal_quantile
from bandit_sim.storage.manifest import TargetEntry
from bandit_sim.tuning.landscape import Landscape
from bandit_sim.tuning.space import Space

_IN_REACH = 0.02  # the miss that is put down to the smoothing
_SUREST = 1e-9  # a smoothed share is no nearer than this to 0 or 1


def _are_shares(space: Space) -> Flags:
    return np.array([[nameable_columns()[aim.measure][1].is_share] for aim in space.aims])


class Targets(Landscape):
    """A share of runs is smoothed as its probit, on which errors and power are nearly linear in a
    threshold's logit and in the root of the size. A miss is a difference of probits, or for any
    other measure a share of the target."""

    @staticmethod
    def _heights(
        space: Space, estimates: Floats, errors: Floats, runs: Floats
    ) -> tuple[Floats, Floats, bool]:
        extra = _SUREST if space.own_plan.settings.method == "exact" else 0.5  # runs of each kind
        shares = (estimates.clip(0, 1) * runs + extra) / (runs + 2 * extra)
        probits = normal_quantile(shares)
        slopes = np.exp(-(probits**2) / 2) / np.sqrt(2 * np.pi)
        noise = np.where(shares * (1 - shares) * runs < 1, np.sqrt(extra / 2) / runs, 0)
        are_shares = _are_shares(space)
        errors = np.where(are_shares, np.maximum(errors, noise) / slopes, errors)
        return np.where(are_shares, probits, estimates), errors, False

    def _natural(self, heights: Floats) -> Floats:
        are_shares = _are_shares(self.space).reshape(-1, *[1] * (heights.ndim - 1))
        return np.where(are_shares, special.ndtr(heights).clip(_SUREST, 1 - _SUREST), heights)

    def misses(self, measures: Floats) -> Floats:
        """Give the miss by target and place."""
        values = np.array([[target.value] for target in self.space.settings.targets or ()])
        by_probit = normal_quantile(measures) - normal_quantile(values)
        return np.where(
            _are_shares(self.space),
            by_probit,
            (measures - values) / np.where(values, abs(values), 1),
        )

    def combined(self, measures: Floats, least_losses: Floats | None = None) -> Floats:
        return np.sqrt((self.misses(measures) ** 2).sum(axis=0))

    def entries(self, best: Floats) -> list[TargetEntry]:
        space, misses = self.space, self.misses(self.measures(best[None]))[:, 0]
        return [
            TargetEntry(
                swept=space.first_plan.scenarios[aim.scenario].swept,
                measure=aim.measure,
                value=target.value,
                is_in_reach=abs(miss) < _IN_REACH,
            )
            for aim, target, miss in zip(
                space.aims, space.settings.targets or (), misses, strict=True
            )
        ]
