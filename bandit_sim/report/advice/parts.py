"""What advice consists of."""

import math
from collections.abc import Sequence
from typing import NamedTuple

HEADINGS = "What to do", "What it gains", "What it costs or risks"


class Bar(NamedTuple):
    name: str
    value: float
    is_chosen: bool = True
    mark: float = math.nan


class Chart(NamedTuple):
    """The one plot that shows the advice."""

    axis: str
    bars: Sequence[Bar]
    is_share: bool
    bar_words: str = ""  # for the legend, if the bars have marks
    mark_words: str = ""


class Advice(NamedTuple):
    action: str = ""
    gain: str = ""
    costs: Sequence[str] = ()
    chart: Chart | None = None

    @property
    def parts(self) -> list[tuple[str, list[str]]]:
        """Each heading, with its points."""
        points = ([*filter(None, one)] for one in ([self.action], [self.gain], self.costs))
        return [(heading, own) for heading, own in zip(HEADINGS, points, strict=True) if own]

    def lines(self) -> list[str]:
        return [f"{heading}: {' '.join(points)}" for heading, points in self.parts]
