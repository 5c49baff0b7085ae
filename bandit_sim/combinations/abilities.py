"""What a part of a job may be able to do. Each value ends the sentence "It needs ...".

Nothing has an ability unless it declares it. So a new agent, environment or wrapper is served by
the plain loop, and is refused wherever more is needed.
"""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from enum import Enum


class Ability(Enum):
    """Each subclass holds the abilities of one subject."""


class OfRewards(Ability):
    BOUNDED = "bounded rewards"
    BINARY = "rewards of 0 or 1"
    LISTED = "rewards with listed values, such as ratings"


class OfArms(Ability):
    SIMULATED = "simulated arms, and not a log"
    STEADY_RATES = "Bernoulli arms whose rates stand still in a run"
    KNOWN_RATES = "Bernoulli arms that are fixed, or drawn from one Beta prior each"
    PLAIN_PAY = "arms that are worth their mean reward, with the highest best"


class OfDraws(Ability):
    MIXED = "Bernoulli, Beta or categorical arms, as there is no mixture of Normals"
    COMPONENT = "arms that are drawn from the prior itself, and not from a table's posterior"


class OfPosterior(Ability):
    BETA = "a Beta posterior"
    OUTCOMES = "a Beta or Dirichlet posterior"
    CONJUGATE = "one Beta, Dirichlet or Normal for each arm"
    SUMS = "a posterior whose parameters are plain sums over all the rewards seen"
    OF_THE_MEAN = "arms that are ranked by their mean reward"
    DISTRIBUTION = "each arm's distribution function, or an approximation to it"
    EXACT_DISTRIBUTION = "each arm's exact distribution function"
    INDEPENDENT = "independent beliefs about the arms"
    ONE_ARM = "an update that leaves the other arms' beliefs as they were"
    TAIL_BOUNDS = "bounds on the tails of each arm's posterior"
    DISTANCE = "a bound on how far the posterior has moved"


class OfAgent(Ability):
    BY_POSTERIOR = "an agent that chooses by a posterior on the rewards' own values"
    OPEN_ARMS = "an agent that can leave out closed arms"
    CHANCES = "a formula for each arm's chance of being chosen"
    COUNTS = "a choice that depends only on the counts so far"
    BATCHES = "an agent whose pulls in a batch can be drawn at once"
    STREAKS = "an agent that knows when it will keep to one arm"
    LAZY_DRAWS = "an agent that needs only the highest of its draws, among all the arms"


class OfMemory(Ability):
    TOTALS = "an agent to which the order of the rewards does not matter, or that only forgets"
    CORRECTIONS = "an agent that can take back a failure"
    WARM_START = "an agent that can start from a table's counts"
    NEWCOMERS = "an agent that can meet a new arm"


class OfRoster(Ability):
    SAME_ARMS = "the same arms throughout a run"


class OfChoice(Ability):
    RANKS = "an agent that ranks the arms by a draw, an index or a `score`"


class OfStep(Ability):
    ONE_ARM = "one arm a step"
    ALL_SEEN = "every arm of a list to be pulled"


class OfEvidence(Ability):
    MEANS = "arms that are ranked by the mean of what they pay"
    FINAL = "rewards that are never taken back"
    STEADY = "true means that stand still"


class OfRun(Ability):
    ONE_TASK = "a run of one task"
    EVERY_ARM = "every arm to be in play"
    CHOICE_EACH_STEP = "a fresh choice at each step"
    NO_DROPS = "every arm to stay in the test"
    RANKING_RULES = "any stopping rule to be `prob_best` or `expected_loss`"


@dataclass(frozen=True, eq=False)
class Feature:
    """One setting that is in use.

    A part `has` some abilities of its subject. A wrapper has those that it keeps. A job can do
    something only if every feature that `touches` that subject has the ability.
    """

    name: str  # as a message gives it
    touches: tuple[type[Ability], ...] = ()
    has: Set[Ability] = frozenset()
    needs: tuple[Ability, ...] = ()
    key: str = ""  # of the config, to which a refusal points

    def lacks(self, ability: Ability) -> bool:
        return type(ability) in self.touches and ability not in self.has


def can(features: Iterable[Feature], *abilities: Ability) -> bool:
    return not any(feature.lacks(ability) for feature in features for ability in abilities)
