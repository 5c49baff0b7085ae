"""A fitted prior beside the counts that it was fitted to."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bandit_sim.base.arrays import ALPHA, Floats, alpha_beta
from bandit_sim.posteriors.distributions import Beta, Dirichlet
from bandit_sim.posteriors.priors.fitting import FLAT_BELOW, Fit
from bandit_sim.report.plots.axes import ordinary_numbers
from bandit_sim.report.plots.fitting import legend_below
from bandit_sim.report.plots.style import COLOURS, GREY, label_text, new_figure

_MOST_OUTCOMES = 5
_SIMULATED = 200_000  # rows


def fit_figure(fit: Fit, counts: Floats, columns: list[str] | None) -> Figure:
    shown = dict(enumerate(columns[:_MOST_OUTCOMES])) if columns else {ALPHA: "successes"}
    rows = -(-(len(shown) + 1) // 2)
    numbers = fit.concentration if columns else alpha_beta(fit.concentration)
    name = f"{'Dirichlet' if columns else 'Beta'}({', '.join(f'{n:.4g}' for n in numbers)})"
    figure = new_figure(9, 0.4 + 3.2 * rows, f"{name}, fitted to {len(counts):,} rows")
    rng, trials = np.random.default_rng(0), counts.sum(axis=1).astype(np.int64)
    sizes = rng.choice(trials, _SIMULATED)
    probabilities = Dirichlet(fit.concentration).sample(_SIMULATED, rng)
    for place, (outcome, column) in enumerate(shown.items()):
        ax, own = figure.add_subplot(rows, 2, place + 1), fit.concentration[outcome]
        predicted = rng.binomial(sizes, probabilities[:, outcome]) / sizes
        prior = Beta(own, np.delete(fit.concentration, outcome).sum())
        _rates(ax, counts[:, outcome] / trials, predicted, prior)
        ax.set_xlabel(f"rate of {label_text(column)}")
    _profile(figure.add_subplot(rows, 2, len(shown) + 1), fit)
    legend_below(figure)
    return figure


def _rates(ax: Axes, observed: Floats, predicted: Floats, prior: Beta) -> None:
    """Observed rates spread wider than true ones, so the fair comparison is with the prediction."""
    low, high = np.quantile(predicted, [0.002, 0.998])
    low, high = min(low, np.quantile(observed, 0.002)), max(high, np.quantile(observed, 0.998))
    edges = np.linspace(low, high + 1e-12, int(np.clip(1.5 * len(observed) ** 0.5, 8, 50)) + 1)
    heights = [
        np.histogram(rates, edges)[0] / len(rates) / np.diff(edges)
        for rates in (observed, predicted)
    ]
    ax.stairs(heights[0], edges, fill=True, color="#cfcfcf", label="observed rates")
    ax.stairs(heights[1], edges, color=COLOURS[1], linewidth=1.4, label="as the fit predicts them")
    rates = np.linspace(low, high, 402)[1:-1]
    ax.plot(rates, prior.density(rates), color=COLOURS[0], label="prior of the true rate")
    ax.set_ylim(0, min(ax.get_ylim()[1], 6 * np.max(heights)))
    ax.set_ylabel("density")


def _profile(ax: Axes, fit: Fit) -> None:
    best = fit.concentration.sum()
    place = np.searchsorted(fit.strengths, best)
    strengths = np.insert(fit.strengths, place, best)
    drops = np.insert(fit.profile - fit.log_likelihood, place, 0)
    depth = max(-1.2 * drops[max(place - 3, 0)], 3 * FLAT_BELOW)
    ax.plot(strengths, drops, ".-", color=COLOURS[2])
    ax.axhline(-FLAT_BELOW, color=GREY, linestyle=":", label="edge of the 95% interval")
    ax.set(xscale="log", ylim=(-depth, 0.08 * depth))
    shown = strengths[drops > -depth]
    ax.set_xlim(shown.min() / 2, min(shown.max() * 2, best * 1000))
    ax.set(xlabel="strength (trials)", ylabel="log-likelihood, less its maximum")
    ordinary_numbers(ax.xaxis)
    ordinary_numbers(ax.yaxis)
