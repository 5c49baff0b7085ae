"""Every figure of a study, by name: its title, and its panels if the study has any."""

from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes

from bandit_sim.findings.inference.checks import checks
from bandit_sim.findings.inference.comparisons import against_baseline
from bandit_sim.findings.inference.series import Series, has_equal_arms
from bandit_sim.report.formatting import percent
from bandit_sim.report.plots import (
    answer,
    beliefs,
    curves,
    landscapes,
    outcomes,
    published,
    waiting,
)
from bandit_sim.report.plots.difference import difference_plot
from bandit_sim.report.plots.style import Pens
from bandit_sim.report.plots.sweeps import budget_plot, sweep_plot
from bandit_sim.report.plots.view import NOTHING, Panel, Plot, View, evenly_spaced, omitted

_MOST_FOLLOWED, _MOST_PRIORS = 6, 60


def _by_scenario(
    title: str,
    draw: Callable[[Axes, list[Series], Pens], None],
    needs: str,
    by_row: bool = False,
) -> Callable[[View], Plot]:
    def plot(view: View) -> Plot:
        groups = [[one for one in group if needs in one.block] for group in view.groups]
        panels = [
            Panel(_heading(view, group), partial(draw, group=group, pens=view.pens), tuple(group))  # type: ignore[call-arg]
            for group in groups
            if group
        ]
        rows = max(map(len, groups), default=0) if by_row else 0
        return Plot(title, panels, view.scenario_notes + view.agent_notes, rows)

    return plot


def _heading(view: View, group: list[Series]) -> str:
    note = "equal arms, so no regret" if has_equal_arms(group) else ""
    return "; ".join(filter(None, [view.scenario_name(group[0]), note]))


def _best_arm(view: View) -> Plot:
    title = f"How often a best {'list' if view.study.has_lists else 'arm'} is chosen"
    return _by_scenario(title, curves.best_arm, "sum.best")(view)


def _comparisons(view: View) -> Plot:
    pairs = {
        pair.series: pair
        for group in view.whole_groups
        for pair in against_baseline(view.study, group)
    }
    by_group = [[pairs[one] for one in group if one in pairs] for group in view.groups]
    panels = [
        Panel(
            view.scenario_name(own[0].series),
            partial(outcomes.differences, pairs=own, pens=view.pens),
        )
        for own in by_group
        if own
    ]
    confidence = percent(view.study.manifest.confidence)
    title = (
        f"Paired differences, with Student's joint {confidence} intervals; the verdict is stricter"
    )
    if view.study.is_exact:
        title = "Exact differences"
    notes = view.scenario_notes + view.agent_notes
    return Plot(title, panels, notes, max(map(len, by_group), default=0))


def _landscape(view: View) -> Plot:
    search = view.study.manifest.tuning
    panels = [
        Panel("", partial(landscapes.landscape, search=search, part=part, pens=view.pens))
        for part in (search.slices if search else [])
        if search
    ]
    return Plot("The search's smoothed landscape", panels, [])


def _waiting(view: View) -> Plot:
    panels, groups = [], [[one for one in whole if one.is_waiting] for whole in view.groups]
    names = [
        *dict.fromkeys(name for group in groups for one in group for name in waiting.winners(one))
    ]
    for group in filter(None, groups):
        draws: list[Callable[..., None]] = [waiting.decided]
        draws += [partial(waiting.endings, names=names)] if group[0].wins is not None else []
        panels += [
            Panel(
                view.scenario_name(group[0]),
                partial(draw, group=group, pens=view.pens),
                tuple(group),
            )
            for draw in draws
        ]
    notes = view.scenario_notes + view.agent_notes
    return Plot("How much longer, and which arm wins", panels, notes)


def _priors(view: View) -> Plot:
    """All that are shown or swept, in the first scenario."""
    group = [one for one in view.whole_groups[0] if one.label in view.chosen] if view.groups else []
    owners = {prior: one for one in group[::-1] for prior in one.entry.priors}
    priors = list(dict.fromkeys(prior for one in group for prior in one.entry.priors))
    if not priors:
        return NOTHING
    shown = priors[:_MOST_PRIORS]
    draw = partial(beliefs.priors, shapes=shown, owners=owners, series=group[0], pens=view.pens)
    notes = omitted(len(shown), len(priors), "priors")
    if any(one.entry.has_more_priors for one in group):
        notes.append("only the first few of each agent's")
    notes += view.first_scenario_notes
    rows = len(shown) if len(shown) > beliefs.MOST_DENSITIES else 0
    return Plot(
        "Priors of an arm's mean reward", [Panel(view.scenario_name(group[0]), draw)], notes, rows
    )


