"""How much a replay's result owes to the luck of its log.

More runs average away the agent's own randomness, but all of them read the same log. By the delta
method, the log adds the variance sum(influence^2 * variance of the arm's mean), where an arm's
influence is the slope of the reward rate in that arm's mean. This is a first-order approximation.
"""

import numpy as np
from scipy import special

from bandit_sim.base.arrays import Floats
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.simulation.measures.record import Record


def sums(record: Record) -> Block:
    """What must be stored to work that out; nothing if there is no log."""
    if not record.has("log_surprise"):
        return {}
    means, surprise = record["log_means"][0], record["log_surprise"]
    shares = record["pulls"] / np.maximum(record.total("steps"), 1)[:, None]
    expected = (shares * means).sum(axis=1, keepdims=True)
    return {
        "first.log": np.array([means, record["log_variances"][0], record["log_uncertainty"][0]]),
        "sum.share": shares.sum(axis=0),
        "sum.surprise": surprise.sum(axis=0),
        "sum.expected_surprise": (expected * surprise).sum(axis=0),
    }


def log_variance(block: Block, other: Block | None = None) -> float:
    """Give what a log adds to the variance of a reward rate, or of a difference. 0 if there is no
    log."""
    if "first.log" not in block:
        return 0.0
    _, _, uncertainty = block["first.log"]
    slope = _influence(block) - (_influence(other) if other else 0)
    return float(slope**2 @ uncertainty)


def _influence(block: Block) -> Floats:
    """A higher mean pays more on the arm's share of the pulls, and also moves the shares. The
    second slope is a covariance with the arm's surprises: the likelihood-ratio identity."""
    means, variances, _ = block["first.log"]
    share, surprise, product = (
        block[f"sum.{name}"] / len(block["run.run"])
        for name in ("share", "surprise", "expected_surprise")
    )
    return share + (product - (share @ means) * surprise) / variances


def arms_look_alike(block: Block) -> bool:
    """Whether there is a log, and its arms pass for equal by Cochran's Q at the 1% level."""
    if "first.log" not in block:
        return False
    means, _, uncertainty = block["first.log"]
    centre = np.average(means, weights=1 / uncertainty)
    return not special.chdtrc(len(means) - 1, ((means - centre) ** 2 / uncertainty).sum()) < 0.01
