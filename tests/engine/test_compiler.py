import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import ROOT

SCRIPT = """
from bandit_sim.engine.compiler import native
from bandit_sim.engine.streams import Stream

def draw(rng):
    return rng.random()

print(native(draw, Stream.seeded()))
"""


def test_an_edit_to_a_callee_in_another_file_is_not_hidden_by_the_cache():
    shutil.copytree(ROOT / "bandit_sim", "bandit_sim", ignore=shutil.ignore_patterns("__pycache__"))
    Path("script.py").write_text(SCRIPT)

    def answer():
        return float(subprocess.check_output([sys.executable, "script.py"]))

    before = answer()
    assert list(Path("__pycache__").glob("*.nbc"))
    streams = Path("bandit_sim/engine/streams.py")
    streams.write_text(streams.read_text().replace("return _fraction(", "return 1 + _fraction("))
    assert answer() == 1 + before