def _by_agent(title: str, draw: Callable[..., None], needs: str, view: View) -> Plot:
    """Make a panel for each agent of the first scenario."""
    able = [one for one in view.whole_groups[0] if needs in one.block] if view.groups else []
    able = [one for one in able if one.label in view.chosen]
    shown = evenly_spaced(
        [one for one in view.groups[0] if one in able] if able else [], _MOST_FOLLOWED
    )
    panels = [
        Panel(
            "; ".join(filter(None, [view.pens.name(one.label), view.scenario_name(one)])),
            partial(draw, series=one, pens=view.pens),
            (one,),
        )
        for one in shown
    ]
    return Plot(title, panels, omitted(len(shown), len(able), "agents") + view.first_scenario_notes)


def _posteriors(view: View) -> Plot:
    title = "Posteriors in run 0: means and 90% intervals"
    plot = _by_agent(title, beliefs.intervals_by_step, "first.trace", view)
    for series in plot.panels[0].series if plot.panels else ():
        shown = len(series.block["first.trace_arms"])
        plot.notes.extend(
            omitted(shown, series.scenario.arms, "arms: the best and the most pulled")
        )
    return plot


def _published(view: View) -> Plot:
    """Mark the values on the paper's own figure, if it has a place for any. Otherwise, draw how far
    each lies from ours."""
    paper, found = view.study.manifest.paper, view.study.remember(checks)
    if not (paper and found):
        return NOTHING
    plot = MAKERS[paper.figure](view) if paper.figure else NOTHING
    marks = [published.marks(view.study, panel.series, view.pens) for panel in plot.panels]
    if not any(marks):
        draw_misses = partial(published.misses, checks=found)
        return Plot("Measured beside published values", [Panel("", draw_misses)], [])

    def draw(panel: Panel, own: list[published.Mark], ax: Axes) -> None:
        panel.draw(ax)
        published.diamonds(ax, own)

    return plot._replace(
        title=f"{plot.title.partition(', with')[0]}; diamonds are published values",
        panels=[
            panel._replace(draw=partial(draw, panel, own))
            for panel, own in zip(plot.panels, marks, strict=True)
        ],
    )


def _answer(view: View) -> Plot:
    if not (chart := answer.chart_of(view.study)):
        return NOTHING
    pens = Pens(naming=view.study.naming)
    draw = partial(answer.bars, chart=chart, pens=pens)
    return Plot("", [Panel("", draw)], [], len(chart.bars), width=4.6)


MAKERS: dict[str, Callable[[View], Plot]] = {
    "answer": _answer,
    "waiting": _waiting,
    "landscape": _landscape,
    "budget": budget_plot,
    "difference": difference_plot,
    "sweep": partial(sweep_plot, "sweep"),
    "sweep_stop_step": partial(sweep_plot, "sweep_stop_step"),
    "sweep_errors": partial(sweep_plot, "sweep_errors"),
    "reward": _by_scenario("Reward in the replay", curves.reward, "run.reward_rate"),
    "regret": _by_scenario("Cumulative regret", curves.regret, "curve.regret"),
    "tasks": _by_scenario(
        "Regret by task, with 95% intervals", curves.regret_by_task, "run.task_regret"
    ),
    "weights": partial(_by_agent, "How the weights move", curves.weights, "first.weights"),
    "stopping": _by_scenario("When runs stop", curves.stopping, "run.stop_step"),
    "decisions": _by_scenario("What runs decide", outcomes.decisions, "run.wrong", True),
    "comparisons": _comparisons,
    "final_regret": _by_scenario(
        "The spread of final regret", outcomes.final_regret, "run.stuck", True
    ),
    "worst_run": _by_scenario("Each agent's worst run", curves.worst_run, "worst.regret"),
    "regret_log": _by_scenario(
        "Cumulative regret, on a log axis", curves.regret_log, "curve.regret"
    ),
    "regret_per_step": _by_scenario("Regret per step", curves.regret_per_step, "curve.regret"),
    "best_arm": _best_arm,
    "pulls": _by_scenario("Pulls per arm", outcomes.pulls, "sum.pulls"),
    "priors": _priors,
    "posteriors": _posteriors,
    "published": _published,
}
