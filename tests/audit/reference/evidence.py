"""Whether random choices and rewards fit their chances.

Each check is a bet that is fair if they do. By Ville's inequality its wealth reaches a hundred
million with a chance of at most one in that many, however the steps depend on each other.
"""

from collections import Counter

import numpy as np

LIMIT = np.log(1e8)


class Evidence:
    def __init__(self):
        self.log_wealth = Counter()

    def choice(self, arm, chances):
        assert chances[arm] > 0, f"arm {arm} was chosen, but the chances are {chances}"
        possible = chances > 0
        rivals = {f"to the power {power}": possible * chances**power for power in (0, 0.5, 2, 5)}
        rivals["tilted to the first arm"] = chances * 0.3 ** np.arange(len(chances))
        rivals["tilted to the last arm"] = chances * 3.0 ** np.arange(len(chances))
        for name, weights in rivals.items():
            ratio = weights[arm] / weights.sum() / chances[arm]
            self.log_wealth[f"the choices fit their chances {name}"] += np.log(0.02 + 0.98 * ratio)

    def deviation(self, what, z):
        """Of a quantity with mean 0, whose tails are no heavier than a standard Normal's."""
        for stake in (-1, -0.4, 0.4, 1):
            self.log_wealth[f"{what} are off by {stake} sd"] += stake * z - stake**2 / 2

    def check(self):
        assert max(self.log_wealth.values(), default=0) < LIMIT, self.log_wealth.most_common(1)
