"""What each agent is called."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.config.paths import as_yaml, get, relative_files
from bandit_sim.errors import shorten
from bandit_sim.inputs.document import Mistake, keyword
from bandit_sim.inputs.settings import by_type, collect


def name_agents(agents: Sequence[Any], folder: Path, found: list[Mistake]) -> list[str]:
    """An agent's own name, or else its type and the settings in which its namesakes differ."""
    given = [" ".join(str(get(agent, ("name",)) or "").split()) for agent in agents]
    settings = [_settings(agent, folder) for agent in agents]
    names = []
    for index, (name, own) in enumerate(zip(given, settings, strict=True)):
        if name and name in given[:index]:
            problem = f"another agent is called `{shorten(name)}`; rename one"
            found.append((("agents", index, "name"), problem))
        namesakes = [
            other
            for other, its_name in zip(settings, given, strict=True)
            if other["type"] == own["type"] and its_name in ("", own["type"])
        ]
        differing = ", ".join(
            f"{key}={shorten(as_yaml(value), 60)}"
            for key, value in own.items()
            if key not in ("name", "reference")
            and any(other.get(key) != value for other in namesakes)
        )
        names.append(name or own["type"] + (f" ({differing})" if differing else ""))
    taken = Counter(name for name in given if name)
    for index, name in enumerate(names):
        if not given[index]:
            taken[name] += 1
            if taken[name] > 1:
                names[index] += f" #{taken[name]}"
    return names


def _settings(agent: Any, folder: Path) -> dict[str, Any]:
    with collect([]):  # mistakes are reported later, and a sweep may yet complete the settings
        return relative_files(by_type(agent, AGENTS, folder).as_data(), folder)
    raw = {keyword(key): value for key, value in agent.items()} if isinstance(agent, dict) else {}
    return {**raw, "type": shorten(keyword(raw.get("type") or "agent"))}


def tuned_name(names: Sequence[str]) -> str:
    """Name the agent that `tune` adds, unlike any of these."""
    name, taken = "tuned", {one.casefold() for one in names}
    while name in taken:
        name = f"re{name}"
    return name
