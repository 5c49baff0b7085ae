"""What a job may be able to do, and how two settings are found to clash.

A type of agent, environment or posterior has only the abilities that it declares. So a new one is
served by the plain loop, and is refused wherever more is needed.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, Self

from bandit_sim.base.settings import mistake

Owner = Literal["rewards", "environment", "posterior", "agent", "job"]


class Ability(Enum):
    """Each has the kind of part that must declare it, and words that follow "it needs". A job has
    its own unless a setting takes them away."""

    BOUNDED = "rewards", "bounded rewards"
    BINARY = "rewards", "rewards of 0 or 1"
    LISTED = "rewards", "rewards with listed values, such as ratings"

    SIMULATED = "environment", "simulated arms, and not a log"
    BERNOULLI = "environment", "Bernoulli arms"
    STEADY_RATES = "environment", "rates or ratings that stand still, but for a `season`"
    KNOWN_RATES = "environment", "Bernoulli arms that are fixed, or drawn from one Beta prior each"
    PLAIN_PAY = "environment", "arms that are worth their mean reward, with the highest best"

    BETA = "posterior", "a Beta posterior"
    OUTCOMES = "posterior", "a Beta or Dirichlet posterior"
    CONJUGATE = "posterior", "one Beta, Dirichlet or Normal for each arm"
    SUMS = "posterior", "a posterior whose parameters are plain sums over all the rewards seen"
    OF_THE_MEAN = "posterior", "arms that are ranked by their mean reward"
    DISTRIBUTION = "posterior", "each arm's distribution function"
    INDEPENDENT = "posterior", "independent beliefs about the arms"
    LOCAL_UPDATES = "posterior", "an update that leaves the other arms' beliefs as they were"
    TAIL_BOUNDS = "posterior", "bounds on the tails of each arm's posterior"
    DISTANCE = "posterior", "a bound on how far the posterior has moved"

    BY_POSTERIOR = "agent", "an agent that chooses by a posterior on the rewards' own values"
    OPEN_ARMS = "agent", "an agent that can leave out closed arms"
    RANKS = "agent", "an agent that ranks the arms by a draw, an index or a `score`"
    PROBABILITIES = "agent", "a formula for each arm's probability of being chosen"
    COUNTS = "agent", "a choice that depends only on the counts so far"
    TOTALS = (
        "agent",
        "an agent to which the order of the rewards does not matter, or that only forgets",
    )
    CORRECTIONS = "agent", "an agent that can take back a failure"
    WARM_START = "agent", "an agent that can start from a table's counts"
    NEWCOMERS = "agent", "an agent that can meet a new arm"
    BATCHES = "agent", "an agent whose pulls in a batch can be drawn at once"
    SHORTCUT = "agent", "an agent that can skip the arms that cannot win"
    STREAKS = "agent", "an agent that knows when it will keep to one arm"

    SAME_ARMS = "job", "the same arms throughout a run"
    ONE_ARM_A_STEP = "job", "one arm a step"

    def __init__(self, owner: Owner, words: str) -> None:
        self.owner, self.words = owner, words


_FIXES = {
    Ability.BOUNDED: "give the environment a `clip`",
    Ability.BETA: "set `posterior: beta`",
    Ability.KNOWN_RATES: "simulate it, or give a `table` a `prior` or `truth: observed`",
}


@dataclass(frozen=True, eq=False)
class Feature:
    """A part or a setting that is in use. A job has the abilities that none of its features
    lacks."""

    name: str  # as a message gives it
    lacks: Set[Ability] = frozenset()
    needs: tuple[Ability, ...] = ()
    excludes: Mapping["Feature", str] = field(default_factory=dict)  # with what it needs instead
    key: str = ""  # of the config, to which a refusal points

    @classmethod
    def of_part(
        cls,
        name: str,
        kind: Owner,
        has: Set[Ability],
        needs: tuple[Ability, ...] = (),
        key: str = "",
    ) -> Self:
        """A part lacks every ability of its kind that it does not declare."""
        return cls(name, {one for one in Ability if one.owner == kind} - {*has}, needs, key=key)


def can(features: Iterable[Feature], *abilities: Ability) -> bool:
    return not obstacles(features, abilities)


def obstacles(features: Iterable[Feature], needs: Collection[Ability]) -> list[Feature]:
    """List the features that lack any of these abilities."""
    return [feature for feature in features if not feature.lacks.isdisjoint(needs)]


def in_use(flags: Mapping[Feature, object]) -> list[Feature]:
    return [feature for feature in flags if flags[feature]]


def clashes(features: Sequence[Feature]) -> Iterator[tuple[Feature, Feature, str, str]]:
    """Yield each feature with one that it cannot go with, what it needs, and any special fix."""
    for feature in features:
        for ability in feature.needs:
            for other in obstacles(features, [ability]):
                if other is not feature:
                    yield feature, other, ability.words, _FIXES.get(ability, "")
        for other, need in feature.excludes.items():
            if other in features:
                yield feature, other, need, ""


def refuse_clashes(features: Sequence[Feature], keys: Collection[str] = ()) -> None:
    """Raise `Mistakes` for the first clash, at the key of either feature if that is among
    `keys`."""
    for feature, other, need, fix in clashes(features):
        place = [one.key for one in (feature, other) if one.key in keys][:1]
        problem = f"{feature.name} cannot go with {other.name}, since it needs {need}"
        raise mistake(f"{problem}; {fix or 'change or remove one'}", *place)
