"""The three agents that look ahead, for Betas given as rows of wins and losses."""

from functools import cache
from itertools import product

import numpy as np
from scipy import special


@cache
def gittins_index(wins, losses, depth, discount):
    """The charge for a pull at which the first pull, and the best plan after it, break even."""
    low, width = 0.0, 1.0
    for _ in range(4):
        charges, values = low + width * np.arange(65)[:, None] / 64, np.zeros((65, depth + 1))
        for pulls in range(depth - 1, -1, -1):
            rates = (wins + np.arange(pulls + 1)) / (wins + losses + pulls)
            later = rates * values[:, 1:] + (1 - rates) * values[:, :-1]
            values = np.maximum(rates - charges + discount * later, 0)
        width /= 64
        low += width * ((values[:, 0] > 0).sum() - 1)
    return low


def optimal_values(betas, steps):
    """The wins that each arm leads to, if the best plan follows."""
    arms = [*map(tuple, betas.tolist())]
    return np.array([_after_pull(arms, at, steps) for at in range(len(arms))])


def _after_pull(arms, at, steps):
    (a, b), rest = arms[at], (*arms[:at], *arms[at + 1 :])
    won, lost = (_value(tuple(sorted((*rest, one))), steps - 1) for one in ((a + 1, b), (a, b + 1)))
    return (a * (1 + won) + b * lost) / (a + b)


@cache
def _value(arms, steps):
    return max(_after_pull(arms, at, steps) for at in range(len(arms))) if steps else 0.0


def ids_chances(betas):
    """The mixture of two arms with the least squared regret for its information on the best."""
    edges = np.sin(np.linspace(0, np.pi / 2, 401)) ** 2
    rates, arms = (edges[1:] + edges[:-1]) / 2, len(betas)
    masses = np.diff(special.betainc(betas[:, :1], betas[:, 1:], edges)) + 1e-300
    below = masses.cumsum(axis=1) - masses / 2
    means_below = ((masses * rates).cumsum(axis=1) - masses * rates / 2) / below
    weights = masses / below * below.prod(axis=0) + 1e-300
    chances = weights.sum(axis=1)
    means = weights @ means_below.T / chances[:, None]  # [best, arm]
    np.fill_diagonal(means, weights @ rates / chances)
    chances /= chances.sum()
    mean = chances @ means
    regrets = chances @ means.diagonal() - mean
    gains = chances @ (special.rel_entr(means, mean) + special.rel_entr(1 - means, 1 - mean))
    pairs, units = product(range(arms), repeat=2), np.eye(arms)
    shares = np.linspace(0, 1, 101)[:, None]
    mixtures = np.vstack([shares * units[one] + (1 - shares) * units[two] for one, two in pairs])
    ratios = (mixtures @ regrets) ** 2 / np.maximum(mixtures @ gains, 1e-200)
    return mixtures[ratios <= 1.02 * ratios.min()].mean(axis=0)  # the manual allows a small error
