"""Registering users' own measures."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeVar

from bandit_sim.base.document import keyword
from bandit_sim.simulation.measures.criteria import Measures, measures_with
from bandit_sim.simulation.measures.own import OwnMeasure, UsersMeasure
from bandit_sim.studies.config.paper import BY_ARM, BY_STEP, EXACT
from bandit_sim.studies.plugins.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

USERS_MEASURES: dict[str, UsersMeasure] = {}

# Besides the built-in measures: other columns of the tables, and other arrays of a block.
_TAKEN = {*BY_ARM, *BY_STEP, *EXACT, "agent", "run", "runs", "horizon", "seed", "tasks", "method"}
_TAKEN |= {"measure", "worst_ratio", "ends", "arms_at_stop", "regret_curve", "reward_curve"}


def register_measure(
    name: str,
    *,
    best: Literal["lowest", "highest"] | None = None,
    bounds: tuple[float, float] | None = None,
) -> Callable[[Function], Function]:
    """Make a function of `runs` a measure of every study that is simulated from now on.

    `runs.pulls`, `runs.rewards` and `runs.means` are arrays by run and arm, at the test's end. The
    function gives one number a run. That is `NAME` in runs.csv, and its mean and standard error
    are `NAME_mean` and `NAME_se` in summary.csv.

    Args:
        best: Which end is the better, if agents are to be judged by it.
        bounds: Its least and greatest possible values, with which a verdict allows for rare runs.

    >>> from bandit_sim import run
    >>> @register_measure("arms_tried")
    ... def arms_tried(runs):
    ...     return (runs.pulls > 0).sum(axis=1)
    >>> arms = {"type": "bernoulli", "means": [0.2, 0.8]}
    >>> results = run({"horizon": 1, "runs": 9, "environment": arms, "agents": ["uniform"]})
    >>> results.summary.arms_tried_mean.tolist()
    [1.0]
    """
    if not isinstance(name, str):
        raise TypeError('give the decorator a name, as in @register_measure("mine")')
    own = keyword(name)
    if not re.fullmatch(r"[^\W\d]\w*", own):
        raise ValueError(f"`{name}` cannot name a column; use letters, digits and `_`")
    others = [one.declared for key, one in USERS_MEASURES.items() if key != own]
    known = measures_with(tuple(others))
    taken = {*_TAKEN, *known.nameable, *(measure.name for measure in known.all)}
    if taken & {own, f"{own}_mean", f"{own}_se"} or own.startswith("task_"):
        raise ValueError(f"`{name}` is built in, or already names a column; choose another name")
    if best not in ("lowest", "highest", None):
        raise ValueError(f'`best` is "lowest", "highest" or None, not {best!r}')
    if bounds is not None and not (len(bounds) == 2 and 0 < bounds[1] - bounds[0] < math.inf):
        raise ValueError("`bounds` are two finite numbers, the lower first")
    declared = OwnMeasure(own, best, None if bounds is None else (1.0 * bounds[0], 1.0 * bounds[1]))
    caller = inspect.stack(0)[1]

    def register(function: Function) -> Function:
        USERS_MEASURES[own] = UsersMeasure(
            declared, function, f"{caller.filename}:{caller.lineno}: "
        )
        return function

    return register


def users_measures() -> tuple[UsersMeasure, ...]:
    """Give those that are registered, each with a hash of its code as that now stands."""
    return tuple(replace(one, key=fingerprint(one.function)) for one in USERS_MEASURES.values())


def known_measures() -> Measures:
    return measures_with(tuple(one.declared for one in USERS_MEASURES.values()))
