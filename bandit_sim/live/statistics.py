"""All that an agent has learnt, as named numbers. docs/python.md lists the names."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.errors import shorten
from bandit_sim.engine.state import LAST_ARM, STEPS, Saved, State
from bandit_sim.live import plugin_state
from bandit_sim.simulation.builder import Built
from bandit_sim.studies.plugins.checked import UsersAgent

PLUGIN = "plugin"  # the name of whatever a user's class remembers
LARGEST = 1e300

_Statistic = tuple[Saved, NDArray[Any]]  # with a view of its numbers


def save(built: Built) -> dict[str, Any]:
    for part in parts_with(built, "before_saving"):
        part.before_saving()
    state = built.problem.model.mirror(built.posterior.watches()["posterior"])
    found = {
        mark.name: view.clip(-LARGEST).tolist() if view.dtype == float else view.tolist()
        for mark, view in _statistics(built, state)
    }
    own = users_object(built)
    return found if own is None else found | {PLUGIN: plugin_state.save(own)}


def restore(built: Built, saved: Mapping[str, Any], steps: int) -> None:
    """Fill in a fresh agent. This raises ValueError, with the reason, if `saved` is damaged."""
    model, in_loop = built.problem.model, built.posterior.watches()["posterior"]
    state, own = model.mirror(in_loop).copy(), users_object(built)
    statistics = list(_statistics(built, state))
    names = {mark.name for mark, _ in statistics} | (set() if own is None else {PLUGIN})
    for name in sorted(names ^ saved.keys()):
        raise ValueError(f"`{shorten(name)}` is {'missing' if name in names else 'not known'}")
    for mark, view in statistics:
        high = steps + 1 if mark.high == STEPS else float(mark.high)  # counts may be fractions
        view[...] = checked(saved[mark.name], mark._replace(high=high), view)
    if not model.is_sound(state):
        raise ValueError("no prior and rewards could lead to its posterior")
    in_loop[...] = model.mirror(state)
    for part in parts_with(built, "after_loading"):
        part.after_loading(steps)
    if own is not None:
        plugin_state.restore(own, saved[PLUGIN])


def parts_with(built: Built, method: str) -> list[Any]:
    return [part for part, _, _ in _parts(built) if method in vars(type(part))]


def users_object(built: Built) -> Any:
    return next((part.agent for part, _, _ in _parts(built) if isinstance(part, UsersAgent)), None)


def checked(data: Any, mark: Saved, view: NDArray[Any]) -> NDArray[Any]:
    numbers = np.array(data, object)
    is_numeric = all(isinstance(one, int | float) for one in numbers.flat)
    if not is_numeric or numbers.shape != view.shape:
        size = " by ".join(map(str, view.shape))
        raise ValueError(f"`{mark.name}` must be {f'{size} numbers' if size else 'a number'}")
    numbers = numbers.astype(float)
    is_whole = view.dtype == float or ((numbers == numbers.round()) & (numbers < 2**62)).all()
    if not (is_whole and ((numbers >= mark.low) & (numbers <= float(mark.high))).all()):
        raise ValueError(f"`{mark.name}` holds a number that it cannot have")
    return numbers


def _statistics(built: Built, state: NDArray[Any]) -> Iterator[_Statistic]:
    """`state` is the posterior's, in the user's terms. Two parts may keep one statistic."""
    if "posterior" in built.watches:
        for name, view in built.problem.model.statistics(state).items():
            yield Saved(name, -LARGEST), view
    for part, prefix, arms in _parts(built):
        for field, mark in _marks(part).items():
            view = (
                part.as_array()[field][0, ...] if isinstance(part, State) else getattr(part, field)
            )
            if isinstance(view, np.ndarray):
                high = arms - 1 if mark.high == LAST_ARM else mark.high
                yield mark._replace(name=prefix + mark.name, high=high), view


def _marks(part: Any) -> dict[str, Saved]:
    hints = getattr(type(part), "__annotations__", {})
    notes = ((field, note) for field in hints for note in getattr(hints[field], "__metadata__", ()))
    return {field: note for field, note in notes if isinstance(note, Saved)}


def _parts(built: Built) -> list[tuple[Any, str, int]]:
    """List each built-in part once, with the start of its names and the number of its arms."""
    found: dict[int, tuple[Any, str, int]] = {}

    def visit(part: Any, prefix: str, arms: int) -> None:
        if id(part) in found or not (isinstance(part, State) or hasattr(type(part), "_fields")):
            return
        found[id(part)], marks = (part, prefix, arms), _marks(part)
        if not isinstance(part, State | UsersAgent):
            for field, inner in part._asdict().items():
                visit(inner, f"{marks[field].name}_" if field in marks else prefix, arms)

    visit(built.subsample, "", len(built.mask.flags))  # first, since it closes arms
    visit(built.posterior, "", built.problem.arms)
    visit(built.agent, "", built.problem.arms)
    return list(found.values())
