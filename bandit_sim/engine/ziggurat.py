"""Tables for the ziggurat samplers (Marsaglia and Tsang, 2000).

A decreasing density is covered by 256 layers of equal area. Layer i spans [0, EDGES[i]] between
HEIGHTS[i] and HEIGHTS[i + 1], so a point left of EDGES[i + 1] is surely under the density.
Layer 0 is the base, and its part beyond EDGES[1] stands for the tail.
"""

import math
from collections.abc import Callable

import numpy as np

from bandit_sim.arrays import Floats

LAYERS = 256
NORMAL_TAIL = 3.6541528853610088
EXPONENTIAL_TAIL = 7.69711747013105


def _layers(
    density: Callable[[float], float], inverse: Callable[[float], float], tail: float, mass: float
) -> tuple[Floats, Floats]:
    area = tail * density(tail) + mass
    edges = [area / density(tail), tail]
    while len(edges) < LAYERS:
        edges.append(inverse(density(edges[-1]) + area / edges[-1]))
    edges.append(0.0)
    return np.array(edges), np.array([density(edge) for edge in edges])


NORMAL_EDGES, NORMAL_HEIGHTS = _layers(
    lambda x: math.exp(-x * x / 2),
    lambda y: math.sqrt(-2 * math.log(y)),
    NORMAL_TAIL,
    math.sqrt(math.pi / 2) * math.erfc(NORMAL_TAIL / math.sqrt(2)),
)
EXPONENTIAL_EDGES, EXPONENTIAL_HEIGHTS = _layers(
    lambda x: math.exp(-x), lambda y: -math.log(y), EXPONENTIAL_TAIL, math.exp(-EXPONENTIAL_TAIL)
)
