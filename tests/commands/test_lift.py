"""`posterior --control`: how much better each arm is."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import integrate, special, stats

from bandit_sim import InputError, posterior
from tests.helpers import SIGMAS, cvar, write

COLUMNS = {"successes": "s", "trials": "n"}
OPTIONS = "--successes", "s", "--trials", "n", "--label", "arm"
RATINGS = pd.DataFrame({"a": [9, 2], "b": [5, 14], "c": [11, 6]})
LEVELS = {"low": 0.025, "high": 0.975}


def probability_below(arm, control, factor, shift):
    """By SciPy alone: the probability that arm <= factor * control + shift."""
    ends = special.expit(np.arange(-24, 25, 3))
    kinks = control.cdf((np.array(arm.support()) - shift) / factor)
    found = integrate.quad(
        lambda level: arm.cdf(factor * control.ppf(level) + shift),
        *(0, 1),
        points=[*ends, *kinks[(kinks > 0) & (kinks < 1)]],
        limit=400,
        epsabs=1e-8,
    )
    return found[0]


def holds(row, below, within=1e-6):
    """`below(factor, shift)` is the probability that arm <= factor * control + shift."""
    for end, level in LEVELS.items():
        assert below(1, row[f"lift_{end}"]) == approx(level, abs=within)
        assert below(1 + row[f"relative_lift_{end}"], 0) == approx(level, abs=within)
    assert below(1 + row.relative_lift, 0) == approx(0.5, abs=within)


BETAS = st.tuples(st.floats(0.5, 300), st.floats(0.5, 3000))


@settings(max_examples=4)
@given(BETAS, BETAS)
@example((0.5, 40.5), (3.5, 37.5))  # a control with no successes, under Jeffreys' prior
@example((30001, 970001), (2, 30))
def test_betas_agree_with_scipy(control, arm):
    empty = pd.DataFrame({"s": [0, 0], "n": 0})
    own, row = (
        one
        for _, one in posterior(
            empty, **COLUMNS, prior={"per_arm": [control, arm]}, control=0
        ).iterrows()
    )
    arm, control = stats.beta(*arm), stats.beta(*control)
    holds(row, lambda *line: probability_below(arm, control, *line))
    assert row.lift == approx(arm.mean() - control.mean())
    assert row.prob_beats_control == approx(1 - probability_below(arm, control, 1, 0), abs=1e-6)
    assert (own.lift, own.lift_high, own.relative_lift) == (0, 0, 0)
    assert np.isnan(own.prob_beats_control)


def test_prices_and_the_lowest():
    counts = pd.DataFrame({"s": [30, 12], "n": 200, "cost": [2, 7]})
    row = posterior(counts, **COLUMNS, price="cost", best="lowest", control=0).iloc[1]
    control, arm = stats.beta(31, 171, scale=2), stats.beta(13, 189, scale=7)
    holds(row, lambda *line: probability_below(arm, control, *line))
    assert row.prob_beats_control == approx(probability_below(arm, control, 1, 0), abs=1e-6)
    assert (row.worth_low, row.worth_high) == approx(arm.interval(0.95))


def agrees_with_draws(row, arm, control, errors=(0, 0, 0)):
    blur = SIGMAS * 0.5 / np.sqrt(len(arm))
    found = (
        (arm - control, "lift", LEVELS),
        (arm / control - 1, "relative_lift", LEVELS | {"": 0.5}),
    )
    for (draws, name, levels), error in zip(found, errors[:2], strict=True):
        for end, level in levels.items():
            low, high = np.quantile(draws, [level - blur, level + blur])
            assert low - SIGMAS * error <= row[f"{name}_{end}".strip("_")] <= high + SIGMAS * error
    assert row.prob_beats_control == approx((arm > control).mean(), abs=blur + SIGMAS * errors[2])


@pytest.mark.parametrize("shared", ["none", "arms"])
def test_a_mixture_agrees_with_draws(shared):
    parts, wins, rng = np.array([[2, 18], [12, 8]]), np.array([[1], [3]]), np.random.default_rng(0)
    prior = {"mixture": parts.tolist(), "shared": shared}
    table = posterior(pd.DataFrame({"s": [1, 3], "n": 6}), **COLUMNS, prior=prior, control=0)
    a, b = parts[:, 0] + wins, parts[:, 1] + 6 - wins
    logs = special.betaln(a, b) - special.betaln(*parts.T)
    weights = special.softmax(logs if shared == "none" else logs + logs[::-1], axis=1)
    picked = (rng.random((1 if shared == "arms" else 2, 400_000)) < weights[:, 1:]).astype(int)
    control, arm = rng.beta(*(np.take_along_axis(one, picked, 1) for one in (a, b)))
    agrees_with_draws(table.iloc[1], arm, control)


@pytest.mark.parametrize("share", [None, 0.6])
def test_ratings_and_their_cvar_lie_within_the_stated_errors(share):
    values, rng = np.array([1.0, 2, 5]), np.random.default_rng(1)
    table = posterior(
        RATINGS, counts=[*RATINGS], values=values.tolist(), cvar=share, control=0, draws=20_000
    )
    shares = [rng.dirichlet(counts + 1, 400_000) for counts in RATINGS.to_numpy()]
    control, arm = (cvar(one, values, share) if share else one @ values for one in shares)
    row = table.iloc[1]
    errors = row[["lift_se", "relative_lift_se", "prob_beats_control_se"]].tolist()
    assert 0 < min(errors) <= max(errors) < 0.02
    agrees_with_draws(row, arm, control, errors)
    if share:
        ends = np.quantile(arm, [*LEVELS.values()])
        assert (row.worth_low, row.worth_high) == approx(ends, abs=SIGMAS * row.worth_se)


@pytest.mark.parametrize("centre", [50, 0])
def test_continuous_rewards_and_a_control_that_may_be_negative(centre):
    rewards = np.random.default_rng(2).normal([centre, centre + 1], [2, 5], (12, 2))
    log = pd.DataFrame(rewards, columns=["control", "new"]).melt()
    row = posterior(log, arm="variable", reward="value", control="control").iloc[1]
    control, arm = (stats.t(11, own.mean(), stats.sem(own)) for own in rewards.T)
    assert row.prob_beats_control == approx(1 - probability_below(arm, control, 1, 0), abs=1e-6)
    if centre:
        holds(row, lambda *line: probability_below(arm, control, *line))
    else:
        assert probability_below(arm, control, 1, row.lift_low) == approx(0.025, abs=1e-6)
        assert np.isnan(row.relative_lift)


@pytest.mark.parametrize(("wins", "strength"), [(130, "strong"), (112, "not strong")])
def test_the_command_weighs_the_evidence_before_it_advises(cli, wins, strength):
    table = write("t.csv", f"arm,s,n\nnew,{wins},1000\nUsual,100,1000\n")
    printed = cli("posterior", table, *OPTIONS, "--control", "usual", "--plot", "p.png").out
    probability = 1 - probability_below(
        stats.beta(wins + 1, 1001 - wins), stats.beta(101, 901), 1, 0
    )
    assert (probability >= 0.975) == (strength == "strong")
    words = " ".join(printed.split())
    assert f"new beats Usual is {strength}: it does with probability {probability:.3f}" in words
    assert re.search(f"which arm is best is {strength}. To stop now, choose new", words)
    assert Path("p.png").exists()


def test_a_control_with_no_successes_gets_finite_figures(cli):
    table = write("t.csv", "arm,s,n\nusual,0,50\nnew,4,50\n")
    _, row = json.loads(cli("posterior", table, *OPTIONS, "--control", "usual", "--json").out)
    assert 0 < row["relative_lift"] < row["relative_lift_high"] < 1000


@pytest.mark.parametrize(
    ("arms", "control", "words"),
    [
        (["usual", "new"], "usal", "there is no arm `usal`; did you mean `usual`"),
        (["usual", "new"], 2, "there is no arm `2`"),
    ],
)
def test_an_unknown_control(arms, control, words):
    with pytest.raises(InputError, match=words):
        posterior(
            pd.DataFrame({"arm": arms, "s": 1, "n": 5}), **COLUMNS, label="arm", control=control
        )


def test_where_the_lowest_rating_is_best_the_other_arm_beats_the_control():
    high, low = (
        posterior(RATINGS, counts=[*RATINGS], best=best, control=0).prob_beats_control[1]
        for best in ("highest", "lowest")
    )
    assert abs(high - 0.5) > 0.05
    assert high + low == approx(1, abs=0.01)


def test_ratings_that_may_be_worth_nothing_have_no_relative_lift():
    counts = pd.DataFrame({"down": [10, 5], "none": [5, 5], "up": [10, 30]})
    row = posterior(counts, counts=["down", "none", "up"], values=[-1, 0, 1], control=0).iloc[1]
    assert np.isnan(row.relative_lift)
    assert row.lift_low < row.lift < row.lift_high
    assert row.prob_beats_control == pytest.approx(row.prob_best, abs=0.005)
