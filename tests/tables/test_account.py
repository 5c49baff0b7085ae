"""Every row of a table is used, or is named as left out."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_sim import DataWarning, InputError, posterior, run
from bandit_sim.tables import sheets
from tests.helpers import config, write

CLICKS = {"successes": "clicks", "trials": "views"}
LOG = {"arm": "arm", "reward": "click"}

pytestmark = pytest.mark.filterwarnings("error::bandit_sim.DataWarning")
quiet = pytest.mark.usefixtures("no_data_warnings")


def number(text):
    return int(text.replace(",", ""))


def account(line):
    """Give the rows that were read, those used, and those left out for each reason."""
    read, used = re.match(r"Read ([\d,]+) rows? of \S+?(?: and used ([\d,]+))?:", line).groups()
    named = re.findall(r"([\d,]+) rows? ([^;]+?) \((?:from )?line", line.partition("Left out")[2])
    return number(read), number(used or read), {why: number(count) for count, why in named}


def trials(text, **options):
    found = posterior(write("t.csv", text), **options, prior="uniform")
    return dict(zip(found.label, found.trials, strict=True))


# Each kind of line: its text, and the reason for which it is left out, if it is.
LINES = {
    "#1001,A,1,web": None,
    "1002,B,0,web": None,
    "#1003,B,yes,web": None,
    '"two\nlines",A,0,web': None,
    "1004,A,NA,web": "with no outcome",
    "#1005,B,,web": "with no outcome",
    "1006,B,99,web": "with no outcome",
    "1007,,1,web": "whose `arm` is blank or NA",
    "1008,A,1,test": "outside `where`",
    "# paused for a day": "of comment",
    "Total,,57,web": "of totals",
    "": "",
    ",,,": "",
}


@quiet
@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*LINES]), max_size=25),
    st.sampled_from([[], ["Orders", ""], ["# a", "# b"]]),
    st.sampled_from([[], ["", "Source: our shop"], ["", "town,users", "Northby,12"]]),
    st.sampled_from([3, 100_000]),
)
@pytest.mark.slow
def test_the_rows_used_and_the_rows_named_add_up_to_the_file(body, above, below, chunk):
    body = ["1002,B,0,web", "#1001,A,1,web", *body, "1006,B,99,web", "1008,A,1,test"]
    body.append("1002,B,0,web")
    text = "\n".join([*above, "order,arm,click,site", *body, *below])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sheets, "CHUNK", chunk)
        patch.setattr(sheets, "HEAD", chunk)
        found = posterior(write("t.csv", text), **LOG, missing=99, where="site != test")
    read, used, named = account(found.attrs["read"])
    assert read == sum(bool(line.strip(",")) for line in [*above, *body, *below])
    assert used + sum(named.values()) == read
    assert used == found.trials.sum() == sum(LINES[line] is None for line in body)
    for reason in filter(None, LINES.values()):
        assert named.get(reason, 0) == sum(LINES[line] == reason for line in body)


LABELS = ["NA", "null", "-", "#1", "# 2", "Total", "Sum", "Total: the film", "All", "None", "n/a"]


@quiet
@pytest.mark.parametrize("key", ["label", "arm"])
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("label", LABELS)
def test_a_label_never_removes_the_row_of_an_arm(label, place, key):
    rows = ["a,9,100", "b,7,90"]
    rows.insert(place, f"{label},5,104")
    found = trials("\n".join(["ad,clicks,views", *rows]), **CLICKS, **{key: "ad"})
    assert found == {"a": 100, "b": 90, label: 104}


def test_a_blank_elsewhere_does_not_make_a_total_of_a_control():
    text = "ad,offer,clicks,views\ncontrol,,20,2000\nb,gift,8,1000\nc,sale,12,1000\n"
    assert len(trials(text, **CLICKS, label="ad")) == 3


def test_an_arm_of_a_log_or_a_kind_of_event_may_be_called_total():
    text = "arm,click\n" + "Europe,1\nTotal,0\nEurope,0\nTotal,1\n" * 5
    assert trials(text, **LOG) == {"Europe": 10, "Total": 10}
    text = "plan,arm,click\n" + "Basic,A,1\nTotal,A,0\nBasic,B,0\nTotal,B,1\n" * 5
    assert trials(text, **LOG) == {"A": 10, "B": 10}


def test_a_rare_na_in_a_log_is_no_arm_unless_it_stands_among_codes():
    text = "arm,click\n" + "EU,1\nAPAC,0\n" * 10 + "NA,1\n"
    assert "NA" in trials(text, **LOG)
    with pytest.warns(DataWarning, match="left out a row whose `arm` is blank or NA"):
        assert "NA" not in trials(text.replace("APAC", "Asia"), **LOG)


@pytest.mark.parametrize("keys", [LOG, {"arm": "arm", "successes": "click", "trials": "n"}])
def test_one_name_in_two_spellings(keys):
    text = "arm,click,n\ncaf\u00e9,1,1\ntea,0,1\n{},0,1\n"
    assert trials(text.format("cafe\u0301"), **keys) == {"caf\u00e9": 2, "tea": 1}


def test_a_dataframe_has_no_comments():
    frame = pd.DataFrame({"arm": ["#a", "#a", "b", "# note"], "click": [1, "no", 0, "see above"]})
    with pytest.raises(InputError, match="`see above` is not a number"):
        posterior(frame, **LOG)
    assert posterior(frame[:3], **LOG).trials.tolist() == [2, 1]


COUNTS = "ad,clicks,views\na,9,100\nb,7,90\n"


@pytest.mark.parametrize(
    "below",
    [
        "Source: our shop",
        "\nExported on Monday, by the shop, for May, in full, twice",
        "\nRows,2",
        "\ntown,2030,2031\nNorthby,12,30",
        "\nNotes\nViews are estimates",
        "\ntown,users,visits\nNorthby,12,30\n",
        "Towns\ntown,users\nNorthby,12\n\nSource: our shop",
    ],
)
def test_what_stands_below_is_not_part_of_the_table(below):
    with pytest.warns(DataWarning, match="of notes below the table|of another table"):
        assert trials(COUNTS + below, **CLICKS, label="ad") == {"a": 100, "b": 90}


def test_a_bad_row_inside_the_table_is_an_error_and_no_note():
    with pytest.raises(InputError, match=r"t\.csv:4: column `clicks`: `x`"):
        trials(COUNTS + "c,x,y\nd,1,5\n", **CLICKS, label="ad")


def test_the_rows_for_all_segments_are_totals_wherever_they_stand():
    rows = "a,x,All,3,30\nb,x,All,7,70\na,x,pc,1,10\nb,x,pc,3,30\na,x,tv,2,20\nb,x,tv,4,40\n"
    text = f"ad,site,device,clicks,views\n{rows}"
    with pytest.warns(DataWarning, match="left out a row of totals"):
        assert trials(text, **CLICKS, arm="ad") == {"a": 30, "b": 70}


@pytest.mark.parametrize(
    "rows",
    [
        "Colgate Total,9,100\nCrest,9,100",
        "a,10,100\nTotal Recall,30,320\nb,12,100\nc,50,900",
        "All Stars,31,290\nb,12,100\nc,50,900",
        "a,10,100\nmean,9,95\nmedian,12,90\nb,12,100",
    ],
)
def test_names_that_only_sound_like_totals(rows):
    found = trials(f"ad,clicks,views\n{rows}", **CLICKS, label="ad")
    assert len(found) == len(rows.splitlines())


def test_summaries_under_a_log():
    with pytest.warns(DataWarning, match="left out a row of totals"):
        assert trials("id,a,b\n1,1,0\n2,0,1\nAverage,.5,.5", wide=True, arm="a,b") == {
            "a": 2,
            "b": 2,
        }
    with pytest.warns(
        DataWarning, match=r"t\.csv:5: left out a row with a heading; the rows under"
    ):
        trials("arm,click\nA,1\nB,0\n\nWeek 2\nA,0\nB,1\n", **LOG)


def test_a_last_arm_of_scored_blanks_is_no_note():
    text = "arm,click\nA,Won\nA,\nC,\nC,\n"
    assert trials(text, **LOG, scores="Won=1,(blank)=0") == {"A": 2, "C": 2}


def test_pages_of_one_table_are_pooled():
    with pytest.warns(DataWarning, match="2 tables have the same header, and are pooled"):
        assert len(trials(f"{COUNTS}\nPage 2\nad,clicks,views\nc,1,5\n", **CLICKS, label="ad")) == 3
    log = "arm,click\nA,1\nB,0\n"
    assert trials(f"{log}\ufeff{log}", **LOG) == {"A": 2, "B": 2}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (f"{COUNTS}\n{COUNTS}", CLICKS | {"label": "ad"}),
        (f"May\n{COUNTS}\nJune\n{COUNTS}", CLICKS),
        ("May\narm,click\nA,1\nB,0\n\nJune\narm,click\nA,0\nB,1\n", LOG),
    ],
)
def test_two_periods_are_not_pooled(text, keys):
    with pytest.raises(InputError, match=r"2 tables have these columns: table 1 \(line"):
        trials(text, **keys)


def test_tables_are_numbered_whatever_their_columns():
    text = f"town,users\nNorthby,12\n\n{COUNTS}\nviews,ad,clicks\n50,c,1\n60,d,2\n"
    keys = CLICKS | {"label": "ad"}
    assert trials(text, **keys, table=2) == {"a": 100, "b": 90}
    assert trials(text, **keys, table=3) == {"c": 50, "d": 60}
    with pytest.raises(InputError, match="table 1 does not have all of the columns"):
        trials(text, **keys, table=1)
    with pytest.raises(InputError, match="there is no table 4; this holds 3 tables"):
        trials(text, **keys, table=4)


TESTS = "test,ad,clicks,views,note\n" + "".join(
    f"{test},{ad},{3 + 7 * test % 11 * (1 + place)},{90 + test},x\n"
    for test in range(12)
    for place, ad in enumerate("abc"[: 1 + (test > 0) + (test > 9)])
)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({}, {"in tests of one arm": 1}),
        ({"arms": 3}, {"in tests of other than 3 arms": 19}),
        (
            {"tests": "later", "arms": 2},
            {"outside `tests`": 11, "in tests of other than 2 arms": 6},
        ),
    ],
)
def test_check_and_the_report_name_the_tests_that_are_not_played(cli, keys, named):
    table = {"type": "table", "file": str(write("t.csv", TESTS)), "group": "test", **CLICKS, **keys}
    write("a.yaml", json.dumps(config(environment=table, runs=2, horizon=3)))
    (line,) = re.findall("table +(Read .*)", cli("check", "a.yaml").out)
    assert account(line) == (25, 25 - sum(named.values()), named)
    assert line.endswith("Columns not used: ad, note.")


@quiet
def test_the_report_says_what_a_prior_and_a_replay_read():
    write("past.csv", TESTS), write("log.csv", "arm,click,<b>\n" + "A,1,\nB,0,\nA,0,\nB,1,\n" * 5)
    agent = {"type": "thompson", "prior": {"fit": {"file": "past.csv", **CLICKS}}}
    replay = {"type": "replay", "file": "log.csv", **LOG}
    run(config(agent, environment=replay, runs=2, horizon=3), out="out", compiled=False)
    page = Path("out/report.html").read_text()
    assert "Read 20 rows of log.csv: 20 events on 2 arms. Columns not used: &lt;b&gt;." in page
    assert "Read 25 rows of past.csv: 2,403 trials on 25 arms." in page


def test_fit_names_the_rows_that_tell_it_nothing(cli):
    options = write("t.csv", TESTS + "12,a,0,0,x\n"), "--successes", "clicks", "--trials", "views"
    line = json.loads(cli("fit", *options, "--json").out)["read"]
    assert account(line) == (26, 25, {"with no trials": 1})
    assert cli("fit", *options).out.startswith(line)
