"""What environments share: their settings, the true means, and where those come from."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, rare
from bandit_sim.engine.loop import Environment
from bandit_sim.engine.special import softmax
from bandit_sim.engine.streams import Stream
from bandit_sim.inputs.settings import Arms, Settings, mistake, under
from bandit_sim.posteriors.models import Family, Rewards
from bandit_sim.posteriors.priors import Prior, parameters


@dataclass(frozen=True)
class World:
    """An environment with its files read, ready to be copied into any run on any machine."""

    environment: Environment
    rewards: Rewards
    redrawn: bool = False  # whether each run has its own means; arms are then reported by rank
    labels: tuple[str, ...] = ()
    lai_robbins: float | None = None  # C in the asymptotic lower bound C ln t on regret
    cost: float = 0.0  # rough nanoseconds a step, beyond the loop's own

    @property
    def arms(self) -> int:
        return len(self.environment.means)


class EnvironmentSettings(Settings):
    type: str

    def build(self) -> World:
        raise NotImplementedError

    def identity(self) -> object:
        """What decides this environment's behaviour, besides the parts that it builds."""
        return None


class DrawableSettings(EnvironmentSettings):
    """For arms that are either listed, or drawn from a prior."""

    arms: Arms | None = None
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

    def prior_by_arm(self, family: Family) -> Floats:
        assert self.arms
        with under("prior"):
            rows = parameters(self.prior or "uniform", family, self.arms)
        return constant(np.broadcast_to(rows, (self.arms, rows.shape[1])))


@compiled
class Truth(NamedTuple):
    """Gaps from means. A gap within `rounding` of zero is a tie."""

    means: Floats
    gaps: Floats
    rounding: float = 0.0

    @classmethod
    def create(cls, arms: int, rounding: float = 0.0) -> "Truth":
        return cls(np.zeros(arms), np.zeros(arms), rounding)

    def settle(self) -> None:
        """Call after any change to the means."""
        best = -math.inf
        for mean in self.means:
            best = max(best, mean)
        for arm in range(len(self.means)):
            gap = best - self.means[arm]
            self.gaps[arm] = gap if gap > self.rounding else 0.0


class Chances(Protocol):
    """Each arm's probability of each outcome, in the current run."""

    @property
    def table(self) -> Floats: ...

    def draw(self, rng: Stream) -> None: ...


@compiled
class FixedChances(NamedTuple):
    table: Floats

    def draw(self, rng: Stream) -> None:
        pass


@compiled
class DirichletChances(NamedTuple):
    table: Floats
    concentration: Floats

    @classmethod
    def create(cls, concentration: Floats) -> "DirichletChances":
        return cls(np.zeros(concentration.shape), concentration)

    @rare
    def draw(self, rng: Stream) -> None:
        for arm in range(len(self.table)):
            for outcome in range(self.table.shape[1]):
                self.table[arm, outcome] = rng.log_gamma(self.concentration[arm, outcome])
            softmax(self.table[arm])
