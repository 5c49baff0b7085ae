"""The tables as a person reads them: fewer columns, rounded, with headings in words."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, compress, islice, repeat

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.base.text import distinct
from bandit_sim.findings.inference.comparisons import against_baseline
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.findings.inference.standings import standings
from bandit_sim.report.formatting import Display, format_number, percent, with_error
from bandit_sim.report.tables import SummaryRow
from bandit_sim.report.wording import true_means
from bandit_sim.simulation.measures.criteria import BUILT_IN
from bandit_sim.simulation.measures.statistics import Shown, Statistic, standard_error
from bandit_sim.simulation.measures.table import Measure
from bandit_sim.studies.storage.manifest import short_key

MOST_SCENARIOS = 12  # in the table of agents by scenarios


def _interval(numbers: Floats, write: Callable[[float], str] = format_number) -> str:
    estimate, low, high = map(write, numbers)
    return f"{estimate} ({low} to {high})" if numbers.min() < numbers.max() else estimate


def _across(study: Study) -> dict[str, Display]:
    """Agents by scenarios, and each agent over them all."""
    found = sorted(study.remember(standings), key=lambda one: one.series[0].entry.is_reference)
    if not found:
        return {}
    sign, shown = found[0].series[0].sign, [one.series[:MOST_SCENARIOS] for one in found]
    means = [[one.loss.mean() for one in row] for row in shown]
    cells = [[_with_its_error(one, 4) for one in row] for row in shown]
    write = percent if found[0].series[0].objective.column.is_share else format_number
    overall = [
        [_interval(one.mean, write), write(one.worst_value), _interval(one.worst_ratio)]
        for one in found
    ]
    losses = [[sign * one.mean[0], sign * one.worst_value, one.worst_ratio[0]] for one in found]
    agents, header = [row[0] for row in shown], _scenario_headings(shown[0])
    return {
        "across": _ranked(agents, header, cells, means),
        "overall": _ranked(agents, ["agent", "mean", "worst", "worst ratio"], overall, losses),
    }


def _scenario_headings(row: list[Series]) -> list[str]:
    """A key that is swept alone is named once, over the agents."""
    naming, (key, *others) = row[0].naming, row[0].scenario.swept
    if others:
        return ["agent", *(one.scenario_name for one in row)]
    values = (naming.value(key, one.scenario.swept[key]) for one in row)
    return [f"agent, by {naming.labels.get(key, short_key(key))}", *values]


def _ranked(
    agents: list[Series], header: list[str], cells: list[list[str]], losses: list[list[float]]
) -> Display:
    """Put each column's least loss in bold. References, which come last, do not count."""
    is_reference = [one.entry.is_reference for one in agents]
    ranked = np.where(np.array(is_reference)[:, None], np.inf, losses)
    best = np.argwhere((ranked == ranked.min(axis=0)) & np.isfinite(ranked)) + np.array([0, 1])
    names = (one.name + " (reference)" * one.entry.is_reference for one in agents)
    rows = [[name, *own] for name, own in zip(names, cells, strict=True)]
    bold = frozenset(map(tuple, best.tolist()))
    return Display(header, rows, bold=bold, references=sum(is_reference))


_MOST_PRINTED = 30  # rows
# In the order that they are read
_TABLES = ("own", "design", "stopping", "summary", "replay", "delays", "newcomers", "risks")
# Each of these is shown only where a `stop` has all of one set of keys.
_BY_RULE = {"equivalent": [{"equivalence"}], "futile": [{"futility"}, {"control", "drop_below"}]}


