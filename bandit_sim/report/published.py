"""Published values beside measured ones, as tables and as a count."""

import math
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from bandit_sim.base.errors import shorten
from bandit_sim.findings.inference.checks import AGREES, DIFFERS, FAILS, LOOSE, Check
from bandit_sim.findings.inference.series import Study
from bandit_sim.report.formatting import Display, format_number, with_error

_COLUMNS = (
    *("agent", "measure", "scenario", "step", "arm", "source", "published", "published_se"),
    *("measured", "measured_se", "tolerance", "verdict", "ours", "less_than"),
)


def table(study: Study, checks: list[Check]) -> pd.DataFrame:
    def row(check: Check) -> tuple[object, ...]:
        claim, series = check.claim, study.series[check.claim.entry]
        published, ours = (math.nan if x is None else float(x) for x in (claim.digits, claim.ours))
        rival = None if claim.rival is None else study.series[claim.rival].label
        place = series.label, claim.measure, series.entry.scenario, claim.step, claim.arm
        values = published, check.published_se, *check.measured[:2], check.tolerance
        return *place, claim.source, *values, check.verdict, ours, rival

    return pd.DataFrame(map(row, checks), columns=_COLUMNS)


def display(study: Study, checks: list[Check]) -> Display:
    header = "scenario", "agent", "value", "source", "published", "measured", "tolerance", "verdict"
    rows = [
        [
            shorten(study.series[check.claim.entry].scenario_name, 48),
            study.series[check.claim.entry].name,
            _subject(check),
            check.claim.source,
            _published(study, check),
            _measured(check),
            format_number(check.tolerance, 2),
            f"{FAILS}: was {check.claim.ours:,f}" if check.has_moved else check.verdict,
        ]
        for check in checks
    ]
    first = 0 if any(row[0] for row in rows) else 1
    return Display(header[first:], [row[first:] for row in rows], words=4 - first)


def notes(study: Study, checks: list[Check]) -> list[str]:
    paper, differing = study.manifest.paper, [one.claim for one in checks if one.verdict == DIFFERS]
    lines = [paper.note] if paper and paper.note else []
    lines += dict.fromkeys(f"Known difference: {claim.differs}" for claim in differing)
    if any(claim.ours is None for claim in differing):
        lines.append("A known difference cannot fail until `ours` pins it to the measured value.")
    return lines


def tally(checks: Iterable[tuple[str, Check]]) -> list[str]:
    """Count the verdicts of some checks, which come with their citations. A value counts once,
    however many set-ups try it."""
    by_value: dict[tuple[str, str], set[str]] = {}
    orders: Counter[str] = Counter()
    for citation, check in checks:
        if check.rival:
            orders[check.verdict] += 1
        else:
            by_value.setdefault((citation, check.claim.identity), set()).add(check.verdict)
    values = Counter(
        next(verdict for verdict in (FAILS, AGREES, DIFFERS, LOOSE) if verdict in verdicts)
        for verdicts in by_value.values()
    )
    lines = [_count(values, "distinct published value")] if values else []
    if mixed := sum(one >= {AGREES, DIFFERS} and FAILS not in one for one in by_value.values()):
        lines.append(f"Of those that agree, {mixed} do so under only one of the set-ups tried.")
    if orders:
        lines.append(_count(orders, "published order"))
    return lines


def _count(counts: Counter[str], noun: str) -> str:
    return (
        f"Of {counts.total()} {noun}{'s' if counts.total() > 1 else ''}: agree {counts[AGREES]}, "
        f"known differences {counts[DIFFERS]}, failures {counts[FAILS]}, "
        f"too loose to tell {counts[LOOSE]}."
    )


def _subject(check: Check) -> str:
    claim = check.claim
    words = claim.measure.replace("_", " ") + (" a step" if claim.per_step else "")
    if claim.since:
        words += f" since {claim.since:,}"
    if claim.arm is not None:
        return f"{words} of arm {claim.arm}"
    return f"{words} at {claim.step:,}" if claim.step else words


def _published(study: Study, check: Check) -> str:
    if check.claim.rival is not None:
        return f"below {study.series[check.claim.rival].name}"
    digits = f"{check.claim.digits:,f}"
    return f"{digits} ± {format_number(check.published_se, 2)}" if check.published_se else digits


def _measured(check: Check) -> str:
    value, se, _ = check.measured
    if check.rival:
        return f"{format_number(value)} and {format_number(check.rival.value)}"
    if check.claim.exact is None or check.claim.digits is None:
        return with_error(value, se)
    places = -int(check.claim.digits.as_tuple().exponent)
    return f"{value:.{max(places, min(places + 3, 7), 0)}f}"
