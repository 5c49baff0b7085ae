import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from bandit_sim import DataWarning, InputError, fit
from tests.helpers import real_data, write

COLUMNS = {"successes": "s", "trials": "n"}


def test_a_beta_is_scipys_maximum():
    rng = np.random.default_rng(0)
    n = rng.integers(1, 200, 300)
    s = rng.binomial(n, rng.beta(2, 9, 300))
    best = optimize.minimize(
        lambda logs: -stats.betabinom.logpmf(s, n, *np.exp(logs)).sum(),
        [0, 0],
        method="Nelder-Mead",
        tol=1e-8,
    )
    prior = fit(pd.DataFrame({"s": s, "n": n}), **COLUMNS, plot="fit.png")
    assert (prior.alpha, prior.beta) == pytest.approx(np.exp(best.x), rel=1e-5)
    assert Path("fit.png").exists()


def test_a_dirichlet_is_recovered():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.multinomial(50, rng.dirichlet([0.5, 2, 6], 20_000)), columns=[*"abc"])
    assert fit(table, counts=[*"abc"]).concentration == pytest.approx([0.5, 2, 6], rel=0.04)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("5,10\n5,10\n5,10", "no more than chance"),
        ("0,10\n0,20", "one outcome never occurs"),
        ("0,10\n20,20", "no row has mixed outcomes"),
        ("3,10", "two or more rows"),
    ],
)
def test_no_finite_fit(rows, words):
    with pytest.raises(InputError, match=f"no finite fit: .*{words}"):
        fit(write("t.csv", f"s,n\n{rows}\n"), **COLUMNS)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        (
            "lahman_career_batting_2014.csv",
            "--successes H --trials AB --where AB>500",
            [101.359, 287.317],
        ),
        ("rat_tumors.csv", "--successes y --trials K", [2.3416, 14.1148]),
        (
            "upworthy_exploratory_counts.csv",
            "--successes clicks --trials impressions",
            [2.0746, 129.672],
        ),
        (
            "caption_509_round2_roundrobin.csv",
            "--counts unfunny,somewhat_funny,funny",
            [24.122, 16.858, 6.391],
        ),
    ],
)
def test_real_tables(cli, name, options, expected):
    found = json.loads(cli("fit", real_data(name), *options.split(), "--json").out)
    assert found.get("concentration", [found.get("alpha"), found.get("beta")]) == pytest.approx(
        expected, rel=1e-4
    )


def test_efron_and_morris_is_nearly_flat():
    with pytest.warns(DataWarning, match=r"nearly flat.* by 0\.014"):
        fit(real_data("efron_morris_1975.tsv"), successes="Hits", trials="At-Bats")


def test_open_bandit_has_no_finite_fit():
    with pytest.raises(InputError, match="no finite fit"):
        fit(real_data("obd_random_men.csv"), arm="item_id", reward="click")


def test_a_warning_points_to_the_callers_line():
    table = {"s": [10, 17, 9, 19, 8, 14], "n": 45}
    with pytest.warns(DataWarning, match="nearly flat") as caught:
        fit(table, successes="s", trials="n")
    assert caught[0].filename == __file__
