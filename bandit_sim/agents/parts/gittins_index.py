"""The Gittins index of a Bernoulli arm: the best ratio of expected reward to expected time, over
all rules for when to stop pulling it.

Dinkelbach's iteration finds the best rule when each pull costs a guess at the index, by backward
induction, and takes that rule's ratio as the next guess. The induction visits only a band of the
states, since those on either side are known:

- An arm whose mean would stay above the cost, though every further pull failed, is never dropped.
  Its mean is a martingale, so it gains the present excess for each step that is left.
- An arm that would be dropped even after a success has a mean below the cost, and is dropped now.
"""

import math

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, native, out_of_line


def look_ahead(discount: float) -> int:
    """The depth of a discounted index. Cutting off there lowers it by less than 1e-6."""
    return math.ceil(math.log(1e-4) / math.log(discount))


def gittins_index(alpha: float, beta: float, discount: float) -> float:
    """The discounted index of an arm with a Beta(alpha, beta) posterior."""
    depth = look_ahead(discount)
    gains, times = np.zeros(depth + 1), np.zeros(depth + 1)
    return native(index_to_depth, alpha, beta, depth, discount, gains, times)


@compiled
@out_of_line
def index_to_depth(
    a: float, b: float, depth: int, discount: float, gains: Floats, times: Floats
) -> float:
    """The index of Beta(a, b) if learning ends after `depth` pulls. With a discount, a good arm is
    then kept for ever. `gains` and `times` are room for `depth + 1` numbers each."""
    index = a / (a + b)
    while True:
        rise = _best_rate(a, b, depth, discount, index, gains, times)
        index += rise
        if rise < 1e-9 * index:
            return index


@compiled
def _best_rate(
    a: float, b: float, depth: int, discount: float, cost: float, gains: Floats, times: Floats
) -> float:
    """Gain over time, for the rule that gains most when each pull has this cost."""
    safe = min(int(cost * (a + b + depth) - a) + 1, depth)  # with these wins it is never dropped
    fewest = safe  # with fewer wins, it is dropped after the next pull
    left = 1 / (1 - discount) if discount < 1 else 0.0
    for wins in range(safe):
        gains[wins], times[wins] = 0.0, 0.0
    for pulls in range(depth - 1, -1, -1):
        gains[safe], times[safe] = ((a + safe) / (a + b + pulls + 1) - cost) * left, left
        left = 1 + discount * left
        each = 1 / (a + b + pulls)
        worth = 0.0 if pulls else -math.inf  # the first pull is made in any case
        fewest = max(fewest - 1, 0)
        for wins in range(fewest, min(pulls + 1, safe)):
            p = (a + wins) * each
            gain = p - cost + discount * (gains[wins] + p * (gains[wins + 1] - gains[wins]))
            time = 1 + discount * (times[wins] + p * (times[wins + 1] - times[wins]))
            gains[wins], times[wins] = (gain, time) if gain > worth else (0.0, 0.0)
        while fewest < min(pulls, safe) and times[fewest] == 0:
            fewest += 1
    return gains[0] / times[0]
