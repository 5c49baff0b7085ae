"""Swept settings in words."""

from bandit_sim.errors import shorten
from bandit_sim.names import distinct
from bandit_sim.storage.manifest import Swept, Value

_WIDTH = 60


def agent_label(agent: str, swept: Swept) -> str:
    own = setting_text(swept, agent)
    return f"{agent} ({own})" if own else agent


def short_key(key: str, agent: str = "") -> str:
    """A swept key without the part that its context makes plain."""
    if key.lower().startswith("agents."):
        own = f"agents.{agent}."
        return key[len(own) :] if key.startswith(own) else key.split(".", 2)[-1]
    return key if "prior" in key else key.removeprefix("environment.")


def setting_text(swept: Swept, agent: str = "") -> str:
    return ", ".join(
        f"{short_key(key, agent)}={format_value(value)}" for key, value in swept.items()
    )


def format_value(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float) else shorten(value, _WIDTH)


def told_apart(values: list[Value]) -> list[Value]:
    """Give a key's swept values, as other text if two would otherwise be written alike."""
    own = list(dict.fromkeys(values))
    if len({*map(format_value, own)}) == len(own):
        return values
    texts = distinct([*map(str, own)], _WIDTH - 4)
    if len({*map(format_value, texts)}) < len(own):
        texts = [f"#{number} {text}" for number, text in enumerate(texts, 1)]
    return [*map(dict(zip(own, texts, strict=True)).__getitem__, values)]
