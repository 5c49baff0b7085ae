"""`period` and `propensity`, and the question that is asked without them. The data are made up."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx  # noqa: PT013

from bandit_sim import InputError, fit, make_agent, posterior, run
from bandit_sim.posteriors import effective_counts, strata
from experiments import bandit_logs
from tests.audit.reference.strata import by_propensity, within_strata
from tests.helpers import config, job_of, refusal, write

COUNTS = {"arm": "arm", "successes": "clicks", "trials": "views"}
EVENTS = {"arm": "arm", "reward": "click"}
RISING, DAILY = bandit_logs.CASES["Two equal arms rise from 3% to 6%"]
MOVED = pd.DataFrame(  # `new` leads in every week, but had its traffic in the worst
    {
        "week": np.repeat(["2025-03-03", "2025-03-10", "2025-03-17"], 2),
        "arm": ["old", "new"] * 3,
        "views": [8000, 2000, 5000, 5000, 2000, 8000],
        "clicks": [480, 140, 100, 125, 30, 160],
    }
)
TARGETED = pd.DataFrame(  # by device: grid earns .2 and .6, and list .12 and .5
    {
        "device": np.repeat(["phone", "desk"], 4),
        "arm": ["grid", "grid", "list", "list"] * 2,
        "click": [1, 0] * 4,
        "chance": np.repeat([0.75, 0.25, 0.25, 0.75], 2),
        "people": [300, 1200, 60, 440, 300, 200, 750, 750],
    }
)


def days(seed=3, rates=RISING):
    return bandit_logs.bandit_log(rates, DAILY, np.random.default_rng(seed)).drop(columns="chance")


def events_of(counts, seed=0):
    """A row for each event, in random order within its day."""
    rows = counts.loc[counts.index.repeat(counts.views)]
    rows = rows.assign(click=1 * (rows.groupby(level=0).cumcount() < rows.clicks))
    rows = rows.sample(frac=1, random_state=seed).sort_values(counts.columns[0], kind="stable")
    return rows.drop(columns=["clicks", "views"]).reset_index(drop=True)


def error(data, **columns):
    with pytest.raises(InputError) as caught:
        posterior(data, **columns)
    return str(caught.value)


def test_a_bandits_log_under_a_trend_shows_no_lift(cli):
    days().to_csv("days.csv", index=False)
    words = "posterior", "days.csv", "--arm", "arm", "--successes", "clicks", "--trials", "views"
    assert "add `period: day` (--period day)" in cli(*words, status=2).err
    assert "is strong" in cli(*words, "--control", 0, "--as-is").out
    printed = cli(*words, "--control", 0, "--period", "day").out
    assert "28,000 trials on 2 arms, worth " in printed
    assert "when compared within 14 periods of `day`." in printed
    assert "is strong" not in printed


def test_shares_that_moved_do_not_reverse_the_winner():
    assert "move with `week`" in error(MOVED, **COUNTS)
    assert posterior(MOVED, **COUNTS, as_is=True).prob_best[0] > 0.999
    found = posterior(MOVED, **COUNTS, period="week", control="old")
    assert found.chosen.tolist() == [False, True]
    weights = np.array([1600, 2500, 1600])  # Mantel and Haenszel's
    assert found.lift[1] == approx(weights @ [0.01, 0.005, 0.005] / weights.sum(), rel=1e-3)
    assert found.trials.tolist() == [15_000, 15_000]
    assert (1 / found.effective_trials).sum() == approx(1 / weights.sum(), rel=0.02)


def test_a_targeted_log_is_weighted():
    columns = EVENTS | {"frequency": "people"}
    assert "add `propensity: chance`" in error(TARGETED, **columns)
    assert posterior(TARGETED, **columns, as_is=True).prob_best[1] > 0.999
    found = posterior(TARGETED, **columns, propensity="chance")
    assert found["mode"].tolist() == approx([0.4, 0.31])
    assert "when weighted by `chance`" in found.attrs["read"]
    both = posterior(TARGETED, **columns, propensity="chance", period="device")
    assert both["mode"][0] - both["mode"][1] == approx(0.09)
    assert "how many events a row stands for" in error(TARGETED, **EVENTS, propensity="chance")


def test_an_even_split_gives_the_pooled_answer_and_draws_no_question():
    even = MOVED.assign(views=5000)
    pooled, within = (posterior(even, **COUNTS, period=one) for one in (None, "week"))
    assert within.effective_trials.tolist() == approx([15_000] * 2)
    assert within.prob_best.tolist() == approx(pooled.prob_best.tolist())
    assert "effective_trials" not in pooled


def test_the_same_days_give_the_same_answer_in_any_shape():
    log = days()
    expected = posterior(log, **COUNTS, period="day")["mean"].tolist()
    totals = log.assign(**log.groupby("arm")[["clicks", "views"]].cumsum())
    dates = pd.Timestamp("2025-01-25") + pd.to_timedelta(log.day, "D")
    shapes = [
        (log.sample(frac=1, random_state=0).sort_values("arm", kind="stable"), COUNTS),
        (log.assign(day=dates), COUNTS),
        (log.assign(day=dates.dt.strftime("%d/%m/%Y")), COUNTS),
        (totals, COUNTS | {"cumulative": True}),
        (totals[::-1].sort_values("arm", kind="stable"), COUNTS | {"cumulative": True}),
        (events_of(log), EVENTS),
    ]
    for data, columns in shapes:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*running totals fall")
            assert posterior(data, **columns, period="day")["mean"].tolist() == approx(expected)
            assert "move with `day`" in error(data, **columns)


def test_timestamps_are_joined_into_stretches():
    log = events_of(days())
    times = pd.Timestamp("2025-01-01") + pd.to_timedelta(log.index * 40, "s")
    log = log.drop(columns="day").assign(shown_at=times.astype(str)).sample(frac=1, random_state=0)
    assert "add `period: shown_at`" in error(log, **EVENTS)
    found = posterior(log, **EVENTS, period="shown_at")
    assert "within 31 stretches of `shown_at`" in found.attrs["read"]
    assert 0.025 < found.prob_best[0] < 0.975


def test_ratings_are_compared_within_periods():
    ratings = MOVED.assign(
        good=MOVED.clicks, fair=2 * MOVED.clicks, poor=MOVED.views - 3 * MOVED.clicks
    )
    columns = {"arm": "arm", "counts": ["poor", "fair", "good"], "draws": 1000}
    assert "move with `week`" in error(ratings.drop(columns=["clicks", "views"]), **columns)
    assert posterior(ratings, **columns, period="week").prob_best[1] > 0.99


def test_amounts_are_asked_about_and_refused():
    log = events_of(MOVED)
    log["click"] *= np.random.default_rng(0).gamma(4, 10, len(log)).round(2)
    assert "keep rows in which the shares stood still" in error(log, **EVENTS)
    assert "period: serves rates and ratings" in error(log, **EVENTS, period="week")


def test_steady_rates_draw_no_question():
    for seed in range(20):
        posterior(days(seed, np.full((14, 2), 0.04)), **COUNTS)


def test_the_logs_that_pooling_gets_wrong_are_asked_about():
    logs = [days(seed) for seed in range(30)]
    wrong = [log for log in logs if posterior(log, **COUNTS, as_is=True).prob_best.max() > 0.975]
    assert len(wrong) > 20
    assert all("move with `day`" in error(log, **COUNTS) for log in wrong)


@pytest.mark.parametrize("name", ["purchase_date", "days", "days_to_churn", "last_seen", "region"])
def test_a_column_that_is_not_plainly_a_time_draws_no_question(name):
    log = days().rename(columns={"day": name})
    assert posterior(log, **COUNTS).prob_best.max() > 0.99


def test_nor_does_a_time_that_the_outcome_causes():
    """A patient who does not relapse is followed to the last week."""
    rng, arms = np.random.default_rng(0), np.arange(2000) % 2
    relapsed = rng.random(2000) < 0.2 + 0.2 * arms
    log = pd.DataFrame({"arm": arms, "click": 1 * relapsed})
    for weeks in (np.where(relapsed, rng.integers(1, 52, 2000), end) for end in (52, np.nan)):
        assert posterior(log.assign(week=weeks), **EVENTS).prob_best[1] > 0.99


def test_nor_does_a_models_probability_of_the_outcome():
    log = TARGETED.assign(chance=TARGETED.chance / 10)
    assert posterior(log, **EVENTS, frequency="people").prob_best[1] > 0.99


def test_a_period_with_one_arm_moves_the_level_and_not_the_lift():
    alone = pd.DataFrame([["2025-03-24", "new", 30_000, 3000]], columns=MOVED.columns)
    before, after = (
        posterior(rows, **COUNTS, period="week", control=0)
        for rows in (MOVED, pd.concat([MOVED, alone]))
    )
    assert after.lift[1] == approx(before.lift[1], rel=0.02)
    assert after["mean"][1] > 1.5 * before["mean"][1]


@pytest.mark.parametrize(
    ("data", "columns", "words"),
    [
        (MOVED.iloc[[0, 3]], {"period": "week"}, "some arms share none of the 2 periods of `week`"),
        (MOVED.assign(week=[1, 1, None, 2, 3, 3]), {"period": "week"}, "names no period"),
        (
            MOVED.assign(p=[0.8, 0.2, 0.5, 0.5, 0, 1]),
            {"propensity": "p"},
            "`0.0` is not a probability",
        ),
        (MOVED.assign(p=80), {"propensity": "p"}, "`80` is not a probability"),
        (MOVED, {"period": "week", "arm": None}, "period: needs `arm`"),
        (MOVED, {"period": "arm"}, "the same column is named twice"),
        (MOVED, {"period": "weak"}, "week"),
    ],
)
def test_refusals(data, columns, words):
    assert words in error(data, **COUNTS | columns)


def test_a_fit_takes_neither_and_asks_nothing():
    log = days().assign(arm=lambda log: log.arm + 2 * (log.day % 3))
    assert fit(log, **COUNTS).mean == approx(0.045, abs=0.01)
    with pytest.raises(InputError, match="period: unknown key"):
        fit(log, **COUNTS, period="day")


def test_a_table_and_a_live_agent_read_as_posterior_does():
    write("moved.csv", MOVED.to_csv(index=False))
    table = {"type": "table", "file": "moved.csv", "truth": "observed"} | COUNTS
    assert "move with `week`" in refusal(config(environment=table))
    expected = posterior(MOVED, **COUNTS, period="week")["mode"].tolist()
    study = config(environment=table | {"period": "week"}, runs=2)
    assert run(study, compiled=False).arms.true_mean.tolist() == approx(expected)
    assert job_of(study).key != job_of(config(environment=table | {"as_is": True})).key
    agent = make_agent("thompson", data=MOVED, **COUNTS, period="week")
    assert [one.mode for one in agent.posteriors.values()] == approx(expected)


def test_each_test_of_a_grouped_table_has_its_own_periods():
    other = MOVED.assign(clicks=2 * MOVED.clicks)
    write(
        "two.csv", pd.concat([MOVED.assign(test="a"), other.assign(test="b")]).to_csv(index=False)
    )
    table = {"type": "table", "file": "two.csv", "truth": "observed", "group": "test"} | COUNTS
    assert "move with `week`" in refusal(config(environment=table))
    study = config(environment=table | {"period": "week", "tests": "later"}, runs=2)
    expected = posterior(other, **COUNTS, period="week")["mode"][::-1].tolist()
    assert run(study, compiled=False).arms.true_mean.tolist() == approx(expected)


@given(arrays(float, (4, 3, 3), elements=st.sampled_from([0, 0, 1, 2, 7, 40, 900])))
def test_effective_counts_are_those_of_a_regression_with_dummies(counts):
    values = np.array([0, 0.3, 1])
    found = strata.Strata.create(3, values)
    strata.compare_within(found, counts)
    assert found.effective == approx(within_strata(counts, values), rel=1e-5, abs=1e-5)


def test_many_arms_are_compiled_to_the_same_answer(monkeypatch):
    plain = posterior(MOVED, **COUNTS, period="week")
    monkeypatch.setattr(effective_counts, "_WORTH_COMPILING", 0)
    assert posterior(MOVED, **COUNTS, period="week")["mean"].tolist() == approx(
        plain["mean"].tolist()
    )


def test_an_arm_that_was_all_but_absent_is_not_sure_of_its_rate():
    log = bandit_logs.bandit_log(RISING, DAILY, np.random.default_rng(3))
    log = log[(log.arm == 0) | (log.day < 3)].assign(
        chance=lambda log: 0.5 + 0.499 * (log.day >= 3)
    )
    found = posterior(log, **COUNTS, propensity="chance", prior="uniform")
    counts = np.column_stack([log.views - log.clicks, log.clicks])
    expected = by_propensity(log.arm.to_numpy(), log.chance.to_numpy(), counts, np.array([0, 1]))
    assert found.effective_trials.tolist() == approx(expected.sum(axis=1).tolist())
    assert found.effective_trials[1] < 5


@pytest.mark.slow
def test_intervals_keep_their_level_under_a_trend():
    pooled, by_period, weighted = bandit_logs.miss_rates(RISING, DAILY, 1000, seed=1)
    assert pooled > 0.8
    assert max(by_period, weighted) <= 0.07
