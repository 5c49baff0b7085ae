"""An arm's name stays text, and stays its own, wherever it is shown."""

from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from bandit_sim.base.text import distinct
from tests.helpers import config, write

OPTIONS = "--label", "ad", "--successes", "clicks", "--trials", "views"


def table_of(*names):
    counts = {"clicks": range(5, 5 + len(names)), "views": 100}
    return write("t.csv", pd.DataFrame({"ad": names, **counts}).to_csv(index=False))


pieces = st.sampled_from(["a", "b", " ", "\t", "\x1b", "\\x1b", "…", "x" * 30, "/shop/autumn" * 4])


@given(st.lists(st.lists(pieces, max_size=6).map("".join), unique=True), st.integers(4, 60))
def test_names_that_differ_are_shown_to_differ(names, width):
    shown = distinct(names, width)
    assert len(set(shown)) == len(names)
    assert all(name.isprintable() for name in shown)


@pytest.mark.parametrize("pattern", ["{}{long}{long}", "{long}{}{long}", "{long}{long}{}"])
def test_long_names_are_cut_where_they_agree(pattern):
    words = "photo", "text", "gif"
    shown = distinct([pattern.format(word, long="/shop/autumn" * 5) for word in words], 40)
    assert all(word in name and len(name) <= 40 for word, name in zip(words, shown, strict=True))


def test_control_characters_reach_neither_a_terminal_nor_an_svg(cli):
    printed = cli("posterior", table_of("plain", "\x1b[31mred\x07"), *OPTIONS, "--plot", "p.svg")
    assert r"choose \x1b[31mred\x07:" in printed.out
    assert "\x1b" not in printed.out
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")


@pytest.mark.slow
def test_nor_do_they_reach_a_study(cli):
    file = table_of("\x1b[31mred", "\x1b[31mrose\x07")
    table = {"type": "table", "file": str(file), "label": "ad", "successes": "clicks"}
    write("a.yaml", pd.Series(config(environment=table | {"trials": "views"})).to_json())
    printed = cli("run", "a.yaml", "--out", "out", "--format", "svg", "--no-compile").out
    printed += cli("trace", "a.yaml").out
    assert "\x1b" not in printed + Path("out/report.html").read_text()
    assert all(ElementTree.parse(plot) for plot in [*Path("out").rglob("*.svg")] or [None])


def test_wide_and_combined_characters_line_up(cli):
    printed = cli("posterior", table_of("春のセール", "cafe\u0301", "plain"), *OPTIONS).out
    starts = [line.partition("Beta")[0] for line in printed.splitlines() if "Beta" in line]
    assert [*map(len, starts)] == [7, 13, 12]
    assert {*map(cell_len, starts)} == {12}
