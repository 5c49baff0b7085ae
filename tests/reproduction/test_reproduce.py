from pathlib import Path

import pandas as pd
import pytest

from bandit_sim.reproduction.bundled import find
from bandit_sim.reproduction.measures import Estimate
from bandit_sim.reproduction.paper import Paper
from bandit_sim.reproduction.reproduce import Reproduction
from bandit_sim.reproduction.tolerance import Check
from tests.helpers import write


@pytest.mark.parametrize("path", find([]), ids=lambda path: path.stem)
def test_every_reproduction_loads(path):
    full, quick = (Reproduction.read(path, quick, []) for quick in (False, True))
    assert len(full.values) == len(full.paper.published) >= len(quick.values) > 0
    assert quick.plan.seconds <= full.plan.seconds


def test_a_quick_subset_agrees(cli):
    names = "tutorial-text", "tutorial-fig3", "gittins", "jacko", "baudry-random"
    printed = cli("reproduce", *names, "--quick", "--out", "out").out
    assert "agree 30, known differences 0, failures 0" in printed
    assert "tolerances are wider" in printed
    assert Path("out/baudry-random-quick/published.png").exists()
    assert set(pd.read_csv("out/jacko-optimal-quick/published.csv").verdict) == {"agrees"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("gittins-indices", "0.7029", "0.7028"), ("tutorial-fig3-2a", "0.074", "0.094")],
)
def test_a_changed_value_fails_unless_it_is_a_known_difference(cli, name, old, new):
    text = find([name])[0].read_text()
    changed = write("mine.yaml", text.replace(old, new))
    assert "FAILS" in cli("reproduce", changed, "--quick", status=1).out
    explained = write("mine.yaml", text.replace(old, f"{new}, differs: a misprint"))
    assert "Known difference: a misprint" in cli("reproduce", explained, "--quick").out


@pytest.mark.parametrize(
    ("published", "tolerance"),
    [
        ({"printed": "20.0", "se": 0.4}, 3.2905 * 0.5 + 0.05),
        ({"printed": "20", "sd": 4}, 3.2905 * 0.5 + 0.5),
        ({"read": "20.00", "se": 0.4}, 3.2905 * 0.5 + 0.005 + 0.2),
        ({"printed": "2e1"}, 3.2905 * (30**2 + 0.3**2) ** 0.5 + 5),
    ],
)
def test_the_rule(published, tolerance):
    paper = Paper(citation="made up", published=[published])
    check = Check.make(paper, paper.published[0], "", "", Estimate(21, 0.3, 10**6), runs=100)
    assert check.tolerance == pytest.approx(tolerance, rel=1e-4)


def test_mistakes_have_their_lines(cli):
    text = find(["tutorial-fig3-2a"])[0].read_text().replace("agent: greedy", "agent: gredy")
    message = cli("reproduce", write("mine.yaml", text), status=2).err
    assert (
        message == "mine.yaml:15: paper.published[0].agent: no agent is called `gredy`; "
        "did you mean `greedy`?\n"
    )
    assert "did you mean `kl-ucb`" in cli("reproduce", "klucb", status=2).err
