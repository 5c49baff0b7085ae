"""The `figures` key of a config."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema

from bandit_sim.base.document import Mistake, keyword
from bandit_sim.base.errors import shorten, suggest
from bandit_sim.base.settings import (
    Mistakes,
    OneOrMore,
    Real,
    Settings,
    Text,
    Whole,
    collect,
    find_label,
    mistake,
)
from bandit_sim.base.text import printable
from bandit_sim.studies.storage.manifest import Value, format_value, short_key

_Noun = Annotated[Text, Field(max_length=40)]


class Units(Settings):
    """What the verdict, the report and the plots call things. No run depends on it."""

    reward: _Noun | None = None
    """What a reward is counted in, in the plural: `clicks`, `dollars`, `deaths`."""
    step: _Noun = "steps"
    """What a step is, in the plural: `visitors`, `patients`."""

    def after(self, quantity: str) -> str:
        """Label an axis whose quantity is counted as rewards are."""
        return f"{quantity} ({self.reward})" if self.reward else quantity

    @property
    def step_axis(self) -> str:
        return "step" if self.step == "steps" else self.step


_FORMULA = re.compile(r"\$(?:\\.|[^$\\])+\$")


def _colour(value: Any) -> str:
    from matplotlib.colors import is_color_like

    if not (isinstance(value, str) and is_color_like(value)):
        found = "nothing" if value is None else f"`{shorten(value)}`"
        raise ValueError(f'expected a colour such as red or "#0072B2", in quotes, not {found}')
    return value


_Inches = Annotated[Real, Field(ge=1, le=40)]
_Colour = Annotated[str, PlainValidator(_colour), WithJsonSchema({"type": "string"})]


PLOTS = (
    *("answer", "published", "waiting", "landscape", "decisions", "sweep_errors"),
    *("sweep_stop_step", "stopping", "budget", "difference", "sweep", "regret", "tasks"),
    *("weights", "reward", "comparisons", "final_regret", "worst_run", "regret_log"),
    *("regret_per_step", "best_arm", "pulls", "priors", "posteriors"),
)


def _plot(name: str) -> str:
    if keyword(name) not in PLOTS:
        raise ValueError(f"there is no plot `{shorten(name)}`; {suggest(name, PLOTS)}")
    return keyword(name)


class Nameable(NamedTuple):
    """All of a study that `figures` can name."""

    agents: Sequence[str]  # with the labels of their swept settings
    keys: Mapping[str, Sequence[Value]]  # swept or searched, each with its swept values
    scenarios: int

    def meanings(self) -> dict[str, list[str]]:
        """Give what each spelling stands for. An agent comes before a key or value of its name."""
        keys: dict[str, list[str]] = {}
        values: dict[str, list[str]] = {}
        for key, own in self.keys.items():
            spellings = dict.fromkeys([key, short_key(key), key.rpartition(".")[2]])
            for spelling in spellings:
                keys.setdefault(spelling, []).append(key)
            for value, text in ((one, format_value(one)) for one in own):
                bare = [value] if isinstance(value, str) else []
                for spelling in (*(f"{one}={text}" for one in spellings), *bare):
                    values.setdefault(spelling, []).append(f"{key}={text}")
        return values | keys | {agent: [agent] for agent in self.agents}


class FigureSettings(Settings):
    """How the plots look. No run depends on it."""

    plots: OneOrMore[Annotated[Text, AfterValidator(_plot)]] | None = None
    """Draw only these, as in [regret, sweep]."""
    width: _Inches | None = None
    """Of every figure, in inches."""
    height: _Inches | None = None
    """Of a figure, with its legend; with several rows of panels, of each. A plot with a row for
    each agent is taller if it has over six."""
    font_size: Annotated[Real, Field(ge=4, le=40)] | None = None
    """In points. By default 9.5, or 7 in a figure under 5.5 inches wide. A legend or a label that
    would not fit is made smaller."""
    font: Text | None = None
    """A font family that is installed, such as `serif` or `Times New Roman`."""
    log: bool = False
    """Put the measure on a log axis, in the plots of regret and of sweeps."""
    titles: bool = True
    """Without them, a figure keeps only the names of its panels, and a word on what it omits."""
    agents: Annotated[OneOrMore[Text], Field(min_length=1)] | None = None
    """Which to show, in order, as the tables name them. A swept agent's name stands for all."""
    scenarios: Annotated[OneOrMore[Whole], Field(min_length=1, max_length=12)] | None = None
    """Which to show, counting from 0 in the summary's order. By default, up to six."""
    labels: dict[Text, Text] = Field(default={})
    """What to call an agent, a swept or searched key, or a swept value, wherever a person reads it.
    A value goes by its name or as `KEY=VALUE`. The CSV files keep the config's names."""
    math: bool = False
    """Typeset any `$...$` in those labels. Without it, a dollar is a dollar."""
    colors: dict[Text, _Colour] = Field(default={})
    """By agent: any colour that Matplotlib knows."""

    def check(self) -> None:
        for name, label in self.labels.items() if self.math else ():
            if problem := _bad_math(label):
                raise mistake(problem, "labels", name)

    @property
    def formulas(self) -> tuple[str, ...]:
        labels = map(printable, self.labels.values()) if self.math else ()
        return tuple(dict.fromkeys(one for label in labels for one in _FORMULA.findall(label)))

    def matched(self, known: Nameable) -> tuple["FigureSettings", list[Mistake]]:
        """Spell each name as the study does. Those that it lacks are left out, as mistakes."""
        found: list[Mistake] = []
        agents, colours, labels = [], {}, dict[str, str]()
        for name in self.agents or ():
            with collect(found, "agents"):
                agents.append(find_label(name, known.agents))
        for name, colour in self.colors.items():
            with collect(found, "colors"):
                colours[find_label(name, known.agents)] = colour
        meanings = known.meanings() if self.labels else {}
        for name, label in self.labels.items():
            with collect(found, "labels"):
                spelling = find_label(name, list(meanings), "agent, swept key or value")
                labels |= dict.fromkeys(meanings[spelling], label)
        scenarios = [one for one in self.scenarios or () if one < max(known.scenarios, 1)]
        if len(scenarios) < len(self.scenarios or ()):
            found.append((("scenarios",), f"scenarios count from 0 to {known.scenarios - 1}"))
        spelled = {"agents": agents or None, "scenarios": scenarios or None}
        return self.model_copy(update=spelled | {"labels": labels, "colors": colours}), found

    def check_font(self) -> None:
        """This is no part of `check`, since a stored study must open where its font is missing."""
        if self.font and not has_font(self.font):
            from matplotlib.font_manager import get_font_names

            known = ["serif", "sans-serif", "monospace", *sorted(get_font_names())]
            problem = f"the font `{shorten(self.font)}` is not installed"
            raise mistake(f"{problem}; {suggest(self.font, known)}", "font")

    def check_names(self, known: Nameable) -> None:
        if found := self.matched(known)[1]:
            raise Mistakes(found)


def has_font(family: str) -> bool:
    from matplotlib.font_manager import FontProperties, findfont

    try:
        findfont(FontProperties(family=[family]), fallback_to_default=False)
    except ValueError:
        return False
    return True


@cache
def _bad_math(label: str) -> str:
    if "$" in _FORMULA.sub("", label):
        return "a `$` has no partner; close the formula, or write a dollar as `$\\$$`"
    from matplotlib.mathtext import MathTextParser

    for formula in _FORMULA.findall(label):
        try:
            MathTextParser("path").parse(formula)
        except (ValueError, RecursionError):
            return (
                f"Matplotlib cannot typeset `{shorten(formula)}`; correct it. In YAML, put it in "
                "single quotes, which keep a backslash as it is"
            )
    return ""
