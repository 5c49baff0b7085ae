"""Agents, settings and measures in everyday words. An arm is an *option* here."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bandit_sim.inference.rows import Row, estimates
from bandit_sim.inference.series import Series, Study
from bandit_sim.measures.table import nameable_columns
from bandit_sim.naming import Naming
from bandit_sim.report.formatting import format_number, percent
from bandit_sim.storage.manifest import Swept


class Phrase(NamedTuple):
    """How a column of the summary is said. A sentence has `{}` for the figure."""

    sentence: str
    axis: str
    unit: Literal["share", "reward", "step", "number"] = "share"


AGAINST_THE_BEST = "compared with knowing the best option from the start"
_PHRASES = {
    "regret_mean": Phrase(
        f"loses {{}} a run on average, {AGAINST_THE_BEST}",
        f"loss in a run, {AGAINST_THE_BEST}",
        "reward",
    ),
    "regret_median": Phrase("loses {} in a middling run", "loss in a middling run", "reward"),
    "regret_q95": Phrase(
        "loses under {} in 19 of 20 runs", "loss that 1 run in 20 exceeds", "reward"
    ),
    "regret_worst5": Phrase(
        "loses {} in the unluckiest 5% of runs", "loss in the unluckiest runs", "reward"
    ),
    "reward_mean": Phrase("totals {} a run on average", "total in a run", "reward"),
    "best_arm_rate": Phrase("chooses the best option {} of the time", "choices of the best option"),
    "stuck_rate": Phrase(
        "settles on a worse option in {} of runs", "runs that settle on a worse option"
    ),
    "simple_regret_mean": Phrase(
        "ends on an option that falls short of the best by {} each time that it is used",
        "shortfall of the option that it ends on",
        "reward",
    ),
    "right_choice_rate": Phrase(
        "ends up rating the best option highest in {} of runs", "runs that end on the best option"
    ),
    "wrong_choice_rate": Phrase(
        "ends up rating a worse option highest in {} of runs", "runs that end on a worse option"
    ),
    "coverage_mean": Phrase(
        "gives 90% ranges for the options that hold the true value {} of the time",
        "90% ranges that hold the true value",
    ),
    "stop_rate": Phrase("reaches a decision in {} of runs", "runs that reach a decision"),
    "never_stopped_rate": Phrase("reaches no decision in {} of runs", "runs with no decision"),
    "winner_rate": Phrase("declares a winner in {} of runs", "runs that declare a winner"),
    "wrong_rate": Phrase(
        "declares a worse option the winner in {} of runs", "runs that a worse option wins"
    ),
    "power": Phrase("finds a true winner in {} of runs", "runs that find a true winner"),
    "false_winner_rate": Phrase(
        "declares a false winner in {} of runs", "runs that declare a false winner"
    ),
    "sample_size_mean": Phrase("takes {} on average", "mean length of a test", "step"),
    "sample_reward_mean": Phrase("totals {} before it stops", "total before the stop", "reward"),
    "reward_rate": Phrase("averages {} for each choice", "average for each choice", "reward"),
}


def phrase(column: str) -> Phrase:
    if column in _PHRASES:
        return _PHRASES[column]
    words = column.removesuffix("_mean").replace("regret", "loss").replace("_", " ")
    unit: Literal["share", "number"] = (
        "share" if nameable_columns()[column][1].is_share else "number"
    )
    return Phrase(f"has a {words} of {{}}", words, unit)


def number(column: str, value: float) -> str:
    return percent(value) if phrase(column).unit == "share" else format_number(value)


def with_unit(naming: Naming, column: str, figure: str) -> str:
    if phrase(column).unit == "reward":
        return naming.units.of_reward(figure)
    return f"{figure} {naming.units.step}" if phrase(column).unit == "step" else figure


def axis(naming: Naming, column: str) -> str:
    words, unit = phrase(column).axis, phrase(column).unit
    if unit == "reward":
        return naming.units.after(words)
    return f"{words} ({naming.units.step})" if unit == "step" else words


def average(row: Row, column: str) -> float:
    return float(estimates(row, column).mean())


def does(row: Row, column: str, as_range: bool = False) -> str:
    """Say what an agent does, from the verb on. Over scenarios it is a mean, or else a range."""
    values = estimates(row, column)
    ends = (values.min(), values.max()) if as_range else (values.mean(),)
    figure = " to ".join(dict.fromkeys(number(column, end) for end in ends))
    if math.isnan(values.mean()):
        figure = "an unknown amount"
    said = phrase(column).sentence.format(with_unit(row[0].naming, column, figure))
    if row[0].scenario.worth.sign < 0:  # so a loss is more of something bad
        said = re.sub("^loses ", "has an excess of ", said)
    return said


def beside(study: Study, row: Row, column: str) -> str:
    """Give another agent's figure, to end a sentence that `does` began."""
    return f"for {name(study, row[0])} that is {number(column, average(row, column))}"


def name(study: Study, series: Series, with_settings: bool = True) -> str:
    """Put an agent's name in quotes, with its settings in words."""
    naming, agent = series.naming, series.entry.agent
    if with_settings and series.entry.swept and series.label in naming.labels:
        return f"“{series.name}”"
    own, settings = naming.labels.get(agent, agent), [setting(naming, series.entry.swept)]
    kind = type_of(study, agent)
    if agent not in naming.labels and (
        made := re.fullmatch(rf"{re.escape(kind)}(?: \((.*=.*)\))?", agent)
    ):
        own, settings = kind.replace("_", " "), [_without_signs(made[1] or ""), *settings]
    return f"“{own}”" + (
        f" with {', '.join(filter(None, settings))}" if with_settings and any(settings) else ""
    )


def type_of(study: Study, agent: str) -> str:
    kinds = (one["type"] for one in study.manifest.config["agents"] if one.get("name") == agent)
    return next(kinds, "")


def setting(naming: Naming, swept: Swept) -> str:
    def value(key: str) -> str:
        text = naming.value(key, swept[key])
        return text if text in naming.labels.values() else _without_signs(text)

    return ", ".join(
        f"{naming.key(key)}{' =' * (key in naming.labels)} {value(key)}" for key in swept
    )


def where(series: Series) -> str:
    """Begin a sentence about one scenario, so that a lower-case subject can follow."""
    swept = series.scenario.swept
    if len(swept) == 1:
        ((key, value),) = swept.items()
        if isinstance(value, str) and value[:1].isalpha() and key.lower().endswith("means"):
            return f"in the case “{series.naming.value(key, value)}”, "
    return f"with {setting(series.naming, swept)}, " if swept else ""


def over(study: Study, row: Row) -> str:
    """Begin a sentence whose figure is a mean over this row."""
    if len(row) == 1:
        return where(row[0])
    if len(row) == len(study.groups):
        return f"averaged over the {len(row):,} settings, "
    return f"averaged over {len(row):,} of the {len(study.groups):,} settings, "


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def joined(sentences: Sequence[str]) -> str:
    return " ".join(filter(None, sentences))


def _without_signs(text: str) -> str:
    return re.sub(r"[{}]|:(?= )", "", re.sub(r"[_=]", " ", text))
