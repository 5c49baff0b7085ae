"""Advice on a live test that is simulated from its counts so far."""

import math

import numpy as np

from bandit_sim.inference.series import Series, Study
from bandit_sim.report.advice import words
from bandit_sim.report.advice.parts import Advice, Bar, Chart
from bandit_sim.report.advice.words import sentence
from bandit_sim.report.formatting import listed, percent
from bandit_sim.report.waiting import PLANNED_SHARE, is_waiting, winners

_MOST_NAMED = 3  # arms


def advise(study: Study) -> Advice:
    """It is about the first scenario that waits, and the agent that was quickest there."""
    group = next(own for whole in study.groups if (own := [*filter(is_waiting, whole)]))
    series = min(
        group, key=lambda one: (one.wait(PLANNED_SHARE) or math.inf, one.endings["never stopped"])
    )
    steps, horizon = study.naming.units.step, series.scenario.horizon
    under = f"{words.where(series)}under {words.name(study, series)}"
    under += ", the quickest in these runs," if len(group) > 1 else ""
    if (wait := series.wait(PLANNED_SHARE)) is None:
        action = f"Do not count on a decision within {horizon:,} more {steps}. "
        action += sentence(f"{under} fewer than {percent(PLANNED_SHARE)} of runs reach one")
    else:
        action = f"Plan for {wait:,.0f} more {steps}. "
        action += sentence(f"{under} {percent(PLANNED_SHARE)} of runs reach a decision by then")
    undecided = percent(series.endings["never stopped"])
    cost = f"In {undecided} of runs there is still no decision after {horizon:,} more {steps}."
    if series.has("false_winner"):
        cost += f" In {percent(series.endings['false winner'])} the winner is a false one."
    return Advice(action, _winners(series), [cost], _chart(series, under.removesuffix(",")))


def _winners(series: Series) -> str:
    decided = f"A decision, in {percent(series.stopped_by()[1][-1])} of runs."
    shares = [f"“{name}” in {percent(share)}" for name, share in winners(series).items()]
    if not shares:
        return decided
    return f"{decided} The winner is {listed(shares[:_MOST_NAMED])} of all runs."


def _chart(series: Series, under: str) -> Chart:
    steps, shares = series.stopped_by()
    waits = np.unique(np.ceil(series.scenario.horizon * np.array([1 / 8, 1 / 4, 1 / 2, 1])))
    bars = [
        Bar(
            f"within {wait:,.0f} more {series.naming.units.step}",
            shares[np.searchsorted(steps, wait, "right") - 1],
        )
        for wait in waits
    ]
    return Chart(f"chance of a decision, {under}", bars, is_share=True)
