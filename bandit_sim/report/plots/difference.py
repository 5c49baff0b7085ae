"""Where each of two agents does better, over two swept keys of the environment."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from bandit_sim.findings.inference.comparisons import Comparison, against_baseline
from bandit_sim.report.formatting import percent
from bandit_sim.report.plots.axes import colour_bar, ordinary_numbers, percentages
from bandit_sim.report.plots.style import GREY
from bandit_sim.report.plots.sweeps import Quantity, label_map, places, size
from bandit_sim.report.plots.view import NOTHING, Panel, Plot, View, omitted
from bandit_sim.studies.storage.manifest import Axis

_MOST_MAPS = 4


def difference_plot(view: View) -> Plot:
    study, swept = view.study, {key for one in view.study.series for key in one.scenario.swept}
    axes = [axis for axis in study.manifest.sweep if size(axis) > 1 and swept & axis.keys()]
    are_rates = all(key.lower().startswith("environment.") for key in swept)
    if len(axes) != 2 or not are_rates or len({one.objective for one in study.series}) > 1:
        return NOTHING
    by_rivals: dict[tuple[str, str], list[Comparison]] = {}
    for pair in (one for group in study.groups for one in against_baseline(study, group)):
        if pair.series.label in view.chosen:
            by_rivals.setdefault((pair.series.label, pair.baseline.label), []).append(pair)
    shown = [*by_rivals.values()][:_MOST_MAPS]
    gains = np.array([pair.gain for pairs in shown for pair in pairs])
    if not np.nan_to_num(gains).any():
        return NOTHING
    draw = partial(
        _map, axes=axes, reach=np.nanmax(np.abs(gains)), is_alone=len(shown) == 1, view=view
    )
    panels = [
        Panel(" against ".join(map(view.pens.name, rivals)), partial(draw, pairs=pairs))
        for rivals, pairs in zip(by_rivals, shown, strict=False)
    ]
    return Plot("Where each does better", panels, omitted(len(shown), len(by_rivals), "agents"))


def _map(
    ax: Axes, pairs: list[Comparison], axes: list[Axis], reach: float, is_alone: bool, view: View
) -> None:
    gains, is_unclear = np.full([*map(size, axes)], np.nan), np.zeros([*map(size, axes)], bool)
    for pair in pairs:
        cell = np.ix_(*(places(pair.series, axis) for axis in axes))
        _, low, high = pair.interval
        gains[cell], is_unclear[cell] = pair.gain, not (low > 0 or high < 0 or low == high)
    image = ax.imshow(gains, "RdBu", CenteredNorm(0, reach), origin="lower", aspect="auto")
    pens = view.pens
    label_map(ax, axes[0], axes[1], pens)
    own = pens.name(pairs[0].series.label) if is_alone else "the other agent"
    for name, end in ((own, 0.85), (pens.name(pairs[0].baseline.label), 0.15)):
        ax.plot([], [], "s", color=image.cmap(end), label=pens.text(f"{name} does better"))
    if is_unclear.any():
        label = f"unclear, at {percent(view.study.manifest.confidence)} confidence"
        ax.plot(*np.nonzero(is_unclear)[::-1], ".", color=GREY, label=label)
    quantity = Quantity(pairs[0].series.objective.column_name)
    bar = colour_bar(ax, image, pens.text(f"gain in {quantity.name}"))
    (percentages if quantity.is_share else ordinary_numbers)(bar.ax.yaxis)
