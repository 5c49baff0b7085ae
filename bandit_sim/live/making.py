"""Making a live agent, and loading one that was saved."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings
from bandit_sim.base.document import given, to_data
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.settings import Seed, Settings, by_type, checked, mistake, under
from bandit_sim.commands.evidence import Data, Evidence, table_of
from bandit_sim.live.agent import FORMAT, LiveAgent
from bandit_sim.live.arms import Arm, Arms
from bandit_sim.live.setup import Setup, arm_names


class _Seed(Settings):
    seed: Seed | None = None


def make_agent(
    settings: Mapping[str, Any] | str,
    arms: int | Sequence[Arm] | None = None,
    *,
    seed: int | None = None,
    values: Sequence[float] | None = None,
    bounds: tuple[float, float] | None = None,
    sd: float | None = None,
    horizon: int | None = None,
    batch: int = 1,
    best: str = "highest",
    prices: Sequence[float] | None = None,
    cvar: float | None = None,
    data: Data | None = None,
    **columns: Any,
) -> LiveAgent:
    """An agent with the settings that a config would give it.

    Args:
        arms: Their names, or their number.
        seed: For choices that repeat. Without one, the agent takes fresh entropy, now and each
            time that it is loaded, unpickled, copied or forked.
        values, bounds, sd: One of these, unless rewards are 0 or 1: the possible rewards, their
            lowest and highest, or the standard deviation of Normal noise.
        horizon: How many rewards it will see, for an agent that plans by that.
        batch: The size of a wave, for an `allocation` that is split exactly.
        best, prices, cvar: What an arm is worth, as in an environment.
        data: A table of counts to start from, which also gives the arms. Name its columns with
            the arguments of `posterior`, such as `successes`, `trials` and `label`. Counts find
            their arms by name, or by position if the table has no names.

    >>> agent = make_agent("thompson", ["red", "blue"], seed=0)
    >>> agent.update("red", successes=30, failures=0)
    >>> agent.update("blue", successes=0, failures=30)
    >>> agent.select()
    'red'
    """
    told = given(arms=arms, values=values, bounds=bounds, sd=sd, horizon=horizon)
    told |= given(batch=batch, best=best, prices=prices, cvar=cvar)
    with checked():
        evidence = None
        if data is not None:
            file, frame = table_of(data)
            evidence = Evidence.read(to_data({"file": file, "values": values, **columns}), frame)
            told, places = _with_table(told, evidence)
        elif columns:
            raise mistake("names a column, but there is no `data`", next(iter(columns)))
        setup = Setup.model_validate(to_data(told))
        if None in setup.arms:
            raise mistake("expected a name or a whole number for each", "arms")
        agent = LiveAgent(_read(settings), setup, _Seed(seed=to_data(seed)).seed)
        if evidence:
            agent._start_from(evidence, places)
    return agent


def _with_table(told: dict[str, Any], evidence: Evidence) -> tuple[dict[str, Any], list[int]]:
    """Give the set-up with what the table adds, and the place of each of the table's arms."""
    if not evidence.family.has_outcomes:
        raise mistake("these rewards are not counts; list their `values`, or use `update`", "data")
    with under("arms"):
        names = arm_names(to_data(told.get("arms", evidence.arms)))
    arms, places = Arms(names), [*range(len(evidence.labels))]
    if evidence.has_names:
        if strangers := [label for label in evidence.labels if label not in arms]:
            raise mistake(
                f"the table also has {shorten(', '.join(map(repr, strangers)), 200)}; add those "
                "here, or leave out their rows with `where`",
                "arms",
            )
        places = [*map(arms.place, evidence.labels)]
    elif len(names) != len(places):
        raise mistake(f"the table has {len(places):,} arms, and no names; give as many", "arms")
    if by_place := dict(zip(places, evidence.worth.prices, strict=False)):
        if "prices" not in told and len(by_place) < len(names):
            raise mistake("the table lacks some arms, and so their prices; give all here", "prices")
        told = {"prices": [by_place[place] for place in sorted(by_place)]} | told
    return told | {"arms": names, "values": evidence.family.values}, places


def _read(settings: Mapping[str, Any] | str) -> AgentSettings:
    data = {"type": settings} if isinstance(settings, str) else to_data(settings)
    return by_type(data, AGENTS, Path.cwd())


def load_agent(text: str | bytes, *, reseed: bool = False) -> LiveAgent:
    """The agent that `to_json` saved. A plug-in must be registered first.

    One that had a seed goes on with the same choices. With `reseed`, it becomes an agent with
    `seed=None`, which takes fresh entropy at each load.

    >>> agent = make_agent("thompson", ["red", "blue"], seed=0)
    >>> agent.update("red", 1)
    >>> load_agent(agent.to_json()).posteriors["red"]
    Beta(alpha=2.0, beta=1.0)
    """
    try:
        content = json.loads(text)
        if content["format"] > FORMAT:
            raise InputError("a later version saved this agent; upgrade bandit-sim")
        with checked():
            seed = None if reseed or content["stream"] is None else 0
            agent = LiveAgent(_read(content["agent"]), Setup.model_validate(content["setup"]), seed)
        agent._restore(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise InputError("this is not the text that an agent's `to_json` gave") from None
    return agent
