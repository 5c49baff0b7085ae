"""Copies of the process do the work, and what they fail at is done at home."""

import os

import pytest

from bandit_sim import forks, run
from bandit_sim.forks import forked_map, standing_by
from bandit_sim.report import files
from tests.helpers import config


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(forks, "can_fork", lambda: True)
    monkeypatch.setattr(forks, "all_cores", lambda: 2)


def test_work_that_a_copy_fails_at_is_done_at_home():
    home = os.getpid()
    squares = forked_map(lambda n: n * n / (os.getpid() == home), range(50), 2)
    assert squares == [n * n for n in range(50)]


@pytest.mark.parametrize(
    ("get_ready", "item", "is_home"),
    [(int, 1, False), (lambda: 1 / 0, 1, True), (int, lambda: "no pickle holds this", True)],
)
def test_a_copy_that_stands_by_works_if_it_can(get_ready, item, is_home):
    with standing_by(get_ready, lambda item: (item, os.getpid())) as start:
        given, process = start(item)()
    assert given == item
    assert (process == os.getpid()) == is_home


def test_the_plots_of_a_run_are_drawn_by_a_copy(monkeypatch, tmp_path):
    def draw(results, formats, figures):
        return {"regret": {"png": f"{os.getpid()} {len(results.runs)}".encode()}}

    monkeypatch.setattr(files, "_draw", draw)
    run(config(runs=7), out=tmp_path)
    process, runs = map(int, (tmp_path / "regret.png").read_text().split())
    assert process != os.getpid()
    assert runs == 7
