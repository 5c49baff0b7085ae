"""The first screen says what to do, what it gains and what it costs, and what it says is true."""

import html
import re
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import run, tune
from bandit_sim.measures.criteria import CRITERIA
from bandit_sim.report.advice import advise
from bandit_sim.report.page import page
from tests.helpers import config
from tests.report.studies import STUDIES, UNITS

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")

JARGON = (
    r"`|\w_\w|\w=|[a-z]\.[a-z]|regret|posterior|horizon|bootstrap|baseline|agent|scenario|nan\b"
)
EPSILON = "agents.epsilon_greedy.epsilon"


def keeps_to(arm, name):
    priors = [[1e9, 1] if at == arm else [1, 1e9] for at in range(2)]
    return {"name": name, "type": "greedy", "prior": {"per_arm": priors}}


def advice(source, command=run):
    return advise(command(source)._study)


def first_screen(text):
    header = text.partition("<header>")[2].partition("</header>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", header)).split())


def numbers(text):
    return [float(one.replace(",", "")) for one in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def test_the_page_and_the_terminal_have_the_same_words():
    results = run(config("uniform", "thompson", environment=[0.1, 0.9], units=UNITS), out="out")
    text = Path("out/report.html").read_text()
    for line in results.verdict.splitlines()[-3:]:
        assert line in str(results)
        assert all(part in first_screen(text) for part in line.split(": ", 1))
    assert "What to do: Use “thompson”." in results.verdict
    assert text.partition("</header>")[0].count("<img") == 1
    links = re.findall(r'href="#([\w-]+)"', text)
    assert len(links) > 4
    assert links == re.findall(r'<h2 id="([\w-]+)"', text)
    assert "`" not in text


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_no_first_screen_has_a_key_or_a_term_of_art(study):
    results = STUDIES[study]()
    assert len(advise(results._study).parts) == 3
    assert not re.findall(JARGON, first_screen(page(results, {})))


@pytest.mark.parametrize("measure", sorted(set(CRITERIA) - {"reward_rate"}))
@pytest.mark.slow
def test_nor_under_any_measure_or_with_names_that_were_not_given(measure):
    agents = "uniform", "epsilon_greedy", {"type": "epsilon_greedy", "initial_pulls": 2}
    stop = {"prob_best": 0.9, "every": 25}
    sweep = {"stop.prob_best": [0.9], "agents.uniform.prior": [{"mean": 0.5, "strength": 4}]}
    results = run(config(*agents, measure=measure, stop=stop, sweep=sweep))
    assert not re.findall(JARGON, first_screen(page(results, {})))


@pytest.mark.parametrize(
    ("best", "words"),
    [
        ("highest", "“b”. It earns 50.0 more clicks than “a”"),
        ("lowest", "“a”. It has 50.0 fewer clicks than “b”"),
    ],
)
def test_the_gain_has_the_right_side_and_size(best, words):
    arms = {"type": "bernoulli", "means": [0, 1], "best": best}
    agents = keeps_to(0, "a"), keeps_to(1, "b")
    if best == "lowest":
        agents = keeps_to(1, "a"), keeps_to(0, "b")  # each then avoids the arm that it rates high
    found = advice(config(*agents, environment=arms, units=UNITS))
    assert f"{found.action} {found.gain}".startswith(
        f"Use {words} in an average run of 50 visitors"
    )


def test_its_figures_are_the_tables():
    arms = {"type": "bernoulli", "arms": 10}
    results = run(config("thompson", "greedy", environment=arms, horizon=100, runs=4000))
    found, (thompson, greedy) = advise(results._study), results.summary.itertuples()
    assert found.action == "Use “greedy”."
    gain = thompson.regret_mean - greedy.regret_mean
    assert numbers(found.gain)[:3] == approx(
        [gain, 100, 100 * gain / thompson.reward_mean], rel=0.03
    )
    runs = results.runs.pivot(index="run", columns="agent", values="regret").round(9)
    expected = [
        greedy.regret_worst5,
        5,
        thompson.regret_worst5,
        100 * (runs.greedy > runs.thompson).mean(),
    ]
    expected += [100 * greedy.right_choice_rate, 100 * thompson.right_choice_rate]
    assert found.costs[0].startswith("Its bad runs are worse")
    assert numbers(" ".join(found.costs))[:6] == approx(expected, rel=0.01)
    assert [bar.value for bar in found.chart.bars] == approx(
        [greedy.regret_mean, thompson.regret_mean]
    )


def test_equal_agents_are_seldom_told_apart():
    source = config(
        keeps_to(0, "a"), keeps_to(1, "b"), environment={"type": "bernoulli", "arms": 2}
    )
    found = [
        advice(source | {"horizon": 5, "runs": 200, "confidence": 0.9, "seed": n})
        for n in range(100)
    ]
    claims = sum(one.action.startswith("Use") or "is real" in one.gain for one in found)
    assert stats.binomtest(claims, 100, 0.1, "greater").pvalue > 0.01
    assert "No gain over" in found[0].gain or "No gain over" in found[1].gain


def test_no_agent_is_advised_outright_where_it_is_beaten():
    sweep = {"environment.means": {"left": [1, 0], "right": [0, 1], "left again": [1, 0.1]}}
    found = advice(config(keeps_to(0, "a"), keeps_to(1, "b"), sweep=sweep))
    assert found.action.startswith("It depends on the setting. On the whole “a” ranks best.")
    assert "In the case “right”, “b” does better" in found.action
    assert found.gain.startswith("Averaged over 2 of the 3 settings, it earns 47.5 more reward")
    assert "averaged over 2 of the 3 settings" in found.costs[0]


def test_agents_that_differ_by_scenario_are_advised_on_in_the_first():
    sweep = {"in_step": {"horizon": [50, 60], "agents.b.initial_pulls": [0, 1]}}
    found = advice(config(keeps_to(0, "a"), keeps_to(1, "b"), environment=[0, 1], sweep=sweep))
    assert found.gain.startswith("With number of steps 50, it earns 50.0 more")


def test_a_design_that_errs_more_is_advised_with_a_warning():
    agents = [
        {"name": name, "type": "uniform", "stop": {"prob_best": prob, "every": 25}}
        for name, prob in (("careful", 0.999), ("hasty", 0.6))
    ]
    sweep = {"environment.means": {"equal": [0.5, 0.5], "apart": [0.9, 0.1]}}
    results = run(config(*agents, sweep=sweep, runs=400, measure="sample_size_mean"))
    action = advise(results._study).action
    assert action.startswith("Use “hasty”. But beware: in the case “equal”, it declares a false")
    assert numbers(action) == approx(
        100 * results.summary.false_winner_rate[[1, 0]].to_numpy(), abs=0.06
    )


def test_a_search_for_a_prior_is_told_as_data():
    search = {"agents.greedy.prior.mean": {"low": 0.3, "high": 0.95}}
    agent = {"type": "greedy", "prior": {"mean": 0.01, "strength": 10}}
    source = config(
        agent,
        runs=2000,
        environment=[0.9, 0.3],
        units=UNITS,
        tune={"search": search, "budget": 2000},
    )
    results = tune(source)
    found, (mean,) = advise(results._study), results.best.values()
    assert found.action.startswith("Change the method “greedy”: set the prior mean to")
    assert numbers(found.action) == approx([mean, 10 * mean, 10], rel=0.02)
    assert numbers(found.gain)[0] == approx(results.comparisons.gain[0], rel=0.01)
    assert "A prior is what" in first_screen(page(results, {}))


@pytest.mark.parametrize("measure", ["regret_mean", "regret_q95"])
def test_a_search_that_finds_only_worse_advises_no_change(measure):
    settings = {"search": {EPSILON: {"low": 0.6, "high": 0.9}}, "budget": 600, "measure": measure}
    action = advice(config("epsilon_greedy", environment=[1, 0], tune=settings), tune).action
    assert action.startswith(("Keep “epsilon greedy” as it is", "Use “epsilon greedy”."))


def test_a_target_that_is_missed_is_said_to_be():
    settings = {"search": {EPSILON: {"low": 0.1, "high": 0.5}}, "budget": 600, "target": 40}
    found = advice(config("epsilon_greedy", environment=[1, 0], tune=settings), tune)
    assert "that misses the aim of 40" in found.gain


def test_a_notebook_shows_results_with_names_as_text():
    shown = run(config({"name": "<b>x", "type": "uniform"}, "thompson"))._repr_html_()
    assert all(part in shown for part in ("<table", "What to do", "data:image/png", "&lt;b&gt;x"))
    assert "<b>x" not in shown
