"""The results of a study, as callers see them."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bandit_sim.base.document import given, to_data
from bandit_sim.base.errors import DataWarning, InputError, suggest
from bandit_sim.base.settings import checked, under
from bandit_sim.findings.inference import checks
from bandit_sim.findings.inference.series import Study
from bandit_sim.report import published, tables, wording
from bandit_sim.report.displays import brief, displays
from bandit_sim.report.formatting import Display
from bandit_sim.report.sections import about
from bandit_sim.studies.config.figures import FigureSettings
from bandit_sim.studies.naming import nameable
from bandit_sim.studies.storage.folder import Folder
from bandit_sim.studies.storage.manifest import Manifest
from bandit_sim.studies.storage.store import Store

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bandit_sim.report.plots.view import View


class Results:
    """Made by `run` and `load`. Printing it gives the summary and the verdict, and a notebook
    shows those with a plot.

    >>> from bandit_sim import run
    >>> arms = {"type": "bernoulli", "means": [0.2, 0.8]}
    >>> agents = ["uniform", "thompson"]
    >>> results = run({"horizon": 50, "runs": 99, "environment": arms, "agents": agents})
    >>> results.summary.agent.tolist(), results.verdict.split(":")[0]
    (['uniform', 'thompson'], 'thompson wins (95% confidence)')
    """

    def __init__(self, manifest: Manifest, store: Store) -> None:
        self._study = Study(manifest, store)
        for caution in wording.caution_lines(self._study):
            warnings.warn(caution, DataWarning, stacklevel=3)

    @property
    def finished(self) -> bool:
        """Whether every run that the config asks for is here."""
        return self._study.shortfall is None

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each agent and setting."""
        return tables.summary(self._study)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run."""
        return tables.runs(self._study)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each checkpoint."""
        return tables.curves(self._study)

    @cached_property
    def arms(self) -> pd.DataFrame:
        """A row for each arm."""
        return tables.arms(self._study)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each agent but the baseline."""
        return tables.comparisons(self._study)

    @cached_property
    def stops(self) -> pd.DataFrame:
        """With a stopping rule: a row for each run and arm, as they stood at the stop."""
        return tables.stops(self._study)

    @cached_property
    def tasks(self) -> pd.DataFrame:
        """With `tasks`: a row for each."""
        return tables.tasks(self._study)

    @cached_property
    def across(self) -> pd.DataFrame:
        """With several scenarios: a row for each agent, with its average and its worst case."""
        return tables.across(self._study)

    @property
    def best(self) -> dict[str, float]:
        """After `tune`: each searched key, with its value."""
        search = self._study.manifest.tuning
        return {key.name: key.best for key in search.keys} if search else {}

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """After `tune`: a row for each candidate that the search tried, best first."""
        search = self._study.manifest.tuning
        return pd.DataFrame(search.candidates if search else [])

    @cached_property
    def published(self) -> pd.DataFrame:
        """A row for each value in the config's `paper` block, beside the measured one."""
        return published.table(self._study, self._checks)

    @cached_property
    def verdict(self) -> str:
        """Who wins, by how much and how sure that is, and then any cost or caveat that matters."""
        return self._study.naming.plain("\n".join(wording.verdict(self._study)))

    @property
    def figures(self) -> list[str]:
        """The names of the figures that these results have."""
        from bandit_sim.report.plots.drawing import find_plots

        return list(find_plots(self._view({})))

    def plot(
        self,
        name: str,
        ax: "Axes | None" = None,
        *,
        agents: Sequence[str] | None = None,
        scenario: int = 0,
        panel: int = 0,
        labels: Mapping[str, str] | None = None,
        colors: Mapping[str, str] | None = None,
    ) -> "Axes":
        """Draw one of the `figures` on your axes, in your Matplotlib style.

        Args:
            agents, labels, colors: As under `figures` in a config, which gives their defaults.
            scenario: If the environment is swept, counts its settings in the summary's order.
            panel: Where a figure has one for each agent, or for each heat map, counts those.
        """
        from bandit_sim.report.plots.drawing import draw_on

        changes = given(agents=agents, labels=labels, colors=colors, scenarios=[scenario])
        return draw_on(ax, self._view(to_data(changes)), name, panel)

    def plot_regret(
        self, ax: "Axes | None" = None, *, log: bool = False, scenario: int = 0
    ) -> "Axes":
        """The same as `plot("regret")`, or with `log` as `plot("regret_log")`."""
        return self.plot("regret_log" if log else "regret", ax, scenario=scenario)

    def _view(self, changes: Mapping[str, Any]) -> "View":
        from bandit_sim.report.plots.view import View

        known = nameable(self._study.manifest)
        with checked(), under("figures"):
            settings = FigureSettings.model_validate(self._study.figures.as_data() | dict(changes))
            settings.check_names(known)
        return View(self._study, self._rows, settings.matched(known)[0])

    def to_markdown(self, table: str | None = None) -> str:
        """The tables for reading, as Markdown; or just one, such as "summary", or "across", which
        has agents by scenarios with the best in bold."""
        return "\n".join(one.markdown(self._study.naming) for one in self._tables(table).values())

    def to_latex(self, table: str | None = None) -> str:
        """The same as LaTeX `tabular`s, which fit an article's page. Comments say what each is,
        and name any packages that a label's formula needs."""
        from bandit_sim.report.latex import document

        study, tables = self._study, self._tables(table).items()
        return document({about(name, study, one): one for name, one in tables}, study.naming)

    def _tables(self, name: str | None) -> dict[str, Display]:
        if name is not None and name not in self._displays:
            raise InputError(
                f"these results have no table `{name}`; {suggest(name, self._displays)}"
            )
        return {own: one for own, one in self._displays.items() if name in (None, own)}

    def __repr__(self) -> str:
        parts = self._study.shortfall, *brief(self._study, self._rows), self.verdict
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        from bandit_sim.report.page import notebook_view
        from bandit_sim.report.plots.drawing import draw_plots

        plots = draw_plots(self._view({}), ["png"], 1, ["answer"])
        pictures = {name: plot["png"] for name, plot in plots.items()}
        return notebook_view(self._study, self._displays, pictures)

    @cached_property
    def _rows(self) -> list[tables.SummaryRow]:
        return self.summary.to_dict("records")

    @cached_property
    def _displays(self) -> dict[str, Display]:
        found = displays(self._study, self._rows)
        if self._checks:
            found["published"] = published.display(self._study, self._checks)
        return found

    @cached_property
    def _checks(self) -> list[checks.Check]:
        return self._study.remember(checks.checks)


def load(folder: str | PathLike[str]) -> Results:
    """Open stored results. For an unfinished study, it warns and gives the runs that are there.

    >>> from bandit_sim import run
    >>> arms = {"type": "bernoulli", "means": [0.2, 0.8]}
    >>> made = run({"horizon": 50, "runs": 9, "environment": arms, "agents": ["uniform"]}, out="a")
    >>> load("a").summary.equals(made.summary)
    True
    """
    store = Folder(Path(folder))
    return Results(store.manifest(), store)
