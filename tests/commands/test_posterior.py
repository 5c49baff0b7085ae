import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import DataWarning, Dirichlet, InputError, posterior
from tests.helpers import SIGMAS, cvar, frequencies_fit, probability_of_best, sigmas, write

COLUMNS = {"successes": "s", "trials": "n"}
OPTIONS = "--successes", "s", "--trials", "n"


def of_priors(*parameters):
    empty = pd.DataFrame({"s": [0] * len(parameters), "n": 0})
    return posterior(empty, **COLUMNS, prior={"per_arm": parameters})


def test_the_tutorials_example(cli):
    table = write("t.csv", "s,n\n600,1000\n400,1000\n1,3\n")
    rows = json.loads(cli("posterior", table, *OPTIONS, "--json", "--plot", "p.png").out)
    assert [round(row["prob_best"], 5) for row in rows] == [0.82011, 0, 0.17989]
    expected = (0.4, 1 / 3, *stats.beta.interval(0.95, 2, 3))
    assert [rows[2][key] for key in ("mean", "mode", "low", "high")] == approx(expected)
    assert Path("p.png").exists()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0.4, 300), st.floats(0.4, 300)), min_size=1, max_size=4))
def test_probabilities_agree_with_scipy(parameters):
    assert of_priors(*parameters).prob_best.tolist() == approx(
        probability_of_best(parameters), abs=1e-6
    )


@pytest.mark.parametrize(
    ("a", "c"), [(1, 1), (0.5, 0.25), (1e-3, 3e-3), (1e-60, 2e-60), (1e9, 3e9)]
)
def test_powers_have_closed_forms(a, c):
    """Beta(a, 1) has the distribution function x^a, so the larger of two is Beta(a + c, 1)."""
    table = of_priors((a, 1), (c, 1))
    assert table.prob_best.tolist() == approx([a / (a + c), c / (a + c)], abs=1e-7)
    assert table.expected_loss[0] == approx(1 / (a + 1) - 1 / (a + c + 1), abs=1e-7)


def test_counts_of_a_billion():
    table = posterior(pd.DataFrame({"s": [3e8, 3e8 + 2e4], "n": 1e9}), **COLUMNS)
    sd = np.sqrt(2 * 0.3 * 0.7 / 1e9)
    z = 2e-5 / sd
    assert table.prob_best[1] == approx(stats.norm.cdf(z), abs=1e-5)
    assert table.expected_loss[1] == approx(
        sd * (stats.norm.pdf(z) - z * stats.norm.sf(z)), rel=1e-3
    )


def test_a_missing_mode_is_null(cli):
    printed = cli("posterior", write("t.csv", "s,n\n0,0\n0,3\n"), *OPTIONS, "--json").out
    assert [row["mode"] for row in json.loads(printed)] == [None, 0]


def test_ratings_need_no_monte_carlo():
    votes = pd.DataFrame([[5, 3, 2], [40, 30, 20], [0, 1, 0]], columns=[*"abc"])
    table = posterior(votes, counts={"a": 0, "b": 1, "c": 5}, prior="jeffreys")
    rows = enumerate(votes.values)
    draws = np.array([Dirichlet(row + 0.5).sample(10**6, arm) @ [0, 1, 5] for arm, row in rows])
    assert frequencies_fit(np.bincount(draws.argmax(0)), table.prob_best)
    for own, row in zip(draws, table.itertuples(), strict=True):
        assert sigmas(draws.max(0) - own, row.expected_loss) < SIGMAS
        assert frequencies_fit(
            np.bincount(np.digitize(own, [row.low, row.high])), [0.025, 0.95, 0.025]
        )
    assert not table.filter(like="_se").to_numpy().any()


def test_a_log_gives_what_its_counts_give():
    log = posterior(write("log.csv", "ad,click\nb,1\na,0\nb,0\nb,1\n"), arm="ad", reward="click")
    counts = posterior(write("t.csv", "ad,s,n\na,0,1\nb,2,3\n"), **COLUMNS, label="ad")
    pd.testing.assert_frame_equal(log, counts)


