"""Numba's private code and forking only save time: without them, the numbers are the same."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

UNKNOWN = "import numba\nnumba.__version__ = '0.99.0'\n"
NO_HELPER = """
import sys, types, numba.core.registry
numba.core.registry.cpu_target.target_context.refresh()  # Numba's own imports of it come first
renamed = types.ModuleType("numba.cpython.builtins")
vars(renamed).update(vars(sys.modules[renamed.__name__]))
del renamed.cast_int
sys.modules[renamed.__name__] = renamed
"""
LOSSES = {
    "a tried version that lacks a helper": NO_HELPER,
    "an unknown version, with no helper, private options or cache": f"""{UNKNOWN}{NO_HELPER}
import numba.core.compiler, numba.core.cpu, numba.misc.appdirs
del numba.core.compiler.CompileResult._rebuild, numba.misc.appdirs.user_cache_dir
import bandit_sim.engine.shortcuts
bandit_sim.engine.shortcuts.if_known = lambda **options: {{}}
""",
    "no fork": "import os\ndef refuse():\n    raise BlockingIOError\nos.fork = refuse",
}


def python(code, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES)
def test_the_quickstart_prints_the_readmes_numbers(loss):
    code = f"{LOSSES[loss]}\nfrom bandit_sim.cli import main\nmain()"
    agents = "thompson, {name: greedy mean, type: greedy}" if "fork" in loss else "thompson"
    changes = "--set", f"agents=[{agents}]", "--set", "figures.plots=[regret, pulls]"
    printed = python(code, "run", ROOT / "configs/quickstart.yaml", *changes).stdout
    shown = [line.split() for line in (ROOT / "README.md").read_text("utf-8").splitlines()]
    assert all(line.split() in shown for line in printed.partition("\n\n")[0].splitlines())
    assert Path("results/quickstart/report.html").exists()


def test_a_numba_that_cannot_call_methods_runs_plain_python_and_says_so():
    study = {"horizon": 30, "runs": 3, "environment": {"type": "bernoulli", "arms": 3}}
    study["agents"] = ["thompson"]
    done = python(f"""
import sys
sys.modules["bandit_sim.engine.methods"] = None
from bandit_sim import run
from bandit_sim.studies.execution import costs
costs.MOST_PLAIN_SECONDS = 0
assert run({study}).runs.equals(run({study}, compiled=False).runs)
""")
    assert "runs as plain Python" in done.stderr


def test_other_named_tuples_are_handled_as_ever():
    python("""
from numba import types
from numba.core.datamodel import default_manager
before = dict(default_manager._handlers)
import bandit_sim.engine.compiler
assert all(default_manager._handlers[kind] is model for kind, model in before.items())
assert types.NamedTuple in before
""")
