"""What every family of posteriors answers, and what the Beta and the Dirichlet share.

A *state* has a row of parameters for each arm, and may have further axes in front.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from bandit_sim.base import limits
from bandit_sim.base.abilities import Ability, Feature
from bandit_sim.base.arrays import Flags, Floats, by_outcome
from bandit_sim.base.settings import mistake
from bandit_sim.posteriors.distributions import NAMED
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.protocol import Conjugate


@dataclass(frozen=True)
class Family:
    values: tuple[float, ...] = (0.0, 1.0)  # of the outcomes, in the order that the user gave
    columns: tuple[str, ...] = ()  # the outcomes' names, where a table gives them
    noise: float = 1.0  # the standard deviation of a reward, for a family with no outcomes
    noises: tuple[float, ...] = ()  # by arm, if they differ; `noise` is then the greatest

    name: ClassVar[str]
    abilities: ClassVar[set[Ability]] = set()

    @property
    def has_outcomes(self) -> bool:
        """Whether it counts rewards on a grid, which the loop rescales to run from 0 to 1."""
        return Ability.OUTCOMES in self.abilities

    @cached_property
    def grid(self) -> Floats:
        """The distinct values, increasing. With no outcomes they are 0 and 1, for no rescaling."""
        return np.unique(np.array(self.values, float))

    def feature(self, prior: Floats | None = None) -> Feature:
        name = f"a {self.name.title()} posterior"
        return Feature.of_part(name, "posterior", self.abilities, key="posterior")

    # Each form of prior asks one of these for its parameters. A family refuses those that it lacks.

    def from_name(self, name: str) -> Floats:
        raise NotImplementedError

    def from_beta(self, alpha: float, beta: float) -> Floats:
        raise NotImplementedError

    def from_concentrations(self, concentrations: list[float]) -> Floats:
        raise NotImplementedError

    def from_mean_and_sd(self, mean: float, sd: float) -> Floats:
        raise NotImplementedError

    def state_of(self, parameters: Floats) -> Floats:
        """Turn rows of a prior's parameters into a state."""
        return parameters

    def first_pulls(self, prior: Floats) -> int:
        """Count the pulls that each arm needs before its posterior is of any use."""
        return 0

    def posterior_of(self, state: Floats, values: Floats) -> Conjugate:
        """Make the part that plays in the loop, where the outcomes have these values."""
        raise NotImplementedError

    def sums_of(self, counts: Floats, values: Floats) -> Floats:
        """Give each arm's sufficient statistics, from its count of each reward."""
        raise NotImplementedError

    def after(self, prior: Floats, sums: Floats) -> Floats:
        """Give the posterior's state, from each arm's sufficient statistics."""
        return prior + sums

    def mirror(self, state: Floats) -> Floats:
        """Give the state that the same rewards would lead to, if each were mirrored."""
        raise NotImplementedError

    def fading(self, state: Floats) -> Flags:
        """Say which columns of a state are sums over the rewards, which a discount wears away."""
        return np.ones(state.shape[-1], bool)

    def marginals(self, state: Floats) -> Marginals:
        """Give the beliefs about the arms' mean rewards."""
        raise NotImplementedError

    def draw_means(self, state: Floats, rng: np.random.Generator) -> Floats:
        """Draw each arm's mean reward. Only a family that a fast path serves need do so."""
        raise NotImplementedError

    def has_mean(self, state: Floats) -> Flags:
        """Say whether each arm has a posterior mean. A flat belief has none."""
        return np.ones(state.shape[:-1], bool)

    def modes(self, state: Floats) -> Floats:
        """Give the mean reward that an agent finds at each posterior's mode."""
        return self.marginals(state).mean()

    def mean_of_score(self, scores: Floats) -> Floats:
        """Turn the scores of draws into means, on the loop's scale."""
        return scores

    def describe(self, state: Floats) -> str:
        """Write one arm's belief in the usual notation."""
        raise NotImplementedError

    def distribution(self, state: Floats) -> Any:
        """Give one arm's belief as the object that users get."""
        raise NotImplementedError

    def traced(self, state: Floats) -> dict[str, Floats]:
        """Give the parameters by name, as a trace shows them."""
        raise NotImplementedError

    def statistics(self, state: Floats) -> dict[str, Floats]:
        """Give views of all of a state by name, as a saved agent holds them."""
        raise NotImplementedError

    def is_sound(self, state: Floats) -> bool:
        """Say whether some prior and rewards could lead to this finite state."""
        raise NotImplementedError

    def _notation(self, numbers: Any) -> str:
        texts = (f"{number:.0f}" if 1e4 < number < 1e15 else f"{number:.5g}" for number in numbers)
        return f"{self.name.title()}({', '.join(texts)})"


class OutcomeFamily(Family):
    """A state holds a concentration for each point of the grid."""

    def from_name(self, name: str) -> Floats:
        if name not in NAMED:
            raise mistake(f"`{name}` is for `posterior: student`")
        return np.full(len(self.values), NAMED[name])

    def from_beta(self, alpha: float, beta: float) -> Floats:
        if len(self.values) != 2:
            raise mistake(
                f"this is a Beta prior, but rewards take {len(self.values)} values; "
                "use {concentration: [...]}, or in an agent set `posterior: beta`"
            )
        if not min(alpha, beta) >= 1 / limits.MAGNITUDE or max(alpha, beta) > limits.COUNT:
            raise mistake(
                f"this gives Beta({alpha:g}, {beta:g}); both must lie within 1e-100 to 1e15"
            )
        rising = by_outcome(alpha, beta)
        return rising if self.values[0] < self.values[1] else rising[::-1]

    def from_concentrations(self, concentrations: list[float]) -> Floats:
        """One number stands for them all."""
        if len(concentrations) not in (1, len(self.values)):
            raise mistake(
                f"has {len(concentrations)} concentrations, but the {self.name.title()} posterior "
                f"needs {len(self.values)}"
            )
        return np.full(len(self.values), concentrations)

    def from_mean_and_sd(self, mean: float, sd: float) -> Floats:
        form = "{mean: ..., strength: ...}" if len(self.values) == 2 else "{concentration: ...}"
        raise mistake(
            f"`mean` and `sd` make a Normal prior, but here it must be a {self.name.title()}; "
            f"use {form}"
        )

    def state_of(self, parameters: Floats) -> Floats:
        """Counts or concentrations go by rising value. Outcomes of equal value pool exactly."""
        state = np.zeros((len(parameters), len(self.grid)))
        np.add.at(state.T, np.searchsorted(self.grid, self.values), parameters.T)
        return state

    def sums_of(self, counts: Floats, values: Floats) -> Floats:
        return self.state_of(counts)

    def mirror(self, state: Floats) -> Floats:
        return state[..., ::-1]

    def draw_means(self, state: Floats, rng: np.random.Generator) -> Floats:
        shares = rng.gamma(state) + 1e-300
        return shares @ self.grid / shares.sum(axis=-1)

    def modes(self, state: Floats) -> Floats:
        excess = np.maximum(state - 1, 0)
        shares = np.where(excess.any(axis=-1, keepdims=True), excess, state)
        return shares @ self.grid / shares.sum(axis=-1)

    def is_sound(self, state: Floats) -> bool:
        return bool(((state > 1e-110) & (state < 1e25)).all())
