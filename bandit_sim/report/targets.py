"""Whether the values that a search chose meet each of its targets, by the study's fresh runs."""

import math

from bandit_sim.inference.series import Series, Study
from bandit_sim.measures.table import nameable_columns
from bandit_sim.numerics import normal_quantile
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.report.worlds import true_means
from bandit_sim.storage.manifest import TargetEntry, TuningEntry

_EXACT_ENOUGH = 0.01  # of a target: how near an exact value must come


def aimed_at(study: Study, search: TuningEntry) -> list[tuple[Series, TargetEntry]]:
    return [
        (series, target)
        for target in search.targets
        for series in study.series
        if series.label == search.agent and series.scenario.swept == target.swept
    ]


def is_met(study: Study, series: Series, measure: str, value: float) -> bool:
    estimate, low, high = _interval(series, measure, study.manifest.confidence)
    return (
        abs(estimate - value) <= _EXACT_ENOUGH * abs(value)
        if study.is_exact
        else low <= value <= high
    )


def conclusions(study: Study, search: TuningEntry) -> list[str]:
    aims = aimed_at(study, search)
    lines = [_judged(study, series, target) for series, target in aims]
    missed = not all(is_met(study, series, one.measure, one.value) for series, one in aims)
    if all(target.is_in_reach for target in search.targets):
        advice = "The search's own estimates were off; a larger `budget` would bring it nearer."
        return [*lines, advice] if missed and not search.is_held_out else lines
    edges = [f"the {key.edge} end of {key.name}" for key in search.keys if key.edge]
    advice = f"widen {' or '.join(edges)}" if edges else "search other keys"
    return [
        *lines,
        "By the smoothed search, which is an estimate, the targets cannot all be reached in these "
        f"ranges, and these values come nearest; {advice}, and tune again.",
    ]


def _judged(study: Study, series: Series, target: TargetEntry) -> str:
    column, confidence = nameable_columns()[target.measure][1], study.manifest.confidence
    estimate, low, high = _interval(series, target.measure, confidence)
    write = (lambda share: f"{format_number(100 * share)}%") if column.is_share else format_number
    setting = f"With {series.setting}, where" if target.swept else "Where"
    text = f"{setting} the true means are {true_means(series)}, {target.measure}"
    goal = (
        percent(target.value) if column.is_share and target.value >= 0.01 else write(target.value)
    )
    if math.isnan(estimate):
        return f"{text} has no value, so its target of {goal} is missed."
    agrees = is_met(study, series, target.measure, target.value)
    if study.is_exact:
        finding = "is within 1% of" if agrees else "misses"
        return f"{text} is exactly {write(estimate)}, which {finding} its target of {goal}."
    return (
        f"{text} is {write(estimate)} on fresh runs ({percent(confidence)} interval {write(low)} "
        f"to {write(high)}), which {'agrees with' if agrees else 'misses'} its target of {goal}."
    )


def _interval(series: Series, name: str, confidence: float) -> tuple[float, float, float]:
    """Give the estimate, and the ends of its own interval if it has one, or else of a Normal's."""
    columns = nameable_columns()
    measure, column = columns[name]
    sample = series.sample(measure, confidence)
    estimate = column.estimate(sample)
    if f"{name}_low" in columns:
        low, high = (columns[f"{name}_{end}"][1].estimate(sample) for end in ("low", "high"))
        return estimate, low, high
    margin = normal_quantile((1 + confidence) / 2) * column.error(sample)
    return estimate, estimate - margin, estimate + margin
