"""Every kind of agent and environment with its settings, from the registries."""

import inspect
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings, BayesianSettings
from bandit_sim.base.document import keyword
from bandit_sim.base.errors import InputError, shorten, suggest
from bandit_sim.base.settings import Settings
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.environments.valued import WorthSettings
from bandit_sim.studies.config.paths import as_yaml

_SHARED = "all of these"


class Setting(NamedTuple):
    name: str
    default: str  # "required", or blank if it is simply unset
    meaning: str


class Entry(NamedTuple):
    name: str
    summary: str
    settings: list[Setting]

    @classmethod
    def of(cls, name: str, kind: type[Settings], shared: type[Settings] = Settings) -> "Entry":
        """Without the settings that it has from `shared`."""
        schemas, settings = kind.model_json_schema()["properties"], []
        for key, field in kind.model_fields.items():
            if key != "type" and key not in shared.model_fields:
                meaning = schemas[key].get("description", "")
                if choices := ", ".join(_choices(schemas[key])):
                    meaning = f"One of {choices}. {meaning}"
                settings.append(Setting(key, _default(field), " ".join(meaning.split())))
        return cls(name, " ".join(f"{inspect.getdoc(kind) or ''} {_needs(kind)}".split()), settings)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, []) or isinstance(field.default, Settings):
        return ""
    return as_yaml(field.default)


def _needs(kind: type[Settings]) -> str:
    needs = [ability.words for ability in getattr(kind, "needs", ())]
    return f"It needs {'; '.join(needs)}." if needs else ""


def _choices(schema: Mapping[str, Any]) -> list[str]:
    return [choice for option in schema.get("anyOf", [schema]) for choice in option.get("enum", ())]


def catalogue() -> dict[str, list[Entry]]:
    bayesian = {name: kind for name, kind in AGENTS.items() if issubclass(kind, BayesianSettings)}
    others = {name: kind for name, kind in AGENTS.items() if name not in bayesian}
    return {
        "Environments": [
            Entry.of(_SHARED, WorthSettings)._replace(summary="Unless it comes from a plug-in."),
            *(Entry.of(*pair, WorthSettings) for pair in ENVIRONMENTS.items()),
        ],
        "Agents with a posterior": [
            Entry.of(_SHARED, BayesianSettings)._replace(summary=""),
            *(Entry.of(*pair, BayesianSettings) for pair in bayesian.items()),
        ],
        "Other agents": [
            Entry.of(_SHARED, AgentSettings)._replace(summary=""),
            *(Entry.of(*pair, AgentSettings) for pair in others.items()),
        ],
    }


def _only(name: str) -> dict[str, list[Entry]]:
    """One kind, with the settings that it shares."""
    for heading, (shared, *kinds) in catalogue().items():
        for kind in kinds:
            if kind.name == keyword(name):
                return {heading: [shared, kind]}
    advice = suggest(name, [*ENVIRONMENTS, *AGENTS])
    raise InputError(f"no agent or environment is called `{shorten(name)}`; {advice}")


def catalogue_lines(only: str | None) -> Iterator[str]:
    def entry(head: str, text: str) -> str:
        return (
            textwrap.fill(text, 100, initial_indent=f"{head:27} ", subsequent_indent=" " * 28)
            or head
        )

    for heading, kinds in (_only(only) if only else catalogue()).items():
        yield f"{heading.upper()}\n"
        for kind in kinds:
            yield entry(kind.name, kind.summary)
            for name, default, meaning in kind.settings:
                value = {"": "", "required": " (required)"}.get(default, f": {default}")
                yield entry(f"    {name}{value}", meaning)
            yield ""
