"""Made-up tables in the shapes that real exports have."""

import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from bandit_sim import DataWarning, InputError, fit, posterior, run
from bandit_sim.base import limits
from bandit_sim.tables import sheets
from tests.helpers import SIGMAS, config, refusal, sigmas, write

CLICKS = {"successes": "clicks", "trials": "views"}
LOG = {"arm": "arm", "reward": "click"}
EVENTS = "arm,click\nA,1\nB,0\nA,0\nB,0\nA,1\nB,1\n"
ARMS = "x,Kettles,4200,160\nx,Toasters,3900,171\nx,Mixers,1500,52\n"


def probabilities(text, name="t.csv", **options):
    table = posterior(name if text is None else write(name, text), **options)
    return dict(zip(table.label, table.prob_best.round(5), strict=True))


@pytest.mark.parametrize("label", [None, "ad"])
@pytest.mark.parametrize(
    "rows",
    [
        ARMS + 'Total: Campaigns,--,"9,600",383\nTotal: Account,--,"12,900",640\n',
        ",,9600,383,Grand total\n" + ARMS,
        "x,All ads,9600,383\n" + ARMS,
        ARMS.replace("x,Mixers", "x Total,,8100,331\ny,Mixers") + "y Total,,1500,52\n",
        "Sum of x,all,8100,331\n" + ARMS,
    ],
)
def test_totals_are_left_out_wherever_they_stand(rows, label):
    with pytest.warns(DataWarning, match="left out a row of totals"):
        found = probabilities("Report\nstatus,ad,views,clicks\n" + rows, **CLICKS, label=label)
    assert [*found.values()][1] == 0.85478
    assert len(found) == 3


def test_a_pivot_table():
    rows = "Spring,a,4200,160\nSpring,b,3900,171\nSpring Total,,8100,331\nAutumn,c,1500,52\n"
    rows += "Autumn,d,1400,70\nAutumn Total,,2900,122\nGrand Total,,11000,453\n"
    with pytest.warns(DataWarning, match=r"t\.csv:4: left out a row of totals \(and 2 more"):
        assert probabilities("c,ad,views,clicks\n" + rows, **CLICKS, label="ad")["d"] == 0.82649


@pytest.mark.parametrize("row", ["x,Total Recall,900,40", "x,Grills,5400,223", ",Grills,5400,223"])
def test_a_word_or_a_sum_or_a_blank_removes_no_row(row):
    assert (
        len(probabilities(f"s,ad,views,clicks\n{ARMS}{row}\nx,z,900,41\n", **CLICKS, label="ad"))
        == 5
    )


def test_where_may_ask_for_the_totals():
    text = "part,ad,views,clicks\nweb,a,5,1\nTotal,a,50,9\nweb,b,7,2\nTotal,b,60,20\n"
    assert posterior(write("t.csv", text), **CLICKS, where="part = total").trials.sum() == 110


def test_a_missing_label_is_no_arm():
    text = '"","arm","click"\n"1","A",1\n"2","B",0\n"3",NA,1\n"4",,1\n'
    with pytest.warns(DataWarning, match=r"t\.csv:4: left out a row whose `arm` is blank or NA"):
        assert [*probabilities(text, **LOG)] == ["A", "B"]


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "frame"])
def test_a_typed_cell_is_taken_as_it_is(kind):
    data = pd.DataFrame({"clicks": [2.125, 3], "views": [5000, 6000]})
    if kind != "frame":
        (data.to_excel if kind == "xlsx" else data.to_parquet)(data := f"t.{kind}")
    with pytest.warns(DataWarning, match="`clicks` is fractional"):
        assert posterior(data, **CLICKS)["mean"][0] == approx(3.125 / 5002)


def test_a_typed_date_is_ordered():
    book = openpyxl.Workbook()
    for row in (["day", "clicks", "views"], [pd.Timestamp("2019-06-03"), 1, 5]):
        book.active.append(row)
    book.active.append([pd.Timestamp("2019-06-20 18:30"), 1, 7])
    book.save("t.xlsx")
    assert posterior("t.xlsx", **CLICKS, where="day = 20 June 2019").trials.tolist() == [7]


