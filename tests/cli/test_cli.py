import subprocess
import sys
from pathlib import Path

import pandas as pd

import bandit_sim
from bandit_sim.agents import AGENTS
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.report.formatting import duration
from tests.helpers import write


def test_init_then_run_leaves_plots(cli):
    cli("init")
    assert "--overwrite" in cli("init", status=2).err
    options = "--runs", "1e2", "--horizon", 80, "--set", "agents.thompson.prior=[2, 1]"
    printed = cli("run", "experiment.yaml", *options)
    assert "thompson" in printed.out
    assert printed.err.strip() == f"Plots and tables: {Path('results/experiment/report.html')}"
    assert Path("results/experiment/regret.png").exists()
    assert "prior: [2.0, 1.0]" in Path("results/experiment/config.yaml").read_text()
    assert set(pd.read_csv("results/experiment/summary.csv").runs) == {100}


def test_check_says_what_would_run_and_writes_nothing(cli):
    cli("init")
    printed = cli("check", "experiment.yaml").out
    assert all(words in printed for words in ("3 x 2,000 runs of 1,000 steps", "time", "memory"))
    assert list(Path().iterdir()) == [Path("experiment.yaml")]


def test_list_shows_every_type(cli):
    assert {*AGENTS, *ENVIRONMENTS} <= {line.split(" ")[0] for line in cli("list").out.splitlines()}


def test_list_shows_one_type_with_what_it_shares(cli):
    words = {
        line.split()[0].rstrip(":") for line in cli("list", "Thompson").out.splitlines() if line
    }
    assert {"thompson", "reshape", "prior"} <= words
    assert not {"greedy", "bernoulli"} & words
    assert "did you mean `thompson`?" in cli("list", "thomson", status=2).err


def test_the_starters_table_works_as_its_comment_says(cli):
    cli("init")
    Path("ads.csv").write_text("clicks,views\n1,10\n2,10\n")
    lines = Path("experiment.yaml").read_text().splitlines()
    at = lines.index("environment:")
    lines[at : at + 3] = [lines[at - 1].removeprefix("# ")]
    Path("experiment.yaml").write_text("\n".join(lines))
    assert "table, 2 arms" in cli("check", "experiment.yaml").out


def test_bad_input_exits_2_with_nothing_on_standard_output(cli):
    for arguments in (["run", "none.yaml"], ["report", "."], ["run", "x", "--set", "runs"], ["rn"]):
        assert cli(*arguments, status=2).out == ""
    assert not list(Path().iterdir())


def test_a_broken_run_exits_1(cli):
    cli("init")
    code = "from bandit_sim import register_agent\n@register_agent('mine')\nclass Mine:\n"
    plugin = write("p.py", code + "    select = update = lambda *_: 1 / 0\n")
    arguments = "run", "experiment.yaml", "--plugin", plugin, "--set", "agents=mine"
    assert cli(*arguments, status=1).err.startswith("p.py:4: `mine` broke: ZeroDivisionError")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "bandit_sim", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "reproduce" in done.stdout
    assert "numpy" not in done.stderr


def test_version_and_public_names(cli):
    assert cli("--version").out == f"bandit-sim {bandit_sim.__version__}\n"
    assert all(getattr(bandit_sim, name) for name in bandit_sim.__all__)


def test_a_duration_is_in_the_largest_unit_of_which_it_has_two():
    assert [*map(duration, (0.1, 90, 600, 10_800))] == ["1 s", "90 s", "10 min", "3.0 h"]
