"""Measures that show all that a user's measure is given, and the same worked out from a trace."""

import numpy as np

from bandit_sim import register_measure

NAMES = "given_pulls", "given_rewards", "given_means"
COLUMNS = {name + end for name in NAMES for end in ("", "_mean", "_se")}


def _weighed(by_arm):
    return np.nan_to_num(by_arm) @ np.sqrt(np.arange(by_arm.shape[-1]) + 2)


def register():
    for field, name in enumerate(NAMES):
        register_measure(name)(lambda runs, field=field: _weighed(runs[field]))


def of_task(steps, last_step):
    """`steps` is a task's trace, and its test ends with `last_step`."""
    steps = steps[steps.step <= last_step]
    means = steps.filter(regex=r"^true_mean_\d+$").dropna(axis=1, how="all").to_numpy()
    arms, rewards = (steps.filter(regex=f"^{one}_in_slot_").to_numpy() for one in ("arm", "reward"))
    if not arms.size:
        arms, rewards = steps[["arm"]].to_numpy(), steps[["reward"]].to_numpy()
    counts = ~np.isnan(rewards)
    if "identity_0" in steps:  # a newcomer does not inherit the pulls of its place
        who = steps.filter(regex=r"^identity_\d+$").to_numpy()
        counts &= np.take_along_axis(who, arms, 1) == who.max(axis=0)[arms]
    pulls = np.bincount(arms[counts], minlength=means.shape[1])
    paid = np.bincount(arms[counts], rewards[counts], means.shape[1])
    return [_weighed(one) for one in (pulls, paid, means[-1])]
