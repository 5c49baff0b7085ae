"""A figure before it is laid out."""

from collections.abc import Callable
from typing import NamedTuple

from matplotlib.axes import Axes

from bandit_sim.inference.series import Series


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]
    series: tuple[Series, ...] = ()


class Plot(NamedTuple):
    title: str
    panels: list[Panel]
    notes: list[str]  # on what is left out
    rows: int = 0  # if a panel has a row for each agent or prior: how many
    width: float = 0  # in inches, if it is not the usual one
    formulas: tuple[str, ...] = ()  # that its titles may hold


NOTHING = Plot("", [], [])
