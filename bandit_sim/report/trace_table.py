"""A trace's table, which can also draw its run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from bandit_sim.base.text import image_tag
from bandit_sim.report.trace import Trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TraceTable(pd.DataFrame):
    """Any table that is derived from it is a plain DataFrame."""

    _drawing: tuple[Trace, str, Sequence[int] | None] | None = None  # a pickle leaves it out

    @classmethod
    def of(
        cls, table: pd.DataFrame, trace: Trace, title: str, steps: Sequence[int] | None
    ) -> "TraceTable":
        own = cls(table)
        own._drawing = trace, title, steps
        return own

    def figure(self, steps: Sequence[int] | None = None) -> "Figure":
        """Draw the pulls, under the posteriors before these steps."""
        from bandit_sim.report.plots import style, traces

        if self._drawing is None:
            raise ValueError("only the table that `trace` gave can draw its run; trace it again")
        trace, title, usual = self._drawing
        with style.house_style():
            return traces.figure(trace, title, usual if steps is None else steps)

    def _repr_html_(self) -> str:
        from bandit_sim.report.plots import style

        table = super()._repr_html_() or ""
        if self._drawing is None:
            return table
        with style.house_style():
            picture = style.render(self.figure(), "png")
        return image_tag(picture, "One run, step by step", 900) + table
