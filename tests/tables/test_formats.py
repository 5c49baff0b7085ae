"""Workbooks, Parquet, frames, JSON Lines and archives, as their libraries define them."""

import re
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from bandit_sim import DataWarning, InputError, posterior, run
from bandit_sim.base import limits
from tests.helpers import config, write

CLICKS = {"successes": "clicks", "trials": "views"}
ADS = pd.DataFrame({"ad": ["a", "b"], "clicks": [5, 9], "views": [100, 110]})

pytestmark = pytest.mark.filterwarnings("error::bandit_sim.DataWarning")


def trials(data, **keys):
    found = posterior(data, **(keys or CLICKS | {"label": "ad"}))
    return dict(zip(found.label, found.trials, strict=True))


def workbook(*rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("t.xlsx")
    return book


def save_formulas(value):
    """Give every formula a saved value, as a spreadsheet would."""
    with zipfile.ZipFile("t.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile("t.xlsx", "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % value, part))


def test_a_merged_number_may_name_an_arm_but_is_not_counted_twice():
    rows = [*ADS], [7, 1, 10], [None, 2, 20], [8, 4, 50]
    workbook(["Title"], *rows, merged=["A1:C1", "A3:A4"])
    assert trials("t.xlsx", **CLICKS, arm="ad") == {"7": 30, "8": 50}
    workbook(*rows, merged=["A2:A3", "C3:C4"])
    with pytest.raises(InputError, match=r"t\.xlsx:4: column `views`: one number is merged"):
        trials("t.xlsx", **CLICKS, arm="ad")


def test_a_formula_counts_by_its_saved_value():
    workbook([*ADS], ["a", 5, "=50*2"], ["b", 9, 110])
    with pytest.raises(InputError, match=r"t\.xlsx:2: column `views`: a formula has no saved"):
        trials("t.xlsx")
    save_formulas(100)
    assert trials("t.xlsx") == {"a": 100, "b": 110}
    workbook([*ADS], ["a", "=2+3", 100], ["b", 9, 110])
    save_formulas(0)  # as a program does that leaves the sums to the spreadsheet
    with pytest.raises(InputError, match="a formula has no saved value"):
        trials("t.xlsx")


def test_formulas_that_are_not_needed_do_no_harm():
    rows = ["a", 5, 100, "=B2/C2"], ["b", 9, 110, "=B3/C3"], ["Total", "=B2+B3", "=C2+C3"]
    workbook([*ADS, "rate"], *rows)
    with pytest.warns(DataWarning, match="left out a row of totals"):
        assert trials("t.xlsx") == {"a": 100, "b": 110}
    with pytest.raises(InputError, match="column `rate`: a formula has no saved value"):
        trials("t.xlsx", **CLICKS, where="rate > 0")


def test_a_rate_is_read_as_its_format_shows_it():
    book = workbook(["CTR %", "views"], [0.5, 200])
    book.active["A2"].number_format = '0.0"%"'
    book.save("t.xlsx")
    assert posterior("t.xlsx", rate="CTR %", trials="views").posterior[0] == "Beta(2, 200)"


def test_a_hidden_sheet_is_no_rival_but_can_be_named():
    book = workbook([*ADS], ["a", 5, 100])
    hidden = book.create_sheet("Old", 0)
    hidden.append([*ADS]), hidden.append(["z", 1, 7])
    hidden.sheet_state, book.active = "hidden", 1
    book.save("t.xlsx")
    assert trials("t.xlsx") == {"a": 100}
    assert trials("t.xlsx", **CLICKS, sheet="old") == {"arm 0": 7}


def test_a_wide_sheet_may_have_a_short_first_row_and_a_stray_cell():
    book = workbook(["Ads"], ["a", "b", "c"], [1, 0], [0, 1, 1], [1, 1, 0])
    book.active["XFD4"] = "x"
    book.save("t.xlsx")
    assert trials("t.xlsx", wide=True) == {"a": 3, "b": 3, "c": 2}


FRAMES = {
    "arrow": ADS.convert_dtypes(dtype_backend="pyarrow"),
    "nullable": ADS.convert_dtypes(),
    "categories": ADS.astype("category"),
    "index": ADS.set_index("ad"),
    "index and column": ADS.set_index("ad", drop=False),
    "two levels": ADS.set_index(["ad", "views"]),
    "lists": ADS.assign(tags=[["x"], []], more=[{"a": 1}, {"a": 2}]),
    "arrow lists": ADS.assign(tags=pd.arrays.ArrowExtensionArray(pa.array([["x"], []]))),
    "times": ADS.assign(at=pd.to_datetime(["2030-01-01", None], utc=True)),
}


@pytest.mark.parametrize("name", FRAMES)
def test_frames_of_any_kind(name):
    assert trials(FRAMES[name]) == {"a": 100, "b": 110}
    FRAMES[name].to_parquet("t.parquet")
    assert trials("t.parquet") == {"a": 100, "b": 110}


