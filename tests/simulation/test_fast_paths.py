"""Each fast path against the plain one, and with a planted bias that the same check rejects."""

from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from bandit_sim.agents import ids, ucb
from bandit_sim.agents.lazy import indices
from bandit_sim.agents.lazy.dirichlet_tails import _is_near_peak
from bandit_sim.agents.lazy.nonparametric import LazyNonparametric
from bandit_sim.engine.arena import copy_parts
from bandit_sim.engine.compiler import native
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.streams import Stream
from bandit_sim.live.stream import PythonStream
from bandit_sim.posteriors.best_arm.methods import Masked, best_arm_of
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.best_arm.summary import compute
from bandit_sim.posteriors.families import beta
from bandit_sim.posteriors.families.beta import BetaFamily
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.worth import Worth
from bandit_sim.simulation.plan import JobPath, JobPlan
from bandit_sim.simulation.simulate import compute_block
from tests.helpers import agent_of, config, frequencies_fit, job_of, name_of

RISING = [{"type": name} for name in ("ucb1", "ucb_tuned", "kl_ucb", "bayes_ucb")]
RISING += [{"type": "ucb1", "form": "chapelle_li"}, {"type": "kl_ucb", "plus": True, "constant": 3}]


def same_pulls(agent, compiled, **keys):
    job = job_of(config(agent, **keys))
    plain = replace(job)
    vars(plain)["plan"] = JobPlan(JobPath.STEPS, None, None, {})
    assert job.plan.shortcut
    fast, slow = (
        compute_block(one, range(20 if compiled else 2), compiled) for one in (job, plain)
    )
    return np.array_equal(fast["sum.pulls"], slow["sum.pulls"])


@pytest.mark.parametrize("agent", RISING, ids=name_of)
@pytest.mark.slow
def test_skipping_makes_the_same_pulls(agent, monkeypatch):
    monkeypatch.setattr(ucb, "_WORTH_SKIPPING", 0)
    assert same_pulls(agent, True, environment=[0.5, 0.45, 0.45, 0.1, 0, 0], horizon=5000)
    late = {"environment": {"type": "beta", "arms": 3}, "feedback": {"delay": 3}}
    assert same_pulls(agent, False, horizon=150, **late)


@pytest.mark.parametrize("agent", RISING, ids=name_of)
@given(st.integers(1, 3000), st.floats(0, 1), st.integers(0, 300), st.floats(0, 0.05))
def test_a_leaders_floor_is_never_above_its_index_after_failures(agent, n, rate, pulls, excess):
    job = job_of(config(agent, horizon=10_000))
    index = agent_of(job).scorer
    index.add(0, 1.0, round(rate * n))
    index.add(0, 0.0, n - round(rate * n))
    failed = copy_parts(index)
    failed.add(0, 0.0, pulls)
    floor = failed.score(0, n + 2, -np.inf) + 1e-6 + excess
    assert not index.stays_above(0, n + 2, pulls, floor)


def test_ceilings_that_are_too_low_are_seen(monkeypatch):
    monkeypatch.setattr(indices, "_ROUNDING", -0.01)
    assert not same_pulls("ucb_tuned", False, horizon=500)


def test_binomial_draws():
    rng = PythonStream.of(0)
    draws = [Stream.binomial(rng, 0.3, 100) for _ in range(20_000)]
    counts = np.bincount(draws, minlength=101)
    assert frequencies_fit(counts, stats.binom.pmf(range(101), 100, 0.3))
    assert not frequencies_fit(counts, stats.binom.pmf(range(101), 101, 0.305))


COUNTS = st.floats(0.5, 6).map(lambda power: 10**power)


ARMS = st.tuples(
    st.floats(-0.3, 6).map(lambda power: 10**power), st.floats(0.7, 1.4), st.booleans()
)


@pytest.mark.parametrize("spread", [None, 0.02, 2], ids=["plain", "close prices", "far prices"])
@given(st.lists(ARMS, min_size=1, max_size=8), st.floats(-3, 3), st.booleans())
def test_the_sweep_agrees_with_adaptive_quadrature(spread, arms, log_odds, lowest):
    state = np.array([(count, count * ratio * np.exp(log_odds)) for count, ratio, _ in arms])
    prices = tuple(1 + spread * np.sin(np.arange(len(arms))) ** 2) if spread else ()
    model, mask = Model(BetaFamily(), state, Worth(lowest, prices)), Mask.create(len(arms))
    mask.open_only([True, *(is_open for *_, is_open in arms[1:])])
    posterior = model.start(len(arms))
    fast, plain = best_arm_of(posterior, model, mask), Quadrature.create(Masked(posterior, mask))
    for one in (fast, plain):
        native(compute, one, Stream.seeded())
    assert fast.probabilities == pytest.approx(plain.probabilities, abs=1e-7)
    assert fast.losses == pytest.approx(plain.losses, abs=1e-7)
    if state.min() >= 2 and state.max() <= 1e6:
        assert fast.general.best.expected == 0, "the slow method served"
    with np.errstate(all="ignore"):  # as in a run; Python's own floats still refuse to divide by 0
        fast.compute(Stream.seeded())
    assert fast.probabilities == pytest.approx(plain.probabilities, abs=1e-7)


