"""The tables as a person reads them: fewer columns, rounded, with headings in words."""

import math
from collections.abc import Callable
from itertools import chain, islice

from bandit_sim.report.comparisons import against_baseline
from bandit_sim.report.formatting import Display, figure, percent, with_error
from bandit_sim.report.study import Series, Study, describe
from bandit_sim.report.tables import Row

Columns = dict[str, Callable[[Row], str]]

_MOST_PRINTED = 30  # rows


def _with_error(name: str) -> Callable[[Row], str]:
    return lambda row: with_error(row[f"{name}_mean"], row[f"{name}_se"])


def _figure(name: str, digits: int = 3) -> Callable[[Row], str]:
    return lambda row: figure(row[name], digits)


def _percent(name: str) -> Callable[[Row], str]:
    return lambda row: percent(row[name])


def _steps(name: str) -> Callable[[Row], str]:
    return lambda row: "never" if math.isnan(row[name]) else f"{row[name]:,.0f}"


_REGRET: Columns = {
    "regret ± SE": _with_error("regret"),
    "median": _figure("regret_median"),
    "worst 5%": _figure("regret_worst5"),
    "best arm": _percent("best_arm_rate"),
    "stuck": _percent("stuck_rate"),
}
_RISKS: Columns = {
    "regret q05": _figure("regret_q05"),
    "regret q95": _figure("regret_q95"),
    "simple regret ± SE": _with_error("simple_regret"),
    "bias ± SE": _with_error("bias"),
    "90% coverage": _percent("coverage_mean"),
}
_STOPPING: Columns = {
    "stops at ± SE": _with_error("stop_step"),
    "median": _steps("stop_step_median"),
    "95% by": _steps("stop_step_q95"),
    "never stops": _percent("never_stopped_rate"),
    "wrong arm": _percent("wrong_rate"),
}
_REPLAY: Columns = {
    "reward per step": _figure("reward_rate", 4),
    "low": _figure("reward_rate_low", 4),
    "high": _figure("reward_rate_high", 4),
    "events used": lambda row: f"{row['events_used']:,.0f}",
}
_KINDS = (
    ("summary", "regret_median", _REGRET),
    ("replay", "reward_rate", _REPLAY),
    ("stopping", "stop_rate", _STOPPING),
    ("risks", "regret_median", _RISKS),
)


def brief(study: Study, rows: list[Row]) -> list[str]:
    """The main tables as text. Of too many rows, each scenario keeps its best."""
    each = max(_MOST_PRINTED // max(len(study.groups), 1), 1)
    best = (sorted(group, key=lambda one: one.loss.mean())[:each] for group in study.groups)
    kept = set(islice(chain(*best), _MOST_PRINTED) if len(rows) > _MOST_PRINTED else study.series)
    found = _of_summary([pair for pair in zip(study.series, rows, strict=True) if pair[0] in kept])
    if "stopping" in found and not any(row["regret_mean"] for row in rows):
        del found["summary"]  # with equal arms, it is all zeros
    texts = [table.text() for name, table in found.items() if name != "risks"]
    more = f"These are the best {len(kept)} of {len(rows):,} rows; the summary has them all."
    return texts + [more] * (len(kept) < len(rows))


def _of_summary(results: list[tuple[Series, Row]]) -> dict[str, Display]:
    found = {}
    for name, needs, columns in _KINDS:
        lines = [
            (series, [show(row) for show in columns.values()])
            for series, row in results
            if not math.isnan(row.get(needs, math.nan))
        ]
        if lines:
            found[name] = _display(list(columns), lines)
    return found


def displays(study: Study, rows: list[Row]) -> dict[str, Display]:
    """By name, those that apply. `rows` are the summary's."""
    found, lines = _of_summary(list(zip(study.series, rows, strict=True))), []
    for group in study.groups:
        for pair in against_baseline(study, group):
            lines.append((pair.series, [pair.baseline.label, *map(figure, pair.interval)]))
    if lines:
        table = _display(["baseline", "difference", "low", "high"], lines)
        found["comparisons"] = table._replace(words=table.words + 1)
    return found


def _display(header: list[str], lines: list[tuple[Series, list[str]]]) -> Display:
    if not lines[0][0].scenario.swept:
        return Display(["agent", *header], [[series.label, *cells] for series, cells in lines])
    rows = [[describe(series.scenario.swept), series.label, *cells] for series, cells in lines]
    return Display(["setting", "agent", *header], rows, words=2)
