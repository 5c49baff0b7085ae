"""The config's JSON Schema, for editors. It checks keys and kinds of value; `check` does more."""

from collections.abc import Mapping
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.base.settings import ONE_OR_MORE, Settings
from bandit_sim.commands.tuning.settings import Tune
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.posteriors.distributions import NAMED
from bandit_sim.posteriors.priors.forms import ENVIRONMENT, FORMS, ORACLE
from bandit_sim.studies.config.paper import Paper
from bandit_sim.studies.config.settings import StudySettings

Schema = dict[str, Any]

_SPELLED_NUMBER = "^[-+.0-9]"  # such as 1/3, 5% or 9 x 0.4


def config_schema() -> Schema:
    definitions: Schema = {}

    def schema_of(settings: type[Settings]) -> Schema:
        schema = _loosen(settings.model_json_schema())
        definitions.update(schema.pop("$defs", {}))
        return schema

    def one_of(registry: Mapping[str, type[Settings]]) -> Schema:
        cases = []
        for name, settings in registry.items():
            schema = schema_of(settings) | {"required": ["type"]}  # a sweep may give the others
            cases.append({"if": {"properties": {"type": {"const": name}}}, "then": schema})
        kinds = {"enum": list(registry)}
        typed = {"type": "object", "properties": {"type": kinds}, "allOf": cases}
        return {"if": {"type": "string"}, "then": kinds, "else": typed}

    listed = _loosen({"type": "array", "items": {"type": "number"}, "minItems": 2})
    words = "|".join([*NAMED, "reference", ENVIRONMENT, ORACLE])
    named = {
        "type": "string",
        "pattern": rf"^([0-9]+ x )?({words}|(Beta|Normal)\(.*)$",
        "examples": [*NAMED],
    }
    forms: list[Schema] = [schema_of(form) | {"required": []} for form in FORMS]  # as above
    definitions["Prior"] = {"anyOf": [named, listed, *forms]}
    top: Schema = schema_of(StudySettings) | {"required": ["agents"]}
    keys = top["properties"]
    keys["environment"] |= one_of(ENVIRONMENTS)
    keys["agents"]["items"] = one_of(AGENTS)
    keys["sweep"] |= {"type": "object"}
    keys["tune"] |= schema_of(Tune)
    keys["paper"] |= schema_of(Paper)
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": "bandit-sim config", **top, "$defs": definitions}


def _loosen(schema: Any) -> Any:
    """Pydantic's schema, with the other spellings that settings accept, and less noise."""
    if isinstance(schema, list):
        return [_loosen(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    title = schema.get("title")
    own = {
        key: " ".join(value.split()) if isinstance(value, str) else _loosen(value)
        for key, value in schema.items()
        if not (key == "title" and isinstance(title, str)) and value is not None
    }
    if title == "Prior":
        own["$ref"] = "#/$defs/Prior"
    if own.get("type") in ("number", "integer"):
        own |= {"type": [own["type"], "string"], "pattern": _SPELLED_NUMBER}
    if own.pop(ONE_OR_MORE, False):
        del own["type"]
        own["anyOf"] = [{"type": "array"}, own["items"]]
    return own
