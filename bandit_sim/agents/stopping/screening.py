"""Ruling out looks without a quadrature. The decisions are the same.

Take the square roots of two joint densities as unit vectors, and let t be the angle between them.
If some f >= 0 has mean m and standard deviation s under the first, then by Cauchy and Schwarz

    its mean under the second is at least (m cos t - s sin t)^2 / m.

Every rule waits for such a mean to fall to some floor: an expected loss, a probability, or 1 less a
probability. So a look that goes on also shows how far the posterior must turn before any look could
decide otherwise. That is its *safe distance*. The *distance* -log(cos t), which is Bhattacharyya's,
is a sum over the arms, and has a bound that takes a few operations for each.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from bandit_sim.agents.stopping.settings import GO_ON
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.dirichlet import DirichletArms
from bandit_sim.posteriors.families.normal import NormalArms
from bandit_sim.posteriors.models import Model

_ERROR = 1e-5  # allowed for in a probability, which is well above any quadrature's


@compiled
def safe_distance_of_mean(mean: float, sd: float, floor: float, error: float) -> float:
    """Give the distance within which a mean is sure to stay above a floor. `sd` may be too high."""
    mean, floor = mean - error, floor + error
    if floor < 0:
        return math.inf
    if not mean > floor:
        return 0.0
    angle = math.acos(math.sqrt(mean * floor) / math.hypot(mean, sd)) - math.atan2(sd, mean)
    return -math.log(math.cos(angle))


@compiled
@out_of_line
def safe_distance_of_probability(probability: float, floor: float) -> float:
    return safe_distance_of_mean(
        probability, math.sqrt(max(probability * (1 - probability), 0.0) + _ERROR), floor, _ERROR
    )


@compiled
class DirichletDistance(NamedTuple):
    """The distance is the gap in Jensen's inequality for the log of the Beta function. So it is at
    most 1/8 of the largest second derivative on the way, where 1/z < trigamma(z) < 1/z + 1/z^2."""

    beliefs: DirichletArms  # or Betas

    def note(self, arm: int, shape: Floats) -> None:
        for outcome in range(len(shape)):
            shape[outcome] = self.beliefs.concentration(arm, outcome)

    def since(self, arm: int, shape: Floats) -> float:
        before = now = bound = 0.0
        for outcome in range(len(shape)):
            before, now = before + shape[outcome], now + self.beliefs.concentration(arm, outcome)
        scale = 1 / min(before, now)
        for outcome in range(len(shape)):
            own = self.beliefs.concentration(arm, outcome)
            more, least = own - shape[outcome], min(own, shape[outcome])
            turn = (more * before - shape[outcome] * (now - before)) * scale
            bound += (turn * turn * least + more * more) / (least * least)
        return bound / 8


@compiled
class NormalDistance(NamedTuple):
    """Bhattacharyya's distance between two Normals, with log(1 + x) bounded by x."""

    beliefs: NormalArms

    def note(self, arm: int, shape: Floats) -> None:
        shape[0], shape[1] = self.beliefs.parameters(arm)

    def since(self, arm: int, shape: Floats) -> float:
        mean, sd = self.beliefs.parameters(arm)
        of_mean = (mean - shape[0]) ** 2 / (sd * sd + shape[1] * shape[1])
        return (of_mean + (sd - shape[1]) ** 2 / (sd * shape[1])) / 4


class ScreenedRule(Protocol):
    def look(self, step: int, merits: Floats, rng: Stream) -> int: ...

    def safe_distance(self, step: int) -> float:
        """Say how far the posterior must move from the latest look, before a look could decide."""


class _LastLook(State):
    safe_distance: float
    changes: int  # of the open arms


@compiled
class Screened(NamedTuple):
    rule: ScreenedRule
    distance: DirichletDistance | NormalDistance
    mask: Mask
    shapes: Floats  # by arm: the posterior at that look
    last: _LastLook

    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        moved = 0.0
        for arm in range(len(self.shapes)):
            moved += self.distance.since(arm, self.shapes[arm])
        if moved < self.last.safe_distance and self.last.changes == self.mask.changes():
            return GO_ON
        decision = self.rule.look(step, merits, rng)
        for arm in range(len(self.shapes)):
            self.distance.note(arm, self.shapes[arm])
        self.last.safe_distance = self.rule.safe_distance(step) if decision == GO_ON else 0.0
        self.last.changes = self.mask.changes()
        return decision


def screened(rule: Any, beliefs: Any, model: Model, mask: Mask) -> Any:
    """Wrap a rule, if the posterior's family has a bound on its distance."""
    if not model.can(Ability.DISTANCE):
        return rule
    distance = DirichletDistance if model.can(Ability.OUTCOMES) else NormalDistance
    shapes = np.ones((beliefs.arms(), len(model.grid)))
    return Screened(rule, distance(beliefs), mask, shapes, _LastLook.create())
