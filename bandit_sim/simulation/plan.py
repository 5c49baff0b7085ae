"""How a job is played: the fastest way that its features allow, and what rules out the faster.

Every way gives runs of the same distribution. Each has its argument beside its code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bandit_sim.agents.base import AgentSettings, Shortcut
from bandit_sim.agents.feedback.settings import Feedback
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Ability, Feature, can, obstacles

# Pulls by arm: in a smaller batch, single draws are quicker than a quadrature.
_PULLS_FOR_BETAS, _PULLS_FOR_DIRICHLETS = 100, 600
_STEADY = Ability.STEADY_RATES, Ability.ONE_ARM_A_STEP


class JobPath(Enum):
    """A way to evaluate a job, in order of preference."""

    EXACT = "exact"
    BATCHES = "a batch at once"
    STREAKS = "streaks at once"
    AFTER_STOP = "all after a stop at once"
    STEPS = "step by step"


NEEDS: dict[JobPath, tuple[Ability, ...]] = {
    JobPath.BATCHES: (*_STEADY, Ability.BATCHES, Ability.OUTCOMES, Ability.CONJUGATE),
    JobPath.STREAKS: (*_STEADY, Ability.BERNOULLI, Ability.STREAKS),
    JobPath.AFTER_STOP: _STEADY,
}
_ONLY_WITH = {JobPath.BATCHES: known.BATCH, JobPath.AFTER_STOP: known.STOP}


class Split(Enum):
    """How the pulls of a batch that is played at once are shared among the arms."""

    BY_PROBABILITIES = auto()
    BY_DRAWS = auto()
    BY_ONE_CHOICE = auto()


@dataclass(frozen=True)
class JobPlan:
    path: JobPath
    split: Split | None  # if the path is `BATCHES`
    shortcut: Shortcut | None  # the agent's, if it takes it
    ruled_out: Mapping[str, Sequence[Feature]]  # by the name of each faster way: its obstacles


def plan_job(
    features: Sequence[Feature], agent: AgentSettings, feedback: Feedback, arms: int
) -> JobPlan:
    if known.EXACT in features:
        return JobPlan(JobPath.EXACT, None, None, {})
    path, ruled_out = _fastest_path(features, agent.own_shortcut)
    split = _split(features, agent, feedback, arms) if path is JobPath.BATCHES else None
    makes_choices = split is not Split.BY_PROBABILITIES
    shortcut = agent.own_shortcut if makes_choices else None
    if shortcut and (found := obstacles(features, shortcut.all_needs)):
        ruled_out[shortcut.name], shortcut = found, None
    return JobPlan(path, split, shortcut, ruled_out)


def _fastest_path(
    features: Sequence[Feature], shortcut: Shortcut | None
) -> tuple[JobPath, dict[str, list[Feature]]]:
    ruled_out: dict[str, list[Feature]] = {}
    for path, needs in NEEDS.items():
        if path in _ONLY_WITH and _ONLY_WITH[path] not in features:
            continue
        if path is JobPath.STREAKS and shortcut:  # which is what finds them
            needs = *needs, *shortcut.all_needs, *(shortcut.streaks_need or ())
        if not (found := obstacles(features, needs)):
            return path, ruled_out
        ruled_out[path.value] = found
    return JobPath.STEPS, ruled_out


def _split(
    features: Sequence[Feature], agent: AgentSettings, feedback: Feedback, arms: int
) -> Split:
    if feedback.draw == "batch":
        return Split.BY_ONE_CHOICE
    pulls = _PULLS_FOR_BETAS if can(features, Ability.BETA) else _PULLS_FOR_DIRICHLETS
    is_small = feedback.batch < pulls * arms
    return Split.BY_DRAWS if is_small and agent.compares() == "draw" else Split.BY_PROBABILITIES
