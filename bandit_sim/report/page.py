"""report.html: one page that needs no other file and no network."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from bandit_sim.report import published
from bandit_sim.report.formatting import count_range, percent
from bandit_sim.report.results import Results

_MOST_ROWS = 300


def page(results: Results, pictures: dict[str, bytes]) -> str:
    study, paper = results._study, results._study.manifest.paper
    paper_notes = []
    if paper and results._checks:
        tally = published.tally((paper.citation, check) for check in results._checks)
        paper_notes = [*tally, *published.notes(study, results._checks)]
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    scenarios = study.manifest.scenarios

    def span(name: str) -> str:
        return count_range(getattr(scenario, name) for scenario in scenarios)

    runs = "evaluated exactly" if study.is_exact else f"{span('runs')} runs"
    tasks = "" if span("tasks") == "1" else f"{span('tasks')} tasks of "
    return templates.get_template("page.html").render(
        manifest=study.manifest,
        has_lists=study.has_lists,
        size=f"{span('arms')} arms, {tasks}{span('horizon')} steps, {runs}",
        confidence=percent(study.manifest.confidence),
        verdict=results.verdict.splitlines(),
        cautions=results._cautions,
        tables=results._displays,
        paper_notes=paper_notes,
        pictures={name: b64encode(content).decode() for name, content in pictures.items()},
        most_rows=_MOST_ROWS,
    )
