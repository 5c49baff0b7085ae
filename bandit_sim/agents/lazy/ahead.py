"""Thompson sampling on Betas that draws several steps ahead, in vector lanes.

A Beta's odds are the ratio of two Gammas, and a Gamma(a + 1) is a Gamma(a) plus an exponential. So
the Gammas of all arms for the next few steps are drawn together. A reward raises one shape by 1,
and a fresh exponential is added to each draw of that Gamma that is still to be used. Those draws
have played no part in any choice, so given the past they are independent and have the posterior's
distribution. For the same reason they may be thrown away at any time.

This pays while many arms are in contention. Once they are not, the lazy sampler takes over. The
past alone decides when, so that changes no distribution either.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.agents.lazy.sampler import LazyThompson
from bandit_sim.agents.protocol import agent_part
from bandit_sim.base.arrays import ALPHA, BETA, Flags, Floats, Words
from bandit_sim.engine.compiler import compiled, forwarding, out_of_line
from bandit_sim.engine.lanes import exponential, fill, lanes, two_normals
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream, gamma_accepts
from bandit_sim.posteriors.families.beta import BetaArms

LEAST_SHAPE = 0.1  # a smaller one's draws could round to 0
# These affect only the speed.
ARMS = range(4, 33)
_STEPS = 8  # drawn at once; a multiple of 8
_EXPONENTIALS = _STEPS * _STEPS // 2  # enough for a reward after each step
_SDS = 2  # an arm is in contention if its interval of so many sds meets the leader's
_FEW = 0.6  # of the arms; with fewer rivals the lazy sampler is quicker


class _Used(State):
    steps: int
    exponentials: int
    are_shapes_known: bool
    rounds: int  # of drawing ahead


@compiled
class DrawsAhead(NamedTuple):
    """A *cell* is one arm at one step. Arrays with two rows have one for each of its Gammas."""

    posterior: BetaArms
    generators: Words  # one for each word: the three rows of its state
    words: Words
    bits: NDArray[np.int32]  # a view of the words: two rows
    spare_bits: NDArray[np.int32]  # and the rest of them
    exponentials: NDArray[np.float32]
    normals: NDArray[np.float32]
    d: Floats  # Marsaglia and Tsang's constants, as in `Stream.large_gamma`
    c: Floats
    gammas: Floats
    odds: Floats
    in_doubt: Flags
    any_in_doubt: Words  # a view of those, eight cells to a word
    used: _Used

    @classmethod
    def create(cls, posterior: BetaArms) -> "DrawsAhead":
        cells = _STEPS * posterior.arms()
        words, in_doubt = np.zeros(cells + _EXPONENTIALS // 2, np.uint64), np.zeros(cells, bool)
        return cls(
            posterior=posterior,
            generators=np.zeros((3, len(words)), np.uint64),
            words=words,
            bits=words[:cells].view(np.int32).reshape(2, cells),
            spare_bits=words[cells:].view(np.int32),
            exponentials=np.zeros(_EXPONENTIALS, np.float32),
            normals=np.zeros((2, cells), np.float32),
            d=np.zeros((2, cells)),
            c=np.zeros((2, cells)),
            gammas=np.zeros((2, cells)),
            odds=np.zeros(cells),
            in_doubt=in_doubt,
            any_in_doubt=in_doubt.view(np.uint64),
            used=_Used.create(steps=_STEPS),
        )

    def select(self, rng: Stream) -> int:
        if self.used.steps == _STEPS:
            self._draw(rng)
        first, winner, best = self.used.steps * self.posterior.arms(), 0, 0.0
        for arm in range(self.posterior.arms()):
            odds = self.odds[first + arm]
            winner, best = arm if odds > best else winner, max(odds, best)
        self.used.steps += 1
        return winner

    def update(self, arm: int, reward: float) -> None:
        self.posterior.update(arm, reward)
        row, used, arms = self.posterior.outcome(reward), self.used, self.posterior.arms()
        self._set_shape(arm, row)
        if used.exponentials + _STEPS - used.steps > _EXPONENTIALS:
            used.steps = _STEPS
        for step in range(used.steps, _STEPS):
            cell = step * arms + arm
            self.gammas[row, cell] += self.exponentials[used.exponentials + step - used.steps]
            self.odds[cell] = self.gammas[ALPHA, cell] / self.gammas[BETA, cell]
        used.exponentials += _STEPS - used.steps

    def add(self, arm: int, reward: float, times: float) -> None:
        self.posterior.add(arm, reward, times)
        self.used.steps, self.used.are_shapes_known = _STEPS, False

    def _set_shape(self, arm: int, row: int) -> None:
        """A shape below 1 is drawn as one that is 1 more, and then shrunk."""
        shape = self.posterior.concentration(arm, row)
        d = shape + (shape < 1) - 1 / 3
        c = math.sqrt(d) * (1 / 3 / d)
        for step in range(_STEPS):
            cell = step * self.posterior.arms() + arm
            self.d[row, cell], self.c[row, cell] = d, c

    @out_of_line
    def _draw(self, rng: Stream) -> None:
        for place in range(0 if self.used.are_shapes_known else 2 * self.posterior.arms()):
            self._set_shape(place // 2, place % 2)
        self.used.steps, self.used.exponentials, self.used.are_shapes_known = 0, 0, True
        self.used.rounds += 1
        fill(self.words, self.generators, self.used.rounds, rng)
        self._propose()
        for word in range(len(self.any_in_doubt)):
            if self.any_in_doubt[word]:
                for cell in range(8 * word, 8 * word + 8):
                    if self.in_doubt[cell]:
                        self._settle(cell, rng)
        for arm in range(self.posterior.arms()):
            if min(self.posterior.state[arm, ALPHA], self.posterior.state[arm, BETA]) < 1:
                self._shrink(arm, rng)

    def _propose(self) -> None:
        bits, normals, gammas = self.bits, self.normals, self.gammas
        for lane in lanes(len(self.exponentials)):
            self.exponentials[lane] = exponential(self.spare_bits[lane])
        for cell in lanes(len(self.odds)):
            normals[0, cell], normals[1, cell] = two_normals(bits[0, cell], bits[1, cell])
        for cell in lanes(len(self.odds)):
            beta, is_beta_sure = self._proposal(BETA, cell)
            alpha, is_alpha_sure = self._proposal(ALPHA, cell)
            gammas[ALPHA, cell], gammas[BETA, cell], self.odds[cell] = alpha, beta, alpha / beta
            self.in_doubt[cell] = ~(is_alpha_sure & is_beta_sure)

    def _proposal(self, row: int, cell: Any) -> tuple[Any, Any]:
        """Give a proposal, and whether the squeeze accepts it. The low 8 of the cell's bits begin
        its uniform number, and are nearly always enough."""
        x = np.float64(self.normals[row, cell])
        least = np.float64(np.int32(self.bits[row, cell] & 255)) * (12 / 256)
        w = self.c[row, cell] * x
        v, risk = 1 + w, (x * w) * (x * w)
        return self.d[row, cell] * v * v * v, (least > risk) & (least * v > risk)

    def _settle(self, cell: int, rng: Stream) -> None:
        """Finish the test of a proposal, and draw again if it fails."""
        for row in range(2):
            d, w = self.d[row, cell], self.c[row, cell] * self.normals[row, cell]
            if not self._proposal(row, cell)[1]:
                u = ((self.bits[row, cell] & 255) + rng.random()) / 256
                if not gamma_accepts(d, w, u):
                    self.gammas[row, cell] = rng.large_gamma(d + 1 / 3)
        self.odds[cell] = self.gammas[ALPHA, cell] / self.gammas[BETA, cell]

    def _shrink(self, arm: int, rng: Stream) -> None:
        """Gamma(a) is Gamma(a + 1) times a uniform number to the power 1 / a."""
        for cell in range(arm, len(self.odds), self.posterior.arms()):
            for row in range(2):
                shape = self.posterior.concentration(arm, row)
                if shape < 1:
                    self.gammas[row, cell] *= math.exp(-rng.exponential() / shape)
            self.odds[cell] = self.gammas[ALPHA, cell] / self.gammas[BETA, cell]


class _Contest(State):
    is_over: bool
    steps: int
    next_count: int  # the step at which the rivals are counted


@agent_part
@forwarding("streak_left", "skip", "add_to_streak")
class AheadThenLazy(NamedTuple):
    lazy: LazyThompson
    ahead: DrawsAhead
    contest: _Contest

    @classmethod
    def create(cls, lazy: LazyThompson, posterior: BetaArms) -> "AheadThenLazy":
        return cls(lazy, DrawsAhead.create(posterior), _Contest.create(next_count=16))

    def select(self, rng: Stream) -> int:
        contest = self.contest
        if contest.is_over:
            return self.lazy.select(rng)
        contest.steps += 1
        arm = self.ahead.select(rng)
        if contest.steps == contest.next_count:
            self._count_rivals()
        return arm

    @out_of_line
    def _count_rivals(self) -> None:
        posterior, contest = self.ahead.posterior, self.contest
        bar, rivals = 0.0, -1
        for arm in range(posterior.arms()):
            bar = max(bar, posterior.mean(arm) - _SDS * math.sqrt(posterior.variance(arm)))
        for arm in range(posterior.arms()):
            rivals += posterior.mean(arm) + _SDS * math.sqrt(posterior.variance(arm)) >= bar
        contest.is_over = rivals < _FEW * posterior.arms()
        contest.next_count += 16 + contest.steps // 4
        if contest.is_over:
            self.lazy.take_over(contest.steps)

    def update(self, arm: int, reward: float) -> None:
        if self.contest.is_over:
            self.lazy.update(arm, reward)
        else:
            self.ahead.update(arm, reward)

    def add(self, arm: int, reward: float, times: float) -> None:
        if self.contest.is_over:
            self.lazy.add(arm, reward, times)
        else:
            self.ahead.add(arm, reward, times)
