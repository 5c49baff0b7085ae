"""The `figures` key of a config."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from bandit_sim.errors import shorten
from bandit_sim.inputs.document import Mistake
from bandit_sim.inputs.labels import find_label
from bandit_sim.inputs.settings import Mistakes, OneOrMore, Real, Settings, Text, Whole, collect


def _colour(value: Any) -> str:
    from matplotlib.colors import is_color_like

    if not (isinstance(value, str) and is_color_like(value)):
        found = "nothing" if value is None else f"`{shorten(value)}`"
        raise ValueError(f'expected a colour such as red or "#0072B2", in quotes, not {found}')
    return value


_Inches = Annotated[Real, Field(ge=1, le=40)]
_Colour = Annotated[str, PlainValidator(_colour), WithJsonSchema({"type": "string"})]


class FigureSettings(Settings):
    """How the plots look. No run depends on it."""

    width: _Inches | None = None
    """Of every figure, in inches."""
    height: _Inches | None = None
    """Of a figure, with its legend; with several rows of panels, of each."""
    font_size: Annotated[Real, Field(ge=4, le=40)] | None = None
    """In points, for all text."""
    titles: bool = True
    """Without them, a figure keeps only the names of its panels, and a word on what it omits."""
    agents: Annotated[OneOrMore[Text], Field(min_length=1)] | None = None
    """Which to show, in order, as the tables name them. A swept agent's name stands for all."""
    scenarios: Annotated[OneOrMore[Whole], Field(min_length=1, max_length=12)] | None = None
    """Which to show, counting from 0 in the summary's order. By default, up to six."""
    labels: dict[Text, Text] = Field({})
    """By agent: what the plots call it."""
    colors: dict[Text, _Colour] = Field({})
    """By agent: any colour that Matplotlib knows."""

    def matched(self, known: Sequence[str], scenarios: int) -> "FigureSettings":
        """Spell each agent's name as it is in `known`. Raises `Mistakes` for what the study
        lacks."""
        found: list[Mistake] = []
        spelling = {}
        for key in ("agents", "labels", "colors"):
            for name in getattr(self, key) or ():
                with collect(found, key):
                    spelling[name] = find_label(name, known)
        if max(self.scenarios or [0]) >= max(scenarios, 1):
            found.append((("scenarios",), f"scenarios count from 0 to {scenarios - 1}"))
        if found:
            raise Mistakes(found)
        spelled = {
            "agents": self.agents and [spelling[name] for name in self.agents],
            "labels": {spelling[name]: label for name, label in self.labels.items()},
            "colors": {spelling[name]: colour for name, colour in self.colors.items()},
        }
        return self.model_copy(update=spelled)
