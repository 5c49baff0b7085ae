"""What readers see things called: a config's `figures.labels` and `units`, or else plain words.

Names here are for people. An agent is identified by its label, in `storage/manifest.py`.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from bandit_sim.studies.config.figures import FigureSettings, Nameable, Units
from bandit_sim.studies.storage.manifest import (
    Manifest,
    Swept,
    Value,
    agent_label,
    format_value,
    short_key,
)

_KEY_WORDS = {  # by the end of a key, where its own words would not tell a reader
    "environment.arms": "number of arms",
    "environment.means": "true means",
    "environment.prior": "source of the true means",
    "environment.slots": "arms in a list",
    "feedback.batch": "batch size",
    "feedback.delay": "delay",
    "stop.prob_best": "stopping threshold",
    "stop.superior.prob": "stopping threshold",
    "stop.expected_loss": "expected loss to stop at",
    "stop.every": "{steps} between looks",
    "stop.chernoff": "allowed error",
    "horizon": "number of {steps}",
    "epsilon": "share of random choices",
    "reshape": "spread of the draws",
    "subsample": "number of arms in play",
}

_SILENT = {"left", "right", "middle", "rm", "bf", "it", "cal", "bb", "sf", "tt", "frak", "scr"}


@dataclass(frozen=True)
class Naming:
    labels: Mapping[str, str] = field(default_factory=dict)  # by agent, by key and by `key=value`
    formulas: tuple[str, ...] = ()  # the `$...$` within those, if they are to be typeset
    units: Units = field(default_factory=Units)

    @classmethod
    def of(cls, manifest: Manifest, figures: FigureSettings) -> Self:
        searched = manifest.tuning.keys if manifest.tuning else []
        labels = {key.name: key.label for key in searched if key.label} | figures.labels
        formulas = figures.model_copy(update={"labels": labels}).formulas
        return cls(labels, formulas, Units.model_validate(manifest.config.get("units", {})))

    def agent(self, name: str, swept: Swept) -> str:
        own, base = self.setting(swept, name), self.labels.get(name, name)
        return self.labels.get(agent_label(name, swept), f"{base} ({own})" if own else base)

    def setting(self, swept: Swept, agent: str = "") -> str:
        """Give some swept keys with their values, as a table shows them."""
        return ", ".join(
            f"{self.labels.get(key, short_key(key, agent))}={self.value(key, value)}"
            for key, value in swept.items()
        )

    def scenario_in_words(self, swept: Swept) -> str:
        return ", ".join(f"{self.key(key)}: {self.value(key, one)}" for key, one in swept.items())

    def key(self, key: str) -> str:
        """Give a swept or searched key in words."""
        if key in self.labels:
            return self.labels[key]
        for end, words in _KEY_WORDS.items():
            if f".{key.lower()}".endswith(f".{end}"):
                return words.format(steps=self.units.step)
        own = re.sub(r"weights\.(?=\d+$)", "weight of component ", short_key(key))
        return re.sub(r"[._]", " ", own)

    def value(self, key: str, value: Value) -> str:
        return self.labels.get(f"{key}={format_value(value)}", format_value(value))

    def written(self, text: str, words: Callable[[str], str], math: Callable[[str], str]) -> str:
        """Pass the formulas in a text through one function, and all the rest through another."""
        if not self.formulas:
            return words(text)
        parts = re.split(f"({'|'.join(map(re.escape, self.formulas))})", text)
        return "".join((math if at % 2 else words)(part) for at, part in enumerate(parts))

    def plain(self, text: str) -> str:
        """Write a text's formulas in ordinary letters, for a terminal or a page."""
        return self.written(text, str, plain_formula)


@cache
def plain_formula(formula: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    write = LatexNodes2Text().latex_to_text

    def known(found: re.Match[str]) -> str:
        """A symbol that has no letter keeps its name."""
        is_lost = found[1] not in _SILENT and not write(found[0] + "{a}{b}").strip("ab")
        return f"{{{found[1]}}}" if is_lost else found[0]

    formula = re.sub(r"\\[dt]frac", r"\\frac", formula)
    return write(re.sub(r"\\([a-zA-Z]+)(?![a-zA-Z{])", known, formula))


def nameable(manifest: Manifest) -> Nameable:
    agents = [one.agent for one in manifest.entries]
    agents += [agent_label(one.agent, one.swept) for one in manifest.entries]
    keys: dict[str, list[Value]] = {
        key: own for axis in manifest.sweep for key, own in axis.items()
    }
    keys |= {key.name: [] for key in manifest.tuning.keys} if manifest.tuning else {}
    return Nameable(list(dict.fromkeys(agents)), keys, len(manifest.scenarios))


def stored_figures(manifest: Manifest) -> FigureSettings:
    stored = FigureSettings.model_validate(manifest.config.get("figures", {}))
    return stored.matched(nameable(manifest))[0]
