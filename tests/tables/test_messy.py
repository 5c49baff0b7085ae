"""Each of the made-up files in `messy/` gives its right result, through the command line."""

import json
import shlex
import tracemalloc

import pytest

from bandit_sim import posterior
from tests.helpers import ROOT

MESSY = ROOT / "tests/tables/messy"
COUNTS = "--successes clicks --trials views"
SALES = "--successes sales --trials calls"
PERIODS = '--arm "Landing page" --successes "Key events" --trials Sessions'
RUNNING = "--arm variation --successes conversions --trials users"
DAYS = "running-days.csv --arm arm --successes s --trials n"
PAIR = "two-counts.csv --label ad --counts clicks,misses"
READERS = "event-rows.csv --arm variant --reward event --scores opened=0,subscribed=1"

# The options; an arm, and its probability of being best or its posterior; and any warning.
RESULTS = [
    (f"region-na.csv --label region {SALES}", "EU", 0.566, None),
    (f"double-control.csv --label arm {SALES}", "c", 0.639, None),
    ("order-numbers.csv --arm variant --reward profit", "B", 0.872, None),
    ("frequency-rows.csv --arm banner --reward clicked --as-is", "navy", "Beta(3, 3)", None),
    (
        "frequency-rows.csv --arm banner --reward clicked --frequency Freq",
        *("navy", "Beta(146, 1356)", None),
    ),
    (f"running-totals.csv {RUNNING} --as-is", "test", 0.590, None),
    (f"running-totals.csv {RUNNING} --cumulative", "test", 0.579, None),
    ("code-99-wide.csv --wide --as-is", "story", 0.989, None),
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
    (f"{DAYS} --cumulative", "B", 0.836, None),
    ("frequencies.csv --arm arm --reward y --frequency count", "B", "Beta(91, 911)", None),
    (f"{PAIR} --values 1,0", "B", 1.0, None),
    (f"{PAIR} --as-is", "A", 1.0, None),
    (f"{READERS} --unit reader", "serif", "Beta(22, 40)", None),
    (
        "total-first.csv --label channel --successes orders --trials visits",
        *("search", 0.958, "csv:2: left out a row of totals"),
    ),
    ("no-total.csv --arm drug --successes improved --trials treated", "high", "Beta(11, 15)", None),
    ("numbered-rows.csv --successes cured --trials treated", "3", "Beta(31, 71)", None),
    (
        "flat-package.xlsx --label page --successes buys --trials views",
        "wide",
        "Beta(28, 369)",
        None,
    ),
    ("exposures --arm variation --reward converted", "one", "Beta(27, 23)", None),
    ("uuid.parquet --arm arm --reward r", "a", "Beta(2, 2)", None),
    ("int16.parquet --arm arm --reward r", "2", "Beta(1, 3)", "whose `arm` is blank"),
]
REFUSALS = [
    (f"two-periods.csv {PERIODS}", "table 1 (line 3), table 2 (line 9). If they are apart"),
    ("no-header.txt --arm 1 --reward 2", "--no-header"),
    ("outcome-words.csv --arm contact --reward status", "words there are Lapsed, Renewed"),
    ("formulas.xlsx --wide", "formulas.xlsx:3: column `a`: a formula has no saved value"),
    (f"quote-in-cell.tsv --label ad {COUNTS}", "tsv:2: a quote is out of place"),
    ("trial.dta --arm rx --reward quit", "save it as CSV UTF-8 or .xlsx"),
    (
        "any-at-all.csv --arm group --reward orders --scores '>0=1'",
        "`scores` has `>0`, but no cell",
    ),
    ("code-99.csv --arm arm --reward y --missing 99,98", "`missing` has `98`, but no cell"),
    (f"region-na.csv --label region {SALES} --where region!=Asia", "leaves out no row"),
]
QUESTIONS = [
    (DAYS, "--cumulative"),
    (f"running-totals.csv {RUNNING}", "--cumulative"),
    ("frequencies.csv --arm arm --reward y", "--frequency count"),
    ("frequency-rows.csv --arm banner --reward clicked", "--frequency Freq"),
    ("code-99.csv --arm arm --reward y", "--missing 99"),
    ("code-99-wide.csv --wide", "--missing 99"),
    (PAIR, "--successes"),
    (PAIR, "--values 1,0"),
    (READERS, "--unit reader"),
    ("repeat-visitors.csv --arm checkout --reward ordered", "--unit visitor"),
    (f"two-periods.csv {PERIODS}", "--table 1"),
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
    assert all(fault.startswith(str(arguments(line)[1])) for fault in message.splitlines())
    assert len(message) < 600


@pytest.mark.parametrize(("line", "answer"), QUESTIONS)
def test_questions(cli, line, answer):
    printed = cli(*arguments(line), status=2)
    assert answer in printed.err
    assert "--as-is" in printed.err
    assert not printed.out
    assert "warning" not in cli(*arguments(line), "--as-is", "--draws", "100").err


@pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")
def test_ratings_with_a_code_or_under_rows_of_labels():
    found = posterior(MESSY / "code-99.csv", arm="arm", reward="y", missing=99, draws=1000)
    assert found.label[found.chosen].tolist() == ["B"]
    found = posterior(MESSY / "survey-headings.csv", arm="frame", reward="Q4", draws=100)
    assert "24 events on 2 arms. Left out: 2 rows of labels" in found.attrs["read"]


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
