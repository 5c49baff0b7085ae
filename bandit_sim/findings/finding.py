"""One thing that a study shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Self

from bandit_sim.findings.inference.estimates import Estimate
from bandit_sim.findings.inference.series import Series


class Kind(Enum):
    """Where there is a rival, the estimate is the first agent's measure less the rival's."""

    # Who leads
    LEAD = auto()  # several agents lead together if they are identical
    CLOSE = auto()  # the leader has not been shown to beat this rival
    IDENTICAL = auto()
    ARMS_LOOK_ALIKE = auto()  # in the table or the log
    AHEAD_OF_THE_REST = auto()
    BASELINE = auto()  # the leader's gain over it
    REFERENCE = auto()  # the leader beside the best agent that only marks a level
    VALUE = auto()  # of an agent with no rival
    # Over scenarios
    EVERYWHERE = auto()  # the leader on average leads in each scenario too
    EXCEPTION = auto()  # a scenario where another beats it; `count` says how many there are
    TALLY = auto()  # `values` has the number of scenarios that each agent leads in
    CHANGE = auto()  # from the first scenario to the second
    # What a lead costs
    COST = auto()
    TRADE_OFF = auto()  # a cost in power, which leaves no one leader
    # Stopping rules
    UNRANKED = auto()  # since error rates differ
    POWER = auto()  # `values` goes by scenario, and then by agent
    FALSE_WINNERS = auto()  # likewise, where no winner can be true
    AT_THE_MARGIN = auto()  # the same, where that is since the effect equals the rule's margin
    NO_NULL = auto()  # no scenario shows the error rate
    WAIT = auto()  # the steps by which most runs decide, or NaN; `values` has the share that do
    WINNERS = auto()  # `values` has the share of runs that each arm wins
    # Searches
    CHOSEN = auto()
    KEEP = auto()  # nothing clearly better was found
    TUNING_GAIN = auto()
    WORST_RATIO = auto()  # the estimate is the agent's own
    WORST_VALUE = auto()  # likewise; its scenario is the agent's worst
    TARGET_MET = auto()  # `values` has the target
    TARGET_MISSED = auto()
    OUT_OF_REACH = auto()
    EDGE = auto()
    # What would settle it, and what it rests on
    MORE_RUNS = auto()  # `count` says how many
    UNTIL_SETTLED = auto()
    MORE_DATA = auto()
    TRUTH = auto()
    GUESSED_BOUND = auto()
    # Cautions
    WASTED_LOG = auto()
    SMALL_LOG = auto()


class Sureness(Enum):
    EXACT = auto()
    SETTLED = auto()  # by the betting bound, which allows for rare runs
    BARRING_RARE_RUNS = auto()  # the same, but for runs rarer than one in `rarity`
    APPROXIMATE = auto()  # by an interval that takes the runs to include the rare bad ones
    NO_CLAIM = auto()  # it describes these runs


@dataclass(frozen=True)
class Finding:
    kind: Kind
    agents: tuple[str, ...] = ()  # labels
    scenarios: tuple[int, ...] = ()  # an estimate is the mean over these
    measure: str = ""  # a column of the summary
    estimate: Estimate = field(default_factory=Estimate)
    sureness: Sureness = Sureness.NO_CLAIM
    rival: str = ""
    values: tuple[float, ...] = ()  # unless its kind says otherwise, the agent's and the rival's
    rarity: int = 0
    count: int = 0
    percent: float | None = None  # the change in reward, where the measure is regret in rewards

    @classmethod
    def about(cls, kind: Kind, series: Iterable[Series], measure: str = "", **more: Any) -> Self:
        own = list(series)
        agents = tuple(dict.fromkeys(one.label for one in own))
        scenarios = tuple(dict.fromkeys(one.entry.scenario for one in own))
        return cls(kind, agents, scenarios, measure, **more)
