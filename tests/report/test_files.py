import csv
import re
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

from bandit_sim import load, run
from tests.helpers import config, tables, write

NAMES = ["$x^$", "<script>alert(1)</script>", "=1+1", "../x", "_a_b 5%"]
COLUMNS = {
    "summary": "agent runs horizon regret_mean regret_se regret_sd reward_mean best_arm_rate",
    "runs": "agent run regret reward",
    "curves": "agent step regret_mean regret_se best_arm_rate",
    "comparisons": "agent baseline difference low high",
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """One study with awkward names, in every format."""
    folder, before = tmp_path_factory.mktemp("study"), dict(matplotlib.rcParams.copy().items())
    table = write(folder / "t.csv", "name,s,n\n$\\bad$,1,4\n@cell,3,4\n")
    environment = {"type": "table", "file": table, "successes": "s", "trials": "n", "label": "name"}
    environment["truth"] = "observed"
    agents = ({"name": name, "type": "greedy", "prior": [n + 1, 1]} for n, name in enumerate(NAMES))
    run(config(*agents, environment=environment, title=NAMES[1]), out=folder / "out", formats="svg")
    assert dict(matplotlib.rcParams.copy().items()) == before
    return folder / "out"


def test_the_folder_holds_what_is_promised(out):
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_csv(out / f"{name}.csv"))
    plots = "regret regret_log regret_per_step best_arm pulls final_regret comparisons priors"
    for kind in ("png", "svg"):
        assert {path.stem for path in out.glob(f"*.{kind}")} == {
            *plots.split(),
            "answer",
            "posteriors",
            "worst_run",
        }
    assert {path.name for path in out.parent.iterdir()} == {"t.csv", "out"}
    assert load(out).summary.agent.tolist() == NAMES


def test_the_page_stands_alone_and_shows_names_as_text(out):
    page = (out / "report.html").read_text()
    assert "<script" not in page
    assert "<h1>&lt;script&gt;alert(1)&lt;/script&gt;</h1>" in page
    sources = re.findall(r'(?:src|href)="([^#].{9})', page)
    assert set(sources) == {"data:image"}


def test_names_stay_text_in_spreadsheets_latex_and_markdown(out):
    for name, cell in (("summary", "'=1+1"), ("arms", "'@cell")):
        assert any(
            cell in row for row in csv.reader((out / f"{name}.csv").read_text().splitlines())
        )
    assert r"\_a\_b 5\%" in (out / "tables.tex").read_text()
    assert r"\<script\>" in (out / "tables.md").read_text()


def test_report_redraws_the_same_files(out, cli):
    before = {path: path.read_bytes() for path in out.glob("*.*")}
    for name in ("regret.png", "summary.csv"):
        (out / name).unlink()
    cli("report", out)
    assert {path: path.read_bytes() for path in out.glob("*.*")} == before


def test_final_regret_against_the_number_of_arms():
    study = config(environment={"type": "bernoulli"}, sweep={"environment.arms": [2, 5, 10]})
    results = run(study, out="out", formats="svg")
    assert results.summary.regret_mean.is_monotonic_increasing
    assert ">number of arms</text>" in Path("out/sweep.svg").read_text()
    assert tables(load("out")) == tables(results)


@pytest.mark.parametrize(
    ("keys", "plot"),
    [
        ({"horizon": 1, "runs": 1, "environment": [0.5]}, "pulls"),
        (
            {
                "sweep": {
                    "agents.uniform.prior.mean": [0.2, 0.5],
                    "agents.uniform.prior.strength": [1, 9],
                }
            },
            "sweep",
        ),
        ({"stop": {"prob_best": 0.9, "every": 25}}, "stopping"),
    ],
    ids=["least", "heat map", "stopping"],
)
def test_other_kinds_of_study_are_drawn(keys, plot):
    run(config("uniform", **({"runs": 3} | keys)), out="out", compiled=False)
    assert Path(f"out/{plot}.png").read_bytes().startswith(b"\x89PNG")
