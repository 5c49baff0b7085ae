"""Where the true arms come from: a list, or a fresh draw from a prior in each run."""

from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.settings import ArmCount, Probability, mistake, under
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, Drawn
from bandit_sim.environments.valued import ValuedSettings
from bandit_sim.posteriors.families.base import Family
from bandit_sim.posteriors.priors.forms import Prior, as_mixture, identity_of, parameters


class DrawableSettings(ValuedSettings):
    """The settings of arms that are either listed, or drawn from a prior."""

    arms: ArmCount | None = None
    """Draw this many arms afresh in each run."""
    prior: Prior = None
    """What they are drawn from (default uniform). It is separate from the agents' priors."""

    def check_listed(self, name: str) -> None:
        listed = getattr(self, name)
        if listed is None and self.arms is None:
            raise mistake(f"give `{name}`, or `arms` to draw them from a prior")
        if listed is not None and self.prior is not None:
            raise mistake(f"give `{name}` or `prior`, not both; agents have their own", "prior")
        if listed is not None and self.arms not in (None, len(listed)):
            raise mistake(f"`{name}` lists {len(listed)} arms; remove `arms`", "arms")

    @property
    def default_prior(self) -> Any:
        return "uniform"

    @property
    def stated_prior(self) -> Any:
        """What an agent with the prior `environment` is told."""
        return self.prior or self.default_prior

    def family_of_prior(self, bandit: Bandit) -> Family:
        return bandit.rewards.family

    def key_settings(self, bandit: Bandit) -> dict[str, Any]:
        prior = self.prior or self.default_prior if bandit.drawn else None
        return super().key_settings(bandit) | {
            "prior": identity_of(prior, self.family_of_prior(bandit))
        }

    def build(self) -> Bandit:
        bandit = super().build()
        return replace(bandit, drawn=Drawn(self.stated_prior)) if bandit.drawn else bandit

    def drawn(self, family: Family) -> "DirichletProbabilities | MixtureProbabilities":
        """Probabilities in the order of the family's values."""
        assert self.arms
        with under("prior"):
            mixed = as_mixture(self.prior)
            if mixed is None:
                rows = parameters(self.prior or self.default_prior, family, self.arms)
                return DirichletProbabilities.create(_by_arm(rows, self.arms))
            parts = [_by_arm(one, self.arms) for one in mixed.components(family, self.arms)]
        return MixtureProbabilities(
            table=np.zeros(parts[0].shape),
            concentration=constant(np.array(parts)),
            weights=constant(np.broadcast_to(mixed.shares, (self.arms, len(parts)))),
            by_arm=mixed.shared == "none",
            outlasts_tasks=mixed.shared == "tasks",
            picked=_Picked.create(component=-1),
            components=np.zeros(self.arms, np.int64),
        )

    def prior_by_arm(self, family: Family) -> Floats:
        """Give the parameters of each arm's prior, for an environment that has no mixtures."""
        assert self.arms
        with under("prior"):
            if as_mixture(self.prior):
                raise mistake(
                    f"a `mixture` cannot go with `{self.type}`, and there is no mixture of "
                    "Normals; use `bernoulli`, `beta` or `categorical`"
                )
            rows = parameters(self.prior or self.default_prior, family, self.arms)
        return _by_arm(rows, self.arms)


class RedrawableSettings(DrawableSettings):
    """The settings of such arms, where a drawn one may be replaced during a run."""

    turnover: Probability = 0.0
    """After each step, with this probability, one arm is picked at random and replaced by a fresh
    draw from the prior."""

    @property
    def probability_of_turnover(self) -> float:
        return self.turnover

    def check_listed(self, name: str) -> None:
        super().check_listed(name)
        if self.turnover and getattr(self, name) is not None:
            raise mistake(
                f"draws new arms; give `arms` and a `prior` in place of `{name}`", "turnover"
            )


def _by_arm(rows: Floats, arms: int) -> Floats:
    return constant(np.broadcast_to(rows, (arms, rows.shape[1])))


class TrueProbabilities(Protocol):
    """Each arm's probability of each outcome, in the current run."""

    @property
    def table(self) -> Floats: ...

    def draw(self, rng: Stream) -> None: ...


@compiled
class FixedProbabilities(NamedTuple):
    table: Floats

    def draw(self, rng: Stream) -> None:
        pass


@compiled
class DirichletProbabilities(NamedTuple):
    table: Floats
    concentration: Floats

    @classmethod
    def create(cls, concentration: Floats) -> "DirichletProbabilities":
        return cls(np.zeros(concentration.shape), concentration)

    @out_of_line
    def draw(self, rng: Stream) -> None:
        for arm in range(len(self.table)):
            self.redraw(arm, rng)

    def redraw(self, arm: int, rng: Stream) -> None:
        rng.dirichlet(self.concentration[arm], self.table[arm])


class _Picked(State):
    component: int  # -1 until it is


@compiled
class MixtureProbabilities(NamedTuple):
    table: Floats
    concentration: Floats  # [component, arm, outcome]
    weights: Floats  # [arm, component]
    by_arm: bool  # whether each has its own component
    outlasts_tasks: bool
    picked: _Picked
    components: Ints  # by arm

    def watches(self) -> Watches:
        lasting = {"component": self.picked.as_array()} if self.outlasts_tasks else {}
        return lasting | {"components": self.components}

    @out_of_line
    def draw(self, rng: Stream) -> None:
        for arm in range(len(self.table)):
            self.redraw(arm, rng)

    def redraw(self, arm: int, rng: Stream) -> None:
        if self.by_arm or self.picked.component < 0:
            self.picked.component = rng.choice(self.weights[arm])
        self.components[arm] = self.picked.component
        rng.dirichlet(self.concentration[self.picked.component, arm], self.table[arm])