@pytest.mark.parametrize("prices", [(1.01, 1000.0), (1.0, 2.0)])
@pytest.mark.parametrize("arm", [(1, 1e6), (1, 1e8), (0.5, 1e6)])
def test_quadrature_ends_where_rounding_makes_a_priced_arm_rough(arm, prices):
    """Both arms all but surely charge their price, so the cheaper is best."""
    model = Model(BetaFamily(), np.array([arm, arm], float), Worth(True, prices))
    found = Quadrature.create(model.start(2))
    native(compute, found, Stream.seeded())
    assert found.probabilities == pytest.approx([1, 0], abs=2e-5)


@given(COUNTS, COUNTS, COUNTS, COUNTS)
def test_stirlings_bound_on_an_upset_is_within_its_slack(a, b, c, d):
    tilt = beta._meeting_tilt(a, b, c, d)
    rough, slack = beta._by_stirling(a, b, c, d, tilt)
    assert -1e-8 <= rough - beta._log_mass(a, b, c, d, tilt) <= slack + 1e-8


@pytest.mark.parametrize(("planted", "fits"), [(0, True), (1, False)])
@pytest.mark.slow
def test_the_lazy_nonparametric_sampler_has_the_plain_distribution(planted, fits, monkeypatch):
    rng, propose = np.random.default_rng(0), LazyNonparametric._propose
    rewards = [rng.uniform(0, 1, 30), rng.uniform(0.3, 0.45, 20), np.array([0.3] * 9)]
    agent = LazyNonparametric.create(3, 60, 1.0)
    for arm, own in enumerate(rewards):
        for reward in own:
            agent.update(arm, reward)
    monkeypatch.setattr(
        LazyNonparametric,
        "_propose",
        lambda self, arm, x, tilt, bound, rng: propose(self, arm, x, tilt, bound + planted, rng),
    )
    draws = [rng.dirichlet(np.ones(len(own) + 1), 10**6) @ [*own, 1] for own in rewards]
    probabilities, stream = np.bincount(np.argmax(draws, axis=0)) / 10**6, PythonStream.of(0)
    counts = np.bincount([agent.select(stream) for _ in range(40_000)], minlength=3)
    assert frequencies_fit(counts, probabilities) == fits


@given(st.floats(1e-6, 1 - 1e-6), st.floats(-0.2, 0.2))
def test_the_series_for_a_divergence_keeps_ten_digits(q, distance):
    p = q + distance * min(q, 1 - q)
    with localcontext(prec=700):
        x, y = Decimal(p), Decimal(q)
        exact = x * (x / y).ln() + (1 - x) * ((1 - x) / (1 - y)).ln()
    rounding = 1e-15 if abs(distance) > 0.049 else 0  # of the logs, which serve from there on
    assert ids._divergence(p, q) == pytest.approx(float(exact), rel=1e-10, abs=rounding)


@given(st.just(0.0) | st.floats(0.01, 1e4), st.floats(0.01, 5), st.floats(0.1, 10))
def test_bounds_on_a_gamma_density_decide_as_the_density_does(mode, stretch, times):
    point = stretch * (mode + 1)
    fall = stats.gamma.logpdf(mode, mode + 1) - stats.gamma.logpdf(point, mode + 1)
    assume(fall > 1e-3 and abs(times - 1) > 1e-3)
    assert _is_near_peak(point, mode, times * fall) == (times > 1)
    assert not _is_near_peak(-point, mode, times * fall)


def test_ucb_tuneds_floor_has_the_bonus_on_its_variance():
    """With few successes the variance is under a quarter, and with no pulls the floor is tight."""
    job = job_of(config("ucb_tuned", horizon=10_000))
    index = agent_of(job).scorer
    index.add(0, 1.0, 100)
    index.add(0, 0.0, 1900)
    score = index.score(0, 3000, -np.inf)
    assert index.stays_above(0, 3000, 0, score - 1e-9)
    assert not index.stays_above(0, 3000, 0, score + 1e-9)
