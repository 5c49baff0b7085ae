import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import Beta, Dirichlet
from bandit_sim.posteriors.families.beta import BetaFamily
from bandit_sim.posteriors.families.dirichlet import DirichletFamily
from bandit_sim.posteriors.models import Model

concentrations = st.floats(-1, 4).map(lambda power: 10**power)
counts = st.integers(0, 300)


def test_literal_values():
    assert Beta(2, 2).update(successes=7, failures=3).mode == approx(8 / 12)
    assert Beta(1, 1).update(1).update(0).update(1) == Beta(3, 2)
    assert Dirichlet([1, 1, 1]).update([5, 0, 2]).mean == approx([0.6, 0.1, 0.3])
    assert Dirichlet([1, 1, 1]).update(2) == Dirichlet([1, 1, 2])
    assert Dirichlet([2, 3, 4]).mode == approx([1 / 6, 2 / 6, 3 / 6])
    assert (Beta(1, 3).predictive(), Beta(0.5, 2).mode, Beta(3, 1).mode) == approx((0.25, 0, 1))


def test_values_are_immutable():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Beta(1, 1).alpha = 2


@pytest.mark.parametrize("belief", [Beta(1, 1), Beta(0.5, 0.5), Dirichlet([0.5, 2, 2])])
def test_mode_raises_where_there_is_no_single_one(belief):
    with pytest.raises(ValueError, match="no single mode"):
        _ = belief.mode


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Beta(0, 1),
        lambda: Beta(np.nan, 1),
        lambda: Beta(1, 1).update(2),
        lambda: Beta(1, 1).update(successes=-1),
        lambda: Beta(1, 1).quantile(1.5),
        lambda: Dirichlet([1]),
        lambda: Dirichlet([1, 1, 1]).update([1, 2]),
    ],
)
def test_misuse_is_refused(misuse):
    with pytest.raises(ValueError, match=r"must|expected"):
        misuse()


@given(concentrations, concentrations, st.floats(0.01, 0.99), counts, counts)
def test_beta_agrees_with_scipy(a, b, x, successes, failures):
    ours, theirs = Beta(a, b), stats.beta(a, b)
    assert (ours.mean, ours.variance) == approx(theirs.stats())
    assert (ours.density(x), ours.quantile(x)) == approx((theirs.pdf(x), theirs.ppf(x)))
    assert ours.interval(x) == approx(theirs.interval(x))
    expected = stats.betabinom.logpmf(successes, successes + failures, a, b)
    assert ours.log_marginal_likelihood(successes, failures) == approx(expected, abs=1e-8)


@given(st.lists(st.tuples(concentrations, counts.map(lambda n: n + 1)), min_size=2, max_size=5))
def test_dirichlet_agrees_with_scipy(pairs):
    a, seen = map(np.array, zip(*pairs, strict=True))
    ours, theirs, point = Dirichlet(a), stats.dirichlet(a), seen / seen.sum()
    assert ours.mean == approx(theirs.mean())
    assert ours.variance == approx(theirs.var())
    assert ours.density(point) == approx(theirs.pdf(point))
    assert ours.quantile(0.3) == approx(stats.beta.ppf(0.3, a, a.sum() - a))
    expected = stats.dirichlet_multinomial.logpmf(seen, a, seen.sum())
    assert ours.log_marginal_likelihood(seen) == approx(expected, abs=1e-8)


def test_samples_follow_the_marginals():
    sample = Dirichlet([0.3, 2, 5]).sample(50_000, rng=0)
    for column, a in zip(sample.T, [0.3, 2, 5], strict=True):
        assert stats.kstest(column, stats.beta(a, 7.3 - a).cdf).pvalue > 1e-3
    assert stats.kstest(Beta(3, 0.5).sample(50_000, 0), stats.beta(3, 0.5).cdf).pvalue > 1e-3


@given(st.lists(st.integers(0, 2), max_size=30), st.floats(1.01, 9))
def test_the_engine_agrees_with_the_public_classes(outcomes, start):
    values, prior = np.array([0, 0.25, 1]), [start, 2, 3]
    dirichlet, beta = Dirichlet(prior), Beta(2, start)
    three = Model.create(DirichletFamily(tuple(values)), np.array([prior])).start(1)
    two = Model.create(BetaFamily(), np.array([prior[:2]])).start(1)
    for outcome in outcomes:
        dirichlet, beta = dirichlet.update(outcome), beta.update(outcome % 2)
        three.update(0, values[outcome])
        two.update(0, outcome % 2)
    expected = dirichlet.mean @ values, dirichlet.mode @ values
    assert (three.mean(0), three.mode(0)) == approx(expected)
    assert (two.mean(0), two.mode(0)) == approx((beta.mean, beta.mode))


def test_named_priors_marginals_and_distribution_functions():
    die = Dirichlet.named("Jeffreys", 3).update([4, 0, 1])
    assert Beta.named("laplace") == Beta(2, 2)
    assert die.marginals[0] == Beta(4.5, 2)
    assert die.cdf(0.3)[0] == pytest.approx(stats.beta.cdf(0.3, 4.5, 2))
    assert Beta(2, 5).cdf([-1, 0.2, 2]) == pytest.approx(stats.beta.cdf([-1, 0.2, 2], 2, 5))


def test_a_beta_draws_its_density():
    x, y = Beta(3, 40).plot(Figure().subplots()).lines[0].get_data()
    assert y == pytest.approx(stats.beta.pdf(x, 3, 40), abs=0.02)
