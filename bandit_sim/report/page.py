"""report.html, one page that needs no other file and no network, and what a notebook shows."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bandit_sim.pictures import image_tag
from bandit_sim.report import published
from bandit_sim.report.advice import advise, glossary
from bandit_sim.report.formatting import Display
from bandit_sim.report.results import Results
from bandit_sim.report.sections import SECTIONS, Plot, Table

_MOST_ROWS, _MOST_NOTEBOOK_ROWS = 300, 30
_NOTEBOOK_TABLES = "measure", "design", "summary", "replay"


class _Filled(NamedTuple):
    """A section of the page, with those of its tables and plots that this study has."""

    heading: str
    parts: list[tuple[Table, Display] | Plot]


def page(results: Results, pictures: dict[str, bytes]) -> str:
    study, paper = results._study, results._study.manifest.paper
    paper_notes = []
    if paper and results._checks:
        tally = published.tally((paper.citation, check) for check in results._checks)
        paper_notes = [paper.citation, *tally, *published.notes(study, results._checks)]
    return _render(
        "page.html",
        results,
        pictures,
        findings=results._findings,
        sections=[one for one in _sections(results, pictures) if one.parts],
        paper_notes=paper_notes,
        most_rows=_MOST_ROWS,
    )


def notebook_view(results: Results) -> str:
    from bandit_sim.report.files import draw_plots

    plots = draw_plots(results, ["png"], 1, ["answer"])
    shown = [results._displays[name] for name in _NOTEBOOK_TABLES if name in results._displays]
    pictures = {name: plot["png"] for name, plot in plots.items()}
    return _render("notebook.html", results, pictures, tables=shown, most_rows=_MOST_NOTEBOOK_ROWS)


def _sections(results: Results, pictures: dict[str, bytes]) -> Iterator[_Filled]:
    for heading, parts in SECTIONS.items():
        found: list[tuple[Table, Display] | Plot] = []
        for part in parts:
            if isinstance(part, Plot) and part.name in pictures:
                found.append(part)
            elif isinstance(part, Table) and part.name in results._displays:
                shown = results._displays[part.name]
                found.append((part.explained(results._study, shown), shown))
        yield _Filled(heading, found)


def _render(template: str, results: Results, pictures: dict[str, bytes], **more: Any) -> str:
    study = results._study
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def prose(text: str) -> Markup:
        """Backticks mark what is typed, as they do in messages."""
        return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(study.naming.plain(text))))

    def picture(name: str, description: str, width: int) -> Markup:
        return Markup(image_tag(pictures[name], description, width) if name in pictures else "")

    templates.filters |= {"prose": prose, "plain": study.naming.plain}
    templates.tests["plot"] = lambda part: isinstance(part, Plot)
    templates.globals["picture"] = picture
    advice = study.remember(advise)
    return templates.get_template(template).render(
        manifest=study.manifest,
        size=glossary.size(study),
        advice=advice,
        small_print=glossary.small_print(study, advice),
        cautions=results._cautions,
        **more,
    )
