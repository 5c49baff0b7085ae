"""What SciPy gives back is checked, and every quantile and interval holds its share of the mass."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import optimize, special, stats

from bandit_sim import Beta, Dirichlet, Mixture, RunError, fit, posterior
from bandit_sim.base import numerics
from bandit_sim.commands.fit import fit_table
from bandit_sim.posteriors.families.marginals import Marginals, MixedMarginals, StudentMarginals
from bandit_sim.simulation.measures.statistics import Sample, rate
from tests.helpers import ROOT, config, refusal

ROUND = [10.0**power for power in range(-3, 10)] + [0.5, 2.0, 500.0, 999.0, 1001.0, 9090.0]
parameters = st.sampled_from(ROUND) | st.floats(-3, 9).map(lambda power: 10**power)
levels = st.sampled_from([1e-9, 0.005, 0.025, 0.05, 0.5, 0.95, 0.975, 0.995]) | st.floats(1e-6, 0.9)


def holds(cdf, point, level):
    """The level lies between the distribution function's values just beside the point."""
    step, slack = 1e-14 * abs(point) + 1e-300, 1e-6 * min(level, 1 - level)
    return cdf(point - step) - slack <= level <= cdf(point + step) + slack


@settings(max_examples=400)
@given(parameters, parameters, parameters, levels)
@example(1000.0, 9090.0, 1.0, 0.975)
def test_every_quantile_undoes_its_distribution_function(a, b, c, level):
    one, other = stats.beta(a, b).cdf, stats.beta(c, a).cdf
    mixture = Mixture([Beta(a, b), Beta(c, a)], [0.3, 0.7])
    parts = Marginals(np.array([a, c]), np.array([b, a]), 0.0, 1.0)
    for point in (Beta(a, b).quantile(level), parts.quantile(level)[0]):
        assert holds(one, point, level)
    for both in (mixture, MixedMarginals(parts, np.array([0.3, 0.7]))):
        assert holds(lambda x: 0.3 * one(x) + 0.7 * other(x), both.quantile(level), level)
    assert holds(stats.beta(a, b + c).cdf, Dirichlet([a, b, c]).quantile(level)[0], level)
    assert holds(stats.t(2 + a, 0, b).cdf, StudentMarginals(2 + a, 0, b).quantile(level), level)
    assert holds(stats.norm(a, b).cdf, Marginals(a, b).quantile(level), level)


@settings(max_examples=60)
@given(parameters, parameters, st.sampled_from([0.5, 0.9, 0.95, 0.99]))
@example(1000.0, 9090.0, 0.95)
def test_every_interval_holds_its_mass(a, b, mass):
    row = posterior({"s": [0], "n": [0]}, successes="s", trials="n", prior=[a, b], mass=mass).iloc[
        0
    ]
    for low, high in (Beta(a, b).interval(mass), (row.low, row.high)):
        assert holds(stats.beta(a, b).cdf, low, (1 - mass) / 2)
        assert holds(stats.beta(a, b).cdf, high, (1 + mass) / 2)


@given(st.sampled_from([1, 10, 999, 1000, 1001]), st.sampled_from([0, 1, 999, 1000, 9089, 174480]))
def test_the_interval_of_a_share_of_runs_is_clopper_and_pearsons(count, others):
    sample = Sample(np.repeat([1.0, 0.0], [count, others]), confidence=0.95)
    low, high = (column.estimate(sample) for column in rate("share")[1:])
    assert stats.binom.sf(count - 1, count + others, low) == approx(0.025)
    assert stats.binom.cdf(count, count + others, high) == approx(0.025 if others else 1)


def test_an_arm_with_999_clicks():
    table = {"s": [998, 999, 999, 999], "n": [10087, 10088, 10090, 175479]}
    found = posterior(table, successes="s", trials="n", control=0)
    assert found.high.round(4).tolist() == [0.1049, 0.1050, 0.1050, 0.0061]
    assert found.lift_high[1] == approx(0.00833, abs=2e-5)


@pytest.mark.parametrize("wrong", [0.25, np.nan, 0.0])
def test_a_wrong_inverse_is_mended(monkeypatch, wrong):
    right = Beta(3, 70).quantile([0.1, 0.9]), stats.t.ppf(0.01, 4), stats.norm.ppf(0.01)
    for name in ("betaincinv", "stdtrit", "ndtri"):
        monkeypatch.setattr(special, name, lambda *given: np.full(np.shape(given[-1]), wrong))
    assert Beta(3, 70).quantile([0.1, 0.9]) == approx(right[0], rel=1e-12)
    assert numerics.student_quantile(4, 0.01) == approx(right[1], rel=1e-9)
    assert numerics.normal_quantile(0.01) == approx(right[2], rel=1e-12)


def test_no_other_module_calls_an_inverse_or_an_optimiser():
    calls = "betaincinv", "ndtri", "stdtrit", "minimize", ".ppf("
    package = ROOT / "bandit_sim"
    callers = [
        p.name for p in package.rglob("*.py") if any(c in p.read_text("utf-8") for c in calls)
    ]
    assert callers == ["numerics.py"]


def two_dips(place):
    return min((place[0] - 1) ** 2, (place[0] - 6) ** 2 - 3)


def test_the_better_of_two_starts_is_taken():
    for starts in ([[0], [7]], [[7], [0]]):
        place, value = numerics.minimum(two_dips, np.array(starts, float), [(-9, 9)], 1e-8)
        assert (place[0], value) == approx((6, -3), abs=1e-3)


@pytest.mark.parametrize("failing", [{None}, {None, "Nelder-Mead"}])
def test_a_search_that_fails_is_mended_or_is_an_error(monkeypatch, failing):
    search = optimize.minimize

    def giving_up(function, start, method=None, **options):
        if method not in failing:
            return search(function, start, method=method, **options)
        return optimize.OptimizeResult(x=start, fun=0.0, success=False, message="ABNORMAL")

    past, columns = {"s": [5, 20, 35, 10, 30], "n": 100}, {"successes": "s", "trials": "n"}
    right = fit(past, **columns)
    monkeypatch.setattr(optimize, "minimize", giving_up)
    if "Nelder-Mead" in failing:
        with pytest.raises(RunError, match="search failed"):
            fit(past, **columns)
    else:
        assert fit(past, **columns).alpha == approx(right.alpha, rel=2e-3)


def test_a_root_that_misses_its_interval_is_refused(monkeypatch):
    monkeypatch.setattr(optimize, "brentq", lambda *_: 1.0)
    agent = {"type": "thompson", "prior": {"interval": [0.01, 0.05]}}
    assert "no usable Beta" in refusal(config(agent))


@pytest.mark.parametrize("trials", [1e8, 1e10])
def test_two_levels_are_fitted_to_huge_counts(trials):
    """The arms' rates are all but known, so the strength follows from their differences."""
    rng = np.random.default_rng(0)
    means = np.repeat(rng.beta(7, 80, 10), 2)
    rates = rng.beta(2e5 * means, 2e5 * (1 - means))
    table = pd.DataFrame({"s": (rates * trials).round(), "n": trials, "test": np.arange(20) // 2})
    found = fit_table(table, {"successes": "s", "trials": "n", "group": "test"}, None).as_data()
    spreads = np.diff(rates)[::2] ** 2 / (2 * rates * (1 - rates))[::2]
    assert found["within_strength"] == approx(1 / spreads.mean(), rel=0.02)
