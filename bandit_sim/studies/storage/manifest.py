"""manifest.json: all that is needed to make sense of a folder's blocks."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
import yaml
from pydantic import BaseModel, ConfigDict, Field

from bandit_sim.base.errors import shorten
from bandit_sim.base.text import distinct
from bandit_sim.environments.base import GapBound
from bandit_sim.posteriors.families.dirichlet import DirichletMarginals
from bandit_sim.posteriors.families.marginals import Marginals, MixedMarginals
from bandit_sim.simulation.measures.criteria import Measures, Objective, measures_with
from bandit_sim.simulation.measures.own import OwnMeasure

FORMAT = 3

Value = bool | int | float | str
Swept = dict[str, Value]
Axis = dict[str, list[Value]]  # the keys that move in step, with their values


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class WorthEntry(_Record):
    """What an arm is worth."""

    words: str = ""  # a sentence, unless it is the mean and the highest is best
    sign: float = 1.0  # times a worth, it gives a merit, of which more is better
    is_reward: bool = True  # whether a pull of an arm earns its worth on average


class PriorShape(_Record):
    """The prior of a mean reward: low + span * Beta(a, b), or without a span Normal(a, b), or that
    of a Dirichlet on three or more values. A mixture has parameters for each of its weights."""

    name: str
    a: float | tuple[float, ...] = ()
    b: float | tuple[float, ...] = ()
    low: float | None = None
    span: float | None = None
    concentrations: tuple[float, ...] | tuple[tuple[float, ...], ...] = ()
    grid: tuple[float, ...] = ()
    weights: tuple[float, ...] | None = None
    strength: float | None = None  # in trials
    approximate: bool = False  # whether the Beta stands for a Dirichlet, as in older folders

    @property
    def marginal(self) -> Marginals | MixedMarginals:
        parts: Any = Marginals(
            np.array(self.a), np.array(self.b), self.low or 0.0, self.span or np.nan
        )
        if self.grid:
            parts = DirichletMarginals(np.array(self.concentrations), np.array(self.grid))
        return MixedMarginals(parts, np.array(self.weights)) if self.weights else parts


class ScenarioEntry(_Record):
    """One setting of everything but the agents. Agents are compared within it."""

    swept: Swept
    horizon: int
    tasks: int = 1
    runs: int
    arms: int
    slots: int = 1  # arms a step
    is_cascade: bool = False
    redrawn: bool  # so that arms are listed by rank
    is_exact: bool = False
    arm_labels: list[str]
    lai_robbins: float | None
    objective: Objective
    gap_bound: GapBound | None = None  # if one is known
    tests: int | None = None  # how many real ones the runs are drawn from
    worth: WorthEntry = WorthEntry.model_construct()
    caution: str = ""  # why a replay may fall short
    truth: str = ""  # a sentence on what is taken to be true of a table
    arms_look_alike: bool = False  # whether the spread of a prior fitted to it may be chance alone
    is_warm: bool = False  # whether runs go on from a table's counts
    truth_is: Literal["fixed", "drawn", "changing"] = "fixed"  # said of the true means
    reward_span: float | None = None  # of the rewards and 0, if they are bounded
    priors: list[PriorShape] = Field(default_factory=list)  # that the arms are drawn from
    is_fitted: bool = False


class JobEntry(_Record):
    """One agent, with one setting of its swept keys, in one scenario."""

    agent: str
    swept: Swept
    scenario: int
    key: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    depends_on: dict[str, str]  # the things that the key is a hash of, by name
    boundaries: list[int]  # of its blocks of runs
    priors: list[PriorShape]  # the first few distinct ones
    prior_arms: list[int | None] = Field(default_factory=list)  # for each, the one arm that has it
    has_more_priors: bool = False
    rules: list[str] = Field(default_factory=list)  # the keys of its `stop`
    control: int = -1  # the arm, if its rule has one
    margin: float = 0.0  # by which a superior arm must beat that
    is_reference: bool = False
    is_fitted: bool = False

    @property
    def runs(self) -> int:
        return self.boundaries[-1]

    @property
    def blocks(self) -> Iterator[range]:
        return (range(*ends) for ends in pairwise(self.boundaries))


class Claim(_Record):
    """A published value, or an order. `config/paper.py` says what most of the fields mean."""

    entry: int  # the job that is meant to give it
    rival: int | None  # in an order, the job that is meant to give more
    identity: str  # the same for several set-ups of one value
    measure: str
    step: int | None
    arm: int | None
    since: int | None = None
    per_step: bool = False
    source: str
    digits: Decimal | None
    se: float | None
    sd: float | None
    runs: int  # the source's
    reading_error: float
    differs: str | None
    ours: Decimal | None
    our_se: float | None
    our_runs: int
    exact: float | None  # our value, if it needs no simulation


class PaperEntry(_Record):
    citation: str
    note: str | None
    figure: str | None
    claims: list[Claim]


NEAR_BEST = 0.02  # of the best value: the width of the region that seems as good


class SearchedKey(_Record):
    name: str
    low: float
    high: float
    scale: str
    best: int | float
    near_best: tuple[float, float]  # the ends of the region that seems about as good
    edge: Literal["low", "high"] | None  # that the best value lies on
    label: str = ""  # from `figures`, which in the final study cannot name a key that is not swept


class Slice(_Record):
    """The smoothed objective over one or two keys, with any others at their best."""

    keys: list[int]
    ticks: list[list[float]]
    values: list[float]  # with the last key's ticks running fastest
    by_target: list[list[float]] = Field(default_factory=list)  # the same of each target's measure


class OwnBest(_Record):
    """The best values that a search found for one scenario alone, and their fresh runs' measure."""

    swept: Swept  # of the scenario
    values: dict[str, int | float]
    estimate: float
    error: float


