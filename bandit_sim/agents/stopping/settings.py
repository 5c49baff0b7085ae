"""The `stop` key of a config, or of an agent."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, WithJsonSchema

from bandit_sim.base import features as known
from bandit_sim.base import limits
from bandit_sim.base.abilities import Feature, in_use
from bandit_sim.base.settings import (
    Choice,
    Count,
    Fraction,
    OneOrMore,
    Positive,
    Real,
    SameOrEach,
    Settings,
    Text,
    Whole,
    find_arm,
    listed,
    mapping_or,
    mistake,
    under,
)

GO_ON, BEST, SUPERIOR, FUTILE, EQUIVALENT, UNDECIDED = range(6)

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


class LookCount(Settings):
    count: Annotated[Count, Field(le=_MOST_LOOKS)]


def _increasing(steps: list[int]) -> list[int]:
    if steps != sorted(set(steps)):
        raise ValueError("list increasing steps")
    return steps


_Steps = Annotated[
    OneOrMore[Count], Field(min_length=1, max_length=_MOST_LOOKS), AfterValidator(_increasing)
]
_Looks = Annotated[Any, *mapping_or(LookCount, _Steps, "array")]


class _OwnLooks(Settings):
    looks: _Looks = None
    """This rule's own, in place of the others'."""


class ProbabilityRule(_OwnLooks):
    prob: SameOrEach[Fraction]
    """The posterior probability that is needed, or a list with one for each look."""


class LossRule(_OwnLooks):
    loss: SameOrEach[Positive]


class Margin(ProbabilityRule):
    """A rule about a difference between arms."""

    margin: Real = 0.0
    """In units of reward."""


_Probability = Annotated[Any, *mapping_or(ProbabilityRule, SameOrEach[Fraction], "array")]
_Loss = Annotated[Any, *mapping_or(LossRule, SameOrEach[Positive], "array")]


class Chernoff(_OwnLooks):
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
    GetPydanticSchema(
        get_pydantic_json_schema=lambda core, write: {"anyOf": [{"type": "number"}, write(core)]}
    ),
]


class Stop(Settings):
    """When a run ends its test and chooses an arm. All the rules but `chernoff` read the posterior
    that the agent's prior leads to. Any that are given are tried at each look, in this order. A
    threshold may be a list, with one for each look. A rule may have looks of its own, as in
    `prob_best: {prob: 0.99, looks: [500]}` or `expected_loss: {loss: 0.001, looks: [500]}`."""

    drop_below: _Probability = None
    """Drop each arm whose probability of being best is below this, and weigh the rest again. A lone
    survivor wins."""
    prob_best: _Probability = None
    """Stop when some arm is best with at least this probability."""
    expected_loss: _Loss = None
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
    control: Annotated[Text, WithJsonSchema({"type": ["string", "integer"]})] | None = None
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
    otherwise: Choice[Literal["control", "leader", "continue"]] | None = None
    """What is played after the last look, if nothing was decided: by default the `control`, or with
    none the `leader`, which has the best posterior mean. With `continue`, the agent plays on."""
    stratified: bool = False
    """Compare the arms within each batch, or between looks if there are no batches, so that a trend
    cannot make a winner."""

    def check(self) -> None:
        if not self.rules:
            raise mistake("give a rule, such as `prob_best` or `expected_loss`")
        if self.looks and (self.every > 1 or self.minimum):
            raise mistake("give `looks`, or `every` and `minimum`, not both", "looks")
        self._check_control()
        if self.equivalence and self.equivalence.margin <= 0:
            raise mistake("needs a `margin` above 0", "equivalence")
        highest = {rule: max(self.thresholds(rule)) for rule in self.rules}
        if self.drop_below and min(self.thresholds("drop_below")) >= highest.get("prob_best", 1):
            raise mistake(
                "would drop an arm that `prob_best` makes the winner; lower it", "drop_below"
            )
        if self.superior and self.futility and highest["superior"] + highest["futility"] <= 1:
            raise mistake(
                "contradicts `superior`, since the same evidence would meet both; raise a `prob`",
                "futility",
            )

    def _check_control(self) -> None:
        users = [rule for rule in ("superior", "futility") if rule in self.rules]
        if self.control is None and users:
            raise mistake("compares arms with a control; add `control: ARM`", users[0])
        if self.control is None and self.otherwise == "control":
            raise mistake("there is no control; add `control: ARM`", "otherwise")
        if self.control is not None and not (users or self.drop_below or self.keeps_control):
            raise mistake("no rule uses it; add `superior` or `futility`", "control")

    def check_against(self, horizon: int, arms: int, labels: Sequence[str], batch: int) -> None:
        for rule in self.rules:
            place = (rule, "looks") if self._own_looks(rule) else ("looks",) if self.looks else ()
            with under(*place):
                self._check_looks(rule, horizon)
            with under(rule):
                self._check_thresholds(rule, horizon)
        if self.drop_below and max(self.thresholds("drop_below")) * arms >= 1:
            raise mistake(
                f"could drop all {arms} arms at once; keep it below 1/{arms}", "drop_below"
            )
        if self.stratified:
            with under("stratified"):
                self._check_strata(arms, batch)
        self.control_among(arms, labels)

    def _check_looks(self, rule: str, horizon: int) -> None:
        looks = self._own_looks(rule) or self.looks
        if isinstance(looks, LookCount) and looks.count > horizon:
            raise mistake(f"{looks.count:,} looks need as many steps; lower it", "count")
        if isinstance(looks, list) and looks[-1] > horizon:
            raise mistake(f"step {looks[-1]:,} is after the horizon; remove it")
        if not looks and self._first_look > horizon:
            raise mistake(
                f"the first look is at step {self._first_look:,}, after the horizon; "
                "lower `every` or `minimum`"
            )

    def _check_thresholds(self, rule: str, horizon: int) -> None:
        """A final look may have a threshold of its own, or else has the last."""
        (steps, final), given = self.steps(rule, horizon), len(self.thresholds(rule))
        if given not in (1, len(steps), len(steps) + len(final)):
            looks = f"{len(steps):,} look{'s' * (len(steps) > 1)}"
            raise mistake(f"has {given:,} thresholds for {looks}; give one, or one for each look")

    def _check_strata(self, arms: int, batch: int) -> None:
        if arms > limits.STRATIFIED_ARMS:
            raise mistake(f"serves up to {limits.STRATIFIED_ARMS:,} arms; remove it")
        is_regular = not (self.looks or all(map(self._own_looks, self.rules)))
        if is_regular and self.every == 1 and batch == 1:
            raise mistake(
                "would compare the arms within single steps; give `looks` or `every`, or "
                "`feedback: {batch: ...}`"
            )

    def control_among(self, arms: int, labels: Sequence[str]) -> int:
        """Give the control's number, or -1 if there is none."""
        if self.control is None:
            return -1
        with under("control"):
            return find_arm(self.control, arms, labels)

    @property
    def features(self) -> list[Feature]:
        flags = {
            known.STOP: True,
            known.DROP_BELOW: self.drop_below,
            known.CHERNOFF: self.chernoff,
            known.SUPERIOR: self.superior,
            known.FUTILITY: self.futility,
            known.EQUIVALENCE: self.equivalence,
            known.CONTROL: self.control is not None,
            known.CONTINUE: self.otherwise == "continue",
            known.STRATIFIED: self.stratified,
        }
        return in_use(flags)

    @property
    def rules(self) -> list[str]:
        """The keys of those that are given."""
        return [rule for rule in _RULES if getattr(self, rule)]

    @property
    def reads_posterior(self) -> bool:
        return any(getattr(self, rule) for rule in _OF_THE_POSTERIOR)

    @property
    def drops_arms(self) -> bool:
        return bool(self.drop_below or self.futility)

    @property
    def keeps_control(self) -> bool:
        """Whether an undecided test does."""
        return self.control is not None and self.otherwise in (None, "control")

    @property
    def is_same_at_every_look(self) -> bool:
        """If so, a look that finds the posterior as it was will decide as before."""
        return not any(self._own_looks(one) or self.thresholds(one)[1:] for one in self.rules)

    def thresholds(self, rule: str) -> list[float]:
        """Give the one of this rule, or those of its looks."""
        given = getattr(self, rule)
        names = [name for name in ("prob", "loss", "error") if hasattr(given, name)]
        return listed(getattr(given, names[0]) if names else given)

    def steps(self, rule: str, horizon: int) -> tuple[Sequence[int], list[int]]:
        """Give the steps of this rule's looks, and then of any final one. That counts as the step
        after the horizon. A rule with its own looks has a final one if the horizon is among
        them."""
        own = self._own_looks(rule)
        steps = own or self.looks or range(self._first_look, horizon + 1, self.every)
        if isinstance(steps, LookCount):
            count = steps.count
            steps = [(2 * look * horizon + count) // (2 * count) for look in range(1, count + 1)]
        return steps, [horizon + 1] if self.final_look and (not own or horizon in steps) else []

    def all_steps(self, horizon: int) -> list[Sequence[int]]:
        return [steps for rule in self.rules for steps in self.steps(rule, horizon) if steps]

    def last_look(self, horizon: int) -> int:
        return max(steps[-1] for steps in self.all_steps(horizon))

    def _own_looks(self, rule: str) -> list[int] | LookCount | None:
        return getattr(getattr(self, rule), "looks", None)

    @property
    def _first_look(self) -> int:
        return max(-(-self.minimum // self.every), 1) * self.every
