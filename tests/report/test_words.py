"""Studies that are easy to put into wrong words, and the page that shows them."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import run, tune
from bandit_sim.report.page import page
from bandit_sim.report.plots.panels import MAKERS
from bandit_sim.report.sections import SECTIONS, PlotEntry
from bandit_sim.studies.config.figures import PLOTS
from tests.helpers import ROOT, config, refusal
from tests.report.studies import STUDIES, UNITS

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")

WORDS = Path(__file__).with_name("words")
# By config: how its verdict opens, what else it says, and what it must not say.
CASES = {
    "subset": (
        "Averaged over the 2 scenarios, low wins (exactly): its mean regret is 0.112 lower",
        "worst 5% of runs is 13.9, against 9.80",
        "0.324",
    ),
    "ranks-best": ("Averaged over the 2 scenarios, B wins", "means=rare, greedy and A are", "Use"),
    "skips-leader": ("Averaged over the 5 scenarios, too close", "call: thompson's", "coverage"),
    "settled-sign": ("Too close to call", "b gains 0.0330 over the baseline, a (", "lower"),
    "trade-off": ("thompson wins", "", "power"),
    "invalid-design": ("These designs cannot be ranked", "21%, against 3% for AB test", "wins"),
    "non-inferiority": (
        "With means=equal, power is 88.7%",
        "margin, so any winner is false: the rate is 2.2%",
        "is 0%",
    ),
    "non-inferiority-2": ("Power is 73.3% for thompson and 88.7% for uniform", "", "is false"),
    "at-margin": ("The effect equals the margin", "61.2%", "ower"),
    "cvar": ("thompson wins (95% confidence): its mean CVaR regret", "", "stars"),
    "swept-best": ("With best=highest, thompson wins", "43% fewer deaths", "Averaged"),
    "tune-region": ("The target is out of reach", "is 28.3%", "spans"),
}


def keeps_to(arm, name):
    priors = [[1e9, 1] if at == arm else [1, 1e9] for at in range(2)]
    return {"name": name, "type": "greedy", "prior": {"per_arm": priors}}


def first_screen(text):
    header = text.partition("<header>")[2].partition("</header>")[0]
    return " ".join(html.unescape(re.sub(r"</?code>", "`", header)).split())


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_cases(case):
    opening, said, unsaid = CASES[case]
    verdict = (tune if "tune" in case else run)(WORDS / f"{case}.yaml").verdict
    assert verdict.startswith(opening)
    assert said in verdict
    assert unsaid not in verdict
    assert len(verdict.split()) < 120


@pytest.mark.parametrize("until", [None, "settled"])
def test_a_reference_is_shown_but_never_ranked(until):
    study = yaml.safe_load((WORDS / "oracle.yaml").read_text()) | {"until": until}
    study["agents"][0]["reference"] = True
    alone = run(study)
    assert "oracle only marks a level" in alone.verdict
    assert "wins" not in alone.verdict
    study["agents"].append({"name": "even", "type": "uniform"})
    results = run(study | {"sweep": {"horizon": [400, 500]}})
    assert "scenarios, uniform " in results.verdict.splitlines()[0]
    assert results.summary.runs[0] == results.summary.runs[1]
    assert results.across.worst_ratio[0] < results.across.worst_ratio[1] == 1
    rows = results.to_markdown("across").splitlines()[2:]
    assert [("oracle" in row, "**" in row) for row in rows[:3]] == [(0, 1), (0, 0), (1, 0)]


def test_an_oracle_is_a_reference_unless_it_says_otherwise():
    world = {"type": "bernoulli", "arms": 3, "prior": {"mixture": [[1, 9], [9, 1]]}}
    for keys in ({}, {"reference": False}):
        oracle = {"name": "o", "type": "thompson", "prior": "oracle"} | keys
        results = run(config(oracle, "uniform", environment=world, runs=20), compiled=False)
        assert ("only marks a level" in results.verdict) == (not keys)


def test_a_plain_study_gets_few_words_and_the_page_opens_with_them():
    results = run(
        ROOT / "configs/quickstart.yaml", overrides={"figures.plots": "answer"}, out="out"
    )
    assert len(results.verdict.split()) < 60
    text = Path("out/report.html").read_text()
    assert all(line in first_screen(text) for line in results.verdict.splitlines())
    assert "Regret is how far" in first_screen(text)
    assert text.partition("</header>")[0].count("<img") == text.count("<img") == 1
    assert [path.name for path in Path("out").glob("*.png")] == ["answer.png"]
    links = re.findall(r'href="#([\w-]+)"', text)
    assert links == re.findall(r'<h2 id="([\w-]+)"', text) != []
    assert "`" not in text


def test_what_is_typed_is_marked_as_code():
    results = run(config("thompson", {"type": "thompson", "prior": "laplace"}, runs=30))
    assert "<code>until: settled</code> with more" in page(results._study, {}, {})


def test_the_lists_of_plots_agree():
    on_the_page = {
        one.name for parts in SECTIONS.values() for one in parts if isinstance(one, PlotEntry)
    }
    assert set(PLOTS) == set(MAKERS) == on_the_page | {"answer"}
    assert "did you mean `regret`" in refusal(config(figures={"plots": ["regrets"]}))


def test_what_is_all_zeros_is_left_out():
    run(config("uniform", "thompson", environment=[0.5, 0.5], runs=3), out="out", compiled=False)
    assert not {"regret.png", "comparisons.png"} & {path.name for path in Path("out").iterdir()}
    assert "<h3>Regret</h3>" not in Path("out/report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_every_kind_of_study_gets_a_short_verdict_in_one_vocabulary(study):
    results = STUDIES[study]()
    assert 0 < len(results.verdict.split()) < 120
    screen = first_screen(page(results._study, {}, {}))
    assert not re.findall(r"\boption|\bloss\b|\bloses\b|\bsettings?\b|\bnan\b|&lt;code", screen)


@pytest.mark.parametrize(
    ("best", "words"), [("highest", "b wins"), ("lowest", "a wins")], ids=["highest", "lowest"]
)
def test_the_gain_has_the_right_side_and_size(best, words):
    arms = {"type": "bernoulli", "means": [0, 1], "best": best}
    agents = keeps_to(0, "a"), keeps_to(1, "b")
    if best == "lowest":
        agents = keeps_to(1, "a"), keeps_to(0, "b")  # each then avoids the arm that it rates high
    verdict = run(config(*agents, environment=arms, units=UNITS)).verdict
    assert verdict.startswith(f"{words} (95% confidence): its mean regret is 50.0 clicks lower")


def test_a_sweep_of_the_delay_says_what_it_costs():
    results = run(config("thompson", environment=[0.1, 0.9], sweep={"feedback.delay": [9, 30, 0]}))
    rise = results.summary.regret_mean[1] - results.summary.regret_mean[2]
    said = (
        f"From feedback.delay=0 to feedback.delay=30, thompson's mean regret rises by {rise:.3g} ("
    )
    assert results.verdict.startswith(said)


def test_a_sweeps_bars_have_the_configs_confidence():
    study = config("uniform", environment=[0.5, 0.5], stop={"prob_best": 0.99, "every": 25})
    results = run(study | {"sweep": {"horizon": [25, 50]}, "confidence": 0.5})
    ax = results.plot("sweep_errors", Figure().subplots())
    ends = [segment[:, 1] for segment in ax.collections[0].get_segments()]
    table = results.summary[["false_winner_rate_low", "false_winner_rate_high"]]
    assert np.array(ends) == approx(table.to_numpy())


def test_means_that_stand_still_are_not_called_changing():
    for last, words in (([0.3, 0.4], "0.3, 0.4"), ([0.4, 0.3], "changing")):
        world = {"type": "abrupt", "means": [[0.3, 0.4], last], "changes": 9}
        study = config("uniform", environment=world, stop={"prob_best": 0.9, "every": 25}, runs=3)
        assert words in run(study, compiled=False).to_markdown("design")


def test_equal_agents_are_seldom_told_apart_on_average_or_anywhere():
    agents = keeps_to(0, "a"), keeps_to(1, "b")
    study = config(*agents, environment={"type": "bernoulli", "arms": 2}, confidence=0.8, runs=200)
    study["sweep"] = {"environment.prior": [[1, 1], [1, 3]]}
    verdicts = [run(study, horizon=5, seed=seed).verdict for seed in range(60)]
    claims = sum("confidence" in one or "against" in one for one in verdicts)
    assert stats.binomtest(claims, 60, 0.2, "greater").pvalue > 0.01


@pytest.mark.slow
def test_an_agent_with_rare_ruinous_runs_does_not_win_on_average():
    sharp = {"name": "sharp", "type": "thompson", "reshape": 0.2}
    study = config("thompson", sharp, environment=[0.9, 0.6], sweep={"horizon": [3000, 4000]})
    verdicts = [run(study, runs=100, seed=seed).verdict for seed in range(40)]
    assert sum("sharp wins" in one for one in verdicts) <= 2


def test_a_notebook_shows_results_with_names_as_text():
    shown = run(config({"name": "<b>x", "type": "uniform"}, "thompson"))._repr_html_()
    assert all(part in shown for part in ("<table", "mean regret", "data:image/png", "&lt;b&gt;x"))
    assert "<b>x" not in shown


@pytest.mark.parametrize("scenarios", [30, 31])
def test_the_terminal_says_when_it_leaves_rows_out(scenarios):
    study = config("uniform", runs=2, sweep={"horizon": [*range(2, 2 + scenarios)]})
    assert ("These are the best 30 of" in str(run(study, compiled=False))) == (scenarios > 30)


def test_latex_sets_words_to_the_left_and_figures_to_the_right():
    table = run(config("uniform", runs=2), compiled=False).to_latex("summary")
    assert re.search(r"\{tabular\}\{lr+\}", table)


def test_a_close_lead_comes_with_what_it_costs():
    study = config("greedy", "thompson", "uniform", environment=[0.3, 0.5], runs=400)
    results = run(study | {"horizon": 80, "baseline": "uniform"})
    greedy, thompson, _ = results.summary.regret_worst5
    assert results.verdict.startswith("Too close to call: greedy's")
    assert (
        f"worst 5% of runs is {greedy:.1f}, against {thompson:.1f} for thompson" in results.verdict
    )