def test_a_log_of_continuous_rewards_gets_normal_posteriors_with_each_arms_own_noise():
    spend = np.random.default_rng(0).normal([0, 100, 100.1], [1, 1, 3], (500, 3))
    table = posterior({"ad": [0, 1, 2] * 500, "spend": spend.ravel()}, arm="ad", reward="spend")
    means, errors = spend.mean(axis=0), stats.sem(spend)
    z = (means[2] - means[1]) / np.hypot(*errors[1:])
    assert table.prob_best[2] == approx(stats.norm.cdf(z), abs=1e-3)
    assert (table.high - table.low).tolist() == approx(2 * 1.96 * errors, rel=0.01)


def test_prices_are_not_taken_for_ratings():
    log = {"price": [9] * 100 + [99] * 100, "paid": [9] * 20 + [0] * 179 + [99]}
    with pytest.warns(DataWarning, match="`99` has under 10 rewards that are not 0"):
        assert posterior(log, arm="price", reward="paid")["mean"].tolist() == approx([1.8, 0.99])


def test_no_sale_is_no_certainty():
    sold = {"$9": (18, 300), "$19": (12, 300), "$49": (0, 30)}
    rows = [(p, int(p[1:]) * (i < k)) for p, (k, n) in sold.items() for i in range(n)]
    log, columns = pd.DataFrame(rows, columns=["p", "paid"]), {"arm": "p", "reward": "paid"}
    with pytest.raises(InputError, match=r"`\$49` has only rewards of 0.*--price"):
        posterior(log, **columns)
    with pytest.warns(DataWarning, match=r"Too few data to judge: \$49"):
        table = posterior(log, **columns, price="p").set_index("label").loc[[*sold]]
    draws = np.random.default_rng(0).beta([19, 13, 1], [283, 289, 31], (10**6, 3)) * [9, 19, 49]
    assert table.prob_best.tolist() == approx(np.bincount(draws.argmax(1)) / 10**6, abs=2e-3)
    assert table.expected_loss.tolist() == approx(draws.max(1).mean() - draws.mean(0), abs=6e-3)
    assert round(table.prob_best["$49"], 2) == 0.59


def test_the_lowest_may_be_best():
    table = posterior({"s": [50, 34], "n": 200}, **COLUMNS, best="lowest")
    assert table.prob_best[1] == approx(0.97487, abs=1e-5)
    assert table.chosen.tolist() == [False, True]
    assert table.posterior[1] == "Beta(35, 167)"


@pytest.mark.parametrize("best", ["highest", "lowest"])
def test_cvar_is_within_its_stated_errors(best):
    votes, values = np.array([[3, 2, 15], [2, 12, 5], [4, 0, 0]]), np.array([1, 3, 5])
    frame = pd.DataFrame(votes, columns=[*"135"])
    table = posterior(frame, counts=[*"135"], cvar=0.3, best=best, draws=20_000, prior="uniform")
    rng, sign = np.random.default_rng(0), 1 if best == "highest" else -1
    draws = np.array([cvar(rng.dirichlet(row + 1, 10**6), sign * values, 0.3) for row in votes])
    winners = (draws + 1e-9 * rng.random(draws.shape)).argmax(0)
    assert (abs(table.prob_best - np.bincount(winners) / 10**6) < SIGMAS * table.prob_best_se).all()
    losses = draws.max(0).mean() - draws.mean(1)
    assert (abs(table.expected_loss - losses) < SIGMAS * table.expected_loss_se).all()


def test_it_says_when_the_prior_decides(cli):
    printed = cli("posterior", write("t.csv", "s,n\n160,4200\n171,3900\n0,0\n"), *OPTIONS)
    assert "Too few data to judge: arm 2." in printed.out
    assert "Too few data" in cli("posterior", "t.csv", *OPTIONS, "--json").err
    rows = "A,0\n" * 235 + "A,10\n" * 12 + "B,0\n" * 960 + "B,10\n" * 38 + "B,100\n" * 2
    printed = cli(
        "posterior", write("t.csv", "v,r\n" + rows), "--arm=v", "--reward=r", "--draws=999"
    )
    assert "The prior, not the data, puts A first: by the data alone, B leads." in printed.out


