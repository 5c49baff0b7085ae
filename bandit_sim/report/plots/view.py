"""What the figures of a study show: which scenarios and agents, and with which pens."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from matplotlib.axes import Axes

from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.report.plots.style import Pens
from bandit_sim.report.tables import SummaryRow
from bandit_sim.studies.config.figures import FigureSettings
from bandit_sim.studies.naming import Naming


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]
    series: tuple[Series, ...] = ()


class Plot(NamedTuple):
    title: str
    panels: list[Panel]
    notes: list[str]  # on what is left out
    rows: int = 0  # if a panel has a row for each agent or prior: how many
    width: float = 0  # in inches, if it is not the usual one
    formulas: tuple[str, ...] = ()  # that its titles may hold


NOTHING = Plot("", [], [])


T = TypeVar("T")

_MOST_AGENTS, _FEWER_AGENTS, _MOST_SCENARIOS = 14, 7, 6


def evenly_spaced(items: Sequence[T], most: int) -> list[T]:
    picks = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[pick] for pick in picks]


def omitted(shown: int, whole: int, noun: str) -> list[str]:
    return [f"{shown:,} of {whole:,} {noun}"] if shown < whole else []


class View:
    """Every panel shows the same agents, and each agent keeps its pen whichever are shown."""

    def __init__(self, study: Study, rows: list[SummaryRow], settings: FigureSettings) -> None:
        """The settings' names must be spelled as the study spells them."""
        self.settings, self.naming = settings, Naming.of(study.manifest, settings)
        self.study, self.rows = study, dict(zip(study.series, rows, strict=True))
        groups = [one for one in study.groups if one[0].objective is study.series[0].objective]
        self.whole_groups = evenly_spaced(groups, _MOST_SCENARIOS)
        if settings.scenarios:
            by_number = {group[0].entry.scenario: group for group in study.groups}
            self.whole_groups = [by_number[at] for at in settings.scenarios if at in by_number]
        every = {series.label: series for series in study.series}
        usual = self._usual_labels(list(every.values()))
        self.chosen = self._named(every) if settings.agents else list(every)
        shown = self.chosen if settings.agents else usual
        by_label = [{one.label: one for one in group} for group in self.whole_groups]
        self.groups = [[own[label] for label in shown if label in own] for own in by_label]
        self.groups = [group for group in self.groups if group]
        self.pens = self._pens(usual, every)
        self.scenario_notes = omitted(len(self.groups), len(study.groups), "scenarios")
        self.first_scenario_notes = omitted(1, len(study.groups), "scenarios")
        self.agent_notes = omitted(len(shown), len(self.chosen), "agents, from best to worst")

    def scenario_name(self, series: Series) -> str:
        return self.naming.scenario_in_words(series.scenario.swept)

    def _usual_labels(self, every: list[Series]) -> list[str]:
        """Choose among too many agents: any that is not swept, and others from best to worst."""
        if len(every) <= _MOST_AGENTS:
            return [series.label for series in every]
        ranks = dict.fromkeys((series.label for series in every), 0)
        for group in self.study.groups:
            for rank, series in enumerate(sorted(group, key=lambda one: one.loss.mean())):
                ranks[series.label] += rank
        fixed = [series.label for series in every if not series.entry.swept][:_FEWER_AGENTS]
        rest = sorted((label for label in ranks if label not in fixed), key=ranks.__getitem__)
        return fixed + evenly_spaced(rest, _FEWER_AGENTS)

    def _named(self, every: dict[str, Series]) -> list[str]:
        labels = (
            label
            for name in self.settings.agents or ()
            for label, series in every.items()
            if name in (label, series.entry.agent)
        )
        return list(dict.fromkeys(labels))

    def _pens(self, usual: list[str], every: dict[str, Series]) -> Pens:
        colours, names = dict(self.settings.colors), {}
        for label, series in every.items():
            agent = series.entry.agent
            names[label] = self.naming.agent(agent, series.entry.swept)
            if agent in colours:
                colours.setdefault(label, colours[agent])
        return Pens([*usual, *self.chosen, *every], colours, names, self.naming)
