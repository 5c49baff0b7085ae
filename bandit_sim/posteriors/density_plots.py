"""How a Beta, a Dirichlet and a Mixture draw themselves, in the caller's Matplotlib style."""

import io
from typing import Any

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.base.text import image_tag

_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])


def axes_or_new(ax: Any) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def as_text(words: str) -> str:
    """Safe from being read as mathematics, or hidden from a legend."""
    return (f" {words}" if words.startswith("_") else words).replace("$", r"\$")


def binned_density(cdf: Any, edges: Floats) -> tuple[Floats, Floats]:
    """The mass in narrow bins, so that spikes and infinite ends stay finite."""
    edges = np.unique(edges)
    return (edges[1:] + edges[:-1]) / 2, np.diff(cdf(edges)) / np.diff(edges)


def beta(ax: Any, belief: Any, style: dict[str, Any]) -> Any:
    ax, edges = axes_or_new(ax), np.linspace(0, 1, 201)
    for part in getattr(belief, "components", [belief]):
        low, high = part.interval(1 - 1e-6)
        if high - low < 0.5:
            edges = np.r_[edges, np.linspace(low, high, 301)]
    label = belief._notation()
    (line,) = ax.plot(*binned_density(belief.cdf, edges), **{"label": label} | style)
    line.sticky_edges.y.append(0)
    ax.update_datalim([(0, 0)])
    ax.set(xlim=(0, 1), xlabel="probability", ylabel="density")
    ax.autoscale(axis="y")
    ax.legend()
    return ax


def _names(belief: Any, labels: list[str]) -> list[str]:
    outcomes = len(belief.mean)
    if labels and len(labels) != outcomes:
        raise ValueError(f"expected {outcomes} labels, one an outcome")
    return [as_text(str(one)) for one in labels] or [f"outcome {at}" for at in range(outcomes)]


def marginals(ax: Any, belief: Any, labels: list[str]) -> Any:
    ax = axes_or_new(ax)
    for place, name in enumerate(_names(belief, labels)):
        dashes = ("-", "--", ":", "-.")[place % 4]  # equal marginals would hide each other
        beta(ax, belief.marginals[place], {"label": name, "linestyle": dashes})
    return ax


def simplex(ax: Any, belief: Any, labels: list[str]) -> Any:
    ax, steps = axes_or_new(ax), 120
    cells = [(i, j, steps - i - j) for i in range(steps + 1) for j in range(steps + 1 - i)]
    points = (np.array(cells) + 0.1) / (steps + 0.3)  # just inside, where the density is finite
    heights = belief.density(points)
    top = heights.max() if min(belief.concentration) >= 1 else np.quantile(heights, 0.95)
    shading = {"shading": "gouraud", "cmap": "Blues", "vmin": 0, "vmax": max(top, 4)}
    image = ax.tripcolor(*(points @ _CORNERS).T, heights, **shading, rasterized=True)
    ax.fill(*_CORNERS.T, fill=False, edgecolor="0.3", linewidth=0.8)
    for corner, name in zip(_CORNERS, _names(belief, labels), strict=True):
        rise = 8 if corner[1] else -9
        ax.annotate(name, corner, (0, rise), textcoords="offset points", ha="center", va="center")
    ax.set(aspect="equal", xlim=(-0.12, 1.12), ylim=(-0.1, 0.97))
    ax.set_axis_off()
    ax.figure.colorbar(image, ax=ax, label="density", shrink=0.7)
    return ax


def as_html(belief: Any) -> str:
    """Give what a notebook shows: the belief in the usual notation, over its density."""
    from matplotlib.figure import Figure

    figure, picture = Figure((4.4, 2.2), layout="constrained"), io.BytesIO()
    ax = belief.plot(figure.subplots())
    words = belief._notation()
    if np.ndim(belief.mean) == 0:
        low, high = belief.interval()
        words += f": mean {belief.mean:.3g}, and 95% from {low:.3g} to {high:.3g}"
    if not 1 < np.size(belief.mean) <= 6:
        ax.get_legend().remove()
    figure.savefig(picture, format="png", dpi=150)
    return f"<p>{words}</p>{image_tag(picture.getvalue(), 'Its density', 400)}"
