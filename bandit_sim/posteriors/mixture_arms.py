"""Finite mixtures of Beta or Dirichlet priors.

Each component is updated as ever, and its weight is multiplied by the probability that it gave to
the reward. A weight is kept as its log too, so that it can recover from any loss.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.families.dirichlet import DirichletArms
from bandit_sim.posteriors.protocol import READING, Posterior

WEIGHT, LOG_WEIGHT = -2, -1  # in a state, these follow each component's concentrations


class _JointDraw(State):
    number: int
    component: int


@compiled
class MixtureArms(NamedTuple):
    """Component c of an arm is "arm" `arm * count + c` of a plain posterior.

    If the arms share a component, so must their draws. A joint draw lasts until some arm is
    drawn a second time, or a reward is seen. Whoever opens an arm must begin a new one.
    """

    components: DirichletArms  # or Betas
    state: Floats
    weights: Floats  # by arm and component, end to end; views of the state
    log_weights: Floats
    components_count: int
    is_shared: bool
    drawn_in: Ints  # by arm: the number of the last joint draw that it was in
    joint: _JointDraw

    @classmethod
    def create(cls, state: Floats, outcomes: int, plain: Any, is_shared: bool) -> "MixtureArms":
        """`plain` makes a posterior from concentrations."""
        rows = state.reshape(-1, outcomes + 2)
        return cls(
            components=plain(rows[:, :outcomes]),
            state=state,
            weights=rows[:, WEIGHT],
            log_weights=rows[:, LOG_WEIGHT],
            components_count=len(rows) // len(state),
            is_shared=is_shared,
            drawn_in=np.zeros(len(state), np.int64),
            joint=_JointDraw.create(number=1, component=-1),
        )

    def watches(self) -> Watches:
        return {"posterior": self.state}

    def arms(self) -> int:
        return len(self.state)

    def places(self, arm: int) -> range:
        return range(arm * self.components_count, (arm + 1) * self.components_count)

    def update(self, arm: int, reward: float) -> None:
        self.add(arm, reward, 1.0)

    @out_of_line
    def add(self, arm: int, reward: float, times: float) -> None:
        for place in self.places(arm):
            self.log_weights[place] += self._log_predictive(place, reward, times)
            self.components.add(place, reward, times)
        self._normalise(arm)
        if self.is_shared:
            self._share_weights_of(arm)
            self.begin_joint_draw()

    def after_loading(self, steps: int) -> None:
        for arm in range(self.arms()):
            self._normalise(arm)

    def _normalise(self, arm: int) -> None:
        largest, total = -math.inf, 0.0
        for place in self.places(arm):
            largest = max(largest, self.log_weights[place])
        for place in self.places(arm):
            self.log_weights[place] -= largest
            self.weights[place] = math.exp(self.log_weights[place])
            total += self.weights[place]
        for place in self.places(arm):
            self.weights[place] /= total

    def _log_predictive(self, place: int, reward: float, times: float) -> float:
        own, total = self.components.state[place, self.components.outcome(reward)], 0.0
        for concentration in self.components.state[place]:
            total += concentration
        if times == 1:
            return math.log(own / total)
        together = math.lgamma(total + times) - math.lgamma(total)
        return math.lgamma(own + times) - math.lgamma(own) - together

    def _share_weights_of(self, arm: int) -> None:
        for other in range(self.arms()):
            for place in self.places(arm):
                twin = place + (other - arm) * self.components_count
                self.weights[twin] = self.weights[place]
                self.log_weights[twin] = self.log_weights[place]

    def begin_joint_draw(self) -> None:
        self.joint.number += 1
        self.joint.component = -1

    def _pick(self, arm: int, rng: Stream) -> int:
        if self.drawn_in[arm] == self.joint.number or not self.is_shared:
            self.begin_joint_draw()
        self.drawn_in[arm], first = self.joint.number, arm * self.components_count
        if self.joint.component < 0:
            self.joint.component = rng.choice(self.weights[first : first + self.components_count])
        return first + self.joint.component

    def draw(self, arm: int, rng: Stream) -> float:
        return self.components.draw(self._pick(arm, rng), rng)

    def sample(self, arm: int, rng: Stream) -> float:
        return self.components.sample(self._pick(arm, rng), rng)

    def weigh_by_mean(self, arm: int, weights: Floats) -> None:
        for outcome in range(len(weights)):
            weights[outcome] = 0.0
        for place in self.places(arm):
            share = self.weights[place] / self.components.sums(place, 0.0)[1]
            for outcome in range(len(weights)):
                weights[outcome] += share * self.components.concentration(place, outcome)

    def weigh_by_mode(self, arm: int, weights: Floats) -> None:
        self.components.weigh_by_mode(self._likeliest(arm), weights)

    def weigh_by_draw(self, arm: int, weights: Floats, rng: Stream) -> None:
        self.components.weigh_by_draw(self._pick(arm, rng), weights, rng)

    def score(self, mean: float) -> float:
        return self.components.score(mean)

    def mean(self, arm: int) -> float:
        mean = 0.0
        for place in self.places(arm):
            mean += self.weights[place] * self.components.mean(place)
        return mean

    def variance(self, arm: int) -> float:
        mean, variance = self.mean(arm), 0.0
        for place in self.places(arm):
            spread = self.components.variance(place) + (self.components.mean(place) - mean) ** 2
            variance += self.weights[place] * spread
        return variance

    def _likeliest(self, arm: int) -> int:
        likeliest = arm * self.components_count
        for place in self.places(arm):
            likeliest = place if self.weights[place] > self.weights[likeliest] else likeliest
        return likeliest

    def mode(self, arm: int) -> float:
        """Give the mode of the likeliest component."""
        return self.components.mode(self._likeliest(arm))

    def centre(self, arm: int) -> tuple[float, float]:
        return self.components.centre(self._likeliest(arm))

    def distribution(self, arm: int, point: float) -> tuple[float, float, float]:
        lower = upper = density = 0.0
        for place in self.places(arm):
            weight, own = self.weights[place], self.components.distribution(place, point)
            lower, upper = lower + weight * own[0], upper + weight * own[1]
            density += weight * own[2]
        return lower, upper, density

    def mean_at(self, point: float) -> float:
        return self.components.mean_at(point)

    def point_at(self, mean: float) -> float:
        return self.components.point_at(mean)


@compiled
@forwarding(*READING, "update", "add", "begin_joint_draw")
class RenewableMixture(NamedTuple):
    renewable: Posterior
    mixture: MixtureArms  # within it

    def renew(self, arm: int) -> None:
        self.renewable.renew(arm)
        self.mixture.begin_joint_draw()
