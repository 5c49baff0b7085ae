"""report.html, one page that needs no other file and no network, and what a notebook shows."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bandit_sim.base.text import image_tag
from bandit_sim.findings.inference.checks import checks
from bandit_sim.findings.inference.series import Study
from bandit_sim.report import published, wording
from bandit_sim.report.formatting import Display, count_range, format_number
from bandit_sim.report.sections import SECTIONS, PlotEntry, TableEntry

_MOST = 8  # lines of one kind


def definitions(study: Study) -> str:
    scenarios = study.manifest.scenarios

    def span(name: str) -> str:
        return count_range(getattr(scenario, name) for scenario in scenarios)

    tasks = "" if span("tasks") == "1" else f"{span('tasks')} tasks of "
    steps = f"{span('horizon')} {study.naming.units.step}"
    arms = f"{span('arms')} arms"
    if tests := scenarios[0].tests:
        arms = f"the arms of one of {tests:,} tests"
    runs = count_range(series.runs for series in study.series) if study.series else "no"
    made = "Every possible run is counted" if study.is_exact else f"Each agent has {runs} runs"
    lines = [f"In a run, an agent shares {tasks}{steps} among {arms}. {made}."]
    if any(series.has("regret") for series in study.series):
        lines.append("Regret is how far a run falls short of always playing the best arm.")
    if any(series.has("wrong") for series in study.series):
        lines.append(
            "A false winner is declared though it is no better; power is the share of runs that "
            "declare a true one."
        )
    return " ".join(lines)


def assumptions(study: Study) -> list[str]:
    scenarios = study.manifest.scenarios
    lines = [*filter(None, dict.fromkeys(one.worth.words for one in scenarios))]
    for is_cascade, how in ((False, "all pay"), (True, "are met in order up to the first success")):
        if sizes := [
            one.slots for one in scenarios if one.slots > 1 and one.is_cascade == is_cascade
        ]:
            lines.append(
                f"A step plays a list of {count_range(sizes)} arms, which {how}. Regret is "
                "against the best list."
            )
    truths = {first.scenario.truth: first.scenario_name for first, *_ in reversed(study.groups)}
    if len(truths) > 1:  # the verdict has the only one
        lines += [
            f"With {setting}: {truth}" for truth, setting in reversed(truths.items()) if truth
        ][:_MOST]
    guesses = {first.gap_bound for first, *_ in study.groups if first.gap_bound.basis}
    return lines + [
        f"To allow for rare runs, arms are taken to differ by at most "
        f"{format_number(one.gap)}: {one.basis}."
        for one in sorted(guesses, key=lambda one: -one.gap)[:1]
    ]


_MOST_ROWS, _MOST_NOTEBOOK_ROWS = 300, 30
_NOTEBOOK_TABLES = "measure", "own", "design", "summary", "replay"


class _Filled(NamedTuple):
    """A section of the page, with those of its tables and plots that this study has."""

    heading: str
    parts: list[tuple[TableEntry, Display] | PlotEntry]


def page(study: Study, displays: Mapping[str, Display], pictures: Mapping[str, bytes]) -> str:
    paper, checked = study.manifest.paper, study.remember(checks)
    paper_notes = []
    if paper and checked:
        tally = published.tally((paper.citation, check) for check in checked)
        paper_notes = [paper.citation, *tally, *published.notes(study, checked)]
    return _render(
        "page.html",
        study,
        pictures,
        definitions=definitions(study),
        assumptions=assumptions(study),
        sections=[one for one in _sections(study, displays, pictures) if one.parts],
        paper_notes=paper_notes,
        most_rows=_MOST_ROWS,
    )


def notebook_view(
    study: Study, displays: Mapping[str, Display], pictures: Mapping[str, bytes]
) -> str:
    shown = [displays[name] for name in _NOTEBOOK_TABLES if name in displays]
    return _render("notebook.html", study, pictures, tables=shown, most_rows=_MOST_NOTEBOOK_ROWS)


def _sections(
    study: Study, displays: Mapping[str, Display], pictures: Mapping[str, bytes]
) -> Iterator[_Filled]:
    zeros = set()
    if not any(one.has_regret for one in study.series):
        is_usual = all(one.objective.is_usual for one in study.series)
        zeros = {"summary", "worst", *(("comparisons", "across", "overall") if is_usual else ())}
    for heading, parts in SECTIONS.items():
        found: list[tuple[TableEntry, Display] | PlotEntry] = []
        for part in parts:
            if isinstance(part, PlotEntry) and part.name in pictures:
                found.append(part)
            elif isinstance(part, TableEntry) and part.name in displays.keys() - zeros:
                found.append((part.explained(study, displays[part.name]), displays[part.name]))
        yield _Filled(heading, found)


def _render(template: str, study: Study, pictures: Mapping[str, bytes], **more: Any) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def prose(text: str) -> Markup:
        """Backticks mark what is typed, as they do in messages."""
        safe = str(escape(study.naming.plain(text)))
        return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", safe))

    def picture(name: str, description: str, width: int) -> Markup:
        return Markup(image_tag(pictures[name], description, width) if name in pictures else "")

    templates.filters |= {"prose": prose, "plain": study.naming.plain}
    templates.tests["plot"] = lambda part: isinstance(part, PlotEntry)
    templates.globals["picture"] = picture
    return templates.get_template(template).render(
        manifest=study.manifest,
        verdict=wording.verdict(study),
        cautions=wording.caution_lines(study),
        **more,
    )