class TargetEntry(_Record):
    """One of several targets that a search was to meet together."""

    swept: Swept  # of its scenario
    measure: str
    value: float
    is_in_reach: bool  # whether the smoothed measure has that value, at the values that were chosen


class TuningEntry(_Record):
    """The search that led to a study."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    keys: list[SearchedKey]
    measure: str
    sign: int  # times the measure, it gives a loss
    # Whether the measure is in rewards, and the lowest is best in some scenarios but not in all.
    # In those it is then negated, wherever scenarios are combined.
    has_both_directions: bool = False
    key: str = ""  # a hash of all that decides the search
    across: str
    target: float | None
    agent: str  # that has the best values
    original: str | None  # the same agent as the config had it, if the study has that too
    is_held_out: bool
    candidates: list[dict[str, int | float]]
    marks: dict[str, list[float]]  # places worth showing, such as the user's own prior
    slices: list[Slice]
    targets: list[TargetEntry] = Field(default_factory=list)
    own_bests: list[OwnBest] = Field(default_factory=list)  # if there are several scenarios

    def own_best(self, scenario: ScenarioEntry) -> OwnBest | None:
        return next((one for one in self.own_bests if one.swept == scenario.swept), None)

    def sign_in(self, scenario: ScenarioEntry) -> float:
        return self.sign * (scenario.worth.sign if self.has_both_directions else 1)


class Manifest(_Record):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format: int
    title: str
    versions: dict[str, str]
    inputs: dict[str, str]  # SHA-256 by file
    config: dict[str, Any]
    sweep: list[Axis]
    baseline: str
    confidence: float
    scenarios: list[ScenarioEntry]
    entries: list[JobEntry]
    read: list[str] = Field(default_factory=list)  # a line on each table: its rows, used or not
    own_measures: tuple[OwnMeasure, ...] = ()
    paper: PaperEntry | None = None
    tuning: TuningEntry | None = None
    # While this study is unfinished: by key, the runs that the folder held when it was begun.
    extends: dict[str, int] = Field(default_factory=dict)

    @property
    def measures(self) -> Measures:
        return measures_with(self.own_measures)

    @property
    def config_text(self) -> str:
        return yaml.safe_dump(
            self.config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
        )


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
