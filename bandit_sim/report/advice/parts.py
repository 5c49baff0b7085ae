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
    cost: str = ""
    chart: Chart | None = None

    @property
    def parts(self) -> list[tuple[str, str]]:
        texts = self.action, self.gain, self.cost
        return [(heading, text) for heading, text in zip(HEADINGS, texts, strict=True) if text]

    def lines(self) -> list[str]:
        return [f"{heading}: {text}" for heading, text in self.parts]
