"""One run: the posteriors at some steps, over a strip of its pulls and rewards."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from bandit_sim.base.errors import shorten
from bandit_sim.base.text import distinct
from bandit_sim.report.plots.axes import label_rows, ordinary_numbers
from bandit_sim.report.plots.beliefs import densities
from bandit_sim.report.plots.fitting import legend_below
from bandit_sim.report.plots.style import COLOURS, GREY, Pens, label_text, new_figure
from bandit_sim.report.trace import Trace

_PANELS, _FRAMES = 6, 30


def figure(trace: Trace, title: str, steps: Sequence[int] | None) -> Figure:
    rows = _rows(trace, steps, _PANELS)
    columns = min(max(len(rows), 1), 3)
    lines = -(-len(rows) // columns)
    page = new_figure(9.6, 2.6 + 2.2 * lines, _title(trace, title))
    grid = page.add_gridspec(lines + 1, columns)
    for place, row in enumerate(rows):
        _posteriors(page.add_subplot(grid[divmod(place, columns)]), trace, row)
    _strip(page.add_subplot(grid[-1, :]), trace, len(trace.steps))
    legend_below(page)
    return page


def frames(trace: Trace, title: str) -> Iterator[Image.Image]:
    for row in _spaced(trace, _FRAMES):
        page = new_figure(7.2, 5.4, _title(trace, title))
        page.set_dpi(90)
        has_posterior = trace.record.has("posterior")
        axes = page.subplots(1 + has_posterior, squeeze=False)[:, 0]
        if has_posterior:
            _posteriors(axes[0], trace, row)
        _strip(axes[-1], trace, row + 1)
        legend_below(page, grow=False)
        canvas: Any = FigureCanvasAgg(page)
        canvas.draw()
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _spaced(trace: Trace, count: int) -> list[int]:
    return np.unique(np.geomspace(1, len(trace.steps), count).round().astype(int) - 1).tolist()


def _rows(trace: Trace, steps: Sequence[int] | None, count: int) -> list[int]:
    if not trace.record.has("posterior"):
        return []
    if steps is None:
        return _spaced(trace, count)
    return np.searchsorted(trace.steps, steps).clip(0, len(trace.steps) - 1).tolist()


def _arms(trace: Trace) -> list[int]:
    return trace.record.leading_arms(len(COLOURS))


def _title(trace: Trace, title: str) -> str:
    shown, arms = len(_arms(trace)), len(trace.start)
    if shown < arms:
        title += f" ({shown} of {arms:,} arms: the best and the most pulled)"
    return title + (f" (one step in {trace.steps[0]:,})" if trace.is_thinned else "")


def _posteriors(ax: Axes, trace: Trace, row: int) -> None:
    arms, state, model = _arms(trace), trace.state_before(row), trace.record.model
    names = distinct([trace.name(arm) for arm in arms], 30)
    pens, truths = Pens(names), trace.history("means")[row]
    there = {arm: name for arm, name in zip(arms, names, strict=True) if trace.is_there(row, arm)}
    arms, names = [*there], [*there.values()]
    beliefs = [model.marginals(state[arm]) for arm in arms]
    proper = [
        (one, pens.line(name))
        for arm, one, name in zip(arms, beliefs, names, strict=True)
        if model.describe(state[arm]) != "flat"
    ]
    if proper:
        densities(ax, proper)
    edge: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "clip_on": False, "zorder": 4}
    (low, high), acted_on = ax.get_xlim(), trace.acted_on(row)
    low, high = min(low, truths[arms].min(initial=low)), max(high, truths[arms].max(initial=high))
    for arm, name in zip(arms, names, strict=True):
        ax.plot(truths[arm], 0.98, "v", color=pens.colour(name), markersize=5, **edge)
        if acted_on and low <= acted_on[1][arm] <= high:
            size = 9 if arm in trace.pulls[0][row] else 5
            ax.plot(acted_on[1][arm], 0, "o", color=pens.colour(name), mec="k", ms=size, **edge)
    ax.plot([], [], "v", color=GREY, label="true mean")
    if acted_on:
        ax.plot([], [], "o", color=GREY, mec="k", label=acted_on[0])
    ax.set_xlim(low, high)
    step, reward = trace.steps[row], trace.table.reward[row]
    played = [*map(trace.name, trace.pulls[0][row])]
    verb = "pays" if len(played) == 1 else "pay"
    words = f"step {step:,}: {shorten(', '.join(played), 80)} {verb} {reward:.3g}"
    if trace.is_thinned:
        words = f"after step {trace.steps[row - 1] if row else 0:,}"
    ax.set_title(label_text(words, 36))


def _strip(ax: Axes, trace: Trace, rows: int) -> None:
    arms, (listed, by_slot) = _arms(trace), trace.pulls
    row_of, slot_of = np.nonzero(~np.isnan(by_slot))
    pulled, rewards = listed[row_of, slot_of], by_slot[row_of, slot_of]
    level = (rewards.min() + rewards.max()) / 2
    is_high = (rewards > level) | trace.is_thinned
    for place, arm in enumerate(arms):
        for wanted, rise in ((True, -0.38), (False, 0.25)):
            x = trace.steps[row_of[(row_of < rows) & (pulled == arm) & (is_high == wanted)]]
            colour = COLOURS[place] if wanted else "#bbbbbb"
            ax.vlines(x, place, place + rise, color=colour, linewidth=1.2, rasterized=len(x) > 2000)
        _mark_changes(ax, trace, arm, place)
    label_rows(ax, distinct([trace.name(arm) for arm in arms], 30))
    is_long = len(trace.steps) > 300 and not (trace.is_thinned or trace.record.has("identities"))
    ax.set(xscale="log" if is_long else "linear", xlabel="step")
    ax.set_xlim(0.9 if is_long else 0, trace.steps[-1] + 1)
    ordinary_numbers(ax.xaxis)
    high = "a reward of 1" if set(rewards) <= {0, 1} else f"a reward above {level:.3g}"
    ax.set_title("Pulls" if trace.is_thinned else f"Pulls: up for {high}, and otherwise down")


def _mark_changes(ax: Axes, trace: Trace, arm: int, place: int) -> None:
    """Mark, in an arm's row, where a new arm comes and where one leaves."""
    if not trace.record.has("identities"):
        return
    identities = trace.history("identities")[:, arm]
    changes = np.flatnonzero(np.diff(identities)) + 1
    for is_there, marker, label in ((True, "k>", "a new arm"), (False, "kx", "an arm has left")):
        if len(steps := trace.steps[changes[(identities[changes] > 0) == is_there]]):
            ax.plot(steps, [place] * len(steps), marker, markersize=4, label=label)
