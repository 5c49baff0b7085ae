import numpy as np
import pytest
from scipy import special, stats

from bandit_sim.engine.compiler import native
from bandit_sim.engine.streams import Stream
from tests.helpers import frequencies_fit

DRAWS = 3_000_000
TAILS = np.array([1e-6, 1e-5, 1e-4, 1e-3, 1e-2])
LEVELS = np.concatenate([TAILS, np.linspace(0.02, 0.98, 49), 1 - TAILS[::-1]])
UNIFORM, NORMAL, EXPONENTIAL, GAMMA, LOG_GAMMA, BETA = range(6)


def _fill(rng, kind, a, b, out):
    for place in range(len(out)):
        if kind == UNIFORM:
            out[place] = rng.random()
        elif kind == NORMAL:
            out[place] = rng.normal()
        elif kind == EXPONENTIAL:
            out[place] = rng.exponential()
        elif kind == GAMMA:
            out[place] = rng.gamma(a)
        else:
            out[place] = rng.log_gamma(a) if kind == LOG_GAMMA else rng.beta(a, b)


def draws(kind, a=1.0, b=1.0, size=DRAWS):
    out = np.zeros(size)
    native(_fill, Stream.seeded(1, kind), kind, float(a), float(b), out)
    return out


def follows(sample, distribution):
    """In 60 bins, the outermost of which hold a millionth of the mass."""
    counts = np.bincount(
        np.searchsorted(distribution.ppf(LEVELS), sample), minlength=len(LEVELS) + 1
    )
    return frequencies_fit(counts, np.diff(LEVELS, prepend=0, append=1))


def test_generator_is_numpys_sfc64_word_for_word():
    stream, reference = Stream.seeded(7, 3, 1), np.random.SFC64()
    reference.state = reference.state | {"state": {"state": stream.state.copy()}}
    with np.errstate(over="ignore"):
        words = [stream.word() for _ in range(1000)]
    assert words == reference.random_raw(1000).tolist()
    ours = np.zeros(1000)
    native(_fill, stream, UNIFORM, 1.0, 1.0, ours)
    assert (ours == np.random.Generator(reference).random(1000)).all()


def test_neighbouring_seeds_runs_and_purposes_are_unrelated():
    triples = np.ndindex(6, 6, 6)
    samples = np.zeros((216, 2000))
    for sample, triple in zip(samples, triples, strict=True):
        native(_fill, Stream.seeded(*triple), UNIFORM, 1.0, 1.0, sample)
    correlations = np.corrcoef(samples)[np.triu_indices(216, 1)]
    assert np.abs(correlations).max() * np.sqrt(2000) < 5.5  # the largest of 23,000 normals
    assert stats.kstest(samples[:, 0], "uniform").pvalue > 1e-3


@pytest.mark.parametrize(
    ("kind", "distribution"),
    [(UNIFORM, stats.uniform), (NORMAL, stats.norm), (EXPONENTIAL, stats.expon)],
)
def test_basic_samplers(kind, distribution):
    assert follows(draws(kind), distribution)


@pytest.mark.parametrize("shape", [0.05, 0.5, 0.999, 1, 1.3, 2, 17.5, 1e3, 1e9])
def test_gamma(shape):
    assert follows(draws(GAMMA, shape), stats.gamma(shape))


@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.5, 0.5), (0.1, 30), (601, 401), (3, 1e9)])
def test_beta(a, b):
    assert follows(draws(BETA, a, b, 1_000_000), stats.beta(a, b))


@pytest.mark.parametrize("shape", [1e-3, 1e-50])
def test_log_gamma_keeps_tiny_shapes_apart(shape):
    logs = draws(LOG_GAMMA, shape, size=200_000)
    far = np.exp(shape * logs - special.gammaln(shape + 1))  # the distribution function near 0
    levels = np.where(logs < -30, far, special.gammainc(shape, np.exp(logs)))
    assert follows(levels, stats.uniform)


def test_the_check_rejects_a_cut_tail_and_a_small_shift():
    assert not follows(draws(NORMAL).clip(-4, 4), stats.norm)
    assert not follows(draws(GAMMA, 2.02), stats.gamma(2))


def test_argmax_breaks_ties_evenly():
    rng, scores = Stream.seeded(), np.array([1.0, 3, 0, 3, 3, 2])
    with np.errstate(over="ignore"):
        counts = np.bincount([rng.argmax(scores) for _ in range(6000)], minlength=6)
    assert frequencies_fit(counts, (scores == 3) / 3)


@pytest.mark.parametrize("trials", [5, 1000])
def test_a_binomial_that_is_certain(trials):
    assert [Stream.seeded().binomial(probability, trials) for probability in (0.0, 1.0)] == [
        0,
        trials,
    ]
