"""Rewards of 0 or 1."""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import ALPHA, Floats, alpha_beta, by_outcome
from bandit_sim.base.settings import ByArm, Probability
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches, watches_of
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, Drawn, Gaps, RegretBounds, drawn_gaps, listed_gaps
from bandit_sim.environments.drawn import (
    DirichletProbabilities,
    FixedProbabilities,
    MixtureProbabilities,
    RedrawableSettings,
    TrueProbabilities,
)
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.rewards import BINARY


@compiled
class Bernoulli(NamedTuple):
    means: Floats
    gaps: Gaps
    probabilities: TrueProbabilities

    @classmethod
    def create(cls, probabilities: TrueProbabilities) -> "Bernoulli":
        gaps = Gaps.create(len(probabilities.table))
        return cls(gaps.means, gaps, probabilities)

    def watches(self) -> Watches:
        return watches_of(self.probabilities)

    def start(self, rng: Stream) -> None:
        self.probabilities.draw(rng)
        for arm in range(len(self.means)):
            self.means[arm] = self.probabilities.table[arm, ALPHA]
        self.gaps.refresh()

    def redraw(self, arm: int, rng: Stream) -> None:
        self.probabilities.redraw(arm, rng)  # type: ignore[attr-defined]
        self.means[arm] = self.probabilities.table[arm, ALPHA]
        self.gaps.refresh()

    def gap(self, arm: int) -> float:
        return self.gaps.by_arm[arm]

    def pull(self, arm: int, rng: Stream) -> float:
        return rng.bernoulli(self.means[arm])


class RateSettings(RedrawableSettings):
    means: ByArm[Probability] | None = None
    """Each arm's mean reward."""

    def check(self) -> None:
        self.check_listed("means")

    def bernoulli(self) -> Bernoulli:
        if self.means is None:
            return Bernoulli.create(self.drawn(BINARY.family))
        means = np.array(self.means)
        return Bernoulli.create(FixedProbabilities(constant(by_outcome(means, 1 - means))))


class BernoulliSettings(RateSettings):
    """Each arm pays 1 with a probability equal to its mean, and otherwise 0."""

    def plain(self) -> Bandit:
        return bernoulli_bandit(self.bernoulli())


def bernoulli_bandit(environment: Bernoulli) -> Bandit:
    probabilities = environment.probabilities
    abilities: set[Ability] = {Ability.BERNOULLI, Ability.STEADY_RATES, Ability.PLAIN_PAY}
    if isinstance(probabilities, FixedProbabilities | DirichletProbabilities):
        abilities.add(Ability.KNOWN_RATES)
    if isinstance(probabilities, DirichletProbabilities | MixtureProbabilities):
        prior = Marginals(*alpha_beta(probabilities.concentration), 0.0, 1.0)
        return Bandit(
            environment, BINARY, RegretBounds(drawn_gaps(prior)), Drawn(), abilities=abilities
        )
    if not isinstance(probabilities, FixedProbabilities):
        return Bandit(environment, BINARY, drawn=Drawn(), abilities=abilities)
    means = probabilities.table[:, ALPHA]
    best = means.max()
    worse = means[means < best * (1 - 1e-6)]
    divergence = rel_entr(worse, best) + rel_entr(1 - worse, 1 - best)
    bound = float(((best - worse) / np.maximum(divergence, 1e-300)).sum())
    return Bandit(environment, BINARY, RegretBounds(listed_gaps(means), bound), abilities=abilities)
