"""Random streams: the SFC64 generator, and exact samplers that inline into the loop.

Normals and exponentials come from ziggurats (Marsaglia and Tsang, 2000).

A decreasing density is covered by 256 layers of equal area. Layer i spans [0, EDGES[i]] between
HEIGHTS[i] and HEIGHTS[i + 1], so a point left of EDGES[i + 1] is surely under the density.
Layer 0 is the base, and its part beyond EDGES[1] stands for the tail.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bandit_sim.base.arrays import Floats, Ints, Words
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.special import expit, softmax

LAYERS = 256
NORMAL_TAIL = 3.6541528853610088
EXPONENTIAL_TAIL = 7.69711747013105


def _layers(
    density: Callable[[float], float], inverse: Callable[[float], float], tail: float, mass: float
) -> tuple[Floats, Floats]:
    area = tail * density(tail) + mass
    edges = [area / density(tail), tail]
    while len(edges) < LAYERS:
        edges.append(inverse(density(edges[-1]) + area / edges[-1]))
    edges.append(0.0)
    return np.array(edges), np.array([density(edge) for edge in edges])


NORMAL_EDGES, NORMAL_HEIGHTS = _layers(
    lambda x: math.exp(-x * x / 2),
    lambda y: math.sqrt(-2 * math.log(y)),
    NORMAL_TAIL,
    math.sqrt(math.pi / 2) * math.erfc(NORMAL_TAIL / math.sqrt(2)),
)
EXPONENTIAL_EDGES, EXPONENTIAL_HEIGHTS = _layers(
    lambda x: math.exp(-x), lambda y: -math.log(y), EXPONENTIAL_TAIL, math.exp(-EXPONENTIAL_TAIL)
)


U = np.uint64
_WARM_UP = 12  # words that are thrown away after seeding
_FourWords = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


@compiled
class Stream(NamedTuple):
    """A stream of random numbers: Doty-Humphrey's SFC64, word for word as in NumPy."""

    state: Words

    @classmethod
    def seeded(cls, seed: int = 0, run: int = 0, purpose: int = 0) -> "Stream":
        stream = cls(np.zeros(4, U))
        with np.errstate(over="ignore"):
            stream.seed(seed, run, purpose)
        return stream

    @out_of_line
    def seed(self, seed: int, run: int, purpose: int) -> None:
        """Start afresh. Different triples give different states, which the generator's counter
        keeps from meeting for 2**64 words."""
        self.state[0] = _mix(U(seed))
        self.state[1] = _mix(self.state[0] ^ U(run))
        self.state[2] = _mix(self.state[1] ^ U(purpose))
        self.state[3] = 1
        for _ in range(_WARM_UP):
            self.word()

    def is_unused(self) -> bool:
        """Whether nothing has been drawn since it was seeded."""
        return bool(self.state[3] == 1 + _WARM_UP)

    def word(self) -> np.uint64:
        """64 random bits."""
        state = self.state
        word, (state[0], state[1], state[2], state[3]) = advance(
            (state[0], state[1], state[2], state[3])
        )
        return word

    def random(self) -> float:
        """Uniform on [0, 1)."""
        return _fraction(self.word())

    def bernoulli(self, probability: float) -> float:
        """1.0 with this probability, and otherwise 0.0. A comparison would compile to a branch,
        which the processor cannot predict, and which would then cost more than the rest of a
        step."""
        return abs(np.ceil(probability - self.random()))

    def successes(self, probability: float, trials: int) -> int:
        """The sum of that many `bernoulli` draws, made with the state kept in registers."""
        state, total = (self.state[0], self.state[1], self.state[2], self.state[3]), 0
        limit = U(
            math.ceil(probability * 2.0**53)
        )  # a fraction is below the probability if its bits are
        for _ in range(trials):
            word, state = advance(state)
            total += int(word >> U(11) < limit)
        self.state[0], self.state[1], self.state[2], self.state[3] = state
        return total

    @out_of_line
    def binomial(self, probability: float, trials: int) -> int:
        """Of that many uniform draws, the k-th smallest is Beta(k, trials + 1 - k). Those on one
        side of it are settled at once, so the cost is the log of the trials."""
        total = 0
        while trials > 16 and 0 < probability < 1:
            k = trials // 2
            below = self.large_gamma(1.0 * k)
            split = below / (below + self.large_gamma(trials + 1.0 - k))
            if split < probability:
                total, trials, probability = (
                    total + k,
                    trials - k,
                    (probability - split) / (1 - split),
                )
            else:
                trials, probability = k - 1, probability / split
        if not 0 < probability < 1:
            return total + (trials if probability >= 1 else 0)
        return total + self.successes(probability, trials)

    def integers(self, count: int) -> int:
        """Uniform on 0 to count - 1."""
        return int(self.random() * count)

    def choice(self, probabilities: Floats) -> int:
        """An index, with these probabilities."""
        left, index = self.random(), 0
        for passed in range(len(probabilities) - 1):
            left -= probabilities[passed]
            index += left >= 0
        return index

    def choices(self, probabilities: Floats, draws: int, counts: Ints) -> None:
        """Count the indices that so many calls of `choice` would give. Each pass over the same
        numbers counts those that lie below one more of the cumulative probabilities."""
        start = self.state[0], self.state[1], self.state[2], self.state[3]
        total, passed = 0.0, 0
        for index in range(len(counts) - 1):
            self.state[0], self.state[1], self.state[2], self.state[3] = start
            total += probabilities[index]
            counts[index] = self.successes(total, draws) - passed
            passed += counts[index]
        counts[len(counts) - 1] = draws - passed

    def argmax(self, scores: Floats) -> int:
        """The index of the highest score, with ties broken at random."""
        winner, best, tied = 0, -math.inf, 0
        for index in range(len(scores)):
            score = scores[index]
            tied = 1 if score > best else tied + (score == best)
            if score == best and self.integers(tied) == 0:
                winner = index
            winner, best = index if score > best else winner, max(score, best)
        return winner

    def normal(self) -> float:
        """Standard normal, by the ziggurat."""
        while True:
            word = self.word()
            layer = word & U(255)
            x = (np.int64(word) >> 10) * 2.0**-53 * NORMAL_EDGES[layer]
            if abs(x) < NORMAL_EDGES[layer + U(1)]:
                return x
            x = self._normal_edge(int(layer), x)
            if not math.isnan(x):
                return x

    @out_of_line
    def _normal_edge(self, layer: int, x: float) -> float:
        while layer == 0:
            excess = -math.log1p(-self.random()) / NORMAL_TAIL
            if excess * excess < -2 * math.log1p(-self.random()):
                return math.copysign(NORMAL_TAIL + excess, x)
        low, high = NORMAL_HEIGHTS[layer], NORMAL_HEIGHTS[layer + 1]
        return x if low + self.random() * (high - low) < math.exp(-x * x / 2) else math.nan

    def exponential(self) -> float:
        """Exponential with mean 1, by the ziggurat."""
        while True:
            word = self.word()
            layer = word & U(255)
            x = _fraction(word) * EXPONENTIAL_EDGES[layer]
            if x < EXPONENTIAL_EDGES[layer + U(1)]:
                return x
            x = self._exponential_edge(int(layer), x)
            if not math.isnan(x):
                return x

    @out_of_line
    def _exponential_edge(self, layer: int, x: float) -> float:
        if layer == 0:
            return EXPONENTIAL_TAIL - math.log1p(-self.random())
        low, high = EXPONENTIAL_HEIGHTS[layer], EXPONENTIAL_HEIGHTS[layer + 1]
        return x if low + self.random() * (high - low) < math.exp(-x) else math.nan

    def large_gamma(self, shape: float) -> float:
        """Gamma for a shape of at least 1 (Marsaglia and Tsang, 2000).

        The proposal d (1 + w)^3 is accepted with probability exp(3d R), where R is log(1 + w)
        less its first three Taylor terms. Since R >= -w^4 / (4 min(1, 1 + w)), all but about
        1 / (36 d) of the proposals are settled without a logarithm.
        """
        d = shape - 1 / 3
        c = math.sqrt(d) * (1 / 3 / d)  # the root and the division then run side by side
        while True:
            x = self.normal()
            w, u = c * x, self.random()
            v = 1 + w
            if 12 * u * min(1.0, v) > (x * w) * (x * w) or gamma_accepts(d, w, u):
                return d * v * v * v

    def gamma(self, shape: float) -> float:
        """Gamma with scale 1. Below a shape of about 0.05 it may round to 0: see `log_gamma`."""
        return self.large_gamma(shape) if shape >= 1 else math.exp(self.log_gamma(shape))

    @out_of_line
    def log_gamma(self, shape: float) -> float:
        """The logarithm of a Gamma draw, which stays finite however small the shape."""
        boost = self.exponential() / shape if shape < 1 else 0.0
        return math.log(self.large_gamma(shape + 1 if shape < 1 else shape)) - boost

    @out_of_line
    def beta(self, alpha: float, beta: float) -> float:
        """Beta(alpha, beta)."""
        return expit(self.log_gamma(alpha) - self.log_gamma(beta))

    def dirichlet(self, concentrations: Floats, probabilities: Floats) -> None:
        """Fill in `probabilities` with a draw."""
        for outcome in range(len(probabilities)):
            probabilities[outcome] = self.log_gamma(concentrations[outcome])
        softmax(probabilities)


