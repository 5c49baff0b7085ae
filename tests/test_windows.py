"""What differs on Windows, as far as it can be shown here. `.ci/windows` tries the real thing."""

import io
import os
import pickle
import pickletools
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import numba
import pytest

from bandit_sim.engine import cache
from bandit_sim.engine.loop import Control
from bandit_sim.simulation.simulate import compute_block
from bandit_sim.studies.execution import evaluator, packing
from tests.helpers import config, job_of, refusal, write

COUNTS = "ad,clicks,views\n红色,50,1000\n蓝色,90,1000\nC,10,1000\n"
COLUMNS = {"successes": "clicks", "trials": "views"}


@pytest.mark.parametrize(("label", "stream"), [("ad", "stdout"), ("颜色", "stderr")])
def test_piped_output_is_utf_8_whatever_the_code_page(label, stream):
    command = [sys.executable, "-m", "bandit_sim", "posterior", write("t.csv", COUNTS)]
    command += ["--successes", "clicks", "--trials", "views", "--label", label]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = getattr(subprocess.run(command, capture_output=True, env=environment), stream)
    assert ("蓝色" if label == "ad" else label) in printed.decode()


def test_the_wait_for_a_trace_always_has_a_time_limit(monkeypatch):
    def finished_result(future):
        assert future.done()
        return plain(future)

    plain = Future.result
    monkeypatch.setattr(Future, "result", finished_result)
    assert evaluator.interruptibly(lambda: sum(range(10**6)), Control.create()) == 499999500000


@pytest.mark.parametrize("path", [r"C:\Users\me\ads.csv", r"C:\data\ads.csv", r"C:\temp\new.csv"])
def test_a_path_in_double_quotes_is_told_to_take_single_ones(path):
    table = f'{{type: table, file: "{path}", successes: clicks, trials: views}}'
    source = write("a.yaml", f"horizon: 9\nruns: 9\nagents: [thompson]\nenvironment: {table}\n")
    assert refusal(source).startswith("a.yaml:4: ")
    assert "put a path in single quotes" in refusal(source)


def test_a_packed_job_holds_no_path_of_this_system():
    prior = {"fit": {"file": str(write("t.csv", COUNTS)), **COLUMNS}}
    job = job_of(config({"type": "thompson", "prior": prior}))
    packed = packing.pack_job(job)
    names = {
        name for _, name, _ in pickletools.genops(packed.partition(b"\n")[2]) if type(name) is str
    }
    assert "Path" in names
    assert not names & {"PosixPath", "WindowsPath"}
    there, here = (
        packing.simulate_packed(packed, range(2), False),
        compute_block(job, range(2), False),
    )
    assert there["run.regret"].tolist() == here["run.regret"].tolist()


def test_a_path_in_a_plugin_can_still_be_read_on_a_worker():
    content = io.BytesIO()
    packing._Pickler(content).dump(Path(write("table.txt", "mine")))
    assert pickle.loads(content.getvalue()).read_text() == "mine"


def test_a_package_that_only_seems_writable_is_cached_in_the_users_folder(monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(cache, "PACKAGE", Path.cwd())
    assert cache._home().is_relative_to(Path.cwd())
    Path("__pycache__/bandit-sim-writable").unlink()
    Path("__pycache__/bandit-sim-writable").mkdir()  # so that not even root can write it
    assert not cache._home().is_relative_to(Path.cwd())