def _cell(row: SummaryRow, column: Statistic, shown: Shown) -> str:
    value = row.get(column.name, math.nan)
    if shown.style == "with_error":
        if row["runs"] == 0:
            return format_number(value, 10)
        return with_error(value, row.get(str(column.error_name), math.nan))
    if shown.style == "percent":
        return percent(value)
    if shown.style == "rate" and not math.isnan(value):
        low, high = (100 * row[f"{column.name}_{end}"] for end in ("low", "high"))
        ends = (format_number(end, 2) if end < 1 else f"{end:.1f}" for end in (low, high))
        return percent(value) + (f" ({' to '.join(ends)})" if low < high else "")
    if shown.style == "steps":
        return "never" if math.isnan(value) else f"{value:,.0f}"
    return format_number(value, 4 if shown.style == "precise" else 3)


def brief(study: Study, rows: list[SummaryRow]) -> list[str]:
    """The main tables as text. Of too many rows, each scenario keeps its best."""
    each = max(_MOST_PRINTED // max(len(study.groups), 1), 1)
    best = (sorted(group, key=lambda one: one.loss.mean())[:each] for group in study.groups)
    kept = set(islice(chain(*best), _MOST_PRINTED) if len(rows) > _MOST_PRINTED else study.series)
    found = _of_summary([pair for pair in zip(study.series, rows, strict=True) if pair[0] in kept])
    if "design" in found:
        del found["stopping"]
    if found.keys() & {"design", "measure", "own"} and not any(row["regret_mean"] for row in rows):
        found.pop("summary", None)  # with equal arms, it is all zeros
    texts = [table.plain(study.naming).text() for name, table in found.items() if name != "risks"]
    if len(kept) < len(rows):
        texts.append(
            f"These are the best {len(kept)} of {len(rows):,} rows; the summary has them all."
        )
    if fitted := _fitted(study):
        texts.append(fitted.plain(study.naming).text())
    return texts


def _of_summary(results: list[tuple[Series, SummaryRow]]) -> dict[str, Display]:
    """A table has a line for each series with any of its measures."""
    tables: dict[str, list[tuple[Measure, Statistic, Shown]]] = {name: [] for name in _TABLES}
    rules = {rule for series, _ in results for rule in series.entry.rules}
    idle = {name for name, sets in _BY_RULE.items() if not any(keys <= rules for keys in sets)}
    if results and not any(series.objective.shows_stuck for series, _ in results):
        idle.add("stuck")
    known = results[0][0].measures.columns if results else {}
    judged = {series.objective.measure.name for series, _ in results}
    idle |= judged - BUILT_IN.nameable.keys() if len(judged) == 1 else set()  # it has its own table
    in_order = sorted(known.values(), key=lambda pair: pair[0].name == "events_used")
    for measure, column in in_order:
        if column.shown and measure.name not in idle:
            tables[column.shown.table].append((measure, column, column.shown))
    found = _judged([series for series, _ in results])
    for name, columns in tables.items():
        lines = [
            (series, [_cell(row, column, shown) for _, column, shown in columns])
            for series, row in results
            if any(series.has(measure.name) for measure, _, _ in columns)
        ]
        if lines:
            headings = [shown.heading for _, _, shown in columns]
            if any(series.scenario.slots > 1 for series, _ in lines):
                headings = [one.replace("best arm", "best list") for one in headings]
            if results[0][0].scenario.is_exact:
                filled = [any(cells) for cells in zip(*(cells for _, cells in lines), strict=True)]
                headings = [one.removesuffix(" ± SE") for one in compress(headings, filled)]
                lines = [(series, list(compress(cells, filled))) for series, cells in lines]
            found[name] = _display(headings, lines)
            if name == "design":
                found[name] = _with_worlds(found[name], [series for series, _ in lines])
    return found


def _with_worlds(table: Display, by_row: list[Series]) -> Display:
    """Add the true means, since a rate of false winners holds only where they do."""
    at = table.words
    rows = [
        [*row[:at], true_means(one), *row[at:]] for row, one in zip(table.rows, by_row, strict=True)
    ]
    return Display([*table.header[:at], "true means", *table.header[at:]], rows, at + 1)


def _judged(results: list[Series]) -> dict[str, Display]:
    """Make a table of the measure that was chosen, if one was."""
    if all(series.objective.is_usual for series in results):
        return {}
    heading = " or ".join(dict.fromkeys(series.objective.words for series in results))
    lines = [(series, [_with_its_error(series)]) for series in results]
    return {
        "measure": _display([heading + ("" if results[0].scenario.is_exact else " ± SE")], lines)
    }


def displays(study: Study, rows: list[SummaryRow]) -> dict[str, Display]:
    """Give the tables for reading that this study has, by name. `rows` are the summary's."""
    found, lines = _of_summary(list(zip(study.series, rows, strict=True))), []
    for group in study.groups:
        for pair in against_baseline(study, group):
            numbers = *map(format_number, pair.interval), percent(pair.relative_gain)
            lines.append((pair.series, [pair.baseline.name, *numbers]))
    if lines:
        table = _display(["baseline", "difference", "low", "high", "gain"], lines)
        found["comparisons"] = table._replace(words=table.words + 1)
    found |= _across(study)
    if fitted := _fitted(study):
        found["fitted"] = fitted
    if lines := [(one, cells) for one in study.series for cells in _priors(one)]:
        table = _display(["prior", "worth, in trials", "its mean", "true means"], lines)
        found["priors"] = table._replace(words=table.words + 1)
    if lines := [(one, _worst_run(one)) for one in study.series if "worst.arms" in one.block]:
        header = ["run", "regret", "most pulled", "pulls", "mean", "best arm", "pulls", "mean"]
        found["worst"] = _display([*header, "believed"], lines)
    return found


def _priors(series: Series) -> Iterator[list[str]]:
    means, is_ranked = series.by_arm("means"), series.scenario.redrawn
    pairs = zip(series.entry.priors, chain(series.entry.prior_arms, repeat(None)), strict=False)
    for prior, arm in sorted(pairs, key=lambda pair: pair[1] or 0):
        met = means if arm is None or is_ranked else means[arm : arm + 1]
        ends = dict.fromkeys(map(format_number, (met.min(), met.max())))
        name = prior.name if arm is None else f"{series.arm_name(arm)}: {prior.name}"
        strength = math.nan if prior.strength is None else prior.strength
        yield [
            name,
            *map(format_number, (strength, float(prior.marginal.mean()))),
            " to ".join(ends),
        ]


def _worst_run(series: Series) -> list[str]:
    arms, pulls, means, believed = series.block["worst.arms"]
    cells = [str(series.block["worst.run"]), format_number(series.block["worst.regret"][-1])]
    names = distinct([*map(series.arm_name, arms.astype(int))], 60)
    for name, count, mean in zip(names, pulls, means, strict=True):
        cells += [name, f"{count:,.0f}", format_number(mean)]
    return [*cells, format_number(believed[1])]


def _fitted(study: Study) -> Display | None:
    rows = {
        (one.name, prior.name): None
        for one in study.series
        for prior in one.entry.priors
        if one.entry.is_fitted
    }
    rows |= {
        ("the environment", prior.name): None
        for one in study.manifest.scenarios
        for prior in one.priors
        if one.is_fitted
    }
    return Display(["prior of", "as fitted"], list(rows), words=2) if rows else None


def _display(header: list[str], lines: list[tuple[Series, list[str]]]) -> Display:
    if not lines[0][0].scenario.swept:
        return Display(["agent", *header], [[series.name, *cells] for series, cells in lines])
    rows = [[series.scenario_name, series.name, *cells] for series, cells in lines]
    return Display(["scenario", "agent", *header], rows, words=2)


def _with_its_error(series: Series, exact_digits: int = 10) -> str:
    scale, sign = (100, "%") if series.objective.column.is_share else (1, "")
    value = scale * series.sign * series.loss.mean()
    if series.scenario.is_exact:
        return format_number(value, exact_digits) + sign
    return with_error(value, scale * standard_error(series.loss)).replace(" ±", f"{sign} ±") + sign
