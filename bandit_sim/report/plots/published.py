"""Published values: marked on one of the report's plots, or else on a plot of their own."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bandit_sim.findings.inference.checks import AGREES, DIFFERS, FAILS, LOOSE, Check
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.report.plots.axes import ordinary_numbers
from bandit_sim.report.plots.style import COLOURS, GREY, Pens, points

Mark = tuple[float, float, str]  # a place, and a colour

_MEASURES = {  # that can be marked on each plot
    "budget": "wrong_choice_rate",
    "regret": "regret",
    "regret_log": "regret",
    "regret_per_step": "step_regret",
    "best_arm": "final_share",
    "sweep": "regret",
    "sweep_stop_step": "stop_step",
}
_VERDICTS = {
    AGREES: ("o", COLOURS[0]),
    LOOSE: ("s", GREY),
    DIFFERS: ("D", COLOURS[4]),
    FAILS: ("X", COLOURS[1]),
}


def marks(study: Study, shown: Sequence[Series], pens: Pens) -> list[Mark]:
    """Find the values that have a place on a panel of the paper's figure."""
    paper, found = study.manifest.paper, list[Mark]()
    assert paper
    for claim in paper.claims:
        if claim.measure != _MEASURES.get(str(paper.figure)) or claim.digits is None:
            continue
        series, value = study.series[claim.entry], float(claim.digits)
        if str(paper.figure).startswith(("sweep", "budget")):
            swept = list(series.swept.values())
            if len(swept) == 1 and not isinstance(swept[0], str) and not claim.step:
                found.append((swept[0], value, pens.colour(series.entry.agent)))
        elif series in shown and claim.arm in (None, series.merits.argmax()):
            found.append((claim.step or series.scenario.horizon, value, pens.colour(series.label)))
    return found


def diamonds(ax: Axes, places: Sequence[Mark]) -> None:
    """Each goes around any that are already in its place."""
    for x, y, colour in places:
        size = points(7 + 4 * sum(np.array_equal(line.get_xydata(), [[x, y]]) for line in ax.lines))
        ax.plot(x, y, "D", mfc="none", mec=colour, mew=1.4, ms=size, clip_on=False, zorder=5)
        ax.set_ylim(top=max(ax.get_ylim()[1], 1.04 * y))


def misses(ax: Axes, checks: Sequence[Check]) -> None:
    """Draw each measured value less the published one, in tolerances. For an order, it is less the
    value that should be the higher."""
    others = [one.rival.value if one.rival else float(one.claim.digits or 0) for one in checks]
    apart = np.array([one.measured.value for one in checks]) - others
    heights = (apart / np.maximum([one.tolerance for one in checks], 1e-300)).clip(-1e6, 1e6)
    ax.axhspan(-1, 1, color=GREY, alpha=0.15, linewidth=0, label="the tolerance")
    for verdict, (marker, colour) in _VERDICTS.items():
        if len(rows := np.flatnonzero([one.verdict == verdict for one in checks])):
            ax.plot(rows + 1, heights[rows], marker, color=colour, ms=points(5), label=verdict)
    reach = 1.15 * max(np.nan_to_num(np.abs(heights)).max(), 1.2)
    if reach > 10:
        ax.set_yscale("symlog", linthresh=1)
    ax.set(xlim=(0.4, len(checks) + 0.6), ylim=(-reach, reach), xlabel="row of the table")
    ax.set_ylabel("measured less published, in tolerances")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ordinary_numbers(ax.yaxis)
