"""Published values, marked on one of the report's plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from bandit_sim.inference.series import Series, Study
from bandit_sim.report.plots.style import Pens

_MEASURES = {  # that can be marked on each plot
    "regret": "regret",
    "regret_log": "regret",
    "regret_per_step": "step_regret",
    "best_arm": "final_share",
    "sweep": "regret",
    "sweep_stop_step": "stop_step",
}


def mark(ax: Axes, study: Study, shown: Sequence[Series], pens: Pens) -> None:
    paper = study.manifest.paper
    assert paper
    for claim in paper.claims:
        if claim.measure != _MEASURES.get(str(paper.figure)) or claim.digits is None:
            continue
        series, value = study.series[claim.entry], float(claim.digits)
        if str(paper.figure).startswith("sweep"):
            swept = list(series.swept.values())
            if len(swept) == 1 and not isinstance(swept[0], str) and not claim.step:
                _diamond(ax, swept[0], value, pens.colour(series.entry.agent))
        elif series in shown and claim.arm in (None, series.merits.argmax()):
            _diamond(ax, claim.step or series.scenario.horizon, value, pens.colour(series.label))


def _diamond(ax: Axes, x: float, y: float, colour: str) -> None:
    """Around any that are already there."""
    size = 7 + 4 * sum(np.array_equal(line.get_xydata(), [[x, y]]) for line in ax.lines)
    ax.plot(x, y, "D", mfc="none", mec=colour, mew=1.4, markersize=size, clip_on=False, zorder=5)
    ax.set_ylim(top=max(ax.get_ylim()[1], 1.04 * y))
