"""Reproductions as a person reads them."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from bandit_sim.commands.reproduction.power import FAULTS
from bandit_sim.commands.reproduction.reproduce import Reproduced
from bandit_sim.report import published
from bandit_sim.report.formatting import Display, count_range, duration
from bandit_sim.studies.config.paths import get
from bandit_sim.studies.config.source import Config


def listing(paths: list[Path]) -> str:
    by_source: dict[str, list[str]] = {}
    width = max(len(path.stem) for path in paths)
    for path in paths:
        config = Config(path)
        line = f"  {path.stem:{width}}  {get(config.data, ('title',)) or ''}"
        by_source.setdefault(str(get(config.data, ("paper", "citation")) or ""), []).append(line)
    return "\n\n".join("\n".join([_wrap(source), *lines]) for source, lines in by_source.items())


def outcome_notes(outcome: Reproduced) -> list[str]:
    paper, plan = outcome.reproduction.paper, outcome.reproduction.plan
    notes = published.notes(outcome.study, outcome.checks)
    if left_out := outcome.reproduction.left_out:
        notes.append(f"Left out: {left_out} of the values, which need more steps or runs.")
    if any(check.claim.exact is None for check in outcome.checks):
        theirs = f" (the source made {paper.runs:,})" if paper.runs else ""
        runs = count_range(one.runs for one in plan.jobs)
        notes.append(f"{runs} runs{theirs}, in {duration(outcome.seconds)}.")
    return notes


def outcome_text(outcome: Reproduced) -> str:
    reproduction, table = outcome.reproduction, published.display(outcome.study, outcome.checks)
    head = f"{reproduction.name}: {reproduction.plan.title}", _wrap(reproduction.paper.citation)
    return "\n".join([*head, table.text(), *map(_wrap, outcome_notes(outcome))])


def tally(outcomes: Sequence[Reproduced], quick: bool) -> str:
    cited = ((one.reproduction.paper.citation, check) for one in outcomes for check in one.checks)
    text = "\n".join(published.tally(cited))
    if quick:
        text += "\nThis was a quick check: it made fewer runs, so its tolerances are wider."
    return text


def power_table(caught: Mapping[str, Sequence[bool | None]]) -> Display:
    """Tabulate whether each reproduction caught each fault."""
    words = {True: "caught", False: "missed", None: ""}
    rows = [[name, *(words[one] for one in row)] for name, row in caught.items()]
    return Display(["reproduction", *FAULTS], [row for row in rows if any(row[1:])])


def _wrap(text: str) -> str:
    return textwrap.fill(text, 100)