@compiled
def from_urn(counts: Ints, total: int, rng: Stream) -> int:
    """An index, in proportion to counts with this total."""
    index, place = 0, rng.integers(total)
    while place >= counts[index]:
        index, place = index + 1, place - counts[index]
    return index


def first_uniforms(seed: int, runs: Ints) -> Floats:
    """Draw a uniform number for each run, for a choice that is made before its streams begin."""
    words = _mix(_mix(np.full(len(runs), seed, U)) ^ _mix(runs.astype(U)))  # type: ignore[arg-type]
    return np.asarray((words >> U(11)) * 2.0**-53, float)


@compiled
def advance(state: _FourWords) -> tuple[np.uint64, _FourWords]:
    a, b, c, counter = state
    word = a + b + counter
    rotated = (c << U(24)) | (c >> U(40))
    return word, (b ^ (b >> U(11)), c + (c << U(3)), rotated + word, counter + U(1))


@compiled
def _fraction(word: np.uint64) -> float:
    return float(np.int64(word >> U(11))) * 2.0**-53


@compiled
def _mix(word: np.uint64) -> np.uint64:
    """SplitMix64's step: a bijection that spreads every bit over the word."""
    word += U(0x9E3779B97F4A7C15)
    word = (word ^ (word >> U(30))) * U(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U(27))) * U(0x94D049BB133111EB)
    return word ^ (word >> U(31))


@compiled
@out_of_line
def gamma_accepts(d: float, w: float, u: float) -> bool:
    if math.isnan(w):  # an impossible shape, which would otherwise be redrawn for ever
        return True
    return w > -1 and math.log(1 - u) < 3 * d * (math.log1p(w) - w * (1 - w * (1 / 2 - w / 3)))
