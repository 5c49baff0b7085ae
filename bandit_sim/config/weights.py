"""Setting one weight of a mixture, as in `prior.weights.0`. The others keep their proportions."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from bandit_sim.config.paths import get, put
from bandit_sim.inputs.document import Place, keyword
from bandit_sim.inputs.numbers import real


def is_a_weight(place: Place) -> bool:
    return len(place) > 2 and keyword(place[-2]) == "weights" and str(place[-1]).isdecimal()


def rebalanced(data: Any, changed: Iterable[Place]) -> Any:
    """Scale the other weights of each mixture in which one was changed, so that they sum to 1."""
    by_prior: dict[Place, set[int]] = {}
    for place in filter(is_a_weight, changed):
        by_prior.setdefault(place[:-2], set()).add(int(place[-1]))
    for prior, fixed in by_prior.items():
        components, weights = (get(data, (*prior, key)) for key in ("mixture", "weights"))
        if isinstance(components, list) and isinstance(weights, dict):  # none had been listed
            count = max(len(components), max(fixed) + 1)
            weights = [weights.get(str(at), 1 / count) for at in range(count)]
        if isinstance(weights, list):
            with suppress(ValueError):  # validation will name the one that is not a number
                weights = _scaled([*map(real, weights)], fixed)
            data = put(data, (*prior, "weights"), weights)
    return data


def _scaled(weights: list[float], fixed: set[int]) -> list[float]:
    free = [at for at in range(len(weights)) if at not in fixed]
    if abs(sum(weights) - 1) < 1e-9:
        return weights
    left = max(1 - sum(weights[at] for at in fixed), 0)
    total = sum(weights[at] for at in free)
    shares = {at: weights[at] / total if total else 1 / len(free) for at in free}
    return [
        float(f"{left * shares[at]:.12g}") if at in shares else weight
        for at, weight in enumerate(weights)
    ]
