"""A table as people save it gives the counts of a clean one, or a message that names the cause."""

import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bandit_sim import DataWarning, InputError
from bandit_sim.tables import sheets
from bandit_sim.tables.counts import read_counts
from bandit_sim.tables.sources import CountSource
from bandit_sim.tables.text import text_sheet
from tests.helpers import write

COUNTS = [[1188, 12], [24_000, 1500], [7, 0]]  # failures, successes


def read(content, name="ads.csv", **settings):
    file = name if content is None else write(name, content)
    source = CountSource(file=file, successes="clicks", trials="views", **settings)
    return read_counts(source).counts.tolist()


FORMS = {
    "clean": "ad,clicks,views\na,12,1200\nb,1500,25500\nc,0,7\n",
    "windows": "\ufeffad,clicks,views\r\na,12,1200\r\nb,1500,25500\r\nc,0,7",
    "old mac": "clicks,views\r12,1200\r1500,25500\r0,7\r",
    "tabs": "ad\tclicks\tviews\na\t12\t1200\nb\t1500\t25500\nc\t0\t7\n",
    "aligned": "ad  clicks  views\na       12   1200\nb     1500  25500\nc        0      7\n",
    "semicolons": "sep=;\nad;clicks;views\na;12,0;1200,0\nb;1500,0;25500,0\nc;0,0;7,0\n",
    "german thousands": "ad;clicks;views\na;12;1.200\nb;1.500;25.500\nc;0;7\n",
    "french thousands": "ad;clicks;views\na;12;1\u202f200\nb;1\u00a0500;25 500\nc;0;7\n",
    "quoted thousands": 'ad,clicks,views\na,12,"1,200"\nb,"1,500","25,500"\nc,0,7\n',
    "floats": "ad,clicks,views\na,12.0,1.2e3\nb,1500.0,2.55E+04\nc,0.0,7.0\n",
    "loose header": "Ad, CLICKS , Views\na, 12, 1200\nb, 1500, 25500\nc, 0, 7\n",
    "title": "Ads, by clicks\n# exported\n\nad,clicks,views\na,12,1200\nb,1500,25500\nc,0,7\n",
    "gaps": "ad,clicks,views,\n\na,12,1200,\n,,,\nb,1500,25500,\n# note\nc,0,7,\n,,,\n",
    "two pages": "ad,clicks,views\na,12,1200\nad,clicks,views\nb,1500,25500\nc,0,7\n",
    "line break": 'ad,clicks,views\n"a\n""x"", y",12,1200\n#2 b,1500,25500\nc,0,7\n',
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    assert read(FORMS[form]) == COUNTS


def test_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("Data")
    for row in (["Ads"], [], ["Clicks", "Views"], [12, 1200.0], ["1500", 25500], [], [0, 7]):
        sheet.append(row)
    book.save("ads.xlsx")
    assert read(None, "ads.xlsx") == COUNTS
    for row in (["clicks", "views"], [1, 2]):
        book.active.append(row)
    book.save("ads.xlsx")
    with pytest.raises(InputError, match="name one with `sheet`"):
        read(None, "ads.xlsx")
    assert read(None, "ads.xlsx", sheet="data") == COUNTS


def test_another_encoding_matters_only_in_a_column_that_is_used():
    content = FORMS["gaps"].replace("a,", "é,").replace("views,", "views,prénom").encode("cp1252")
    assert read(content) == read(content, arm="ad", encoding="cp1252") == COUNTS
    for wrong, keys in ((content, {"arm": "ad"}), (FORMS["clean"].encode("utf-16"), {})):
        with pytest.raises(InputError, match="name its `encoding`"):
            read(wrong, **keys)


CELLS = st.sampled_from(
    ["a", " b", "", '"c"', '""', '"d,e"', '"f""g"', '"h\ni"', 'j"k', '"l"m', '"n']
)


@given(
    st.lists(st.lists(CELLS, min_size=1, max_size=3), max_size=6),
    st.sampled_from(",;|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 3),
)
@example([['"c"', "a"], ['"l"m', "a"]], ",", "\n", 1)
@example([['"d,e"'], ['"c"', '""']], ",", "\n", 1)
@example([["a" * 30, "a"]] * 4, ",", "\n", 1)
@example([["a"], ["a", "a", "a"]], ",", "\n", 3)
def test_a_row_is_read_alike_wherever_it_stands(rows, separator, ending, chunk):
    text = "".join(",".join(row) + ending for row in [["x", "y"], ["1", "2"], *rows])

    def cells(head):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sheets, "HEAD", head), patch.setattr(sheets, "CHUNK", chunk)
            file = io.StringIO(text.replace(",", separator), newline="")
            try:
                found = pd.concat(text_sheet("t.csv", file, sheets.Wanted(["x"], ["y"])).chunks)
            except InputError as error:
                return str(error)
        return found.fillna("").map(str.strip).to_dict()

    assert cells(1) == cells(100)


def test_a_row_of_totals_is_not_an_arm():
    with pytest.warns(DataWarning, match=r"ads\.csv:5: left out a row of totals"):
        assert read(FORMS["clean"] + "Total,1512,26707\n") == COUNTS
    with pytest.warns(DataWarning, match=r"ads\.csv:5: left out a row of totals"):
        assert read(FORMS["clean"] + "all,1512,26707\n") == COUNTS


def test_the_total_of_two_arms_is_not_an_arm():
    with pytest.warns(DataWarning, match="left out a row of totals"):
        assert len(read("ad,clicks,views\na,10,100\nb,20,100\nOverall,30,200\n")) == 2


def test_a_doubtful_mark_is_settled_by_an_option():
    content = "clicks;views\n1.000;2.000\n3.000;4.000\n"
    with pytest.raises(InputError, match="could be 1000 or 1; set `decimal`"):
        read(content)
    assert read(content, decimal="point") == [[1, 1], [1, 3]]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("d,9,5", "ads.csv:5: column `clicks`: `9` is more than `views`"),
        ("d,-1,5", "ads.csv:5: column `clicks`: `-1` is not a count"),
        ("d,1,", "ads.csv:5: column `views`: the blank cell is not a count"),
        ("d,0,5.5", "ads.csv:5: column `views`: `5.5` is not a count"),
        ("d,5%,50", "`5%` is not a count; name this column as `rate`"),
        ("d,n/a,5", "ads.csv:5: column `clicks`: `n/a` is not a number"),
        ("d,12,1,200", "ads.csv:5: too many cells for a header of 3"),
        ('"d,1,5', "close the quote"),
    ],
)
def test_impossible_rows_are_named(row, words):
    with pytest.raises(InputError) as caught:
        read(f"{FORMS['clean']}{row}\n")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "the file is empty"),
        ("clicks,views\n", "no rows under the header"),
        ("click,views\n1,2\n", "ads.csv:1: no column `clicks`; did you mean `click`"),
        ("clicks,views,clicks\n1,2,1\n", "two columns are called `clicks`"),
        (None, "no such file"),
    ],
)
def test_unusable_files(content, words):
    with pytest.raises(InputError, match=words):
        read(content)
