"""The world that a rate of false winners is true of, in a few words."""

import numpy as np

from bandit_sim.inference.series import Series, has_equal_arms

_MOST_LISTED = 5


def true_means(series: Series) -> str:
    """Describe the true means, so as to follow the words "the true means are"."""
    scenario, means = series.scenario, series.by_arm("means")
    if has_equal_arms([series]):
        return "all equal"
    if scenario.truth_is == "changing":
        return "changing"
    if scenario.truth_is == "drawn" or scenario.redrawn:
        return "drawn for each run"
    if len(means) > _MOST_LISTED:
        return f"from {np.min(means):.3g} to {np.max(means):.3g}"
    return ", ".join(f"{mean:.4g}" for mean in means)