@pytest.mark.parametrize("name", ["log.csv.gz", "log.zip", "log.parquet"])
def test_packed_logs(name):
    frame = pd.read_csv(write("log.csv", EVENTS))
    frame.to_parquet(name) if "parquet" in name else frame.to_csv(name, index=False)
    assert probabilities(None, name, **LOG)["A"] == 0.75714
    with pytest.raises(InputError, match=f"{name}: cannot read it"):
        probabilities(EVENTS, name, **LOG)


def test_packed_files_have_limits(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 999)
    monkeypatch.setattr(limits, "PARQUET_ROWS", 5)
    write("t.csv.gz", gzip.compress(EVENTS.encode()) * 50)
    with zipfile.ZipFile("t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", EVENTS * 50)
    pd.read_csv(write("t.csv", EVENTS)).to_parquet("t.parquet")
    for name in ("t.csv.gz", "t.zip", "t.parquet"):
        with pytest.raises(InputError, match=r"(999 bytes once unpacked|5 rows) at most"):
            posterior(name, **LOG)


@pytest.mark.parametrize(
    ("last", "words"),
    [("C,x,", "t.csv:15: column `click`: `x`"), ("C,1,2,3", "t.csv:15: too many cells")],
)
def test_the_body_of_a_large_file_is_read_like_its_head(monkeypatch, last, words):
    monkeypatch.setattr(sheets, "CHUNK", 1)
    monkeypatch.setattr(sheets, "HEAD", 4)
    rows = EVENTS.splitlines()[1:]
    text = (
        "arm,click,note\n" + ",\n".join(rows) + ',"a\nb"\n\n# a, b\narm,click,note\n,,\nC,1\nC,0\n'
    )
    assert posterior(write("t.csv", text), **LOG).trials.tolist() == [3, 3, 2]
    with pytest.raises(InputError, match=words):
        probabilities(text + last, **LOG)


DATED = "arm,click,date\nA,1,6/3/2019\nB,0,6/9/2019\nA,0,6/20/2019\nB,1,6/22/2019\nA,0,7/2/2019\n"


@pytest.mark.parametrize("day", ["6/20/2019", "2019-06-20", "Jun 20, 2019"])
def test_where_orders_dates(day):
    assert probabilities(DATED + "B,0,7/4/2019\n", **LOG, where=f"date >= {day}")["B"] == 0.8


@pytest.mark.parametrize(
    ("where", "row", "words"),
    [
        ("date >= 10k", "", "`10k` cannot be ordered"),
        ("date >= 2019-05-01", "", "`6/3/2019` can be read in two ways; write dates as"),
        ("date >= 6/1/2019", "A,1,soon", "t.csv:4: column `date`: `soon` is not a date"),
        ("click > 0", "A,1.2k,6/3/2019", "`1.2k` is not a number"),
    ],
)
def test_where_refuses_what_it_cannot_order(where, row, words):
    with pytest.raises(InputError, match=words):
        probabilities("\n".join([*DATED.splitlines()[:3], row]), **LOG, where=where)


def test_a_dropped_row_need_not_be_valid():
    text = "c,views,clicks\ncontrol,7000,600\npaused,,\nbroken,?,-1\ntest,3000,280\n"
    found = probabilities(text, **CLICKS, label="c", where=["views > 0", "c != broken"])
    assert found["test"] == 0.89293


def test_row_names_without_a_heading():
    text = '"y" "n"\n"1" 0 20\n"2" 2 19\n"3" 9 24\n"4" 5 22\n"5" 16 52\n'
    assert probabilities(text, "t.txt", successes="y", trials="n")["arm 2"] == 0.66715


def test_lines_in_quotes():
    with pytest.raises(InputError, match="the whole line is one cell; remove the quotes"):
        probabilities("".join(f'"{line}"\n' for line in EVENTS.split()), **LOG)


@pytest.mark.parametrize("unit", ["", " stars"])
def test_columns_named_by_numbers_are_worth_those(unit):
    names = [f"{stars}{unit}" for stars in "54321"]
    file = write("t.csv", f"item,{','.join(names)}\nkettle,60,20,10,5,5\ntoaster,5,4,3,2,1\n")
    assert posterior(file, counts=names, draws=100)["mean"][0] == approx(4.190, abs=1e-3)
    table = {"type": "table", "file": file, "counts": names, "truth": "observed"}
    assert run(config(environment=table), compiled=False).arms.true_mean[0] == approx(4.25)


