"""The measure that a study is judged by, as sentences give it."""

from bandit_sim.inference.series import Series
from bandit_sim.measures.criteria import Span
from bandit_sim.measures.statistics import standard_error
from bandit_sim.report.formatting import format_number, with_error


def amount(series: Series, value: float, digits: int = 3) -> str:
    if series.objective.span is Span.SHARE:
        return f"{format_number(100 * value, digits)}%"
    return format_number(value, digits)


def noun(series: Series) -> str:
    objective = series.objective
    return objective.words if objective.span is Span.SHARE else f"mean {objective.words}"


def mean(series: Series) -> str:
    return amount(series, series.sign * series.loss.mean(), 10 if series.scenario.is_exact else 3)


def with_its_error(series: Series) -> str:
    if series.scenario.is_exact:
        return mean(series)
    value, error = series.sign * series.loss.mean(), standard_error(series.loss)
    if series.objective.span is Span.SHARE:
        return f"{with_error(100 * value, 100 * error)}%".replace(" ±", "% ±")
    return with_error(value, error)