def test_an_index_with_no_name_or_no_storage_names_the_arms():
    frame = ADS.set_index("ad").rename_axis(None)
    frame.to_parquet("t.parquet")
    assert [*trials(frame, **CLICKS)] == [*trials("t.parquet", **CLICKS)] == ["a", "b"]
    ADS.drop(columns="ad").rename_axis("ad").to_parquet("t.parquet")
    assert [*trials("t.parquet")] == ["0", "1"]


@pytest.mark.parametrize("dtype", [np.float32, "Float32", "float32[pyarrow]"])
def test_a_short_float_is_the_number_that_it_prints_as(dtype):
    frame = ADS.assign(p=pd.Series([0.1, 0.2], dtype=dtype))
    assert trials(frame, **CLICKS, where="p <= 0.1") == {"arm 0": 100}


def test_arrow_string_views():
    views = pd.arrays.ArrowExtensionArray(pa.array(["a", "b"], pa.string_view()))
    assert trials(ADS.assign(ad=views, note=views)) == {"a": 100, "b": 110}


def test_a_column_of_lists_cannot_be_used():
    with pytest.raises(InputError, match="column `tags` holds lists"):
        trials(FRAMES["lists"], **CLICKS, label="tags")


def test_only_the_columns_in_use_count_towards_the_limit_of_parquet(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5000)
    ADS.assign(page=["x" * 9000, "y"]).to_parquet("t.parquet")
    assert "Columns not used: ad, page." in posterior("t.parquet", **CLICKS).attrs["read"]
    with pytest.raises(InputError, match="5,000 bytes once unpacked"):
        trials("t.parquet", **CLICKS, label="page")


def test_a_long_cell_that_is_not_in_use_does_no_harm():
    ADS.assign(page=["x" * 200_000, "y"]).to_csv("t.csv")
    assert trials("t.csv") == {"a": 100, "b": 110}


def test_where_takes_a_time_in_utc():
    frame = ADS.assign(at=["2020-01-01 09:00:00 UTC", "2020-01-01 11:00:00 UTC"])
    assert trials(frame, **CLICKS, where="at > 2020-01-01 10:00:00 UTC") == {"arm 0": 110}


def test_json_lines_may_nest_and_lack_keys():
    lines = ['{"ad": {"id": 9007199254740993}, "won": true, "tags": [1]}', ""]
    lines += ['{"won": false, "ad": {"id": 7}}', '{"ad": {"id": 7}}']
    with pytest.warns(DataWarning, match=r"t\.ndjson:4: left out 1 event with no outcome"):
        found = trials(write("t.ndjson", "\n".join(lines)), arm="ad.id", reward="won")
    assert found == {"7": 1, "9007199254740993": 1}
    with pytest.raises(InputError, match=r"t\.json:1: .*only as JSON Lines"):
        trials(write("t.json", ADS.to_json(orient="records")))


@pytest.mark.parametrize("name", ["t.csv.bz2", "t.csv.xz", "t.csv.tar", "t.csv.tar.gz"])
def test_other_packings(name):
    ADS.to_csv(name, index=False)
    assert trials(name) == {"a": 100, "b": 110}


def test_an_archive_holds_one_table_of_any_format():
    ADS.to_excel("ads.xlsx", index=False)
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("export/", ""), archive.writestr("export/.DS_Store", "x")
        archive.write("ads.xlsx", "export/ads.xlsx")
    assert trials("t.zip") == {"a": 100, "b": 110}
    with tarfile.open("t.tar", "w") as bundle:
        bundle.add("ads.xlsx"), bundle.add("t.zip")
    with pytest.raises(InputError, match=r"holds ads\.xlsx, t\.zip, and not one table"):
        trials("t.tar")


def test_a_format_that_is_not_read_is_told_what_is():
    with pytest.raises(InputError, match=r"not UTF-8 text; save it as CSV UTF-8 or \.xlsx"):
        trials(write("t.sav", b"$FL2\n\x80\x81\n"))


def test_a_folder_of_parquet_files_may_be_parted_by_a_column():
    ADS.to_parquet("ads", partition_cols=["ad"])
    write("ads/_SUCCESS", "")
    assert trials("ads") == {"a": 100, "b": 110}
    study = config(environment={"type": "table", "file": "ads", **CLICKS}, runs=2, horizon=3)
    run(study, out="out", compiled=False)
    assert "ads" in Path("out/manifest.json").read_text()


@pytest.mark.parametrize("data", [ADS, "t.csv"], ids=["frame", "text"])
def test_only_a_workbook_has_sheets(data):
    ADS.to_csv("t.csv")
    with pytest.raises(InputError, match="only a workbook has sheets"):
        trials(data, **CLICKS, sheet="ads")