def test_fractional_conversions():
    with pytest.warns(DataWarning, match="fractional"):
        found = probabilities("views,clicks\n160,7.43\n171,9.57\n", **CLICKS)
    assert found["arm 1"] == 0.64473


SHAPES = {
    "several rows": (
        "day,v,views,clicks\n1,A,1000,50\n1,B,1000,60\n2,A,1000,48\n2,B,1000,62\n3,A,60,7\n3,B,60,4",
        CLICKS | {"arm": "v"},
        0.92215,
        [105 / 2060, 126 / 2060],
    ),
    "rate": (
        "v,count,mean\nc,10000,0.0512\nt,10000,5.61%\n",
        {"rate": "mean", "trials": "count"},
        0.93787,
        [0.0512, 0.0561],
    ),
    "wide": (
        "Ads, by day\nAd 1,Ad 2,Ad 3\n1,0,0\n0,0,1\n0,0,1\n0,1,1\n0,0,0\n",
        {"wide": True},
        0.79868,
        [0.2, 0.2, 0.6],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_serve_posterior_and_table_alike(shape, cli):
    text, keys, probability, means = SHAPES[shape]
    options = [f"--{key}" if value is True else f"--{key}={value}" for key, value in keys.items()]
    rows = json.loads(cli("posterior", write("t.csv", text), *options, "--json").out)
    assert rows[-1]["prob_best"] == approx(probability, abs=1e-5)
    table = {"type": "table", "file": "t.csv", "truth": "observed", **keys}
    assert run(config(environment=table)).arms.true_mean.tolist() == approx(means)


def test_shapes_serve_fit_alike():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(1 * (rng.random((50, 30)) < rng.beta(2, 5, 30))).add_prefix("ad ")
    log = wide.melt(var_name="arm", value_name="click").assign(one=1)
    expected = fit(log, **LOG).alpha
    assert fit(wide, wide=True).alpha == approx(expected)
    assert fit(log, arm="arm", successes="click", trials="one").alpha == approx(expected)
    assert fit({"r": wide.mean(), "n": 50}, rate="r", trials="n").alpha == approx(expected)


def test_wide_columns_may_be_named_and_uneven():
    text = "user,a,b\n1,1,0\n2,0,\n3,1,1\n4,1,\n"
    with pytest.raises(InputError, match="`user` does not hold rewards"):
        probabilities(text, wide=True)
    assert posterior("t.csv", wide=True, arm="a,b").trials.tolist() == [4, 2]


def test_a_rate_in_per_cent_is_not_guessed():
    with pytest.raises(InputError, match="may be a percentage"):
        probabilities("n,CTR (%)\n1000,0.5\n1000,0.7\n", rate="CTR (%)", trials="n")


@pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")
@pytest.mark.parametrize("split", ["fixed", {"ad": 90, "psa": 10}])
def test_a_replay_of_a_fixed_split(split):
    write("t.csv", "arm,click\n" + "ad,1\n" * 27 + "ad,0\n" * 153 + "psa,1\n" + "psa,0\n" * 19)
    log = {"type": "replay", "file": "t.csv", **LOG}
    assert "set `split: fixed`" in refusal(config(environment=log))
    assert "not as `split` says" in refusal(
        config(environment=log | {"split": {"ad": 1, "psa": 2}})
    )
    results = run(config("uniform", environment=log | {"split": split}, horizon=10, runs=4000))
    assert sigmas(results.runs.reward_rate, 0.10) < SIGMAS


def test_a_wasted_log_names_its_cause():
    write("t.csv", "arm,click,p\n" + "A,1,0.5\nB,0,0.5\n" * 500 + "B,1,0.001\n")
    log = {"type": "replay", "file": "t.csv", "propensity": "p", **LOG}
    with pytest.warns(DataWarning, match=r"0\.001 on line 1,002, leaves about 2 steps from"):
        run(config("uniform", environment=log))
