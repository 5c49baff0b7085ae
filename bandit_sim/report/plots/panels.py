"""Every figure of a study, by name: its title, and its panels if the study has any."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from bandit_sim.inference.comparisons import against_baseline
from bandit_sim.inference.series import Series, has_equal_arms
from bandit_sim.report.formatting import percent
from bandit_sim.report.plots import (
    beliefs,
    curves,
    landscapes,
    outcomes,
    published,
    sweeps,
    tasks,
    waiting,
)
from bandit_sim.report.plots.style import Pens
from bandit_sim.report.plots.view import View, evenly_spaced, omitted
from bandit_sim.report.waiting import is_waiting
from bandit_sim.storage.labels import setting_text

_MOST_MAPS, _MOST_FOLLOWED, _MOST_LINES, _MOST_PRIORS = 12, 6, 14, 60


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]
    series: tuple[Series, ...] = ()


class Sheet(NamedTuple):
    """A figure, before it is laid out."""

    title: str
    panels: list[Panel]
    notes: list[str]  # on what is left out
    rows: int = 0  # if a panel has a row for each agent or prior: how many


def _by_scenario(
    title: str,
    draw: Callable[[Axes, list[Series], Pens], None],
    needs: str,
    by_row: bool = False,
) -> Callable[[View], Sheet]:
    def sheet(view: View) -> Sheet:
        groups = [[one for one in group if needs in one.block] for group in view.groups]
        panels = [
            Panel(_heading(group), partial(draw, group=group, pens=view.pens), tuple(group))  # type: ignore[call-arg]
            for group in groups
            if group
        ]
        rows = max(map(len, groups), default=0) if by_row else 0
        return Sheet(title, panels, view.scenario_notes + view.agent_notes, rows)

    return sheet


def _setting(series: Series) -> str:
    return setting_text(series.scenario.swept)


def _heading(group: list[Series]) -> str:
    note = "equal arms, so no regret" if has_equal_arms(group) else ""
    return "; ".join(filter(None, [_setting(group[0]), note]))


def _best_arm(view: View) -> Sheet:
    title = f"How often a best {'list' if view.study.has_lists else 'arm'} is chosen"
    return _by_scenario(title, curves.best_arm, "sum.best")(view)


def _comparisons(view: View) -> Sheet:
    pairs = {
        pair.series: pair
        for group in view.whole_groups
        for pair in against_baseline(view.study, group)
    }
    by_group = [[pairs[one] for one in group if one in pairs] for group in view.groups]
    panels = [
        Panel(_setting(own[0].series), partial(outcomes.differences, pairs=own, pens=view.pens))
        for own in by_group
        if own
    ]
    confidence = percent(view.study.manifest.confidence)
    title = f"Paired differences, with Student's joint {confidence} intervals"
    if view.study.is_exact:
        title = "Exact differences"
    notes = view.scenario_notes + view.agent_notes
    return Sheet(title, panels, notes, max(map(len, by_group), default=0))


def _sweep(name: str, view: View) -> Sheet:
    """A line over one axis, or a heat map over two for each value of the others."""
    axes = [axis for axis in view.study.manifest.sweep if sweeps.size(axis) > 1]
    quantity = sweeps.quantity_of(name, view.rows) if view.groups else None
    if not (axes and quantity):
        return Sheet("", [], [])
    by_agent: dict[str, sweeps.Rows] = {}
    for series, row in view.rows.items():
        is_alike = series.objective is view.groups[0][0].objective
        if is_alike and series.label in view.chosen:
            by_agent.setdefault(series.entry.agent, []).append((series, row))
    title = quantity.name.capitalize()
    if len(axes) == 1:
        shown = dict(list(by_agent.items())[:_MOST_LINES])
        pens = view.pens
        if not shown.keys() <= pens.places.keys():
            pens = Pens(shown, view.settings.colors, view.settings.labels)
        draw = partial(sweeps.line, axis=axes[0], by_agent=shown, quantity=quantity, pens=pens)
        notes = omitted(len(shown), len(by_agent), "agents")
        return Sheet(
            title if view.study.is_exact else f"{title}, with 95% intervals",
            [Panel("", draw)],
            notes,
        )
    axes.sort(key=lambda axis: next(iter(axis)).lower().startswith("agents."))
    panels = []
    estimates = np.array([quantity.estimate(row)[0] for own in by_agent.values() for _, row in own])
    scale = sweeps.colour_scale(estimates)  # one for all, so that colours can be compared
    for agent, results in by_agent.items():
        own = [axis for axis in axes if axis.keys() & results[0][0].swept.keys()]
        others = [axis for axis in axes if axis not in own]
        own += others[: max(2 - len(own), 0)]
        grid = sweeps.grid(own, results, quantity)
        for cell in np.ndindex(grid.shape[:-2]):
            picks = zip(own, cell, strict=False)
            setting = setting_text({key: axis[key][at] for axis, at in picks for key in axis})
            draw = partial(
                sweeps.heat_map, axes=own[-2:], values=grid[cell], quantity=quantity, scale=scale
            )
            heading = view.settings.labels.get(agent, agent) + (f"; {setting}" if setting else "")
            panels.append(Panel(heading, draw))
    notes = omitted(min(len(panels), _MOST_MAPS), len(panels), "heat maps")
    return Sheet(title, panels[:_MOST_MAPS], notes)


def _budget(view: View) -> Sheet:
    """Error against budget, where the horizon is swept."""
    is_swept = any("horizon" in axis for axis in view.study.manifest.sweep)
    return _sweep("budget", view) if is_swept else Sheet("", [], [])


def _landscape(view: View) -> Sheet:
    search = view.study.manifest.tuning
    panels = [
        Panel("", partial(landscapes.landscape, search=search, part=part))
        for part in (search.slices if search else [])
        if search
    ]
    return Sheet("The search's smoothed landscape", panels, [])


def _waiting(view: View) -> Sheet:
    panels = []
    for whole in view.groups:
        if group := [*filter(is_waiting, whole)]:
            draws = [waiting.decided, *([waiting.endings] if group[0].wins is not None else [])]
            panels += [
                Panel(_setting(group[0]), partial(draw, group=group, pens=view.pens), tuple(group))
                for draw in draws
            ]
    return Sheet(
        "How much longer, and which arm wins", panels, view.scenario_notes + view.agent_notes
    )


def _priors(view: View) -> Sheet:
    """All that are shown or swept, in the first scenario."""
    group = [one for one in view.whole_groups[0] if one.label in view.chosen] if view.groups else []
    owners = {prior: one for one in group[::-1] for prior in one.entry.priors}
    priors = list(dict.fromkeys(prior for one in group for prior in one.entry.priors))
    if not priors:
        return Sheet("", [], [])
    shown = priors[:_MOST_PRIORS]
    draw = partial(beliefs.priors, shapes=shown, owners=owners, series=group[0], pens=view.pens)
    notes = omitted(len(shown), len(priors), "priors")
    if any(one.entry.has_more_priors for one in group):
        notes.append("only the first few of each agent's")
    rows = len(shown) * 2 // 3 if len(shown) > beliefs.MOST_DENSITIES else 0
    return Sheet("Priors of an arm's mean reward", [Panel(_setting(group[0]), draw)], notes, rows)


def _by_agent(title: str, draw: Callable[..., None], needs: str, view: View) -> Sheet:
    """Make a panel for each agent of the first scenario."""
    able = [one for one in view.whole_groups[0] if needs in one.block] if view.groups else []
    able = [one for one in able if one.label in view.chosen]
    shown = evenly_spaced(
        [one for one in view.groups[0] if one in able] if able else [], _MOST_FOLLOWED
    )
    panels = [
        Panel(
            "; ".join(filter(None, [view.pens.name(one.label), _setting(one)])),
            partial(draw, series=one),
            (one,),
        )
        for one in shown
    ]
    return Sheet(title, panels, omitted(len(shown), len(able), "agents"))


def _posteriors(view: View) -> Sheet:
    title = "Posteriors in run 0: means and 90% intervals"
    sheet = _by_agent(title, beliefs.intervals_by_step, "first.trace", view)
    for series in sheet.panels[0].series if sheet.panels else ():
        shown = len(series.block["first.trace_arms"])
        sheet.notes.extend(
            omitted(shown, series.scenario.arms, "arms: the best and the most pulled")
        )
    return sheet


def _published(view: View) -> Sheet:
    paper = view.study.manifest.paper
    if not (paper and paper.figure) or view.study.shortfall:
        return Sheet("", [], [])
    sheet = SHEETS[paper.figure](view)

    def draw(panel: Panel, ax: Axes) -> None:
        panel.draw(ax)
        published.mark(ax, view.study, panel.series, view.pens)

    return sheet._replace(
        title=f"{sheet.title.partition(', with')[0]}; diamonds are published values",
        panels=[panel._replace(draw=partial(draw, panel)) for panel in sheet.panels],
    )


SHEETS: dict[str, Callable[[View], Sheet]] = {
    "waiting": _waiting,
    "landscape": _landscape,
    "budget": _budget,
    "sweep": partial(_sweep, "sweep"),
    "sweep_stop_step": partial(_sweep, "sweep_stop_step"),
    "sweep_errors": partial(_sweep, "sweep_errors"),
    "reward": _by_scenario("Reward in the replay", curves.reward, "run.reward_rate"),
    "regret": _by_scenario("Cumulative regret", curves.regret, "curve.regret"),
    "tasks": _by_scenario("Regret by task, with 95% intervals", tasks.regret, "run.task_regret"),
    "weights": partial(_by_agent, "How the weights move", tasks.weights, "first.weights"),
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
