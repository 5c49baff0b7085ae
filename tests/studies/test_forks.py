"""Copies of the process do the work, and what they fail at is done at home."""

import mmap
import os
import signal
import subprocess
import sys

import pytest

from bandit_sim import run
from bandit_sim.commands import run as command
from bandit_sim.report import files
from bandit_sim.studies.execution import forks
from bandit_sim.studies.execution.forks import forked_map, standing_by
from tests.helpers import config

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")
pytestmark = [on_linux, pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")]


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(forks, "can_fork", lambda: True)
    monkeypatch.setattr(command, "all_cores", lambda: 2)


def test_work_that_a_copy_fails_at_is_done_at_home():
    home = os.getpid()
    squares = forked_map(lambda n: n * n / (os.getpid() == home), range(50), 2)
    assert squares == [n * n for n in range(50)]


@pytest.mark.parametrize(
    ("get_ready", "item", "is_home"),
    [(int, 1, False), (lambda: 1 / 0, 1, True), (int, lambda: "no pickle holds this", True)],
)
def test_a_copy_that_stands_by_works_if_it_can(get_ready, item, is_home):
    with standing_by(get_ready, lambda item: (item, os.getpid()), 2) as start:
        given, process = start(item)()
    assert given == item
    assert (process == os.getpid()) == is_home


@pytest.mark.parametrize("workers", [None, 1])
def test_a_copy_draws_the_plots_unless_there_is_one_worker(monkeypatch, tmp_path, workers):
    def draw(results, formats, processes):
        assert processes == (workers or 2)
        return {"regret": {"png": f"{os.getpid()} {len(results.runs)}".encode()}}

    monkeypatch.setattr(files, "draw_plots", draw)
    run(config(runs=7), out=tmp_path, workers=workers)
    process, runs = map(int, (tmp_path / "regret.png").read_text().split())
    assert (process == os.getpid()) == (workers == 1)
    assert runs == 7


@pytest.mark.parametrize(("module", "name"), [(os, "fork"), (mmap, "mmap"), (forks, "Pipe")])
def test_what_the_system_refuses_is_done_without(monkeypatch, module, name):
    def refuse(*arguments):
        raise OSError("refused")

    monkeypatch.setattr(module, name, refuse)
    assert forked_map(lambda n: (n, os.getpid()), range(3), 2) == [
        (n, os.getpid()) for n in range(3)
    ]
    with standing_by(int, abs, 2) as start:
        assert start(-1)() == 1


def test_a_copy_does_some_of_the_work():
    reader, writer = os.pipe()

    def work(item):
        """The first item waits for the last."""
        _ = os.write(writer, b".") if item else os.read(reader, 1)
        return os.getpid()

    assert len(set(forked_map(work, [0, 1], 2))) == 2
    os.close(reader)
    os.close(writer)


def test_a_copy_ends_when_its_parent_is_killed():
    code = """
import time
from bandit_sim.studies.execution.forks import standing_by
with standing_by(lambda: print("ready", flush=True) or time.sleep(60), abs, 2):
    time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"ready\n"
        parent.send_signal(signal.SIGKILL)
        parent.communicate(timeout=30)  # the pipe closes only once the copy has gone too


def test_there_is_no_fork_beside_a_thread_that_python_does_not_know():
    code = """
import ctypes
from bandit_sim.studies.execution.forks import can_fork
libc, before = ctypes.CDLL(None), can_fork()
libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
print(before, can_fork())
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"True", b"False"]
