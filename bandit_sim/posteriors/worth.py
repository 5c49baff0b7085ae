"""What an arm is worth: by default its mean reward, and the higher the better.

Direction, prices and CVaR are applied here. An environment's gaps and a posterior's draws both go
by the worth, so agents need not know of it. They always seek the highest: where the lowest is
best, they meet the mirror image of the problem.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.combinations import features as known
from bandit_sim.combinations.abilities import Feature, in_use
from bandit_sim.engine.arena import constant
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.posteriors.wrappers.cvar import Cvar
from bandit_sim.posteriors.wrappers.priced import Priced

T = TypeVar("T")


@dataclass(frozen=True)
class Worth:
    lowest: bool = False
    prices: tuple[float, ...] = ()  # what a success pays, by arm
    cvar: float = 0.0  # the share of worst rewards whose mean is the worth; 0 for all of them

    @property
    def sign(self) -> float:
        """Times a worth, this gives a *merit*, of which more is better."""
        return -1.0 if self.lowest else 1.0

    @property
    def is_mean(self) -> bool:
        """Whether arms are ranked by the mean that a plain posterior is about."""
        return not (self.prices or self.cvar)

    @property
    def features(self) -> list[Feature]:
        flags = {known.PRICES: self.prices, known.CVAR: self.cvar, known.LOWEST: self.lowest}
        return in_use(flags)

    @property
    def words(self) -> str:
        """A sentence for a reader, which is empty for the default."""
        if self.is_mean:
            return "The arm of lowest mean is best." if self.lowest else ""
        tail = f"the mean of its {'highest' if self.lowest else 'lowest'} {100 * self.cvar:g}%"
        worth = "its rate times its price" if self.prices else f"{tail} of rewards (CVaR)"
        return f"An arm is worth {worth}{', and the lowest is best' if self.lowest else ''}."

    def oriented(self, thing: T, mirror: Callable[[T], T]) -> T:
        """Take something from the user's terms to an agent's, or back."""
        return mirror(thing) if self.lowest else thing

    def price_by_arm(self, arms: int) -> Floats:
        return constant(np.array(self.prices) if self.prices else np.ones(arms))

    def beliefs(self, posterior: Any, values: Floats) -> Posterior:
        """Turn a posterior about rewards, with these values, into one about the arms' worth."""
        if self.prices:
            prices = self.price_by_arm(posterior.arms())
            floors = self.oriented(0 * prices, lambda _: prices.max() - prices)
            return cast(Posterior, Priced(posterior, constant(floors), prices, prices.max()))
        if self.cvar:
            return cast(Posterior, Cvar(posterior, values, self.cvar, np.zeros(len(values))))
        return posterior

    def cvar_of(self, probabilities: Floats, grid: Floats) -> Floats:
        """`probabilities` are those of the grid's values, along a last axis."""
        worst_first = self.oriented(np.arange(len(grid)), np.flip)
        tails = np.minimum(probabilities[..., worst_first].cumsum(axis=-1), self.cvar)
        return np.diff(tails, prepend=0) @ grid[worst_first] / self.cvar
