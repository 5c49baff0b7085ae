"""`figures.labels`, `figures.math` and `units`, in every place that a person reads."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont

from bandit_sim import DataWarning, load, run, tune
from bandit_sim.report.formatting import Display, with_error
from bandit_sim.report.latex import document, latex
from bandit_sim.report.latex_text import AMS_COMMANDS, COMMANDS, SETTABLE
from bandit_sim.report.plots import drawing
from bandit_sim.report.plots.style import house_style, wrapped
from bandit_sim.studies.config import figures
from bandit_sim.studies.config.figures import FigureSettings
from bandit_sim.studies.naming import Naming, plain_formula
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
        assert not re.search(r"greedy|means=|(?<!so )far\b", text)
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
    packages = "".join(re.findall(r"\A% Needs (.*)", tables))
    write(
        "a.tex",
        f"\\documentclass{{article}}{packages}\\begin{{document}}\n{tables}\\end{{document}}\n",
    )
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


ODD_FORMULAS = [
    *(r"\text{TS}", r"\mathbb{R}", r"\operatorname{TS}", r"\boldsymbol{\theta}", r"\dfrac{1}{2}"),
    *("ε", "x_ε^é", r"\text{a_b 5\% ε}", r"\text{a_b & #}", r"\mathscr{F}", r"\mathbfit{x}", "中"),
    *(r"\"a", r"\AA", r"\hspace{2}x", r"\genfrac{(}{)}{0}{}{a}{b}", r"\danger", "x^2'", "a&b"),
    *(r"x^\hat{a}", r"x_\sqrt{2}", r"\left(x\right)", r"\sqrt[3]{x}", r"\left\{x\right.", r"a\/b"),
]


def test_every_label_that_passes_the_check_compiles():
    paired = {"left", "right", "$"}
    listed = sorted((COMMANDS | AMS_COMMANDS) - paired)
    formulas = [f"${one}$" for one in [*ODD_FORMULAS, *(f"\\{name}{{a}}{{b}}" for name in listed)]]
    passed = tuple(one for one in formulas if not figures._bad_math(one))
    assert len(passed) > len(formulas) - 8
    table = Display(["agent", "x"], [[one, "1"] for one in passed], bold=frozenset({(0, 0)}))
    text = document({"A comment\n\\broken": table}, Naming(formulas=passed))
    assert faults_under_pdflatex(text) == []
    assert all(one in text for one in formulas[:5])
    assert faults_under_pdflatex(text.partition("\n")[2])  # without the packages that it names


@pytest.mark.parametrize(
    ("formula", "plain"),
    [(r"\dfrac{1}{2}", "1/2"), (r"\operatorname{TS}", "TS"), (r"a\danger", "adanger")],
)
def test_a_formula_in_plain_letters_loses_nothing(formula, plain):
    assert plain_formula(f"${formula}$") == plain


@pytest.fixture(scope="module")
def papers_study():
    priors = {f"prior {one}": [one, 18] for one in range(1, 5)}
    agents = [{"name": name, "type": "thompson", "prior": one} for name, one in priors.items()]
    oracle = {"name": "oracle", "type": "thompson", "prior": "environment", "reference": True}
    worlds = {"environment.prior": {f"world {one}": [one, 9] for one in range(1, 5)}}
    looks = {"width": 3.25, "height": 1.5, "font_size": 8, "font": "serif", "log": True}
    environment = {"type": "bernoulli", "arms": 4}
    return run(config(oracle, *agents, environment=environment, sweep=worlds, figures=looks))


def test_agents_by_scenarios_is_one_table_with_references_apart(papers_study):
    text = papers_study.to_latex("across")
    assert text.startswith("% across: Agents by scenarios. The mean regret ± one standard error")
    assert text.count(r"\begin{tabular}") == 1
    assert faults_under_pdflatex(text) == []
    _, _, ranked, references, _ = text.split("\\hline\n")
    assert (ranked.count(r"\textbf"), references.count(r"\textbf")) == (4, 0)
    assert "oracle (reference)" in references
    shown = np.array(re.findall(r"([\d.]+) \$\\pm\$ ([\d.]+)", ranked), float).reshape(4, 4, 2)
    summary = papers_study.summary.query("agent != 'oracle'")
    expected = summary[["regret_mean", "regret_se"]].to_numpy().reshape(4, 4, 2).swapaxes(0, 1)
    assert shown == pytest.approx(expected, abs=0.006)
    best = np.array(re.findall(r"textbf\{([\d.]+)", ranked), float)
    assert sorted(best) == sorted(shown[..., 0].min(axis=0))
    assert papers_study.to_latex().count("\n% ") >= len(papers_study._displays) - 1


def test_a_log_axis_shows_every_value(papers_study):
    for name in ("regret", "sweep"):
        ax = papers_study.plot(name, Figure().subplots())
        low, high = ax.get_ylim()
        assert ax.get_yscale() == "log"
        assert all(low < one.get_ydata()[-1] < high for one in ax.lines)


@pytest.mark.parametrize("name", ["answer", "final_regret"])
def test_names_keep_off_the_bars_in_a_low_figure(papers_study, name):
    view = papers_study._view({})
    with house_style(8, 3.25, "serif"):
        figure = drawing.lay_out(drawing.find_plots(view, [name])[name], view.settings)
        figure.draw_without_rendering()
        ax = figure.axes[0]
        names = [*ax.texts, *ax.get_yticklabels()]
        assert {findfont(one.get_fontproperties()).rpartition("/")[2] for one in names} == {
            "DejaVuSerif.ttf"
        }
    bars = [bar.get_window_extent() for bar in ax.patches]
    assert not any(one.get_window_extent().count_overlaps(bars) for one in names)


def test_a_missing_font_is_refused_but_does_not_close_a_folder():
    assert "the font `Seriff` is not installed" in refusal(config(figures={"font": "Seriff"}))
    with pytest.warns(DataWarning, match="not installed here"), house_style(font="Seriff"):
        assert FigureSettings(font="Seriff").font


def test_a_rounded_zero_has_no_sign():
    assert with_error(-1e-9, 0.002) == "0.0000 ± 0.0020"
