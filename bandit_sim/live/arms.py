"""Arms by name or by number."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bandit_sim.base.arrays import Ints
from bandit_sim.base.errors import InputError, shorten, suggest

Arm: TypeAlias = str | int


T = TypeVar("T")


class ArmDict(dict[Arm, T]):
    """An arm that is a whole number is also found by its digits, as a file would spell it."""

    def __missing__(self, arm: Any) -> T:
        if _other_spelling(arm) in self:
            return self[_other_spelling(arm)]
        raise KeyError(arm)


def _other_spelling(arm: Any) -> Any:
    is_digits = isinstance(arm, str) and re.fullmatch(r"0|-?[1-9][0-9]{0,30}", arm)
    return int(arm) if is_digits else str(arm) if isinstance(arm, Integral) else None


class Arms:
    """Maps each arm's name to its place in the agent's arrays. A removed arm leaves a vacant
    place."""

    def __init__(self, names: Sequence[Arm | None]) -> None:
        self.places: dict[Any, int] = {
            name: place for place, name in enumerate(names) if name is not None
        }

    @property
    def names(self) -> list[Arm]:
        return list(self.places)

    def items(self) -> Iterable[tuple[Arm, int]]:
        return self.places.items()

    def __contains__(self, arm: Any) -> bool:
        return isinstance(arm, str | Integral) and bool(
            {arm, _other_spelling(arm)} & self.places.keys()
        )

    def place(self, arm: Any) -> int:
        if arm in self:
            return self.places[arm if arm in self.places else _other_spelling(arm)]
        advice = suggest(str(arm), map(repr, self.names))
        raise InputError(f"there is no arm {shorten(repr(arm))}; {advice}")

    def reorder(self, names: list[Arm]) -> None:
        if len(names) != len(self.places) or set(names) != set(self.places):
            raise ValueError("`order` does not list its arms")
        self.places = {name: self.places[name] for name in names}

    def checked_flags(self, flags: list[int], places: int) -> Ints:
        """Check a saved list that has a 1 for each place that was last on offer."""
        offered = {place for place, flag in enumerate(flags) if flag}
        if len(flags) != places or not offered or not offered <= set(self.places.values()):
            raise ValueError("`offered` does not mark some of its arms")
        return np.array(flags)
