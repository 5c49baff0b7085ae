"""A config with its overrides applied, and the way from a mistake in it back to a line."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.base import limits
from bandit_sim.base.document import Document, Mistake, Place, keyword, to_data
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.settings import (
    by_type,
    collect,
    listed,
    mistake,
    place_name,
)
from bandit_sim.studies.config.paths import (
    as_yaml,
    get,
    is_within,
    put,
    rebalanced,
    relative_files,
    resolve,
)
from bandit_sim.studies.config.sweep import IN_STEP, Cell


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


Source = str | PathLike[str] | Mapping[str, Any]

_MOST_SHOWN = 40


class Config:
    def __init__(
        self, source: Source, overrides: Mapping[str, Any] | None = None, folder: Path | None = None
    ) -> None:
        """The paths in a mapping are relative to `folder`, which is by default the current one."""
        self.file = None if isinstance(source, Mapping) else Path(source)
        if isinstance(source, Mapping):
            self.document = Document(to_data(source), "config", folder or Path.cwd())
        else:
            self.document = Document.read(Path(source))
        self.folder, self.data = self.document.folder, self.document.data
        if not isinstance(self.data, dict):
            raise InputError(
                f"{self.document.name}:1: expected settings such as `horizon: 1000`; "
                "`bandit-sim init` writes an example"
            )
        self._overridden: list[tuple[Place, str]] = []
        self._messages = {
            f"{self.document.name}:{line}: {message}": line for line, message in self.document.flaws
        }
        self._list_agents()
        self._apply(overrides or {})

    def changed(self, overrides: Mapping[str, Any]) -> "Config":
        """A copy with more overrides."""
        other = copy(self)
        other._overridden, other._messages = list(self._overridden), dict(self._messages)
        other._apply(overrides)
        return other

    def with_data(self, data: Any) -> "Config":
        """A copy with other data, whose paths are relative to the same folder."""
        other = copy(self)
        other.data = data
        return other.changed({})

    def _apply(self, overrides: Mapping[str, Any]) -> None:
        earlier = len(self._overridden)
        for key, value in overrides.items():
            self._override(key, to_data(value))
        self.data = rebalanced(self.data, (place for place, _ in self._overridden[earlier:]))
        found: list[Mistake] = []
        self.names = name_agents(self.agents, self.folder, found)
        self.note(found)

    @property
    def agents(self) -> list[Any]:
        agents = get(self.data, ("agents",))
        return agents if isinstance(agents, list) else []

    def _list_agents(self) -> None:
        """Let a bare type stand for an agent or an environment, and one agent for a list."""
        if isinstance(kind := get(self.data, ("environment",)), str):
            self.data = put(self.data, ("environment",), {"type": kind})
        if (agents := get(self.data, ("agents",))) is None:
            return
        agents = [{"type": one} if isinstance(one, str) else one for one in listed(agents)]
        self.data = put(self.data, ("agents",), agents)
        if len(agents) > limits.AGENTS:
            self.note([(("agents",), f"may list {limits.AGENTS} at most")])
            self.raise_any()

    def _override(self, key: str, value: Any) -> None:
        """Set a key, which is then no longer swept."""
        found: list[Mistake] = []
        with collect(found):
            section, _, rest = key.partition(".")
            names = name_agents(self.agents, self.folder, [])
            swept = keyword(section) == "sweep" and rest
            axis = ("sweep", *rest.split(".", rest.startswith(f"{IN_STEP}.")))
            places = [axis] if swept else resolve(key, self.agents, names)
            self._end_sweeps(places, names)
            for place in places:
                self.data = put(self.data, place, value)
                self._overridden.append((place, key))
        if found:
            raise InputError(f"--set {shorten(key)}: {found[0][1]}")
        self._list_agents()

    def _end_sweeps(self, places: Sequence[Place], names: list[str]) -> None:
        """Remove each swept key that stands for these places, however it is spelt."""
        for section in (("sweep",), ("sweep", IN_STEP)):
            sweep = get(self.data, section)
            for name in sweep if isinstance(sweep, dict) else ():
                targets: list[Place] = []
                with collect([]):  # a sweep's own mistakes are reported later
                    targets = resolve(name, self.agents, names)
                inside = [[one for one in places if is_within(one, at)] for at in targets]
                pairs = zip(targets, inside, strict=True)
                if targets and all(len(at) in map(len, own) for at, own in pairs):
                    sweep = {key: values for key, values in sweep.items() if key != name}
                    self.data = put(self.data, section, sweep)
                elif any(inside):
                    raise mistake(f"the sweep of `{name}` would undo this; set that key instead")

    def note(self, found: Iterable[Mistake], cell: Cell | None = None) -> None:
        """Remember mistakes, each at the line (or the option) that gave the faulty value."""
        for place, message in found:
            source = place
            for key, index in cell or ():
                if any(_overlap(place, target) for target in key.targets):
                    source = key.source_of(index)
            option = [key for target, key in self._overridden if _overlap(source, target)]
            line = self.document.line(source)
            where = f"{self.document.name}:{line}" if line else self.document.name
            if option:
                where = f"--set {option[-1]}"
            subject = f"{place_name(place)}: " if place else ""
            self._messages.setdefault(f"{where}: {subject}{message}", line)

    @property
    def is_hopeless(self) -> bool:
        return len(self._messages) > _MOST_SHOWN

    @property
    def faults(self) -> str:
        messages = sorted(self._messages, key=self._messages.__getitem__)
        if self.is_hopeless:
            messages[_MOST_SHOWN:] = ["and more: mend these first"]
        return "\n".join(messages)

    def raise_any(self) -> None:
        if self.faults:
            raise InputError(self.faults)


def _overlap(place: Place, target: Place) -> bool:
    """Whether a mistake at `place` is about a value that was put at `target`."""
    general = len(place) < len(target) and len(place) <= (2 if target[0] == "agents" else 1)
    return is_within(place, target) or (is_within(target, place) and not general)
