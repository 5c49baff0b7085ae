"""Refusing settings that clash, and picking the quickest way to play the rest."""

from collections.abc import Collection, Iterator, Sequence
from enum import Enum

from bandit_sim.combinations import features as known
from bandit_sim.combinations.abilities import (
    Ability,
    Feature,
    OfAgent,
    OfArms,
    OfPosterior,
    OfRewards,
    OfRoster,
    OfStep,
    can,
)
from bandit_sim.inputs.settings import mistake

_FIXES: dict[Ability, str] = {
    OfRewards.BOUNDED: "give the environment a `clip`",
    OfPosterior.BETA: "set `posterior: beta`",
    OfArms.KNOWN_RATES: "simulate it, or give a `table` a `prior` or `truth: observed`",
}
_BERNOULLI = OfArms.STEADY_RATES, OfStep.ONE_ARM


class Path(Enum):
    """A way to evaluate a job."""

    EXACT = "exact"
    BATCHES = "a batch at once"
    STREAKS = "streaks at once"
    AFTER_STOP = "all after a stop at once"
    STEPS = "step by step"


# In order of preference: the feature that calls for each, if any does, and what it needs.
FAST_PATHS: dict[Path, tuple[Feature | None, tuple[Ability, ...]]] = {
    Path.EXACT: (known.EXACT, known.EXACT.needs),
    Path.BATCHES: (
        known.LARGE_BATCH,
        (*_BERNOULLI, OfAgent.BATCHES, OfPosterior.BETA, OfPosterior.CONJUGATE),
    ),
    Path.STREAKS: (None, (*_BERNOULLI, OfAgent.STREAKS)),
    Path.AFTER_STOP: (known.STOP, _BERNOULLI),
}
# What Thompson sampling needs in order to skip draws, on any path
LAZY_DRAWS = (
    *(OfAgent.LAZY_DRAWS, OfRoster.SAME_ARMS),
    *(OfPosterior.TAIL_BOUNDS, OfPosterior.ONE_ARM),
)


def choose_path(features: Sequence[Feature]) -> Path:
    """Give the first path that these features allow, or raise `Mistakes` if two of them clash."""
    refuse_clashes(features)
    for path, (called_for_by, needs) in FAST_PATHS.items():
        if called_for_by in (None, *features) and can(features, *needs):
            return path
    return Path.STEPS


def obstacles(features: Sequence[Feature], needs: Sequence[Ability]) -> list[Feature]:
    """List the features that lack any of these abilities."""
    return [feature for feature in features if any(map(feature.lacks, needs))]


def refuse_clashes(features: Sequence[Feature], keys: Collection[str] = ()) -> None:
    """The mistake points to one of the two features, if its key is among these."""
    for needer, ability, other in clashes(features):
        place = [feature.key for feature in (needer, other) if feature.key in keys][:1]
        fix = _FIXES.get(ability, "change or remove one")
        raise mistake(
            f"{needer.name} cannot go with {other.name}, since it needs {ability.value}; {fix}",
            *place,
        )


def clashes(features: Sequence[Feature]) -> Iterator[tuple[Feature, Ability, Feature]]:
    """Yield each feature with something that it needs, and another feature that lacks it."""
    for needer in features:
        for ability in needer.needs:
            for other in features:
                if other is not needer and other.lacks(ability):
                    yield needer, ability, other
