"""The `stop` key of a config, or of an agent."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, WithJsonSchema

from bandit_sim.base import features as known
from bandit_sim.base.abilities import Feature, in_use
from bandit_sim.base.arrays import Ints
from bandit_sim.base.settings import (
    Choice,
    Count,
    Fraction,
    OneOrMore,
    Positive,
    Real,
    Settings,
    Text,
    Whole,
    find_arm,
    mapping_or,
    mistake,
    under,
)

GO_ON, BEST, SUPERIOR, FUTILE, EQUIVALENT = range(5)


_MOST_LOOKS = 100_000
_OF_THE_POSTERIOR = (
    "prob_best",
    "expected_loss",
    "drop_below",
    "equivalence",
    "superior",
    "futility",
)
_RULES = *_OF_THE_POSTERIOR, "chernoff"


class Margin(Settings):
    margin: Real = 0.0
    """In units of reward."""
    prob: Fraction
    """The posterior probability that is needed."""


class Chernoff(Settings):
    """Chernoff's rule, at step t among K arms. A bare number is its `error`."""

    error: Fraction
    """The most that the probability of a wrong winner may be, however often it looks."""
    threshold: Choice[Literal["proved", "heuristic"]] = "proved"
    """`proved` is ln(2 t (K - 1) / error). `heuristic` is ln((ln t + 1) / error), which stops
    sooner, and has no guarantee."""


def _as_mapping(rule: Any) -> Any:
    return rule if isinstance(rule, Mapping | Chernoff) else {"error": rule}


_Chernoff = Annotated[
    Chernoff,
    BeforeValidator(_as_mapping),
    WithJsonSchema({"anyOf": [{"type": "number"}, Chernoff.model_json_schema()]}),
]


class LookCount(Settings):
    count: Annotated[Count, Field(le=_MOST_LOOKS)]


_Steps = Annotated[OneOrMore[Count], Field(min_length=1, max_length=_MOST_LOOKS)]
_Looks = Annotated[Any, *mapping_or(LookCount, _Steps, "array")]


class Stop(Settings):
    """When a run ends its test and chooses an arm. All the rules but `chernoff` read the posterior
    that the agent's prior leads to. Any that are given are tried at each look, in this order."""

    drop_below: Fraction | None = None
    """Drop each arm whose probability of being best is below this, and weigh the rest again. A lone
    survivor wins."""
    prob_best: Fraction | None = None
    """Stop when some arm is best with at least this probability."""
    expected_loss: Positive | None = None
    """Stop when choosing the leader is expected to lose at most this much reward a step."""
    chernoff: _Chernoff | None = None
    """Stop when the counts show that the leader is best, with at most this probability of an
    error."""
    superior: Margin | None = None
    """{margin, prob}: stop when some arm beats the `control` by more than the margin."""
    futility: Margin | None = None
    """{margin, prob}: drop each arm that does not beat the `control` by the margin. With none left,
    stop and keep the control."""
    equivalence: Margin | None = None
    """{margin, prob}: stop with no winner when the arms that are left span less than the margin."""
    control: Text | None = None
    """An arm's name, or its number from 0. It is never dropped."""
    every: Count = 1
    """Look at the steps that are multiples of this."""
    minimum: Whole = 0
    """Make no look before this step."""
    looks: _Looks = None
    """Or look at just these steps. {count: 4} spaces that many evenly, with the last at the
    horizon."""
    final_look: bool = False
    """After the horizon, wait for any late rewards, and look once more."""

    def check(self) -> None:
        if not any(getattr(self, rule) for rule in _RULES):
            raise mistake("give a rule, such as `prob_best` or `expected_loss`")
        if self.looks and (self.every > 1 or self.minimum):
            raise mistake("give `looks`, or `every` and `minimum`, not both", "looks")
        if isinstance(self.looks, list) and self.looks != sorted(set(self.looks)):
            raise mistake("list increasing steps", "looks")
        if (self.superior or self.futility) and self.control is None:
            key = "superior" if self.superior else "futility"
            raise mistake("compares arms with a control; add `control: ARM`", key)
        if self.control is not None and not (self.superior or self.futility):
            raise mistake("no rule uses it; add `superior` or `futility`", "control")
        if self.equivalence and self.equivalence.margin <= 0:
            raise mistake("needs a `margin` above 0", "equivalence")
        if self.drop_below and self.prob_best and self.drop_below >= self.prob_best:
            raise mistake(
                "would drop an arm that `prob_best` makes the winner; lower it", "drop_below"
            )
        if self.superior and self.futility and self.superior.prob + self.futility.prob <= 1:
            raise mistake(
                "contradicts `superior`, since the same evidence would meet both; raise a `prob`",
                "futility",
            )

    def check_against(self, horizon: int, arms: int, labels: Sequence[str]) -> None:
        if isinstance(self.looks, LookCount):
            return self.over(horizon).check_against(horizon, arms, labels)
        if self.looks and self.looks[-1] > horizon:
            raise mistake(f"step {self.looks[-1]:,} is after the horizon; remove it", "looks")
        if (first := self.look_steps[0]) > horizon:
            raise mistake(
                f"the first look is at step {first:,}, after the horizon; "
                "lower `every` or `minimum`"
            )
        if self.drop_below and self.drop_below * arms >= 1:
            raise mistake(
                f"could drop all {arms} arms at once; keep it below 1/{arms}", "drop_below"
            )
        self.control_among(arms, labels)

    def control_among(self, arms: int, labels: Sequence[str]) -> int:
        """Give the control's number, or -1 if there is none."""
        if self.control is None:
            return -1
        with under("control"):
            return find_arm(self.control, arms, labels)

    def over(self, horizon: int) -> "Stop":
        """Give this rule with its looks listed, if it has only their number."""
        if not isinstance(self.looks, LookCount):
            return self
        if (count := self.looks.count) > horizon:
            raise mistake(f"{count:,} looks need as many steps; lower it", "looks", "count")
        steps = [(2 * look * horizon + count) // (2 * count) for look in range(1, count + 1)]
        return self.model_copy(update={"looks": steps})

    @property
    def features(self) -> list[Feature]:
        flags = {
            known.STOP: True,
            known.DROP_BELOW: self.drop_below,
            known.CHERNOFF: self.chernoff,
            known.SUPERIOR: self.superior,
            known.FUTILITY: self.futility,
            known.EQUIVALENCE: self.equivalence,
        }
        return in_use(flags)

    @property
    def reads_posterior(self) -> bool:
        return any(getattr(self, rule) for rule in _OF_THE_POSTERIOR)

    @property
    def drops_arms(self) -> bool:
        return bool(self.drop_below or self.futility)

    @property
    def look_steps(self) -> Ints:
        """The steps that are listed, or else the first at which it looks."""
        return np.array(self.looks or [max(-(-self.minimum // self.every), 1) * self.every])

    def looks_at(self, step: int) -> bool:
        return step in self.looks if self.looks else step % self.every == 0 and step >= self.minimum

    def count_looks(self, horizon: int) -> float:
        return len(self.looks) if self.looks else horizon / self.every
