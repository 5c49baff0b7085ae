"""Effective counts, by a regression with a dummy for each arm and each stratum."""

import numpy as np


def within_strata(counts, values):
    """From counts by stratum, arm and outcome."""
    effective, present = np.zeros(counts.shape[1:]), counts.any(axis=(0, 2))
    counts = counts[counts.any(axis=(1, 2))][:, present]
    if not counts.size:
        return effective
    trials = counts.sum(axis=2)
    strata, arms = np.nonzero(trials)
    n, of_arm, of_stratum = (
        trials[strata, arms],
        *(np.eye(one.max() + 1)[one] for one in (arms, strata)),
    )
    design = np.hstack([of_arm, of_stratum])
    if np.linalg.matrix_rank(design) < design.shape[1] - 1:  # some arms never met
        return effective
    roots = np.sqrt(n / np.sqrt((n / trials.max(axis=1)[strata]).clip(0.01, 0.1)))
    effects = np.linalg.pinv(roots[:, None] * design, 1e-10)[: trials.shape[1]] * roots
    # The arms' estimates differ as their effects do, and average to the pooled mean.
    contrasts = effects - n @ of_arm @ effects / n.sum()
    shares = ((contrasts + n / n.sum()) @ (counts[strata, arms] / n[:, None])).clip(0)
    model = contrasts / n @ contrasts.T + 1 / n.sum()
    # Each stratum's own variance counts in the contrasts. The overall mean has the pooled one.
    pooled = variance(counts.sum(axis=(0, 1)), values)
    sizes = trials.sum(axis=1)
    own = variance(counts.sum(axis=1), values) * sizes / np.maximum(sizes - 1, 1)
    sandwich = (
        contrasts * (own[strata] / pooled if pooled > 1e-20 else 1) / n @ contrasts.T + 1 / n.sum()
    )
    singles = np.maximum(np.diag(model), np.diag(sandwich))
    pairs = np.maximum(
        *(np.add.outer(np.diag(one), np.diag(one)) - 2 * one for one in (model, sandwich))
    )
    widening = (pairs / np.add.outer(singles, singles)).max(axis=1).clip(1)
    effective[present] = shares / (shares.sum(axis=1) * singles * widening)[:, None]
    return effective


def variance(counts, values):
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return shares @ values**2 - (shares @ values) ** 2


def by_propensity(arms, propensities, counts, values):
    """From rows, each with an arm's counts of the outcomes."""
    effective = []
    for arm in range(arms.max() + 1):
        own, weights = counts[arms == arm], 1 / propensities[arms == arm]
        total, squares = weights @ own.sum(axis=1), weights**2 @ own.sum(axis=1)
        shares = weights @ own / total
        sandwich = weights**2 @ own @ (values - shares @ values) ** 2 / variance(shares, values)
        unseen = max(counts.sum() - total - 2 * np.sqrt(squares - total), 0)
        effective.append(shares * (total + unseen) ** 2 / (max(squares, sandwich) + unseen**2))
    return np.array(effective)
