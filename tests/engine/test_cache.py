"""The compile cache is only a cache. These tests work on a copy of the package, which they edit."""

import ast
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bandit_sim.engine import source
from tests.helpers import ROOT, config, store, write

DRAW = """
from bandit_sim.engine.compiler import native
from bandit_sim.engine.streams import Stream

def draw():
    print(native(first, Stream.seeded()))

def first(rng):
    return rng.random()
"""
PLAIN_METHODS = "create", "watches", "after_loading"
STREAMS = Path("bandit_sim/engine/streams.py")
EDIT = f"""
import pathlib
path = pathlib.Path("{STREAMS.as_posix()}")
path.write_text(path.read_text().replace("return _fraction(", "return 1 + _fraction("))
"""
FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""


@pytest.fixture(autouse=True)
def _copy():
    shutil.copytree(ROOT / "bandit_sim", "bandit_sim", ignore=shutil.ignore_patterns("__pycache__"))
    write("bandit_sim/engine/probe.py", DRAW)


def python(code):
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    return subprocess.check_output([sys.executable, "-B", "-c", code], env=environment)


def answer(after_import=""):
    return float(python(f"from bandit_sim.engine.probe import draw\n{after_import}\ndraw()"))


def entries():
    return list(Path("cache").rglob("*.nbc"))


def test_an_edit_to_a_callee_is_seen_and_the_old_entry_goes():
    before, (old,) = answer(), entries()
    python(EDIT)
    assert answer() == 1 + before
    assert len(entries()) == 1
    assert not old.exists()


def test_an_edit_under_a_live_process_leaves_no_old_code_under_the_new_key():
    assert answer(after_import=EDIT) < 1
    assert answer() > 1


def test_a_sound_entry_is_used_and_a_damaged_one_is_replaced():
    expected, (entry,) = answer(), entries()
    written, sound = entry.stat().st_mtime_ns, entry.read_bytes()
    assert answer() == expected
    assert entry.stat().st_mtime_ns == written
    middle = len(sound) // 2
    for damaged in (sound[:middle], sound[:middle] + bytes(64) + sound[middle + 64 :]):
        entry.write_bytes(damaged)
        assert answer() == expected
        assert entry.read_bytes() != damaged


@pytest.mark.skipif(sys.platform != "linux", reason="fills the disk with an rlimit")
def test_a_full_or_unusable_cache_costs_no_run():
    expected = answer(after_import=FULL_DISK)
    assert not [path for path in Path("cache").rglob("*") if path.is_file()]
    shutil.rmtree("cache")
    write("cache", "a file, in which no one can write a folder")
    assert answer() == expected


def test_a_study_can_be_extended_after_a_comment_changes():
    first = store(config("uniform", runs=200))
    for name in ("agents/exp3.py", "agents/uniform.py"):
        with Path("bandit_sim", name).open("a") as file:
            file.write("# A remark.\n")
    (block,) = Path("out").glob("blocks/*/*.npz")
    written = block.stat().st_mtime_ns
    call = f"run({config('uniform', runs=210)}, out='out', compiled=False)"
    printed = python(f"from bandit_sim import run; print({call}.runs.regret[:200].sum())")
    assert float(printed) == first.runs.regret.sum()
    assert block.stat().st_mtime_ns == written


def test_only_files_that_compiled_code_reads_decide_the_key():
    def digest_after_editing(name):
        with Path("bandit_sim", name).open("a") as file:
            file.write("# A remark.\n")
        return python("from bandit_sim.engine.source import *; print(source_digest())")

    first = digest_after_editing("report/page.py")
    assert digest_after_editing("simulation/job.py") == first
    assert digest_after_editing("posteriors/priors/fitting.py") == first
    digests = [digest_after_editing(one) for one in ("agents/exp3.py", "base/arrays.py")]
    assert len({first, *digests}) == 3


def test_compiled_code_reads_nothing_from_the_other_files():
    """Each of our functions and classes that a compiled function names lies in a watched file. So
    does each that is called to make a constant."""
    watched = source.compiled_files()
    for path, text in watched.items():
        tree = ast.parse(text)
        homes = {
            alias.asname or alias.name: node.module
            for node in tree.body
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bandit_sim.")
            for alias in node.names
        }
        marks = {"compiled", "agent_part", "hook"}
        parts = [
            node
            for node in tree.body
            if marks & {getattr(one, "id", "") for one in getattr(node, "decorator_list", [])}
        ]
        bodies = [one for part in parts if isinstance(part, ast.FunctionDef) for one in part.body]
        bodies += [
            one
            for part in parts
            for method in part.body
            if isinstance(method, ast.FunctionDef) and method.name not in PLAIN_METHODS
            for one in method.body
        ]
        assigned = (node for node in tree.body if isinstance(node, ast.Assign))
        bodies += [node.value for node in assigned if ast.unparse(node.targets[0]).isupper()]
        named = {getattr(one, "id", "") for body in bodies for one in ast.walk(body)}
        for name in named & homes.keys():
            if not name[0].isupper() or name.isupper():
                home = Path(importlib.import_module(homes[name]).__file__)
                assert home in watched, f"{path.name} takes {name} from {home.name}"
