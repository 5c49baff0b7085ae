"""From the chances of being best to shares of the pulls."""

from typing import NamedTuple

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.open_arms import OpenArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import BestArmChances

_LEAST = 1e-9  # chance; quadrature cannot tell smaller ones apart


@compiled
class Shares(NamedTuple):
    """Turns chances p into shares in proportion to p^power, or to (p (1 - p))^power."""

    open_arms: OpenArms
    explores: bool
    floors: Floats  # by arm

    def fill(self, shares: Floats, best_arm: BestArmChances, power: float, rng: Stream) -> None:
        largest, is_even = 0.0, power == 0
        if not is_even:
            best_arm.compute(rng)
        for arm in range(len(shares)):
            shares[arm] = (
                self._weight(arm, best_arm.probabilities) if self.open_arms.is_open(arm) else 0.0
            )
            largest = max(largest, shares[arm])
        for arm in range(len(shares)):
            if self.open_arms.is_open(arm):
                shares[arm] = 1.0 if is_even else (shares[arm] / largest) ** power
        self._scale_above_floor(shares)

    def _weight(self, arm: int, chances: Floats) -> float:
        rest = 1 - chances[arm] if self.explores else 1.0
        if rest < 0.5:  # then the others' sum has more digits
            rest = _LEAST**2
            for other in range(len(chances)):
                rest += (
                    max(chances[other], _LEAST)
                    if self.open_arms.is_open(other) and other != arm
                    else 0.0
                )
        return max(chances[arm], _LEAST if self.explores else 0.0) * rest

    def _scale_above_floor(self, shares: Floats) -> None:
        """Shares below their floor are raised to it, and the others shrink in proportion."""
        scale, raised = 1e300, -1
        while True:
            free, low, fixed = 0.0, 0, 0.0
            for arm in range(len(shares)):
                if self.open_arms.is_open(arm) and scale * shares[arm] < self.floors[arm]:
                    low, fixed = low + 1, fixed + self.floors[arm]
                else:
                    free += shares[arm]
            if low <= raised or free == 0:
                break
            scale, raised = (1 - fixed) / free, low
        for arm in range(len(shares)):
            shares[arm] = (
                max(scale * shares[arm], self.floors[arm]) if self.open_arms.is_open(arm) else 0.0
            )
