"""Short names for the kinds of array.

A Beta is stored as the Dirichlet of two outcomes in order of rising reward, which puts beta
before alpha. Only this file knows that. Everywhere else, the order is (alpha, beta).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Words = NDArray[np.uint64]
Flags = NDArray[np.bool_]


BETA, ALPHA = 0, 1  # places along the axis of outcomes


def by_outcome(alpha: Any, beta: Any) -> Floats:
    """The concentrations, counts or probabilities of success and failure, along a last axis."""
    return np.stack(np.broadcast_arrays(beta, alpha), axis=-1).astype(float)


def alpha_beta(outcomes: Any) -> tuple[Any, Any]:
    """The reverse of `by_outcome`."""
    outcomes = np.asarray(outcomes)
    return outcomes[..., ALPHA][()], outcomes[..., BETA][()]
