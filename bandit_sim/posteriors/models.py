"""A model ties a posterior family and its prior to the rewards of one environment.

Inside the loop, Beta and Dirichlet posteriors see rewards rescaled to [0, 1], and any posterior
sees them mirrored where the lowest is best. The model knows the way there and back.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, cast

import numpy as np

from bandit_sim import limits
from bandit_sim.arrays import Flags, Floats
from bandit_sim.beta_order import alpha_beta
from bandit_sim.engine.arena import constant
from bandit_sim.inputs.settings import mistake
from bandit_sim.posteriors.distributions import Beta, Dirichlet
from bandit_sim.posteriors.families.beta import BetaArms
from bandit_sim.posteriors.families.dirichlet import DirichletArms, matched_beta
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.families.normal import COUNT, TOTAL, NormalArms
from bandit_sim.posteriors.protocol import Conjugate, Posterior
from bandit_sim.posteriors.worth import Cvar, Priced, Worth

FamilyName = Literal["beta", "dirichlet", "normal"]

_MOST_STEPS = 10  # in a scale of ratings


@dataclass(frozen=True)
class Family:
    """What a prior is a prior over."""

    name: FamilyName
    values: tuple[float, ...] = (0.0, 1.0)  # of the outcomes, in the order that the user gave
    noise: float = 1.0  # Normal only
    columns: tuple[str, ...] = ()  # the outcomes' names, where a table gives them
    noises: tuple[float, ...] = ()  # by arm, if they differ; `noise` is then the greatest

    def pooled(self, by_outcome: Floats) -> Floats:
        """Counts or concentrations by rising value. Outcomes of equal value pool exactly."""
        grid, places = np.unique(self.values, return_inverse=True)
        sums = np.zeros((len(by_outcome), len(grid)))
        np.add.at(sums.T, places, by_outcome.T)
        return sums


@dataclass(frozen=True)
class Rewards:
    """What an agent may know about an environment's rewards."""

    family: Family  # the posterior that suits them
    low: float = 0.0
    high: float = 1.0
    on_grid: bool = True  # whether every reward is one of the family's values

    @classmethod
    def among(cls, values: Any, columns: Any = ()) -> "Rewards":
        return cls(
            Family("dirichlet", tuple(values), 1.0, tuple(columns)), min(values), max(values)
        )

    @classmethod
    def stated(cls, values: Any, bounds: Any, sd: float | None) -> "Rewards":
        """As a user states them, in just one of these ways."""
        if values is not None and bounds is None and sd is None and len(set(values)) > 1:
            return BINARY if list(values) == [0, 1] else cls.among([*map(float, values)])
        if bounds is not None and values is None and sd is None and bounds[0] < bounds[1]:
            return cls(Family("beta"), float(bounds[0]), float(bounds[1]), on_grid=False)
        if sd is not None and values is None and bounds is None and sd > 0:
            return cls(Family("normal", noise=float(sd)), -math.inf, math.inf, on_grid=False)
        raise mistake("say what is paid with one of values=[0, 1], bounds=(0, 1) and sd=1")

    @classmethod
    def of_sample(cls, rewards: Floats) -> "Rewards":
        """Binary; or ratings on a short, even scale; or else Normal, with the sample's sd."""
        values = np.unique(rewards)
        if np.isin(values, (0, 1)).all():
            return BINARY
        if values[-1] - values[0] < 1 / limits.MAGNITUDE:
            raise mistake("every event has the same reward, so there is nothing to learn", "reward")
        steps = (values - values[0]) / np.diff(values).min()
        if steps[-1] < _MOST_STEPS + 0.5 and np.allclose(steps, steps.round(), atol=0.05):
            return cls.among(values.tolist())
        family = Family("normal", noise=float(rewards.std()))
        return cls(family, float(values[0]), float(values[-1]), on_grid=False)

    def paid(self, worth: Worth) -> "Rewards":
        """With prices, a success pays more than 1."""
        if worth.prices:
            return Rewards(self.family, 0.0, max(worth.prices))
        return self

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.high - self.low)


BINARY = Rewards(Family("beta"))


