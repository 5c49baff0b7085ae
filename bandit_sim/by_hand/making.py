"""Making an agent to drive by hand, and loading one that was saved."""

import json
import warnings
from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings
from bandit_sim.analysis.arguments import Data, table_of
from bandit_sim.analysis.evidence import Evidence
from bandit_sim.by_hand.agent import FORMAT, Agent
from bandit_sim.by_hand.arms import Arm
from bandit_sim.by_hand.setup import Setup
from bandit_sim.errors import DataWarning, InputError
from bandit_sim.inputs.document import given, to_data
from bandit_sim.inputs.settings import Seed, Settings, by_type, checked, mistake

_SAME_CHOICES = (
    "this agent was given no `seed`, so it has seed 0, and every copy of it makes the same choices "
    "whatever its `probabilities()` say. For a live service, use make_agent(..., seed=None) or "
    "load_agent(text, reseed=True); for choices that repeat, give seed=0"
)


class _Default(Enum):
    SEED = 0


class _Seed(Settings):
    seed: Seed | None = None


def make_agent(
    settings: Mapping[str, Any] | str,
    arms: int | Sequence[Arm] | None = None,
    *,
    seed: int | _Default | None = _Default.SEED,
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
) -> Agent:
    """An agent with the settings that a config would give it.

    Args:
        arms: Their names, or their number.
        seed: None takes fresh entropy, now and each time that the agent is loaded. If it is left
            out it is 0, with a warning.
        values, bounds, sd: One of these, unless rewards are 0 or 1: the possible rewards, their
            lowest and highest, or the standard deviation of Normal noise.
        horizon: How many rewards it will see, for an agent that plans by that.
        batch: The size of a wave, for an `allocation` that is split exactly.
        best, prices, cvar: What an arm is worth, as in an environment.
        data: A table of counts to start from, which also gives the arms. Name its columns with
            the arguments of `posterior`, such as `successes`, `trials` and `label`.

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
            told, rows = _with_table(told, evidence, _read(settings))
        elif columns:
            raise mistake("names a column, but there is no `data`", next(iter(columns)))
        setup = Setup.model_validate(to_data(told))
        if None in setup.arms:
            raise mistake("expected a name or a whole number for each", "arms")
        number = 0 if seed is _Default.SEED else _Seed(seed=to_data(seed)).seed
        agent = Agent(_read(settings), setup, number)
        if evidence:
            agent._start_from(evidence, rows)
    if seed is _Default.SEED:
        warnings.warn(_SAME_CHOICES, DataWarning, stacklevel=2)
    return agent


def _with_table(
    told: dict[str, Any], evidence: Evidence, settings: AgentSettings
) -> tuple[dict[str, Any], list[int]]:
    """Give the set-up with what the table adds, and the table's row of each arm."""
    if not evidence.family.has_outcomes:
        raise mistake("these rewards are not counts; list their `values`, or use `update`", "data")
    arms = told.get("arms", evidence.arms)
    if (arms if isinstance(arms, int) else len(arms)) != len(evidence.labels):
        raise mistake(f"the table has {len(evidence.labels):,} arms; remove this", "arms")
    rows = list(range(len(evidence.labels)))
    if not isinstance(arms, int) and sorted(map(str, arms)) == sorted(evidence.labels):
        row_of = {label: row for row, label in enumerate(evidence.labels)}
        if "prices" in told or "per_arm" in json.dumps(settings.as_data().get("prior")):
            rows = [row_of[str(arm)] for arm in arms]  # those lists are in the order of `arms`
        else:
            arms = sorted(arms, key=lambda arm: row_of[str(arm)])
    prices = [evidence.worth.prices[row] for row in rows] if evidence.worth.prices else None
    return given(prices=prices) | told | {"arms": arms, "values": evidence.family.values}, rows


def _read(settings: Mapping[str, Any] | str) -> AgentSettings:
    data = {"type": settings} if isinstance(settings, str) else to_data(settings)
    return by_type(data, AGENTS, Path.cwd())


def load_agent(text: str | bytes, *, reseed: bool = False) -> Agent:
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
            agent = Agent(_read(content["agent"]), Setup.model_validate(content["setup"]), seed)
        agent._restore(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise InputError("this is not the text that an agent's `to_json` gave") from None
    return agent
