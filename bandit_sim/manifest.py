"""manifest.json: all that is needed to make sense of a folder's blocks."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1

Value = bool | int | float | str
Swept = dict[str, Value]
Axis = dict[str, list[Value]]  # the keys that move in step, with their values


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Scenario(_Record):
    """One setting of everything but the agents. Agents are compared within it."""

    swept: Swept
    horizon: int
    runs: int
    arms: int
    redrawn: bool
    arm_labels: list[str]
    lai_robbins: float | None
    is_replay: bool


class PriorShape(_Record):
    """The prior of a mean reward: low + span * Beta(a, b), or without a span Normal(a, b)."""

    name: str
    a: float
    b: float
    low: float | None
    span: float | None
    approximate: bool


class Entry(_Record):
    """One agent, with one setting of its swept keys, in one scenario."""

    agent: str
    swept: Swept
    scenario: int
    key: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    boundaries: list[int]  # of its blocks of runs
    priors: list[PriorShape]  # the first few distinct ones

    @property
    def blocks(self) -> Iterator[range]:
        return (range(*ends) for ends in pairwise(self.boundaries))


class Manifest(_Record):
    format: int
    title: str
    versions: dict[str, str]
    inputs: dict[str, str]  # SHA-256 by file
    config: dict[str, Any]
    sweep: list[Axis]
    baseline: str
    confidence: float
    scenarios: list[Scenario]
    entries: list[Entry]

    @property
    def config_text(self) -> str:
        return yaml.safe_dump(
            self.config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
        )