@dataclass(frozen=True)
class Model:
    family: Family
    grid: Floats  # the distinct values, increasing; for a Normal, just 0 and 1
    prior: Floats  # the posterior's starting state; one row, or one an arm
    worth: Worth = Worth()  # noqa: RUF009  (it is frozen)

    @classmethod
    def create(cls, family: Family, parameters: Floats) -> "Model":
        """From rows of concentrations in the order of the values, or of (mean, sd)."""
        if family.name == "normal":
            count = np.clip(family.noise / parameters[:, 1], 1e-50, 1e50) ** 2
            return cls(family, np.arange(2.0), np.column_stack([count, count * parameters[:, 0]]))
        return cls(family, np.unique(family.values), family.pooled(parameters))

    @property
    def low(self) -> float:
        return float(self.grid[0])

    @property
    def span(self) -> float:
        return float(self.grid[-1] - self.grid[0])

    @property
    def unit_grid(self) -> Floats:
        return constant((self.grid - self.low) / self.span)

    @property
    def seen_grid(self) -> Floats:
        """The rewards that a Beta or Dirichlet is given, increasing."""
        return constant(1 - self.unit_grid[::-1]) if self.worth.lowest else self.unit_grid

    def mirror(self, state: Floats) -> Floats:
        """From the user's terms to the loop's, or back."""
        if not self.worth.lowest:
            return state
        return state * [1, -1] if self.family.name == "normal" else state[..., ::-1]

    @property
    def kind(self) -> str:
        """In words, unless it is a plain conjugate family, which every agent can serve."""
        return ""

    @property
    def first_pulls(self) -> int:
        """Of each arm, before its posterior is of any use."""
        return 0

    @property
    def outlasts_tasks(self) -> bool:
        return False

    @property
    def differs_by_arm(self) -> bool:
        return len(self.prior) > 1 or bool(self.worth.prices or self.family.noises)

    def start(self, arms: int) -> Conjugate:
        return self.posterior_of(Model.unpulled(self, self.prior, arms))

    def unpulled(self, state: Floats, arms: int) -> Floats:
        """In the loop's terms: the state of fresh arms, beside some arms that are in this one."""
        shape = *state.shape[:-2], arms, state.shape[-1]
        return np.broadcast_to(self.mirror(self.prior), shape).copy()

    def posterior_of(self, state: Floats) -> Conjugate:
        if self.family.name == "beta":
            return BetaArms(state)
        if self.family.name == "normal":
            noise = self.family.noise
            precisions = (noise / np.array(self.family.noises or [noise] * len(state))) ** 2
            return NormalArms(state, noise, constant(precisions))
        return DirichletArms.create(state, self.seen_grid)

    def after(self, sums: Floats) -> Self:
        """The model whose prior is the posterior, given each arm's counts of the grid's values."""
        return replace(self, prior=self.prior + sums)

    def valued(self, posterior: Posterior) -> Posterior:
        """The posterior, as beliefs about what the arms are worth."""
        if self.worth.prices:
            prices = constant(np.array(self.worth.prices))
            floors = prices.max() - prices if self.worth.lowest else 0 * prices
            return cast(Posterior, Priced(posterior, constant(floors), prices, prices.max()))
        if self.worth.cvar:
            dirichlets, weights = cast(DirichletArms, posterior), np.zeros(len(self.grid))
            return cast(Posterior, Cvar(dirichlets, self.seen_grid, self.worth.cvar, weights))
        return posterior

    def worths(self, state: Floats) -> Floats:
        """Of each arm, if its outcomes had the probabilities that this state expects."""
        if not self.worth.cvar:
            return self.marginals(state).mean() * (self.worth.prices or 1)
        tails = np.minimum(
            self.mirror(state).cumsum(-1) / state.sum(-1)[..., None], self.worth.cvar
        )
        values = self.grid[::-1] if self.worth.lowest else self.grid
        return np.diff(tails, prepend=0) @ values / self.worth.cvar

    def has_mean(self, state: Floats) -> Flags:
        """Say, for each arm, whether it has a posterior mean. A flat belief has none."""
        if self.family.name == "normal":
            return state[..., COUNT] > 1e-90
        return np.ones(state.shape[:-1], bool)

    def name(self, state: Floats) -> str:
        """One arm's prior or posterior in the usual notation; a Dirichlet's by rising value."""
        numbers = state
        if not self.has_mean(state):
            return "flat"
        if self.family.name != "dirichlet":
            marginal = self.marginals(state)
            numbers = np.array([marginal.a, marginal.b])
        texts = (f"{number:.0f}" if 1e4 < number < 1e15 else f"{number:.5g}" for number in numbers)
        return f"{self.family.name.title()}({', '.join(texts)})"

    def mean_of_score(self, scores: Floats) -> Floats:
        """The means, in the user's terms, that a posterior's draws stand for."""
        if self.family.name == "normal":
            return self.worth.sign * scores
        shares = scores.clip(0) / (1 + scores.clip(0)) if self.family.name == "beta" else scores
        return self.low + self.span * (1 - shares if self.worth.lowest else shares)

    def distribution(self, state: Floats) -> Any:
        """One arm's prior or posterior, as users are given it."""
        if self.family.name == "normal":
            from scipy import stats

            return stats.norm(*self.marginals(state)[:2])
        if self.family.name == "beta":
            return Beta(*map(float, alpha_beta(state)))
        return Dirichlet(state)

    def parameters(self, state: Floats) -> dict[str, Floats]:
        """By name, as a trace gives them."""
        if self.family.name == "normal":
            return {"sd": self.marginals(state).b}
        if self.family.name == "beta":
            return dict(zip(("alpha", "beta"), alpha_beta(state), strict=True))
        return {f"concentration_of_{value:g}": state[..., at] for at, value in enumerate(self.grid)}

    def marginals(self, state: Floats) -> Marginals:
        """Exact, except for a Dirichlet on three or more values: see `DirichletArms`."""
        if self.family.name == "normal":
            count = state[..., COUNT]
            return Marginals(state[..., TOTAL] / count, self.family.noise / np.sqrt(count))
        if len(self.grid) == 2:
            return Marginals(*alpha_beta(state), self.low, self.span)
        values = self.unit_grid
        high, low = (state * values).sum(axis=-1), (state * (1 - values)).sum(axis=-1)
        spread = (state * (values - (high / (high + low))[..., None]) ** 2).sum(axis=-1)
        return Marginals(*matched_beta(high, low, spread), self.low, self.span)
