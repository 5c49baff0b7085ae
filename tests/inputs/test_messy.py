"""Each of the made-up files in `messy/` gives its right result, through the command line."""

import json
import shlex
import tracemalloc

import pytest

from bandit_sim import posterior
from tests.helpers import ROOT

MESSY = ROOT / "tests/inputs/messy"
COUNTS = "--successes clicks --trials views"
SALES = "--successes sales --trials calls"
PERIODS = '--arm "Landing page" --successes "Key events" --trials Sessions'
RUNNING = "--arm variation --successes conversions --trials users"

# The options; an arm, and its chance of being best or its posterior; and any warning.
RESULTS = [
    (f"region-na.csv --label region {SALES}", "EU", 0.566, None),
    (f"double-control.csv --label arm {SALES}", "c", 0.639, "may be a total, but is kept"),
    ("order-numbers.csv --arm variant --reward profit", "B", 0.872, None),
    ("frequency-rows.csv --arm banner --reward clicked", "navy", "Beta(3, 3)", "--frequency Freq"),
    (
        "frequency-rows.csv --arm banner --reward clicked --frequency Freq",
        *("navy", "Beta(146, 1356)", None),
    ),
    (f"running-totals.csv {RUNNING}", "test", 0.590, "--cumulative"),
    (f"running-totals.csv {RUNNING} --cumulative", "test", 0.579, None),
    ("code-99-wide.csv --wide", "story", 0.989, "--missing 99"),
    ("code-99-wide.csv --wide --missing 99", "pun", 0.994, "8 of 24 for `story`, 1 of 24"),
    ("repeat-visitors.csv --arm checkout --reward ordered --unit visitor", "old", 0.887, None),
    (f"two-periods.csv {PERIODS} --table 1", "/spring", 0.987, None),
    (f"two-periods.csv {PERIODS} --table 2", "/plain", "Beta(34, 668)", None),
    (
        "stacked-tables.csv --label Page --successes Signups --trials Views",
        *("pricing", 0.974, "csv:7: left out a row of another table"),
    ),
    ("no-header.txt --arm 1 --reward 2 --no-header", "1", 0.974, None),
    ("na-outcome.csv --arm group --reward pain --best lowest", "active", 0.987, "1 of 6 for `act"),
    (
        "outcome-words.csv --arm contact --reward status --scores Lapsed=0,Renewed=1",
        *("phone", 0.963, None),
    ),
    ("row-names.csv --successes cured --trials treated", "high dose", "Beta(23, 20)", None),
    (f"merged-cells.xlsx --arm ad {COUNTS}", "A", "Beta(96, 266)", None),
    ('percent-cells.xlsx --rate "CTR %" --trials views', "arm 1", "Beta(12, 100)", None),
    ("stray-cell.xlsx --arm arm --reward reward", "b", "Beta(192, 1143)", None),
    ("unused-column.parquet --arm arm --reward reward", "a", "Beta(33334, 66668)", None),
    (f"list-column.parquet --label ad {COUNTS}", "B", 0.811, None),
    (f"long-ids.parquet --label ad {COUNTS}", "1152921504606846978", 0.809, "has no `ad`"),
    (f"finder.zip --label ad {COUNTS}", "B", 0.811, None),
    ("events.jsonl --arm variant --reward reward", "b", 0.967, None),
]
REFUSALS = [
    (f"two-periods.csv {PERIODS}", "table 1 (line 3), table 2 (line 9); choose one"),
    ("no-header.txt --arm 1 --reward 2", "--no-header"),
    ("outcome-words.csv --arm contact --reward status", "words there are Lapsed, Renewed"),
    ("formulas.xlsx --wide", "formulas.xlsx:3: column `a`: a formula has no saved value"),
    (f"quote-in-cell.tsv --label ad {COUNTS}", "tsv:2: a quote is out of place"),
    ("trial.dta --arm rx --reward quit", "Stata's format (.dta) is not read"),
]


def arguments(line):
    file, *options = shlex.split(line)
    return "posterior", MESSY / file, *options


@pytest.mark.parametrize(("line", "label", "expected", "warning"), RESULTS)
def test_results(cli, line, label, expected, warning):
    printed = cli(*arguments(line), "--json")
    (row,) = (row for row in json.loads(printed.out) if row["label"] == label)
    assert expected in (row["posterior"], round(row["prob_best"], 3))
    assert (warning in printed.err) if warning else ("warning" not in printed.err)


@pytest.mark.parametrize(("line", "words"), REFUSALS)
def test_refusals(cli, line, words):
    message = cli(*arguments(line), status=2).err
    assert words in message
    assert "save it again" not in message
    assert "correct it" not in message


def test_long_names_are_told_apart_in_the_advice_too(cli):
    printed = cli(*arguments("long-names.csv --label link --successes clicks --trials sent")).out
    assert all(f"utm_content={kind} " in printed for kind in ("photo", "text", "gif"))
    assert "utm_content=text: it is best" in printed


@pytest.mark.parametrize("name", ["stray-cell.xlsx", "unused-column.parquet"])
def test_what_is_not_in_use_takes_no_memory(name):
    posterior(MESSY / "percent-cells.xlsx", rate="CTR %", trials="views")  # to import all
    tracemalloc.start()
    try:
        posterior(MESSY / name, arm="arm", reward="reward")
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