def test_it_says_when_no_arm_stands_out(cli):
    file, priors = (
        write("t.csv", "s,n\n3,99\n2,99\n2,98\n"),
        ["--prior=Beta(2, 50)", "--prior=uniform"],
    )
    printed = cli("posterior", file, *OPTIONS, *priors).out
    assert "Beta(5, 146)" in printed
    assert "\nNo arm stands out under any prior.\n" in printed


def test_a_logs_ratings_may_be_listed(cli):
    arguments = "posterior", write("t.csv", "a,r\nx,1\nx,2\ny,2\n"), "--arm", "a", "--reward", "r"
    assert "Dirichlet(2, 2)" in cli(*arguments).out
    assert "Dirichlet(2, 2, 1)" in cli(*arguments, "--values", "1,2,3").out
    assert "`2` is not one of the `values`" in cli(*arguments, "--values", "1,3", status=2).err


def test_what_the_columns_pay_is_shown(cli):
    table = write("t.csv", "yes,no\n1,9\n3,7\n")
    printed = cli("posterior", table, "--counts", "yes,no", "--as-is").out
    assert "Rewards, in the order of each Dirichlet: yes = 1, no = 2." in printed


def test_a_few_rows_that_share_a_label_get_a_warning():
    with pytest.warns(DataWarning, match="2 rows are called `A`"):
        posterior({"v": [*"ABCA"], "s": 1, "n": [5, 6, 7, 8]}, **COLUMNS, label="v")


def test_several_priors_show_whether_the_decision_changes(cli):
    arguments = "posterior", write("t.csv", "s,n\n1,2\n40,100\n"), *OPTIONS, "--prior", "uniform"
    assert "the same under every prior" in cli(*arguments, "--prior", "jeffreys").out
    changed = cli(*arguments, "--prior", "[1, 9]").out
    assert "depends on the prior: arm 0 under uniform; arm 1 under [1, 9]" in changed


def test_the_columns_must_be_named():
    with pytest.raises(InputError, match="name the columns"):
        posterior(write("t.csv", "s,n\n1,2\n"))


def test_failures_may_stand_for_trials(cli):
    table = write("t.csv", "s,f,n\n50,50,100\n10,90,100\n0,7,7\n")
    for command in ("posterior", "fit"):
        by_failures = cli(command, table, "--successes", "s", "--failures", "f")
        assert by_failures.out == cli(command, table, *OPTIONS).out.replace("used: f.", "used: n.")
    assert "not both" in cli("posterior", table, *OPTIONS, "--failures", "f", status=2).err
    alone = cli("posterior", table, "--rate", "s", "--failures", "f", status=2)
    assert "`failures` goes with `successes`" in alone.err


def test_unnamed_arms_are_explained(cli):
    table = write("t.csv", "ad,s,n\nx,5,10\ny,1,10\n")
    assert "numbered from 0" in cli("posterior", table, *OPTIONS).out
    assert "numbered from 0" not in cli("posterior", table, *OPTIONS, "--label", "ad").out


def test_a_prior_without_its_brackets(cli):
    error = cli(
        "posterior", write("t.csv", "s,n\n5,10\n"), *OPTIONS, "--prior", "1,20", status=2
    ).err
    assert error.startswith("prior: unknown prior `1,20`; put a Beta's two numbers in brackets")


def test_evidence_is_not_strong_while_the_lifts_interval_holds_zero(cli):
    arguments = "posterior", write("t.csv", "s,n\n100,1000\n126,1000\n"), *OPTIONS, "--control", "0"
    row = posterior("t.csv", **COLUMNS, control=0).iloc[1]
    assert row.lift_low < 0 < row.prob_beats_control - 0.95
    assert cli(*arguments).out.count("is not strong") == 2
    assert cli(*arguments, "--mass", "0.9").out.count("is strong") == 2
