"""The distributions that a delay may have, and the tables by which the loop draws and weighs
them."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainSerializer, PlainValidator, TypeAdapter, WithJsonSchema

from bandit_sim.base import limits
from bandit_sim.base.arrays import Floats, Ints, Words
from bandit_sim.base.limits import NEVER
from bandit_sim.base.settings import ByArm, Listed, Probability, Real, Settings, Whole, mistake
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.streams import Stream

LISTED, GEOMETRIC, PARETO = range(3)

_LONGEST = 1e15  # delay, which is far past any horizon


@compiled
class Weighting(NamedTuple):
    """G, for each distribution of the delays."""

    ages: Ints  # by jump
    heights: Floats
    owners: Ints  # by jump: its distribution
    weights: Floats  # [distribution, term]
    rates: Floats  # -log q
    shares: Floats  # 1 - q
    ends: Ints  # by distribution: the age at which the terms stop rising, or NEVER


@compiled
class Delays(NamedTuple):
    """Draws delays. Each arm has its own stream, so its n-th pull has the same delay under any
    agent."""

    streams: Words  # by the environment's number for an arm
    numbers: Ints  # those numbers, by the agent's, which differ in a subsample
    distributions: Ints  # by the environment's number: the arm's row in what follows
    kinds: Ints
    rates: Floats  # a geometric's -log(1 - p), or a Pareto's exponent
    values: Ints  # [distribution, place]
    cumulative: Floats  # their probabilities, summed

    def distribution_of(self, arm: int) -> int:
        return self.distributions[self.numbers[arm]]

    def draw(self, arm: int) -> int:
        distribution, rng = self.distribution_of(arm), Stream(self.streams[self.numbers[arm]])
        if self.kinds[distribution] == LISTED:
            level, place, width = rng.random(), 0, self.values.shape[1]
            while width > 1:  # a binary search
                half = width // 2
                place += half * (self.cumulative[distribution, place + half - 1] <= level)
                width -= half
            return self.values[distribution, place]
        wait = rng.exponential() / self.rates[distribution]
        return int(
            min(
                math.expm1(min(wait, 50.0)) if self.kinds[distribution] == PARETO else wait,
                _LONGEST,
            )
        )


_SPACING = 0.3  # of the logs of the rates of a Pareto's terms
_SLOWEST = 1e-8  # rate, times the horizon


class DelayDistribution(NamedTuple):
    kind: int
    rate: float = 1.0  # a geometric's -log(1 - p), or a Pareto's exponent
    values: tuple[int, ...] = (0,)  # if they are listed, rising
    probabilities: tuple[float, ...] = (1.0,)

    def beyond(self, ages: Floats) -> Floats:
        """Give the probability that a delay is longer than each age."""
        if self.kind == LISTED:
            return (ages[:, None] < np.array(self.values)) @ np.array(self.probabilities)
        return np.exp(-self.rate * (ages + 1 if self.kind == GEOMETRIC else np.log(ages + 2)))

    def terms(self, horizon: int) -> tuple[Floats, Floats]:
        """Give weights w and rates r such that `beyond(t)` is the sum of w exp(-r (t + 1)).

        A Pareto is a mixture of geometrics whose rate has a Gamma distribution. The trapezium rule
        on the rate's log gives that to within 1e-7, up to the horizon.
        """
        if self.kind != PARETO:
            count = int(self.kind == GEOMETRIC)
            return np.ones(count), np.full(count, self.rate)
        logs = np.arange(math.log(60), math.log(_SLOWEST / horizon), -_SPACING)
        weights = _SPACING * np.exp(self.rate * logs - np.exp(logs) - math.lgamma(self.rate))
        weights[-1] += max(1 - weights.sum(), 0)
        return weights, np.exp(logs)


def _parse(value: Any) -> Any:
    if isinstance(value, list):
        raise mistake("write a list as {values: [...]} if any may be drawn, or {per_arm: [...]}")
    if isinstance(value, dict | RandomDelay):
        return RandomDelay.model_validate(value)
    return _STEPS.validate_python(value)


_STEPS = TypeAdapter(Whole)
Delay = Annotated[
    Any,
    PlainValidator(_parse),
    PlainSerializer(lambda one: one.as_data() if isinstance(one, Settings) else one),
    WithJsonSchema({"type": ["number", "string", "object"]}),
]


class RandomDelay(Settings):
    """A delay that is drawn afresh for each pull. Give one of its forms."""

    mean: Annotated[Real, Field(ge=0, le=limits.HORIZON)] | None = None
    """Geometric on 0, 1, 2, ..., with this mean."""
    values: Annotated[list[Whole], Field(min_length=1, max_length=limits.OUTCOMES)] | None = None
    """Or one of these delays."""
    probabilities: Listed[Probability] | None = None
    """Of those values. By default they are equally likely."""
    pareto: Annotated[Real, Field(ge=0.01, le=10)] | None = None
    """Or at least k steps with the probability (k + 1)^-pareto. From 1 down, the mean is
    infinite."""
    per_arm: ByArm[Delay] | None = None
    """Or a delay for each arm: a number of steps, or any of those forms."""

    def check(self) -> None:
        self.need_one("mean", "values", "pareto", "per_arm")
        if any(getattr(one, "per_arm", None) for one in self.per_arm or ()):
            raise mistake("an arm's own delay cannot be `per_arm`", "per_arm")
        if self.probabilities is None:
            return
        if len(self.probabilities) != len(self.values or ()):
            raise mistake("give one for each of the `values`", "probabilities")
        if abs((total := sum(self.probabilities)) - 1) > 1e-6:
            raise mistake(f"sums to {total:.7g}; make it 1 (a third may be 1/3)", "probabilities")


def distributions_of(delay: int | RandomDelay) -> list[DelayDistribution]:
    """Give the one distribution of all the arms, or else that of each."""
    if isinstance(delay, int):
        return [DelayDistribution(LISTED, values=(delay,))]
    if delay.per_arm:
        return [distribution for one in delay.per_arm for distribution in distributions_of(one)]
    if delay.pareto:
        return [DelayDistribution(PARETO, delay.pareto)]
    if delay.values is None:
        return [
            DelayDistribution(GEOMETRIC, math.log1p(1 / delay.mean))
            if delay.mean
            else DelayDistribution(LISTED)
        ]
    shares = delay.probabilities or [1.0] * len(delay.values)
    pairs = sorted(pair for pair in zip(delay.values, shares, strict=True) if pair[1])
    probabilities = tuple(share / sum(shares) for _, share in pairs)
    return [
        DelayDistribution(
            LISTED, values=tuple(value for value, _ in pairs), probabilities=probabilities
        )
    ]


def most_pending(distributions: Sequence[DelayDistribution], horizon: int, deadline: int) -> int:
    """Bound how many rewards are on their way at once. Whatever the agent does, that number is
    at most a sum of independent events with this mean, so by Bernstein's inequality it passes the
    bound with a probability below 1e-30 at each step."""
    edges = np.unique(np.geomspace(1, min(horizon, deadline) + 1, 400).round()) - 1
    probabilities = np.max(
        [distribution.beyond(edges) for distribution in set(distributions)], axis=0
    )
    mean = np.diff(edges) @ probabilities[:-1]
    return math.ceil(mean + 12 * math.sqrt(mean) + 50)


def delays_of(distributions: Sequence[DelayDistribution], streams: Words, numbers: Ints) -> Delays:
    rows = {distribution: row for row, distribution in enumerate(dict.fromkeys(distributions))}
    return Delays(
        streams=streams,
        numbers=numbers,
        distributions=constant(
            np.broadcast_to([rows[distribution] for distribution in distributions], len(streams))
        ),
        kinds=constant(np.array([distribution.kind for distribution in rows])),
        rates=constant(np.array([distribution.rate for distribution in rows], float)),
        values=_padded([distribution.values for distribution in rows], "edge").astype(np.int64),
        cumulative=_padded([np.cumsum(one.probabilities) for one in rows], "edge"),
    )


def weighting_of(
    distributions: Sequence[DelayDistribution], horizon: int, deadline: int
) -> Weighting:
    """Tabulate the probability that a delay is over by each age, up to the deadline."""
    jumps = [
        (age, height, owner)
        for owner, one in enumerate(distributions)
        for age, height in zip(one.values, one.probabilities, strict=True)
        if one.kind == LISTED and age <= deadline
    ]
    weights, rates = zip(
        *(distribution.terms(horizon) for distribution in distributions), strict=True
    )
    return Weighting(
        ages=np.array([age for age, _, _ in jumps], np.int64),
        heights=np.array([height for _, height, _ in jumps], float),
        owners=np.array([owner for _, _, owner in jumps], np.int64),
        weights=_padded(weights, "constant"),
        rates=_padded(rates, "constant"),
        shares=-np.expm1(-_padded(rates, "constant")),
        ends=np.array(
            [NEVER if distribution.kind == LISTED else deadline for distribution in distributions]
        ),
    )


def _padded(rows: Sequence[Any], mode: Any) -> NDArray[Any]:
    width = max(map(len, rows))
    return np.array([np.pad(np.array(row, float), (0, width - len(row)), mode) for row in rows])
