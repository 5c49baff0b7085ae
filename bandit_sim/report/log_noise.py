"""How much a replay's result owes to the luck of its log.

More runs average away the agent's own randomness, but all of them read the same log. By the delta
method, the log adds the variance sum(influence^2 * variance of the arm's mean), where an arm's
influence is the slope of the reward rate in that arm's mean. This is a first-order approximation.
"""

import numpy as np
from scipy import special

from bandit_sim.arrays import Floats
from bandit_sim.report.study import Series


def log_variance(series: Series, other: Series | None = None) -> float:
    """Of one agent's reward rate, or of its difference from another's. 0 if there is no log."""
    if not series.scenario.is_replay:
        return 0.0
    slope = _influence(series) - (_influence(other) if other else 0)
    return float(slope**2 @ series.block["first.log"][2])


def _influence(series: Series) -> Floats:
    """A higher mean pays more on the arm's share of the pulls, and also moves the shares. The
    second slope is a covariance with the arm's surprises: the likelihood-ratio identity."""
    means, variances, _ = series.block["first.log"]
    share, surprise, product = (
        series.block[f"sum.{name}"] / series.runs
        for name in ("share", "surprise", "expected_surprise")
    )
    return share + (product - (share @ means) * surprise) / variances


def arms_look_alike(series: Series) -> bool:
    """Whether the log's arms pass for equal, by Cochran's Q at the 1% level."""
    means, _, uncertainty = series.block["first.log"]
    centre = np.average(means, weights=1 / uncertainty)
    return not special.chdtrc(len(means) - 1, ((means - centre) ** 2 / uncertainty).sum()) < 0.01
