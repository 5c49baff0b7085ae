"""`figures.labels`, `figures.math` and `units`, in every place that a person reads."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from bandit_sim import load, run, tune
from bandit_sim.report.formatting import Display
from bandit_sim.report.latex import SETTABLE, latex
from bandit_sim.report.plots.style import wrapped
from bandit_sim.studies.naming import Naming
from tests.helpers import ROOT, config, refusal, store, write

FORMULA = r"$\mathrm{Beta}(1, 9)$"
SWEEP = {
    "environment.means": {"near": [0.5, 0.4], "far": [0.9, 0.1]},
    "agents.greedy.prior": ["uniform", [1, 9]],
}
LABELS = {
    "greedy": "Greedy",
    "uniform": "Even split",
    "environment.means": "World",
    "far": "Easy",
    "prior": "Belief",
    "prior=[1, 9]": FORMULA,
}


def labelled(**figures):
    return config("uniform", "greedy", sweep=SWEEP, figures={"labels": LABELS} | figures)


def texts(ax):
    found = [ax.get_title(), ax.get_xlabel(), ax.get_ylabel()]
    found += [one.get_text() for one in (*ax.get_xticklabels(), *ax.get_yticklabels())]
    return " ".join([*found, *ax.get_legend_handles_labels()[1]])


def test_labels_reach_all_that_people_read_and_no_csv():
    results = run(labelled(), out="out", formats="svg")
    for text in (
        str(results),
        *(Path("out", name).read_text() for name in ("tables.md", "tables.tex")),
    ):
        assert "World=Easy" in text
        assert "Greedy (Belief=uniform)" in text  # the agent called `uniform` is another thing
        assert "Even split" in text
        assert not re.search(r"greedy|means=|far\b", text)
    assert "World=Easy" in Path("out/report.html").read_text()
    for words in ("World", "Easy", "Belief", "Even split"):
        assert f">{words}" in Path("out/sweep.svg").read_text()
    assert set(results.summary["environment.means"]) == {"near", "far"}
    assert "Greedy" not in Path("out/comparisons.csv").read_text()


def test_a_formula_is_text_unless_math_is_set():
    results = run(labelled())
    assert r"\$\mathrm{Beta}(1, 9)\$" in texts(results.plot("regret", Figure().subplots()))
    assert r"\$\textbackslash{}mathrm" in results.to_latex().replace(r"\allowbreak{}", "")
    results = run(labelled(math=True))
    for text in (results.to_latex(), results.to_markdown()):
        assert f"{FORMULA})" in text
    for name in ("regret", "sweep", "final_regret"):
        ax = results.plot(name, Figure().subplots())
        assert FORMULA in texts(ax) + " ".join(one.get_text() for one in ax.texts)
    for text in (str(results), results._repr_html_()):
        assert "Belief=Beta(1, 9))" in text


def test_with_math_only_labels_are_typeset():
    agents = {"name": r"$\input{x}$", "type": "uniform"}, "greedy"
    results = run(config(*agents, figures={"math": True, "labels": {"greedy": "$x_1$"}}))
    assert r"\input" not in results.to_latex()
    assert r"\$\input{x}\$" in texts(results.plot("regret", Figure().subplots()))


def test_wrapping_never_cuts_a_formula():
    assert wrapped(rf"a \$5 {FORMULA} b", 10).splitlines() == [r"a \$5", FORMULA, "b"]
    assert FORMULA in wrapped(f"a {FORMULA} b", 4)


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        (
            {"labels": {"nearr": "x"}},
            "no agent, swept key or value is called `nearr`; did you mean `near`",
        ),
        ({"labels": {"near": "$5"}, "math": True}, "has no partner"),
        ({"labels": {"near": r"$\input{x}$"}, "math": True}, "cannot typeset"),
    ],
)
def test_mistakes(figures, words):
    assert words in refusal(labelled(**figures))


def test_a_search_keeps_its_labels_and_its_config_runs_again():
    key = "stop.prob_best"
    source = config("uniform", stop={"prob_best": 0.9, "every": 25}, runs=50)
    source["figures"] = {"labels": {key: "certainty", "uniform": "A/B"}}
    source["tune"] = {"search": {key: {"low": 0.6, "high": 0.99}}, "budget": 600}
    tune(source, out="out")
    assert "For A/B, set the certainty to" in load("out").verdict
    assert "A/B" in load("out").to_markdown()
    assert load("out").plot("landscape", Figure().subplots()).get_xlabel() == "certainty"
    assert run("out/config.yaml").summary.equals(load("out").summary)


def test_units_change_no_run_and_can_be_given_afterwards(cli):
    results = store(config("uniform", "thompson", environment=[0.1, 0.9]))
    assert "clicks" not in results.verdict
    printed = cli("report", "out", "--set", "units={reward: clicks, step: visitors}").out
    assert re.search(r"regret is \S+ clicks lower", " ".join(printed.split()))
    assert "among 2 arms" in Path("out/report.html").read_text().partition("50 visitors")[2]
    again = store(results._study.manifest.config | {"units": {"reward": "$", "step": "days"}})
    assert again.summary.equals(results.summary)
    ax = again.plot("regret", Figure().subplots())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("days", r"cumulative regret (\$)")


def faults_under_pdflatex(tables):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    write("a.tex", f"\\documentclass{{article}}\\begin{{document}}\n{tables}\\end{{document}}\n")
    command = ["pdflatex", "-draftmode", "-no-shell-escape", "-interaction=nonstopmode", "a.tex"]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    return re.findall(r"^(?:!|Overfull).*", log, flags=re.M)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "name", "more"),
    [(run, "quickstart", {}), (tune, "tune", {"tune.budget": 2000}), (run, "trial", {})],
    ids=["quickstart", "tune", "trial"],
)
def test_the_examples_tables_compile_and_fit(command, name, more):
    results = command(ROOT / "configs" / f"{name}.yaml", runs=300, overrides=more)
    assert faults_under_pdflatex(results.to_latex()) == []


def test_awkward_tables_compile_and_fit():
    letters = "".join(sorted(SETTABLE))
    names = ["ε-greedy", "e\u0301 中文 Ą 😀", "W" * 60, "m" * 21, "a_b=c%d#e^~\\{[*" * 5, FORMULA]
    names += [letters[at : at + 12] for at in range(0, len(letters), 12)]
    wide = Display(["agent", *names[:8]], [[name, *["1,234.56 ± 0.12"] * 8] for name in names])
    long = Display(["setting", "agent", "x"], [[name, name, "1"] for name in names * 3], words=2)
    tables = [latex(one, Naming(formulas=(FORMULA,))) for one in (wide, long)]
    assert faults_under_pdflatex("\n".join(tables)) == []
    assert tables[0].count("1,234.56") == 8 * len(names)
    assert r"\varepsilon" in tables[0]
    assert len(faults_under_pdflatex(f"ε \\mbox{{{'wide ' * 40}}}")) == 2
