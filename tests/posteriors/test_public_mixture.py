import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import integrate, stats

from bandit_sim import Beta, Dirichlet, Mixture, make_agent

COIN = Mixture((Beta(3, 20), Beta(8, 2), Beta(1, 1)), (0.5, 0.3, 0.2))
DIE = Mixture((Dirichlet([8, 2, 2]), Dirichlet([2, 2, 20])), (0.6, 0.4))


def density(rate):
    return stats.beta.pdf(rate, [3, 8, 1], [20, 2, 1]) @ [0.5, 0.3, 0.2]


def integral(function):
    return integrate.quad(lambda rate: function(rate) * density(rate), 0, 1)[0]


def test_it_has_all_that_a_beta_has_but_its_parameters():
    assert {name for name in dir(Beta) if name[0] != "_"} - set(dir(Mixture)) == {"named"}


def test_it_agrees_with_scipy():
    assert COIN.density(0.3) == approx(density(0.3))
    assert COIN.cdf(0.3) == approx(integrate.quad(density, 0, 0.3)[0])
    assert COIN.variance == approx(integral(lambda rate: (rate - COIN.mean) ** 2))
    probability = integral(lambda rate: stats.binom.pmf(4, 6, rate))
    assert COIN.predictive(4, 2) == approx(probability)
    assert COIN.log_marginal_likelihood(successes=4, failures=2) == approx(np.log(probability))
    after = COIN.update(successes=4, failures=2)
    assert after.density(0.7) == approx(density(0.7) * stats.binom.pmf(4, 6, 0.7) / probability)
    assert stats.kstest(COIN.sample(5000, rng=0), COIN.cdf).pvalue > 1e-4
    assert np.shape(COIN.sample(rng=0)) == ()


@given(st.floats(0, 1))
def test_a_quantile_undoes_the_distribution_function(level):
    assert COIN.cdf(COIN.quantile(level)) == approx(level, abs=1e-12)
    assert np.diag(DIE.cdf(DIE.quantile(level))) == approx([level] * 3, abs=1e-12)


@given(st.lists(st.tuples(st.floats(1.1, 60), st.floats(1.1, 60)), min_size=1, max_size=4))
def test_no_rate_is_likelier_than_the_mode(pairs):
    mixture = Mixture([Beta(*pair) for pair in pairs], np.sqrt(np.arange(len(pairs)) + 2))
    assert mixture.density(mixture.mode) >= mixture.density(np.linspace(0, 1, 2001)).max() - 1e-6


def test_modes_at_an_end_and_none():
    assert Mixture([Beta(0.5, 2), Beta(9, 2)], [0.1, 0.9]).mode == 0
    for pair in ([Beta(2, 9), Beta(9, 2)], [Beta(0.5, 2), Beta(2, 0.5)], [Beta(1, 1)] * 2):
        with pytest.raises(ValueError, match="no single mode"):
            _ = Mixture(pair, [0.5, 0.5]).mode


def test_of_dirichlets():
    draws = DIE.sample(20_000, rng=0)
    assert draws.var(axis=0) == approx(DIE.variance, rel=0.05)
    assert DIE.density(DIE.mode) >= DIE.density(draws).max()
    assert DIE.update(2).mean == approx(
        (draws * draws[:, [2]]).mean(axis=0) / DIE.mean[2], abs=0.01
    )
    assert len(DIE.plot(Figure().subplots(), labels=[*"abc"]).lines) == 3


def test_it_updates_as_an_agent_does():
    agent = make_agent({"type": "thompson", "prior": COIN}, 2, seed=0)
    agent.update(0, successes=3, failures=11)
    assert agent.posteriors[0].weights == approx(
        COIN.update(0).update(successes=3, failures=10).weights
    )


@pytest.mark.parametrize("belief", [Beta(1, 1), COIN])
def test_a_list_is_no_outcome(belief):
    with pytest.raises(ValueError, match="successes=7, failures=3"):
        belief.update([7, 3])


@pytest.mark.parametrize(
    ("belief", "words"),
    [
        (Beta(1, 3), "Beta(1, 3): mean 0.25"),
        (Dirichlet([1, 2, 3]), "Dirichlet(1, 2, 3)"),
        (COIN, "0.5 Beta(3, 20) + "),
    ],
)
def test_a_notebook_shows_it(belief, words):
    assert belief._repr_html_().startswith(f"<p>{words}")
    assert "data:image/png" in belief._repr_html_()
